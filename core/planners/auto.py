"""The exact solver as a planner: the fastest way to the best policy, or to a policy's utilities."""

from __future__ import annotations

import numpy as np

from gridlab.core.exact.solver import Solver
from gridlab.core.exact.sweeper import Sweeper
from gridlab.core.exact.verdict import verdict_on
from gridlab.core.exact.work import Answer, Tables, Task
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.results import Solution, StateValues, Verdict
from gridlab.core.planners.machinery.options import TOLERANCE
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.settings import Settings
from gridlab.core.world.cell import CLIFF, TERMINAL
from gridlab.core.world.legacy_policy import ALL_ARROWS, PolicyLike, as_arrows, first_actions
from gridlab.core.world.world import World


class ExactRun(PlannerRun):
    """Solves `world` or, given a `policy`, evaluates it. A step is a short slice of work."""

    def __init__(
        self,
        world: World,
        method: str,
        settings: Settings,
        previous: ExactRun | None = None,
        policy: PolicyLike | None = None,
    ) -> None:
        super().__init__(world, method, settings)
        arrows = None if policy is None else as_arrows(world, policy).ravel()
        self._task = Task(world, arrows, settings["tolerance"])
        self._begin(previous._hand_over() if previous and policy is None else None)

    def _begin(self, earlier: Sweeper | None) -> None:
        self._solver, self._earlier = Solver(self._task), earlier
        self._work = self._solver.solve(earlier)
        self._answer: Answer | None = None

    def _hand_over(self) -> Sweeper | None:
        """Give away the utilities in hand. Should this run be used again, it starts over."""
        solver = self._solver
        sweeper = self._earlier or (solver.sweeper if solver.reusable else None)
        if sweeper is None or self._task.policy is not None:
            return None
        self._work.close()
        self._begin(None)
        return sweeper

    def advance(self, budget: int) -> None:
        for _ in range(budget):
            if self.verdict:
                return
            self._step()

    def _step(self) -> None:
        self._earlier = None
        try:
            self.activity = next(self._work)
        except StopIteration as done:
            self._answer = done.value
            self.verdict = verdict_on(self._task, done.value)

    def _read(self, cells: Ints | None = None) -> Tables:
        while self.verdict and not self._answer:
            self._step()
        source = self._answer.tables if self._answer else self._solver.sweeper
        if source:
            return source.read(None if cells is None else np.ravel(cells))
        kinds = self.world.kinds.ravel() if cells is None else self.world.kinds.take(cells).ravel()
        q = np.where(kinds < TERMINAL, 0.0, np.nan).repeat(4).reshape(-1, 4)
        arrows = (kinds < TERMINAL) * np.uint8(ALL_ARROWS)
        if self._task.policy is not None:
            arrows &= self._task.policy if cells is None else self._task.policy[np.ravel(cells)]
        return Tables(np.where(kinds < CLIFF, 0.0, np.nan), q, arrows, first_actions(arrows))

    def utilities_at(self, cells: Ints) -> Floats:
        return self._read(cells).utilities.reshape(np.shape(cells))

    def arrows_at(self, cells: Ints) -> Bytes:
        return self._read(cells).arrows.reshape(np.shape(cells))

    def q_at(self, cells: Ints) -> Floats:
        return self._read(cells).q.reshape(*np.shape(cells), 4)

    def result(self) -> Solution:
        tables = self._read()
        return Solution(
            world=self.world,
            method=self.method,
            settings=self.settings,
            by_state=StateValues(tables.utilities, tables.policy, tables.arrows, tables.q),
            mixed=self._task.policy is not None,
            verdict=self.verdict or Verdict("stopped", "Stopped. The utilities are not final."),
        )


def start_exact(
    world: World,
    previous: ExactRun | None = None,
    policy: PolicyLike | None = None,
    tolerance: float = TOLERANCE.default,
) -> ExactRun:
    """Solve `world` or, given a `policy`, evaluate it.

    `previous`, finished or not, is for a world much like this one, and only saves time. It
    gives its work away, and would start over if it were used again.
    """
    settings = AUTO.checked({"tolerance": tolerance})
    if policy is None:
        return ExactRun(world, AUTO.name, settings, previous)
    settings = {"policy": policy, "evaluation": "exact", **settings}
    return ExactRun(world, "policy-evaluation", settings, previous, policy)


AUTO: Method[PlannerRun] = Method(
    name="auto",
    title="Exact solver",
    kind="planner",
    sentence="Finds the best policy by the fastest route, and proves how close its utilities are.",
    rule="U(s) = maxₐ Σ P(s′|s,a) [r + γ U(s′)]",
    settings=(TOLERANCE,),
    build=ExactRun,
)
