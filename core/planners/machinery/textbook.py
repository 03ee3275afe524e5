"""What the textbook planners share: their state, how they are viewed, and how they end."""

import copy
import dataclasses
import math
import weakref
from abc import abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Self

import numpy as np

from gridlab.core.exact.work import Work
from gridlab.core.mdp.results import Solution
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery import verdicts
from gridlab.core.planners.machinery.convergence_check import Referee
from gridlab.core.planners.machinery.fine import solve_finely
from gridlab.core.planners.machinery.options import MAX_INITIAL, TOLERANCE, initial_values
from gridlab.core.planners.machinery.run import PlannerRun, solution_of
from gridlab.core.planners.machinery.safe_start import STAND_IN, UNBOUNDED, safe_policy, shut_off
from gridlab.core.planners.machinery.sweeping import Route, plan_route
from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask
from gridlab.core.support.numbers import counted
from gridlab.core.support.settings import Settings
from gridlab.core.world.legacy_backup import greedy_arrows, q_of, state_values, utilities_of
from gridlab.core.world.legacy_mdp import build_mdp
from gridlab.core.world.legacy_policy import Policy, as_arrows
from gridlab.core.world.world import World

CHECK_SHARE = 0.25
"""The part of the tolerance that the exact solver may use up in a check."""
SLICE_CELLS = 1 << 15
"""Slices of the exact solver are joined up to this size, so a small world's check takes no step."""


class TextbookRun(PlannerRun):
    """A planner fills in `step`, which calls `report` whenever a visible step is complete."""

    sweeps_a_step = 1
    """Roughly what a step costs."""
    optimises = True
    """False if the run only evaluates `arrows`."""
    restarts = 0
    """A restart is a visible step, and there is one at most."""

    def __init__(self, world: World, method: str, settings: Settings) -> None:
        super().__init__(world, method, settings)
        self.mdp = build_mdp(world)
        self.u = initial_values(world, self.mdp, settings.get("initial", 0.0))
        self.arrows = np.zeros(world.tiles.size, np.uint8)
        """The policy in hand, if the method keeps one."""
        if "policy" in settings:
            self.arrows = as_arrows(world, settings["policy"]).ravel()
        self._u_new = self.u
        self._route: Route | None = None
        self._referee = Referee(world, settings["tolerance"], self.sweeps_a_step)
        self._settled = False
        self._chores: deque[Work[None]] = deque()
        self._restart_due = False
        self._detour = ""
        """The story of the restart, if there was one."""
        self._shut_off: Mask | None = None
        self._exact: Solution | None = None
        self._final: Solution | None = None
        if settings["sweeps"] == 0:
            self.verdict = verdicts.stopped(self.effort())

    @abstractmethod
    def step(self) -> None: ...

    def effort(self) -> str:
        """The work done so far, for the verdict."""
        return counted(self.sweeps - self.restarts, "sweep")

    def defer(self, chore: Callable[[Self], Work[None]]) -> None:
        """Carry out the method `chore`, in slices, before the next step."""
        # A cycle through the chore would keep the tables of an abandoned run in memory.
        self._chores.append(chore(weakref.proxy(self)))

    def adopt(self, utilities: Floats) -> None:
        """Take the exact `utilities` of the policy in hand as the current ones."""
        if self._shut_off is not None:
            utilities = np.where(self._shut_off, -STAND_IN, utilities.ravel())
        self.u, self._route = state_values(self.mdp, utilities), None

    def sweep(self, kernel: Callable[[Route, Bytes, Floats, Floats], float]) -> float:
        """Back up every cell with `kernel`, and return the largest change."""
        if self._route is None:
            self._route = plan_route(self.world, self.mdp, self.settings["update"] == "in-place")
            self._u_new = self.u if self._route.in_place else self.u.copy()
        residual = kernel(self._route, self.arrows, self.u, self._u_new)
        self.u, self._u_new = self._u_new, self.u
        return residual

    def advance(self, budget: int) -> None:
        for _ in range(budget):
            if self.verdict:
                return
            if self._restart_due:
                self._restart_due = False
                self.defer(TextbookRun._restart)
            elif not self._chores:
                self.step()
            if self._chores:
                self._do_chores()

    def _do_chores(self) -> None:
        for _ in range(1 + SLICE_CELLS // self.world.tiles.size):
            if self._chores and next(self._chores[0], None) is None:
                self._chores.popleft()

    def report(
        self,
        activity: str,
        residual: float | None,
        gap: float = math.inf,
        settled: bool = False,
        look: bool = False,
    ) -> None:
        """Count a visible step, and end the run if that is due.

        `gap`, if known, bounds the change that one more Bellman backup would make. `settled` says
        that more steps would change nothing, and `look` that the answer may be good enough.
        """
        self.sweeps += 1
        self.activity, self.residual, self._settled = activity, residual, settled
        referee, stop_after = self._referee, self.settings["sweeps"]
        if stop_after is not None and self.sweeps < stop_after and not settled:
            return
        if referee.proves(self.u, gap):
            self.verdict = verdicts.converged(self.effort(), referee.bound(self.u, gap))
        elif stop_after is not None and not settled and gap > self.settings["tolerance"]:
            self.verdict = verdicts.stopped(self.effort(), referee.bound(self.u, gap))
        elif (
            settled
            or look
            or stop_after is not None
            or self.sweeps >= referee.step_limit
            or (gap < math.inf and referee.wants_a_look(self.u, gap, self.sweeps))
        ):
            self.defer(TextbookRun._check)

    def _check(self) -> Work[None]:
        """Measure the utilities against the exact ones, and act on the referee's ruling."""
        if self._exact is None:
            policy = None if self.optimises else Policy(self.arrows.reshape(self.world.shape))
            tolerance = self.settings["tolerance"]
            wanted = max(CHECK_SHARE * tolerance, TOLERANCE.low)
            activity, self.activity = self.activity, "checking against the exact utilities"
            self._exact = yield from solve_finely(self.world, policy, wanted, tolerance)
            self.activity = activity
        exact = self._exact
        distance = self._referee.measure(self.u, exact, self.sweeps)
        ruling = self._referee.rule(distance, self._settled)
        value = float(self.u[self.world.index(distance.cell)])
        if self.settings["sweeps"] is not None:
            # Whoever asks for k sweeps wants their numbers, right or wrong.
            if ruling != "right":
                self.verdict = verdicts.stopped_short(self.effort(), distance, value, exact)
                return
            if exact.verdict.status != "converged" and not self._settled:
                self.verdict = verdicts.stopped(self.effort())
                return
        if exact.verdict.status != "imprecise":
            if ruling == "go on":
                return
            if ruling != "right" and self._has_a_safer_start():
                self._detour = verdicts.detour(self.effort(), ruling, distance, value, exact)
                self._restart_due = True
                return
        verdict = verdicts.checked(self.effort(), ruling, distance, value, exact)
        utilities = exact.utilities
        if ruling == "right":
            verdict = dataclasses.replace(verdict, text=f"{verdict.text} {self._detour}".strip())
            own = self.u[: utilities.size].reshape(utilities.shape)
            utilities = np.where(np.isfinite(utilities), own, utilities)
        # The exact policy replaces ours: at discount 1, a tie in Q can hide a move to nowhere.
        self._final = dataclasses.replace(
            exact, by_state=exact.by_state._replace(utilities=utilities.ravel())
        )
        self.verdict = verdict

    def _has_a_safer_start(self) -> bool:
        if self.world.discount < 1 or self.restarts or self.sweeps >= self._referee.step_limit:
            return False
        return self.optimises or bool(np.any(self.settings["initial"]))

    def _restart(self) -> Work[None]:
        """Begin again from the utilities of a safe policy or, to evaluate a policy, from 0."""
        assert self._exact
        utilities = np.zeros(self.world.shape)
        if self.optimises:
            self.activity = "looking for a safe start"
            policy = yield from safe_policy(self.world)
            utilities = (yield from solution_of(start_exact(self.world, policy=policy))).utilities
            self.arrows = policy.arrows.ravel()
        self._shut_off = np.isinf(self._exact.utilities).ravel()
        shut_off(self.mdp, self._shut_off)
        # A policy can take so long to end that its utilities are lost to floating point.
        self.adopt(np.nan_to_num(utilities, nan=-MAX_INITIAL))
        self.restarts = 1
        self._referee.begin_again(self.sweeps)
        self.report("was going wrong, and began again from a safe start", None)

    def _shown(self, values: Floats, cells: Ints) -> Floats:
        """`values` (..., k) of `cells`, with infinities in place of their stand-ins."""
        if self._shut_off is None or self._exact is None:
            return values
        limits = np.where(self._exact.utilities.take(cells) == np.inf, np.inf, -np.inf)
        return np.where(values < -UNBOUNDED, limits[..., None], values)

    def utilities_at(self, cells: Ints) -> Floats:
        if self._final:
            return self._final.utilities.take(cells)
        return self._shown(utilities_of(self.mdp, self.u, cells)[..., None], cells)[..., 0]

    def q_at(self, cells: Ints) -> Floats:
        if self._final:
            return self._final.q.reshape(-1, 4).take(cells, axis=0)
        return self._shown(q_of(self.mdp, self.u, cells), cells)

    def arrows_at(self, cells: Ints) -> Bytes:
        if self._final:
            return self._final.arrows.take(cells)
        if "policy" not in self.settings:
            return greedy_arrows(self.q_at(cells))
        if self.optimises and self.verdict and self.verdict.status == "converged":
            return self.arrows[cells] | greedy_arrows(self.q_at(cells))
        return self.arrows[cells]

    def result(self) -> Solution:
        return Solution(
            world=self.world,
            method=self.method,
            settings=self.settings,
            by_state=copy.deepcopy(self._final.by_state) if self._final else self.state_values(),
            mixed=not self.optimises,
            verdict=self.verdict or verdicts.stopped(self.effort()),
            sweeps=self.sweeps,
        )
