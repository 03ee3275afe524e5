"""What some policies reach from the start, laid side by side as one Markov chain."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.exact.general.graph import Numbers
from gridlab.core.mdp.tables import Mdp, action_count, outcomes, row_of, successor
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper, kernel

_OUTCOMES = 1 << 16
"""A chain takes no more policies once it has so many, so that it fits in a core's own cache."""


class Policies(NamedTuple):
    """π(a|s) of policy `n` is `chances[rows[n, s], a]`, as in a `PolicyTable`."""

    rows: NDArray[np.int32]
    chances: Floats


class Chain(NamedTuple):
    """Each policy has a part of its own, unless it goes just where the one before it does."""

    starts: Numbers
    """(policies, starts)"""
    origin: Numbers
    """The node of the MDP that each node stands for."""
    first_outcome: Numbers
    successor: Numbers
    chance: Floats
    k: Numbers
    """The outcome of the MDP that each outcome stands for."""


def chain_of(mdp: Mdp, policies: Policies) -> Chain:
    """Of as many of the policies as fit, and at least the first."""
    room = _OUTCOMES + np.diff(mdp.first_outcome[mdp.first_row]).take(mdp.pattern).sum()
    starts = np.empty((len(policies.rows), len(mdp.starts)), np.int32)
    origin, first = np.zeros((2, _OUTCOMES + len(mdp.pattern) + 1), np.int32)
    (to, k), chance = np.empty((2, room), np.int32), np.empty(room)
    number = np.full(len(mdp.pattern), -1, np.int32)
    count, m = _write(mdp, policies, Chain(starts, origin, first, to, chance, k), number)
    used = slice(first[m])
    return Chain(starts[:count], origin[:m], first[: m + 1], to[used], chance[used], k[used])


@kernel
def _write(mdp: Mdp, policies: Policies, chain: Chain, number: Numbers) -> tuple[int, int]:
    """A breadth-first search for each policy. Count the policies and the nodes that are written."""
    rows, first, count, at = policies.rows, 0, 0, 0
    for n in range(len(rows)):
        same = n > 0
        for s in chain.origin[first:count]:
            same = same and (s >= mdp.n_states or rows[n, s] == rows[n - 1, s])
        if not same and max(at, count) > _OUTCOMES:
            return n, count
        first, i = first if same else count, count
        for j, start in enumerate(mdp.starts):
            chain.starts[n, j], count = _numbered(chain, number, first, count, int(start))
        while i < count:
            s, i = int(chain.origin[i]), i + 1
            for a in range(action_count(mdp, s)):
                chance = policies.chances[rows[n, s], a] if s < mdp.n_states else 1.0
                if chance > 0:
                    for k in outcomes(mdp, row_of(mdp, s, a)):
                        to, count = _numbered(chain, number, first, count, successor(mdp, s, k))
                        chain.successor[at], chain.chance[at] = to, chance * mdp.chance[k]
                        chain.k[at], at = k, at + 1
            chain.first_outcome[i] = at
    return len(rows), count


@helper
def _numbered(chain: Chain, number: Numbers, first: int, count: int, node: int) -> tuple[int, int]:
    """The number of `node` in the part that begins at `first`, and the new count of nodes."""
    if number[np.uint64(node)] < first:
        chain.origin[count], number[node], count = node, count, count + 1
    return int(number[np.uint64(node)]), count
