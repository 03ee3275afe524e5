"""Lays out the moves that do not lead next door, such as those of wind, portals and falls."""

from gridlab.core.exact.grid.simd import LANES
from gridlab.core.exact.grid.stencils import ABSOLUTE, Stencils, next_door
from gridlab.core.exact.grid.tiles import (
    DIRECTIONS,
    END,
    LAYERS,
    LEAVES,
    LOWEST_BIT,
    MASKS,
    ODD,
    RESTART,
    STAY,
    STRIPS,
    Tiles,
    corner_of,
    jumps_at,
    mask,
    row_and_column,
    slot_at,
    tile_of,
)
from gridlab.core.exact.sweeps.base import LAST_STEP, STEP
from gridlab.core.support.arrays import Ints
from gridlab.core.support.kernels import helper, kernel, unsigned


@kernel
def pack_odd(pattern: Ints, stencils: Stencils, tiles: Tiles, numbers: Ints) -> None:
    """Go through the ways of the odd cells one by one, and note the `most` that they pay."""
    width, cells, most = tiles.width, tiles.width * tiles.height, stencils.most
    for tile in numbers:
        top, left = corner_of(tiles, tile)
        for part in range(STRIPS):
            strip, row = tile * STRIPS + part, top + (part >> 1)
            odd = mask(tiles, strip, ODD)
            while odd:
                lane = LOWEST_BIT[unsigned(odd)]
                odd &= odd - 1
                column = left + (part & 1) + 2 * lane
                here = otherwise = row * width + column
                p = unsigned(pattern[unsigned(here)])
                for d in range(STAY, -1, -1):
                    target, pay = stencils.targets[p, d], stencils.numbers[p, d]
                    to = target - ABSOLUTE if target >= ABSOLUTE else here + target
                    # A fall to the one start counts as a fall to the chance node after the end.
                    to = cells + 1 if target - ABSOLUTE == stencils.restart else to
                    most[LAST_STEP] = max(most[LAST_STEP], pay)
                    if pay > most[STEP] and (to > cells or stencils.marks[pattern[to]]):
                        most[STEP] = pay
                    _set(tiles, strip, LEAVES + d, lane, to != here)
                    inside = to < cells and 0 <= column + (d == 1) - (d == 3) < width
                    if d != STAY and inside and to == here + next_door(d, width):
                        _set(tiles, strip, d, lane, True)
                    elif to != otherwise:
                        layer = _jump(tiles, strip, lane, d, to)
                        otherwise = to if d == STAY and layer == 0 else otherwise


@helper
def _set(tiles: Tiles, strip: int, which: int, lane: int, bit: bool) -> None:
    tiles.masks[unsigned(MASKS * strip + which)] |= bit << lane


@helper
def _jump(tiles: Tiles, strip: int, lane: int, d: int, to: int) -> int:
    """Put the move in the first layer that suits it, which is returned. Its tile watches `to`."""
    row, column = row_and_column(to, tiles.width)
    tile, cells = strip // STRIPS, tiles.width * tiles.height
    slot, target = (END, tile) if to == cells else (RESTART, tiles.size)
    if to < cells:
        slot, target = slot_at(tiles, row, column) - lane, tile_of(tiles, row, column)
    for layer in range(LANES):
        first = jumps_at(tiles, strip, layer)
        if not mask(tiles, strip, LAYERS) >> layer:
            _set(tiles, strip, LAYERS, layer, True)
            for way in range(DIRECTIONS):
                tiles.jumps[unsigned(first + way)] = 0
        jump = tiles.jumps[unsigned(first + d)]
        if jump == 0 or jump >> LANES == slot:
            tiles.jumps[unsigned(first + d)] = jump | slot << LANES | 1 << lane
            break
    watchers = tiles.watchers
    if target != tile:
        newest, item = watchers[target, 1], watchers[0, 0]
        if newest < 0 or watchers[newest, 0] != tile:
            watchers[item, 0], watchers[item, 1] = tile, newest
            watchers[target, 1], watchers[0, 0] = item, item + 1
    return layer
