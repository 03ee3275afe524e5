"""Sweeps of any MDP in the queue's order, in blocks of 64 nodes: squares of a grid, or runs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.exact.general.graph import Numbers
from gridlab.core.exact.general.node_sweeps import BLOCK, NodeSweeps, SweptNodes, back_up, rows_of
from gridlab.core.exact.rounding import EPSILON
from gridlab.core.exact.sweeps.queue import VISIT, Queue, has_next, marked_down, take_next, tell
from gridlab.core.exact.sweeps.rules import LOST, SweepRules, resolution
from gridlab.core.exact.task import Task
from gridlab.core.mdp.tables import Mdp, outcomes, successor
from gridlab.core.support.arrays import Floats, grown
from gridlab.core.support.kernels import helper, kernel, unsigned
from gridlab.core.support.work import Work

_SIDE = 8
"""Of a square block."""


class _Readers(NamedTuple):
    slot: Numbers
    """By node: 64 times its block, plus its bit; -1 if it is not swept."""
    own: NDArray[np.int64]
    """By block: the bits of its nodes that it leads to itself."""
    first: Numbers
    """By block: the head of a linked list of the others that lead to it; 0 ends a list."""
    items: NDArray[np.int64]
    """Three numbers each: a block, the bits of the nodes that it leads to, and the next item."""


class BlockSweeps(NodeSweeps):
    def __init__(self, task: Task, rules: SweepRules) -> None:
        n, self._width = len(task.mdp.pattern), task.mdp.width or _SIDE
        down, self._across = (n - 1) // (self._width * _SIDE) + 1, -(-self._width // _SIDE)
        grid = np.full((down * _SIDE, self._across * _SIDE), -1, np.int32)
        grid[:, : self._width] = np.arange(len(grid) * self._width).reshape(len(grid), -1)
        squares = grid.reshape(down, _SIDE, -1, _SIDE).swapaxes(1, 2)
        super().__init__(task, rules, squares.reshape(-1, BLOCK))

    def lay_out(self) -> Work[None]:
        yield from super().lay_out()
        slot, swept = (
            np.full(len(self.u), -1, np.int32),
            np.arange(BLOCK) < self.nodes.length[:, None],
        )
        slot[self.nodes.blocks[swept]] = np.flatnonzero(swept)
        own, first = np.zeros(self.count, np.int64), np.zeros(self.count, np.int32)
        self._readers, done, used = _Readers(slot, own, first, np.zeros(3, np.int64)), 0, 3
        while done < self.count:
            # Room for the worst case sixteen times over, so that the kernel seldom stops for more.
            items = grown(self._readers.items, used, 3 * 16 * self.count)
            self._readers = self._readers._replace(items=items)
            last = min(self.count, done + self.between_pauses)
            done, used = _link(self.mdp, self.nodes, self._readers, done, last, used)
            yield "laying out the states"
        yield from self._begin(self.mdp, _SIDE * self._width, self._across)

    def _relax(self, budget: int) -> int:
        settings = self.rules, self.queue, self.threshold, budget
        return _relax(self.mdp, self.nodes, self._readers, *settings)


@kernel
def _link(
    mdp: Mdp, nodes: SweptNodes, readers: _Readers, block: int, last: int, used: int
) -> tuple[int, int]:
    """Note which blocks lead to which, while there is room for one that leads to all."""
    items = readers.items
    while block < last and used + 3 * len(readers.first) <= len(items):
        own = 0
        for s in nodes.blocks[block, : nodes.length[block]]:
            for row in rows_of(mdp, s):
                for k in outcomes(mdp, row):
                    to = successor(mdp, s, k)
                    other = int(readers.slot[unsigned(to)]) // BLOCK
                    if other == block:
                        own |= _bit(readers, to)
                    elif other >= 0:
                        if not readers.first[other] or items[readers.first[other]] != block:
                            items[used], items[used + 2] = block, readers.first[other]
                            readers.first[other], used = used, used + 3
                        items[readers.first[other] + 1] |= _bit(readers, to)
        readers.own[block], block = own, block + 1
    return block, used


@helper
def _bit(readers: _Readers, s: int) -> int:
    return np.int64(1) << (int(readers.slot[unsigned(s)]) & BLOCK - 1)  # type: ignore[return-value]


@kernel
def _relax(
    mdp: Mdp,
    nodes: SweptNodes,
    readers: _Readers,
    rules: SweepRules,
    queue: Queue,
    threshold: float,
    budget: int,
) -> int:
    spent, u, items = 0, nodes.u, readers.items
    # Where a step passes through chance nodes, high utilities follow from low ones as much as not.
    while spent < budget and has_next(queue, len(u) <= 2 * mdp.n_states):
        block, news = take_next(queue)
        least = resolution(rules, threshold, news, 2 * EPSILON)
        news, largest, changed, unsettled = LOST, 0.0, 0, 0
        for _ in range(VISIT):
            latest, spent = 0, spent + 1
            for s in nodes.blocks[block, : nodes.length[block]]:
                new = back_up(mdp, nodes, rules, s)[0]
                change, u[unsigned(s)] = abs(new - u[unsigned(s)]), new
                if change > least:
                    latest |= _bit(readers, s)
                    news, largest = max(news, new), max(largest, change)
            changed, unsettled = changed | latest, latest & readers.own[block]
            if not unsettled:
                break
            _sort(nodes.blocks[block, : nodes.length[block]], u)
        news, item = marked_down(rules, news, largest), readers.first[block]
        while item:
            tell(queue, items[item], news if items[item + 1] & changed else LOST)
            item = items[item + 2]
        tell(queue, block, news if unsettled else LOST)
    return spent


@helper
def _sort(nodes: Numbers, u: Floats) -> None:
    """Best first, since good moves lead uphill. They are nearly in order already."""
    for i in range(1, len(nodes)):
        s, place = nodes[i], i
        while place and u[unsigned(nodes[place - 1])] < u[unsigned(s)]:
            nodes[place], place = nodes[place - 1], place - 1
        nodes[place] = s
