"""Modified policy iteration, for tables in which a change soon reaches nearly every state.

A queue saves nothing there. Instead, each backup of all actions is followed by cheap sweeps of just
the best, over a compact copy of their outcomes. These work out a *correction* to the utilities, so
single precision is enough for the chances.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.exact.general.graph import Numbers, firsts, span
from gridlab.core.exact.general.node_sweeps import NodeSweeps, SweptNodes, back_up, is_tangled
from gridlab.core.exact.rounding import EPSILON
from gridlab.core.exact.sweeps.extrapolation import common_rest
from gridlab.core.exact.sweeps.rules import SAMPLE, SweepRules
from gridlab.core.exact.task import Task
from gridlab.core.mdp.tables import CHOOSES, Mdp, outcomes, outcomes_of, roles, successor
from gridlab.core.support.arrays import Floats, parts
from gridlab.core.support.kernels import kernel, unsigned
from gridlab.core.support.work import Work

_BLOCK = 1024
_SWEEPS, _ENOUGH = 5, 0.01
"""The nth backup is followed by n rounds of so many sweeps, or until changes fall this far."""
_CHEAPER = 4
"""How many of those sweeps cost as much as a backup."""


def mixes_quickly(mdp: Mdp) -> bool:
    """Whether it is a table in which news begins almost everywhere, or is soon there.

    By a sample, its outcomes are scattered, its states pay differently, or most lead to one node.
    """
    if mdp.width:
        return False
    states = np.flatnonzero(roles(mdp) == CHOOSES)
    sample = states[:: len(states) // SAMPLE | 1]
    source, k, to = outcomes_of(mdp, sample)
    pays = np.bincount(source, mdp.chance[k] * mdp.mean_reward[k]).astype(np.float32)
    alike, to_one = (np.unique_counts(each).counts.max(initial=0) for each in (pays, to))
    return is_tangled(mdp) or bool(alike < len(sample) / 2 or to_one > len(sample) / 2)


class _Chain(NamedTuple):
    """By node, but for `to` and `weight`, which are by outcome."""

    row: NDArray[np.uint32]
    """The best, when the node was last backed up."""
    first: Numbers
    """Where its outcomes begin. Each node has room for its longest row."""
    to: NDArray[np.uint32]
    weight: NDArray[np.float32]
    beside: NDArray[np.float32]
    """The weights of the nodes just before and after. A sweep has one of them still in hand, and
    would otherwise wait to read back what it has just written."""
    residual: Floats
    correction: Floats


class PolicySweeps(NodeSweeps):
    def __init__(self, task: Task, rules: SweepRules) -> None:
        count = (len(task.mdp.pattern) - 2) // _BLOCK + 1
        super().__init__(task, rules, np.arange(count * _BLOCK).reshape(count, _BLOCK))

    def _empty_chain(self) -> _Chain:
        mdp, n = self.mdp, len(self.u)
        # A pattern with no rows gets the next one's length, and is never used.
        longest = np.maximum.reduceat(np.append(np.diff(mdp.first_outcome), 0), mdp.first_row[:-1])
        first, unset = firsts(longest.take(mdp.pattern)), np.full(n, 2**32 - 1, np.uint32)
        entries = np.zeros(first[-1], np.uint32), np.zeros(first[-1], np.float32)
        return _Chain(unset, first, *entries, np.zeros((2, n), np.float32), *np.zeros((2, n)))

    def settle(self, threshold: float, limit: float) -> Work[bool]:
        self.threshold, self.queue.stale[:] = threshold, True
        chain, rounds = self._empty_chain(), 0
        while self.spent < limit:
            largest, onward = 0.0, 0.0
            for part in parts(self.count, self.between_pauses):
                found = _improve(self.mdp, self.nodes, self.rules, chain, part.start, part.stop)
                largest, onward = max(largest, found[0]), onward + found[1]
                yield "sweeping where utilities still change"
            self.spent += self.count
            if largest <= threshold:
                return True
            # The first policies are poor, and not worth knowing well.
            rounds, enough = rounds + 1, max(_ENOUGH * largest, threshold / 4)
            yield from self._correct(chain, onward > 0, rounds, enough)
            moved = (self.u + chain.correction).clip(self.rules.floor, self.rules.ceiling)
            np.copyto(self.u, moved, where=chain.correction != 0)
        return False

    def _correct(self, chain: _Chain, backward: bool, rounds: int, enough: float) -> Work[None]:
        """Sweep against the way that most moves go."""
        correction, way = chain.correction, -1 if backward else 1
        correction[:] = chain.residual
        early, late = np.zeros((2, len(correction)))
        for _ in range(rounds):
            for changes in (late,) * (_SWEEPS - 2) + (early, late):
                for part in parts(len(late), _CHEAPER * _BLOCK * self.between_pauses)[::way]:
                    _sweep(chain, part.start, part.stop, backward, changes)
                    yield "sweeping where utilities still change"
            self.spent += _SWEEPS * self.count // _CHEAPER
            if max(late.max(), -late.min()) <= enough:
                return
            if more := common_rest(early, late):
                correction += more * late


@kernel
def _improve(
    mdp: Mdp, nodes: SweptNodes, rules: SweepRules, chain: _Chain, begin: int, end: int
) -> tuple[float, float]:
    """Return the largest residual beyond rounding, and how much more chance leads on than back."""
    largest = onward = 0.0
    for block in range(begin, end):
        for s in nodes.blocks[block, : nodes.length[block]]:
            i, here = unsigned(s), nodes.u[unsigned(s)]
            new, row = back_up(mdp, nodes, rules, s)
            chain.residual[i] = new - here
            largest = max(largest, abs(new - here) - 2 * EPSILON * abs(here))
            if row != chain.row[i]:
                entry = chain.first[i]
                chain.row[i], chain.weight[entry : chain.first[s + 1]] = row, 0.0
                chain.beside[0, i] = chain.beside[1, i] = 0.0
                scale = nodes.tries[row] * (rules.gamma if s < mdp.n_states else 1.0)
                for k in outcomes(mdp, row):
                    to, weight = successor(mdp, s, k), scale * mdp.chance[k]
                    if abs(to - s) == 1:
                        chain.beside[int(to > s), i] += weight
                    elif to != s:
                        chain.to[entry], chain.weight[entry], entry = to, weight, entry + 1
            if not s & 15:  # a sample will do
                for k in outcomes(mdp, row):
                    onward += mdp.chance[k] * np.sign(successor(mdp, s, k) - s)
    return largest, onward


@kernel
def _sweep(chain: _Chain, begin: int, end: int, backward: bool, changes: Floats) -> None:
    correction, last, way = chain.correction, len(changes) - 1, -1 if backward else 1
    first = end - 1 if backward else begin
    behind, ahead = chain.beside[int(backward)], chain.beside[int(not backward)]
    new = correction[min(max(first - way, 0), last)]
    for s in range(first, first + way * (end - begin), way):
        i = unsigned(s)
        total = chain.residual[i] + ahead[i] * correction[unsigned(min(max(s + way, 0), last))]
        for k in span(chain.first, i):
            total += chain.weight[k] * correction[chain.to[k]]
        new = total + behind[i] * new
        correction[i], changes[i] = new, new - correction[i]
