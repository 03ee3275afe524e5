"""The exact solver as a planner: the fastest way to the best policy, or to a policy's utilities."""

from __future__ import annotations

import numpy as np

from gridlab.core.exact.policies import as_policy
from gridlab.core.exact.solver import Solver
from gridlab.core.exact.sweeps.base import Sweeps
from gridlab.core.exact.task import ExactAnswer, Task
from gridlab.core.exact.verdict import verdict_on
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.policy import Arrows, PolicyLike, all_arrows, first_actions, unpack_arrows
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Solution, StateValues, Verdict
from gridlab.core.mdp.tables import ABSENT, roles
from gridlab.core.planners.machinery.options import TOLERANCE
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.settings import Settings


class ExactRun(PlannerRun):
    """Solves `world` or, given a `policy`, evaluates it. A step is a short slice of work."""

    def __init__(
        self,
        world: Problem,
        method: str,
        settings: Settings,
        previous: ExactRun | None = None,
        policy: PolicyLike | None = None,
    ) -> None:
        super().__init__(world, method, settings)
        checked = None if policy is None else as_policy(world, policy)
        self._task = Task(world.mdp, checked, settings["tolerance"], world.layout.size)
        self._begin(previous._hand_over() if previous and policy is None else None)

    def _begin(self, earlier: Sweeps | None) -> None:
        self._solver, self._earlier = Solver(self._task), earlier
        self._work = self._solver.solve(earlier)
        self._answer: ExactAnswer | None = None

    def _hand_over(self) -> Sweeps | None:
        """Give away the utilities in hand. Should this run be used again, it starts over."""
        solver = self._solver
        sweeps = self._earlier or (solver.sweeps if solver.reusable else None)
        if sweeps is None or self._task.policy is not None:
            return None
        self._work.close()
        self._begin(None)
        return sweeps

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
            self.verdict = verdict_on(self._task, done.value, self.world.layout)

    def _read(self, states: Ints | None = None) -> StateValues:
        while self.verdict and not self._answer:
            self._step()
        if source := self._answer or self._solver.sweeps:
            return source.read(states)
        mdp, policy = self._task.mdp, self._task.policy
        states = np.arange(mdp.n_states) if states is None else states
        arrows = all_arrows(mdp, states)
        q = np.where(unpack_arrows(arrows, mdp.n_actions), 0.0, np.nan)
        arrows = arrows if policy is None else policy.arrows[states]
        utilities = np.where(roles(mdp, states) == ABSENT, np.nan, 0.0)
        return StateValues(utilities, first_actions(arrows), arrows, q)

    def utilities_at(self, states: Ints) -> Floats:
        return self._read(np.ravel(states)).utilities.reshape(np.shape(states))

    def arrows_at(self, states: Ints) -> Arrows:
        return self._read(np.ravel(states)).arrows.reshape(np.shape(states))

    def q_at(self, states: Ints) -> Floats:
        q = self._read(np.ravel(states)).q
        assert q is not None
        return q.reshape(*np.shape(states), self._task.mdp.n_actions)

    def chances_at(self, states: Ints) -> Floats | None:
        policy = self._task.policy
        if policy is None or policy.chances is None:
            return None
        return np.where(policy.arrows[states][..., None] != 0, policy.chances[states], np.nan)

    def state_values(self) -> StateValues:
        policy = self._task.policy
        return self._read() if policy is None or policy.chances is None else super().state_values()

    def result(self) -> Solution:
        return Solution(
            world=self.world,
            method=self.method,
            settings=self.settings,
            by_state=self.state_values(),
            mixed=self._task.policy is not None,
            verdict=self.verdict or Verdict("stopped", "Stopped. The utilities are not final."),
        )


def start_exact(
    world: Problem,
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
