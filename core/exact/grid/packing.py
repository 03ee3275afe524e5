"""Fills tiles in from the stencils of their cells, all at first and a few after an edit."""

from gridlab.core.exact.grid.jumps import pack_odd
from gridlab.core.exact.grid.simd import LANES, choose, filled, load, store
from gridlab.core.exact.grid.stencils import NOISE, Stencils
from gridlab.core.exact.grid.tiles import (
    LEAVES,
    LIVE,
    MASKS,
    ODD,
    STAY,
    STRIPS,
    UNEVEN,
    Tiles,
    by_action,
    corner_of,
    first_slot,
    load_four,
    mask,
    times,
    total,
)
from gridlab.core.exact.sweeps.rules import NEVER, SweepRules
from gridlab.core.exact.task import Task
from gridlab.core.support.arrays import Bytes, Ints
from gridlab.core.support.kernels import compiled_kernel, helper, kernel, unsigned

_ROUND_DOWN = 1 - 2e-7
"""Tries are kept in single precision, and must not carry a utility past its mark."""
_EACH_DIRECTION = 0x01010101
"""Copies a byte into those of the four directions' masks."""


def pack(
    task: Task, stencils: Stencils, tiles: Tiles, rules: SweepRules, numbers: Ints, fresh: bool
) -> None:
    """Lay out the tiles `numbers`. Unless they are `fresh`, swept cells keep their utilities.

    Most worlds need only some of the kernels, and so never wait for the rest to compile.
    """
    if _pack_plain(task.mdp.pattern, stencils, tiles, numbers, rules.start, fresh):
        pack_odd(task.mdp.pattern, stencils, tiles, numbers)
    if task.policy is not None:
        _mark_arrows(task.policy.arrows, tiles, numbers)
    _count_tries(tiles, rules.gamma, numbers)


@compiled_kernel
def _pack_plain(
    pattern: Ints, stencils: Stencils, tiles: Tiles, numbers: Ints, start: float, fresh: bool
) -> bool:
    """Lay out all but the moves of the odd cells. Say if there are any."""
    any_odd = False
    for tile in numbers:
        first_row, left = corner_of(tiles, tile)
        for part in range(STRIPS):
            row, column, strip = first_row + (part >> 1), left + (part & 1), tile * STRIPS + part
            lanes = min(LANES, tiles.width - column + 1 >> 1) if row < tiles.height else 0
            first, place, marks = row * tiles.width + column, 2 * LANES * strip, 0
            store(tiles.cells, place, filled(0.0))
            store(tiles.cells, place + LANES, filled(0.0))
            for lane in range(lanes):
                p = unsigned(pattern[unsigned(first + 2 * lane)])
                marks |= stencils.marks[p] << lane
                tiles.cells[unsigned(place + lane)] = stencils.numbers[p, STAY]
                tiles.cells[unsigned(place + LANES + lane)] = stencils.numbers[p, NOISE]
            kept = 0 if fresh else mask(tiles, strip, LIVE)
            any_odd |= _set_masks(tiles, strip, marks, row, column)
            at, pays = first_slot(tiles, tile) + part * tiles.half, load(tiles.cells, place)
            swept = choose(kept, load(tiles.u, at), filled(start))
            store(tiles.u, at, choose(mask(tiles, strip, LIVE), swept, pays))
            for d in range(4 if mask(tiles, strip, UNEVEN) else 0):
                store(tiles.pays, LANES * (4 * strip + d), filled(0.0))
                for lane in range(lanes):
                    pay = stencils.numbers[unsigned(pattern[unsigned(first + 2 * lane)]), d]
                    tiles.pays[unsigned(LANES * (4 * strip + d) + lane)] = pay
    return any_odd


@helper
def _set_masks(tiles: Tiles, strip: int, marks: int, row: int, column: int) -> bool:
    """As if odd cells never moved. Say if there are any."""
    # An offset that leads off the edge goes on to another row or node, and not next door.
    to_edge = tiles.width - 1 - column
    off = marks >> 8 & (1 << (to_edge >> 1) if 0 <= to_edge < 2 * LANES and not to_edge & 1 else 0)
    off |= marks >> 16 & 255 * (row == tiles.height - 1) | marks >> 24 & (column == 0)
    marks = marks & ~(off * _EACH_DIRECTION) | off << 8 * ODD
    for which in range(LEAVES):
        tiles.masks[unsigned(MASKS * strip + which)] = marks >> 8 * which & 255
        tiles.masks[unsigned(MASKS * strip + LEAVES + which)] = marks >> 8 * which & 255 * (
            which < 4
        )
    return mask(tiles, strip, ODD) != 0


@kernel
def _mark_arrows(arrows: Bytes, tiles: Tiles, numbers: Ints) -> None:
    """Put in `tries` 1 for each action that may be taken, and 0 for the rest."""
    for tile in numbers:
        first_row, left = corner_of(tiles, tile)
        for strip in range(tile * STRIPS, (tile + 1) * STRIPS):
            first = (first_row + (strip % STRIPS >> 1)) * tiles.width + left + (strip & 1)
            for lane in range(LANES):
                own = arrows[min(first + 2 * lane, len(arrows) - 1)]
                for a in range(4):
                    tiles.tries[unsigned(LANES * (4 * strip + a) + lane)] = own >> a & 1


@compiled_kernel
def _count_tries(tiles: Tiles, gamma: float, numbers: Ints) -> None:
    one, stays = filled(1.0), filled(1.0 - gamma + NEVER)
    for tile in numbers:
        for strip in range(tile * STRIPS, (tile + 1) * STRIPS):
            moves = (
                choose(mask(tiles, strip, LEAVES), one, stays),
                choose(mask(tiles, strip, LEAVES + 1), one, stays),
                choose(mask(tiles, strip, LEAVES + 2), one, stays),
                choose(mask(tiles, strip, LEAVES + 3), one, stays),
            )
            still, place = choose(mask(tiles, strip, LEAVES + STAY), one, stays), 4 * LANES * strip
            # The chance that a try is the last, by leaving the cell or through the discount.
            last = by_action(tiles, strip, moves, still)
            taken = load_four(tiles.tries, place) if tiles.given else (one, one, one, one)
            if tiles.given:
                overall = total(times(taken, last)) + 1e-200  # a wall has no arrows
                last = overall, overall, overall, overall
            for a in range(4):
                store(tiles.tries, place + a * LANES, _ROUND_DOWN * taken[a] / last[a])
