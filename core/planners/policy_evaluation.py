"""Policy evaluation: the utilities of a fixed policy, by sweeps or exactly."""

from dataclasses import replace

from gridlab.core.mdp.method import Method
from gridlab.core.planners.auto import ExactRun
from gridlab.core.planners.machinery.options import INITIAL, SWEEPS, TOLERANCE, UPDATE
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.planners.machinery.sweeping import Route, sweep
from gridlab.core.planners.machinery.textbook import TextbookRun
from gridlab.core.support.arrays import Bytes, Floats
from gridlab.core.support.kernels import kernel
from gridlab.core.support.settings import Choice, PolicySetting, Settings
from gridlab.core.world.legacy_backup import mean_over
from gridlab.core.world.world import World


@kernel
def policy_sweep(route: Route, arrows: Bytes, u: Floats, u_new: Floats) -> float:
    """U(s) ← the mean of Q(s, a) over the cell's arrows: the Bellman update without its max."""
    return sweep(mean_over, route, arrows, u, u_new)


class PolicyEvaluation(TextbookRun):
    optimises = False

    def step(self) -> None:
        delta = self.sweep(policy_sweep)
        self.report("swept every cell", delta, gap=self.mdp.gamma * delta, settled=delta == 0)


def is_exact(settings: Settings) -> bool:
    """Whether they ask for exact evaluation. Only sweeps can be stopped after k of them."""
    return settings.get("evaluation") == "exact" and settings["sweeps"] is None


def _start(world: World, method: str, settings: Settings) -> PlannerRun:
    if is_exact(settings):
        return ExactRun(world, method, settings, policy=settings["policy"])
    return PolicyEvaluation(world, method, settings)


POLICY_EVALUATION: Method[PlannerRun] = Method(
    name="policy-evaluation",
    title="Policy evaluation",
    kind="planner",
    sentence="Finds what each cell is worth to a robot that follows a given policy.",
    rule="U(s) ← Σₐ π(a|s) Σ P(s′|s,a) [r + γ U(s′)]",
    settings=(
        PolicySetting("policy", "Policy", "The policy to evaluate.", "random"),
        Choice(
            "evaluation",
            "Evaluation",
            "Approach the utilities sweep by sweep, or solve the policy's equations at once.",
            "sweeps",
            options={"sweeps": "Sweep by sweep", "exact": "Exact"},
        ),
        *(replace(s, only_with=("evaluation", "sweeps")) for s in (UPDATE, SWEEPS, INITIAL)),
        TOLERANCE,
    ),
    build=_start,
)
