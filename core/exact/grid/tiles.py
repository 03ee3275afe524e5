"""A grid's steps, laid out for backing up eight cells at once.

Each row of utilities is stored as its even columns and then its odd ones. A *strip* is eight cells
of one half, and all four neighbours of a strip are then strips too. A *tile* is 16 columns by 8
rows: 16 strips. Most moves lead to the neighbour or nowhere, and need no table of targets.
"""

import inspect
from typing import NamedTuple, TypeAlias

import numpy as np

from gridlab.core.exact.grid.simd import (
    LANES,
    Lanes,
    Reals,
    aligned,
    choose,
    fetch,
    filled,
    load,
    maximum,
)
from gridlab.core.exact.sweeps.rules import Number, SweepRules
from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.kernels import helper, unsigned

ROWS, COLUMNS = 8, 2 * LANES
STRIPS = 2 * ROWS
STAY, DIRECTIONS = 4, 5
"""The ways that a move can really go are up, right, down, left and nowhere."""
RESTART, END = 0, LANES
"""The slots of the utilities after a fall and after the end. Each fills a strip, so that any lane
can jump to it."""
LOWEST_BIT = np.array([(bits & -bits).bit_length() - 1 for bits in range(1 << LANES)])

LIVE, LAYERS, UNEVEN, ODD, LEAVES, MASKS = 4, 5, 6, 7, 8, 16
"""A strip has `MASKS` bytes, most with a bit a lane. The first four say whether the move in each
direction leads next door. `LIVE` cells are swept, and `ODD` ones have a move that is not plain.
`LAYERS` has a bit for each layer of jumps, and `UNEVEN` says whether its directions pay
differently. The five from `LEAVES` say whether each direction gets the robot out of the cell."""

SlipShares: TypeAlias = tuple[float, float, float, float] | None
"""The shares of the noise that go left, right, back and nowhere. The usual ones, half to each side,
are None: that type gets kernels of its own, whose backups fit in sixteen registers."""
FourLanes: TypeAlias = tuple[Lanes, Lanes, Lanes, Lanes]


class Tiles(NamedTuple):
    """Most of `pays`, `jumps` and `watchers` is never written, and so takes no memory."""

    height: int
    width: int
    slip: SlipShares
    given: bool
    """Whether each of a policy's arrows is taken in turn, rather than the best action."""
    size: int
    """How many tiles there are."""
    across: int
    """Tiles in a row."""
    half: int
    """Slots from a row's even columns to its odd ones, and from those to the next row."""
    u: Floats
    """Utilities by slot."""
    masks: Bytes
    cells: Floats
    """For each strip, the reward of staying put and then the noise."""
    tries: Reals
    """For each strip and action, the discounted number of steps that it takes to leave the cell.

    Under a given policy it is the number of those steps on which that action is taken. It is 0
    for an action that is not allowed.
    """
    pays: Floats
    """For each uneven strip, the reward of going in each direction."""
    jumps: Ints
    """For each layer, strip and direction: a slot times 256, plus a bit for each lane that jumps.

    Lane `i` lands `i` slots further on, so all the lanes that one wind blows share a layer. A move
    that neither jumps nor leads next door lands where staying does by the first layer.
    """
    watchers: Ints
    """Linked lists of the tiles that jump into each tile, and then of those that fall.

    An item is a tile and the next item. The first items head the lists, and item 0 holds in place
    of a tile the number of items in use.
    """


def fits_tiles(height: int, width: int) -> bool:
    """Whether a slot and eight bits fit the 31 bits of a jump."""
    return (height + ROWS + 2) * (width + 2 * COLUMNS) < 1 << 31 - LANES


def empty_tiles(height: int, width: int, slip: SlipShares, given: bool) -> Tiles:
    across, down = -(-width // COLUMNS), -(-height // ROWS)
    half, count = (across + 1) * LANES, across * down
    strips = count * STRIPS
    watchers = np.empty((count + 1 + 2 * DIRECTIONS * LANES * strips, 2), np.int32)
    watchers[: count + 1], watchers[0, 0] = -1, count + 1
    slots = 2 * half * (down * ROWS + 2)
    u, cells, tries, pays = aligned(slots, *(strips * LANES * each for each in (2, 2, 4)))
    u[:] = 0.0
    return Tiles(
        *(height, width, slip, given, count, across, half),
        u=u,
        masks=np.empty(strips * MASKS, np.uint8),
        cells=cells,
        tries=tries.view(np.float32),
        pays=pays,
        jumps=np.empty(LANES * strips * DIRECTIONS, np.int32),
        watchers=watchers,
    )


def has_room(tiles: Tiles, count: int) -> bool:
    """Whether `count` tiles can be packed again."""
    return bool(tiles.watchers[0, 0] + count * STRIPS * LANES * DIRECTIONS <= len(tiles.watchers))


def watchers_of(tiles: Tiles, tile: int) -> list[int]:
    found, item = [], tiles.watchers[tile, 1]
    while item >= 0:
        watcher, item = tiles.watchers[item].tolist()
        found.append(watcher)
    return found


@helper
def slot_at(tiles: Tiles, row: int, column: int) -> int:
    return (2 * row + 2 + (column & 1)) * tiles.half + (column >> 1)


@helper
def tile_of(tiles: Tiles, row: int, column: int) -> int:
    return row // ROWS * tiles.across + column // COLUMNS


def slots_of(tiles: Tiles, cells: Ints) -> Ints:
    slots: Ints = _slot_at(tiles, *np.divmod(cells, tiles.width))
    return slots


def tiles_of(tiles: Tiles, cells: Ints) -> Ints:
    numbers: Ints = _tile_of(tiles, *np.divmod(cells, tiles.width))
    return numbers


# The helpers' arithmetic serves whole arrays too.
_slot_at, _tile_of = inspect.unwrap(slot_at), inspect.unwrap(tile_of)


@helper
def row_and_column(index: int, width: int) -> tuple[int, int]:
    """`divmod`, without the cost of allowing for signs."""
    row = int(np.int64(np.uint32(index) // np.uint32(width)))
    return row, index - row * width


@helper
def corner_of(tiles: Tiles, tile: int) -> tuple[int, int]:
    """The top row and left column."""
    down, across = row_and_column(tile, tiles.across)
    return down * ROWS, across * COLUMNS


@helper
def first_slot(tiles: Tiles, tile: int) -> int:
    """Where a tile's first strip begins. Each further one is `tiles.half` on."""
    row, column = corner_of(tiles, tile)
    return slot_at(tiles, row, column)


@helper
def mask(tiles: Tiles, strip: int, which: int) -> int:
    return np.int64(tiles.masks[unsigned(MASKS * strip + which)])  # type: ignore[return-value]


@helper
def jumps_at(tiles: Tiles, strip: int, layer: int) -> int:
    return DIRECTIONS * (layer * STRIPS * tiles.size + strip)


@helper
def fetch_strip(tiles: Tiles, strip: int, at: int) -> None:
    fetch(tiles.u, at)
    fetch(tiles.jumps, jumps_at(tiles, strip, 0))
    for line in range(2):
        fetch(tiles.cells, (2 * strip + line) * LANES)
        fetch(tiles.tries, (2 * strip + line) * 2 * LANES)
    if mask(tiles, strip, UNEVEN):
        for line in range(4):
            fetch(tiles.pays, (4 * strip + line) * LANES)


@helper
def _jumped(tiles: Tiles, place: int, here: Lanes, otherwise: Lanes) -> Lanes:
    jump = tiles.jumps[unsigned(place)]
    return choose(jump, load(tiles.u, jump >> LANES) - here, otherwise)


@helper
def _next_door(tiles: Tiles, strip: int, at: int, here: Lanes, otherwise: Lanes) -> FourLanes:
    u, beside = tiles.u, at - tiles.half + 1 if strip & 1 else at + tiles.half
    return (
        choose(mask(tiles, strip, 0), load(u, at - 2 * tiles.half) - here, otherwise),
        choose(mask(tiles, strip, 1), load(u, beside) - here, otherwise),
        choose(mask(tiles, strip, 2), load(u, at + 2 * tiles.half) - here, otherwise),
        choose(mask(tiles, strip, 3), load(u, beside - 1) - here, otherwise),
    )


@helper
def look_around(tiles: Tiles, strip: int, at: int) -> tuple[FourLanes, Lanes]:
    """U(s′) − U(s) for each direction, and for staying, in the strip that begins at `at`."""
    here, still, layers = load(tiles.u, at), filled(0.0), mask(tiles, strip, LAYERS)
    if not layers:
        return _next_door(tiles, strip, at, here, still), still
    place = jumps_at(tiles, strip, 0)
    still = _jumped(tiles, place + STAY, here, still)
    up, right, down, left = _next_door(tiles, strip, at, here, still)
    while True:
        up, right = _jumped(tiles, place, here, up), _jumped(tiles, place + 1, here, right)
        down, left = _jumped(tiles, place + 2, here, down), _jumped(tiles, place + 3, here, left)
        layers, place = layers >> 1, place + jumps_at(tiles, 0, 1)
        if not layers:
            return (up, right, down, left), still
        still = _jumped(tiles, place + STAY, here, still)


@helper
def differences(tiles: Tiles, rules: SweepRules, strip: int, at: int) -> tuple[FourLanes, Lanes]:
    """r + γ U(s′) − U(s) for each direction. Differences of utility round far less than Q would."""
    (up, right, down, left), still = look_around(tiles, strip, at)
    gamma, base = rules.gamma, rules.bonus - (1.0 - rules.gamma) * load(tiles.u, at)
    pay = base + load(tiles.cells, 2 * LANES * strip)
    if mask(tiles, strip, UNEVEN):
        pays = load_four(tiles.pays, 4 * LANES * strip)
        up, right = base + pays[0] + gamma * up, base + pays[1] + gamma * right
        down, left = base + pays[2] + gamma * down, base + pays[3] + gamma * left
    else:
        up, right = pay + gamma * up, pay + gamma * right
        down, left = pay + gamma * down, pay + gamma * left
    return (up, right, down, left), pay + gamma * still


@helper
def mix(
    noise: Number, slip: SlipShares, moves: tuple[Number, ...], still: Number
) -> tuple[Number, ...]:
    """Each action's value, from the values of really going each way and of staying put."""
    up, right, down, left = moves
    if slip is None:
        q_up = q_down = noise * 0.5 * (right + left)
        q_right = q_left = noise * 0.5 * (down + up)
    else:
        to_left, to_right, back = noise * slip[0], noise * slip[1], noise * slip[2]
        stay = noise * slip[3] * still
        q_up = stay + back * down + to_right * right + to_left * left
        q_right = stay + back * left + to_right * down + to_left * up
        q_down = stay + back * up + to_right * left + to_left * right
        q_left = stay + back * right + to_right * up + to_left * down
    ahead = 1.0 - noise
    return q_up + ahead * up, q_right + ahead * right, q_down + ahead * down, q_left + ahead * left


@helper
def by_action(tiles: Tiles, strip: int, moves: FourLanes, still: Lanes) -> FourLanes:
    return mix(load(tiles.cells, 2 * LANES * strip + LANES), tiles.slip, moves, still)  # type: ignore[return-value]


@helper
def advantages(tiles: Tiles, rules: SweepRules, strip: int, at: int) -> FourLanes:
    """Q − U"""
    moves, still = differences(tiles, rules, strip, at)
    return by_action(tiles, strip, moves, still)


@helper
def load_four(array: Reals, at: int) -> FourLanes:
    return (
        load(array, at),
        load(array, at + LANES),
        load(array, at + 2 * LANES),
        load(array, at + 3 * LANES),
    )


@helper
def times(a: FourLanes, b: FourLanes) -> FourLanes:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]


@helper
def total(a: FourLanes) -> Lanes:
    return (a[0] + a[1]) + (a[2] + a[3])


@helper
def best(a: FourLanes) -> Lanes:
    return maximum(maximum(a[0], a[1]), maximum(a[2], a[3]))
