"""Where a policy takes the robot: how often an episode is expected to be in each state."""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.general.graph import firsts
from gridlab.core.exact.general.options import Options
from gridlab.core.exact.general.reach import reachable
from gridlab.core.exact.general.visits import visits
from gridlab.core.exact.policies import as_policy
from gridlab.core.mdp.policy import Policy, PolicyLike
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import Mdp, action_counts, outcomes_of
from gridlab.core.support.arrays import Floats, Ints, parts
from gridlab.core.support.work import Work

_LAPS = 20
"""A route follows a robot that never ends for about this many steps a state."""
_FAINT = 0.005
"""A route leaves out what is expected less often than this in an episode."""
_PART = 1 << 13
"""Nodes whose outcomes are listed between pauses."""


class Flows(NamedTuple):
    """For each outcome that can happen, how often it is expected in an episode."""

    node: Ints
    k: Ints
    successor: Ints
    times: Floats


def flows(mdp: Mdp, policy: Policy, discount: float) -> Work[Flows]:
    """A step after t others counts `discount` to the power t, which must be below 1."""
    table = policy.table(mdp.n_actions)
    nodes = yield from reachable(mdp, mdp.starts, table)
    nodes = nodes[action_counts(mdp, nodes) > 0]
    if not len(nodes):
        return Flows(nodes, nodes, nodes, np.zeros(0))
    pieces = []
    for part in parts(len(nodes), _PART):
        chances = table.chances[table.row.take(nodes[part], mode="clip")]
        chances[nodes[part] > mdp.n_states] = np.eye(1, mdp.n_actions)
        which, actions = np.nonzero(chances)
        source, k, successor = outcomes_of(mdp, nodes[part][which], actions)
        chance = chances[which, actions][source] * mdp.chance[k]
        pieces.append((part.start + which[source], k, successor, chance))
        yield "following the policy"
    owner, k, successor, chance = map(np.concatenate, zip(*pieces, strict=True))

    # The chain is of just these nodes, and one more for every ending.
    m, own = len(nodes), np.arange(len(nodes), dtype=np.int32)
    number, unpaid = np.full(len(mdp.pattern), m, np.int32), np.zeros(m)
    number[nodes] = own
    chain = Options(own, own, unpaid, unpaid, firsts(np.bincount(owner)), number[successor], chance)
    start = np.bincount(number[mdp.starts], mdp.start_chances, m + 1).astype(np.float64)
    leak = np.append((nodes < mdp.n_states) * (1 - discount), 0.0)
    times = (yield from visits(mdp, chain, start, leak, rough=True))[owner] * chance
    happens = times > 0
    return Flows(nodes[owner[happens]], k[happens], successor[happens], times[happens])


class Route(NamedTuple):
    """Steps between flat cells, over all situations. Those from a cell to itself are left out."""

    origin: Ints
    destination: Ints
    traversals: Floats
    """How many are expected in an episode. Round an endless loop, a large number."""


def route(problem: Problem, policy: PolicyLike) -> Work[Route]:
    mdp, layout = problem.mdp, problem.layout
    lasting = 1 - 1 / (_LAPS * mdp.n_states)
    found = yield from flows(mdp, as_policy(problem, policy), lasting)
    origin, destination = layout.places(found.node), layout.places(found.successor)
    drawn = (found.node < mdp.n_states) & (destination >= 0) & (origin != destination)
    steps = origin[drawn].astype(np.int64) * layout.size + destination[drawn]
    steps, which = np.unique(steps, return_inverse=True)
    traversals = np.bincount(which, found.times[drawn], len(steps)).astype(np.float64)
    # With many starts each has only its share of an episode, and none should fade for that.
    kept = traversals >= _FAINT / max(len(mdp.starts), 1)
    return Route(*np.divmod(steps[kept], layout.size), traversals[kept])
