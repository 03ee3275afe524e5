"""Decides when a textbook planner is done, and whether its answer is right.

Well below discount 1, Bellman's equation bounds the error by itself. At or near 1 it does not:
sweeps can settle on a wrong solution, swing or grow for ever, or need millions of rounds. There
the utilities are measured against the exact solver's.
"""

import math
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Solution
from gridlab.core.support.arrays import Floats

ROUNDING = 1e-12
"""Allows, relative to the largest utility, for rounding and for actions that count as tied."""
FIRST_LOOK = 16
"""Sweeps before the exact solver is first asked, so that the opening ones are never held up."""
MOST_SWEEPS, MOST_BACKUPS = 50_000, 2_000_000_000
"""Either takes some seconds, which is as long as anyone should wait for a method that is stuck."""
_LONGEST_CROSSING = 4096
"""That of the largest grid. A table has no width to go by."""

Ruling: TypeAlias = Literal["right", "wrong", "slow", "go on"]


class Distance(NamedTuple):
    """How far some utilities are from the exact ones, over the states where those are finite."""

    steps: int
    worst: float
    """As a share of max(1, |U|), like the tolerance."""
    total: float
    state: int
    """Where the error is worst."""


class ConvergenceCheck:
    """A *gap* is a bound on how much one more Bellman backup would change any utility."""

    def __init__(self, problem: Problem, tolerance: float, sweeps_a_step: int) -> None:
        self._discount = problem.discount
        self._tolerance = tolerance
        crossing = min(sum(problem.layout.shape), _LONGEST_CROSSING)
        sweeps = max(min(MOST_SWEEPS, MOST_BACKUPS // problem.mdp.n_states), 4 * crossing)
        self.step_limit = sweeps // sweeps_a_step
        # Progress says little until news from a terminal has had time to cross the world.
        self._patience = FIRST_LOOK + 2 * crossing
        # The first look solves the world, which should not hold up the first sweeps of a large one.
        self._next_look = FIRST_LOOK + crossing // 8
        self._has_looked = False
        self._earlier: Distance | None = None

    def begin_again(self, steps: int) -> None:
        self._patience += steps
        self._earlier = None

    def bound(self, u: Floats, gap: float) -> float:
        """The most that `u`, or the utilities of a policy greedy for it, can be off."""
        if self._discount == 1:
            return math.inf
        largest = max(1.0, float(u.max()), -float(u.min()))
        return (gap + ROUNDING * largest) / (1 - self._discount)

    def proves(self, u: Floats, gap: float) -> bool:
        """Whether the gap alone shows that `u` is within the tolerance."""
        hopeful = gap <= self._tolerance * (1 - self._discount)
        return hopeful and self.bound(u, gap) <= self._tolerance

    def wants_a_look(self, u: Floats, gap: float, steps: int) -> bool:
        """Whether to measure `u` against the exact utilities now."""
        if steps < self._next_look and (self._has_looked or gap > self._tolerance):
            return False
        self._next_look = steps + 1 + steps // 16
        if not self._has_looked:
            gap_at_limit = gap * self._discount ** max(self.step_limit - steps, 0)
            self._has_looked = not self.proves(u, gap_at_limit)
        return self._has_looked

    def measure(self, u: Floats, exact: Solution, steps: int) -> Distance:
        truth = exact.by_state.utilities
        with np.errstate(invalid="ignore"):
            errors = np.abs(u[: truth.size] - truth) / np.maximum(1.0, np.abs(truth))
        errors[np.isnan(errors)] = np.inf
        errors[~np.isfinite(truth)] = 0.0
        s = int(errors.argmax())
        worst = float(errors[s]) + (exact.verdict.error or 0.0)
        return Distance(steps, worst, float(errors.sum()), s)

    def rule(self, now: Distance, settled: bool) -> Ruling:
        """`settled` says that more steps would change nothing."""
        if now.worst <= self._tolerance:
            return "right"
        if settled:
            return "wrong"
        if now.steps >= self.step_limit:
            return "slow"
        before = self._earlier or now
        if before is now or now.steps >= 2 * before.steps:
            self._earlier = now
            if now.steps >= self._patience and before is not now:
                # Even at an unslackened pace, would the error be gone before the limit?
                rounds = (self.step_limit - now.steps) / (now.steps - before.steps)
                gains = (before.worst - now.worst) / now.worst, before.total / now.total - 1
                if max(gains) * rounds < 1:
                    return "slow"
        return "go on"
