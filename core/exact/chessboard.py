"""One sweep of a tile, in place: the red and then the black squares of a chessboard."""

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
from gridlab.core.kernels import helper

ALL_EDGES = 0b1111
"""A bit for each direction."""

_CACHED = 1024
"""So many tiles stay in the processor's cache."""
_FIRST_LANES = 0x0101010101010101


@helper
def sweep_tile(
    tiles: Tiles, rules: Rules, tile: int, coming: int, least: float
) -> tuple[float, int]:
    """The highest utility that changed by over `least`, or `LOST`; and the edges where any did.

    In a large world, the `coming` tile is fetched from memory meanwhile.
    """
    news, corner, next_corner = filled(LOST), first_slot(tiles, tile), first_slot(tiles, coming)
    first, even, odd = tile * STRIPS, 0, 0  # the lanes that changed, with a byte for each row
    for i in range(ROWS):
        # Rows go three apart, since a jump to a row that was just stored would have to wait for it.
        a = (12 * i + 2 * (i >> 2)) % STRIPS
        b = (a + 7) % STRIPS
        if tiles.facts.shape[1] > _CACHED:
            fetch_strip(tiles, coming * STRIPS + a, next_corner + a * tiles.half)
            fetch_strip(tiles, coming * STRIPS + b, next_corner + b * tiles.half)
        news, in_a = _back_up(tiles, rules, first + a, corner + a * tiles.half, least, news)
        news, in_b = _back_up(tiles, rules, first + b, corner + b * tiles.half, least, news)
        even, odd = even | in_a << LANES * (a >> 1), odd | in_b << LANES * (b >> 1)
    up, down = (even | odd) & 255, (even | odd) >> LANES * (ROWS - 1)
    left, right = even & _FIRST_LANES, odd >> LANES - 1 & _FIRST_LANES
    return top(news), (up != 0) | (right != 0) << 1 | (down != 0) << 2 | (left != 0) << 3


@helper
def _back_up(
    tiles: Tiles, rules: Rules, strip: int, at: int, least: float, news: Lanes
) -> tuple[Lanes, int]:
    """Return the `news` with this strip's added, and the lanes that changed by over `least`."""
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
    changed = above(magnitude(new - old), least)
    return choose(changed, maximum(new, news), news), changed


@helper
def _allowed(gains: FourLanes, tries: FourLanes) -> FourLanes:
    never = filled(LOST)
    return (
        where_above(tries[0], 0.0, gains[0], never),
        where_above(tries[1], 0.0, gains[1], never),
        where_above(tries[2], 0.0, gains[2], never),
        where_above(tries[3], 0.0, gains[3], never),
    )
