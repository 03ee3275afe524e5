"""When an episode is cut short. A cut biases what is measured, so it is a last resort.

The automatic limit lets an episode run a thousand times past the usual length, unless by then it
has shown that it will not end: the robot has no way to an ending, or it is paid for staying.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.chain import follow
from gridlab.core.exact.general.graph import can_reach
from gridlab.core.exact.general.moves import map_moves
from gridlab.core.mdp.policy import Policy
from gridlab.core.mdp.tables import ABSENT, Mdp, roles
from gridlab.core.support.arrays import Mask
from gridlab.core.support.kernels import helper
from gridlab.core.support.work import complete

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
    mapped = complete(map_moves(mdp if policy is None else follow(mdp, policy)))
    return complete(can_reach(mapped.graph, mapped.moves, mapped.ends))
