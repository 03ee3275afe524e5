"""Policy iteration (Howard 1960; Russell and Norvig, section 17.3; Sutton and Barto, 4.3)."""

from gridlab.core.mdp.method import Method
from gridlab.core.mdp.policy import Policy
from gridlab.core.planners.machinery.operators import Evaluated, Improved, Operators, Steps
from gridlab.core.planners.machinery.options import FIRST_POLICY, SWEEPS, TOLERANCE
from gridlab.core.planners.machinery.textbook import textbook
from gridlab.core.support.arrays import Floats


def policy_iteration(operators: Operators, u: Floats, policy: Policy) -> Steps:
    """Evaluate and improve until no action changes."""
    while True:
        u = yield from operators.evaluate(policy)
        yield Evaluated(u)
        policy, changed, gap = operators.improve(u, policy)
        yield Improved(policy, changed, gap)
        if not changed.any():
            return


POLICY_ITERATION = Method(
    name="policy-iteration",
    title="Policy iteration",
    kind="planner",
    sentence="Works out what its policy is worth, turns each arrow to the best action, and "
    "repeats until no arrow changes.",
    rule="U ← utilities of π\nπ(s) ← argmaxₐ Σ P(s′|s,a) [r + γ U(s′)]",
    settings=(FIRST_POLICY, SWEEPS, TOLERANCE),
    build=textbook(policy_iteration),
)
