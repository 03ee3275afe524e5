"""How α and ε decay when the user does not hold them constant.

Both go by counts of the cell or action at hand rather than by the clock, so the same schedules suit
worlds of any size, and a corner that is found late is still explored and learned quickly.
"""

from gridlab.core.learners.machinery.tables import DECAYS, Knobs
from gridlab.core.support.kernels import helper

REMEMBERED = 20
"""When the world changes, counts above this are wound back to it. Otherwise a learner that has
run for a minute would have stopped exploring and would take hours to change its mind."""
_EPSILON, _HALVED = 0.3, 10_000
"""ε at first, and the visits after which it is half that."""


@helper
def step_size(knobs: Knobs, n: int) -> float:
    """α for the `n`th update of an estimate (Russell and Norvig's schedule)."""
    return 60.0 / (59.0 + n) if knobs.alpha == DECAYS else knobs.alpha


@helper
def mean_step_size(knobs: Knobs, n: int) -> float:
    """α for the `n`th sample of a return. 1/n makes the estimate the plain mean of them."""
    return 1.0 / n if knobs.alpha == DECAYS else knobs.alpha


@helper
def exploration_rate(knobs: Knobs, n: int) -> float:
    """ε in a cell that has been left `n` times."""
    return _EPSILON * _HALVED / (_HALVED + n) if knobs.epsilon == DECAYS else knobs.epsilon


@helper
def explores(knobs: Knobs, n: int, draw: float) -> bool:
    """Whether `draw` < ε. Solved for `n`, so that the slow division need not wait for the cell."""
    if knobs.epsilon == DECAYS:
        return n + _HALVED < int(_EPSILON * _HALVED / (draw + 1e-12))
    return draw < knobs.epsilon
