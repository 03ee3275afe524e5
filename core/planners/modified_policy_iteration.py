"""Modified policy iteration (Puterman and Shin 1978): a few sweeps stand in for an evaluation."""

from gridlab.core.mdp.method import Method
from gridlab.core.planners.machinery.improvement import ImprovingRun
from gridlab.core.planners.machinery.options import FIRST_POLICY, INITIAL, SWEEPS, TOLERANCE, UPDATE
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.planners.policy_evaluation import policy_sweep
from gridlab.core.support.numbers import counted
from gridlab.core.support.settings import Number

TIE = 1e-14


class ModifiedPolicyIteration(ImprovingRun):
    _done = 0
    """Sweeps since the last improvement."""

    def step(self) -> None:
        k = self.settings["evaluation_sweeps"]
        if not self.evaluated:
            self._done += 1
            self.changed[:], self.evaluated = False, self._done == k
            self.report(f"evaluation sweep {self._done} of {k}", self.sweep(policy_sweep))
        else:
            self._done = 0
            activity, gap = self.improve(TIE)
            settled = self.residual == 0 and not self.changed.any()
            self.report(activity, None, gap, settled)

    def effort(self) -> str:
        sweeps = counted(self.sweeps - self.improvements - self.restarts, "sweep")
        return f"{sweeps} and {counted(self.improvements, 'improvement')}"


MODIFIED_POLICY_ITERATION: Method[PlannerRun] = Method(
    name="modified-policy-iteration",
    title="Modified policy iteration",
    kind="planner",
    sentence="Policy iteration that only estimates each policy's utilities, with a few sweeps.",
    rule="k times: U(s) ← Σ P(s′|s,π(s)) [r + γ U(s′)];  then π(s) ← argmaxₐ Q(s,a)",
    settings=(
        Number(
            "evaluation_sweeps",
            "Sweeps a policy (k)",
            "How many evaluation sweeps come before each improvement.",
            5,
            low=1,
            high=1000,
            whole=True,
            slider=(1, 30),
        ),
        FIRST_POLICY,
        UPDATE,
        SWEEPS,
        INITIAL,
        TOLERANCE,
    ),
    build=ModifiedPolicyIteration,
)
