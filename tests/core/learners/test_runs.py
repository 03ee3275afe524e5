"""What holds for every learner's run: slicing, sampling, settings, driving and changing worlds."""

from collections import Counter

import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from learner_checks import any_settings, assert_identical, every_learner, every_tabular_learner
from pytest import approx
from sketch import four_by_three, sketch
from strategies import rich_worlds, tables, worlds, worlds_with_policies

import gridlab
from gridlab import Cell, World
from gridlab.core.api import train
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.registry import LEARNERS

UP, RIGHT, DOWN, LEFT = range(4)


@every_learner
@settings(max_examples=15)
@given(world=worlds(), slices=st.lists(st.integers(1, 60), min_size=5, max_size=12), data=st.data())
def test_any_slicing_gives_the_same_bits(method, world, slices, data):
    chosen = data.draw(any_settings(method))
    run = LEARNERS[method].start(world, chosen)
    for size in slices:
        run.advance(size, episodes=1 if size % 2 else None)
        run.snapshot()
        assert run.step().reward == run.last_move.reward and run.last_update.lines
    assert_identical(run.result(), gridlab.learn(world, method, steps=run.steps, **chosen))


# Double Q-learning tosses a coin at each update.
@pytest.mark.parametrize("method", [name for name in LEARNERS if name != "double-q"])
def test_a_learner_knows_only_what_it_experienced(method):
    """Its own steps, given to it in a world with other rules, teach it just the same."""
    chosen = {"max_steps": 10**6} | ({"planning_steps": 0} if method == "dyna-q" else {})
    ways = {"exploration": "epsilon-greedy", "policy": "random"}
    chosen |= {s.name: ways[s.name] for s in LEARNERS[method].settings if s.name in ways}
    run, steps = LEARNERS[method].start(four_by_three(discount=0.9), chosen), []
    while run.episodes < 8:
        move = run.step()
        action, arrived = ("exit", "end") if move.ended else (move.action, move.arrived)
        steps.append((move.origin, action, move.reward, arrived))
    other = four_by_three(discount=0.9, noise=0.7, living_reward=5, bump_reward=-3)
    told = gridlab.learn(other, method, given=steps, **chosen)
    close = 1e-3 if "adp" in method else 0  # given episodes are solved to the last digit
    np.testing.assert_allclose(told.utilities, run.result().utilities, atol=close)
    np.testing.assert_array_equal(told.returns, run.result().returns)


@settings(max_examples=25)
@given(worlds())
def test_sampled_steps_agree_with_the_model(world):
    # Active ADP's table is a count of the sampled steps.
    options = {"epsilon": 1, "starts": "anywhere", "max_steps": 3, "backups": 1}
    run = LEARNERS["active-adp"].start(world, options)
    run.advance(60_000)
    seen = {}
    for line in run.transitions():
        seen.setdefault((line.s, line.a or 0), []).append(line)
    assert {(at, a) for at in oracle.acting_cells(world) for a in range(4)} <= seen.keys()
    for (at, a), lines in seen.items():
        chances, rewards = Counter(), {}
        for p, r, lands in oracle.outcomes(world, at, a):
            chances[lands] += float(p)
            rewards.setdefault(lands, []).append(float(r))
        tries, found = sum(line.count for line in lines), {line.s_next: line for line in lines}
        assert found.keys() <= (+chances).keys()
        for lands, p in chances.items():
            share = found[lands].probability if lands in found else 0
            assert share == approx(p, abs=5 * (abs(p - p * p) / tries) ** 0.5 + 2 / tries)
        for lands, line in found.items():
            assert min(rewards[lands]) - 1e-9 <= line.reward <= max(rewards[lands]) + 1e-9


@settings(max_examples=25)
@given(worlds_with_policies(discounts=st.sampled_from([0.0, 0.5, 0.9])))
def test_mean_returns_agree_with_the_model(world_and_policy):
    world, policy = world_and_policy
    exact = oracle.policy_utilities(world, policy).ravel()[world.starts].mean()
    crowd = gridlab.Crowd(world, policy, 1000)
    for _ in range(200):
        crowd.step()
    for returns in (train(follow(world, policy), 1000).returns, crowd.returns):
        assert returns.mean() == approx(exact, abs=5 * returns.std() / 1000**0.5 + 1e-5)


def test_a_crowd_spreads_out_and_ends_on_the_terminals():
    world = four_by_three()
    crowd = gridlab.Crowd(world, "best", 20_000)
    crowd.step()
    shares = {world.xy(s): n / 20_000 for s, n in Counter(crowd.cells).items()}
    assert shares == approx({(1, 2): 0.8, (1, 1): 0.1, (2, 1): 0.1}, abs=0.01)
    while not crowd.done:
        crowd.step()
    assert {world.xy(s) for s in crowd.cells} == {(4, 3), (4, 2)}
    assert crowd.returns.mean() == approx(0.705308, abs=0.01)


def shares_of_actions(**chosen):
    """In a lone cell whose Q stays at (0, 1, 0, 1)."""
    run = LEARNERS["q-learning"].start(World.blank(1, 1), {"alpha": 0, **chosen})
    run.memory.q[0] = 0, 1, 0, 1
    run.advance(40_000)
    return run.learner.tries[0] / 40_000


def test_each_kind_of_exploration_takes_its_shares_and_breaks_ties_at_random():
    assert shares_of_actions(epsilon=0) == approx([0, 0.5, 0, 0.5], abs=0.01)
    assert shares_of_actions(epsilon=0.4) == approx([0.1, 0.4, 0.1, 0.4], abs=0.01)
    thrice = shares_of_actions(exploration="softmax", temperature=1 / np.log(3))
    assert thrice == approx([1 / 8, 3 / 8, 1 / 8, 3 / 8], abs=0.01)
    assert shares_of_actions(exploration="optimistic", n_e=7)[[0, 2]] * 40_000 == approx([7, 7])
    # The mean of ε = 0.3 × 10000 / (10000 + n) over 40,000 visits is 0.075 ln 5.
    decaying = shares_of_actions(exploration="epsilon-greedy")
    assert decaying[[0, 2]].sum() == approx(0.075 * np.log(5) / 2, abs=0.005)


def test_exploring_starts_begin_on_every_cell():
    world = sketch("S#.#.")
    assert gridlab.learn(world, episodes=30, max_steps=1).visits.tolist() == [[30, 0, 0, 0, 0]]
    anywhere = gridlab.learn(world, episodes=3000, max_steps=1, starts="anywhere")
    assert anywhere.visits[0] == approx([1000, 0, 1000, 0, 1000], abs=100)


@every_learner
def test_estimates_start_from_the_initial_value(method):
    learned = gridlab.learn(sketch("S#+"), method, steps=0, initial=7)
    np.testing.assert_array_equal(learned.utilities, [[7, np.nan, 7]])


@pytest.mark.parametrize(
    ("method", "chosen", "cause"),
    [
        ("q-learning", {"alpha": 1.5}, "alpha must be"),
        ("q-learning", {"epsilom": 0.1}, "Did you mean 'epsilon'"),
        ("q-learning", {"episodes": -1}, "episodes must be"),
        ("passive-td", {"lam": 1, "alpha": 1, "policy": "random"}, "grown without bound"),
        ("passive-td", {"policy": [[0]]}, "1×1 world"),
        ("qlearning", {}, "Did you mean 'q-learning'"),
    ],
)
def test_a_bad_setting_is_refused(method, chosen, cause):
    with pytest.raises(gridlab.GridlabError, match=cause):
        gridlab.learn(gridlab.load("corners"), method, **chosen)


def test_a_world_with_nowhere_to_stand_is_refused():
    with pytest.raises(gridlab.GridlabError, match="nowhere to begin"):
        gridlab.learn(sketch("#+"))


# Actor-critic's gradient is right only for actions drawn from its own policy.
@pytest.mark.parametrize("method", sorted(LEARNERS.keys() - {"linear-td", "actor-critic"}))
def test_a_learner_learns_from_a_persons_driving(method):
    run = LEARNERS[method].start(sketch("S.+", noise=0, discount=1, living_reward=-0.25), {})
    for _ in range(300):
        moves = [run.step(RIGHT) for _ in range(3)]
        assert [move.action for move in moves] == [RIGHT, RIGHT, None]
    learned = run.result()
    assert set(learned.returns) == {0.5}
    assert learned.policy.tolist() == [[RIGHT, RIGHT, -1]]
    # SARSA's kin allow for their own exploration, and their rules show it by an a′.
    slack = 0.35 if "a′" in LEARNERS[method].rule else 1e-6
    assert learned.utilities[0] == approx([0.5, 0.75, 1], abs=slack)


def test_settings_change_in_mid_run_unless_they_shape_its_start():
    method = LEARNERS["q-learning"]
    run = method.start(four_by_three())
    before = train(run, 50).q
    assert run.retune(method.checked({"alpha": 0}))
    np.testing.assert_array_equal(train(run, 50).q, before)
    assert not run.retune(method.checked({"seed": 1}))


@every_tabular_learner
def test_a_learner_keeps_its_estimates_cell_by_cell_through_a_resize(method):
    run = LEARNERS[method].start(four_by_three(), {})
    before = train(run, 200)
    run.change_world(run.world.resize(6, 5))
    after = run.result()
    np.testing.assert_allclose(after.utilities[2:, :4], before.utilities, atol=1e-3)
    np.testing.assert_array_equal(after.visits[2:, :4], before.visits)
    assert not after.utilities[:2].any() and len(after.returns) == 200


@every_learner
def test_a_learner_adapts_when_the_terminals_swap(method):
    run = LEARNERS[method].start(sketch("-..S..+"), {})
    train(run, 5000)
    swapped = sketch("+..S..-")
    run.change_world(swapped)
    learned = train(run, 20_000)
    assert learned.policy[0, 1:4].tolist() == [LEFT] * 3
    assert learned.start_utility == approx(gridlab.solve(swapped).start_utility, abs=0.1)


@every_learner
@pytest.mark.parametrize("cell", [Cell(wall=True), Cell(cliff=True), Cell(terminal=True)])
def test_a_robot_that_is_painted_over_begins_a_new_episode(method, cell):
    run = LEARNERS[method].start(sketch("S..+", noise=0), {})
    run.step(RIGHT)
    run.change_world(run.world.paint((2, 1), cell))
    assert (run.position, run.episodes, run.result().lengths.tolist()) == ((1, 1), 1, [1])


@every_learner
def test_a_robot_that_is_walled_in_is_freed_by_the_step_limit(method):
    run = LEARNERS[method].start(sketch("+S...", noise=0, discount=1), {"max_steps": 20})
    for _ in range(2):
        run.step(RIGHT)
    run.change_world(run.world.paint((3, 1), Cell(wall=True)))
    run.advance(100, episodes=1)
    assert (run.steps, run.position) == (20, (2, 1))


@every_learner
@settings(max_examples=10)
@given(changes=st.lists(worlds(), min_size=3, max_size=3), data=st.data())
def test_a_learner_carries_on_through_any_change_of_world(method, changes, data):
    run = LEARNERS[method].start(changes[0], data.draw(any_settings(method)))
    for world in changes:
        run.change_world(world)
        assert run.position in oracle.standing_cells(world)
        learned = train(run, steps=101)
        standing = world.layer(lambda cell: not (cell.wall or cell.cliff), bool)
        np.testing.assert_array_equal(np.isfinite(learned.utilities), standing)
        assert (learned.policy >= 0).sum() == len(oracle.acting_cells(world))


@pytest.mark.parametrize(
    ("method", "chosen", "most"),
    [
        ("active-adp", {"backups": 20}, 20 + 20),  # and the ways into the last cell taken up
        ("passive-adp", {"backups": 20, "policy": "random"}, 20 + 20),
        ("sarsa", {"lam": 0.5, "epsilon": 0.3}, 27),  # 0.5 to this power is below 1e-8
    ],
)
def test_the_work_of_a_step_does_not_grow_with_what_has_been_seen(method, chosen, most):
    run = LEARNERS[method].start(World.blank(100, 100, discount=1), {"max_steps": 10**6, **chosen})
    assert (train(run, steps=100_000).visits > 0).sum() > 1000
    work = []
    for _ in range(300):
        run.step()
        work.append(run.last_update.terms.others)
    assert 0 < max(work) <= most


@every_learner
@settings(max_examples=10)
@given(changes=st.lists(rich_worlds(), min_size=3, max_size=3), data=st.data())
def test_a_learner_carries_on_as_actions_items_and_ghosts_come_and_go(method, changes, data):
    run = LEARNERS[method].start(changes[0], data.draw(any_settings(method)))
    for world in changes:
        run.change_world(world)
        run.copy().restore(run.state())
        values, exact = train(run, steps=101).by_state, gridlab.solve(world).by_state
        np.testing.assert_array_equal(values.policy < 0, exact.policy < 0)
        assert np.isfinite(values.utilities[exact.policy >= 0]).all()


@settings(max_examples=30)
@given(st.one_of(rich_worlds(st.just(0.5)), tables(st.just(0.5)).map(lambda case: case[0])))
def test_learning_any_problem_comes_to_its_exact_utilities(problem):
    best = gridlab.solve(problem)
    close = 0.06 * np.abs(problem.mdp.reward).max() + 1e-9
    learned = gridlab.learn(problem, "active-adp", steps=40_000, max_steps=10)
    assert learned.start_utility == approx(best.start_utility, abs=close)
    crowd = gridlab.Crowd(problem, best, 10_000)
    for _ in range(20):
        crowd.step()
    assert crowd.returns.mean() == approx(best.start_utility, abs=close)


@pytest.mark.parametrize("method", ["direct-utility", "passive-td", "passive-adp"])
def test_a_passive_learner_follows_any_distribution(method):
    # A walk that goes right three times in four ends on the right with chance 3/4 from the middle.
    world = sketch("-S+", noise=0, discount=1, living_reward=0)
    chances = np.tile([0, 0.75, 0, 0.25], (1, 3, 1))
    learned = gridlab.learn(world, method, 100_000, policy=chances)
    assert learned.start_utility == approx(0.5, abs=0.05)
    assert learned.chances[0, 1].tolist() == [0, 0.75, 0, 0.25]
    assert gridlab.evaluate(world, learned).start_utility == approx(0.5)


@every_learner
def test_estimates_can_start_from_a_table(method):
    world = sketch("S#+")
    run = LEARNERS[method].start(world, {"initial": [[3, 0, 5]]})
    np.testing.assert_array_equal(run.result().utilities, [[3, np.nan, 5]])
    run.change_world(world.resize(4, 1))
    np.testing.assert_array_equal(run.result().utilities, [[3, np.nan, 5, 0]])


def test_a_learner_can_start_from_the_q_values_of_a_result():
    best = gridlab.solve(four_by_three())
    np.testing.assert_array_equal(gridlab.learn(best.world, steps=0, initial=best).q, best.q)


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "passive-td", "active-td"])
def test_traces_from_before_lambda_was_0_get_no_credit(method):
    corridor = sketch("S.......+", noise=0, discount=0.9)
    chosen = {"epsilon": 0} if method != "passive-td" else {}
    run, traced = LEARNERS[method].start(corridor, chosen | {"lam": 0.9}), []
    for lam in (0.9, 0.9, 0, 0, 0.9):
        assert run.retune({**run.settings, "lam": lam})
        run.step(RIGHT)
        traced.append(run.last_update.terms.others)
    assert traced[1:] == [1, 0, 0, 0]
