import numpy as np
import oracle
import pytest
from hypothesis import given, settings
from sketch import four_by_three, sketch
from strategies import worlds_with_policies

import gridlab
from gridlab import Cell, GridlabError, World

INF = np.inf


def expected_total(world, policy, pay):
    """Undiscounted, from where episodes begin."""
    totals = oracle.policy_utilities(world.replace(discount=1), policy, pay)
    return np.mean([totals[oracle.place(world, at)] for at in oracle.start_cells(world)])


def chance_of_ending(world, policy, terminal):
    return expected_total(world, policy, lambda at, outcome: at == terminal)


@settings(max_examples=60)
@given(worlds_with_policies())
def test_endings_and_steps_agree_with_the_oracle(case):
    world, policy = case
    quality = gridlab.policy_quality(world, policy)
    terminals = [at for at in oracle.all_cells(world) if world[at].terminal]
    chances = {at: chance_of_ending(world, policy, at) for at in terminals}
    assert quality.endings == pytest.approx({at: p for at, p in chances.items() if p})
    assert list(quality.endings.values()) == sorted(quality.endings.values(), reverse=True)
    assert quality.never_ends == pytest.approx(1 - sum(chances.values()), abs=1e-12)
    has_exit = world.reward_timing == "state"
    steps = expected_total(world, policy, lambda at, outcome: has_exit or bool(outcome.lands))
    assert quality.steps == pytest.approx(steps)


def test_endings_stay_exact_when_episodes_take_all_but_for_ever():
    world = sketch("+#- / ..." + " / ..." * 23, discount=0.9)
    policy = np.tile([1, 2, 3], (25, 1))
    quality = gridlab.policy_quality(world.paint((1, 24), Cell(start=True)), policy)
    goal = chance_of_ending(quality.best.world, policy, (1, 25))
    assert quality.steps > 1e18 and quality.never_ends == 0
    assert quality.endings == pytest.approx({(1, 25): goal, (3, 25): 1 - goal}, rel=1e-12)


def test_a_random_walk_in_a_large_world_ends_evenly_at_its_four_corners():
    corners = [(1, 1), (1, 81), (81, 1), (81, 81)]
    world = World.blank(81, 81, discount=0.5).paint(corners, Cell(terminal=True))
    assert gridlab.policy_quality(world, "random").endings == pytest.approx(
        dict.fromkeys(corners, 0.25), rel=1e-12
    )


def test_endings_among_ghosts_are_those_of_evaluating_the_policy():
    """With 1 for reaching the goal, or for each step, a utility is that chance or that length."""
    world = World.blank(7, 7, discount=1, living_reward=0).paint((1, 1), Cell(start=True))
    world = world.paint((4, 4), Cell(ghost=0)).paint((7, 7), Cell(terminal=True, reward=1))
    found = gridlab.policy_quality(world, "random")
    assert found.endings[7, 7] == pytest.approx(found.start_utility, 1e-7)
    counting = gridlab.evaluate(world.replace(living_reward=1), "random", tolerance=1e-9)
    assert found.steps == pytest.approx(counting.start_utility, 1e-7)


def test_the_loss_is_placed_where_it_is_largest():
    world = sketch("S..+", discount=0.5, noise=0, living_reward=0)
    quality = gridlab.policy_quality(world, [[1, 3, 1, -1]])
    assert quality.loss[0] == pytest.approx([0.125, 0.25, 0, 0])
    assert quality.worst_cell == (2, 1)
    assert (quality.worst_loss, quality.start_loss) == pytest.approx((0.25, 0.125))
    assert (quality.endings, quality.never_ends, quality.steps) == ({}, 1, INF)


@pytest.mark.parametrize("name", ["4x3", "frozen-lake-8x8", "four-rooms"])
def test_the_best_policy_loses_exactly_nothing(name):
    world = gridlab.load(name)
    quality = gridlab.policy_quality(world, "best", gridlab.solve(world, "value-iteration"))
    assert (quality.worst_cell, quality.worst_loss, quality.start_loss) == (None, 0, 0)


@pytest.mark.parametrize(
    ("rows", "living_reward", "policy", "loss"),
    [
        ("S.+", -1, "left", INF),
        ("S#+", -1, "left", 0),
        ("S.+", 1, "right", INF),
        ("S.+", 1, "up", 0),
    ],
)
def test_losses_among_infinite_utilities(rows, living_reward, policy, loss):
    world = sketch(rows, discount=1, noise=0, living_reward=living_reward)
    assert gridlab.policy_loss(world, policy) == loss
    assert gridlab.policy_quality(world, policy).worst_loss == loss


def test_a_solution_of_another_world_is_refused():
    with pytest.raises(GridlabError, match="for another world"):
        gridlab.policy_loss(four_by_three(), "up", gridlab.solve(four_by_three(noise=0)))


def test_it_can_be_cancelled():
    def cancel(activity):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        gridlab.policy_quality(World.blank(300, 300), "random", on_slice=cancel)


def test_the_largest_error_leaves_out_what_no_estimate_can_reach():
    exact = np.array([[1, np.nan, -INF, 2]])
    assert gridlab.largest_error(np.array([[0.75, np.nan, -5, 2.5]]), exact) == 0.5
    assert gridlab.largest_error(np.array([[-INF, np.nan, -INF, 2]]), exact) == INF


def test_no_estimates_are_not_an_error_of_zero():
    assert np.isnan(gridlab.largest_error(np.full((1, 2), np.nan), np.array([[1.0, 2.0]])))
    assert gridlab.largest_error(np.zeros((1, 2)), np.array([[INF, np.nan]])) == 0


def test_what_a_move_costs():
    world = four_by_three()
    best, q = gridlab.solve(world), oracle.best_q(world)[2, 0]
    costs = [gridlab.action_cost(best, (1, 1), action) for action in range(4)]
    assert costs == pytest.approx(q.max() - q, abs=1e-6) and costs[0] == 0
    assert gridlab.action_cost(best, (4, 3), None) == 0


def test_a_move_into_a_trap_costs_everything_and_those_after_it_nothing():
    world = sketch("+SP#.", {"P": Cell(portal=(5, 1))}, discount=1, noise=0)
    best = gridlab.solve(world)
    assert gridlab.action_cost(best, (2, 1), 1) == INF
    assert [gridlab.action_cost(best, (5, 1), action) for action in range(4)] == [0] * 4
