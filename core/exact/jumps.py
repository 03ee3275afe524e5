"""Lays out the moves that are not plain: those of wind, portals, falls and rewards on entry."""

import numpy as np

from gridlab.core.exact.lanes import LANES, load, store
from gridlab.core.exact.tiles import (
    LAST_STEP,
    LAYERS,
    LEAVES,
    MASKS,
    ODD,
    RESTART,
    SIZE,
    STEP,
    STRIPS,
    UNEVEN,
    Tiles,
    corner_of,
    jumps_at,
    mask,
    row_and_column,
    slot_at,
    tile_of,
)
from gridlab.core.support.arrays import Ints
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.cell import DX, DY, STAY, TERMINAL
from gridlab.core.world.legacy_mdp import DIRECTIONS, Terrain, outcome, tile_at

_LOWEST = np.array([(bits & -bits).bit_length() - 1 for bits in range(1 << LANES)])
"""The lowest lane that is set."""


@kernel
def pack_odd(terrain: Terrain, tiles: Tiles, numbers: Ints) -> None:
    """Go through the outcomes of the odd cells one by one."""
    width = terrain.tiles.shape[1]
    for tile in numbers:
        top, left = corner_of(tiles, tile)
        step, last_step, size = tiles.facts[STEP, tile], 0.0, tiles.facts[SIZE, tile]
        for part in range(STRIPS):
            strip, row = tile * STRIPS + part, top + (part >> 1)
            odd = mask(tiles, strip, ODD)
            while odd:
                lane = _LOWEST[np.uint64(odd)]
                odd &= odd - 1
                column = left + (part & 1) + 2 * lane
                here = otherwise = row * width + column
                for d in range(STAY, -1, -1):
                    to, pay = outcome(terrain, row, column, d)
                    size, last_step = max(size, abs(pay)), max(last_step, pay)
                    if pay > step and not _is_terminal(terrain, to):
                        step = pay
                    _pay(tiles, strip, lane, d, pay)
                    _set(tiles, strip, LEAVES + d, lane, to != here)
                    inside = (0 <= column + DX[d] < width) & (to < terrain.tiles.size)
                    usual = inside & (to == here + DX[d] - DY[d] * width)
                    if d != STAY:
                        _set(tiles, strip, d, lane, usual)
                    if not usual and to != otherwise:
                        layer = _jump(terrain, tiles, strip, lane, d, to)
                        otherwise = to if d == STAY and layer == 0 else otherwise
        tiles.facts[STEP, tile], tiles.facts[LAST_STEP, tile] = step, last_step
        tiles.facts[SIZE, tile] = size


@helper
def _is_terminal(terrain: Terrain, s: int) -> bool:
    row, column = row_and_column(s, terrain.tiles.shape[1])
    return bool(s < terrain.tiles.size and terrain.kind[tile_at(terrain, row, column)] == TERMINAL)


@helper
def _set(tiles: Tiles, strip: int, which: int, lane: int, bit: bool) -> None:
    tiles.masks[np.uint64(MASKS * strip + which)] |= bit << lane


@helper
def _pay(tiles: Tiles, strip: int, lane: int, d: int, pay: float) -> None:
    """Staying must come first."""
    usual = np.uint64(2 * LANES * strip + lane)
    if d == STAY:
        tiles.cells[usual] = pay
        return
    if pay != tiles.cells[usual] and not mask(tiles, strip, UNEVEN):
        tiles.masks[MASKS * strip + UNEVEN] = True
        for way in range(4):
            store(tiles.pays, LANES * (4 * strip + way), load(tiles.cells, 2 * LANES * strip))
    if mask(tiles, strip, UNEVEN):
        tiles.pays[np.uint64(LANES * (4 * strip + d) + lane)] = pay


@helper
def _jump(terrain: Terrain, tiles: Tiles, strip: int, lane: int, d: int, to: int) -> int:
    """Put the move in the first layer that suits it, which is returned. Its tile watches `to`."""
    row, column = row_and_column(to, terrain.tiles.shape[1])
    slot, target = RESTART, tiles.facts.shape[1]
    if to < terrain.tiles.size:
        slot, target = slot_at(tiles, row, column) - lane, tile_of(tiles, row, column)
    for layer in range(LANES):
        first = jumps_at(tiles, strip, layer)
        if not mask(tiles, strip, LAYERS) >> layer:
            _set(tiles, strip, LAYERS, layer, True)
            for way in range(DIRECTIONS):
                tiles.jumps[np.uint64(first + way)] = 0
        jump = tiles.jumps[np.uint64(first + d)]
        if jump == 0 or jump >> LANES == slot:
            tiles.jumps[np.uint64(first + d)] = jump | slot << LANES | 1 << lane
            break
    tile, watchers = strip // STRIPS, tiles.watchers
    if target != tile:
        newest, item = watchers[target, 1], watchers[0, 0]
        if newest < 0 or watchers[newest, 0] != tile:
            watchers[item, 0], watchers[item, 1] = tile, newest
            watchers[target, 1], watchers[0, 0] = item, item + 1
    return layer
