"""Skips to the end of slow, steady convergence: Aitken's Δ² method.

Where the robot settles in a loop, each sweep closes only a share 1 − γ of the gap. If changes
shrink by a steady ratio ρ, the rest of their series is ρ / (1 − ρ) times the last, and can be added
at once. A wrong guess costs only time: nothing is claimed of utilities until they are measured.
"""

import numpy as np

from gridlab.core.exact.sweeps.rules import SweepRules
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import kernel

LOOKS = 4
_AGREEMENT = 0.02
"""The share by which a utility's two estimates of its own rest may differ."""
_LONGEST = 1e6
"""The most changes that one extrapolation stands for."""


def common_rest(early: Floats, late: Floats) -> float:
    """How many times the `late` changes are still to come, if all shrink by one ratio; else 0."""
    with np.errstate(all="ignore"):
        both, size = np.einsum("i,i", early, late), np.einsum("i,i", late, late)
        ratio = both / np.einsum("i,i", early, early)
        # Extrapolating magnifies whatever does not fit the ratio, which must still leave a gain.
        fits = 0 < ratio < 1 and size - ratio * both < size * ((1 - ratio) / 2) ** 2
    return float(min(ratio / (1 - ratio), _LONGEST)) if fits else 0.0


def extrapolate(
    u: Floats, slots: Ints, looks: Floats, rules: SweepRules, sweeps: int, most: float
) -> None:
    """Move the utilities in `slots` by up to `most`. `looks` has their past, `sweeps` apart."""
    changes = np.subtract(looks[1:], looks[:-1], out=looks[:-1])
    longest = 1 / max(1 - rules.gamma**sweeps, 1 / _LONGEST)
    _add_rests(u, slots, changes, rules, common_rest(*changes[1:]), longest, most)


@kernel
def _add_rests(
    u: Floats,
    slots: Ints,
    changes: Floats,
    rules: SweepRules,
    common: float,
    longest: float,
    most: float,
) -> None:
    """With no `common` rest, as where there are many loops, each utility goes by its own ratio."""
    for i, slot in enumerate(slots):
        first, second, third = changes[0, i], changes[1, i], changes[2, i]
        early, late = second / (first - second), third / (second - third)
        rest = third * (common or min(early, late, longest))
        if (common or abs(early - late) < _AGREEMENT * late) and abs(rest) <= most:
            u[slot] = min(max(u[slot] + rest, rules.floor), rules.ceiling)
