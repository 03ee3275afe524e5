"""An MDP as a plain list of moves, which can be cut down, merged and paid other rewards."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.general.components import Loops
from gridlab.core.exact.general.graph import Graph, Numbers, build_graph, firsts, spans
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.work import Work

STOP = -1
"""The `move` of an option that ends the episode for a fixed reward."""


class Options(NamedTuple):
    """Nodes that own no option are worth 0."""

    owner: Numbers
    move: Numbers
    """The move of the MDP that the option stands for, or `STOP`."""
    reward: Floats
    size: Floats
    """The expected absolute reward, which is what rounding errors scale with."""
    first_outcome: Numbers
    successor: Numbers
    chance: Floats

    def where(self, keep: Mask | Ints) -> Options:
        begin, end = self.first_outcome[:-1][keep], self.first_outcome[1:][keep]
        outcomes = spans(begin, end)
        return Options(
            *(self.owner[keep], self.move[keep], self.reward[keep], self.size[keep]),
            *(firsts(end - begin), self.successor[outcomes], self.chance[outcomes]),
        )

    def paying(self, reward: Floats) -> Options:
        return self._replace(reward=reward, size=np.abs(reward))

    def with_stops(self, nodes: Mask, reward: Floats | float, end: int) -> Options:
        """With one more option for each of `nodes`, which pays `reward` and leads to `end`."""
        owner = np.flatnonzero(nodes).astype(np.int32)
        paid, ones = np.broadcast_to(reward, nodes.shape)[owner], np.ones_like(owner)
        first = self.first_outcome[-1] + firsts(ones)[1:]
        stops = Options(
            owner, STOP * ones, paid, np.abs(paid), first, end * ones, np.ones(len(owner))
        )
        return Options(*map(np.concatenate, zip(self, stops, strict=True)))  # type: ignore[arg-type]

    def renamed(self, leader: Numbers) -> Options:
        return self._replace(owner=leader[self.owner], successor=leader[self.successor])

    def merging(self, loops: Loops) -> Options:
        """The problem in which each loop is one node, crossed for free."""
        return self.where((self.move == STOP) | ~loops.moves[self.move]).renamed(loops.leaders)

    def by_outcome(self, values: Numbers) -> Numbers:
        return np.repeat(values, np.diff(self.first_outcome))

    def any_outcome(self, outcomes: Mask) -> Mask:
        """The options that have any of `outcomes`."""
        return np.diff(firsts(outcomes.view(np.uint8))[self.first_outcome]) > 0

    def graph(self, n: int) -> Work[Graph]:
        """Of `n` nodes. Its moves are the options in order of owner."""
        in_order = np.all(self.owner[1:] >= self.owner[:-1])
        rows = self if in_order else self.where(np.argsort(self.owner, kind="stable"))
        return build_graph(n, rows.owner, rows.first_outcome, rows.successor)
