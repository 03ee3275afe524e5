"""Where γⁿ is lost in rounding, the best policy still arrives."""

import numpy as np
import pytest

import gridlab
from gridlab import Cell, Policy, Table, World
from gridlab.core.analysis.endings import find_endings

GOAL, PIT = Cell(terminal=True, reward=10), Cell(terminal=True, reward=-10)


def assert_arrives(problem):
    best = gridlab.solve(problem)
    assert best.verdict.status == "converged"
    endings = find_endings(problem, Policy(best.by_state.arrows))
    assert endings.never == 0 and endings.steps < 3 * problem.mdp.n_states
    earned = gridlab.evaluate(problem, best).by_state.utilities
    np.testing.assert_allclose(earned, best.by_state.utilities, 2e-6, 2e-6)
    return endings


@pytest.mark.parametrize(
    "rules",
    [
        {"discount": 0.95},
        {"discount": 0.01},
        {"discount": 0.5, "living_reward": 0},
        {"discount": 0.9, "noise": 0, "reward_timing": "entry"},
        {"discount": 0.9, "actions": "king"},
        {"discount": 0.9, "actions": ["stay", "up", "right", "down", "left"], "noise": 0.5},
    ],
)
def test_the_policy_of_a_large_maze_arrives(rules):
    assert_arrives(gridlab.generate("maze", 151, 151).replace(**rules))


@pytest.mark.parametrize("discount", [0.5, 0.9, 0.99])
def test_so_does_that_of_a_long_road_that_pays_other_than_most_cells(discount):
    world = World.blank(2000, 7, discount=discount, living_reward=-1)
    road = np.broadcast_to(np.arange(7)[:, None] < 3, world.shape)
    world = world.paint(road, Cell(reward=-0.1)).paint((2000, 7), GOAL)
    assert_arrives(world.paint((1, 7), Cell(start=True, reward=-0.1)))


def test_it_passes_pits_on_the_way_and_takes_a_key():
    world = World.blank(900, 5, discount=0.8).paint([(x, 1) for x in range(9, 890, 40)], PIT)
    world = world.paint([(895, y) for y in range(1, 6)], Cell(door="red")).paint((900, 3), GOAL)
    world = world.paint((1, 3), Cell(key="red")).paint((450, 3), Cell(start=True))
    assert assert_arrives(world).chances == {(900, 3): pytest.approx(1)}


def test_it_arrives_past_a_ghost_that_is_shut_in():
    world = World.blank(600, 1, discount=0.8).paint((3, 1), Cell(wall=True)).paint((600, 1), GOAL)
    assert_arrives(world.paint((1, 1), Cell(ghost=-1)).paint((4, 1), Cell(start=True)))


@pytest.mark.parametrize(("n", "discount"), [(300, 0.7), (300, 0.9), (5000, 0.7)])
@pytest.mark.parametrize("ends", [True, False])
def test_in_a_table_it_heads_for_a_prize_whether_or_not_that_ends_the_episode(n, discount, ends):
    s, a = np.divmod(np.arange(2 * (n - ends)), 2)
    s_next = (s + 2 * a - 1).clip(0, n - 1)
    columns = s, a, s_next, np.ones(len(s)), np.where(s_next == n - 1, 5.0, -1.0)
    table = Table.from_outcomes(range(n), ["back", "on"], *columns, discount=discount)
    assert (gridlab.solve(table).policy[:-1] == 1).all()


def test_it_does_not_head_for_an_ending_that_is_worse_than_going_on():
    world = World.blank(900, 1, discount=0.8).paint((900, 1), PIT).paint((1, 1), Cell(start=True))
    assert find_endings(world, gridlab.solve(world)).never == 1
