"""The draws that follow the robot's move, as chance nodes.

With ghosts, the move leads to a node for the first ghost's move, that to one for the second's, and
so on. With several starts, a fall leads to a node that draws one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.mdp.builder import Draft, add_outcome, end_action, end_pattern, has_room
from gridlab.core.mdp.tables import ABSENT, CHANCE
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.cell import TERMINAL
from gridlab.core.world.rules import (
    is_open,
    tile_at,
)
from gridlab.core.world.situations import Ghost
from gridlab.core.world.terrain import Terrain


class Nodes(NamedTuple):
    """Where the chance nodes are numbered, and what they pay."""

    n_states: int
    after_move: int
    """Add this to a state for the node where its ghosts have yet to move; 0 with no ghosts."""
    restarts: int
    """The node that draws a start in situation 0; 0 if a fall needs no draw."""
    starts: NDArray[np.int32]
    to_come: Floats
    """By node: the expected reward for meeting ghosts from there. Empty with no ghosts."""


class Ghosts(NamedTuple):
    reward: Floats
    stride: Ints
    n_places: Ints
    cell: Ints
    """(ghosts, places)"""
    n_moves: Ints
    moves: Ints
    """(ghosts, places, 4)"""


def ghost_tables(ghosts: list[Ghost], strides: list[int]) -> Ghosts:
    n_places = np.array([len(ghost.cells) for ghost in ghosts], np.int64)
    shape = len(ghosts), max(n_places, default=0)
    cell, n_moves, moves = (
        np.zeros(shape, np.int64),
        np.zeros(shape, np.int64),
        np.zeros((*shape, 4), np.int64),
    )
    for i, ghost in enumerate(ghosts):
        cell[i, : n_places[i]] = ghost.cells
        for place, onward in enumerate(ghost.moves):
            n_moves[i, place], moves[i, place, : len(onward)] = len(onward), onward
    rewards = np.array([ghost.reward for ghost in ghosts], np.float64)
    return Ghosts(rewards, np.array(strides, np.int64), n_places, cell, n_moves, moves)


NO_GHOSTS = ghost_tables([], [])


@helper
def _place(ghosts: Ghosts, i: int, situation: int) -> int:
    return int(situation // ghosts.stride[i] % ghosts.n_places[i])


@helper
def meet(ghosts: Ghosts, situation: int, cell: int) -> tuple[bool, float]:
    """Whether any ghost is on `cell`, and the sum of their rewards."""
    met, reward = False, 0.0
    for i in range(len(ghosts.reward)):
        if ghosts.cell[i, _place(ghosts, i, situation)] == cell:
            met, reward = True, reward + ghosts.reward[i]
    return met, reward


@helper
def columns_near_ghosts(
    ghosts: Ghosts, situation: int, row: int, width: int, reach: int
) -> tuple[int, int]:
    """A span of a row that holds all its cells within `reach` straight moves of a ghost."""
    first, last = width, -1
    for i in range(len(ghosts.reward)):
        ghost_row, column = divmod(ghosts.cell[i, _place(ghosts, i, situation)], width)
        spare = reach - abs(ghost_row - row)
        if spare >= 0:
            first, last = min(first, column - spare), max(last, column + spare)
    return first, last


@helper
def after_a_fall(nodes: Nodes, situation: int, cells: int) -> int:
    if nodes.restarts:
        return nodes.restarts + situation
    if len(nodes.starts):
        return nodes.after_move + situation * cells + int(nodes.starts[0])
    return nodes.n_states


@kernel
def restart_nodes(draft: Draft, pattern: Ints, done: int, cells: int, nodes: Nodes) -> int:
    chance = 1 / len(nodes.starts)
    for situation in range(done, nodes.n_states // cells):
        if not has_room(draft, len(nodes.starts)):
            return situation
        for start in nodes.starts:
            node = nodes.after_move + situation * cells + start
            add_outcome(draft, chance, node, False, 0.0, 0.0, 0)
            if len(nodes.to_come):
                nodes.to_come[nodes.restarts + situation] += chance * nodes.to_come[node]
        end_action(draft)
        pattern[nodes.restarts + situation] = end_pattern(draft, CHANCE)
    return nodes.n_states // cells


@kernel
def ghost_nodes(
    draft: Draft, pattern: Ints, done: int, terrain: Terrain, ghosts: Ghosts, nodes: Nodes
) -> int:
    """Goes a board at a time, from the last ghost's to the first's."""
    (height, width), cells = terrain.tiles.shape, terrain.tiles.size
    count, layers = nodes.n_states // cells, len(ghosts.reward)
    for board in range(done, layers * count):
        layer, situation = divmod(board, count)
        absent, far_from_ghosts = end_pattern(draft, ABSENT), -1
        for row in range(height):
            first, last = columns_near_ghosts(ghosts, situation, row, width, 1)
            for column in range(width):
                cell, far = row * width + column, not first <= column <= last
                node, tile = (
                    nodes.n_states + 1 + board * cells + cell,
                    tile_at(terrain, row, column),
                )
                if not has_room(draft, 4):
                    return board
                if terrain.kind[tile] >= TERMINAL or not is_open(terrain, tile, situation):
                    pattern[node] = absent
                elif far and far_from_ghosts >= 0:
                    pattern[node] = far_from_ghosts
                else:
                    nodes.to_come[node] = _move_ghost(
                        draft, ghosts, nodes, layer, situation, cell, cells
                    )
                    end_action(draft)
                    pattern[node] = end_pattern(draft, CHANCE)
                    far_from_ghosts = pattern[node] if far else far_from_ghosts
    return layers * count


@helper
def _move_ghost(
    draft: Draft, ghosts: Ghosts, nodes: Nodes, layer: int, situation: int, cell: int, cells: int
) -> float:
    """Write the outcomes of one ghost's move, and return the expected reward of any meeting."""
    n, i = nodes.n_states, len(ghosts.reward) - 1 - layer
    node = n + 1 + layer * n + situation * cells + cell
    met, reward = meet(ghosts, situation, cell)
    if i == 0 and met:  # the robot has stepped on a ghost, so none moves
        add_outcome(draft, 1.0, -nodes.after_move, True, reward, 0.0, 0)
        return reward
    place, expected = _place(ghosts, i, situation), 0.0
    chance = 1 / ghosts.n_moves[i, place]
    for move in range(ghosts.n_moves[i, place]):
        after = situation + (ghosts.moves[i, place, move] - place) * ghosts.stride[i]
        offset = (after - situation) * cells - (n if layer else n + 1)
        reward = 0.0 if layer else meet(ghosts, after, cell)[1]
        add_outcome(draft, chance, offset, True, reward, 0.0, 0)
        expected += chance * (reward + nodes.to_come[node + offset])
    return expected
