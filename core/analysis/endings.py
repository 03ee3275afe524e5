"""How a policy's episodes end, and after how long."""

from typing import Any, NamedTuple

import numpy as np

from gridlab.core.exact.chain import follow
from gridlab.core.exact.general.graph import can_reach
from gridlab.core.exact.general.moves import map_moves
from gridlab.core.exact.general.reach import reachable
from gridlab.core.exact.general.visits import visits
from gridlab.core.exact.policies import as_policy
from gridlab.core.mdp.policy import Policy, PolicyLike
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import end
from gridlab.core.support.work import OnSlice, Work, complete


class Endings(NamedTuple):
    chances: dict[Any, float]
    """By the name of the place where the episode ends, likeliest first."""
    never: float
    steps: float


def find_endings(problem: Problem, policy: PolicyLike, on_slice: OnSlice | None = None) -> Endings:
    return complete(_count(problem, as_policy(problem, policy)), on_slice)


def _count(problem: Problem, policy: Policy) -> Work[Endings]:
    """Count the expected visits to each node, which for a terminal is the chance of ending there.

    A node with no way to a terminal counts as an ending too: that of never ending.
    """
    mdp, layout = follow(problem.mdp, policy), problem.layout
    if not len(mdp.starts):
        return Endings({}, np.nan, np.nan)
    model = yield from map_moves(mdp)
    hopeful = yield from can_reach(model.graph, model.moves, model.ends)
    stops = (model.ends | ~hopeful) & (np.arange(len(hopeful)) != end(mdp))
    chain = (yield from model.options(hopeful[model.graph.owner])).with_stops(stops, 0.0, end(mdp))
    start = np.bincount(mdp.starts, mdp.start_chances, len(hopeful)).astype(np.float64)
    option = np.full(len(hopeful), -1)
    option[chain.owner] = np.arange(len(chain.owner))
    in_order = option[(yield from reachable(mdp, mdp.starts))]
    chain = chain.where(in_order[in_order >= 0])
    counts = yield from visits(mdp, chain, start, model.leak(0.0), rough=False)

    last = chain.successor == end(mdp)
    nodes = chain.by_outcome(chain.owner)[last]
    chances = counts[nodes] * chain.chance[last]
    total, never = chances.sum(), float(chances[~hopeful[nodes]].sum())
    if not abs(total - 1) < 1e-6:
        # Episodes last so long, beyond 1e280 steps, that the counts are lost to floating point.
        return Endings({}, np.nan, np.nan)
    ended = hopeful[nodes] & (nodes < end(mdp))
    by_place = np.bincount(layout.places(nodes[ended]), chances[ended] / total)
    places = np.argsort(-by_place, kind="stable")[: np.count_nonzero(by_place)].tolist()
    steps = np.inf if never else float((counts * ~stops)[: end(mdp)].sum())
    return Endings(
        {layout.place_name(s): float(by_place[s]) for s in places}, float(never / total), steps
    )
