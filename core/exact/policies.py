"""Policies by name, "best" among them."""

from gridlab.core.exact.solver import Solver
from gridlab.core.exact.task import Task
from gridlab.core.mdp.policy import Policy, PolicyLike, checked_policy
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.work import complete


def as_policy(problem: Problem, policy: PolicyLike) -> Policy:
    """`checked_policy`, which also knows "best"."""
    if isinstance(policy, str) and policy == "best":
        task = Task(problem.mdp, None, board=problem.layout.size)
        policy = complete(Solver(task).solve()).read(None).policy
    return checked_policy(problem, policy)
