"""Drives a textbook planner: counts its steps, shows its state, and ends it with a verdict."""

import copy
import dataclasses
import hashlib
import math
import pickle
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from gridlab.core.exact.policies import as_policy
from gridlab.core.mdp.backup import greedy_arrows, q_of, utilities_of
from gridlab.core.mdp.initial import MAX_INITIAL, initial_utilities
from gridlab.core.mdp.policy import Arrows
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Solution, StateValues
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery import verdicts
from gridlab.core.planners.machinery.convergence_check import ConvergenceCheck
from gridlab.core.planners.machinery.fine import solve_finely
from gridlab.core.planners.machinery.operators import (
    UNBOUNDED,
    Evaluated,
    Improved,
    Operators,
    Steps,
    Swept,
)
from gridlab.core.planners.machinery.options import TOLERANCE
from gridlab.core.planners.machinery.run import PlannerRun, solution_of
from gridlab.core.planners.machinery.safe_start import safe_policy
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.numbers import counted
from gridlab.core.support.settings import Settings
from gridlab.core.support.work import Work

Planner: TypeAlias = Callable[[Operators, Floats, Any], Steps]
"""Takes the first utilities and, if it has a setting for one, the first policy."""

_CHECK_SHARE = 0.25
"""The part of the tolerance that the exact solver may use up in a check."""
_SLICE_STATES = 1 << 15
"""Slices of the exact solver are joined up to this size, so a small world's check takes no step."""
_SWEEPS_AN_EVALUATION = 25
"""Roughly what a step of policy iteration costs."""


def textbook(planner: Planner) -> Callable[[Problem, str, Settings], PlannerRun]:
    """What a `Method` builds its runs with."""
    return partial(TextbookRun, planner=planner)


class TextbookRun(PlannerRun):
    def __init__(
        self,
        world: Problem,
        method: str,
        settings: Settings,
        planner: Planner,
        optimises: bool = True,
    ) -> None:
        super().__init__(world, method, settings)
        self._planner, self._optimises = planner, optimises
        self._operators = Operators(world, settings)
        self._u = self._operators.node_values(
            initial_utilities(world, settings.get("initial", 0.0))
        )
        self.policy = as_policy(world, settings["policy"]) if "policy" in settings else None
        """The one in hand, if the method keeps one."""
        self._improves, self._sweeps = optimises and "policy" in settings, "update" in settings
        self._changed = np.zeros(len(self._operators.shut_off), bool) if self._improves else None
        self._improvements = self.restarts = 0
        self._tried: set[bytes] = set()
        self._last_delta: float | None = None
        """That of the last sweep, if the improvement after it changed nothing."""
        self._creeping = False
        """On a large world the last hundred improvements may each gain next to nothing."""
        cost = 1 if self._sweeps else _SWEEPS_AN_EVALUATION
        self._check = ConvergenceCheck(world, settings["tolerance"], cost)
        self._detour = ""
        """The story of the restart, if there was one."""
        self._exact: Solution | None = None
        self._final: StateValues | None = None
        # A cycle through the generator would keep the tables of an abandoned run in memory.
        self._work = TextbookRun._run(weakref.proxy(self))
        if settings["sweeps"] == 0:
            self.verdict = verdicts.stopped(self._effort())

    def advance(self, budget: int) -> None:
        for _ in range(budget):
            for _ in range(1 + _SLICE_STATES // len(self._u)):
                if self.verdict or not next(self._work, None):
                    break
            if self.verdict:
                return

    def _run(self) -> Work[None]:
        """Yields "" after each visible step. It begins again once at most."""
        while True:
            for step in self._planner(self._operators, self._u, self.policy):
                if isinstance(step, str):
                    self.activity = "evaluating the policy"
                    yield step
                    continue
                self.sweeps += 1
                if (yield from self._judge(*self._take(step))) or self.verdict:
                    break
                yield ""
            yield ""
            yield from self._restart()
            yield ""

    def _take(self, step: Swept | Evaluated | Improved) -> tuple[float, bool]:
        """Show a step. Returns a bound on the change that one more Bellman backup would make, and
        whether more steps would change nothing."""
        if isinstance(step, Improved):
            return self._take_improvement(step)
        before, self._u = self._u, step.u
        if self._changed is not None:
            self._changed[:] = False
        if isinstance(step, Swept):
            noun = self.world.layout.noun
            self.activity, self.residual = step.activity or f"swept every {noun}", step.delta
            # The update is a contraction: the next sweep changes at most γ times as much.
            gap = self.world.discount * step.delta
            return (math.inf, False) if self._improves else (gap, step.delta == 0)
        n = self._operators.mdp.n_states
        with np.errstate(invalid="ignore"):
            change = np.abs(step.u - before)[:n]
            moved = change > self.settings["tolerance"] * np.maximum(1.0, np.abs(before[:n]))
        self._creeping = self._improvements > 0 and not moved.any()
        self.activity = "evaluated the policy"
        self.residual = float(change.max(initial=0, where=np.isfinite(change)))
        return math.inf, False

    def _take_improvement(self, step: Improved) -> tuple[float, bool]:
        count, delta = int(np.count_nonzero(step.changed)), self.residual
        self.policy, self._changed, self.residual = step.policy, step.changed, None
        self._improvements += 1
        self.activity = f"improved the policy: {counted(count, 'arrow')} changed"
        if not count:
            self.activity = "found no arrow to improve"
        if self._sweeps:
            self._last_delta = None if count else delta
            return step.gap, delta == 0 and not count
        # Among infinite utilities a policy can come back after others, and must not go round.
        mark = hashlib.sha256(pickle.dumps(step.policy.arrows)).digest()
        settled = not count or mark in self._tried
        self._tried.add(mark)
        return step.gap if settled else math.inf, settled

    def _judge(self, gap: float, settled: bool) -> Work[bool]:
        """End the run if that is due. Returns whether it must begin again instead."""
        check, u = self._check, self._u
        stop_after, theta = self.settings["sweeps"], self.settings.get("theta")
        if theta is not None:
            delta = self._last_delta if self.residual is None else self.residual
            if gap < math.inf and delta is not None and delta < theta:
                self.verdict = verdicts.stopped(self._effort(), check.bound(u, gap), theta)
                return False
            if stop_after is None and self.sweeps < check.step_limit:
                return False
        if stop_after is not None and self.sweeps < stop_after and not settled:
            return False
        if check.proves(u, gap):
            self.verdict = verdicts.converged(self._effort(), check.bound(u, gap))
        elif stop_after is not None and not settled and gap > self.settings["tolerance"]:
            self.verdict = verdicts.stopped(self._effort(), check.bound(u, gap))
        elif (
            settled
            or (self._creeping and self.residual is None)
            or stop_after is not None
            or self.sweeps >= check.step_limit
            or (gap < math.inf and check.wants_a_look(u, gap, self.sweeps))
        ):
            return (yield from self._compare_with_exact(settled))
        return False

    def _compare_with_exact(self, settled: bool) -> Work[bool]:
        if self._exact is None:
            tolerance = self.settings["tolerance"]
            wanted = max(_CHECK_SHARE * tolerance, TOLERANCE.low)
            activity, self.activity = self.activity, "checking against the exact utilities"
            policy = None if self._optimises else self.policy
            self._exact = yield from solve_finely(self.world, policy, wanted, tolerance)
            self.activity = activity
        exact, effort = self._exact, self._effort()
        distance = self._check.measure(self._u, exact, self.sweeps)
        ruling, value = self._check.rule(distance, settled), float(self._u[distance.state])
        if self.settings["sweeps"] is not None:
            # Whoever asks for k sweeps wants their numbers, right or wrong.
            if ruling != "right":
                self.verdict = verdicts.stopped_short(effort, distance, value, exact)
                return False
            if exact.verdict.status != "converged" and not settled:
                self.verdict = verdicts.stopped(effort)
                return False
        if exact.verdict.status != "imprecise":
            if ruling == "go on":
                return False
            if ruling != "right" and self._has_a_safer_start():
                self._detour = verdicts.detour(effort, ruling, distance, value, exact)
                return True
        verdict = verdicts.checked(effort, ruling, distance, value, exact)
        utilities = exact.by_state.utilities
        if ruling == "right":
            verdict = dataclasses.replace(verdict, text=f"{verdict.text} {self._detour}".strip())
            utilities = np.where(np.isfinite(utilities), self._u[: utilities.size], utilities)
        # The exact policy replaces ours: at discount 1, a tie in Q can hide a move to nowhere.
        self._final, self.verdict = exact.by_state._replace(utilities=utilities), verdict
        return False

    def _has_a_safer_start(self) -> bool:
        if self.world.discount < 1 or self.restarts or self.sweeps >= self._check.step_limit:
            return False
        return self._optimises or bool(
            initial_utilities(self.world, self.settings["initial"]).any()
        )

    def _restart(self) -> Work[None]:
        """Begin again from the utilities of a safe policy or, to evaluate a policy, from 0."""
        assert self._exact
        utilities = np.zeros(self._operators.mdp.n_states)
        if self._optimises:
            self.activity = "looking for a safe start"
            safe = as_policy(self.world, (yield from safe_policy(self.world)))
            evaluation = yield from solution_of(start_exact(self.world, policy=safe))
            utilities, self.policy = evaluation.by_state.utilities, self.policy and safe
        unbounded = np.isinf(self._exact.by_state.utilities)
        self._operators = Operators(self.world, self.settings, unbounded)
        # A policy can take so long to end that its utilities are lost to floating point.
        self._u = self._operators.node_values(np.nan_to_num(utilities, nan=-MAX_INITIAL))
        self._check.begin_again(self.sweeps)
        self._tried.clear()
        self.sweeps, self.restarts, self.residual = self.sweeps + 1, 1, None
        self.activity = "was going wrong, and began again from a safe start"

    def _effort(self) -> str:
        sweeps = counted(self.sweeps - self._improvements - self.restarts, "sweep")
        improvements = counted(self._improvements, "improvement")
        return " and ".join([sweeps] * self._sweeps + [improvements] * self._improves)

    def _shown(self, values: Floats, states: Ints) -> Floats:
        """`values` (…, k) of `states`, with infinities in place of their stand-ins."""
        if not self.restarts or self._exact is None:
            return values
        limits = np.where(self._exact.by_state.utilities[states] == np.inf, np.inf, -np.inf)
        shut_off = self._operators.shut_off[states, None] & ~np.isnan(values)
        return np.where(shut_off | (values < -UNBOUNDED), limits[..., None], values)

    def utilities_at(self, states: Ints) -> Floats:
        if self._final:
            return self._final.utilities.take(states)
        utilities = utilities_of(self._operators.mdp, self._u, states)
        return self._shown(utilities[..., None], states)[..., 0]

    def q_at(self, states: Ints) -> Floats:
        if self._final and self._final.q is not None:
            return self._final.q.take(states, axis=0)
        return self._shown(q_of(self._operators.mdp, self._u, states), states)

    def arrows_at(self, states: Ints) -> Arrows:
        if self._final:
            return self._final.arrows.take(states)
        if self.policy is None:
            return greedy_arrows(self.q_at(states))
        arrows: Arrows = self.policy.arrows[states]
        if self._optimises and self.verdict and self.verdict.status == "converged":
            arrows |= greedy_arrows(self.q_at(states))
        return arrows

    def chances_at(self, states: Ints) -> Floats | None:
        chances = self.policy.chances if self.policy else None
        return None if chances is None else chances[states]

    def changed_at(self, states: Ints) -> Mask | None:
        return None if self._final or self._changed is None else self._changed[states]

    def result(self) -> Solution:
        return Solution(
            world=self.world,
            method=self.method,
            settings=self.settings,
            by_state=copy.deepcopy(self._final) or self.state_values(),
            mixed=not self._optimises,
            verdict=self.verdict or verdicts.stopped(self._effort()),
            sweeps=self.sweeps,
        )
