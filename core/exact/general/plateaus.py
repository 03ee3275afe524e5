"""Bounds utilities from above where a robot can dawdle for free, though not for ever.

If every move can slip, no loop is closed, yet a robot may take 1e100 steps to leave an open space.
A bound that allows for rounding at each of those steps is useless. But such a space is a *plateau*
of all but equal utilities. Letting the robot cross each plateau in no time can only help it, and
that easier problem has no long waits.
"""

import numpy as np

from gridlab.core.exact.general.components import components, first_members
from gridlab.core.exact.general.graph import Numbers, build_graph, distances
from gridlab.core.exact.general.iteration import (
    Equations,
    Solved,
    equations_of,
    first_picks,
    improve,
    optimise,
)
from gridlab.core.exact.general.options import Options
from gridlab.core.exact.rounding import EPSILON
from gridlab.core.exact.sweeps.horizon import Horizon
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.work import Work

_ROUNDS = 6
"""Merging plateaus can level others, but seldom more than once or twice."""
_LEVEL = 1e-4
"""Neighbours whose utilities differ by less than this share of the tolerance are level."""


def optimise_over_plateaus(equations: Equations, picks: Ints, tolerance: float) -> Work[Solved]:
    """For discount 1. `picks` must be sure to end. Most problems need no plateaus."""
    options, unbounded = equations.options, Horizon(0.0).error
    direct = yield from optimise(equations, picks, tolerance, unbounded, all_or_nothing=True)
    if not direct.failures(tolerance):
        return direct
    picks, sums, advantage, _ = yield from improve(
        equations, direct.picked, np.zeros(len(options.owner))
    )
    u, size, _ = sums.T
    easier, easier_picks, leader = equations, picks, np.arange(len(u), dtype=np.int32)
    for _ in range(_ROUNDS):
        merged = yield from _plateaus(easier.options, sums[:, 0], _LEVEL * tolerance)
        if merged is None:
            break
        crossed, easier_picks = yield from _crossed(
            easier.options, easier_picks, merged, sums[:, 0]
        )
        easier, leader = (yield from equations_of(crossed, easier.leak)), merged[leader]
        easier_picks, sums, *_ = yield from improve(
            easier, easier_picks, np.zeros(len(crossed.owner))
        )
    if easier is not equations:
        above = yield from optimise(easier, easier_picks, tolerance / 4, unbounded)
        error = np.abs(above.u[leader] - u) + above.error[leader]
        error += EPSILON * (8 + len(picks)) * size
        if not above.unproven.any() and np.all(error <= tolerance * np.maximum(1.0, np.abs(u))):
            tied = advantage >= -8 * EPSILON * size[options.owner]
            return Solved(u, error, above.unproven, picks, tied)
    return (yield from optimise(equations, picks, tolerance, unbounded))


def _plateaus(options: Options, u: Floats, level: float) -> Work[Numbers | None]:
    """The node that stands for each node's plateau; None if there are no plateaus."""
    acts = np.zeros(len(u), bool)
    acts[options.owner] = True
    free = options.where(options.size == 0)
    source, target = free.by_outcome(free.owner), free.successor
    joins = acts[target] & (source != target)
    joins &= np.abs(u[target] - u[source]) <= level * np.maximum(1.0, np.abs(u[source]))
    if not joins.any():
        return None
    source, target = (
        np.append(source[joins], target[joins]),
        np.append(target[joins], source[joins]),
    )
    order, steps = np.argsort(source), np.arange(len(source) + 1, dtype=np.int32)
    both_ways = yield from build_graph(len(u), source[order], steps, target[order])
    return first_members((yield from components(both_ways, np.ones(len(source), bool))))


def _crossed(
    options: Options, picks: Ints, leader: Numbers, u: Floats
) -> Work[tuple[Options, Ints]]:
    """The options once each plateau is one node, and the best of `picks` that are sure to end."""
    options = options.renamed(leader)
    first = options.first_outcome[:-1]
    away = options.chance * (options.successor != options.by_outcome(options.owner))
    leaves = np.add.reduceat(away, first)
    worth = options.reward + np.add.reduceat(away * u[options.successor], first)
    picks = picks[leaves[picks] > 0]
    picks = picks[np.argsort(worth[picks] / leaves[picks], kind="stable")]
    picked, preferred = options.where(picks), np.zeros(len(leaves), bool)
    best = first_picks(picked, preferred[picks])
    preferred[picks[best]] = True
    # Where the best would go round in a circle, take one that gets nearer to an end.
    stuck = (yield from _steps_to_end(picked.where(best), len(u))) < 0
    steps = yield from _steps_to_end(picked, len(u))
    nearer = picked.any_outcome(steps[picked.successor] < steps[picked.by_outcome(picked.owner)])
    preferred[picks] = np.where(stuck[picked.owner], nearer, preferred[picks])
    kept = (leaves > 0) | (options.size > 0)
    options = options.where(kept)
    return options, first_picks(options, preferred[kept])


def _steps_to_end(options: Options, n: int) -> Work[Numbers]:
    graph = yield from options.graph(n)
    every, ends = np.ones(len(options.owner), bool), np.diff(graph.first_move) == 0
    return (yield from distances(graph, every, ends))
