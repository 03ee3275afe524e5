"""The order in which blocks of states are swept.

A visit sweeps a block once or twice, and passes the *news*, the highest utility that changed, to
the blocks that depend on it.

Low utilities mostly follow from high ones, so high news should go first. But to finish every block
before any lower one would be as wasteful where moves are very noisy. So rounds take turns: one
serves the blocks whose news is above the mean, the next those above the mean of these, and so on.
The news of a small change is marked down, so it waits for the larger ones that would undo its work.

Where there are stages, a block hears news only during its own, and the last.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.sweeps.rules import LOST, SweepRules
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.kernels import helper, unsigned

VISIT = 2
"""The most sweeps in one visit."""
TURNS = 4
"""The visits that each block gets from `serve_evenly`. A power of two."""
_DEPTH = 6
"""The most means of means. Like the numbers beside it, it was found by timing many worlds."""
_STEPS_A_BIT = 1.2
"""News counts as so many steps further from the goal for each halving of the change."""
_BY_NEWS = 40
"""Visits to each block after which one round in seven serves them all, so that none starves."""
_LISTED, _HEAD, _TAIL, _ROUND, _VISITS_LEFT, _OPENED, _VISITS = range(7)


class Queue(NamedTuple):
    news: Floats
    """For each block, the highest news that it has yet to take in; `LOST` if none."""
    stale: Mask
    """Whether a block, or anything that it depends on, has been swept since it was measured."""
    is_listed: Mask
    listed: Ints
    """The blocks with news, and some that have had it since the round began."""
    ring: Ints
    """The blocks that this round serves. Its length is a power of two."""
    counts: Ints
    bar: Floats
    """The least news that this round serves, and the news with which a stage begins."""
    is_open: Mask
    schedule: Ints
    """A stage, a first block and one past a last, for each group in order of stage."""


def empty_queue(count: int) -> Queue:
    return Queue(
        np.full(count, LOST),
        np.ones(count, bool),
        np.zeros(count, bool),
        np.empty(count, np.int64),
        np.empty(TURNS << count.bit_length(), np.int64),
        np.zeros(7, np.int64),
        np.zeros(2),
        np.ones(count, bool),
        np.empty((0, 3), np.int64),
    )


def is_empty(queue: Queue) -> bool:
    return not queue.counts[_LISTED] and queue.counts[_OPENED] == len(queue.schedule)


def wake_all(queue: Queue, news: float) -> None:
    """Stage by stage, if there are stages."""
    if len(queue.schedule):
        queue.news[:], queue.is_listed[:], queue.is_open[:], queue.stale[:] = (
            LOST,
            False,
            False,
            True,
        )
        queue.counts[[_LISTED, _VISITS_LEFT, _OPENED, _VISITS]], queue.bar[1] = 0, news
    else:
        wake(queue, slice(None), news)


@helper
def _open_stage(queue: Queue) -> None:
    stage = queue.schedule[queue.counts[_OPENED], 0]
    for its_stage, first, last in queue.schedule[: queue.counts[_OPENED]][::-1]:
        if its_stage < stage - 1:
            break
        queue.is_open[first:last] = False
    if stage == queue.schedule[-1, 0]:
        queue.is_open[:] = True  # for whatever is woken later
    for its_stage, first, last in queue.schedule[queue.counts[_OPENED] :]:
        if its_stage != stage:
            break
        queue.counts[_OPENED] += 1
        for block in range(first, last):
            queue.is_open[block], queue.is_listed[block] = True, True
            if queue.news[block] == LOST:
                queue.listed[queue.counts[_LISTED]], queue.news[block] = block, queue.bar[1]
                queue.counts[_LISTED] += 1


def wake(queue: Queue, blocks: Ints | slice, news: float) -> None:
    queue.news[blocks], queue.stale[blocks], queue.is_listed[blocks] = news, True, True
    listed = np.flatnonzero(queue.is_listed)
    queue.listed[: len(listed)] = listed
    queue.counts[_LISTED] = len(listed)
    queue.counts[_VISITS_LEFT] = queue.counts[_VISITS] = 0


def serve_evenly(queue: Queue, blocks: Ints) -> None:
    """Visit just these next, whatever their news, and then stop once."""
    visits = TURNS * len(blocks)
    queue.ring[:visits].reshape(TURNS, -1)[:] = blocks
    queue.counts[_HEAD], queue.counts[_TAIL], queue.counts[_VISITS_LEFT] = 0, visits, visits
    queue.bar[0] = np.inf


@helper
def is_serving_evenly(queue: Queue) -> bool:
    return bool(queue.bar[0] == np.inf)


@helper
def has_next(queue: Queue, by_news: bool) -> bool:
    """Whether any block has news. Unless they go `by_news`, every round serves them all."""
    if queue.counts[_HEAD] == queue.counts[_TAIL] or not queue.counts[_VISITS_LEFT]:
        if is_serving_evenly(queue):
            queue.bar[0] = 0.0
            return False
        by_news &= (
            queue.counts[_VISITS] < _BY_NEWS * len(queue.news)
            or queue.counts[_ROUND] % (_DEPTH + 1) > 0
        )
        _begin_round(queue, (1 + queue.counts[_ROUND] % _DEPTH) * by_news)
    if not queue.counts[_LISTED] and queue.counts[_OPENED] < len(queue.schedule):
        _open_stage(queue)
        _begin_round(queue, 0)
    return bool(queue.counts[_LISTED])


@helper
def take_next(queue: Queue) -> tuple[int, float]:
    """A block to visit, and its news."""
    block = peek(queue)
    queue.counts[_HEAD] += 1
    queue.counts[_VISITS_LEFT] -= 1
    queue.counts[_VISITS] += 1
    news, queue.news[block] = queue.news[block], LOST
    return block, news


@helper
def peek(queue: Queue) -> int:
    """The block that is next or, at the end of a round, was last."""
    return int(queue.ring[min(queue.counts[_HEAD], queue.counts[_TAIL] - 1) & len(queue.ring) - 1])


@helper
def tell(queue: Queue, block: int, news: float) -> None:
    counts, at = queue.counts, unsigned(block)
    before, news = queue.news[at], news if queue.is_open[at] else LOST
    queue.stale[at], queue.news[at] = True, max(before, news)
    if before < queue.bar[0] <= news:
        queue.ring[unsigned(counts[_TAIL] & len(queue.ring) - 1)] = block
        counts[_TAIL] += 1
    if news > LOST and not queue.is_listed[at]:
        queue.listed[unsigned(counts[_LISTED])], queue.is_listed[at] = block, True
        counts[_LISTED] += 1


@helper
def marked_down(rules: SweepRules, news: float, change: float) -> float:
    """The utility some steps further from the goal: more of them, the smaller the change."""
    height, leak = abs(news - rules.start), 1.0 - rules.gamma
    # The bits of a float begin with its binary logarithm, and end with 52 others.
    halvings = int(np.float64(height).view(np.int64) - np.float64(change).view(np.int64)) >> 52
    steps = _STEPS_A_BIT * max(halvings, 0)
    marked: float = news - steps * (rules.toll + leak * height / (1.0 + leak * steps))
    return max(marked, LOST)


@helper
def _begin_round(queue: Queue, depth: int) -> None:
    """Put in the ring the blocks whose news is above a mean of means."""
    news, ring, counts, length = queue.news, queue.ring, queue.counts, 0
    for block in queue.listed[: counts[_LISTED]]:
        queue.listed[length] = ring[length] = block
        queue.is_listed[block] = news[block] > LOST
        length += news[block] > LOST
    counts[_LISTED], bar = length, LOST / 2
    for _ in range(depth):
        if length <= 3:
            break
        bar = 0.0
        for block in ring[:length]:
            bar += news[block]
        bar, above = (bar - 1e-9 * abs(bar)) / length, 0  # so that rounding never excludes all
        for block in ring[:length]:
            ring[above] = block
            above += news[block] >= bar
        length = above
    counts[_HEAD], counts[_TAIL], queue.bar[0] = 0, length, bar
    # Enough visits to pay for the round's own upkeep.
    counts[_ROUND], counts[_VISITS_LEFT] = counts[_ROUND] + 1, max(counts[_LISTED] // 2 + 1, length)
