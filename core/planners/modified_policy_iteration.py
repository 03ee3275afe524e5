"""Modified policy iteration (Puterman and Shin 1978): a few sweeps stand in for an evaluation."""

from gridlab.core.mdp.method import Method
from gridlab.core.mdp.policy import Policy
from gridlab.core.planners.machinery.operators import Improved, Operators, Steps, Swept
from gridlab.core.planners.machinery.options import FIRST_POLICY, SWEEPING, TOLERANCE
from gridlab.core.planners.machinery.textbook import textbook
from gridlab.core.planners.policy_evaluation import policy_sweep
from gridlab.core.support.arrays import Floats
from gridlab.core.support.settings import Number


def modified_policy_iteration(operators: Operators, u: Floats, policy: Policy) -> Steps:
    """Sweep the policy's update k times, improve the policy, and repeat."""
    k = operators.settings["evaluation_sweeps"]
    while True:
        for i in range(k):
            u, delta = operators.sweep(policy_sweep, u, policy, standard=True)
            yield Swept(u, delta, f"evaluation sweep {i + 1} of {k}")
        policy, changed, gap = operators.improve(u, policy)
        yield Improved(policy, changed, gap)


MODIFIED_POLICY_ITERATION = Method(
    name="modified-policy-iteration",
    title="Modified policy iteration",
    kind="planner",
    sentence="Policy iteration that only estimates each policy's utilities, with a few sweeps.",
    rule="k times: U(s) ← Σ P(s′|s,π(s)) [r + γ U(s′)]\nthen π(s) ← argmaxₐ Q(s,a)",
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
        *SWEEPING,
        TOLERANCE,
    ),
    build=textbook(modified_policy_iteration),
)
