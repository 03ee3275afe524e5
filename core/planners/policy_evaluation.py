"""Policy evaluation (Sutton and Barto, section 4.1): the utilities of a fixed policy."""

from dataclasses import replace

from gridlab.core.mdp.backup import action_value
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.policy import Policy, PolicyTable
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import Mdp, action_count
from gridlab.core.planners.auto import ExactRun
from gridlab.core.planners.machinery.operators import Operators, Steps, Swept
from gridlab.core.planners.machinery.options import SWEEPING, TOLERANCE
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.planners.machinery.sweeping import Order, sweep
from gridlab.core.planners.machinery.textbook import TextbookRun
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.support.settings import Choice, PolicySetting, Settings


@helper
def expected_update(mdp: Mdp, u: Floats, s: int, policy: PolicyTable) -> float:
    """U(s) ← Σₐ π(a|s) Q(s, a): the Bellman update without its max."""
    value, pi = 0.0, policy.chances[policy.row[s]]
    for a in range(action_count(mdp, s)):
        if pi[a] > 0:
            value += pi[a] * action_value(mdp, u, s, a)
    return value


@kernel
def policy_sweep(mdp: Mdp, order: Order, policy: PolicyTable, u: Floats, u_new: Floats) -> float:
    return sweep(expected_update, mdp, order, policy, u, u_new)


def policy_evaluation(operators: Operators, u: Floats, policy: Policy) -> Steps:
    """Repeat the update in every state. The run stops it once δ, the largest change, is small."""
    while True:
        u, delta = operators.sweep(policy_sweep, u, policy, standard=True)
        yield Swept(u, delta)


def is_exact(settings: Settings) -> bool:
    """Whether they ask for exact evaluation. Only sweeps can be stopped part of the way."""
    stops = settings.get("sweeps"), settings.get("theta")
    return settings.get("evaluation") == "exact" and stops == (None, None)


def _start(problem: Problem, method: str, settings: Settings) -> PlannerRun:
    if is_exact(settings):
        return ExactRun(problem, method, settings, policy=settings["policy"])
    return TextbookRun(problem, method, settings, policy_evaluation, optimises=False)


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
        *(replace(s, only_with=("evaluation", "sweeps")) for s in SWEEPING),
        TOLERANCE,
    ),
    build=_start,
)
