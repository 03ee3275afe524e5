"""Solves for the finite utilities by policy iteration, wherever sweeps cannot."""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.certificate import Horizon
from gridlab.core.exact.gains import Fates
from gridlab.core.exact.graph import Loops, can_reach
from gridlab.core.exact.iteration import Problem, first_picks, improve, optimise
from gridlab.core.exact.model import STOP, Model, Options, any_move, leaders, merge
from gridlab.core.exact.plateaus import optimise_over_plateaus
from gridlab.core.exact.work import Work
from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask

_SMALL = 5000
"""Up to this many states, ties among free moves are broken as a discount just below 1 would."""


class Finite(NamedTuple):
    """By state."""

    u: Floats
    """nan where the tolerance cannot be met."""
    arrows: Bytes
    error: float


def solve_equations(
    model: Model, fates: Fates, horizon: Horizon, hint: Ints | None
) -> Work[Finite]:
    """`hint` has a promising action for each cell."""
    task, free, choice = model.task, fates.free, np.zeros(len(model.moves), np.uint8)
    leader: Ints = np.arange(len(choice))
    ending = model.end
    if free:
        # A loop that pays nothing is one state, where the robot may also stay for ever.
        leader, ending = leaders(free), ending | free.inside
        stops = model.stops(free.inside & (leader == np.arange(len(leader))), 0.0)
        options = merge(model.options(fates.moves * (free.moves == 0)).joined(stops), free)
    else:
        options = model.options(fates.moves)
    if task.policy is None:
        yield from _first_choice(model, fates.moves, ending, hint, choice)
    preferred = (options.move == STOP) | (model.is_chosen(options, choice) & ~ending[options.owner])
    problem = Problem(options, model.leak(1 - task.world.discount), model.places)
    picks = first_picks(options, preferred)
    costless = task.policy is None and task.world.discount == 1 and not horizon.cost
    if costless:
        solved = yield from optimise_over_plateaus(problem, picks, model.cells + 1, task.tolerance)
    else:
        solved = yield from optimise(problem, picks, task.tolerance, horizon.error)

    u = solved.u[leader]
    with np.errstate(invalid="ignore"):
        error = solved.error[leader] / np.maximum(1.0, np.abs(u))
    unproven = yield from can_reach(model.graph, fates.moves, solved.unproven[leader])
    u[unproven | ~(error <= task.tolerance)] = np.nan
    tied = solved.tied & (options.move != STOP)
    tied[solved.picked] = options.move[solved.picked] != STOP
    arrows = _as_arrows(model, options.move[tied])
    if costless:
        arrows = yield from _arrows_that_arrive(
            model, free, options.where(tied), options.where(solved.picked), u
        )
    return Finite(u, arrows, float(error.max(initial=0.0, where=np.isfinite(u))))


def _first_choice(
    model: Model, moves: Bytes, ending: Mask, hint: Ints | None, choice: Bytes
) -> Work[None]:
    """Follow the hint as far as that makes a policy that ends."""
    if hint is not None:
        choice[: model.cells] = np.maximum(hint, 0)
        if model.mdp.gamma < 1:
            return
        ending = yield from can_reach(model.graph, model.only(choice, moves), ending)
    yield from can_reach(model.graph, moves, ending, choice)


def _arrows_that_arrive(
    model: Model, free: Loops | None, tied: Options, picked: Options, u: Floats
) -> Work[Bytes]:
    choice, inner = np.zeros(len(u), np.uint8), np.zeros_like(model.moves)
    stays = np.zeros(len(u), bool)
    if free:
        inner, stays = free.moves, free.inside & (u <= 0)
        any_move(inner, choice)
    yield from model.follow(picked.move[~stays[picked.owner]], free, choice)
    single = (1 << choice).astype(np.uint8)
    if len(u) > _SMALL or np.isnan(u).any():
        return single

    # Free moves all tie, yet some lead nowhere. Just below discount 1, each step of waiting for a
    # utility U costs (1 − γ) U: so among the ties, find those that collect the least of it.
    ties = inner * ~stays[:, None]
    moves = tied.move[~stays[tied.owner]]
    ties.ravel()[moves] = model.moves.ravel()[moves]
    waiting = model.options(ties)
    cost = np.where(waiting.owner < model.cells, u[waiting.owner], 0.0)
    waiting = waiting._replace(reward=-cost, size=np.abs(cost))
    picks = first_picks(waiting, model.is_chosen(waiting, choice))
    problem = Problem(waiting, model.leak(0.0), model.places)
    picks, sums, advantage, _ = yield from improve(problem, picks, np.zeros(len(cost)))
    # Over a very long wait, the rounding that made moves tie would add up.
    if not np.all(sums[:, 1] <= 1e6 * np.abs(cost).max(initial=0.0)):
        return single
    soonest = advantage >= -1e-12 * sums[waiting.owner, 1]
    soonest[picks] = True
    staying = np.flatnonzero(inner * stays[:, None])
    return _as_arrows(model, np.concatenate([waiting.move[soonest], staying]))


def _as_arrows(model: Model, moves: Ints) -> Bytes:
    taken = np.zeros(model.moves.shape, bool)
    taken.ravel()[moves] = True
    return np.packbits(taken, axis=1, bitorder="little")[:, 0]
