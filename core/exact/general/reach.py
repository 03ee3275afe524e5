"""Where the robot can get to. This reads the tables, and so costs only as much as it finds."""

import numpy as np

from gridlab.core.exact.general.graph import SLICE, Numbers
from gridlab.core.mdp.policy import PolicyTable
from gridlab.core.mdp.tables import Mdp, action_count, outcomes, row_of, successor
from gridlab.core.support.arrays import Ints, Mask
from gridlab.core.support.kernels import kernel, unsigned
from gridlab.core.support.work import Work

_ANY_ACTION = PolicyTable(np.empty(0, np.int32), np.empty((0, 0)))


def reachable(mdp: Mdp, starts: Ints, policy: PolicyTable = _ANY_ACTION) -> Work[Numbers]:
    """The nodes that `policy` has any chance of reaching, nearest first: `starts`, if distinct."""
    found, queue = (
        np.zeros(len(mdp.pattern), bool),
        np.empty(len(mdp.pattern) + len(starts), np.int32),
    )
    head, tail = 0, len(starts)
    found[starts], queue[:tail] = True, starts
    while head < tail:
        head, tail = _spread(mdp, policy, found, queue, head, tail)
        yield "finding what can be reached"
    return queue[:tail]


@kernel
def _spread(
    mdp: Mdp, policy: PolicyTable, found: Mask, queue: Numbers, head: int, tail: int
) -> tuple[int, int]:
    work = 0
    while head < tail and work < SLICE:
        s, head = int(queue[head]), head + 1
        for a in range(action_count(mdp, s)):
            if s >= len(policy.row) or policy.chances[policy.row[s], a] > 0:
                for k in outcomes(mdp, row_of(mdp, s, a)):
                    to, work = unsigned(successor(mdp, s, k)), work + 1
                    if not found[to]:
                        found[to], queue[tail], tail = True, to, tail + 1
    return head, tail
