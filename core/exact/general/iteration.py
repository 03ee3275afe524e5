"""Policy iteration with exact evaluation, and a proof of how good its answer is.

It costs a sparse elimination an iteration, whatever the discount, and so takes over wherever sweeps
would be slow. At discount 1 the first policy must end, and every loop must lose.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridlab.core.exact.general.elimination import ordering_of, totals
from gridlab.core.exact.general.graph import Numbers, span
from gridlab.core.exact.general.options import Options
from gridlab.core.exact.general.ordering import find_places
from gridlab.core.exact.rounding import EPSILON, sum_rounding
from gridlab.core.support.arrays import Floats, Ints, Mask, parts
from gridlab.core.support.kernels import kernel, unsigned
from gridlab.core.support.work import Work

_STAGES = 4
"""Each stage of `optimise` gains up to 15 digits, so more would seldom help."""
_NOISE = 64 * EPSILON
"""An advantage below this share of the total absolute reward may be rounding."""
TIED = 4 * _NOISE
"""Options that differ by less than this share of it count as equally good."""
_PAD = 1e-26
"""A reward, as a share of the same total, that outweighs the rounding of later stages."""
_SLICE = 1 << 18
"""Options compared between pauses."""


class Equations(NamedTuple):
    options: Options
    leak: Floats
    """1 − γ for each node."""
    places: Numbers


def equations_of(options: Options, leak: Floats) -> Work[Equations]:
    return Equations(options, leak, (yield from find_places((yield from options.graph(len(leak))))))


class Solved(NamedTuple):
    u: Floats
    error: Floats
    """Holds for each node that cannot reach an `unproven` one."""
    unproven: Mask
    picked: Ints
    """One option for each node that has any."""
    tied: Mask
    """The options that are as good as the picked ones, to within rounding."""

    def failures(self, tolerance: float) -> int:
        good = self.error <= tolerance * np.maximum(1.0, np.abs(self.u))
        return int(np.count_nonzero(self.unproven | ~good))


def first_picks(options: Options, preferred: Mask) -> Ints:
    """An option for each owner: one of the `preferred` if it has any."""
    pick = np.full(options.owner.max(initial=0) + 1, -1)
    pick[options.owner] = np.arange(len(options.owner))
    pick[options.owner[preferred]] = np.flatnonzero(preferred)
    return pick[pick >= 0]


def improve(
    equations: Equations, picked: Ints, extra: Floats, enough: float = 0.0, most: float = math.inf
) -> Work[tuple[Ints, Floats, Floats, Floats]]:
    """Iterate until no option is better by over rounding or `enough`, or `extra` passes `most`.

    Return the picks; their sums (nodes, 3) of reward, size and `extra`; and each option's
    advantage, with a bound on its rounding.
    """
    options, leak, places = equations
    tried = set()
    while True:
        rows = options.where(picked)
        rewards = np.column_stack([rows.reward, rows.size, extra[picked]])
        ordering = yield from ordering_of(rows, len(leak), places)
        sums = yield from totals(rows, rewards, leak, ordering)
        advantage, rounding = np.empty((2, len(options.owner)))
        best = np.zeros(len(leak), np.int64)
        best[rows.owner] = picked
        lead = np.full(len(leak), enough)
        for part in parts(len(advantage), _SLICE):
            _compare(options, leak, sums, advantage, rounding, best, lead, part.start, part.stop)
            yield "improving the policy"
        tried.add(hash(picked.tobytes()))
        if hash(best[rows.owner].tobytes()) in tried or sums[:, 2].max() > most:
            return picked, sums, advantage, rounding
        if len(tried) > 1:
            yield from _look_ahead(
                options, leak, advantage, _NOISE * sums[:, 1] + enough, picked, best
            )
        picked = best[rows.owner]


def _look_ahead(
    options: Options, leak: Floats, advantage: Floats, least: Floats, picked: Ints, best: Ints
) -> Work[None]:
    """Change `best` as later iterations would, by sweeps that work out how much utilities rise.

    Otherwise a better way spreads by one state for each elimination.
    """
    rise, quiet = np.zeros(len(leak)), 0
    gain = np.where(advantage > least[options.owner], advantage, np.minimum(advantage, 0.0))
    gain[picked] = 0.0
    # At most about half the time of an elimination.
    for sweep in range(math.isqrt(len(picked)) // 8):
        quiet += 1
        for part in parts(len(gain), _SLICE)[:: -1 if sweep % 2 else 1]:
            if _raise(
                options, leak, gain, least, rise, best, part.start, part.stop, sweep % 2 == 1
            ):
                quiet = 0
            yield "improving the policy"
        if quiet == 4:  # twice each way
            return


@kernel
def _raise(
    options: Options,
    leak: Floats,
    gain: Floats,
    least: Floats,
    rise: Floats,
    best: Ints,
    begin: int,
    end: int,
    backward: bool,
) -> bool:
    """Say if any node changed its option. Rises only grow, so the policy is still sure to end."""
    changed = False
    for n in range(begin, end):
        i = unsigned(begin + end - 1 - n if backward else n)
        s, onward, leaves = unsigned(options.owner[i]), 0.0, 0.0
        for k in span(options.first_outcome, i):
            to = unsigned(options.successor[k])
            chance = options.chance[k] * (to != s)
            onward, leaves = onward + chance * (rise[to] - rise[s]), leaves + chance
        more = gain[i] + (1.0 - leak[s]) * onward - leak[s] * rise[s]
        is_best = unsigned(best[s]) == i
        if more > (0.0 if is_best else least[s]) and leaves + leak[s] > 0:
            rise[s], best[s] = rise[s] + more / (leak[s] + (1.0 - leak[s]) * leaves), i
            changed |= not is_best
    return changed


@kernel
def _compare(
    options: Options,
    leak: Floats,
    sums: Floats,
    advantage: Floats,
    rounding: Floats,
    best: Ints,
    lead: Floats,
    begin: int,
    end: int,
) -> None:
    """Q − U of each option, from differences of utility, which round far less than Q would."""
    reward, size = options.reward, options.size
    for i in range(begin, end):
        s = options.owner[i]
        here, gain, spread, reach = sums[s, 0], 0.0, 0.0, sums[s, 1]
        for k in span(options.first_outcome, i):
            chance, to = options.chance[k], options.successor[k]
            step = chance * (sums[to, 0] - here)
            gain, spread = gain + step, spread + abs(step)
            reach += (1.0 - leak[s]) * chance * sums[to, 1]
        terms = options.first_outcome[i + 1] - options.first_outcome[i]
        advantage[i] = reward[i] + (1.0 - leak[s]) * gain - leak[s] * here
        scale = size[i] + (1.0 - leak[s]) * spread + leak[s] * abs(here)
        rounding[i] = sum_rounding(terms) * scale
        if advantage[i] > max(lead[s], _NOISE * (reach + size[i])):
            best[s], lead[s] = i, advantage[i]


def optimise(
    equations: Equations,
    picked: Ints,
    tolerance: float,
    horizon: Callable[[Floats, float], Floats | float],
    enough: float = 0.0,
    all_or_nothing: bool = False,
) -> Work[Solved]:
    """The best utilities, each with a bound on its error.

    `horizon(u, r)` bounds the error of utilities `u` whose Bellman residual is at most `r`; it may
    be infinite. Where that is not enough, the same problem is solved again with each option paid
    its advantage, plus a little more than rounding could have taken from it. That corrects the
    utilities from above, since no policy can earn more than the raised rewards allow, and the sum
    of the raises along the picked policy bounds them from below. With `all_or_nothing`, stop
    as soon as that sum is too large anywhere.
    """
    options, n = equations.options, len(equations.leak)
    has_choice = len(picked) < len(options.owner)
    u, raised, spare = np.zeros(n), np.zeros(len(options.owner)), np.zeros(len(options.owner))
    answer: Solved | None = None
    for stage in range(_STAGES):
        most = tolerance * max(1.0, np.abs(u).max()) if all_or_nothing else math.inf
        picked, sums, advantage, rounding = yield from improve(
            equations._replace(options=options), picked, raised, enough, most
        )
        if sums[:, 2].max() > most:
            break
        with np.errstate(invalid="ignore", over="ignore"):
            u = u + sums[:, 0]
            noise = TIED * (sums[options.owner, 1] + options.size)
            if stage == 0:
                least_pad = _PAD / TIED * noise
            error = sums[:, 2] + EPSILON * ((8 + len(picked)) * sums[:, 1] + stage * np.abs(u))
            allowed = tolerance * np.maximum(1.0, np.abs(u))
            excess = advantage + rounding - spare
            unproven = np.zeros(n, bool)
            if has_choice:
                above = horizon(u, float((excess + noise).max(initial=0.0)))
                if np.all(error + above <= allowed):
                    error += above
                else:
                    unproven[options.owner[~(excess <= 0)]] = True
            tied = advantage - raised >= -(2 * raised + noise)
            solved = Solved(u, error, unproven, picked, tied)
            failures = solved.failures(tolerance)
            if not failures:
                return solved
            if answer is None or failures <= answer.failures(tolerance):
                answer = solved
            pad = rounding + least_pad
            options = options.paying(advantage + rounding + pad)
            raised, spare, enough = raised + 2 * rounding + pad, spare + pad, 0.0
    assert answer is not None
    return answer
