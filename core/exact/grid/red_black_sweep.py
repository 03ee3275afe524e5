"""Sweeps tiles in place: the red and then the black squares of a chessboard."""

from typing import NamedTuple, TypeAlias

import numpy as np

from gridlab.core.exact.grid.simd import (
    LANES,
    Lanes,
    above,
    choose,
    filled,
    load,
    maximum,
    minimum,
    store,
    top,
    where_above,
)
from gridlab.core.exact.grid.tiles import (
    COLUMNS,
    LIVE,
    ROWS,
    STRIPS,
    Tiles,
    advantages,
    best,
    corner_of,
    fetch_strip,
    first_slot,
    load_four,
    mask,
    times,
    total,
)
from gridlab.core.exact.rounding import EPSILON
from gridlab.core.exact.sweeps.queue import (
    VISIT,
    Queue,
    has_next,
    marked_down,
    peek,
    take_next,
    tell,
)
from gridlab.core.exact.sweeps.rules import LOST, SweepRules, resolution
from gridlab.core.support.kernels import compiled_kernel, helper

_CACHED = 1024
"""So many tiles stay in the processor's cache."""
_FIRST_LANES = 0x0101010101010101
"""The first lane of each row, with a byte for each row."""
_Found: TypeAlias = tuple[Lanes, Lanes]
"""The news and the largest change, by lane."""


class _Visit(NamedTuple):
    news: float
    """The highest utility whose change counted, or `LOST`."""
    change: float
    """The largest."""
    edges: int
    """A bit for each direction, set if a change along that edge counted."""
    settled: bool
    """No change in the last sweep counted."""
    sweeps: int


@compiled_kernel
def relax(tiles: Tiles, rules: SweepRules, queue: Queue, threshold: float, budget: int) -> int:
    """Visit tiles until none has news, or for about `budget` sweeps of a tile. Return how many."""
    spent = 0
    while spent < budget and has_next(queue, True):
        tile, news = take_next(queue)
        least = resolution(rules, threshold, news, 2 * EPSILON)
        swept = _sweep_tile(tiles, rules, tile, peek(queue), least)
        news, spent = marked_down(rules, swept.news, swept.change), spent + swept.sweeps
        _tell_others(tiles, queue, tile, news, swept.edges)
        tell(queue, tile, LOST if swept.settled else news)
    return spent


@helper
def _tell_others(tiles: Tiles, queue: Queue, tile: int, news: float, edges: int) -> None:
    """The tiles beyond an edge that changed, and those that jump into this one."""
    across, column = tiles.across, corner_of(tiles, tile)[1]
    beside = (
        tile - across if tile >= across else tile,
        tile + 1 if column + COLUMNS < across * COLUMNS else tile,
        tile + across if tile + across < len(queue.news) else tile,
        tile - 1 if column else tile,
    )
    for d in range(4):
        tell(queue, beside[d], (LOST, news)[edges >> d & (beside[d] != tile)])
    item = tiles.watchers[tile, 1]
    while item >= 0:
        tell(queue, int(np.int64(tiles.watchers[item, 0])), news)
        item = tiles.watchers[item, 1]


@helper
def _sweep_tile(tiles: Tiles, rules: SweepRules, tile: int, coming: int, least: float) -> _Visit:
    """Sweep for one visit, while any utility changes by over `least`.

    In a large world, the `coming` tile is fetched from memory meanwhile.
    """
    found, first = (filled(LOST), filled(0.0)), tile * STRIPS
    corner, next_corner = first_slot(tiles, tile), first_slot(tiles, coming)
    even = odd = 0  # the lanes that changed, with a byte for each row
    sweeps, changed = 0, 1
    while changed and sweeps < VISIT:
        sweeps, changed = sweeps + 1, 0
        for i in range(ROWS):
            # An even strip and an odd one. Rows of a colour go three apart, since a jump into a
            # row that was just stored would have to wait for it.
            a = (12 * i + 2 * (i >> 2)) % STRIPS
            b = (a + 7) % STRIPS
            if tiles.size > _CACHED and sweeps == 1:
                fetch_strip(tiles, coming * STRIPS + a, next_corner + a * tiles.half)
                fetch_strip(tiles, coming * STRIPS + b, next_corner + b * tiles.half)
            found, in_a = _back_up(tiles, rules, first + a, corner + a * tiles.half, least, found)
            found, in_b = _back_up(tiles, rules, first + b, corner + b * tiles.half, least, found)
            even, odd = even | in_a << LANES * (a >> 1), odd | in_b << LANES * (b >> 1)
            changed |= in_a | in_b
    up, down = (even | odd) & 255, (even | odd) >> LANES * (ROWS - 1)
    left, right = even & _FIRST_LANES, odd >> LANES - 1 & _FIRST_LANES
    edges = (up != 0) | (right != 0) << 1 | (down != 0) << 2 | (left != 0) << 3
    return _Visit(top(found[0]), top(found[1]), edges, changed == 0, sweeps)


@helper
def _back_up(
    tiles: Tiles, rules: SweepRules, strip: int, at: int, least: float, found: _Found
) -> tuple[_Found, int]:
    """Return what was `found` with this strip added, and the lanes that changed by over `least`."""
    gains, old = advantages(tiles, rules, strip, at), load(tiles.u, at)
    # An action is tried until it gets the robot out of the cell, which solves bumps at once.
    tries = load_four(tiles.tries, 4 * LANES * strip)
    gains = times(gains, tries)
    new = old + (total(gains) if tiles.given else best(gains))
    new = minimum(maximum(new, rules.floor), rules.ceiling)
    new = choose(mask(tiles, strip, LIVE), new, old)
    store(tiles.u, at, new)
    (news, largest), change = found, abs(new - old)
    news = maximum(where_above(change, least, new, news), news)
    return (news, maximum(change, largest)), above(change, least)
