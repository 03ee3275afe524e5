"""Exact solving for those who compare action values, and want all the digits they can get."""

from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Solution
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery.run import solution_of
from gridlab.core.support.work import Work


def solve_finely(
    world: Problem, policy: PolicyLike | None, wanted: float, needed: float
) -> Work[Solution]:
    """Within the tolerance `wanted` or, if floating point cannot prove that, within `needed`."""
    solution = yield from solution_of(start_exact(world, None, policy, wanted))
    if solution.verdict.status == "imprecise" and wanted < needed:
        return (yield from solution_of(start_exact(world, None, policy, needed)))
    return solution
