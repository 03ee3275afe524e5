"""Skips to the end of slow, steady convergence (Aitken's Δ² method, cell by cell).

Where the robot settles in a loop, each sweep closes only a share 1 − γ of the gap. If a utility's
changes shrink by the same ratio twice running, the rest of that geometric series is added at once.
A wrong guess costs only time: nothing is claimed of the utilities until they have been surveyed.
"""

import numpy as np

from gridlab.core.exact.lanes import (
    LANES,
    Lanes,
    filled,
    load,
    magnitude,
    maximum,
    minimum,
    store,
    where_above,
)
from gridlab.core.exact.sweeps import Queue, sweep_in_step
from gridlab.core.exact.tiles import LOST, STRIPS, FourLanes, Rules, Tiles, first_slot, load_four
from gridlab.core.exact.work import Work
from gridlab.core.support.arrays import Floats, Ints, parts
from gridlab.core.support.kernels import helper, kernel

_LOOKS, _ROUNDS, _SWEEPS = 4, 4, 2
"""Looks at the utilities; rounds of the tiles before each; and sweeps of a tile in a round."""
_CHUNK = 1024
"""Tiles that leap together: few enough to stay in the processor's cache meanwhile."""


def leap(tiles: Tiles, rules: Rules, queue: Queue, threshold: float, most: float) -> Work[int]:
    """Move no utility by over `most`. Return the sweeps of a tile spent."""
    waiting = np.flatnonzero(queue.news > LOST)
    looks = np.empty(min(len(waiting), _CHUNK) * STRIPS * _LOOKS * LANES)
    longest = 1 / max(1 - rules.gamma ** (_ROUNDS * _SWEEPS), 1e-5)
    for chunk in parts(len(waiting), _CHUNK):
        _leap(tiles, rules, queue, threshold, waiting[chunk], looks, longest, most)
        yield "sweeping where utilities still change"
    return _LOOKS * _ROUNDS * _SWEEPS * len(waiting)


@kernel
def _leap(
    tiles: Tiles,
    rules: Rules,
    queue: Queue,
    threshold: float,
    numbers: Ints,
    looks: Floats,
    longest: float,
    most: float,
) -> None:
    for look in range(_LOOKS):
        for _ in range(_ROUNDS):
            sweep_in_step(tiles, rules, queue, threshold, numbers, _SWEEPS)
        for n, tile in enumerate(numbers):
            for part in range(STRIPS):
                at = first_slot(tiles, tile) + part * tiles.half
                kept = (n * STRIPS + part) * _LOOKS * LANES
                store(looks, kept + look * LANES, load(tiles.u, at))
                if look == _LOOKS - 1:
                    store(tiles.u, at, _ahead(rules, load_four(looks, kept), longest, most))


@helper
def _ahead(rules: Rules, looks: FourLanes, longest: float, most: float) -> Lanes:
    """Where the utilities are heading; or the last look, where that is unclear or too far."""
    first, second, third, now = looks
    rest = _rest_of_series(second - first, third - second, now - third, longest)
    size = where_above(magnitude(rest), most, filled(0.0), magnitude(rest))
    return where_above(size, 0.0, minimum(maximum(now + rest, rules.floor), rules.ceiling), now)


@helper
def _rest_of_series(first: Lanes, second: Lanes, third: Lanes, longest: float) -> Lanes:
    """The sum of the terms to come, or 0 where these three are not nearly geometric."""
    # For a ratio ρ, the rest is ρ / (1 − ρ) times the last term.
    early, late = second / (first - second), third / (second - third)
    rest = third * minimum(minimum(early, late), longest)
    return where_above(0.02 * late, magnitude(early - late), rest, filled(0.0))
