"""When an episode is cut short. A cut biases what is measured, so it is a last resort.

The automatic limit lets an episode run a thousand times past the usual length, unless by then it
has shown that it will not end: the robot has no way to an ending, or it is paid for staying.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.mdp.policy import Policy, unpack_arrows
from gridlab.core.mdp.tables import ABSENT, ENDED, Mdp, action_counts, outcomes_of, roles
from gridlab.core.support.arrays import Mask
from gridlab.core.support.kernels import helper

MOST_STEPS = 10**9
_FEWEST_STEPS, _STEPS_A_STATE = 1000, 10
"""The usual limit: enough to go everywhere several times over."""
_PATIENCE = 1000
"""A random walk along the cliff takes six times the usual limit, and in a maze some hundred."""
_PAID_OFTEN = 50
"""A robot that is paid on one step in this many has found more than a few coins."""
_RARELY = 100
"""If more than one episode in this many outlasts all patience, waiting for them is of no use."""


class StepLimit(NamedTuple):
    soonest: int
    latest: int
    may_stay: bool
    """Whether the robot chooses its own actions."""
    can_end: Mask
    """By node. Empty until an episode is long enough for it to matter."""


def step_limit(mdp: Mdp, chosen: int | None, may_stay: bool, most: int = MOST_STEPS) -> StepLimit:
    states = int(np.count_nonzero(roles(mdp) != ABSENT))
    soonest = chosen or min(max(_FEWEST_STEPS, _STEPS_A_STATE * states), most)
    return StepLimit(soonest, chosen or min(_PATIENCE * soonest, most), may_stay, np.zeros(0, bool))


@helper
def is_paid_to_stay(limit: StepLimit, length: int, payments: int) -> bool:
    return limit.may_stay and _PAID_OFTEN * payments > length


@helper
def is_cut(
    limit: StepLimit, s: int, length: int, payments: int, episodes: int, outlasted: int
) -> bool:
    """For an episode in `s` that has reached `soonest`, with so many rewards above 0.

    `outlasted` of the earlier `episodes` were cut at `latest`.
    """
    if length >= limit.latest or _RARELY * (outlasted - 1) > episodes:
        return True
    return is_paid_to_stay(limit, length, payments) or not limit.can_end[s]


def nodes_that_can_end(mdp: Mdp, policy: Policy | None) -> Mask:
    """Those from which `policy`, or else some policy, has a chance of reaching an ending."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import dijkstra

    every = np.arange(len(mdp.pattern))
    taken = np.arange(mdp.n_actions) < action_counts(mdp, every)[:, None]
    if policy is not None:
        arrows = policy.arrows
        taken[: mdp.n_states] &= unpack_arrows(arrows, mdp.n_actions) | (arrows == 0)[:, None]
    nodes, actions = np.nonzero(taken)
    source, _, successor = outcomes_of(mdp, nodes, actions)
    back = csr_array((np.ones(len(source), bool), (successor, nodes[source])), (len(every),) * 2)
    ends = np.flatnonzero(roles(mdp, every) == ENDED)
    return np.asarray(dijkstra(back, indices=ends, min_only=True, unweighted=True) < np.inf)
