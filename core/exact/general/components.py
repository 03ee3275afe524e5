"""Strongly connected components, and the loops in which the robot can stay for ever."""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.general.graph import SLICE, Graph, Numbers, avoid, span
from gridlab.core.support.arrays import Floats, Ints, Mask, parts
from gridlab.core.support.kernels import kernel
from gridlab.core.support.work import Work

_NEW = -1


class Loops(NamedTuple):
    """Maximal end components: sets of nodes that the robot can roam for ever without leaving."""

    label: Numbers
    """The first node of each node's loop; -1 outside all loops."""
    moves: Mask
    """The moves that stay inside a loop."""

    @property
    def inside(self) -> Mask:
        return self.label >= 0

    @property
    def leaders(self) -> Numbers:
        """The node that stands for each node once every loop is merged into one."""
        return np.where(self.inside, self.label, np.arange(len(self.label), dtype=np.int32))

    def having(self, nodes: Mask) -> Mask:
        """All the nodes of the loops that hold any of `nodes`."""
        chosen = np.zeros(len(self.label) + 1, bool)
        chosen[self.label[nodes & self.inside]] = True
        return chosen[self.label]

    def fold(self, how: np.ufunc, nodes: Ints, values: Floats, empty: float) -> Floats:
        """For every node, `values` folded over those of `nodes` that share its loop."""
        folded = np.full(len(self.label) + 1, empty)
        how.at(folded, self.label[nodes], values)
        return folded[self.label]


def find_loops(graph: Graph, moves: Mask) -> Work[Loops]:
    moves, gone = moves.copy(), np.zeros(len(graph.first_move) - 1, bool)
    while True:
        gone |= yield from avoid(graph, moves, ~(gone | graph.has(moves)))
        if gone.all():
            return Loops(np.full(len(gone), -1, np.int32), moves)
        component = yield from components(graph, moves)
        any_leaves = False
        for part in parts(len(moves), SLICE // 2):
            any_leaves |= _confine(graph, moves, component, part.start, part.stop)
            yield "finding loops"
        if not any_leaves:
            return Loops(np.where(gone, -1, first_members(component)), moves)


def first_members(component: Ints) -> Numbers:
    """For each node, the first that is in its component."""
    first = np.empty(len(component), np.int32)
    first[component[::-1]] = np.arange(len(component))[::-1]
    return first[component]


def components(graph: Graph, moves: Mask) -> Work[Numbers]:
    """Each node's strongly connected component. One leads only to those with lower numbers."""
    component = np.full(len(graph.first_move) - 1, _NEW, np.int32)
    stacks, counts = np.empty((5, len(component)), np.int32), np.zeros(4, np.int64)
    while _tarjan(graph, moves, component, stacks, counts):
        yield "finding loops"
    return component


@kernel
def _tarjan(graph: Graph, moves: Mask, label: Numbers, stacks: Numbers, counts: Ints) -> bool:
    """A slice of Tarjan's search. Say whether there is more to do.

    The label of a node on the stack is below `_NEW`, by the lowest place there that it is known to
    reach. SciPy's search would need a copy of the graph, and could not be paused.
    """
    stack, path, places = stacks[0], stacks[1], stacks[2]
    next_move, next_outcome = stacks[3], stacks[4]
    root, height, depth, done = counts[0], counts[1], counts[2], counts[3]
    for _ in range(SLICE // 8):
        if depth == 0:
            while root < len(label) and label[root] != _NEW:
                root += 1
            if root == len(label):
                return False
            found = root
        else:
            s, found = path[depth - 1], -1
            move, k = next_move[depth - 1], next_outcome[depth - 1]
            while found < 0 and move < graph.first_move[s + 1]:
                if k == graph.first_outcome[move + 1] or not moves[move]:
                    move, k = move + 1, graph.first_outcome[move + 1]
                elif label[graph.successor[k]] == _NEW:
                    found, next_move[depth - 1], next_outcome[depth - 1] = (
                        graph.successor[k],
                        move,
                        k,
                    )
                else:
                    if label[graph.successor[k]] < _NEW:
                        label[s] = max(label[s], label[graph.successor[k]])
                    k += 1
            if found < 0:
                depth -= 1
                if label[s] == _NEW - 1 - places[depth]:
                    for member in stack[places[depth] : height]:
                        label[member] = done
                    height, done = places[depth], done + 1
                continue
        stack[height], path[depth], places[depth] = found, found, height
        next_move[depth] = graph.first_move[found]
        next_outcome[depth] = graph.first_outcome[next_move[depth]]
        label[found], height, depth = _NEW - 1 - height, height + 1, depth + 1
    counts[0], counts[1], counts[2], counts[3] = root, height, depth, done
    return True


@kernel
def _confine(graph: Graph, moves: Mask, component: Numbers, begin: int, end: int) -> bool:
    """Rule out the moves that can lead to another component. Say whether there were any."""
    any_leaves = False
    for move in range(begin, end):
        if moves[move]:
            for k in span(graph.first_outcome, move):
                if component[graph.successor[k]] != component[graph.owner[move]]:
                    moves[move], any_leaves = False, True
    return any_leaves
