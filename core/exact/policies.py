"""Policies by name, "best" among them."""

from gridlab.core.mdp.policy import Policy, PolicyLike, checked_policy
from gridlab.core.mdp.problem import Problem


def as_policy(problem: Problem, policy: PolicyLike) -> Policy:
    """`checked_policy`, which also knows "best"."""
    if isinstance(policy, str) and policy == "best":
        from gridlab.core.api import solve

        policy = solve(problem)  # type: ignore[arg-type]
    return checked_policy(problem, policy)
