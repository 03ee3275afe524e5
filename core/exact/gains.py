"""Discount 1: which utilities are +∞, −∞ or finite, by the sign of the best long-run reward a step.

The robot ends, or settles in a loop. Graph searches decide nearly everything, so that a tiny chance
counts as much as a large one. Numbers are needed only for a loop that both pays and costs, and for
a gamble between gaining and losing loops.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.graph import Loops, can_reach, find_loops, has_move, sure_to_reach
from gridlab.core.exact.iteration import Problem, first_picks, improve, optimise
from gridlab.core.exact.model import STOP, Model, any_move, leaders, merge
from gridlab.core.exact.witness import judge_by_sweeps
from gridlab.core.exact.work import Work
from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask

_LEAK = 1e-11
"""(1 − γ) U at this 1 − γ brackets a loop's gain."""
_SMALL = 10_000
"""Up to this many states, gains are worked out even if only some Q needs them."""


class Fates(NamedTuple):
    limit: Floats
    """±∞, nan where gains and losses cancel, and 0 where the utility is finite."""
    choice: Bytes
    """A move that earns the limit where that is not finite."""
    moves: Bytes
    """The moves that keep a finite utility finite."""
    roots: Mask
    """The states that best explain a limit: they pay in a gaining loop, or have no way out."""
    free: Loops | None = None
    """The loops that pay nothing, among the finite states; None if there are none."""
    gain: Floats | None = None
    """The best long-run reward a step, if it was worked out."""


def all_finite(model: Model) -> Fates:
    n = len(model.moves)
    return Fates(np.zeros(n), np.zeros(n, np.uint8), model.moves, np.zeros(n, bool))


def find_traps(model: Model) -> Work[tuple[Mask | None, int | None]]:
    """The cells that cannot be sure to end, and one with no way out if there are any.

    They are worth −∞ if all loops lose. None in place of them if some of their own steps are free.
    """
    safe, _ = yield from sure_to_reach(model.graph, model.moves, model.end)
    lost = ~safe[: model.cells]
    if not lost.any():
        return lost, None
    if (model.mdp.pays[lost] >= 0).any():
        return None, None
    hopeful = yield from can_reach(model.graph, model.moves, safe)
    return lost, int(hopeful.argmin())


def _head_for_safety(model: Model, safe: Mask, choice: Bytes) -> Work[Mask]:
    """Every move is worth −∞ in a state that is not safe, but some have a chance of getting out.

    Put those in `choice`, and return the states that have none.
    """
    lost = np.flatnonzero(~safe)
    choice[lost] = (model.moves[lost] != 0).argmax(axis=1)
    return ~(yield from can_reach(model.graph, model.moves, safe, choice))


def find_fates(model: Model) -> Work[Fates]:
    graph = model.graph
    choice = np.zeros(len(model.moves), np.uint8)
    loops = yield from find_loops(graph, model.moves)
    signs = yield from model.reward_signs(loops.moves)
    free = (yield from find_loops(graph, loops.moves * (signs == 0))) if signs.any() else loops
    gaining, doubtful = yield from _judge_loops(model, loops, free, signs, choice)

    safe, moves = yield from sure_to_reach(graph, model.moves, model.end | free.inside | gaining)
    shut_in = yield from _head_for_safety(model, safe, choice)
    rising = yield from can_reach(graph, moves, gaining, choice)
    hopeful = yield from can_reach(graph, model.moves, gaining | doubtful)
    unknown, gain = hopeful & ~rising, None
    risky = len(safe) <= _SMALL and (moves != model.moves)[hopeful].any()
    if unknown.any() or risky:
        low, high, gamble = yield from _gamble(model, loops, free, gaining, doubtful)
        np.copyto(choice, gamble, where=(low > 0) | ~safe)
        rising = yield from can_reach(graph, moves, rising | (low > 0), choice)
        unknown = yield from can_reach(graph, moves, unknown & np.where(safe, high > 0, high >= 0))
        gain = (low + high) / 2
    limit = np.select([rising, unknown, safe], [np.inf, np.nan, 0.0], -np.inf)
    finite = limit == 0
    free = Loops(np.where(finite, free.label, -1), free.moves * finite[:, None])
    moves *= finite[:, None]
    roots = np.where(limit < 0, shut_in, (gaining | doubtful) & has_move(signs > 0))
    return Fates(limit, choice, moves, roots, free if free.inside.any() else None, gain)


def _judge_loops(
    model: Model, loops: Loops, free: Loops, signs: Ints, choice: Bytes
) -> Work[tuple[Mask, Mask]]:
    """The states of the loops that gain, with a `choice` that does, and those that may cancel."""
    paying = loops.having(has_move(signs > 0))
    if not paying.any():
        return paying, paying
    # A loop gains for certain if part of it pays and never costs.
    costless = yield from find_loops(model.graph, loops.moves * (signs >= 0))
    pay_here = costless.moves * (signs > 0)
    any_move(pay_here, choice)
    core = yield from can_reach(model.graph, costless.moves, has_move(pay_here), choice)
    mixed = paying & ~loops.having(core)
    proven, losing = yield from judge_by_sweeps(model, loops, mixed, choice)
    core |= proven
    mixed &= ~(proven | losing)
    if mixed.any():
        # With free loops merged, a best gain of 0 can only come from rewards that cancel.
        low, high, best = yield from _loop_gains(model, loops, mixed, free, choice)
        core |= best & (low > 0)
        mixed &= ~(low > 0) & ~(high < 0)
    gaining = yield from can_reach(model.graph, loops.moves, core, choice)
    return gaining, mixed


def _loop_gains(
    model: Model, loops: Loops, states: Mask, merged: Loops | None, choice: Bytes
) -> Work[tuple[Floats, Floats, Mask]]:
    """Bounds on the best gain of the loops that make up `states`, and where `choice` earns it."""
    moves = loops.moves * states[:, None]
    options = model.options(moves)
    leader: Ints = np.arange(len(states))
    if merged is not None:
        options, leader = merge(options, merged), leaders(merged)
    unit = _per_loop(np.maximum, loops, options.owner, options.size, 1e-300)
    units = unit[options.owner]
    options = options._replace(reward=options.reward / units, size=options.size / units)
    leak = model.leak(_LEAK)
    problem, large = Problem(options, leak, model.places), len(states) > _SMALL
    # Begin by making for the states that pay best. A large loop's gain is found only roughly.
    richest = _per_loop(np.maximum, loops, options.owner, options.reward, -np.inf)
    paying = np.zeros_like(states)
    paying[options.move[options.reward == richest[options.owner]] // moves.shape[1]] = True
    heading = np.zeros_like(choice)
    yield from can_reach(model.graph, moves, paying, heading)
    picks = first_picks(options, model.is_chosen(options, heading))
    solved = yield from optimise(
        problem,
        picks,
        1e-2 if large else 1e-6,
        lambda _, residual: residual / _LEAK,
        1e-4 * large,
    )
    yield from model.follow(options.move[solved.picked], merged, choice)
    # The gain of a closed class is an average of its (1 − γ) U, and no policy's exceeds them all.
    inside = np.flatnonzero(states)
    error = np.where(loops.having(solved.unproven), np.inf, solved.error)[leader]
    u = solved.u[leader]
    high = _per_loop(np.maximum, loops, inside, (u + error)[inside], -np.inf)
    classes = yield from find_loops(model.graph, model.only(choice, moves))
    closed = np.flatnonzero(classes.inside)
    floor = _per_loop(np.minimum, classes, closed, (u - solved.error[leader])[closed], np.inf)
    low = _per_loop(np.maximum, loops, closed, floor[closed], -np.inf)
    best = classes.inside & (floor == low)
    return _LEAK * unit * low, _LEAK * unit * np.minimum(high, 1 / _LEAK), best


def _per_loop(fold: np.ufunc, loops: Loops, states: Ints, values: Floats, empty: float) -> Floats:
    """For every state, `values` folded over those of `states` that share its loop."""
    folded = np.full(len(loops.label) + 1, empty)
    fold.at(folded, loops.label[states], values)
    return folded[loops.label]


def _gamble(
    model: Model, loops: Loops, free: Loops, gaining: Mask, doubtful: Mask
) -> Work[tuple[Floats, Floats, Bytes]]:
    """Bounds on every state's best gain, over all loops to settle in, and moves that earn it."""
    choice = np.zeros(len(gaining), np.uint8)
    low, high, best = yield from _loop_gains(model, loops, loops.inside, None, choice)
    yield from can_reach(model.graph, loops.moves, best, choice)
    # What is known for certain overrides the numbers.
    idle = loops.having(free.inside) & ~gaining
    low = np.where(idle, 0.0, np.where(gaining, np.maximum(low, 0.0), low))
    high = np.where(gaining | doubtful, np.maximum(high, 1e-100), np.where(idle, 0.0, high))
    high = np.where(gaining | doubtful | idle, high, np.minimum(high, -1e-100))
    low, high = np.where(loops.inside, (low, high), 0.0)
    leader, bounds = leaders(loops), []
    for gain in (high + 1e-9 * np.abs(high), low - 1e-9 * np.abs(low)):
        options = model.options(model.moves)
        unpaid = np.zeros_like(options.reward)
        options = options._replace(reward=unpaid, size=unpaid)
        options = merge(options.joined(model.stops(loops.inside, gain)), loops)
        problem = Problem(options, model.leak(0.0), model.places)
        picked = first_picks(options, options.move == STOP)
        picked, sums, *_ = yield from improve(problem, picked, np.zeros_like(options.reward))
        bounds.append(sums[leader, 0])
    yield from model.follow(options.move[picked], loops, choice)
    return bounds[1], bounds[0], choice
