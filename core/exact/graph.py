"""What can happen in a world, whatever the chances: reaching, being sure to, and looping.

A *move* is an action or, when a policy is evaluated, that policy's one mixture of actions. `moves`
(states, 4 or 1) has bit `d` set if the move can really go in direction `d`; 0 rules the move out.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridlab.core.exact.work import Work
from gridlab.core.support.arrays import Bytes, Ints, Mask, parts
from gridlab.core.support.kernels import kernel
from gridlab.core.world.legacy_mdp import DIRECTIONS

States: TypeAlias = NDArray[np.int32]

_SLICE = 1 << 17
_NEAR = 8
_NEW = -1


class Graph(NamedTuple):
    lands: States
    """(states, 5)"""
    first: States
    """The first outcome, as 5 × state + direction, that lands in each state; -1 if none does."""
    following: States
    """For each outcome, the next one that lands in the same state."""


def build_graph(lands: States, moves: Bytes) -> Work[Graph]:
    graph = Graph(lands, np.full(len(lands), -1, np.int32), np.empty(lands.size, np.int32))
    for part in parts(len(lands), _SLICE):
        _link(*graph, moves, part.start, part.stop)
        yield "mapping the moves"
    return graph


@kernel
def _link(
    lands: States, first: States, following: States, moves: Bytes, begin: int, end: int
) -> None:
    for s in range(begin, end):
        possible = 0
        for a in range(moves.shape[1]):
            possible |= moves[s, a]
        for d in range(DIRECTIONS):
            if possible >> d & 1:
                following[DIRECTIONS * s + d] = first[lands[s, d]]
                first[lands[s, d]] = DIRECTIONS * s + d


def can_reach(graph: Graph, moves: Bytes, target: Mask, choice: Bytes | None = None) -> Work[Mask]:
    """The states with some chance of reaching `target`.

    `choice` is given a move that leads nearer, for each of them outside the target.
    """
    choice = np.empty(len(target), np.uint8) if choice is None else choice
    return (yield from _search_back(graph, moves, target, choice, False))


def avoid(graph: Graph, moves: Bytes, lost: Mask) -> Work[Mask]:
    """Rule out every move that risks a `lost` state. A state left with no move is lost too."""
    return (yield from _search_back(graph, moves, lost, np.empty(0, np.uint8), True))


def _search_back(
    graph: Graph, moves: Bytes, seeds: Mask, choice: Bytes, prune: bool, sources: Ints | None = None
) -> Work[Mask]:
    """The search spreads from `sources`, by default all of the `seeds`."""
    found, queue = seeds.copy(), np.empty(len(seeds), np.int32)
    sources = np.flatnonzero(seeds) if sources is None else sources
    head, tail = 0, len(sources)
    queue[:tail] = sources
    while head < tail:
        head, tail = _spread(*graph[1:], moves, found, choice, prune, queue, head, tail)
        yield "finding what can be reached"
    return found


@kernel
def _spread(
    first: States,
    following: States,
    moves: Bytes,
    found: Mask,
    choice: Bytes,
    prune: bool,
    queue: States,
    head: int,
    tail: int,
) -> tuple[int, int]:
    """A slice of a breadth-first search against the direction of travel."""
    pause, last_move = head + _SLICE, moves.shape[1] - 1
    while head < tail and head < pause:
        outcome = first[queue[head]]
        head += 1
        while outcome >= 0:
            s, d = outcome // DIRECTIONS, outcome % DIRECTIONS
            outcome = following[outcome]
            if found[s]:
                continue
            hit, spared = False, False
            for turn in range(last_move + 1):
                # The move that is aimed this way comes first: it is the likeliest to get there.
                a = (d + turn) & last_move
                if not moves[s, a] >> d & 1:
                    spared = spared or moves[s, a] != 0
                elif prune:
                    hit, moves[s, a] = True, 0
                else:
                    hit, spared, choice[s] = True, False, a
                    break
            if hit and not spared:
                found[s], queue[tail] = True, s
                tail += 1
    return head, tail


def sure_to_reach(graph: Graph, moves: Bytes, target: Mask) -> Work[tuple[Mask, Bytes]]:
    """The states that can reach `target` with probability 1, and the moves that keep them so.

    A state of the target must have no moves, or one that stays in the target.
    """
    moves, lost = moves.copy(), np.zeros_like(target)
    while True:
        reaching = yield from can_reach(graph, moves, target)
        stranded = ~(reaching | lost)
        if not stranded.any():
            return reaching, moves
        # What is stranded next is nearly always close by, and cheaper to look for there.
        while stranded.any():
            before = moves.copy()
            moves[np.flatnonzero(stranded)] = 0
            lost |= yield from avoid(graph, moves, stranded)
            weakened = np.flatnonzero(has_move(moves ^ before) & ~lost)
            stranded = ~lost & (yield from _shut_in_near(graph, moves, target, weakened))


def _shut_in_near(graph: Graph, moves: Bytes, target: Mask, edge: Ints) -> Work[Mask]:
    """The states within a few steps of `edge` that can neither get further nor reach `target`."""
    out, sources, places = np.ones(len(target), bool), [], np.empty(len(target), np.int32)
    for _ in range(_NEAR):
        sources.append(edge[target[edge]])
        edge = edge[~target[edge]]
        out[edge] = False
        edge = graph.lands.take(edge, axis=0).ravel()
        edge = _distinct(edge[out[edge]], places)
    exits = _distinct(np.concatenate([*sources, edge]), places)
    choice = np.empty(len(target), np.uint8)
    return ~(yield from _search_back(graph, moves, out, choice, False, exits))


def _distinct(states: Ints, places: States) -> Ints:
    """Many times faster than `np.unique`. `places` is room for a number for every state."""
    places[states] = order = np.arange(len(states))
    distinct: Ints = states[places[states] == order]
    return distinct


class Loops(NamedTuple):
    """Maximal end components: sets of states that the robot can roam for ever without leaving."""

    label: States
    """A state of each state's loop; -1 outside all loops."""
    moves: Bytes
    """The moves that stay inside a loop."""

    @property
    def inside(self) -> Mask:
        return self.label >= 0

    def having(self, states: Mask) -> Mask:
        """All the states of the loops that hold any of `states`."""
        chosen = np.zeros(len(self.label) + 1, bool)
        chosen[self.label[states & self.inside]] = True
        return chosen[self.label]


def find_loops(graph: Graph, moves: Bytes) -> Work[Loops]:
    moves = moves.copy()
    gone = np.zeros(len(moves), bool)
    while True:
        gone |= yield from avoid(graph, moves, ~(gone | has_move(moves)))
        if gone.all():
            return Loops(np.full(len(moves), -1, np.int32), moves)
        label = np.full(len(moves), _NEW, np.int32)
        stacks, counts = np.empty((4, len(moves)), np.int32), np.zeros(3, np.int64)
        while _split(graph.lands, moves, label, stacks, counts):
            yield "finding loops"
        if not _confine(graph.lands, moves, label):
            return Loops(np.where(gone, -1, label), moves)


def has_move(moves: Bytes | Mask) -> Mask:
    """Whether anything is set in each row."""
    rows: Mask = moves.view(f"u{moves.shape[1]}")[:, 0] != 0
    return rows


@kernel
def _split(lands: States, moves: Bytes, label: States, stacks: States, counts: Ints) -> bool:
    """A slice of Tarjan's search for strongly connected states. Say whether there is more to do.

    Each gets as its `label` the first of them to be found. Until then the label of a state on the
    stack is below `_NEW`, by the lowest place there that it is known to reach. SciPy's search would
    need a copy of the graph of 100 bytes a cell, and could not be paused.
    """
    stack, path, places, turns = stacks[0], stacks[1], stacks[2], stacks[3]
    root, height, depth = counts[0], counts[1], counts[2]
    for _ in range(8 * _SLICE):
        if depth == 0:
            while root < len(label) and label[root] != _NEW:
                root += 1
            if root == len(label):
                return False
            found = root
        else:
            s, found = path[depth - 1], -1
            possible = 0
            for a in range(moves.shape[1]):
                possible |= moves[s, a]
            for d in range(turns[depth - 1], DIRECTIONS):
                if possible >> d & 1:
                    to = lands[s, d]
                    if label[to] == _NEW:
                        found, turns[depth - 1] = to, d
                        break
                    if label[to] < _NEW:
                        label[s] = max(label[s], label[to])
            if found < 0:
                depth -= 1
                if label[s] == _NEW - 1 - places[depth]:
                    for member in stack[places[depth] : height]:
                        label[member] = s
                    height = places[depth]
                continue
        stack[height], path[depth], places[depth], turns[depth] = found, found, height, 0
        label[found], height, depth = _NEW - 1 - height, height + 1, depth + 1
    counts[0], counts[1], counts[2] = root, height, depth
    return True


@kernel
def _confine(lands: States, moves: Bytes, label: States) -> bool:
    """Rule out the moves that can lead to another label. Say whether there were any."""
    any_leaves = False
    for s in range(len(moves)):
        leaves = 0
        for d in range(DIRECTIONS):
            leaves |= (label[lands[s, d]] != label[s]) << d
        for a in range(moves.shape[1]):
            if moves[s, a] & leaves:
                moves[s, a], any_leaves = 0, True
    return any_leaves
