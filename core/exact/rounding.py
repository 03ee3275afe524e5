"""How much the solver's arithmetic rounds."""

from gridlab.core.support.kernels import helper

EPSILON = 2.0**-52
TIE = 16 * EPSILON
"""Values of Q that differ by this share may differ only by rounding."""


@helper
def sum_rounding(terms: int) -> float:
    """The most that rounding adds to a backup of so many outcomes, as a share of their sizes."""
    return (3 + terms / 2) * EPSILON
