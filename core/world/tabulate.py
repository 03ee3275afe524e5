"""Turns a world into the tables of an MDP, by applying the rules to every state.

State = situation × cells + flat cell. The end follows the states, and then the chance nodes.
"""

import numpy as np
from numpy.typing import NDArray

from gridlab.core.mdp.builder import Builder, Draft, add_outcome, end_action, end_pattern, has_room
from gridlab.core.mdp.tables import ABSENT, CHOOSES, ENDED, EXITS, Mdp
from gridlab.core.support.arrays import Ints
from gridlab.core.support.kernels import helper, kernel, unsigned
from gridlab.core.world.cell import CLIFF, DX, MAX_GUSTS, TERMINAL
from gridlab.core.world.chance_nodes import (
    NO_GHOSTS,
    Ghosts,
    Nodes,
    after_a_fall,
    columns_near_ghosts,
    ghost_nodes,
    ghost_tables,
    meet,
    restart_nodes,
)
from gridlab.core.world.rules import (
    WAYS,
    bits_that_matter,
    is_open,
    is_unique,
    pay,
    reach,
    slip,
    take,
    tile_at,
    travel,
)
from gridlab.core.world.situations import Situations
from gridlab.core.world.terrain import Terrain

GUST_LABEL = 16
"""An outcome's label is its direction, plus this times the number of its gust."""
_MOST_OUTCOMES = len(DX) * WAYS * MAX_GUSTS
_TILE_BITS = 7
"""Nine tiles then fit one integer. A larger palette has few neighbourhoods alike anyway."""
_OFF_GRID = (1 << _TILE_BITS) - 1
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
"""2⁶⁴ over the golden ratio: the top bits of a product with it are a good hash."""
_UNIQUE = -1
_SQUARE = (1 << 9 * _TILE_BITS) - 1
_COLUMN = (1 << 3 * _TILE_BITS) - 1
_CROSS = sum(_OFF_GRID << _TILE_BITS * place for place in (1, 3, 4, 5, 7))


def tabulate(terrain: Terrain, situations: Situations, starts: NDArray[np.int32]) -> Mdp:
    (height, width), cells = terrain.tiles.shape, terrain.tiles.size
    n, layers = situations.count * cells, len(situations.ghosts)
    ghosts = ghost_tables(situations.ghosts, situations.strides) if layers else NO_GHOSTS
    total = n + 1 + layers * n
    restarts = total if len(starts) > 1 and CLIFF in terrain.kind else 0
    total += situations.count * bool(restarts)
    after_move = layers * n + 1 if layers else 0
    nodes = Nodes(n, after_move, restarts, starts, np.zeros(total if layers else 0))
    builder = Builder(total, chance_nodes_pay=layers > 0)
    if layers:
        builder.fill(ghost_nodes, layers * situations.count, terrain, ghosts, nodes)
    if restarts:
        builder.fill(restart_nodes, situations.count, cells, nodes)
    # A key and a pattern for each slot: few enough to stay in the processor's cache.
    known = np.full((min(1 << max(n.bit_length() - 1, 4), 1 << 15), 2), _UNIQUE)
    builder.fill(_states, situations.count * height, terrain, ghosts, nodes, known)
    return Mdp(
        gamma=1.0,
        n_states=n,
        n_actions=len(terrain.directions),
        width=width,
        starts=starts,
        start_chances=np.full(len(starts), 1 / max(len(starts), 1)),
        pattern=builder.pattern,
        **builder.tables(),
    )


@kernel
def _states(
    draft: Draft,
    pattern: Ints,
    done: int,
    terrain: Terrain,
    ghosts: Ghosts,
    nodes: Nodes,
    known: Ints,
) -> int:
    """Goes a row at a time. The rules run once for each neighbourhood, which is then `known`."""
    height, width = terrain.tiles.shape
    few_tiles = len(terrain.kind) <= _OFF_GRID
    relevant = _SQUARE if terrain.diagonals else _CROSS
    varied = nodes.n_states > terrain.tiles.size
    pattern[nodes.n_states] = end_pattern(draft, ENDED)
    for line in range(done, nodes.n_states // width):
        situation, row = divmod(line, height)
        # A ghost can land on the robot if it is one step from where the robot's step leads.
        first, last = columns_near_ghosts(ghosts, situation, row, width, 2 + terrain.diagonals)
        first, last = (first, last) if few_tiles else (0, width)
        around = (_SQUARE ^ _COLUMN) | _column_of_tiles(terrain, row, 0)
        for column in range(width):
            ahead = _column_of_tiles(terrain, row, column + 1)
            around = (around & _SQUARE >> 3 * _TILE_BITS) << 3 * _TILE_BITS | ahead
            key, s = around & relevant, np.uint64(line * width + column)
            slot, is_near = _slot(known, key), first <= column <= last
            if known[slot, 0] != key or is_near:
                wide_key, is_local = _surroundings(terrain, row, column, situation, varied)
                if wide_key == _UNIQUE or is_near or not is_local:
                    key = _UNIQUE if len(ghosts.reward) else wide_key
                    slot = _slot(known, key)
                if key == _UNIQUE or known[slot, 0] != key:
                    if not has_room(draft, _MOST_OUTCOMES):
                        return line
                    role = _add_actions(draft, terrain, ghosts, nodes, situation, row, column)
                    known[slot, 0], known[slot, 1] = key, end_pattern(draft, role)
            pattern[s] = known[slot, 1]
    return int(nodes.n_states // width)


@helper
def _slot(known: Ints, key: int) -> np.uint64:
    slot: np.uint64 = np.uint64(key & _SQUARE) * _GOLDEN >> np.uint64(48)
    return slot & np.uint64(len(known) - 1)


@helper
def _surroundings(
    terrain: Terrain, row: int, column: int, situation: int, varied: bool
) -> tuple[int, bool]:
    """A negative 62-bit hash of all that a step depends on, and whether that is just 3×3 tiles.

    The situation matters only if it can be `varied`.
    """
    (height, width), underfoot = terrain.tiles.shape, tile_at(terrain, row, column)
    up, right, down, left = reach(terrain, underfoot)
    digest, varies = np.uint64(underfoot), False
    for r in range(row - up, row + down + 1):
        for c in range(column - left, column + right + 1):
            digest = _stirred(digest)
            if 0 <= r < height and 0 <= c < width:
                digest ^= np.uint64(tile_at(terrain, r, c)) + np.uint64(1)
                bits = bits_that_matter(terrain, r, c) if varied else 0
                if bits:
                    digest = _stirred(digest) ^ np.uint64(unsigned(bits))
                    digest, varies = _stirred(digest) ^ np.uint64(situation & bits), True
    key = -2 - int(np.int64(_stirred(digest) * _GOLDEN >> np.uint64(2)))
    is_local = up + right + down + left == 4 and not varies
    return _UNIQUE if is_unique(terrain, underfoot) else key, is_local


@helper
def _stirred(digest: np.uint64) -> np.uint64:
    return (digest ^ digest >> np.uint64(29)) * _GOLDEN + _GOLDEN


@helper
def _column_of_tiles(terrain: Terrain, row: int, column: int) -> int:
    """The tiles above, at and below a cell, in one integer."""
    height, width = terrain.tiles.shape
    if column == width:
        return _COLUMN
    above = int(tile_at(terrain, row - 1, column)) if row > 0 else _OFF_GRID
    below = int(tile_at(terrain, row + 1, column)) if row + 1 < height else _OFF_GRID
    return (above << _TILE_BITS | int(tile_at(terrain, row, column))) << _TILE_BITS | below


@helper
def _add_actions(
    draft: Draft,
    terrain: Terrain,
    ghosts: Ghosts,
    nodes: Nodes,
    situation: int,
    row: int,
    column: int,
) -> int:
    """Write a state's actions, and return its role."""
    tile, cells, width = tile_at(terrain, row, column), terrain.tiles.size, terrain.tiles.shape[1]
    kind, cell = terrain.kind[tile], row * width + column
    if kind == CLIFF or not is_open(terrain, tile, situation):
        return ABSENT
    if (kind == TERMINAL and not terrain.has_exit) or meet(ghosts, situation, cell)[0]:
        return ENDED
    if kind == TERMINAL:
        add_outcome(
            draft, 1.0, nodes.n_states, False, terrain.reward[tile], terrain.reward[tile], 0
        )
        end_action(draft)
        return EXITS
    n_gusts = terrain.extras.n_gusts[terrain.extra[tile]]
    for meant in terrain.directions:
        for way in range(WAYS):
            chance, direction = slip(terrain, tile, meant, way)
            for gust in range(n_gusts if chance / n_gusts > 0 else 0):
                bumped, to_row, to_column = travel(terrain, row, column, direction, gust, situation)
                rest = tile_at(terrain, to_row, to_column)
                after, coin = take(terrain, to_row, to_column, situation)
                reward = pay(terrain, tile, rest, bumped) + coin
                fell = terrain.kind[rest] == CLIFF
                node = after * cells + to_row * width + to_column
                if fell:
                    node = after_a_fall(nodes, situation, cells)
                elif terrain.kind[rest] != TERMINAL:
                    node += nodes.after_move
                mean = reward + nodes.to_come[node] if len(nodes.to_come) else reward
                offset = node if fell else node - situation * cells - cell
                label = direction + GUST_LABEL * gust
                add_outcome(draft, chance / n_gusts, offset, not fell, reward, mean, label)
        end_action(draft)
    return CHOOSES
