import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from strategies import rich_worlds, tables, worlds

import gridlab
from gridlab.core.analysis.score import policy_score
from gridlab.core.experiment import policy_chains, policy_scoring
from gridlab.core.experiment.policy_chains import Policies
from gridlab.core.experiment.policy_scoring import optimum_of
from gridlab.core.mdp.policy import Policy, all_arrows, checked_policy, unpack_arrows
from gridlab.core.support.work import complete


def measured(problem, policies):
    tables = [checked_policy(problem, p).table(problem.mdp.n_actions) for p in policies]
    chances, rows = np.unique(
        np.vstack([table.chances[table.row] for table in tables]), axis=0, return_inverse=True
    )
    together = Policies(rows.reshape(len(tables), -1).astype(np.int32), chances)
    return complete(complete(optimum_of(problem)).measure(together))


def some_policies(problem, seed):
    """Even, uneven, and certain ones, of which some differ from the one before in one state."""
    mdp, rng = problem.mdp, np.random.default_rng(seed)
    weights = rng.random((mdp.n_states, mdp.n_actions)) + 0.1
    weights *= unpack_arrows(all_arrows(mdp), mdp.n_actions)
    sums = weights.sum(axis=1, keepdims=True)
    found = ["random", Policy.from_chances(weights / np.where(sums, sums, 1))]
    for _ in range(4):
        found.append(np.where(sums[:, 0], weights.argmax(axis=1), -1))
        weights[rng.integers(mdp.n_states)] *= rng.random(mdp.n_actions)
    return found


def assert_as_one_by_one(problem, seed):
    policies = some_policies(problem, seed)
    scores, losses = measured(problem, policies)
    expected = [gridlab.policy_loss(problem, policy) for policy in policies]
    best = gridlab.solve(problem).by_state.utilities
    tolerance = 4e-6 * np.abs(best[np.isfinite(best)]).max(initial=1.0)  # that of two solves
    assert losses == pytest.approx(expected, rel=1e-5, abs=tolerance, nan_ok=True)
    assert scores == pytest.approx([policy_score(problem, p) for p in policies], abs=1e-5)


@settings(max_examples=60)
@given(st.one_of(worlds(), rich_worlds(), tables().map(lambda case: case[0])), st.integers(0, 99))
def test_policies_side_by_side_measure_as_they_do_one_by_one(world, seed):
    assume(len(world.mdp.starts))
    assert_as_one_by_one(world, seed)


@pytest.mark.parametrize("name", ["cliff", "coins", "chase", "windy-king", "racing-car", "gambler"])
def test_so_they_do_with_falls_items_ghosts_and_tables(name):
    assert_as_one_by_one(gridlab.load(name), 0)


@pytest.mark.parametrize("discount", [0.9, 1])
def test_tangled_states_are_measured_apart_to_the_same_effect(discount, monkeypatch):
    world = gridlab.load("chase").replace(discount=discount)
    policies = some_policies(world, 1)
    apart = measured(world, policies)
    monkeypatch.setattr(policy_scoring, "_LARGEST_TANGLE", world.mdp.n_states)
    np.testing.assert_allclose(apart, measured(world, policies), atol=1e-3)


def test_policies_that_fill_several_chains_keep_their_own_measures():
    world = gridlab.generate("scattered", 70, 70, 2).replace(discount=0.99)
    assert 6 * 3 * world.mdp.n_states > policy_chains._OUTCOMES
    assert_as_one_by_one(world, 3)


@pytest.mark.parametrize(
    ("loop", "loss"),
    [
        ("x,go,x,1,0", 5),
        ("x,go,x,1,-1", np.inf),
        ("x,go,y,1,1\ny,go,x,1,-2", np.inf),
        ("x,go,y,1,1\ny,go,y,1,0", 4),
        ("x,go,x,.25,.1\nx,go,x,.25,.2\nx,go,x,.5,-.15", 5),
    ],
)
def test_an_endless_loop_counts_by_the_sign_of_its_rewards(loop, loss):
    table = gridlab.parse(f"s,a,s_next,p,r\nhome,go,x,1,0\nhome,stop,out,1,5\n{loop}\n")
    actions = np.where(all_arrows(table.mdp), 0, -1)
    assert measured(table.replace(discount=1), [actions])[1] == pytest.approx(loss)


def test_published_values():
    world = gridlab.load("4x3")
    scores, losses = measured(world, [gridlab.solve(world), "left", "left"])
    assert scores == pytest.approx([1, 0, 0], abs=1e-3) and list(losses) == [0, np.inf, np.inf]
    cliff = gridlab.load("cliff")
    along_the_top = np.full(cliff.shape, 0)
    along_the_top[0], along_the_top[:, -1] = 1, 2
    assert measured(cliff, [along_the_top])[1] == pytest.approx(17 - 13)
