"""Worlds of many tiles: checked by a linear program, by closed forms, and against fresh solves."""

import random

import numpy as np
import pytest
from landscapes import landscape, random_cell
from oracle import assert_close
from scipy import sparse
from scipy.optimize import linprog

import gridlab
from gridlab import Cell, Slip, World
from gridlab.core.api import finish
from gridlab.core.mdp.backup import node_values, q_of
from gridlab.core.mdp.snapshot import View
from gridlab.core.mdp.tables import ABSENT, action_counts, outcomes_of, roles
from gridlab.core.planners.auto import start_exact
from gridlab.core.world.cell import MAX_SIDE

GOAL, WALL = Cell(terminal=True, reward=10), Cell(wall=True)


def by_linear_program(world):
    """The least utilities that no action improves on."""
    mdp, n = world.mdp, len(world.mdp.pattern)
    counts = action_counts(mdp, np.arange(n))
    nodes, actions = np.nonzero(np.arange(mdp.n_actions) < counts[:, None])
    pair, k, to = outcomes_of(mdp, nodes, actions)
    onward = mdp.chance[k] * np.where(nodes[pair] < mdp.n_states, mdp.gamma, 1)
    moves = sparse.csr_array((onward, (pair, to)), (len(nodes), n))
    moves -= sparse.eye_array(n, format="csr")[nodes]
    rewards = np.bincount(pair, mdp.chance[k] * mdp.mean_reward[k])
    bounds = [(None, None) if count else (0, 0) for count in counts]
    u = linprog(np.ones(n), moves, -rewards, bounds=bounds, method="highs-ipm").x
    return world.layout.arrange(np.where(roles(mdp) == ABSENT, np.nan, u[: mdp.n_states]))


@pytest.mark.parametrize("seed", range(12))
def test_discounted_utilities_agree_with_a_linear_program(seed):
    world = landscape(seed, (17, 26), discount=[0.9, 0.99, 0.999][seed % 3])
    assert_close(gridlab.solve(world).utilities, by_linear_program(world), 1e-5)


@pytest.mark.parametrize("timing", ["state", "entry"])
@pytest.mark.parametrize("slip", [Slip(), Slip(1, 2, 3, 4)])
def test_a_storm_in_which_no_two_neighbours_move_alike(slip, timing):
    rng = np.random.default_rng(0)
    winds = [Cell(wind=(x, y), reward=-0.1 * abs(x)) for x in range(-3, 4) for y in range(-3, 4)]
    portals = [Cell(portal=(x, 9)) for x in (1, 16, 17, 35)]
    palette = (GOAL, Cell(cliff=True, reward=-3), *winds, *portals, WALL)
    tiles = rng.integers(len(palette), size=(18, 35))
    tiles[9] %= len(palette) - 1
    world = World(tiles, palette, slip=slip, bump_reward=-0.3, reward_timing=timing)
    assert_close(gridlab.solve(world).utilities, by_linear_program(world), 1e-5)


@pytest.mark.parametrize("seed", range(40))
def test_the_policy_earns_its_utilities_and_no_action_improves_on_them(seed):
    world = landscape(seed)
    best = gridlab.solve(world)
    assert best.verdict.status != "imprecise"
    assert_close(gridlab.evaluate(world, best.policy).utilities, best.utilities, 2e-6)
    q = q_of(world.mdp, node_values(world.mdp, best.by_state.utilities), View().states(world))
    finite = np.isfinite(best.utilities) & (best.policy >= 0)
    assert_close(np.nanmax(q[finite], axis=1), best.utilities[finite])
    assert_close(best.q[np.isfinite(q)], q[np.isfinite(q)])


@pytest.mark.parametrize("seed", range(10))
def test_solving_again_after_each_stroke_is_as_exact_as_from_nothing(seed):
    rewards, draw = (-1, -0.2, -0.01), random.Random(seed)
    world = landscape(seed, (90, 110), rewards, discount=[0.99, 1][seed % 2])
    run = None
    for stroke in range(8):
        run = start_exact(world, run)
        if stroke % 3 == 2:
            run.advance(draw.randrange(4))
        else:
            again, afresh = finish(run), gridlab.solve(world)
            assert_close(again.utilities, afresh.utilities, 2e-6)
            assert again.verdict.status == afresh.verdict.status
        at = world.xy(draw.randrange(world.tiles.size))
        world = world.paint(at, random_cell(draw, world.paint(at, WALL), rewards))


def test_shutting_and_opening_a_door_at_discount_one():
    wall = [(50, y) for y in range(1, 101) if y != 30]
    opened = World.blank(100, 100, discount=1).paint(wall, WALL).paint((1, 1), GOAL)
    first = start_exact(opened)
    before = finish(first)
    second = start_exact(opened.paint((50, 30), WALL), first)
    shut = finish(second)
    assert np.isneginf(shut.utilities[:, 50:]).all() and np.isfinite(shut.utilities[:, :49]).all()
    assert shut.verdict.cell[0] > 50
    assert_close(finish(start_exact(opened, second)).utilities, before.utilities, 2e-6)
    assert_close(first.result().utilities, before.utilities, 2e-6)


def test_a_painted_pit_far_deeper_than_any_before():
    first = start_exact(World.blank(100, 100, discount=1).paint((1, 1), GOAL))
    finish(first)
    deep = first.world.paint((70, 70), Cell(terminal=True, reward=-1e9))
    again = finish(start_exact(deep, first))
    assert again.utility((70, 70)) == -1e9
    assert_close(again.utilities, gridlab.solve(deep).utilities, 2e-6)


@pytest.mark.parametrize("seed", range(4))
def test_slicing_and_looking_on_change_no_bit(seed):
    world = landscape(seed, (60, 70))
    run = start_exact(world)
    while not run.verdict:
        assert run.snapshot(View(3, 5, 40, 50, 2)).utilities.shape == (19, 23)
        run.advance(1)
    sliced, whole = run.result(), gridlab.solve(world)
    assert np.array_equal(sliced.q, whole.q, equal_nan=True)
    assert np.array_equal(run.snapshot().arrows, whole.arrows)


def test_a_random_walk_along_a_wide_corridor_takes_its_textbook_time():
    n = 150
    world = World.blank(n + 1, 40, discount=1, living_reward=-1)
    world = world.paint(
        [(x, y) for x in (1, n + 1) for y in range(1, 41)], Cell(terminal=True, reward=0)
    )
    x = np.arange(n + 1.0)
    # Half of the steps go along the corridor.
    assert_close(gridlab.evaluate(world, "random").utilities, np.tile(-2 * x * (n - x), (40, 1)))


@pytest.mark.parametrize(("reward", "gains"), [(0.07, True), (0.03, False)])
def test_a_large_loop_that_both_pays_and_costs(reward, gains):
    """The robot can be on the coin every other step at most, and pays 0.04 or more between."""
    world = World.blank(70, 70, discount=1, noise=0.05).paint((35, 35), Cell(reward=reward))
    assert (gridlab.solve(world).utilities == (np.inf if gains else -np.inf)).all()
    ended = gridlab.solve(world.paint((1, 1), GOAL))
    assert ended.verdict.status == ("unbounded" if gains else "converged")


def test_cells_far_beyond_the_reach_of_the_tolerance_still_point_to_the_goal():
    world = World.blank(500, 1, discount=0.9, living_reward=0).paint((500, 1), GOAL)
    best = gridlab.solve(world)
    assert best.utility((1, 1)) < 1e-20 and (best.policy[0, :-1] == 1).all()


@pytest.mark.parametrize("pit", [None, (20, 20)])
def test_a_world_where_the_robot_could_dawdle_beyond_all_counting(pit):
    """No step costs and none is safe from a slip, so every policy ends, some after 1e70 steps."""
    world = World.blank(40, 40, discount=1, living_reward=0, slip=Slip(1, 1, 1, 1))
    world = world.paint((1, 1), GOAL).paint([pit] if pit else [], Cell(terminal=True, reward=-10))
    best = gridlab.solve(world)
    assert best.verdict.status == "converged"
    assert best.utility((40, 1)) == pytest.approx(10)
    assert pit is None or 8 < best.utility((20, 21)) < 9
    assert pit or (best.policy[-1, 1:] == 3).all()
    assert_close(gridlab.evaluate(world, best.policy).utilities, best.utilities)


def test_a_gamble_between_a_trap_and_a_large_loop_that_gains():
    world = World.blank(110, 110, discount=1).paint((60, 60), Cell(reward=1))
    for x, loss in ((20, 0.3), (40, 0.6)):
        # The ice slips left or right: to a trap of its own, or out to the coin.
        ice, trap = Cell(noise=1), Cell(portal=(x - 1, 20), reward=-loss)
        world = world.paint([(x, 19), (x, 21)], WALL).paint((x, 20), ice).paint((x - 1, 20), trap)
    best = gridlab.solve(world)
    # Going to and fro, the robot is on the coin for 4 steps in 10, and gains about 0.4 a step.
    assert best.utility((20, 20)) == np.inf and best.utility((19, 20)) == -np.inf
    assert best.utility((40, 20)) == -np.inf


def test_a_portal_to_the_far_corner_of_the_largest_world():
    corner = MAX_SIDE, 1
    world = World.blank(MAX_SIDE, MAX_SIDE, discount=0.5, living_reward=0).paint(corner, GOAL)
    world = world.paint((1, MAX_SIDE), Cell(portal=corner))
    assert gridlab.solve(world).utility((1, MAX_SIDE)) == pytest.approx(5)
