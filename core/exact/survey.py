"""Reads tiles without changing them: how far they are from Bellman's equation, and their tables."""

import numpy as np

from gridlab.core.arrays import Bytes, Floats, Ints
from gridlab.core.exact.lanes import (
    LANES,
    Lanes,
    choose,
    filled,
    load,
    magnitude,
    maximum,
    store,
    top,
    where_above,
)
from gridlab.core.exact.sweeps import resolution
from gridlab.core.exact.tiles import (
    GIVEN,
    LIVE,
    LOST,
    ROWS,
    SIZE,
    STRIPS,
    FourLanes,
    Rules,
    Tiles,
    advantages,
    best,
    by_action,
    first_slot,
    load_four,
    look_around,
    mask,
    row_and_column,
    slot_at,
    surprises,
    tile_of,
    times,
    total,
)
from gridlab.core.exact.work import EPSILON
from gridlab.core.kernels import helper, kernel
from gridlab.core.mdp import Terrain, tile_at
from gridlab.core.world.cell import TERMINAL

RISE, FALL, LEAST, GAVE_UP, TORN, FINDINGS = range(6)
"""Over a tile's cells: the most that a backup could raise a utility, or lower one that is above the
floor; minus the least |U|; whether any is on the floor; whether a move joins such a cell to one
that is not."""

_TIE = 16 * EPSILON


@kernel
def survey(tiles: Tiles, rules: Rules, numbers: Ints, findings: Floats) -> None:
    """Fill in `findings` (FINDINGS, tiles), allowing for rounding."""
    nothing, zero, one = filled(LOST), filled(0.0), filled(1.0)
    for tile in numbers:
        rise = fall = least = gave_up = torn = nothing
        for part in range(STRIPS):
            strip, at = tile * STRIPS + part, first_slot(tiles, tile) + part * tiles.half
            live, here = mask(tiles, strip, LIVE), load(tiles.u, at)
            moves, still = surprises(tiles, rules, strip, at)
            gains = by_action(tiles, rules, strip, moves, still)
            sizes = by_action(tiles, rules, strip, _magnitudes(moves), magnitude(still))
            high = _value(tiles, rules, strip, _shifted(gains, sizes, 8 * EPSILON))
            low = _value(tiles, rules, strip, _shifted(gains, sizes, -8 * EPSILON))
            standing = _differs(here, filled(rules.floor))
            rise = maximum(rise, choose(live, high, nothing))
            below = where_above(standing, 0.0, _TIE * magnitude(here) - low, nothing)
            fall = maximum(fall, choose(live, below, nothing))
            least = maximum(least, choose(live, zero - magnitude(here), nothing))
            if rules.gamma == 1:
                (up, right, down, left), blown = look_around(tiles, strip, at)
                drop = rules.floor - here
                others = _differs(up, drop) + _differs(right, drop) + _differs(down, drop)
                others = others + _differs(left, drop) + _differs(blown, drop)
                torn = maximum(torn, choose(live, magnitude(others - 5.0 * standing), zero))
                gave_up = maximum(gave_up, choose(live, one - standing, zero))
        rounding = 4 * EPSILON * tiles.facts[SIZE, tile]
        findings[RISE, tile], findings[FALL, tile] = top(rise) + rounding, top(fall) + rounding
        findings[LEAST, tile], findings[GAVE_UP, tile] = top(least), top(gave_up)
        findings[TORN, tile] = top(torn)


@helper
def _differs(a: Lanes, b: Lanes) -> Lanes:
    """0 or 1."""
    return where_above(magnitude(a - b), 0.0, filled(1.0), filled(0.0))


@helper
def _magnitudes(a: FourLanes) -> FourLanes:
    return magnitude(a[0]), magnitude(a[1]), magnitude(a[2]), magnitude(a[3])


@helper
def _shifted(a: FourLanes, b: FourLanes, share: float) -> FourLanes:
    return a[0] + share * b[0], a[1] + share * b[1], a[2] + share * b[2], a[3] + share * b[3]


@helper
def _value(tiles: Tiles, rules: Rules, strip: int, gains: FourLanes) -> Lanes:
    if rules.choice != GIVEN:
        return best(gains)
    tries = load_four(tiles.tries, 4 * LANES * strip)
    return total(times(gains, tries)) / total(tries)


@kernel
def read(
    terrain: Terrain,
    given: Bytes,
    tiles: Tiles,
    rules: Rules,
    tie: float,
    on_floor: float,
    cells: Ints,
    gains: Floats,
    utilities: Floats,
    q: Floats,
    arrows: Bytes,
    policy: Ints,
) -> None:
    """Fill in the tables for `cells`, or for all if it is empty. The floor reads as `on_floor`.

    `gains` is room for the advantages of two strips, one for even columns and one for odd.
    """
    width, even, odd = terrain.tiles.shape[1], -1, -1
    for i in range(np.uint64(len(utilities))):
        s = cells[i] if len(cells) else int(np.int64(i))
        row, column = row_and_column(s, width)
        slot, kind = slot_at(tiles, row, column), terrain.kind[tile_at(terrain, row, column)]
        u, lane, place = tiles.u[np.uint64(slot)], slot % LANES, 4 * LANES * (column & 1)
        if slot - lane != (odd if column & 1 else even):
            even, odd = (even, slot - lane) if column & 1 else (slot - lane, odd)
            strip = tile_of(tiles, row, column) * STRIPS + 2 * (row % ROWS) + (column & 1)
            for a, gain in enumerate(advantages(tiles, rules, strip, slot - lane)):
                store(gains, place + a * LANES, where_above(gain, -1e200, gain, filled(-np.inf)))
        up, right = gains[np.uint64(place + lane)], gains[np.uint64(place + LANES + lane)]
        down = gains[np.uint64(place + 2 * LANES + lane)]
        left = gains[np.uint64(place + 3 * LANES + lane)]
        bar = max(max(up, right), max(down, left)) - resolution(rules, tie, u, _TIE)
        bits = (up >= bar) + 2 * (right >= bar) + 4 * (down >= bar) + 8 * (left >= bar)
        bits = (given[s] if len(given) else bits) * (kind < TERMINAL)
        u = on_floor if u <= rules.floor else u + 0.0  # which turns −0 into 0
        # Selecting by index costs no mispredicted branch among scattered walls.
        utilities[i], u = (
            (np.nan, u)[np.int64(kind <= TERMINAL)],
            (np.nan, u)[np.int64(kind < TERMINAL)],
        )
        q[i, 0], q[i, 1], q[i, 2], q[i, 3] = u + up, u + right, u + down, u + left
        arrows[i], policy[i] = bits, (0x1213121412131210 >> 4 * bits & 15) - 1
