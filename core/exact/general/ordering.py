"""An order in which to eliminate nodes that keeps the equations sparse: nested dissection.

The nodes are laid along a line so that few steps join its two halves, or the halves of those, and
so on. Each half is eliminated before the nodes that join it to the other.
"""

import numpy as np

from gridlab.core.exact.general.graph import SLICE, Graph, Numbers, span
from gridlab.core.exact.general.options import Options
from gridlab.core.support.arrays import Ints, Mask, parts
from gridlab.core.support.kernels import helper, kernel, unsigned
from gridlab.core.support.work import Work

_LEAF_BITS = 4
"""Within 16 nodes the order hardly matters."""
_HUB = 4
"""A node with so many times the usual number of neighbours, such as a restart, is a hub."""


def find_places(graph: Graph) -> Work[Numbers]:
    """Each node's place on the line."""
    n = len(graph.first_move) - 1
    degree = np.diff(graph.first_outcome[graph.first_move] + graph.first_way_in)
    acts = np.diff(graph.first_move) > 0
    # Through a hub everything would seem to be near everything else.
    plain = acts & ~_hubs(degree * acts)
    first, neighbours = np.zeros(n + 1, np.int32), np.empty(degree.sum() + 1, np.int32)
    room = np.full(n, -1, np.int32)
    for part in parts(n, SLICE * n // len(neighbours) + 1):
        _list_neighbours(graph, plain, room, first, neighbours, part.start, part.stop)
        yield "ordering the equations"
    order = np.argsort(~plain, kind="stable").astype(np.int32)
    places, count = np.argsort(order).astype(np.int32), int(np.count_nonzero(plain))
    for bits in range(count.bit_length(), _LEAF_BITS, -1):
        for part in parts(count, max(1 << bits, SLICE // 16)):
            _line_up(first, neighbours, order, places, room, 1 << bits, part.start, part.stop)
            yield "ordering the equations"
    return places


def _hubs(degree: Ints) -> Mask:
    hubs: Mask = degree * np.count_nonzero(degree) > _HUB * degree.sum()
    return hubs


@kernel
def _list_neighbours(
    graph: Graph, plain: Mask, seen: Numbers, first: Numbers, listed: Numbers, begin: int, end: int
) -> None:
    """Whichever way the steps between them go, and each once."""
    for s in range(begin, end):
        count, seen[s] = first[s], s
        if plain[s]:
            for move in span(graph.first_move, s):
                for k in span(graph.first_outcome, move):
                    count += _list(plain, seen, listed, count, s, graph.successor[k])
            for way in span(graph.first_way_in, s):
                count += _list(plain, seen, listed, count, s, graph.owner[graph.way_in[way]])
        first[s + 1] = count


@helper
def _list(plain: Mask, seen: Numbers, listed: Numbers, count: int, s: int, other: int) -> bool:
    is_new: bool = plain[other] and seen[other] != s
    listed[count], seen[other] = other, s
    return is_new


@kernel
def _line_up(
    first: Numbers,
    neighbours: Numbers,
    order: Numbers,
    places: Numbers,
    queue: Numbers,
    size: int,
    begin: int,
    end: int,
) -> None:
    """Sort each piece of `size` places by distance from an extremity of it.

    A breadth-first search ends at an extremity, so the second begins where the first ended.
    """
    for low in range(begin, end, size):
        high = min(low + size, end)
        for _ in range(2):
            head = tail = low
            for seed in order[low:high][::-1]:
                if places[seed] >= 0:
                    queue[tail], places[seed], tail = seed, -1, tail + 1
                while head < tail:
                    for k in span(first, queue[head]):
                        other = unsigned(neighbours[k])
                        if low <= places[other] < high:
                            queue[tail], places[other], tail = other, -1, tail + 1
                    head += 1
            for place in range(low, high):
                order[place], places[queue[place]] = queue[place], place


def elimination_order(chain: Options, component: Numbers, places: Numbers) -> Ints:
    """An order of the rows of `chain`: by component, and within each by dissection.

    The highest bit in which two places differ is the cut that separates them. One end of each step
    across a cut, a hub if it has one, waits until both sides of the cut are done.
    """
    source, target, n = chain.by_outcome(chain.owner), chain.successor, len(places)
    within = component[source] == component[target]
    source, target = source[within], target[within]
    degree = np.bincount(source, minlength=n) + np.bincount(target, minlength=n)
    weight = degree * _hubs(degree) * n + places
    waits = np.where(weight[source] > weight[target], source, target)
    cut = np.zeros(n, np.int32)
    np.maximum.at(cut, waits, np.frexp(places[source] ^ places[target])[1])
    cut, bits = cut[chain.owner].astype(np.int64), n.bit_length()
    last_place = places[chain.owner] | (1 << cut) - 1
    key = (component[chain.owner].astype(np.int64) << bits | last_place) * (bits + 1) + cut
    return np.argsort(key, kind="stable")
