"""Measures how far the utilities of tiles are from Bellman's equation."""

from gridlab.core.exact.lanes import (
    LANES,
    Lanes,
    choose,
    filled,
    load,
    magnitude,
    maximum,
    top,
    where_above,
)
from gridlab.core.exact.tiles import (
    GIVEN,
    LIVE,
    LOST,
    SIZE,
    STRIPS,
    FourLanes,
    Rules,
    Tiles,
    best,
    by_action,
    first_slot,
    load_four,
    look_around,
    mask,
    surprises,
    times,
    total,
)
from gridlab.core.exact.work import EPSILON, TIE
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, kernel

RISE, FALL, LEAST, GAVE_UP, TORN, FINDINGS = range(6)
"""Over a tile's cells: the most that a backup could raise a utility, or lower one that is above the
floor; minus the least |U|; whether any is on the floor; whether a move joins such a cell to one
that is not."""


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
            below = where_above(standing, 0.0, TIE * magnitude(here) - low, nothing)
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
