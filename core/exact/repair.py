"""Turns the sweeper of a world into one for the same world with a few cells painted."""

import numpy as np

from gridlab.core.exact.falls import Falls
from gridlab.core.exact.packing import pack, source_of
from gridlab.core.exact.sweeper import Sweeper
from gridlab.core.exact.tiles import (
    LOST,
    RESTART,
    Tiles,
    has_room,
    row_and_column,
    slot_at,
    watchers_of,
)
from gridlab.core.mdp.snapshot import View
from gridlab.core.support.arrays import Ints
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.cell import CLIFF, DX, DY, TERMINAL
from gridlab.core.world.legacy_mdp import Terrain, tile_at
from gridlab.core.world.world import RULES, World

_LEAST_TILES = 64
"""A smaller world is solved from nothing: that takes no longer, and never depends on history."""


def repair(sweeper: Sweeper, world: World, terrain: Terrain) -> bool:
    """Move `sweeper` on to `world`, unless so much differs that it is better to start over."""
    old, tiles = sweeper.world, sweeper.tiles
    same_rules = all(getattr(old, rule) == getattr(world, rule) for rule in RULES)
    if sweeper.count < _LEAST_TILES or old.shape != world.shape or not same_rules:
        return False
    painted = _painted(old, world)
    if len(painted) > sweeper.count // 2:
        return False
    source = source_of(world, terrain, sweeper.source.policy)
    if 16 * np.abs(terrain.reward).max() > -sweeper.rules.floor:
        return False
    # The moves of a cell can change if it is this near, or if it jumps to a cell that was painted.
    reach = 1 + int(np.abs(terrain.wind).max())
    around = [_around(world, s, reach) for s in painted.tolist()]
    near = np.concatenate([painted, *around])
    touched = set(np.unique(sweeper.tiles_of(near)).tolist())
    for tile in np.unique(sweeper.tiles_of(painted)).tolist():
        touched.update(watchers_of(tiles, tile))
    if CLIFF in sweeper.source.terrain.kind[old.tiles.ravel()[painted]]:
        touched.update(sweeper.falls.watchers.tolist())
    lost = np.zeros(0, np.int64)
    if sweeper.trap is not None and touched:
        # Cells that are worth −∞ stay so only while their own moves stay as they were.
        if LOST in tiles.u[sweeper.slots(near)] or tiles.u[RESTART] == LOST:
            return False
        cells = np.concatenate([sweeper.cells_of(tile) for tile in touched])
        lost = cells[tiles.u[sweeper.slots(cells)] == LOST]
    if not has_room(tiles, len(touched)):
        return False
    numbers = np.array(sorted(touched), np.int64)
    sweeper.world, sweeper.source = world, source
    pack(source, tiles, sweeper.rules, numbers, False)
    sweeper.lose(lost)
    sweeper.falls = Falls(world, tiles)
    cut_off = np.empty(world.tiles.size + len(painted) + 4, np.int32)
    count = _cut_off(terrain, tiles, sweeper.rules.start, painted, cut_off)
    sweeper.wake(np.concatenate([numbers, sweeper.tiles_of(cut_off[:count])]))
    return True


def _around(world: World, s: int, reach: int) -> Ints:
    row, column = divmod(s, world.width)
    box = View(max(row - reach, 0), max(column - reach, 0), row + reach + 1, column + reach + 1)
    return box.cells(world).ravel()


def _painted(old: World, new: World) -> Ints:
    """The cells that differ. Painting adds to the end of a palette, and undoing takes from it."""
    differs = old.tiles != new.tiles
    redefined = [
        i
        for i, (a, b) in enumerate(zip(old.palette, new.palette, strict=False))
        if a is not b and a != b
    ]
    if redefined:
        differs |= np.isin(new.tiles, redefined)
    return np.flatnonzero(differs)


@kernel
def _cut_off(terrain: Terrain, tiles: Tiles, start: float, painted: Ints, cells: Ints) -> int:
    """Take back to `start` the cells that owed their utility to a painted one, and list them.

    Sweeps raise a utility at once, but lower it by a step's cost at a time, since the robot can
    always linger where the old utility still stands. A cell is taken to be cut off if it has no
    neighbour left that is better. That is a guess, and only speed depends on it.
    """
    width, count = terrain.tiles.shape[1], 0
    for s in painted:
        row, column = row_and_column(s, width)
        cells[count], count = s, count + 1
        if terrain.kind[tile_at(terrain, row, column)] < TERMINAL:
            tiles.u[slot_at(tiles, row, column)] = start
    head = 0
    while head < count and count + 4 <= len(cells):
        row, column = row_and_column(cells[head], width)
        for d in range(4):
            near_row, near_column = row - DY[d], column + DX[d]
            u = _utility(terrain, tiles, near_row, near_column)
            if u > start and terrain.kind[tile_at(terrain, near_row, near_column)] < TERMINAL:
                support = -np.inf
                for e in range(4):
                    other = _utility(terrain, tiles, near_row - DY[e], near_column + DX[e])
                    support = max(support, other)
                if support <= u:
                    tiles.u[slot_at(tiles, near_row, near_column)] = start
                    cells[count], count = near_row * width + near_column, count + 1
        head += 1
    return count


@helper
def _utility(terrain: Terrain, tiles: Tiles, row: int, column: int) -> float:
    height, width = terrain.tiles.shape
    inside = 0 <= row < height and 0 <= column < width
    if inside and terrain.kind[tile_at(terrain, row, column)] <= TERMINAL:
        return float(tiles.u[slot_at(tiles, row, column)])
    return -np.inf
