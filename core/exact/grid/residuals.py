"""Measures how far the utilities of tiles are from Bellman's equation."""

from gridlab.core.exact.grid.simd import (
    LANES,
    Lanes,
    above,
    choose,
    filled,
    load,
    maximum,
    top,
)
from gridlab.core.exact.grid.stencils import MISMATCH
from gridlab.core.exact.grid.tiles import (
    LIVE,
    LOWEST_BIT,
    STRIPS,
    UNEVEN,
    FourLanes,
    Tiles,
    best,
    by_action,
    corner_of,
    differences,
    first_slot,
    load_four,
    look_around,
    mask,
    times,
    total,
)
from gridlab.core.exact.rounding import EPSILON, TIE
from gridlab.core.exact.sweeps.base import FALL, GAVE_UP, LAG, LEAST, LEVEL, RISE, TORN
from gridlab.core.exact.sweeps.rules import LOST, SLACK, SweepRules, resolution
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import compiled_kernel, helper

_ROUNDING = 8 * EPSILON + MISMATCH
"""Of a backup, as a share of the sizes of its terms."""


@compiled_kernel
def measure(
    tiles: Tiles, rules: SweepRules, threshold: float, size: float, numbers: Ints, findings: Floats
) -> None:
    """`size` is the largest absolute reward of a step."""
    nothing, rounding = filled(LOST), 4 * EPSILON * size
    for tile in numbers:
        rise = fall = least = nothing
        gave_up = torn = level = 0
        for part in range(STRIPS):
            strip, at = tile * STRIPS + part, first_slot(tiles, tile) + part * tiles.half
            live, here = mask(tiles, strip, LIVE), load(tiles.u, at)
            moves, still = differences(tiles, rules, strip, at)
            gains = by_action(tiles, strip, moves, still)
            sizes = by_action(tiles, strip, _sizes(moves), abs(still))
            high = _value(tiles, strip, _shifted(gains, sizes, _ROUNDING))
            low = _value(tiles, strip, _shifted(gains, sizes, -_ROUNDING))
            standing = above(here, rules.floor)
            rise = maximum(rise, choose(live, high, nothing))
            fall = maximum(fall, choose(live & standing, TIE * abs(here) - low, nothing))
            least = maximum(least, choose(live, 0.0 - abs(here), nothing))
            ways, blown = look_around(tiles, strip, at)
            if rules.gamma < 1:
                below_others = live & above(maximum(best(ways), blown), 0.0)
                level |= below_others & _level(tiles, rules, threshold, strip, here)
                continue
            for way in (*ways, blown):
                torn |= live & (standing ^ above(abs(way - (rules.floor - here)), 0.0))
            if live & ~standing:
                row, column = corner_of(tiles, tile)
                column += (part & 1) + 2 * LOWEST_BIT[live & ~standing]
                gave_up = 1 + (row + (part >> 1)) * tiles.width + column
        findings[RISE, tile], findings[FALL, tile] = top(rise) + rounding, top(fall) + rounding
        findings[LEAST, tile], findings[GAVE_UP, tile] = top(least), gave_up
        findings[TORN, tile], findings[LAG, tile], findings[LEVEL, tile] = torn, 0.0, level


@helper
def _level(tiles: Tiles, rules: SweepRules, threshold: float, strip: int, here: Lanes) -> int:
    """The lanes whose utility is that of some action's reward for ever."""
    slack = SLACK * resolution(rules, threshold, here, TIE)
    pay = load(tiles.cells, 2 * LANES * strip)
    rewards, level = (pay, pay, pay, pay), 0
    if mask(tiles, strip, UNEVEN):
        rewards = by_action(tiles, strip, load_four(tiles.pays, 4 * LANES * strip), pay)
    for reward in rewards:
        level |= above(slack, abs(reward - (1.0 - rules.gamma) * here))
    return level


@helper
def _sizes(a: FourLanes) -> FourLanes:
    return abs(a[0]), abs(a[1]), abs(a[2]), abs(a[3])


@helper
def _shifted(a: FourLanes, b: FourLanes, share: float) -> FourLanes:
    return a[0] + share * b[0], a[1] + share * b[1], a[2] + share * b[2], a[3] + share * b[3]


@helper
def _value(tiles: Tiles, strip: int, gains: FourLanes) -> Lanes:
    if not tiles.given:
        return best(gains)
    tries = load_four(tiles.tries, 4 * LANES * strip)
    return total(times(gains, tries)) / total(tries)
