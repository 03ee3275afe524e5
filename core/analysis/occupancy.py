"""Where a policy takes the robot: how often an episode is expected to be in each state."""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.policies import as_policy
from gridlab.core.mdp.policy import Policy, PolicyLike
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import Mdp, action_counts, outcomes_of
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.work import Work

_LAPS = 20
"""A route follows a robot that never ends for about this many steps a state."""
_FAINT = 0.005
"""A route leaves out what is expected less often than this in an episode."""


class Flows(NamedTuple):
    """For each outcome that can happen, how often it is expected in an episode."""

    node: Ints
    k: Ints
    successor: Ints
    times: Floats


def flows(mdp: Mdp, policy: Policy, discount: float) -> Work[Flows]:
    """A step after t others counts `discount` to the power t, which must be below 1."""
    from scipy.sparse import csr_array, eye_array
    from scipy.sparse.csgraph import dijkstra
    from scipy.sparse.linalg import splu

    n, table = len(mdp.pattern), policy.table(mdp.n_actions)
    chances = np.zeros((n, mdp.n_actions))
    chances[: mdp.n_states], chances[mdp.n_states :, 0] = table.chances[table.row], 1.0
    nodes, actions = np.nonzero(chances * (action_counts(mdp, np.arange(n)) > 0)[:, None])
    source, k, successor = outcomes_of(mdp, nodes, actions)
    node, chance = nodes[source], chances[nodes, actions][source] * mdp.chance[k]
    onward = chance * np.where(node < mdp.n_states, discount, 1.0)
    moves = csr_array((onward, (node, successor)), (n, n))
    visits = np.zeros(n)
    yield "following the policy"
    if len(mdp.starts):
        reached = np.flatnonzero(dijkstra(moves, indices=mdp.starts, min_only=True) < np.inf)
        visits[mdp.starts] = mdp.start_chances
        equations = (eye_array(len(reached)) - moves[reached][:, reached]).T.tocsc()
        visits[reached] = splu(equations, diag_pivot_thresh=0).solve(visits[reached])
    count = visits[node] * chance
    return Flows(*(column[count > 0] for column in (node, k, successor, count)))  # type: ignore[arg-type]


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
