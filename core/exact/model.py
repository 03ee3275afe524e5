"""A world's moves in the forms that graph searches and linear solves need.

The restart state leads to any number of starts. Here it becomes a tree of extra states with five
branches each, which take no time to cross. Every state then has five outcomes, and nothing that
builds on this needs a special case for cliffs.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlab.core.exact.graph import Graph, Loops, States, build_graph, can_reach, has_move
from gridlab.core.exact.work import EPSILON, Task, Work
from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask, parts
from gridlab.core.support.kernels import kernel
from gridlab.core.world.cell import CLIFF, TERMINAL
from gridlab.core.world.legacy_mdp import DIRECTIONS, Mdp, build_mdp, chance

STOP = -1
"""The `move` of an option that ends the episode for a fixed reward."""


class Options(NamedTuple):
    """A decision problem as a list. States that own no option are worth 0."""

    owner: States
    move: States
    """The flat index into `moves` that the option stands for, or `STOP`."""
    lands: States
    chances: Floats
    reward: Floats
    size: Floats
    """The expected absolute reward, which is what rounding errors scale with."""

    def where(self, keep: Mask | Ints) -> Options:
        return Options(*(column[keep] for column in self))  # type: ignore[arg-type]

    def joined(self, more: Options) -> Options:
        return Options(*map(np.concatenate, zip(self, more, strict=True)))  # type: ignore[arg-type]


@dataclass(frozen=True)
class Model:
    task: Task
    mdp: Mdp
    graph: Graph
    moves: Bytes
    branches: Floats
    """The chances of the outcomes of the states that have no cell."""

    @property
    def cells(self) -> int:
        return len(self.mdp.kind)

    @property
    def end(self) -> Mask:
        end = np.zeros(len(self.moves), bool)
        end[self.cells + 1] = True
        return end

    def leak(self, per_step: float) -> Floats:
        """1 − γ for each state."""
        return np.where(np.arange(len(self.moves)) < self.cells, per_step, 0.0)

    @cached_property
    def places(self) -> Ints:
        """Each state's place on a curve that keeps neighbours together."""
        places = np.zeros(len(self.moves), np.int64)
        places[: self.cells] = _z_order(np.arange(self.cells), self.task.world.width)
        branches = np.arange(self.cells, len(places))
        first = self.graph.lands[branches, 0]
        while (deeper := first > self.cells + 1).any():
            first[deeper] = self.graph.lands[first[deeper], 0]
        places[branches] = places[first]
        return places

    def options(self, moves: Bytes) -> Options:
        moves = moves.copy()
        moves[: self.cells, 0] *= self.mdp.kind < CLIFF
        move = np.flatnonzero(moves).astype(np.int32)
        owner = move // np.int32(moves.shape[1])
        chances, reward, size = np.zeros((len(move), DIRECTIONS)), *np.zeros((2, len(move)))
        of_cells = np.searchsorted(owner, self.cells)
        _describe(self.mdp, self.task.arrows, move[:of_cells], chances, reward, size)
        chances[of_cells:] = self.branches[owner[of_cells:] - self.cells]
        return Options(owner, move, self.graph.lands.take(owner, axis=0), chances, reward, size)

    def stops(self, states: Mask, reward: Floats | float) -> Options:
        owner = np.flatnonzero(states).astype(np.int32)
        lands = np.full((len(owner), DIRECTIONS), self.cells + 1, np.int32)
        chances = np.zeros(lands.shape)
        chances[:, 0] = 1.0
        paid = np.broadcast_to(reward, states.shape)[owner]
        return Options(owner, np.full_like(owner, STOP), lands, chances, paid, np.abs(paid))

    def reward_signs(self, moves: Bytes) -> Work[Ints]:
        """The sign of each move's expected reward: 0 if it is lost in rounding, or ruled out."""
        signs, no_chances = np.zeros(moves.shape, np.int8), np.zeros((0, DIRECTIONS))
        for part in parts(self.cells):
            move = (np.flatnonzero(moves[part]) + part.start * moves.shape[1]).astype(np.int32)
            reward, size = np.zeros((2, len(move)))
            _describe(self.mdp, self.task.arrows, move, no_chances, reward, size)
            size *= 4 * EPSILON
            signs.ravel()[move] = (reward > size).view(np.int8) - (reward < -size).view(np.int8)
            yield "weighing gains against losses"
        return signs

    def only(self, choice: Bytes, moves: Bytes) -> Bytes:
        """`moves` without those that `choice` does not make."""
        chosen: Bytes = moves * (choice[:, None] == np.arange(moves.shape[1]))
        return chosen

    def is_chosen(self, options: Options, choice: Bytes) -> Mask:
        """The options that stand for the moves in `choice`."""
        states, columns = np.divmod(options.move, self.moves.shape[1])
        chosen: Mask = (options.move != STOP) & (columns == choice[states])
        return chosen

    def follow(self, picked: Ints, merged: Loops | None, choice: Bytes) -> Work[None]:
        """Put the moves `picked` in `choice`. In a merged loop, the rest lead to the picked one."""
        states, columns = np.divmod(picked[picked != STOP], self.moves.shape[1])
        choice[states] = columns
        if merged is not None:
            exits = np.zeros(len(choice), bool)
            exits[states] = True
            yield from can_reach(self.graph, merged.moves, exits, choice)


def merge(options: Options, loops: Loops) -> Options:
    """The problem in which each loop is one state, crossed for free."""
    leader = leaders(loops)
    inner = (options.move != STOP) & (loops.moves.ravel()[options.move] != 0)
    outer = options.where(~inner)
    return outer._replace(owner=leader[outer.owner], lands=leader[outer.lands])


def leaders(loops: Loops) -> States:
    """The state that stands for each state once `loops` are merged."""
    return np.where(loops.inside, loops.label, np.arange(len(loops.label), dtype=np.int32))


def any_move(moves: Bytes, choice: Bytes) -> None:
    """Choose the first of `moves` in each state that has one."""
    np.copyto(choice, (moves != 0).argmax(axis=1), casting="unsafe", where=has_move(moves))


def build_model(task: Task) -> Work[Model]:
    mdp, n, width = build_mdp(task.world), task.world.tiles.size, task.world.width
    has_falls = len(mdp.starts) and (mdp.kind == CLIFF).any()
    starts = mdp.starts if has_falls else np.array([n + 1])
    branch_lands, branches = _restart_tree(starts[np.argsort(_z_order(starts, width))], n)
    moves = np.zeros((n + len(branches), 4 if task.policy is None else 1), np.uint8)
    _find_moves(mdp, task.arrows, moves)
    moves[n:, 0] = np.packbits(branches > 0, axis=1, bitorder="little")[:, 0]
    yield "mapping the moves"
    lands = np.concatenate([mdp.lands, branch_lands])
    mdp = mdp._replace(lands=lands[:n])
    graph = yield from build_graph(lands, moves)
    return Model(task, mdp, graph, moves, branches)


def _restart_tree(starts: Ints, n: int) -> tuple[States, Floats]:
    """The outcomes of restart, the end (none), and the branches between restart and starts."""
    lands, chances = [np.full((1, DIRECTIONS), n + 1)], [np.zeros((1, DIRECTIONS))]
    nodes, weights, numbered = starts, np.ones(len(starts)), n + 2
    while True:
        rows = -(-len(nodes) // DIRECTIONS)
        shares = np.zeros((rows, DIRECTIONS))
        shares.ravel()[: len(nodes)] = weights
        weights = shares.sum(axis=1)
        place = len(lands) if rows > 1 else 0
        lands.insert(place, np.resize(nodes, shares.shape))
        chances.insert(place, shares / weights[:, None])
        if rows == 1:
            return np.concatenate(lands).astype(np.int32), np.concatenate(chances)
        nodes, numbered = np.arange(numbered, numbered + rows), numbered + rows


def _z_order(cells: Ints, width: int) -> Ints:
    """The bits of row and column, interleaved."""
    row, column = np.divmod(cells.astype(np.int64), width)
    places = np.zeros_like(row)
    for bit in range(int(max(row.max(), column.max())).bit_length()):
        places |= (row >> bit & 1) << 2 * bit + 1 | (column >> bit & 1) << 2 * bit
    return places


@kernel
def _find_moves(mdp: Mdp, arrows: Bytes, moves: Bytes) -> None:
    # Neighbours nearly always share their noise, and with it the directions of each action.
    noise, directions = -1.0, 0
    for s in range(len(mdp.kind)):
        if mdp.kind[s] >= TERMINAL:
            moves[s, 0] = 1
            continue
        if mdp.noise[s] != noise:
            noise, directions = mdp.noise[s], 0
            for bit in range(4 * DIRECTIONS):
                if chance(mdp, s, bit // DIRECTIONS, bit % DIRECTIONS) > 0.0:
                    directions |= 1 << bit
        for a in range(4):
            if not len(arrows) or arrows[s] >> a & 1:
                moves[s, a & moves.shape[1] - 1] |= directions >> DIRECTIONS * a & 31


@kernel
def _describe(
    mdp: Mdp,
    arrows: Bytes,
    move: States,
    chances: Floats,
    reward: Floats,
    size: Floats,
) -> None:
    """Fill in the options for `move`. `chances` may be empty."""
    optimise = not len(arrows)
    for i in range(len(move)):
        s = move[i] >> 2 if optimise else move[i]
        mixed = 1 << (move[i] & 3) if optimise else max(arrows[s], 1)
        share = 1.0 / ((mixed & 1) + (mixed >> 1 & 1) + (mixed >> 2 & 1) + (mixed >> 3))
        for a in range(4):
            if mixed >> a & 1:
                for d in range(DIRECTIONS):
                    p = share * chance(mdp, s, a, d)
                    reward[i] += p * mdp.pays[s, d]
                    size[i] += p * abs(mdp.pays[s, d])
                    if len(chances):
                        chances[i, d] += p
