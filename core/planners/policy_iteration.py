"""Policy iteration (Howard 1960): evaluate the policy exactly, improve it, and repeat."""

import hashlib

import numpy as np

from gridlab.core.exact.work import Work
from gridlab.core.mdp.method import Method
from gridlab.core.planners.machinery.fine import solve_finely
from gridlab.core.planners.machinery.improvement import ImprovingRun
from gridlab.core.planners.machinery.options import FIRST_POLICY, SWEEPS, TOLERANCE
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.support.numbers import counted
from gridlab.core.support.settings import Settings
from gridlab.core.world.legacy_policy import Policy
from gridlab.core.world.world import World

FINEST = 1e-10
"""The least error that an evaluation is asked to prove."""


class PolicyIteration(ImprovingRun):
    sweeps_a_step = 25

    def __init__(self, world: World, method: str, settings: Settings) -> None:
        super().__init__(world, method, settings)
        # A gain passed over as a tie is missed again at every step of the robot's future.
        self._slack = settings["tolerance"] * (1 - world.discount or 1e-3) / 4
        self._tie = self._slack
        self._creeping = False
        """On a large world the last hundred improvements may each gain next to nothing."""
        self._tried: set[tuple[int, bytes]] = set()

    def step(self) -> None:
        if self.evaluated:
            self._improve()
        else:
            self.defer(PolicyIteration._evaluate)

    def _evaluate(self) -> Work[None]:
        """Solve the policy's equations."""
        self.activity = "evaluating the policy"
        policy = Policy(self.arrows.reshape(self.world.shape))
        wanted, needed = max(self._slack / 4, FINEST), self.settings["tolerance"]
        evaluation = yield from solve_finely(self.world, policy, min(wanted, needed), needed)
        self._tie = max(self._slack, 2 * (evaluation.verdict.error or 0.0))
        before = self.u
        self.adopt(evaluation.utilities)
        with np.errstate(invalid="ignore"):
            change = np.abs(self.u - before)[:-2]
            moved = change > needed * np.maximum(1.0, np.abs(before[:-2]))
        self._creeping = self.improvements > 0 and not moved.any()
        self.report("evaluated the policy", float(change.max(initial=0, where=np.isfinite(change))))

    def _improve(self) -> None:
        self._tried.add(self._fingerprint())
        activity, gap = self.improve(self._tie)
        # Among infinite utilities a policy can come back after others, and must not go round.
        if self._fingerprint() in self._tried:
            self.report(activity, None, gap, settled=True)
        else:
            self.report(activity, None, look=self._creeping)

    def _fingerprint(self) -> tuple[int, bytes]:
        return self.restarts, hashlib.sha256(self.arrows.data).digest()

    def effort(self) -> str:
        return counted(self.improvements, "improvement")


POLICY_ITERATION: Method[PlannerRun] = Method(
    name="policy-iteration",
    title="Policy iteration",
    kind="planner",
    sentence="Works out what its policy is worth, turns each arrow to the best action, and "
    "repeats until no arrow changes.",
    rule="U ← utilities of π;  π(s) ← argmaxₐ Σ P(s′|s,a) [r + γ U(s′)]",
    settings=(FIRST_POLICY, SWEEPS, TOLERANCE),
    build=PolicyIteration,
)
