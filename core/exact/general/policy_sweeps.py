"""Modified policy iteration, for MDPs in which a change soon reaches nearly every state.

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
from gridlab.core.exact.sweeps.rules import SweepRules
from gridlab.core.exact.task import Task
from gridlab.core.mdp.tables import CHOOSES, Mdp, outcomes, roles, successor
from gridlab.core.support.arrays import Floats, Ints, parts
from gridlab.core.support.kernels import kernel
from gridlab.core.support.work import Work

_RUN = 1024
"""The nodes in a block of a list."""
_SMALL_BOARD = 2500
"""On a board with more cells, news has far to travel, even among ghosts."""
_SWEEPS, _ENOUGH = 5, 0.01
"""The nth backup is followed by n rounds of so many sweeps, or until changes fall this far."""
_CHEAPER = 4
"""How many of those sweeps cost as much as a backup."""
_LONGEST = 1e6
"""The most sweeps that one extrapolation stands for."""


def mixes_quickly(task: Task) -> bool:
    """Whether it is tangled, or a table that has no ending for news to spread from."""
    mdp = task.mdp
    if mdp.width:
        return is_tangled(mdp) and 0 < task.board <= _SMALL_BOARD
    return is_tangled(mdp) or (
        bool(np.all(roles(mdp) == CHOOSES)) and mdp.n_states not in mdp.offset
    )


class _Chain(NamedTuple):
    """By place, which is a node's index in the flattened blocks. The last stands for the rest."""

    row: NDArray[np.uint32]
    """The best, when the node was last backed up."""
    first: Numbers
    """Where its outcomes begin. Each node has room for its longest row."""
    to: NDArray[np.uint32]
    weight: NDArray[np.float32]
    residual: Floats
    correction: Floats


class PolicySweeps(NodeSweeps):
    """On a grid, a block is one cell in every situation, and the best blocks go first."""

    def __init__(self, task: Task, rules: SweepRules) -> None:
        n, size = len(task.mdp.pattern), task.board if task.mdp.width else _RUN
        blocks = np.arange(-(-(n - 1) // size) * size, dtype=np.int32).reshape(-1, size)
        super().__init__(task, rules, blocks.T if task.mdp.width else blocks)

    def _empty_chain(self) -> tuple[_Chain, Numbers]:
        """With the place of each node."""
        mdp, blocks = self.mdp, self.nodes.blocks
        places = np.flatnonzero(np.arange(blocks.shape[1]) < self.nodes.length[:, None])
        place, room = (
            np.full(len(self.u), blocks.size, np.int32),
            np.zeros(blocks.size + 1, np.int32),
        )
        place[blocks.take(places)] = places
        # A pattern with no rows gets the next one's length, and is never used.
        longest = np.maximum.reduceat(np.append(np.diff(mdp.first_outcome), 0), mdp.first_row[:-1])
        room[place] = longest.take(mdp.pattern)
        first, unset = firsts(room[:-1]), np.full(blocks.size, 2**32 - 1, np.uint32)
        entries = np.zeros(first[-1], np.uint32), np.zeros(first[-1], np.float32)
        return _Chain(unset, first, *entries, *np.zeros((2, blocks.size + 1))), place

    def settle(self, threshold: float, limit: float) -> Work[bool]:
        self.threshold, self.queue.stale[:] = threshold, True
        (chain, place), rounds = self._empty_chain(), 0
        while self.spent < limit:
            largest, onward = 0.0, 0.0
            for part in parts(self.count, self.between_pauses):
                found = _improve(
                    self.mdp, self.nodes, self.rules, chain, place, part.start, part.stop
                )
                largest, onward = max(largest, found[0]), onward + found[1]
                yield "sweeping where utilities still change"
            self.spent += self.count
            if largest <= threshold:
                return True
            # The first policies are poor, and not worth knowing well.
            rounds, enough = rounds + 1, max(_ENOUGH * largest, threshold / 4)
            yield from self._correct(chain, onward > 0, rounds, enough)
            _apply(self.nodes, self.rules, chain.correction)
        return False

    def _correct(self, chain: _Chain, backward: bool, rounds: int, enough: float) -> Work[None]:
        """Sweep against the way that most moves go."""
        blocks, correction = self.nodes.blocks, chain.correction
        order: Ints = np.arange(self.count)[:: -1 if backward else 1].copy()
        if self.mdp.width:
            sample = self.u.take(blocks[:, :: blocks.shape[1] // 16 + 1], mode="clip")
            order, backward = (
                np.argsort(-np.sort(sample)[:, sample.shape[1] // 2], kind="stable"),
                False,
            )
        correction[:] = chain.residual
        early, late = np.zeros((2, len(correction)))
        for _ in range(rounds):
            for changes in (late,) * (_SWEEPS - 2) + (early, late):
                for part in parts(self.count, _CHEAPER * self.between_pauses):
                    _sweep(chain, self.nodes.length, order[part], backward, changes)
                    yield "sweeping where utilities still change"
            self.spent += _SWEEPS * self.count // _CHEAPER
            if max(late.max(), -late.min()) <= enough:
                return
            if more := _rest_of_series(early, late):
                correction += more * late


def _rest_of_series(early: Floats, late: Floats) -> float:
    """How many times the `late` change is still to come, if changes shrink by a steady ratio.

    Without an ending, what all utilities lack in common shrinks only by γ a sweep (Aitken's Δ²).
    """
    with np.errstate(all="ignore"):
        both, size = np.einsum("i,i", early, late), np.einsum("i,i", late, late)
        ratio = both / np.einsum("i,i", early, early)
        # Extrapolating magnifies whatever does not fit the ratio, which must still leave a gain.
        fits = 0 < ratio < 1 and size - ratio * both < size * ((1 - ratio) / 2) ** 2
    return float(min(ratio / (1 - ratio), _LONGEST)) if fits else 0.0


@kernel
def _improve(
    mdp: Mdp,
    nodes: SweptNodes,
    rules: SweepRules,
    chain: _Chain,
    place: Numbers,
    begin: int,
    end: int,
) -> tuple[float, float]:
    """Return the largest residual beyond rounding, and how much more chance leads on than back."""
    largest = onward = 0.0
    for block in range(begin, end):
        for s in nodes.blocks[block, : nodes.length[block]]:
            i, here = np.uint64(place[s]), nodes.u[s]
            new, row = back_up(mdp, nodes, rules, s)
            chain.residual[i] = new - here
            largest = max(largest, abs(new - here) - 2 * EPSILON * abs(here))
            entry, last = chain.first[i], chain.first[place[s] + 1]
            if row != chain.row[i]:
                chain.row[i], chain.weight[entry:last] = row, 0.0
                scale = nodes.tries[row] * (rules.gamma if s < mdp.n_states else 1.0)
                for k in outcomes(mdp, row):
                    to = successor(mdp, s, k)
                    chain.to[entry], chain.weight[entry] = (
                        place[to],
                        scale * mdp.chance[k] * (to != s),
                    )
                    entry += 1
            if not s & 15:  # a sample will do
                for k in range(chain.first[i], last):
                    onward += float(chain.weight[k]) * np.sign(int(chain.to[k]) - int(place[s]))
    return largest, onward


@kernel
def _sweep(chain: _Chain, length: Numbers, order: Ints, backward: bool, changes: Floats) -> None:
    size, correction = len(chain.row) // len(length), chain.correction
    for block in order:
        for n in range(length[block]):
            i = np.uint64(block * size + (length[block] - 1 - n if backward else n))
            total = chain.residual[i]
            for k in span(chain.first, i):
                total += chain.weight[k] * correction[chain.to[k]]
            correction[i], changes[i] = total, total - correction[i]


@kernel
def _apply(nodes: SweptNodes, rules: SweepRules, correction: Floats) -> None:
    for block, swept in enumerate(nodes.blocks):
        for n, s in enumerate(swept[: nodes.length[block]]):
            new = nodes.u[np.uint64(s)] + correction[np.uint64(block * len(swept) + n)]
            nodes.u[np.uint64(s)] = min(max(new, rules.floor), rules.ceiling)
