"""Multi-step, planning, linear and policy-gradient learners: their equations and their uses."""

import math

import numpy as np
import pytest
from pytest import approx
from sketch import four_by_three, sketch

import gridlab
from gridlab import GridlabError
from gridlab.core.formats.episodes.given import as_rows
from gridlab.core.registry import LEARNERS

UP, RIGHT, DOWN, LEFT = range(4)
WORLD = sketch("S.+", discount=0.5)
NAMES = "A = (1,1)  B = (2,1)  G = (3,1)\n"
TRACE = "A right 2 B\nB left -2 A\nA right 4 G\nG exit 8 end"


def fed(method, text=TRACE, **settings):
    run = LEARNERS[method].start(WORLD, settings)
    run.feed_all(as_rows(NAMES + text, WORLD))
    return run


def three_values(run):
    """Q(A, right), Q(B, left) and the value of the exit."""
    learned = run.result()
    return [learned.q[0, 0, RIGHT], learned.q[0, 1, LEFT], learned.utility((3, 1))]


def test_two_step_td():
    # U(A) = ½(2 − ½·2) = ½;  U(B) = ½(−2 + ½·4) = 0;  U(A) = ½ + ½(4 + ½·8 − ½);  U(G) = ½·8
    assert fed("passive-td", n=2, alpha=0.5).result().utilities.tolist() == [[4.25, 0, 4]]
    run = LEARNERS["passive-td"].start(WORLD, {"n": 2})
    run.step()
    assert "waits for 2 rewards" in run.last_update.lines[0]


def test_two_step_sarsa():
    # Q(A,→) = 4 + ½(2 − 1 + ¼·4 − 4) = 3;  Q(B,←) = 4 + ½(−2 + 2 + ¼·4 − 4) = 2.5
    # Q(A,→) = 3 + ½(4 + 4 − 3) = 5.5;  exit = 4 + ½(8 − 4)
    assert three_values(fed("sarsa", n=2, alpha=0.5, initial=4)) == [5.5, 2.5, 6]


def test_n_steps_beyond_the_episode_give_the_monte_carlo_return():
    options = {"episodes": 50, "alpha": 0.1, "policy": "best"}
    far = gridlab.learn(four_by_three(), "passive-td", n=1000, **options)
    assert far.utilities == approx(
        gridlab.learn(four_by_three(), "direct-utility", **options).utilities, nan_ok=True
    )


def test_n_and_lambda_together_are_refused():
    with pytest.raises(GridlabError, match="Set n to 1, or λ to 0"):
        gridlab.learn(WORLD, "sarsa", n=2, lam=0.5)


def test_watkins_traces_reach_back_until_an_exploring_action():
    # Q(A,→) = 1. Then δ = −2 + ½·1 gives Q(B,←) = −0.75 and, by a trace of ½, Q(A,→) = 0.625.
    first = "A right 2 B\nB left -2 A\n"
    assert three_values(fed("q-learning", first, lam=1, alpha=0.5))[:2] == [0.625, -0.75]
    # Up is not the best in A, so its reward goes no further back.
    explored = fed("q-learning", first + "A up 8 A", lam=1, alpha=0.5)
    assert three_values(explored)[:2] == [0.625, -0.75]
    # Right is: δ = 4 − 0.625, with traces of 1.25 and ½.
    greedy = fed("q-learning", first + "A right 4 G", lam=1, alpha=0.5)
    assert three_values(greedy)[:2] == [0.625 + 0.625 * 3.375, -0.75 + 0.25 * 3.375]


def test_double_q_values_one_tables_best_action_by_the_other():
    run = LEARNERS["double-q"].start(WORLD, {"alpha": 0.5})
    run.memory.tables[1] = [[9, 1, 0, 0], [2, 6, 0, 0]]
    run.feed_all(as_rows(NAMES + "A right 2 B", WORLD))
    # The first table picks up, which the second values at 2; the second picks right, worth 1.
    updated = (0.5 * (2 + 0.5 * 2), 0) if run.memory.latest[0] == 0 else (0, 0.5 * (2 + 0.5 * 1))
    assert tuple(run.memory.tables[0, :, RIGHT]) == updated
    assert three_values(run)[0] == sum(updated) / 2


def test_dyna_q_plus_replays_with_a_bonus_for_the_time_since_a_try():
    world = sketch("S", discount=0, actions=["left", "right"])
    run = LEARNERS["dyna-q"].start(world, {"kappa": 0.5, "alpha": 1, "planning_steps": 50})
    run.feed_all(as_rows("(1,1) left 3 (1,1)\n" + "(1,1) right 1 (1,1)\n" * 4, world))
    assert run.result().q[0, 0].tolist() == [3 + 0.5 * math.sqrt(4), 1]


def test_the_books_model_replays_only_the_last_outcome():
    text = "A right 0 B\n" * 5 + "A right 6 G"
    assert three_values(fed("dyna-q", text, model="last", alpha=1))[0] == 6


def test_prioritized_sweeping_works_backwards_from_a_surprise():
    # The exit is worth 8, so Q(B,→) = ½·8, and then Q(A,→) = ½·4. Two updates leave that queued.
    text = "A right 0 B\nB right 0 G\nG exit 8 end"
    assert fed("prioritized-sweeping", text).result().q[0, :2, RIGHT].tolist() == [2, 4]
    short = fed("prioritized-sweeping", text, planning_steps=2).snapshot()
    assert (short.q[0, :2, RIGHT].tolist(), short.priorities.tolist()) == ([0, 4], [[2, 0, 0]])


def test_linear_td_moves_each_weight_by_its_feature():
    # δ = 2 moves θ by 0.1·2·(1, 1, 1). Then U(B) = 0.8, U(A) = 0.6 and δ = −2 + 0.3 − 0.8.
    run = fed("linear-td", "A right 2 B\nB left -2 A", alpha=0.1)
    assert run.weights == approx({"1": -0.05, "x": -0.3, "y": -0.05})
    assert run.result().utilities == approx(np.array([[-0.4, -0.7, -1]]))


def test_linear_q_moves_the_weights_of_the_action_taken():
    # Q(A,→) = 0.2 × (1 + 1 + 1), so δ = −2 + ½·0.6 for left in B, whose features are (1, 2, 1).
    run = fed("linear-q", "A right 2 B\nB left -2 A", alpha=0.1, features="coordinates")
    assert run.result().q[0, 1] == approx([0, 0.2 * 4, 0, -0.17 * 6])


def test_a_plane_cannot_fit_both_sides_of_a_wall_but_distances_can():
    world = sketch("......... / .#######. / S#+......", discount=1, noise=0)
    exact = gridlab.solve(world).utilities
    plane, distances = (
        gridlab.learn(world, "linear-td", 20_000, features=features).utilities
        for features in ("coordinates", "distances")
    )
    assert (
        gridlab.largest_error(distances, exact) < 0.02 < 0.2 < gridlab.largest_error(plane, exact)
    )


def test_features_learn_a_chase_in_far_fewer_episodes_than_a_table():
    chase = gridlab.load("chase")
    linear, table = (
        np.mean(
            [gridlab.policy_score(chase, gridlab.learn(chase, method, n, seed=s)) for s in range(5)]
        )
        for method, n in (("linear-q", 30), ("q-learning", 300))
    )
    assert linear > 0.9 > 0.5 > table


@pytest.mark.parametrize("method", ["linear-td", "linear-q"])
def test_weights_that_diverge_stop_the_run_with_the_reason(method):
    with pytest.raises(GridlabError, match=r"grown without bound.*Lower α"):
        gridlab.learn(four_by_three(), method, 1000, features="coordinates", alpha=1)


def softmax(*preferences):
    return np.exp(preferences) / np.exp(preferences).sum()


def test_actor_critic():
    # δ = 2, so U(A) = 1, and h(A,·) moves by 0.5·2·(1 − ¼) for right and by −0.5·2·¼ for the rest.
    learned = fed("actor-critic", "A right 2 B", alpha=0.5, beta=0.5).result()
    assert learned.utilities[0, 0] == 1
    assert learned.chances[0, 0] == approx(softmax(-0.25, 0.75, -0.25, -0.25))


def test_reinforce_measures_a_return_against_the_baseline():
    # The returns are −2 + ½·4 + ¼·8 = 2 from B, 8 from A and 8 from G. The baseline is 4.
    text = "B left -2 A\nA right 4 G\nG exit 8 end"
    learned = fed("reinforce", text, alpha=0.5, beta=0.5, initial=4).result()
    assert learned.utilities.tolist() == [[6, 3, 6]]
    assert learned.chances[0, 0] == approx(softmax(-0.5, 1.5, -0.5, -0.5))
    assert learned.chances[0, 1] == approx(softmax(0.25, 0.25, 0.25, -0.75))


@pytest.mark.parametrize("method", ["reinforce", "actor-critic"])
def test_a_learned_distribution_is_evaluated_as_one(method):
    learned = gridlab.learn(four_by_three(), method, steps=0)
    assert gridlab.evaluate(learned.world, learned).start_utility == approx(-1.587342, abs=1e-5)


@pytest.mark.parametrize("name", ["4x3", "windy", "four-rooms", "coins"])
@pytest.mark.parametrize(
    ("method", "settings"),
    [
        ("sarsa", {"n": 4}),
        ("q-learning", {"lam": 0.7}),
        ("double-q", {}),
        ("linear-q", {}),
        ("reinforce", {}),
        ("actor-critic", {}),
    ],
)
def test_the_defaults_learn(method, settings, name):
    world = gridlab.load(name)
    assert gridlab.policy_score(world, gridlab.learn(world, method, steps=10**6, **settings)) > 0.75
