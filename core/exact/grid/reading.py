"""Copies utilities, Q and arrows out of tiles."""

import numpy as np

from gridlab.core.exact.grid.simd import LANES, filled, load, store, where_above
from gridlab.core.exact.grid.tiles import (
    COLUMNS,
    LOWEST_BIT,
    ROWS,
    STRIPS,
    Tiles,
    advantages,
    best,
    row_and_column,
    slot_at,
    tile_of,
)
from gridlab.core.exact.rounding import TIE
from gridlab.core.exact.sweeps.rules import RISKS_LOSS, SweepRules, resolution
from gridlab.core.mdp.tables import ABSENT, CHOOSES
from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.kernels import compiled_kernel, helper, unsigned

_U, _ARROWS, _STRIP = 4 * LANES, 5 * LANES, 6 * LANES
"""In the room for a strip, Q for each action comes first."""
ROOM = 2 * _STRIP
_IF_NOT = np.array([np.nan, 0.0])
"""Adding one of these costs no mispredicted branch among scattered walls, and turns −0 into 0."""


@compiled_kernel
def read(
    pattern: Ints,
    roles: Bytes,
    given: Bytes,
    tiles: Tiles,
    rules: SweepRules,
    tie: float,
    on_floor: float,
    cells: Ints,
    room: Floats,
    utilities: Floats,
    policy: Ints,
    arrows: Bytes,
    q: Floats,
) -> None:
    """Fill in the tables for `cells`, or for all if it is empty. The floor reads as `on_floor`."""
    width, in_room, done = tiles.width, -1, 0
    assert q.shape[1] == 4
    while done < len(utilities):
        s = cells[done] if len(cells) else done
        row, first = row_and_column(s, width)
        left = first - first % COLUMNS
        at = slot_at(tiles, row, left)
        if at != in_room:
            in_room, strip = at, tile_of(tiles, row, left) * STRIPS + 2 * (row % ROWS)
            for odd in range(2):
                place = room[odd * _STRIP :]
                _read_strip(tiles, rules, tie, on_floor, strip + odd, at + odd * tiles.half, place)
        count = 1 if len(cells) else min(COLUMNS, width - left)
        for n in range(count):
            i, column = unsigned(done + n), first + n
            role = roles[unsigned(pattern[unsigned(s + n)])]
            lane, acts = (column & 1) * _STRIP + (column % COLUMNS >> 1), unsigned(role == CHOOSES)
            utilities[i] = room[unsigned(lane + _U)] + _IF_NOT[unsigned(role != ABSENT)]
            for a in range(4):
                q[i, a] = room[unsigned(lane + a * LANES)] + _IF_NOT[acts]
            bits = given[s + n] if len(given) else int(room[unsigned(lane + _ARROWS)])
            bits *= role == CHOOSES
            arrows[i], policy[i] = bits, LOWEST_BIT[unsigned(bits)]
        done += count


@helper
def _read_strip(
    tiles: Tiles, rules: SweepRules, tie: float, on_floor: float, strip: int, at: int, room: Floats
) -> None:
    gains, u, bits = advantages(tiles, rules, strip, at), load(tiles.u, at), filled(0.0)
    highest = best(gains)
    bar = highest - resolution(rules, tie, u, TIE)
    bar = where_above(highest, RISKS_LOSS, bar, filled(-np.inf))
    u = where_above(u, rules.floor, u, filled(on_floor))
    for a in range(4):
        store(room, a * LANES, u + where_above(gains[a], RISKS_LOSS, gains[a], filled(-np.inf)))
        bits = where_above(bar, gains[a], bits, bits + float(1 << a))
    store(room, _U, u)
    store(room, _ARROWS, bits)
