"""How good a policy, an estimate or a single move is, against the exact answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gridlab.core.analysis.endings import find_endings
from gridlab.core.exact.policies import as_policy
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.mdp.results import Solution
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery.run import solution_of
from gridlab.core.support.arrays import Floats
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.work import OnSlice, Work, complete


@dataclass(frozen=True, eq=False)
class Quality:
    """A policy's exact worth. The chances and steps are for a whole episode, with no step limit."""

    evaluation: Solution = field(repr=False)
    best: Solution = field(repr=False)
    loss: Floats = field(repr=False)
    """(height, width): the best utility less the policy's; nan on walls and cliffs."""
    start_loss: float
    worst_cell: Any
    """Where the loss is largest; None if the policy is a best one."""
    worst_loss: float
    endings: Mapping[Any, float]
    """The chance of each terminal that can be reached, likeliest first."""
    never_ends: float
    steps: float
    """Expected, an exit included; ∞ if the episode may never end."""

    @property
    def utilities(self) -> Floats:
        return self.evaluation.utilities

    @property
    def start_utility(self) -> float:
        return self.evaluation.start_utility


def policy_quality(
    world: Problem,
    policy: PolicyLike,
    best: Solution | None = None,
    on_slice: OnSlice | None = None,
) -> Quality:
    """Pass `best` if the world is solved already."""
    followed, layout = as_policy(checked_problem(world), policy), world.layout
    evaluation, best, loss = complete(_losses(world, followed, best), on_slice)
    s = int(np.nan_to_num(loss, posinf=np.inf).argmax())
    worst_cell, worst_loss = (layout.name(s), float(loss[s])) if loss[s] > 0 else (None, 0.0)
    endings = find_endings(world, followed, on_slice)
    losses = layout.arrange(loss), _at_start(world, loss), worst_cell, worst_loss
    return Quality(evaluation, best, *losses, *endings)


def policy_loss(
    world: Problem,
    policy: PolicyLike,
    best: Solution | None = None,
    on_slice: OnSlice | None = None,
) -> float:
    """The expected return that an episode gives up by following `policy`, from 0 to ∞."""
    return _at_start(world, complete(_losses(world, policy, best), on_slice)[2])


def largest_error(estimates: Floats, exact: Floats) -> float:
    """The largest |estimate − exact|, for utilities or Q-values.

    Cells that are really ±∞ are left out, since no estimate comes nearer to them; so is nan. With
    no estimate at all, as from an agent that keeps none, the error is nan.
    """
    if np.shape(estimates) != np.shape(exact):
        raise GridlabError(
            f"The estimates have shape {np.shape(estimates)}, the exact values {np.shape(exact)}."
        )
    with np.errstate(invalid="ignore"):
        errors = np.abs(np.subtract(estimates, exact))
    finite = np.isfinite(exact)
    if not finite.any():
        return 0.0
    return float(np.fmax.reduce(errors, axis=None, initial=np.nan, where=finite))


def action_cost(best: Solution, at: Any, action: int | str | None) -> float:
    """U(s) − Q(s, a): what one move gives up in expectation, if the best policy follows it."""
    layout, (_, policy, arrows, q, *_) = best.world.layout, best.by_state
    s = layout.state(at)
    if action is None or policy[s] < 0 or q is None:
        return 0.0
    a = layout.action(s, action)
    return 0.0 if int(arrows[s]) >> a & 1 else float(shortfall(np.fmax.reduce(q[s]), q[s, a], 0.0))


def _losses(
    world: Problem, policy: PolicyLike, best: Solution | None
) -> Work[tuple[Solution, Solution, Floats]]:
    if best is not None and not world.same_problem(best.world):
        raise GridlabError("The best solution given is for another world. Solve this one.")
    evaluation = yield from solution_of(start_exact(world, policy=policy))
    best = best or (yield from solution_of(start_exact(world)))
    error = (best.verdict.error or 0.0) + (evaluation.verdict.error or 0.0)
    loss = shortfall(best.by_state.utilities, evaluation.by_state.utilities, error + 1e-12)
    return evaluation, best, loss


def shortfall(best: Floats, earned: Floats, error: float) -> Floats:
    """`best` − `earned`, but 0 between equal infinities and within the solvers' `error`."""
    with np.errstate(invalid="ignore"):
        margin = error * np.where(np.isfinite(best), np.maximum(1.0, np.abs(best)), 0.0)
        return np.where(earned >= best - margin, 0.0, best - earned)


def _at_start(world: Problem, loss: Floats) -> float:
    mdp = world.mdp
    return float(loss[mdp.starts] @ mdp.start_chances) if len(mdp.starts) else math.nan
