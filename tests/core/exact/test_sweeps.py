"""The four kinds of sweeps, each held to the oracle or to the others."""

import random
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import oracle
import pytest
from hypothesis import assume, given, settings
from landscapes import landscape
from strategies import rich_worlds, tables

import gridlab
from gridlab import Cell, Policy, Table, World
from gridlab.core.exact import solver
from gridlab.core.exact.general.blocks import BlockSweeps
from gridlab.core.exact.general.policy_sweeps import PolicySweeps
from gridlab.core.exact.grid.situation_sweeps import SituationSweeps
from gridlab.core.exact.grid.sweeps import TileSweeps, tile_sweeps
from gridlab.core.exact.sweeps.rules import rules_for
from gridlab.core.exact.task import Task
from gridlab.core.support.work import complete

GOAL = Cell(terminal=True, reward=10)


def tiles_if_possible(task, rules):
    return tile_sweeps(task, rules) or BlockSweeps(task, rules)


def situations_if_possible(task, rules):
    haunted = len(task.mdp.pattern) > 2 * task.mdp.n_states and task.board
    return (SituationSweeps if haunted else BlockSweeps)(task, rules)


def using(sweeps):
    return patch.object(solver, "sweeps_for", sweeps)


def chosen_for(problem):
    task = Task(problem.mdp, None, board=problem.layout.size)
    return type(solver.sweeps_for(task, rules_for(task.mdp, 0.0)))


def check_against_the_oracle(problem, rows=None):
    best = gridlab.solve(problem)
    assume("cancel" not in best.verdict.text)
    exact = oracle.best_by_state(problem, rows)
    # The oracle reads 0.999999 as a decimal, and Gridlab as the nearest float.
    rounding = 1e-13 / (1 - problem.discount or 1)
    oracle.assert_states_close(best, exact, best.verdict.error + rounding)
    oracle.assert_states_close(gridlab.evaluate(problem, Policy(best.by_state.arrows)), exact, 2e-6)


@pytest.mark.parametrize("sweeps", [tiles_if_possible, situations_if_possible, PolicySweeps])
@settings(max_examples=60)
@given(world=rich_worlds())
def test_sweeps_meant_for_large_worlds_are_right_on_small_ones(sweeps, world):
    with using(sweeps):
        check_against_the_oracle(world)


@settings(max_examples=100)
@given(tables())
def test_policy_sweeps_are_right_on_tables(case):
    with using(PolicySweeps):
        check_against_the_oracle(*case)


def with_new_rules(world, draw):
    floor = [world.xy(s) for s in np.flatnonzero(world.kinds == 0)]
    for at in draw.sample(floor, len(floor) // 10):
        world = world.paint(at, replace(world[at], barred=[draw.choice(world.actions)]))
    items = draw.sample([Cell(coin=2), Cell(coin=-1), Cell(key="red")], draw.randrange(3))
    for at, item in zip(draw.sample(floor, len(items)), items, strict=True):
        world = world.paint(at, item)
    return world


@pytest.mark.parametrize("seed", range(30))
def test_the_accelerator_agrees_with_the_general_sweeps(seed):
    world = with_new_rules(landscape(seed, (9, 36)), random.Random(seed))
    arrows = Policy(np.random.default_rng(seed).integers(1, 16, world.shape, np.uint8))
    results = []
    for sweeps in (tiles_if_possible, BlockSweeps):
        with using(sweeps):
            results.append([gridlab.solve(world), gridlab.evaluate(world, arrows)])
    for fast, general in zip(*results, strict=True):
        assert fast.verdict.status == general.verdict.status
        oracle.assert_close(fast.by_state.utilities, general.by_state.utilities, 2e-6)
        oracle.assert_close(fast.by_state.q, general.by_state.q, 1e-4)


@pytest.mark.parametrize("seed", range(24))
def test_sweeps_over_situations_agree_with_the_general_sweeps(seed):
    draw = random.Random(seed)
    world = with_new_rules(landscape(seed, (4, 7) if seed % 4 == 0 else (6, 10)), draw)
    floor = [world.xy(s) for s in np.flatnonzero(world.kinds == 0)]
    for at in draw.sample(floor, 2 if world.tiles.size < 25 else 1):
        world = world.paint(at, Cell(ghost=draw.choice([-5, 3])))
    world = world.replace(actions="king") if seed % 3 == 0 else world
    world = world.replace(discount=min(world.discount, 0.999))
    arrows = Policy(np.random.default_rng(seed).integers(1, 16, world.mdp.n_states, np.uint8))
    results = []
    for sweeps in (situations_if_possible, BlockSweeps):
        with using(sweeps):
            results.append([gridlab.solve(world), gridlab.evaluate(world, arrows)])
    for fast, general in zip(*results, strict=True):
        assert fast.verdict.status == general.verdict.status == "converged"
        oracle.assert_close(fast.by_state.utilities, general.by_state.utilities, 2e-6)


@pytest.mark.parametrize("actions", [["up", "right", "down", "left"], "king"])
def test_a_loop_is_extrapolated_and_not_swept_to_its_end(actions):
    """Sweeps alone close a thousandth of the gap each, and so need some ten thousand."""
    world = World.blank(40, 40, discount=0.999, noise=0, actions=actions)
    world = world.paint((20, 20), Cell(reward=1)).paint((21, 20), Cell(reward=3))
    solving = solver.Solver(Task(world.mdp, None, board=world.layout.size))
    u = complete(solving.solve()).read(None).utilities
    assert u[world.index((20, 20))] == pytest.approx((1 + 0.999 * 3) / (1 - 0.999**2), 1e-6)
    assert solving.sweeps.spent < 1000 * solving.sweeps.count


FIELD = World.blank(40, 40, discount=0.99).paint((40, 40), GOAL)


@pytest.mark.parametrize(
    ("world", "sweeps"),
    [
        (FIELD.paint((5, 5), Cell(barred=["up"])).paint((9, 9), Cell(coin=1)), TileSweeps),
        (FIELD.paint((5, 5), Cell(wind=(1, 2))).paint((9, 9), Cell(cliff=True)), TileSweeps),
        (FIELD.paint((5, 5), Cell(wind=[(0, 0), (0, 1)])), BlockSweeps),
        (FIELD.replace(actions="king"), BlockSweeps),
        (FIELD.replace(actions=["left", "right", "up", "down"]), BlockSweeps),
        (World.blank(7, 7).paint((3, 3), Cell(ghost=1)), SituationSweeps),
    ],
)
def test_the_sweeps_are_chosen_by_what_the_tables_are(world, sweeps):
    assert chosen_for(world) is sweeps


@pytest.mark.parametrize("seed", range(30))
def test_no_change_to_the_tables_passes_the_accelerator_unnoticed(seed):
    """As if a rule had been added that it knows nothing of."""
    mdp, draw = FIELD.mdp, random.Random(seed)
    row = mdp.first_row[mdp.pattern[draw.choice([1, 78, 820])]]
    k = mdp.first_outcome[row] + draw.randrange(11)
    like = np.arange(*mdp.first_outcome[[row, row + 4]])
    changed = like[mdp.label[like] == mdp.label[k]] if seed % 2 else [k]
    name = ("chance", "mean_reward", "offset")[seed % 3]
    table = getattr(mdp, name).copy()
    if name == "chance":
        k = mdp.first_outcome[row + draw.randrange(4)]
        table[k : k + 2] += [-0.05, 0.05]
    else:
        table[changed] = 0 if name == "offset" else -0.5
    task, results = Task(mdp._replace(**{name: table}), None), []
    for sweeps in (solver.sweeps_for, BlockSweeps):
        with using(sweeps):
            results.append(complete(solver.Solver(task).solve()).read(None).q)
    oracle.assert_close(*results, 2e-6)


@pytest.mark.parametrize(("discount", "ending"), [(0.999, 0), (1, 0.001)])
def test_a_large_table_with_scattered_outcomes_satisfies_bellmans_equation(discount, ending):
    rng, shape = np.random.default_rng(0), (5000, 3, 4)
    s, a, _ = np.indices(shape)
    s_next, r = rng.integers(shape[0], size=shape), -rng.random(shape)
    s_next[..., -1], p = shape[0], np.broadcast_to([*[(1 - ending) / 3] * 3, ending], shape)
    columns = (column.ravel() for column in (s, a, s_next, p, r))
    table = Table.from_outcomes(range(shape[0] + 1), range(3), *columns, discount=discount)
    u = gridlab.solve(table).utilities
    assert chosen_for(table) is PolicySweeps
    # An error of e in the utilities would leave a residual of about e / 1000.
    oracle.assert_close((p * (r + discount * u[s_next])).sum(axis=2).max(axis=1), u[:-1], 1e-9)


@pytest.mark.parametrize(
    ("back", "cost", "expected"),
    [(1, 0, BlockSweeps), (1, 0.001, PolicySweeps), (5000, 0, PolicySweeps)],
)
def test_a_long_chain_is_queued_only_if_its_news_has_far_to_travel(back, cost, expected):
    """Its last state pays 1. Others `cost` more the further on they are, and slip so far `back`."""
    n = 5000
    s = np.arange(n)[:, None].repeat(2, axis=1)
    s_next, p = (s + np.array([1, -back])).clip(0, n - 1), np.broadcast_to([0.8, 0.2], s.shape)
    r = (s == n - 1) - cost * s
    columns = (column.ravel() for column in (s, 0 * s, s_next, p, r))
    table = Table.from_outcomes(range(n), ["on"], *columns, discount=0.9)
    u = gridlab.solve(table, tolerance=1e-9).utilities
    assert chosen_for(table) is expected
    oracle.assert_close((p * (r + 0.9 * u[s_next])).sum(axis=1), u, 1e-9)


def sweeps_of_everything(world, policy=None):
    solving = solver.Solver(Task(world.mdp, policy, board=world.layout.size))
    complete(solving.solve())
    return solving.sweeps.spent / solving.sweeps.count


def test_boards_that_share_tiles_do_not_wake_each_other_over_and_over():
    world = World.blank(20, 7, discount=0.99).paint((20, 7), Cell(terminal=True, reward=1))
    world = world.paint([(2 * i, 1 + 3 * i % 7) for i in range(1, 10)], Cell(coin=1))
    assert sweeps_of_everything(world) < 100


@pytest.mark.parametrize("seed", range(3))
def test_rounding_in_a_cells_worst_situations_is_not_news(seed):
    world = World.blank(10, 6, discount=0.98, living_reward=-0.01).paint((1, 1), Cell(start=True))
    world = world.paint([(3, 2), (4, 2), (5, 2)], Cell(cliff=True, reward=-100))
    world = world.paint([(7, y) for y in range(1, 7)], Cell(wall=True))
    world = world.paint((9, 4), Cell(ghost=-1)).paint((2, 5), Cell(coin=1)).paint((10, 6), GOAL)
    policy = gridlab.learn(world, episodes=50, seed=seed).whole_policy()
    assert sweeps_of_everything(world, policy) < 1000


def test_a_policy_with_any_chances_is_evaluated_as_the_mixture_that_it_is():
    """The walk goes right twice as often as left: a gambler's ruin."""
    n, ends = 600, [Cell(terminal=True, reward=r) for r in (0, 1)]
    world = World.blank(n + 1, 1, discount=1, noise=0, living_reward=0)
    world = world.paint((1, 1), ends[0]).paint((n + 1, 1), ends[1])
    found = gridlab.evaluate(world, np.tile([0.1, 0.4, 0.3, 0.2], (1, n + 1, 1)))
    oracle.assert_close(found.utilities[0], (1 - 0.5 ** np.arange(n + 1)) / (1 - 0.5**n))
    assert found.chances[0, 5].tolist() == pytest.approx([0.1, 0.4, 0.3, 0.2])
