"""Bounds utilities from above where a robot can dawdle for free, though not for ever.

If every move can slip, no loop is closed, yet a robot may take 1e100 steps to leave an open space.
A bound that allows for rounding at each of those steps is useless. But such a space is a *plateau*
of all but equal utilities. Letting the robot cross each plateau in no time can only help it, and
that easier problem has no long waits.
"""

from typing import Any

import numpy as np

from gridlab.core.exact.certificate import Horizon
from gridlab.core.exact.graph import States
from gridlab.core.exact.iteration import Problem, Solved, first_picks, improve, optimise
from gridlab.core.exact.model import Options
from gridlab.core.exact.work import EPSILON, Work
from gridlab.core.support.arrays import Floats, Ints, Mask

_ROUNDS = 6
_LEVEL = 1e-4
"""Neighbours whose utilities differ by less than this share of the tolerance are level."""


def optimise_over_plateaus(
    problem: Problem, picks: Ints, end: int, tolerance: float
) -> Work[Solved]:
    """For discount 1. `picks` must lead to the state `end`."""
    options, unbounded = problem.options, Horizon(0.0).error
    picks, sums, advantage, _ = yield from improve(problem, picks, np.zeros(len(options.owner)))
    u, size, _ = sums.T
    easier, easier_picks, leader = problem, picks, np.arange(len(u), dtype=np.int32)
    # Crossing one plateau for free can level another.
    for _ in range(_ROUNDS):
        merged = _plateaus(easier.options, sums[:, 0], _LEVEL * tolerance)
        yield "finding plateaus"
        if merged is None:
            break
        crossed, easier_picks = _crossed(easier.options, easier_picks, merged, end)
        easier, leader = easier._replace(options=crossed), merged[leader]
        easier_picks, sums, *_ = yield from improve(
            easier, easier_picks, np.zeros(len(crossed.owner))
        )
    if easier is not problem:
        above = yield from optimise(easier, easier_picks, tolerance / 4, unbounded)
        error = np.abs(above.u[leader] - u) + above.error[leader]
        error += EPSILON * (8 + len(picks)) * size
        if not above.unproven.any() and np.all(error <= tolerance * np.maximum(1.0, np.abs(u))):
            tied = advantage >= -8 * EPSILON * size[options.owner]
            return Solved(u, error, above.unproven, picks, tied)
    return (yield from optimise(problem, picks, tolerance, unbounded))


def _plateaus(options: Options, u: Floats, level: float) -> States | None:
    """The state that stands for each state's plateau; None if there are no plateaus."""
    from scipy.sparse.csgraph import connected_components

    has_options = np.zeros(len(u), bool)
    has_options[options.owner] = True
    free = options.where(options.size == 0)
    here = u[free.owner, None]
    joins = (free.chances > 0) & has_options[free.lands] & (free.lands != free.owner[:, None])
    joins &= np.abs(u[free.lands] - here) <= level * np.maximum(1.0, np.abs(here))
    if not joins.any():
        return None
    label = connected_components(_edges(free, joins, len(u)), directed=False)[1]
    leader: States = np.unique(label, return_index=True)[1].astype(np.int32)[label]
    return leader


def _crossed(options: Options, picks: Ints, leader: States, end: int) -> tuple[Options, Ints]:
    """The options once each plateau is one state, and some of `picks` that still lead to `end`."""
    from scipy.sparse.csgraph import breadth_first_order

    options = options._replace(owner=leader[options.owner], lands=leader[options.lands])
    leaves = (options.lands != options.owner[:, None]) & (options.chances > 0)
    picked = options.where(picks)
    nearer = breadth_first_order(_edges(picked, leaves[picks], len(leader)).T, end)[1]
    onward = np.zeros(len(options.owner), bool)
    onward[picks] = (leaves[picks] & (picked.lands == nearer[picked.owner, None])).any(axis=1)
    kept = leaves.any(axis=1) | (options.size > 0)
    options = options.where(kept)
    return options, first_picks(options, onward[kept])


def _edges(options: Options, outcomes: Mask, states: int) -> Any:
    from scipy.sparse import csr_array

    ends = options.owner[outcomes.nonzero()[0]], options.lands[outcomes]
    return csr_array((np.ones(len(ends[0])), ends), shape=(states, states))
