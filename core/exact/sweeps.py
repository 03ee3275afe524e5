"""Value iteration that goes only where utilities are still changing.

A visit sweeps a tile once or twice, and passes the *news*, the highest utility that changed, to the
tiles that depend on it: those beyond an edge that changed, and those that jump into it.

Low utilities mostly follow from high ones, so high news should go first. But to finish every tile
before any lower one would be as wasteful where moves are very noisy. So rounds take turns: one
serves the tiles whose news is above the mean, the next those above the mean of these, and so on.
The news of a small change is marked down, so it waits for the larger ones that would undo its work.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.chessboard import sweep_tile
from gridlab.core.exact.lanes import Lanes, filled, magnitude, minimum
from gridlab.core.exact.tiles import COLUMNS, LOST, Rules, Tiles, corner_of
from gridlab.core.exact.work import EPSILON
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.kernels import helper, kernel

_VISIT = 2
"""The most sweeps in one visit."""
_DEPTH = 6
"""The most means of means."""
_STEPS_A_BIT = 1.2
"""News counts as so many steps further from the goal for each halving of the change."""
_LISTED, _HEAD, _TAIL, _ROUND = range(4)


class Queue(NamedTuple):
    news: Floats
    """For each tile, the highest news that it has yet to take in; `LOST` if none."""
    stale: Mask
    """Whether a tile, or anything that it depends on, has been swept since its last survey."""
    is_listed: Mask
    listed: Ints
    """The tiles with news, and some that have had it since the round began."""
    ring: Ints
    """The tiles that this round serves. Its length is a power of two."""
    counts: Ints


def empty_queue(count: int) -> Queue:
    return Queue(
        np.full(count, LOST),
        np.ones(count, bool),
        np.zeros(count, bool),
        np.empty(count, np.int64),
        np.empty(1 << count.bit_length(), np.int64),
        np.zeros(4, np.int64),
    )


def waiting(queue: Queue) -> int:
    """How many tiles have news, or more; 0 only if none has."""
    return int(queue.counts[_LISTED])


def wake(queue: Queue, numbers: Ints | list[int] | slice, news: float) -> None:
    queue.news[numbers], queue.stale[numbers], queue.is_listed[numbers] = news, True, True
    listed = np.flatnonzero(queue.is_listed)
    queue.listed[: len(listed)], queue.counts[_LISTED] = listed, len(listed)


@kernel
def relax(tiles: Tiles, rules: Rules, queue: Queue, threshold: float, budget: int) -> int:
    """Visit tiles until none has news, or for about `budget` sweeps of a tile. Return how many."""
    counts, spent = queue.counts, 0
    while counts[_LISTED] and spent < budget:
        bar = _begin_round(queue, 1 + counts[_ROUND] % _DEPTH)
        for _ in range(max(counts[_LISTED] // 2 + 1, counts[_TAIL])):
            if counts[_HEAD] == counts[_TAIL]:
                break
            tile = queue.ring[counts[_HEAD] & len(queue.ring) - 1]
            counts[_HEAD] += 1
            news, queue.news[tile] = queue.news[tile], LOST
            coming = queue.ring[min(counts[_HEAD], counts[_TAIL] - 1) & len(queue.ring) - 1]
            least = resolution(rules, threshold, filled(news), 2 * EPSILON)
            swept = sweep_tile(tiles, rules, tile, coming, least, _VISIT)
            news, spent = _marked_down(rules, swept.news, swept.change), spent + swept.sweeps
            _tell_others(tiles, queue, tile, news, swept.edges, bar)
            _tell(queue, tile, LOST if swept.settled else news, bar)
    return spent


@helper
def sweep_in_step(
    tiles: Tiles, rules: Rules, queue: Queue, threshold: float, numbers: Ints, sweeps: int
) -> None:
    """Give each of the waiting tiles `numbers` the same number of sweeps. They go on waiting."""
    for n, tile in enumerate(numbers):
        coming = numbers[min(n + 1, len(numbers) - 1)]
        least = resolution(rules, threshold, filled(queue.news[tile]), 2 * EPSILON)
        swept = sweep_tile(tiles, rules, tile, coming, least, sweeps)
        _tell_others(tiles, queue, tile, swept.news, swept.edges, np.inf)
        queue.stale[tile] = True


@helper
def resolution(rules: Rules, threshold: float, u: Lanes, rounding: float) -> Lanes:
    """The least change that counts, in utilities near `u`.

    Far from every goal, utilities hardly differ from where they began. Following such small
    differences gains no accuracy that was asked for, but gives those cells their arrows.
    """
    share = minimum(1e3 * magnitude(u - rules.start) + 1e-200, 1.0)
    return threshold * share + rounding * magnitude(u)


@helper
def _marked_down(rules: Rules, news: float, change: float) -> float:
    """The utility some steps further from the goal: more of them, the smaller the change."""
    height, leak = abs(news - rules.start), 1.0 - rules.gamma
    # The bits of a float begin with its binary logarithm.
    halvings = int(np.float64(height).view(np.int64) - np.float64(change).view(np.int64)) >> 52
    steps = _STEPS_A_BIT * max(halvings, 0)
    marked: float = news - steps * (rules.toll + leak * height / (1.0 + leak * steps))
    return max(marked, LOST)


@helper
def _begin_round(queue: Queue, depth: int) -> float:
    """Put in the ring the tiles above a mean of means. Return the least news that it takes."""
    news, ring, length = queue.news, queue.ring, 0
    for tile in queue.listed[: queue.counts[_LISTED]]:
        queue.listed[length] = ring[length] = tile
        queue.is_listed[tile] = news[tile] > LOST
        length += news[tile] > LOST
    queue.counts[_LISTED], bar = length, LOST / 2
    for _ in range(depth):
        if length <= 3:
            break
        bar = 0.0
        for tile in ring[:length]:
            bar += news[tile]
        bar, above = (bar - 1e-9 * abs(bar)) / length, 0
        for tile in ring[:length]:
            ring[above] = tile
            above += news[tile] >= bar
        length = above
    queue.counts[_HEAD], queue.counts[_TAIL] = 0, length
    queue.counts[_ROUND] += 1
    return bar


@helper
def _tell_others(
    tiles: Tiles, queue: Queue, tile: int, news: float, edges: int, bar: float
) -> None:
    across, column = tiles.across, corner_of(tiles, tile)[1]
    beside = (
        tile - across if tile >= across else tile,
        tile + 1 if column + COLUMNS < across * COLUMNS else tile,
        tile + across if tile + across < len(queue.news) else tile,
        tile - 1 if column else tile,
    )
    for d in range(4):
        _tell(queue, beside[d], (LOST, news)[edges >> d & (beside[d] != tile)], bar)
    item = tiles.watchers[tile, 1]
    while item >= 0:
        _tell(queue, int(np.int64(tiles.watchers[item, 0])), news, bar)
        item = tiles.watchers[item, 1]


@helper
def _tell(queue: Queue, tile: int, news: float, bar: float) -> None:
    counts, at = queue.counts, np.uint64(tile)
    before = queue.news[at]
    queue.stale[at], queue.news[at] = True, max(before, news)
    if before < bar <= news:
        queue.ring[np.uint64(counts[_TAIL] & len(queue.ring) - 1)] = tile
        counts[_TAIL] += 1
    if news > LOST and not queue.is_listed[at]:
        queue.listed[np.uint64(counts[_LISTED])], queue.is_listed[at] = tile, True
        counts[_LISTED] += 1
