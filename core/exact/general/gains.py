"""Discount 1: which utilities are +∞, −∞ or finite, by the sign of the best long-run reward a step.

The robot ends, or settles in a loop. Graph searches decide nearly everything, so that a tiny chance
counts as much as a large one. Numbers are needed only for a loop that both pays and costs, and for
a gamble between gaining and losing loops.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.general.components import Loops, find_loops
from gridlab.core.exact.general.graph import Numbers, can_reach, sure_to_reach
from gridlab.core.exact.general.iteration import equations_of, first_picks, improve, optimise
from gridlab.core.exact.general.loop_gain import SweepsMaker, judge_by_sweeps
from gridlab.core.exact.general.moves import MdpGraph, most_draws, row_rewards
from gridlab.core.exact.general.options import STOP
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.work import Work

_LEAK = 1e-11
"""(1 − γ) U at this 1 − γ brackets a loop's gain."""
_SMALL = 10_000
"""Up to this many nodes, gains are worked out even if only some Q needs them."""
_TINY = 1e-100
"""Stands for a gain whose sign is certain, but whose size was lost in rounding."""


class Fates(NamedTuple):
    """By node."""

    limit: Floats
    """±∞, nan where gains and losses cancel, and 0 where the utility is finite."""
    choice: Numbers
    """An action that earns the limit where that is not finite."""
    moves: Mask
    """Those that keep a finite utility finite."""
    roots: Mask
    """The nodes that best explain a limit: they pay in a gaining loop, or have no way out."""
    free: Loops | None = None
    """The loops that pay nothing, among the finite nodes; None if there are none."""
    gain: Floats | None = None
    """The best long-run reward a step, if it was worked out."""


def all_finite(model: MdpGraph) -> Fates:
    n = len(model.mdp.pattern)
    return Fates(np.zeros(n), model.first_choice(), model.moves, np.zeros(n, bool))


def find_traps(model: MdpGraph) -> Work[tuple[Mask | None, int | None]]:
    """The nodes that cannot be sure to end, and a state with no way out if there are any.

    They are worth −∞ if all loops lose. None in place of them if some of their own steps are free.
    """
    mdp, graph = model
    safe, _ = yield from sure_to_reach(graph, model.moves, model.ends)
    if safe.all():
        return ~safe, None
    own = np.flatnonzero(~safe[graph.owner] & (graph.owner < mdp.n_states))
    if (row_rewards(mdp)[0][model.rows(own)] >= 0).any():
        return None, None
    hopeful = yield from can_reach(graph, model.moves, safe)
    return ~safe, int(hopeful.argmin())


def find_fates(model: MdpGraph, make_sweeps: SweepsMaker) -> Work[Fates]:
    graph, every, choice = model.graph, model.moves, model.first_choice()
    loops = yield from find_loops(graph, every)
    signs = yield from model.reward_signs(loops.moves)
    free = (yield from find_loops(graph, loops.moves & (signs == 0))) if signs.any() else loops
    gaining, doubtful = yield from _judge_loops(model, make_sweeps, loops, free, signs, choice)

    safe, moves = yield from sure_to_reach(graph, every, model.ends | free.inside | gaining)
    # Every move is worth −∞ at a node that is not safe, but some have a chance of getting out.
    choice[~safe] = 0
    shut_in = ~(yield from model.head_for(safe, every, choice))
    rising = yield from model.head_for(gaining, moves, choice)
    hopeful = yield from can_reach(graph, every, gaining | doubtful)
    unknown, gain = hopeful & ~rising, None
    risky = len(safe) <= _SMALL and (graph.has(~moves) & hopeful).any()
    if unknown.any() or risky:
        low, high, gamble = yield from _gamble(model, loops, free, gaining, doubtful)
        np.copyto(choice, gamble, where=(low > 0) | ~safe)
        rising = yield from model.head_for(rising | (low > 0), moves, choice)
        unknown = yield from can_reach(graph, moves, unknown & np.where(safe, high > 0, high >= 0))
        gain = (low + high) / 2
    limit = np.select([rising, unknown, safe], [np.inf, np.nan, 0.0], -np.inf)
    finite = limit == 0
    kept = finite[graph.owner]
    free = Loops(np.where(finite, free.label, -1), free.moves & kept)
    roots = np.where(limit < 0, shut_in, (gaining | doubtful) & graph.has(signs > 0))
    return Fates(limit, choice, moves & kept, roots, free if free.inside.any() else None, gain)


def _judge_loops(
    model: MdpGraph,
    make_sweeps: SweepsMaker,
    loops: Loops,
    free: Loops,
    signs: Ints,
    choice: Numbers,
) -> Work[tuple[Mask, Mask]]:
    """The nodes of the loops that gain, with a `choice` that does, and those that may cancel."""
    graph = model.graph
    paying = loops.having(graph.has(signs > 0))
    if not paying.any():
        return paying, paying
    # A loop gains for certain if part of it pays and never costs.
    costless = yield from find_loops(graph, loops.moves & (signs >= 0))
    pay_here = costless.moves & (signs > 0)
    model.choose_among(pay_here, choice)
    core = yield from model.head_for(graph.has(pay_here), costless.moves, choice)
    mixed = paying & ~loops.having(core)
    proven, losing = yield from judge_by_sweeps(model, make_sweeps, loops, mixed, choice)
    core |= proven
    mixed &= ~(proven | losing)
    if mixed.any():
        # With free loops merged, a best gain of 0 can only come from rewards that cancel.
        low, high, best = yield from _loop_gains(model, loops, mixed, free, choice)
        core |= best & (low > 0)
        mixed &= ~(low > 0) & ~(high < 0)
    gaining = yield from model.head_for(core, loops.moves, choice)
    return gaining, mixed


def _loop_gains(
    model: MdpGraph, loops: Loops, nodes: Mask, merged: Loops | None, choice: Numbers
) -> Work[tuple[Floats, Floats, Mask]]:
    """Bounds on the best gain of the loops that make up `nodes`, and where `choice` earns it."""
    moves = loops.moves & nodes[model.graph.owner]
    options = yield from model.options(moves)
    leader: Ints = np.arange(len(nodes))
    if merged is not None:
        options, leader = options.merging(merged), merged.leaders
    unit = loops.fold(np.maximum, options.owner, options.size, 1e-300)
    units = unit[options.owner]
    options = options._replace(reward=options.reward / units, size=options.size / units)
    equations = yield from equations_of(options, model.leak(_LEAK))
    # Begin by making for the states that pay best. A large loop's gain is found only roughly.
    reward = np.where(options.owner < model.mdp.n_states, options.reward, -np.inf)
    richest = loops.fold(np.maximum, options.owner, reward, -np.inf)
    paying = model.graph.has(options.move[reward == richest[options.owner]])
    heading = model.first_choice()
    yield from model.head_for(paying, moves, heading)
    picks = first_picks(options, model.chosen(heading)[options.move])
    nodes_ahead = (1 + most_draws(model.mdp)) / _LEAK
    tolerance, enough = (1e-2, 1e-4) if len(nodes) > _SMALL else (1e-6, 0.0)
    solved = yield from optimise(equations, picks, tolerance, lambda _, r: r * nodes_ahead, enough)
    yield from model.follow(options.move[solved.picked], merged, choice)
    # The gain of a closed class is an average of its (1 − γ) U, and no policy's exceeds them all.
    inside = np.flatnonzero(nodes)
    error = np.where(loops.having(solved.unproven), np.inf, solved.error)[leader]
    u = solved.u[leader]
    high = loops.fold(np.maximum, inside, (u + error)[inside], -np.inf)
    classes = yield from find_loops(model.graph, model.only(choice, moves))
    closed = np.flatnonzero(classes.inside)
    floor = classes.fold(np.minimum, closed, (u - solved.error[leader])[closed], np.inf)
    low = loops.fold(np.maximum, closed, floor[closed], -np.inf)
    best = classes.inside & (floor == low)
    return _LEAK * unit * low, _LEAK * unit * np.minimum(high, 1 / _LEAK), best


def _gamble(
    model: MdpGraph, loops: Loops, free: Loops, gaining: Mask, doubtful: Mask
) -> Work[tuple[Floats, Floats, Numbers]]:
    """Bounds on every node's best gain, over all loops to settle in, and actions that earn it."""
    choice = model.first_choice()
    low, high, best = yield from _loop_gains(model, loops, loops.inside, None, choice)
    yield from model.head_for(best, loops.moves, choice)
    # What is known for certain overrides the numbers.
    idle = loops.having(free.inside) & ~gaining
    low = np.where(idle, 0.0, np.where(gaining, np.maximum(low, 0.0), low))
    high = np.where(gaining | doubtful, np.maximum(high, _TINY), np.where(idle, 0.0, high))
    high = np.where(gaining | doubtful | idle, high, np.minimum(high, -_TINY))
    low, high = np.where(loops.inside, (low, high), 0.0)
    unpaid, bounds = (yield from model.options(model.moves)), []
    unpaid = unpaid.paying(np.zeros_like(unpaid.reward))
    # Widened by far more than the sums below can round.
    for gain in (high + 1e-9 * np.abs(high), low - 1e-9 * np.abs(low)):
        options = unpaid.with_stops(loops.inside, gain, model.mdp.n_states).merging(loops)
        equations = yield from equations_of(options, model.leak(0.0))
        picked = first_picks(options, options.move == STOP)
        picked, sums, *_ = yield from improve(equations, picked, np.zeros_like(options.reward))
        bounds.append(sums[loops.leaders, 0])
    yield from model.follow(options.move[picked], loops, choice)
    return bounds[1], bounds[0], choice
