"""Solves a task by sweeps, and proves how close the result is, or gives up.

At discount 1 every state begins on a *floor*, far below any likely utility. States that news of a
terminal never reaches stay there and, if no move joins them to the rest, are worth −∞.
"""

import math

import numpy as np

from gridlab.core.exact.sweeps.base import LAST_STEP, STEP, Sweeps
from gridlab.core.exact.task import ExactAnswer, Trouble
from gridlab.core.support.work import Work

_FEW = 500
"""So few states are quickly eliminated, even before anything is compiled."""
_SMALL = 1024
"""Up to this many states, sweeps go on until only rounding is left: it takes no time."""
_REMINDERS = 5
"""How often lagging blocks are woken before anything dearer is tried."""
_FIRST_LOOK = 300
"""Sweeps of everything after which residuals are measured, even if utilities still change."""
_NEARLY_ONE = 1e-4
"""With 1 − γ below this, the discount bounds the steps too loosely for floating point."""


def patience(sweeps: Sweeps) -> float:
    """How many sweeps of everything take about as long as elimination would."""
    task, n = sweeps.task, sweeps.task.mdp.n_states
    if n <= _FEW:
        return 100  # in plain Python, where the time matters
    if task.policy is None:
        # The last term is for Python's own time.
        return sweeps.speed * (4000 + 30 * math.sqrt(n) + 1e6 / n)
    # One elimination will do, so sweeps get long only where the discount ensures their end:
    # 0.993 to the power of 2000 is 1e-6.
    return sweeps.speed * ((2000 if task.mdp.gamma < 0.993 else 400 + math.sqrt(n) / 2) + 1e6 / n)


def converge(sweeps: Sweeps, most: float, guessing: bool) -> Work[ExactAnswer | None]:
    """The answer, if it can be proved within `most` sweeps of everything.

    When `guessing`, it is not known that no utility is +∞.
    """
    n, tolerance, horizon = sweeps.task.mdp.n_states, sweeps.task.tolerance, sweeps.horizon()
    scale = max(sweeps.most[LAST_STEP:].tolist())
    # With no bound on the steps, guess at a hundred crossings of a square of n states.
    needed = horizon.residual_for(tolerance) or tolerance / (240 * math.sqrt(n))
    # However small the rewards, the arrows need some digits of them.
    threshold = min(needed, (1e-14 if n <= _SMALL else 1e-6) * scale)
    sweeps.tie, sweeps.on_floor = min(needed / 4, 1e3 * threshold), 0.0
    may_gain = guessing and not horizon.leak and sweeps.most[STEP] > 0
    stage = _FIRST_LOOK * (sweeps.count + 8) / (10 if may_gain else 1)
    last, retries, reminders = sweeps.spent + most * sweeps.count, 2, _REMINDERS
    while sweeps.spent < last:
        settled = yield from sweeps.settle(threshold, min(sweeps.spent + stage, last))
        stage *= 1.5
        found = yield from sweeps.residuals()
        if found.torn > 0:
            if settled:
                return None
        else:
            fall = max(found.fall, 0.0) + sweeps.tie + sweeps.draws * found.lag
            residual = max(found.rise + sweeps.draws * found.lag, fall)
            error = horizon.relative_error(-found.least, residual)
            falls_short = settled and error > tolerance
            if falls_short and reminders and sweeps.wake_laggards(threshold):
                reminders -= 1
                continue
            if falls_short and horizon.leak < _NEARLY_ONE:
                error = min(error, (yield from _bracket(sweeps, residual, fall)))
            if error <= tolerance / (1 + tolerance):
                sweeps.on_floor, sweeps.level = -math.inf, found.level > 0
                return ExactAnswer(
                    sweeps.read, error * (1 + error), _troubles(sweeps, found.gave_up)
                )
            if settled and (not retries or error == math.inf):
                return None
            if settled:
                threshold, retries = threshold * min(0.25, tolerance / error / 4), retries - 1
                sweeps.tie, reminders = min(sweeps.tie, threshold), _REMINDERS
                sweeps.wake_laggards(threshold)
        # Few episodes collect thirty of the largest rewards, unless in a loop.
        if may_gain and sweeps.u.max() > horizon.prize + 30 * scale:
            return None
    return None


def _bracket(sweeps: Sweeps, residual: float, fall: float) -> Work[float]:
    """A bound on the error where nothing is known of how long episodes last.

    Pay a bonus for every step, and settle again. If no backup without the bonus can then reach the
    new utilities, every loop loses and no policy earns as much. What they rose by also bounds the
    number of steps, and so how far the greedy policy can fall short of the old ones.
    """
    rules, u, bonus = sweeps.rules, sweeps.u, 3 * residual + 1e-100
    before, sweeps.rules = u.copy(), rules._replace(bonus=bonus)
    try:
        sweeps.wake_all()
        # One digit is wanted, where the first solve found ten.
        limit = 1.2 * sweeps.spent + 100 * (sweeps.count + 10)
        for _ in range(_REMINDERS):
            settled = yield from sweeps.settle(bonus / 6 / sweeps.draws, limit)
            found = yield from sweeps.residuals()
            if not settled or not sweeps.wake_laggards(bonus / 3 / sweeps.draws):
                break
        margin = bonus - found.rise - sweeps.draws * found.lag
        if not settled or margin < 1.5 * fall or found.torn > 0:
            return math.inf
        gap = np.abs(u - before) / np.maximum(1.0, np.abs(before))
        return float(gap.max()) * max(1.0, fall / (margin - fall))
    finally:
        u[:], sweeps.rules, sweeps.queue.stale[:] = before, rules, True


def _troubles(sweeps: Sweeps, gave_up: float) -> dict[Trouble, int]:
    if gave_up > 0:
        return {"loses": int(gave_up) - 1}
    return {} if sweeps.trap is None else {"loses": sweeps.trap}
