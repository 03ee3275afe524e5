"""What can happen in an MDP, whatever the chances: reaching a target, and being sure to.

A *move* is one action of one node. The searches take `moves`, a mask of those that are allowed.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.arrays import Ints, Mask, parts
from gridlab.core.support.kernels import helper, kernel, unsigned
from gridlab.core.support.work import Work

Numbers: TypeAlias = NDArray[np.int32]

SLICE = 1 << 20
"""Outcomes that a search looks at between pauses: a few milliseconds' worth."""
UNREACHED = -1
_NEAR = 8
"""Steps. Pockets that wind and cliffs shut off are seldom deeper."""


class Graph(NamedTuple):
    """Each `first_` array has one entry more, so that item `i` spans `first[i]:first[i + 1]`."""

    first_move: Numbers
    """By node."""
    owner: Numbers
    """By move."""
    first_outcome: Numbers
    """By move."""
    successor: Numbers
    """By outcome."""
    first_way_in: Numbers
    """By node."""
    way_in: Numbers
    """The moves that can lead to each node."""

    def has(self, moves: Mask | Ints) -> Mask:
        """The nodes that own any of `moves`."""
        nodes = np.zeros(len(self.first_move) - 1, bool)
        nodes[self.owner[moves]] = True
        return nodes


def firsts(counts: Ints) -> Numbers:
    """Where each of some lists begins when they are laid end to end, and where the last ends."""
    first = np.zeros(len(counts) + 1, np.int32)
    np.cumsum(counts, out=first[1:])
    return first


def spans(begin: Ints, end: Ints) -> Ints:
    """The ranges `begin[i]:end[i]`, end to end."""
    first = firsts(end - begin)
    return np.arange(first[-1], dtype=np.int32) + np.repeat(begin - first[:-1], end - begin)


@helper
def span(first: Ints, i: int) -> range:

    return range(unsigned(first[unsigned(i)]), unsigned(first[unsigned(i) + unsigned(1)]))


def build_graph(n: int, owner: Numbers, first_outcome: Numbers, successor: Numbers) -> Work[Graph]:
    """Of `n` nodes. The moves must be in order of `owner`."""
    moves, ways_in = np.zeros(n, np.int32), np.zeros(n + 1, np.int32)
    graph = Graph(moves, owner, first_outcome, successor, ways_in, np.empty_like(successor))
    for counting in (True, False):
        for part in parts(len(owner), SLICE * len(owner) // (len(successor) + 1) + 1):
            _link(graph, counting, part.start, part.stop)
            yield "mapping the moves"
        if counting:
            np.cumsum(ways_in, out=ways_in)
    return graph._replace(first_move=firsts(moves))


@kernel
def _link(graph: Graph, counting: bool, begin: int, end: int) -> None:
    """Count each node's moves and ways in, or fill its list of ways in from the back."""
    for move in range(begin, end):
        graph.first_move[graph.owner[move]] += counting
        for k in span(graph.first_outcome, move):
            node = unsigned(graph.successor[k])
            graph.first_way_in[node] += 1 if counting else -1
            if not counting:
                graph.way_in[unsigned(graph.first_way_in[node])] = move


def distances(graph: Graph, moves: Mask, target: Mask) -> Work[Numbers]:
    """The fewest moves in which each node can reach `target`, with luck; or `UNREACHED`."""
    return _search_back(graph, moves, target, np.flatnonzero(target), prune=False)


def can_reach(graph: Graph, moves: Mask, target: Mask) -> Work[Mask]:
    return (yield from distances(graph, moves, target)) > UNREACHED


def avoid(graph: Graph, moves: Mask, lost: Mask) -> Work[Mask]:
    """Rule out every move that risks a `lost` node. A node left with no move is lost too."""
    return (yield from _search_back(graph, moves, lost, np.flatnonzero(lost), True)) > UNREACHED


def _search_back(
    graph: Graph, moves: Mask, found: Mask, sources: Ints, prune: bool
) -> Work[Numbers]:
    distance, queue = np.subtract(found, 1, dtype=np.int32), np.empty(len(found), np.int32)
    head, tail = 0, len(sources)
    queue[:tail] = sources
    while head < tail:
        head, tail = _spread(graph, moves, distance, prune, queue, head, tail)
        yield "finding what can be reached"
    return distance


@kernel
def _spread(
    graph: Graph, moves: Mask, distance: Numbers, prune: bool, queue: Numbers, head: int, tail: int
) -> tuple[int, int]:
    """A slice of a breadth-first search against the direction of travel."""
    work = 0
    while head < tail and work < SLICE:
        node, head, work = queue[head], head + 1, work + 1
        for way in span(graph.first_way_in, node):
            move, work = unsigned(graph.way_in[way]), work + 1
            s = unsigned(graph.owner[move])
            if distance[s] != UNREACHED or not moves[move]:
                continue
            moves[move] = not prune
            if not (prune and _has_move(graph, moves, s)):
                distance[s], queue[tail], tail = distance[node] + 1, s, tail + 1
    return head, tail


@helper
def _has_move(graph: Graph, moves: Mask, s: int) -> bool:
    for move in span(graph.first_move, s):  # noqa: SIM110 (Numba has no generators here)
        if moves[move]:
            return True
    return False


def sure_to_reach(graph: Graph, moves: Mask, target: Mask) -> Work[tuple[Mask, Mask]]:
    """The nodes that can reach `target` with probability 1, and the moves that keep them so.

    A node of the target must have no moves, or one that stays in the target.
    """
    moves, lost = moves.copy(), np.zeros_like(target)
    while True:
        reaching = yield from can_reach(graph, moves, target)
        stranded = ~(reaching | lost)
        if not stranded.any():
            return reaching, moves
        # What is stranded next is nearly always close by, and cheaper to look for there.
        while stranded.any():
            before, nodes = moves.copy(), np.flatnonzero(stranded)
            moves[spans(graph.first_move[nodes], graph.first_move[nodes + 1])] = False
            lost |= yield from avoid(graph, moves, stranded)
            weakened = np.flatnonzero(graph.has(moves != before) & ~lost)
            stranded = ~lost & (yield from _shut_in_near(graph, moves, target, weakened))


def _shut_in_near(graph: Graph, moves: Mask, target: Mask, edge: Ints) -> Work[Mask]:
    """The nodes within a few steps of `edge` that can neither get further nor reach `target`."""
    out, exits, places = np.ones(len(target), bool), [], np.empty(len(target), np.int32)
    for _ in range(_NEAR):
        exits.append(edge[target[edge]])
        edge = edge[~target[edge]]
        out[edge] = False
        edge = graph.successor[spans(*graph.first_outcome[graph.first_move[[edge, edge + 1]]])]
        edge = _distinct(edge[out[edge]], places)
    sources = _distinct(np.concatenate([*exits, edge]), places)
    return (yield from _search_back(graph, moves, out, sources, False)) < 0


def _distinct(nodes: Ints, places: Numbers) -> Ints:
    """Many times faster than `np.unique`. `places` is room for a number for every node."""
    places[nodes] = order = np.arange(len(nodes))
    distinct: Ints = nodes[places[nodes] == order]
    return distinct
