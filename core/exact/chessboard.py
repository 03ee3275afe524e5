"""Sweeps a tile, in place: the red and then the black squares of a chessboard."""

from typing import NamedTuple, TypeAlias

from gridlab.core.exact.lanes import (
    LANES,
    Lanes,
    above,
    choose,
    filled,
    load,
    magnitude,
    maximum,
    minimum,
    store,
    top,
    where_above,
)
from gridlab.core.exact.tiles import (
    BEST_ALLOWED,
    GIVEN,
    LIVE,
    LOST,
    ROWS,
    STRIPS,
    FourLanes,
    Rules,
    Tiles,
    advantages,
    best,
    fetch_strip,
    first_slot,
    load_four,
    mask,
    times,
    total,
)
from gridlab.core.support.kernels import helper

_CACHED = 1024
"""So many tiles stay in the processor's cache."""
_FIRST_LANES = 0x0101010101010101
_Found: TypeAlias = tuple[Lanes, Lanes]
"""The news and the largest change, by lane."""


class Swept(NamedTuple):
    news: float
    """The highest utility whose change counted, or `LOST`."""
    change: float
    """The largest."""
    edges: int
    """A bit for each direction, set if a change along that edge counted."""
    settled: bool
    """No change in the last sweep counted."""
    sweeps: int


@helper
def sweep_tile(
    tiles: Tiles, rules: Rules, tile: int, coming: int, least: Lanes, most: int
) -> Swept:
    """Sweep up to `most` times, while any utility changes by over `least`.

    In a large world, the `coming` tile is fetched from memory meanwhile.
    """
    found, first = (filled(LOST), filled(0.0)), tile * STRIPS
    corner, next_corner = first_slot(tiles, tile), first_slot(tiles, coming)
    even = odd = 0  # the lanes that changed, with a byte for each row
    sweeps, changed = 0, 1
    while changed and sweeps < most:
        sweeps, changed = sweeps + 1, 0
        for i in range(ROWS):
            # An even strip and an odd one. Rows of a colour go three apart, since a jump into a
            # row that was just stored would have to wait for it.
            a = (12 * i + 2 * (i >> 2)) % STRIPS
            b = (a + 7) % STRIPS
            if tiles.facts.shape[1] > _CACHED and sweeps == 1:
                fetch_strip(tiles, coming * STRIPS + a, next_corner + a * tiles.half)
                fetch_strip(tiles, coming * STRIPS + b, next_corner + b * tiles.half)
            found, in_a = _back_up(tiles, rules, first + a, corner + a * tiles.half, least, found)
            found, in_b = _back_up(tiles, rules, first + b, corner + b * tiles.half, least, found)
            even, odd = even | in_a << LANES * (a >> 1), odd | in_b << LANES * (b >> 1)
            changed |= in_a | in_b
    up, down = (even | odd) & 255, (even | odd) >> LANES * (ROWS - 1)
    left, right = even & _FIRST_LANES, odd >> LANES - 1 & _FIRST_LANES
    edges = (up != 0) | (right != 0) << 1 | (down != 0) << 2 | (left != 0) << 3
    return Swept(top(found[0]), top(found[1]), edges, changed == 0, sweeps)


@helper
def _back_up(
    tiles: Tiles, rules: Rules, strip: int, at: int, least: Lanes, found: _Found
) -> tuple[_Found, int]:
    """Return what was `found` with this strip added, and the lanes that changed by over `least`."""
    gains, old = advantages(tiles, rules, strip, at), load(tiles.u, at)
    # An action is tried until it gets the robot out of the cell, which solves bumps at once.
    tries = load_four(tiles.tries, 4 * LANES * strip)
    gains = times(gains, tries)
    if rules.choice == BEST_ALLOWED:
        gains = _allowed(gains, tries)
    new = old + (total(gains) if rules.choice == GIVEN else best(gains))
    new = minimum(maximum(new, rules.floor), rules.ceiling)
    new = choose(mask(tiles, strip, LIVE), new, old)
    store(tiles.u, at, new)
    (news, largest), change = found, magnitude(new - old)
    changed = above(change, least)
    return (choose(changed, maximum(new, news), news), maximum(change, largest)), changed


@helper
def _allowed(gains: FourLanes, tries: FourLanes) -> FourLanes:
    never = filled(LOST)
    return (
        where_above(tries[0], 0.0, gains[0], never),
        where_above(tries[1], 0.0, gains[1], never),
        where_above(tries[2], 0.0, gains[2], never),
        where_above(tries[3], 0.0, gains[3], never),
    )
