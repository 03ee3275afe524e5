"""Solves for the finite utilities by policy iteration, wherever sweeps cannot."""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.general.components import Loops
from gridlab.core.exact.general.gains import Fates
from gridlab.core.exact.general.graph import Numbers, can_reach
from gridlab.core.exact.general.iteration import equations_of, first_picks, improve, optimise
from gridlab.core.exact.general.moves import MdpGraph, most_draws
from gridlab.core.exact.general.options import STOP, Options
from gridlab.core.exact.general.plateaus import optimise_over_plateaus
from gridlab.core.exact.sweeps.horizon import Horizon
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.work import Work

_SMALL = 5000
"""Up to this many nodes, ties among free moves are broken as a discount just below 1 would."""


class Finite(NamedTuple):
    u: Floats
    """By node; nan where the tolerance cannot be met."""
    best: Ints
    """The moves that earn it."""
    error: float


def solve_finite(
    model: MdpGraph, fates: Fates, horizon: Horizon, tolerance: float, hint: Ints | None
) -> Work[Finite]:
    """`hint` has a promising action for each state."""
    mdp, free, choice, ending = model.mdp, fates.free, model.first_choice(), model.ends
    leader: Ints = np.arange(len(choice))
    options = yield from model.options(fates.moves & ~free.moves if free else fates.moves)
    if free:
        # A loop that pays nothing is one node, where the robot may also stay for ever.
        options = options.with_stops(free.label == leader, 0.0, mdp.n_states).merging(free)
        leader, ending = free.leaders, ending | free.inside
    if mdp.n_actions > 1:
        yield from _first_choice(model, fates.moves, ending, hint, choice)
    chosen = model.chosen(choice)[options.move] & ~ending[options.owner]
    picks = first_picks(options, (options.move == STOP) | chosen)
    equations = yield from equations_of(options, model.leak(1 - mdp.gamma))
    costless = mdp.n_actions > 1 and mdp.gamma == 1 and not horizon.cost
    if costless:
        solved = yield from optimise_over_plateaus(equations, picks, tolerance)
    else:
        nodes = 1 + most_draws(mdp)  # in a step, each with a residual of its own
        solved = yield from optimise(
            equations, picks, tolerance, lambda u, r: horizon.error(u, nodes * r)
        )

    u = solved.u[leader]
    with np.errstate(invalid="ignore"):
        error = solved.error[leader] / np.maximum(1.0, np.abs(u))
    unproven = yield from can_reach(model.graph, fates.moves, solved.unproven[leader])
    u[unproven | ~(error <= tolerance)] = np.nan
    solved.tied[solved.picked] = True
    best: Ints = options.move[solved.tied & (options.move != STOP)]
    if mdp.n_actions == 1:
        best = np.flatnonzero(fates.moves)
    elif costless:
        best = yield from _moves_that_arrive(model, free, best, options.where(solved.picked), u)
    return Finite(u, best, float(error.max(initial=0.0, where=np.isfinite(u))))


def _first_choice(
    model: MdpGraph, moves: Mask, ending: Mask, hint: Ints | None, choice: Numbers
) -> Work[None]:
    """Follow the hint as far as that makes a policy that ends."""
    if hint is not None:
        choice[: len(hint)] = np.maximum(hint, 0)
        if model.mdp.gamma < 1:
            return
        ending = yield from can_reach(model.graph, model.only(choice, moves), ending)
    yield from model.head_for(ending, moves, choice)


def _moves_that_arrive(
    model: MdpGraph, free: Loops | None, tied: Ints, picked: Options, u: Floats
) -> Work[Ints]:
    choice, owner = model.first_choice(), model.graph.owner
    inner, stays = ~model.moves, np.zeros(len(u), bool)
    if free:
        inner, stays = free.moves, free.inside & (u <= 0)
        model.choose_among(inner, choice)
    yield from model.follow(picked.move[~stays[picked.owner]], free, choice)
    chosen = model.chosen(choice)
    if len(u) > _SMALL or np.isnan(u).any():
        return np.flatnonzero(chosen)

    # Free moves all tie, yet some lead nowhere. Just below discount 1, each step of waiting for a
    # utility U costs (1 − γ) U: so among the ties, find those that collect the least of it.
    ties = inner.copy()
    ties[tied] = True
    waiting = yield from model.options(ties & ~stays[owner])
    cost = np.where(waiting.owner < model.mdp.n_states, u[waiting.owner], 0.0)
    equations = yield from equations_of(waiting.paying(-cost), model.leak(0.0))
    picks = first_picks(waiting, chosen[waiting.move])
    picks, sums, advantage, _ = yield from improve(equations, picks, np.zeros(len(cost)))
    # Over a wait of a million steps, the rounding that made moves tie could add up.
    if not np.all(sums[:, 1] <= 1e6 * np.abs(cost).max(initial=0.0)):
        return np.flatnonzero(chosen)
    soonest = advantage >= -1e-12 * sums[waiting.owner, 1]
    soonest[picks] = True
    return np.concatenate([waiting.move[soonest], np.flatnonzero(inner & stays[owner])])
