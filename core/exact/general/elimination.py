"""The totals that a Markov chain collects before it ends, by eliminating its nodes one by one.

This is Gaussian elimination in the form of Grassmann, Taksar and Heyman (1985): a pivot is the sum
of the chances of leaving a node, never 1 minus the chance of staying. Nothing is subtracted, so
the error is a few roundings of the total absolute reward, however long the chain takes to end.
Strongly connected components are solved one at a time, beginning with those nearest the end.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.general.components import components
from gridlab.core.exact.general.graph import Numbers, span
from gridlab.core.exact.general.options import Options
from gridlab.core.exact.general.ordering import elimination_order, find_places
from gridlab.core.support.arrays import Floats, Ints, Mask, grown
from gridlab.core.support.kernels import helper, kernel, unsigned
from gridlab.core.support.work import Work

_SLICE = 10_000_000
"""Multiplications between pauses."""
_NEGLIGIBLE = 1e-300
"""Smaller chances are dropped: arithmetic on them is very slow."""
_FOR_EVER = 1e270
"""Over more steps than this, the dropped chances could add up."""
_NEXT, _SOLVED, _UNSOLVED = range(3)
"""Progress: the next row to eliminate, the first of its component, and one past the next row to
solve once the whole component is eliminated."""


class _Rows(NamedTuple):
    """A sparse row for each eliminated node."""

    begin: Ints
    targets: Ints
    chances: Floats

    @staticmethod
    def empty(m: int) -> "_Rows":
        # Memory that is never written to costs nothing, and spares copying.
        return _Rows(np.zeros(m + 1, np.int64), np.empty(32 * m, np.uint32), np.empty(32 * m))

    def with_room(self, done: int, more: int) -> "_Rows":
        used = int(self.begin[done])
        return _Rows(self.begin, grown(self.targets, used, more), grown(self.chances, used, more))


class _Factors(NamedTuple):
    """All but `rank` are by rank, which is the order of elimination. The last rank is the end."""

    rank: Numbers
    component: Numbers
    sums: Floats
    """The last column counts steps."""
    rows: _Rows
    """The later nodes that each leads to."""
    detours: _Rows
    """The earlier nodes that each goes through, then its chance of leaving."""


class Ordering(NamedTuple):
    rows: Ints
    """The options to eliminate, by component and then in any order. The others end the chain."""
    component: Numbers
    """By node, as `components` gives them."""


def ordering_of(chain: Options, n: int, places: Numbers | None = None) -> Work[Ordering]:
    """For `n` nodes. `places` from `find_places` only save time."""
    graph = yield from chain.graph(n)
    component = yield from components(graph, np.ones(len(chain.owner), bool))
    places = (yield from find_places(graph)) if places is None else places
    return Ordering(elimination_order(chain, component, places), component)


def totals(
    chain: Options, rewards: Floats, leak: Floats, ordering: Ordering | None = None
) -> Work[Floats]:
    """The expected discounted sums (nodes, k) of `rewards` (options, k).

    A node has one option at most, and without one it ends the chain. A sum is nan if the chain may
    never end, or takes too long for floating point.
    """
    rank, _, sums, *_ = yield from _factor(chain, rewards, leak, ordering, keep_detours=False)
    sums[~(sums[:, -1] < _FOR_EVER)] = np.nan
    return sums[rank, :-1]


def visits_by_elimination(chain: Options, start: Floats, leak: Floats) -> Work[Floats]:
    factors = yield from _factor(chain, np.empty((len(chain.owner), 0)), leak, None, True)
    counts = np.bincount(factors.rank, start, len(factors.sums)).astype(np.float64)
    _count_visits(counts, factors.component, factors.rows, factors.detours)
    counts[-1] = 0.0
    return counts[factors.rank]


def _factor(
    chain: Options, rewards: Floats, leak: Floats, ordering: Ordering | None, keep_detours: bool
) -> Work[_Factors]:
    order, component = ordering or (yield from ordering_of(chain, len(leak)))
    m = len(order)
    owner, rank = chain.owner[order], np.full(len(leak), m, np.int32)
    rank[owner] = np.arange(m)
    sums = np.zeros((m + 1, rewards.shape[1] + 1))
    sums[:m, :-1], sums[:m, -1] = rewards[order], 1.0
    component = np.append(component[owner], np.int32(-1))
    factors = _Factors(rank, component, sums, _Rows.empty(m), _Rows.empty(m * keep_detours))
    scratch = (
        np.zeros(m, bool),
        np.zeros(m + 1),
        np.empty(m + 1),
        np.zeros((3, (m >> 6) + 2), np.int64),
    )
    progress, longest = np.zeros(3, np.int64), m + 2 + np.diff(chain.first_outcome).max(initial=0)
    while progress[_SOLVED] < m:
        yield "solving a policy's equations"
        # Room for two rows, since the kernel stops when it has less than room for one.
        factors = factors._replace(rows=factors.rows.with_room(progress[_NEXT], 2 * longest))
        if keep_detours:
            detours = factors.detours.with_room(progress[_NEXT], 2 * longest)
            factors = factors._replace(detours=detours)
        _eliminate(chain, order, leak, factors, progress, longest, *scratch)
    return factors


@kernel
def _eliminate(
    chain: Options,
    order: Ints,
    leak: Floats,
    factors: _Factors,
    progress: Ints,
    longest: int,
    chained: Mask,
    row: Floats,
    run: Floats,
    bits: Ints,
) -> None:
    """Rewrite rows so that each leads only to later nodes, and solve each finished component.

    `row` is the row in hand, spread out, and `bits` marks its entries. A node is `chained` if it
    leads to the next, and otherwise just where the next one leads. Chained rows are summed in `run`
    first, which needs no indexing: on open ground that is nearly all of the work.
    """
    rank, component, sums, (begin, targets, weights), detours = factors
    i, solved, unsolved = progress[_NEXT], progress[_SOLVED], progress[_UNSOLVED]
    end, work, keep = len(order), 0, len(detours.targets) > 0
    while solved < end and work < _SLICE:
        if unsolved > solved:
            unsolved -= 1
            for entry in range(begin[unsolved], begin[unsolved + 1]):
                _add_sums(sums, unsolved, weights[entry], targets[entry])
            work += 8 * (begin[unsolved + 1] - begin[unsolved])
            solved = i if unsolved == solved else solved
            continue
        slot = detours.begin[i] if keep else 0
        if begin[i] + longest > len(targets) or (keep and slot + longest > len(detours.targets)):
            break
        # With this never 0, it is never marked.
        own_leak = leak[chain.owner[order[i]]]
        row[i], lowest = 1.0, i
        _add(row, bits, end, own_leak + _NEGLIGIBLE)
        for outcome in span(chain.first_outcome, order[i]):
            k, through = rank[chain.successor[outcome]], (1.0 - own_leak) * chain.chance[outcome]
            if k < solved:
                _add_sums(sums, i, through, k)
                if keep:
                    detours.targets[slot], detours.chances[slot], slot = k, through, slot + 1
            k = end if k < solved else int(k)
            lowest = min(lowest, k)
            _add(row, bits, k, through)
        while True:
            k = lowest = _pop(bits, lowest)
            if k > i:
                break
            if row[k] == 0.0:
                continue
            first, length = begin[k], begin[k + 1] - begin[k]
            for entry in range(unsigned(length)):
                run[entry] = 0.0
            done, through = 0, row[k]
            while True:
                if keep:
                    detours.targets[slot], detours.chances[slot], slot = k, through, slot + 1
                _add_sums(sums, i, through, k)
                ahead, chances_ahead = run[done:length], weights[begin[k] : begin[k + 1]]
                for entry in range(unsigned(length - done)):
                    ahead[entry] += through * chances_ahead[entry]
                row[k], work = 0.0, work + 32 + length // 4
                if not chained[k]:
                    break
                k, done, through = k + 1, done + 1, row[k + 1] + run[done]
            for entry in range(unsigned(done), unsigned(length)):
                _add(row, bits, int(targets[unsigned(first) + entry]), run[entry])
            work += 2 * length
        first, leaving, listed, row[i] = begin[i], 0.0, 0, 0.0
        while True:
            at, listed = unsigned(first + listed), listed + 1
            targets[at], weights[at], leaving, row[k] = k, row[k], leaving + row[k], 0.0
            if k == end:
                break
            k = _pop(bits, k)
        begin[i + 1] = first + listed
        follows = i > 0 and first - begin[i - 1] == listed + 1 and targets[begin[i - 1]] == i
        for entry in range(first, first + listed * follows):
            follows &= targets[entry - listed] == targets[entry]
        for entry in range(first, first + listed):
            weights[entry] /= leaving
        for column in range(sums.shape[1]):
            sums[i, column] /= leaving
        if keep:
            detours.chances[slot], detours.begin[i + 1] = leaving, slot + 1
        chained[i - 1] = follows
        i, work = i + 1, work + 32 * listed + 256
        unsolved = i if component[i] != component[i - 1] else unsolved
    progress[_NEXT], progress[_SOLVED], progress[_UNSOLVED] = i, solved, unsolved


@helper
def _add_sums(sums: Floats, i: int, chance: float, k: int) -> None:
    for column in range(sums.shape[1]):
        sums[i, column] += chance * sums[k, column]


@helper
def _add(row: Floats, bits: Ints, j: int, chance: float) -> None:
    """Add to entry `j` of the row in hand. Each level of `bits` marks the words in use below it."""
    if row[unsigned(j)] != 0.0:
        row[unsigned(j)] += chance
    elif chance >= _NEGLIGIBLE:
        row[unsigned(j)] = chance
        for level in range(3):
            bits[level, unsigned(j >> 6 * level + 6)] |= np.int64(1) << (j >> 6 * level & 63)


@helper
def _pop(bits: Ints, least: int) -> int:
    """Unmark and return the first entry, which is no less than `least`."""
    j = least >> 6
    if not bits[0, unsigned(j)]:
        j = least >> 18
        while not bits[2, unsigned(j)]:
            j += 1
        j = j << 6 | _lowest_bit(bits[2, unsigned(j)])
        j = j << 6 | _lowest_bit(bits[1, unsigned(j)])
    j = j << 6 | _lowest_bit(bits[0, unsigned(j)])
    for level in range(3):
        word = unsigned(j >> 6 * level + 6)
        bits[level, word] &= bits[level, word] - 1
        if bits[level, word]:
            break
    return j


@helper
def _lowest_bit(word: int) -> int:
    """Its place is the exponent of that bit as a float: 11 bits, from the 52nd, with 1023 added."""
    return (int(np.float64(word & -word).view(np.int64)) >> 52 & 2047) - 1023


@kernel
def _count_visits(counts: Floats, component: Numbers, rows: _Rows, detours: _Rows) -> None:
    """Turn the chances of starting at each node into expected visits: the transposed solve."""
    high = len(counts) - 1
    for low in range(high - 1, -1, -1):
        if component[low - 1] == component[low]:
            continue
        for i in range(low, high):
            for entry in range(rows.begin[i], rows.begin[i + 1]):
                counts[rows.targets[entry]] += counts[i] * rows.chances[entry]
        for i in range(high - 1, low - 1, -1):
            last = detours.begin[i + 1] - 1
            counts[i] /= detours.chances[last]
            for entry in range(detours.begin[i], last):
                counts[detours.targets[entry]] += counts[i] * detours.chances[entry]
        high = low
