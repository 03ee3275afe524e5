"""How good a policy, an estimate or a single move is, against the exact answer."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from gridlab.core.analysis.endings import find_endings
from gridlab.core.exact.work import OnSlice, Work, complete
from gridlab.core.mdp.results import Solution
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery.run import solution_of
from gridlab.core.support.arrays import Floats
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_integer
from gridlab.core.world.cell import XY
from gridlab.core.world.legacy_policy import Policy, PolicyLike, as_arrows
from gridlab.core.world.world import World


@dataclass(frozen=True, eq=False)
class Quality:
    """A policy's exact worth. The chances and steps are for a whole episode, with no step limit."""

    evaluation: Solution = field(repr=False)
    best: Solution = field(repr=False)
    loss: Floats = field(repr=False)
    """(height, width): the best utility less the policy's; nan on walls and cliffs."""
    start_loss: float
    worst_cell: XY | None
    """Where the loss is largest; None if the policy is a best one."""
    worst_loss: float
    endings: Mapping[XY, float]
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
    world: World, policy: PolicyLike, best: Solution | None = None, on_slice: OnSlice | None = None
) -> Quality:
    """Pass `best` if the world is solved already."""
    arrows = as_arrows(world, policy)
    evaluation, best, loss = complete(_losses(world, Policy(arrows), best), on_slice)
    s = int(np.nan_to_num(loss, posinf=np.inf).argmax())
    worst_cell, worst_loss = (world.xy(s), float(loss.flat[s])) if loss.flat[s] > 0 else (None, 0.0)
    endings = find_endings(world, arrows, on_slice)
    return Quality(evaluation, best, loss, _at_start(world, loss), worst_cell, worst_loss, *endings)


def policy_loss(
    world: World, policy: PolicyLike, best: Solution | None = None, on_slice: OnSlice | None = None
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


def action_cost(best: Solution, at: XY, action: int | None) -> float:
    """U(s) − Q(s, a): what one move gives up in expectation, if the best policy follows it."""
    row, column = divmod(best.world.index(at), best.world.width)
    if action is None or best.policy[row, column] < 0:
        return 0.0
    action = checked_integer("An action", action, 0, 3)
    if best.arrows[row, column] >> action & 1:
        return 0.0
    q = best.q[row, column]
    return float(shortfall(np.fmax.reduce(q), q[action], 0.0))


def _losses(
    world: World, policy: PolicyLike, best: Solution | None
) -> Work[tuple[Solution, Solution, Floats]]:
    if best is not None and not world.same_problem(best.world):
        raise GridlabError("The best solution given is for another world. Solve this one.")
    evaluation = yield from solution_of(start_exact(world, policy=policy))
    best = best or (yield from solution_of(start_exact(world)))
    error = (best.verdict.error or 0.0) + (evaluation.verdict.error or 0.0)
    return evaluation, best, shortfall(best.utilities, evaluation.utilities, error + 1e-12)


def shortfall(best: Floats, earned: Floats, error: float) -> Floats:
    """`best` − `earned`, but 0 between equal infinities and within the solvers' `error`."""
    with np.errstate(invalid="ignore"):
        margin = error * np.where(np.isfinite(best), np.maximum(1.0, np.abs(best)), 0.0)
        return np.where(earned >= best - margin, 0.0, best - earned)


def _at_start(world: World, loss: Floats) -> float:
    return float(loss.flat[world.starts].mean()) if len(world.starts) else math.nan
