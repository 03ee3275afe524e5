"""Seeded worlds of every kind that the solver is timed on, and real maps."""

import tempfile
from pathlib import Path

import numpy as np

import gridlab
from gridlab import Cell, World
from gridlab.core.api import finish
from gridlab.core.mdp.table import Table
from gridlab.core.planners.auto import start_exact
from gridlab.core.support.kernels import always_compile

GOAL, PIT, WALL = Cell(terminal=True, reward=10), Cell(terminal=True, reward=-10), Cell(wall=True)


def strew(world, rng, share, cell):
    """Paint about `share` of the plain floor."""
    floor = world.layer(lambda old: old == Cell(), bool)
    return world.paint(floor & (rng.random(world.shape) < share), cell)


def with_goal(world, rng):
    """A goal on a random cell of the largest open region."""
    from scipy.ndimage import label

    regions, _ = label(world.layer(lambda cell: cell == Cell(), bool))
    largest = np.bincount(regions.ravel())[1:].argmax() + 1
    return world.paint(world.xy(rng.choice(np.flatnonzero(regions == largest))), GOAL)


def open_ground(side, rng):
    return with_goal(World.blank(side, side), rng)


def _walls_of(kind, side, rng):
    walls = gridlab.generate(kind, side, side, int(rng.integers(1000))).layer(
        lambda c: c.wall, bool
    )
    return with_goal(World.blank(side, side).paint(walls, WALL), rng)


def maze(side, rng):
    return _walls_of("maze", side, rng)


def rooms(side, rng):
    return _walls_of("rooms", side, rng)


def _rubble(side, rng, share=0.15):
    return with_goal(strew(World.blank(side, side), rng, share, WALL), rng)


def pits(side, rng):
    return strew(_rubble(side, rng, 0.2), rng, 0.02, PIT)


def many_goals(side, rng):
    world = _rubble(side, rng)
    for reward in (1, 5, 10):
        world = strew(world, rng, 0.001, Cell(terminal=True, reward=reward))
    return world


def mud(side, rng):
    world = _rubble(side, rng)
    for reward in (-0.01, -0.2, -1):
        world = strew(world, rng, 0.1, Cell(reward=reward))
    return world


def coins(side, rng):
    """Rewards of both signs: the robot settles beside a coin and never ends."""
    world = mud(side, rng)
    for reward in (0.1, 0.5):
        world = strew(world, rng, 0.003, Cell(reward=reward))
    return world


def wind_and_portals(side, rng):
    world = _rubble(side, rng, 0.1)
    floor, band = world.kinds == 0, np.arange(side) * 16 // side
    world = world.paint(floor & (band % 4 == 1), Cell(wind=(0, 1)))
    world = world.paint(floor & (band[:, None] % 8 == 3), Cell(wind=(-1, 0)))
    for entrance, target in rng.choice(np.flatnonzero(floor), (12, 2), replace=False):
        world = world.paint(world.xy(entrance), Cell(portal=world.xy(target)))
    return world


def cliffs(side, rng):
    world = strew(_rubble(side, rng, 0.1), rng, 0.02, Cell(cliff=True, reward=-5))
    start = world.xy(rng.choice(np.flatnonzero(world.kinds == 0)))
    return world.paint(start, Cell(start=True)).replace(reward_timing="entry", bump_reward=-0.1)


def low_noise(side, rng):
    return _rubble(side, rng).replace(noise=0.02)


def high_noise(side, rng):
    return _rubble(side, rng).replace(noise=0.6)


KINDS = {
    "open": open_ground,
    "maze": maze,
    "rooms": rooms,
    "pits": pits,
    "many goals": many_goals,
    "mud": mud,
    "coins": coins,
    "wind, portals": wind_and_portals,
    "cliffs": cliffs,
    "low noise": low_noise,
    "high noise": high_noise,
}


def _with_items(side, rng, *cells):
    world = _rubble(side, rng, 0.12)
    places = rng.choice(np.flatnonzero(world.kinds == 0), len(cells), replace=False)
    for s, cell in zip(places, cells, strict=True):
        world = world.paint(world.xy(s), cell)
    return world


def lake(side, rng):
    """FrozenLake, with a hole in one cell of ten."""
    world = World.blank(side, side, noise=2 / 3, living_reward=0, reward_timing="entry")
    world = strew(world, rng, 0.1, Cell(terminal=True, reward=0))
    return world.paint((side, 1), Cell(terminal=True, reward=1)).paint((1, side), Cell(start=True))


def _table(s_next, p, r):
    """From arrays that broadcast to (states, actions, outcomes)."""
    s, a, _ = np.indices(s_next.shape)
    columns = (np.broadcast_to(column, s.shape).ravel() for column in (s, a, s_next, p, r))
    return Table.from_outcomes(range(len(s)), range(s.shape[1]), *columns)


def random_table(side, rng):
    """Four actions, each of which leads to five states drawn from all."""
    shape = side * side, 4, 5
    chances = rng.dirichlet(np.ones(5), shape[:2])
    return _table(rng.integers(shape[0], size=shape), chances, rng.random((*shape[:2], 1)))


def queues(side, rng):
    """Which of two queues to serve, when waiting in each has its cost."""
    x, y = np.indices((side, side)).reshape(2, -1, 1, 1)
    next_x = (x + np.array([[1, 0, -1], [1, 0, 0]])).clip(0, side - 1)
    next_y = (y + np.array([[0, 1, 0], [0, 1, -1]])).clip(0, side - 1)
    return _table(next_x * side + next_y, [0.2, 0.2, 0.6], -(x + (1 + rng.random()) * y) / side)


def inventory(side, rng):
    """Order up to seven crates a day, for a demand of up to five."""
    stock = np.arange(side * side)[:, None, None]
    order, demand = np.arange(8)[:, None], np.arange(6)
    held = np.minimum(stock + order, side * side - 1)
    profit = 3 * np.minimum(held, demand) - order - 2 * (order > 0) - 0.1 * np.sqrt(stock)
    return _table(np.maximum(held - demand, 0), rng.dirichlet(np.full(6, 5)), profit)


def forest(side, rng):
    """Wait, at the risk of a fire, or cut. A state is the forest's age."""
    n = side * side
    s_next, r = np.zeros((n, 2, 2), int), np.zeros((n, 2, 1))
    s_next[:, 0, 1], r[1:, 1], r[-1] = np.minimum(np.arange(n) + 1, n - 1), 1, [[4], [2]]
    return _table(s_next, [fire := rng.uniform(0.05, 0.2), 1 - fire], r)


def grid_table(side, rng):
    with tempfile.TemporaryDirectory() as folder:
        gridlab.save(pits(side, rng), path := Path(folder) / "table.csv")
        return gridlab.load(path)


def haunted_maze(side, rng):
    world = maze(side, rng)
    return world.paint(world.xy(rng.choice(np.flatnonzero(world.kinds == 0))), GHOST)


def gusts(side, rng):
    world = _rubble(side, rng)
    return world.paint((world.kinds == 0) & (np.arange(side) % 7 == 3), GUSTS)


GUSTS = Cell(wind=[(0, 0), (0, 1), (0, 2)])
COIN, GHOST = Cell(coin=1), Cell(ghost=-10)
NEW_KINDS = {
    "four coins": lambda side, rng: _with_items(side, rng, *[COIN] * 4),
    "dungeon": lambda side, rng: _with_items(
        side, rng, *[COIN] * 6, Cell(key="red"), Cell(door="red")
    ),
    "ghost": lambda side, rng: _with_items(side, rng, GHOST),
    "moving goal": lambda side, rng: _with_items(side, rng, Cell(ghost=10)),
    "king": lambda side, rng: _rubble(side, rng).replace(actions="king"),
    "king, pits": lambda side, rng: pits(side, rng).replace(actions="king"),
    "lake": lake,
    "random table": random_table,
    "queues": queues,
    "inventory": inventory,
    "forest": forest,
    "grid table": grid_table,
    "twelve coins": lambda side, rng: _with_items(side, rng, *[COIN] * 12),
    "haunted maze": haunted_maze,
    "gusts": gusts,
}


def generated(kind, side, seed=0):
    return (KINDS | NEW_KINDS)[kind](side, np.random.default_rng([seed, side])).replace(name=kind)


def compile_kernels():
    """Take every route through the solver once, so that no clock includes compiling."""
    always_compile()
    for kind, side in (("ghost", 9), ("lake", 30), ("four coins", 10)):
        gridlab.solve(generated(kind, side).replace(discount=1))
    gridlab.solve(generated("maze", 128).replace(discount=0.5))  # whose goal is too far to show
    for kind in ("king", "random table"):
        gridlab.solve(generated(kind, 60))
    for kind in ("wind, portals", "coins", "mud"):
        world = generated(kind, 128)
        gridlab.solve(world.replace(discount=1))
        gridlab.evaluate(world.replace(discount=1), "random")
        run = start_exact(world.replace(discount=0.99))
        finish(run)
        finish(start_exact(run.world.paint((1, 1), GOAL), run))


def real_map(path, seed=0):
    return with_goal(gridlab.load(path), np.random.default_rng(seed)).replace(name=path.stem)
