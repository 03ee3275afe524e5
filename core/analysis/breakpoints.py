"""The values of a world's rule at which its best policy changes.

The search walks up the range with a best policy in hand, and asks where some other action first
overtakes it. A fixed policy's action values are linear in a reward, so there the answer is exact.
In the discount and the noise they are smooth, and the range is scanned for roots.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gridlab.core.mdp.backup import greedy_arrows
from gridlab.core.mdp.policy import Arrows, all_arrows, arrows_of, first_actions, pack_arrows
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.mdp.results import StateValues
from gridlab.core.mdp.spelling import arrow_text
from gridlab.core.mdp.tables import ABSENT, roles
from gridlab.core.planners.machinery.fine import solve_finely
from gridlab.core.planners.machinery.options import TOLERANCE
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import show_number
from gridlab.core.support.printing import printable
from gridlab.core.support.work import complete

MAX_STATES = 400
"""Walls and cliffs are not counted."""
RANGES = {"living_reward": (-2.0, 1.0), "discount": (0.0, 1.0), "noise": (0.0, 1.0)}

_TIE = 1e-10
"""Action values within this × max(1, |U|) count as equal."""
_RESOLUTION = 1e-8
"""Changes within this share of the range count as one."""
_SCANS = 32
"""The parts in which a discount or noise is scanned. Each costs a solve."""


@dataclass(frozen=True)
class ArrowChange:
    """A state's best actions, as arrow bits; 0 where its utility is unbounded."""

    at: Any
    name: str
    """The state as text."""
    actions: tuple[str, ...]
    before: int
    after: int
    limits: tuple[float, float] = (0.0, 0.0)
    """Before and after: the utility if it is ±∞, and otherwise 0."""

    def __str__(self) -> str:
        before, after = (
            arrow_text(bits, self.actions) or show_number(limit)
            for bits, limit in zip((self.before, self.after), self.limits, strict=True)
        )
        return printable(f"{self.name} {before} to {after}")


@dataclass(frozen=True)
class Breakpoint:
    value: float
    changes: tuple[ArrowChange, ...]
    """As the value rises."""

    def __str__(self) -> str:
        more = f" and {len(self.changes) - 4} more" if len(self.changes) > 4 else ""
        changes = ", ".join(map(str, self.changes[:4]))
        return printable(f"{show_number(self.value, 6)}: {changes}{more}")


def breakpoints(
    world: Problem,
    rule: str = "living_reward",
    low: float | None = None,
    high: float | None = None,
    on_step: Callable[[float], None] | None = None,
) -> list[Breakpoint]:
    """Where the best policy changes strictly between `low` and `high`, in rising order.

    `on_step` is told the share of the range that is done, and can raise to cancel.
    """
    rules = [name for name in RANGES if name in checked_problem(world).rules]
    if rule not in rules:
        raise unknown("rule", rule, rules)
    low = getattr(world.replace(**{rule: RANGES[rule][0] if low is None else low}), rule)
    high = getattr(world.replace(**{rule: RANGES[rule][1] if high is None else high}), rule)
    if low >= high:
        raise GridlabError(f"The range must run upwards, not from {low:g} to {high:g}.")
    if (states := np.count_nonzero(roles(world.mdp) != ABSENT)) > MAX_STATES:
        raise GridlabError(
            f"This world is too large to find where its best policy changes: it has {states:,} "
            f"states, and the limit is {MAX_STATES:,}."
        )
    return _Search(world, rule, low, high, on_step).walk()


class _Probe(NamedTuple):
    """The best policy at one value of the rule."""

    x: float
    best: StateValues
    arrows: Arrows
    limits: Floats

    def turned(self, later: "_Probe") -> Mask:
        """The cells that have lost all their best actions, or passed to or from ±∞."""
        lost = (self.arrows != 0) & (self.arrows & later.arrows == 0)
        turned: Mask = lost | (self.limits != later.limits)
        return turned


class _Crossing(NamedTuple):
    """Where a policy ceases to be the best."""

    value: float
    x: float
    """Where it is clearly beaten, a hair further on."""
    winners: Arrows | int = 0
    """The actions that beat it there."""


@dataclass
class _Search:
    world: Problem
    rule: str
    low: float
    high: float
    on_step: Callable[[float], None] | None
    done: float = 0.0

    @property
    def step(self) -> float:
        return max(_RESOLUTION * (self.high - self.low), 8 * math.ulp(max(-self.low, self.high)))

    def walk(self) -> list[Breakpoint]:
        found: list[Breakpoint] = []
        here = self.probe(self.low + self.step)
        for stop in self.stops():
            while here.x < stop - self.step:
                value, x, winners = self.next_crossing(here, stop)
                if x + self.step >= self.high:
                    break
                there = self.probe(x + self.step, here)
                # Once a winner is followed, its lead can shrink to a tie for a while.
                np.copyto(there.arrows, there.arrows & winners, where=there.arrows & winners != 0)
                turned = here.turned(there)
                if turned.any():
                    found.append(Breakpoint(float(value), self.changes(here, there, turned)))
                # An action that ties only now and then is no reason for the policy to change.
                here = there._replace(
                    arrows=np.where(turned, there.arrows, there.arrows & here.arrows)
                )
                self.done = (here.x - self.low) / (self.high - self.low)
        return self.merged(found)

    def stops(self) -> list[float]:
        """Where to look ahead to. Much happens close to a discount or a noise of 0 or 1."""
        inner = [0.0]
        if self.rule != "living_reward":
            near_ends = [x for k in range(2, 7) for x in (10.0**-k, 1 - 10.0**-k)]
            inner = [*near_ends, *np.linspace(self.low, self.high, _SCANS + 1).tolist()]
        return [*sorted(x for x in inner if self.low < x < self.high), self.high]

    def solve(self, x: float, policy: Ints | None = None) -> StateValues:
        if self.on_step:
            self.on_step(self.done)
        world = self.world.replace(**{self.rule: x})
        return complete(solve_finely(world, policy, _TIE / 4, TOLERANCE.default)).by_state

    def probe(self, x: float, earlier: _Probe | None = None) -> _Probe:
        best = self.solve(x)
        limits = np.where(np.isinf(best.utilities), best.utilities, 0.0)
        arrows = greedy_arrows(np.asarray(best.q), _TIE) * (limits == 0)
        # Where floating point gives no utility, nothing is known to have changed.
        every = all_arrows(self.world.mdp)
        unknown = np.isnan(best.utilities) & (every != 0)
        arrows[unknown] = (earlier.arrows if earlier else every)[unknown]
        limits[unknown] = earlier.limits[unknown] if earlier else 0.0
        return _Probe(x, best, arrows, limits)

    def next_crossing(self, here: _Probe, stop: float) -> _Crossing:
        crossing = self.overtaken(here, stop)
        near, far = here.x, crossing.x - self.step
        if self.world.discount < 1 or self.rule == "discount" or far <= near:
            return crossing
        # At discount 1 a loop can also begin to gain, which no action value shows beforehand.
        if not here.turned(self.probe(far, here)).any():
            return crossing
        while far - near > max(self.step / 1000, 2 * math.ulp(far)):
            middle = (near + far) / 2
            changed = here.turned(self.probe(middle, here)).any()
            near, far = (near, middle) if changed else (middle, far)
        return _Crossing(far, far)

    def overtaken(self, here: _Probe, stop: float) -> _Crossing:
        """The first crossing by the action values of the policy of `here`; else `stop`."""
        policy, scale = here.best.policy, np.maximum(1.0, np.abs(here.best.utilities))
        # The solver may have gone over to an action that still counts as a tie. Stay behind.
        n = self.world.mdp.n_actions
        early = (here.arrows != 0) & (here.arrows & arrows_of(policy, n) == 0)
        policy = np.where(early, first_actions(here.arrows), policy)

        @cache
        def leads(x: float) -> Floats:
            q = here.best.q if x == here.x and not early.any() else self.solve(x, policy).q
            assert q is not None
            with np.errstate(invalid="ignore"):
                lead = (q - np.take_along_axis(q, policy[..., None], -1)) / scale[..., None]
            return np.where(np.isfinite(lead), lead, -1.0).ravel()

        def winners(lead: Floats) -> Arrows:
            return pack_arrows(lead.reshape(-1, n) > _TIE)

        crossing, x, before = _Crossing(stop, stop), stop - self.step, leads(here.x)
        while len(ahead := np.flatnonzero((leads(x) > 4 * _TIE) & (before < 2 * _TIE))):
            slopes = (leads(x) - before) / (x - here.x)
            distances = (2 * _TIE - before[ahead]) / slopes[ahead]
            first, distance = int(ahead[distances.argmin()]), distances.min()
            if self.rule == "living_reward":
                value = here.x - before[first] / slopes[first]
                return _Crossing(value, here.x + distance, winners(before + distance * slopes))
            root = _clear_from(leads, first, here.x, x)
            if root == x:
                break
            crossing, x = _Crossing(root, root, winners(leads(root))), root
        return crossing

    def changes(self, here: _Probe, there: _Probe, turned: Mask) -> tuple[ArrowChange, ...]:
        return tuple(
            ArrowChange(
                self.world.layout.name(s),
                self.world.layout.show(s),
                self.world.layout.action_names(s),
                int(here.arrows.flat[s]),
                int(there.arrows.flat[s]),
                (float(here.limits.flat[s]), float(there.limits.flat[s])),
            )
            for s in np.flatnonzero(turned).tolist()
        )

    def merged(self, found: list[Breakpoint]) -> list[Breakpoint]:
        """Actions that draw level together can pull clear one after another."""
        points: list[Breakpoint] = []
        for point in sorted(found, key=lambda point: point.value):
            if points and point.value - points[-1].value < self.step:
                points[-1] = Breakpoint(points[-1].value, points[-1].changes + point.changes)
            else:
                points.append(point)
        return points


def _clear_from(leads: Callable[[float], Floats], i: int, low: float, high: float) -> float:
    """Where lead `i` becomes more than a tie."""
    from scipy.optimize import brentq  # slow to import, and the living reward needs none

    return float(brentq(lambda x: leads(x)[i] - 2 * _TIE, low, high, xtol=1e-12, disp=False))
