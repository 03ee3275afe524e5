"""The totals that a Markov chain collects before it ends, by eliminating its states one by one.

This is Gaussian elimination in the form of Grassmann, Taksar and Heyman (1985): a pivot is the sum
of the chances of leaving a state, never 1 minus the chance of staying. Nothing is subtracted, so
the error is a few roundings of the total absolute reward, however long the chain takes to end.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.graph import States
from gridlab.core.exact.work import Work
from gridlab.core.support.arrays import Floats, Ints, Mask, grown
from gridlab.core.support.kernels import helper, kernel

_SLICE = 10_000_000
"""Multiplications between pauses."""
_NEGLIGIBLE = 1e-300
"""Smaller chances are dropped: arithmetic on them is very slow."""
_FOR_EVER = 1e270
"""Over more steps than this, the dropped chances could add up."""
_HUB = 12
"""A state with more ways in than this is eliminated after its neighbours."""


class _Rows(NamedTuple):
    """A sparse row for each eliminated state."""

    begin: Ints
    targets: Ints
    chances: Floats

    @staticmethod
    def empty(m: int) -> "_Rows":
        return _Rows(np.zeros(m + 1, np.int64), np.empty(8 * m, np.uint32), np.empty(8 * m))

    def with_room(self, done: int) -> "_Rows":
        used, more = int(self.begin[done]), len(self.begin)
        return _Rows(self.begin, grown(self.targets, used, more), grown(self.chances, used, more))


def totals(
    owner: States, lands: States, chances: Floats, rewards: Floats, leak: Floats, places: Ints
) -> Work[Floats]:
    """The expected discounted sums (states, k) of `rewards` (rows, k).

    Each row gives one state's outcomes, and a state without a row ends the chain. A sum is nan if
    the chain may never end, or takes too long for floating point.
    """
    rank, sums, rows, _ = yield from _factor(owner, lands, chances, rewards, leak, places, False)
    sums, done = np.concatenate([sums, np.zeros((1, sums.shape[1]))]), len(owner)
    while done > 0:
        done = _substitute(sums, *rows, done)
        yield "solving a policy's equations"
    sums[~(sums[:, -1] < _FOR_EVER)] = np.nan
    return sums[rank, :-1]


def visits(
    owner: States, lands: States, chances: Floats, start: Floats, places: Ints
) -> Work[Floats]:
    """How often the chain is expected to be in each state that has a row, from `start` chances."""
    nothing, leak = np.empty((len(owner), 0)), np.zeros(len(start))
    rank, _, rows, detours = yield from _factor(owner, lands, chances, nothing, leak, places, True)
    counts = np.bincount(rank, start, len(owner) + 1).astype(np.float64)
    _count_visits(counts, rows, detours)
    counts[-1] = 0.0
    return counts[rank]


def _factor(
    owner: States,
    lands: States,
    chances: Floats,
    rewards: Floats,
    leak: Floats,
    places: Ints,
    keep_detours: bool,
) -> Work[tuple[States, Floats, _Rows, _Rows]]:
    """Each state's rank; and by rank its sums, the later states it leads to, and its detours.

    A state's detours are the earlier states that it goes through, then its chance of leaving.
    """
    m = len(owner)
    order = _dissection(owner, lands, chances, places)
    owner, lands, sums = owner[order], lands[order], np.column_stack([rewards[order], np.ones(m)])
    rank = np.full(len(leak), m, np.int32)
    rank[owner] = np.arange(m)
    lands, leak = rank[lands], leak[owner]
    chances = chances[order] * (1 - leak)[:, None]
    rows, detours = _Rows.empty(m), _Rows.empty(m * keep_detours)
    scratch = np.zeros(m + 1), np.empty(m + 1), np.empty(m + 1, np.int32)
    chained, done = np.zeros(m, bool), 0
    while done < m:
        yield "solving a policy's equations"
        rows, detours = rows.with_room(done), detours.with_room(done) if keep_detours else detours
        done = _eliminate(lands, chances, leak, sums, *rows, chained, detours, *scratch, done)
    return rank, sums, rows, detours


def _dissection(owner: States, lands: States, chances: Floats, places: Ints) -> Ints:
    """An order of the rows that keeps elimination sparse: halves first, then what joins them.

    The highest bit in which two places differ is the cut that separates them. One end of each step
    across a cut waits until both sides of the cut are done.
    """
    has_row = np.zeros(len(places), bool)
    has_row[owner] = True
    steps = (chances > 0) & has_row[lands]
    source, target = np.broadcast_to(owner[:, None], lands.shape)[steps], lands[steps]
    ways_in = np.bincount(target, minlength=len(places))
    weight = np.where(ways_in > _HUB, ways_in << 32, 0) + places
    waits = np.where(weight[source] > weight[target], source, target)
    cut = np.zeros(len(places), np.int32)
    np.maximum.at(cut, waits, np.frexp(places[source] ^ places[target])[1])
    cut = cut[owner]
    return np.argsort((places[owner] | (1 << cut) - 1) << 6 | cut, kind="stable")


@kernel
def _eliminate(
    lands: States,
    chances: Floats,
    leak: Floats,
    sums: Floats,
    begin: Ints,
    targets: Ints,
    weights: Floats,
    chained: Mask,
    detours: _Rows,
    row: Floats,
    run: Floats,
    heap: States,
    i: int,
) -> int:
    """Rewrite rows from `i` on so that each leads only to later states. Return the next to do.

    `row` is the row in hand, spread out, and `heap` lists its entries. A state is `chained` if it
    leads to the next, and otherwise just where the next one leads. Chained rows are summed in `run`
    first, which needs no indexing: on open ground that is nearly all of the work.
    """
    end, work, keep = len(lands), 0, len(detours.targets) > 0
    while i < end and work < _SLICE and begin[i] + end < len(targets):
        slot = detours.begin[i] if keep else 0
        if keep and slot + end >= len(detours.targets):
            break
        # With these two never 0, they are never listed again.
        row[i], row[end], heap[0], listed = 1.0, leak[i] + _NEGLIGIBLE, end, 1
        for d in range(lands.shape[1]):
            listed = _add(row, heap, listed, lands[i, d], chances[i, d])
        while heap[0] < i:
            k, listed = _pop(heap, listed), listed - 1
            if row[k] == 0.0:
                continue
            first, length = begin[k], begin[k + 1] - begin[k]
            for entry in range(np.uint64(length)):
                run[entry] = 0.0
            done, through = 0, row[k]
            while True:
                if keep:
                    detours.targets[slot], detours.chances[slot], slot = k, through, slot + 1
                for column in range(sums.shape[1]):
                    sums[i, column] += through * sums[k, column]
                ahead, chances_ahead = run[done:length], weights[begin[k] : begin[k + 1]]
                for entry in range(np.uint64(length - done)):
                    ahead[entry] += through * chances_ahead[entry]
                row[k], work = 0.0, work + 32 + length // 4
                if not chained[k]:
                    break
                k, done, through = k + 1, done + 1, row[k + 1] + run[done]
            for entry in range(np.uint64(done), np.uint64(length)):
                listed = _add(row, heap, listed, targets[np.uint64(first) + entry], run[entry])
            work += 2 * length
        first, leaving = begin[i], 0.0
        begin[i + 1], row[i] = first + listed, 0.0
        follows = i > 0 and first - begin[i - 1] == listed + 1 and targets[begin[i - 1]] == i
        for entry in range(first, first + listed):
            j = targets[entry] = _pop(heap, begin[i + 1] - entry)
            follows = follows and targets[entry - listed] == j
            weights[entry], leaving, row[j] = row[j], leaving + row[j], 0.0
        for entry in range(first, first + listed):
            weights[entry] /= leaving
        for column in range(sums.shape[1]):
            sums[i, column] /= leaving
        if keep:
            detours.chances[slot], detours.begin[i + 1] = leaving, slot + 1
        chained[i - 1] = follows
        i, work = i + 1, work + 64 * listed
    return i


@helper
def _add(row: Floats, heap: States, listed: int, j: int, chance: float) -> int:
    """Add to entry `j` of the row in hand. Return the new length of the heap."""
    if row[np.uint64(j)] != 0.0:
        row[np.uint64(j)] += chance
        return listed
    if chance < _NEGLIGIBLE:
        return listed
    row[j], slot = chance, listed
    while slot > 0 and heap[(slot - 1) >> 1] > j:
        heap[slot] = heap[(slot - 1) >> 1]
        slot = (slot - 1) >> 1
    heap[slot] = j
    return listed + 1


@helper
def _pop(heap: States, length: int) -> int:
    least, moved, slot, child = heap[0], heap[length - 1], 0, 1
    while child < length - 1:
        child += heap[child + 1] < heap[child]
        if moved <= heap[child]:
            break
        heap[slot], slot, child = heap[child], child, 2 * child + 1
    heap[slot] = moved
    return int(least)


@kernel
def _substitute(sums: Floats, begin: Ints, targets: Ints, weights: Floats, i: int) -> int:
    """Finish the sums of the rows before `i`, last first. Return how many remain."""
    pause = begin[i] - _SLICE // 10
    while i > 0 and begin[i] > pause:
        i -= 1
        for column in range(sums.shape[1]):
            total = sums[i, column]
            for entry in range(begin[i], begin[i + 1]):
                total += weights[entry] * sums[targets[entry], column]
            sums[i, column] = total
    return i


@kernel
def _count_visits(counts: Floats, rows: _Rows, detours: _Rows) -> None:
    """Turn the chances of starting in each state into expected visits: the transposed solve."""
    for i in range(len(counts) - 1):
        for entry in range(rows.begin[i], rows.begin[i + 1]):
            counts[rows.targets[entry]] += counts[i] * rows.chances[entry]
    for i in range(len(counts) - 2, -1, -1):
        last = detours.begin[i + 1] - 1
        counts[i] /= detours.chances[last]
        for entry in range(detours.begin[i], last):
            counts[detours.targets[entry]] += counts[i] * detours.chances[entry]
