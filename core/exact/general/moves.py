"""An MDP's tables beside its graph: for searches that also choose actions, or look at rewards.

A *choice* is an action for each node.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.general.components import Loops
from gridlab.core.exact.general.graph import (
    SLICE,
    UNREACHED,
    Graph,
    Numbers,
    build_graph,
    distances,
    firsts,
    span,
)
from gridlab.core.exact.general.options import STOP, Options
from gridlab.core.exact.rounding import EPSILON
from gridlab.core.mdp.tables import Mdp, action_count, outcomes, row_of, successor
from gridlab.core.support.arrays import Floats, Ints, Mask, parts
from gridlab.core.support.kernels import kernel
from gridlab.core.support.work import Work


class MdpGraph(NamedTuple):
    mdp: Mdp
    graph: Graph

    @property
    def moves(self) -> Mask:
        """All of them."""
        return np.ones(len(self.graph.owner), bool)

    @property
    def ends(self) -> Mask:
        """The nodes that have no move."""
        return np.diff(self.graph.first_move) < 1

    def first_choice(self) -> Numbers:
        return np.zeros(len(self.mdp.pattern), np.int32)

    def leak(self, per_step: float) -> Floats:
        """1 − γ for each node. Chance nodes take no time."""
        return np.where(np.arange(len(self.mdp.pattern)) < self.mdp.n_states, per_step, 0.0)

    def actions(self, moves: Ints) -> tuple[Ints, Ints]:
        """The node and the action of each of `moves`."""
        nodes = self.graph.owner[moves]
        return nodes, moves - self.graph.first_move[nodes]

    def rows(self, moves: Ints) -> Ints:
        nodes, actions = self.actions(moves)
        rows: Ints = self.mdp.first_row[self.mdp.pattern[nodes]] + actions
        return rows

    def chosen(self, choice: Ints) -> Mask:
        """The moves that `choice` makes. The entry after them stands for `STOP`."""
        chosen = np.zeros(len(self.graph.owner) + 1, bool)
        chosen[(self.graph.first_move[:-1] + choice)[~self.ends]] = True
        return chosen

    def only(self, choice: Ints, moves: Mask) -> Mask:
        return moves & self.chosen(choice)[:STOP]

    def choose_among(self, moves: Mask | Ints, choice: Ints) -> None:
        """Choose the first of `moves` at each node that has one."""
        nodes, actions = self.actions(np.flatnonzero(moves) if moves.dtype == bool else moves)  # type: ignore[arg-type]
        choice[nodes[::-1]] = actions[::-1]

    def head_for(self, target: Mask, moves: Mask, choice: Numbers) -> Work[Mask]:
        """The nodes that can reach `target`. They choose the move likeliest to get them nearer."""
        distance = yield from distances(self.graph, moves, target)
        for part in _node_parts(self.graph):
            _choose_nearer(*self, moves, distance, choice, part.start, part.stop)
            yield "finding what can be reached"
        return distance > UNREACHED

    def follow(self, picked: Ints, merged: Loops | None, choice: Numbers) -> Work[None]:
        """Choose the moves `picked`. In a merged loop, the other nodes lead to the picked one."""
        picked = picked[picked != STOP]
        self.choose_among(picked, choice)
        if merged is not None:
            yield from self.head_for(self.graph.has(picked), merged.moves, choice)

    def options(self, moves: Mask) -> Work[Options]:
        move = np.flatnonzero(moves).astype(np.int32)
        owner, rows = self.graph.owner[move], self.rows(move)
        first, to, chance = yield from _written_out(self.mdp, owner, rows, with_chances=True)
        reward, size = row_rewards(self.mdp)
        return Options(owner, move, reward[rows], size[rows], first, to, chance)

    def reward_signs(self, moves: Mask) -> Work[Ints]:
        """The sign of each move's expected reward: 0 if it is lost in rounding, or ruled out."""
        reward, size = row_rewards(self.mdp)
        by_row = (np.sign(reward) * (np.abs(reward) > 4 * EPSILON * size)).astype(np.int8)
        signs = np.zeros(len(moves), np.int8)
        for part in parts(len(moves), SLICE // 4):
            signs[part] = by_row[self.rows(np.arange(part.start, part.stop))] * moves[part]
            yield "weighing gains against losses"
        return signs


def row_rewards(mdp: Mdp) -> tuple[Floats, Floats]:
    """The expected reward of each row, and its expected absolute reward."""
    paid, first = mdp.chance * mdp.mean_reward, mdp.first_outcome[:-1]
    return np.add.reduceat(paid, first), np.add.reduceat(np.abs(paid), first)


def most_draws(mdp: Mdp) -> int:
    """The most chance nodes that one step passes through."""
    depth = np.zeros(len(mdp.pattern) - mdp.n_states, np.int32)
    if len(depth) > 1:
        _count_draws(mdp, depth)
    return int(depth.max())


@kernel
def _count_draws(mdp: Mdp, depth: Numbers) -> None:
    for i in range(1, len(depth)):
        node = mdp.n_states + i
        if action_count(mdp, node):
            for k in outcomes(mdp, row_of(mdp, node, 0)):
                depth[i] = max(depth[i], 1 + depth[max(successor(mdp, node, k) - mdp.n_states, 0)])


def map_moves(mdp: Mdp, nodes: Mask | None = None) -> Work[MdpGraph]:
    """With `nodes`, the others get no moves."""
    counts = np.diff(mdp.first_row).astype(np.int32)[mdp.pattern]
    if nodes is not None:
        counts *= nodes
    owner = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    yield "mapping the moves"
    rows = np.arange(len(owner), dtype=np.int32)
    rows += (mdp.first_row[mdp.pattern] - firsts(counts)[:-1]).astype(np.int32)[owner]
    yield "mapping the moves"
    first, to, _ = yield from _written_out(mdp, owner, rows, with_chances=False)
    del rows
    return MdpGraph(mdp, (yield from build_graph(len(counts), owner, first, to)))


def _written_out(
    mdp: Mdp, owner: Numbers, rows: Ints, with_chances: bool
) -> Work[tuple[Numbers, Numbers, Floats]]:
    """Where the outcomes of each of `rows` begin, their successors and their chances."""
    rows = rows.astype(np.int32, copy=False)
    first = firsts(np.diff(mdp.first_outcome).astype(np.int32)[rows])
    to, chance = np.empty(first[-1], np.int32), np.empty(first[-1] * with_chances)
    for part in parts(len(rows), SLICE * len(rows) // (len(to) + 1) + 1):
        _copy_outcomes(mdp, owner[part], rows[part], to, chance, first[part.start])
        yield "mapping the moves"
    return first, to, chance


@kernel
def _copy_outcomes(
    mdp: Mdp, owner: Numbers, rows: Numbers, to: Numbers, chance: Floats, at: int
) -> None:
    for i in range(len(rows)):
        for k in outcomes(mdp, rows[i]):
            to[at] = successor(mdp, owner[i], k)
            if len(chance):
                chance[at] = mdp.chance[k]
            at += 1


def _node_parts(graph: Graph) -> list[slice]:
    n = len(graph.first_move) - 1
    return parts(n, SLICE * n // (len(graph.successor) + n) + 1)


@kernel
def _choose_nearer(
    mdp: Mdp, graph: Graph, moves: Mask, distance: Numbers, choice: Numbers, begin: int, end: int
) -> None:
    for s in range(begin, end):
        likeliest = 0.0
        for move in span(graph.first_move, s):
            if moves[move] and distance[s] > 0:
                a, chance = int(np.int64(move)) - graph.first_move[s], 0.0
                for k in outcomes(mdp, row_of(mdp, s, a)):
                    chance += mdp.chance[k] * (distance[successor(mdp, s, k)] == distance[s] - 1)
                if chance > likeliest:
                    likeliest, choice[s] = chance, a
