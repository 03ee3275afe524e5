"""Seeded worlds of any size, with a start at the bottom left and a goal that it can reach."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridlab.core.mdp.tables import MAX_STATES
from gridlab.core.support.arrays import Ints, Mask
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import checked_integer, round_step
from gridlab.core.world.cell import KEY_COLOURS, Cell
from gridlab.core.world.lattice import neighbours, steps_from
from gridlab.core.world.world import World, check_size

Tiles = NDArray[np.int32]
_FLOOR, _WALL, _PIT, _START, _GOAL = range(5)
_START_AT, _GOAL_AT = (-1, 0), (0, -1)

_ROOM_SIDE = 6
_EXTRA_DOORS = 0.35
_WALL_SHARE, _PIT_SHARE = 0.18, 0.03
_MOST_LOCKS, _MOST_COINS = 2, 3
_QUICK_STATES = 100_000
"""Each key or coin doubles a dungeon's states, so past this it gets only its first key."""


@dataclass(frozen=True)
class Generator:
    title: str
    sentence: str
    make: Callable[[int, int, int], World]
    """Takes a width, a height and a seed that have been checked."""


def generate(kind: str, width: int, height: int, seed: int = 0) -> World:
    """A `maze`, `rooms`, `scattered` or `dungeon` world.

    The same arguments give the same world.
    """
    if kind not in GENERATORS:
        raise unknown("kind of world", kind, GENERATORS)
    width, height = check_size(width, height)
    if width * height < 2:
        raise GridlabError("A start and a goal need two cells. Make the world larger than 1×1.")
    seed = checked_integer("seed", seed, 0, 2**63 - 1)
    generator = GENERATORS[kind]
    return generator.make(width, height, seed).replace(
        name=f"{generator.title} {width}×{height}, seed {seed}", description=generator.sentence
    )


def _maze(width: int, height: int, seed: int) -> World:
    rows, columns = (height + 1) // 2, (width + 1) // 2
    east, south = _spanning_tree(rows, columns, np.random.default_rng(seed))
    tiles = np.full((2 * rows - 1, 2 * columns - 1), _WALL, np.int32)
    tiles[::2, ::2] = _FLOOR
    tiles[::2, 1::2][east] = _FLOOR
    tiles[1::2, ::2][south] = _FLOOR
    # A path through a random spanning tree grows as the 1.22th power of the distance.
    return _finish(tiles[np.ix_(_stretched(height), _stretched(width))], (width + height) ** 1.22)


def _stretched(side: int) -> Ints:
    """A maze has odd sides. For an even one, its last line of walls is drawn twice."""
    lines = np.arange(side - 1 + side % 2)
    return lines if side % 2 else np.sort(np.append(lines, max(side - 3, 0)))


def _rooms(width: int, height: int, seed: int) -> World:
    tiles = _lay_rooms(width, height, np.random.default_rng(seed), _EXTRA_DOORS)
    return _finish(tiles, 1.3 * (width + height))


def _lay_rooms(width: int, height: int, rng: np.random.Generator, extra: float) -> Tiles:
    """`extra` is the share of walls that get a doorway although there is a way round."""
    tops, lefts = _room_edges(height), _room_edges(width)
    east, south = _spanning_tree(len(tops) - 1, len(lefts) - 1, rng)
    tiles = np.full((height, width), _FLOOR, np.int32)
    tiles[tops[1:-1] - 1], tiles[:, lefts[1:-1] - 1] = _WALL, _WALL
    _cut_doors(tiles, east, tops, lefts, rng, extra)
    _cut_doors(tiles.T, south.T, lefts, tops, rng, extra)
    return tiles


def _room_edges(side: int) -> Ints:
    """Where each room begins, and where one more would."""
    rooms = max(1, round((side + 1) / _ROOM_SIDE))
    return np.arange(rooms + 1) * (side + 1) // rooms


def _cut_doors(
    tiles: Tiles, needed: Mask, tops: Ints, lefts: Ints, rng: np.random.Generator, extra: float
) -> None:
    """Open the east wall of the rooms that need a door, and of some others."""
    row, column = np.nonzero(needed | (rng.random(needed.shape) < extra))
    tiles[rng.integers(tops[row], tops[row + 1] - 1), lefts[column + 1] - 1] = _FLOOR


def _spanning_tree(rows: int, columns: int, rng: np.random.Generator) -> tuple[Mask, Mask]:
    """Which nodes of a lattice a random tree joins to their east and south neighbours."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import minimum_spanning_tree

    (tails, heads), size = neighbours(rows, columns), rows * columns
    lattice = coo_array((1 + rng.random(len(tails)), (tails, heads)), (size, size))
    ends = minimum_spanning_tree(lattice).nonzero()
    first, second = np.minimum(*ends), np.maximum(*ends)
    joined = np.zeros((2, size), bool)
    joined[(second - first == columns).astype(int), first] = True
    east, south = joined.reshape(2, rows, columns)
    return east[:, :-1], south[:-1]


def _scattered(width: int, height: int, seed: int) -> World:
    from scipy.ndimage import label

    rng = np.random.default_rng(seed)
    draws = rng.random((height, width))
    tiles = np.full((height, width), _FLOOR, np.int32)
    tiles[draws < _WALL_SHARE + _PIT_SHARE] = _PIT
    tiles[draws < _WALL_SHARE] = _WALL
    # Clear a random staircase from the start to the goal.
    climbs = np.append(0, np.cumsum(rng.permutation(width + height - 2) < height - 1))
    tiles[height - 1 - climbs, np.arange(len(climbs)) - climbs] = _FLOOR
    # A pocket that is shut off would be worth −∞, and draw the eye from everything else.
    regions, _ = label(tiles == _FLOOR)
    tiles[(tiles == _FLOOR) & (regions != regions[_START_AT])] = _WALL
    return _finish(tiles, 1.3 * (width + height))


def _dungeon(width: int, height: int, seed: int) -> World:
    """With one way between any two rooms, a door in a doorway cannot be walked round."""
    from scipy.ndimage import label

    rng = np.random.default_rng(seed)
    tiles = _lay_rooms(width, height, rng, 0.0)
    free, start, goal = tiles == _FLOOR, (height - 1) * width, width - 1
    open_cells = int(free.sum())
    items = max((_QUICK_STATES // open_cells).bit_length() - 1, int(2 * open_cells <= MAX_STATES))
    from_start, from_goal = steps_from(free, [start, goal])
    in_a_wall = np.zeros(tiles.shape, bool)
    in_a_wall[_room_edges(height)[1:-1] - 1] = in_a_wall[:, _room_edges(width)[1:-1] - 1] = True
    detour = from_start + from_goal - from_start[goal]
    doorways = np.flatnonzero(in_a_wall.ravel() & (detour == 0))
    doorways = doorways[np.argsort(from_start[doorways])]
    locks = min(_MOST_LOCKS, items, len(doorways))
    spare = (free & ~in_a_wall).ravel()
    spare[[start, goal]] = False
    placed: dict[int, Cell] = {}
    steps, passed = from_start[goal], np.zeros(spare.shape, bool)
    for i, colour in enumerate(KEY_COLOURS[:locks]):
        door = doorways[(i + 1) * len(doorways) // locks - 1]
        regions = label(free & (np.arange(free.size) != door).reshape(free.shape))[0].ravel()
        places = np.flatnonzero((regions == regions[start]) & spare & ~passed)
        key = places[detour[places].argmax()]
        placed |= {door: Cell(door=colour), key: Cell(key=colour)}
        steps, passed, spare[key] = steps + detour[key], regions == regions[start], False
    # At discount 1, the rooms between two doors would be worth −∞ to a robot with no key.
    world = _finish(tiles, 1.3 * steps).replace(discount=1 - 1 / round_step(20 * steps))
    coins = min(_MOST_COINS, items - locks, int(spare.sum()))
    # Worth a short walk, so that the best policy takes some coins and leaves others.
    coin = Cell(coin=round_step(-World.living_reward * (width + height) / 2))
    placed |= dict.fromkeys(rng.choice(np.flatnonzero(spare), coins, replace=False), coin)
    for s, cell in placed.items():
        world = world.paint(world.xy(s), cell)
    return world


def _finish(tiles: Tiles, steps: float) -> World:
    """Add a goal that repays a walk of `steps`, so that no robot prefers a pit.

    The discount is 1, since any other would hide the goal from the far side of a large world.
    """
    prize = round_step(max(1.0, 1.5 * steps * -World.living_reward))
    tiles[_START_AT], tiles[_GOAL_AT] = _START, _GOAL
    pit, goal = (Cell(terminal=True, reward=reward) for reward in (-prize, prize))
    return World(tiles, (Cell(), Cell(wall=True), pit, Cell(start=True), goal), discount=1.0)


GENERATORS = {
    "maze": Generator("Maze", "One winding way leads to the goal, past many dead ends.", _maze),
    "rooms": Generator("Rooms", "Rooms joined by doors, with several ways through.", _rooms),
    "scattered": Generator(
        "Scattered",
        "Open ground strewn with walls and pits, where a slip can be costly.",
        _scattered,
    ),
    "dungeon": Generator(
        "Dungeon", "Each door needs its key. Some coins are worth the detour.", _dungeon
    ),
}
