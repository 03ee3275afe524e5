"""An accelerator for synchronous sweeps of a large MDP whose states share few patterns.

States of one pattern differ only in the utilities that they read. Once those are gathered side by
side, the processor backs up several states with each instruction.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.mdp.policy import PolicyTable
from gridlab.core.mdp.tables import Mdp
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, kernel

_BLOCK = 1 << 13
"""States are grouped within blocks, so that the utilities that they read stay in the cache."""
_BATCH = 256
_FEWEST = 1024
"""Fewer states are swept in microseconds anyway."""
_TERMS = 3
"""Added in one pass: a move that can veer either way has three outcomes."""


class Batches(NamedTuple):
    """For each pattern, Q(s, a) = reward + Σ weight × U(one of its few targets)."""

    states: Ints
    first_state: Ints
    """By batch, and one more."""
    first_target: Ints
    """By pattern, and one more."""
    offset: Ints
    relative: Ints
    reward: Floats
    """By row."""
    target: Ints
    """By outcome: its place among its pattern's targets."""
    room: Floats
    """The best value, an action's value, and the utilities of each target, for one batch."""


def batches_of(mdp: Mdp, states: Ints) -> Batches | None:
    """None where batches would be too small to pay."""
    patterns = len(mdp.role)
    if len(states) < _FEWEST or patterns > min(len(states) // 16, _BLOCK // 16):
        return None
    blocks = np.split(states.astype(np.uint32), range(_BLOCK, len(states), _BLOCK))
    ordered = np.concatenate(
        [b[np.argsort(mdp.pattern[b].astype(np.uint16), kind="stable")] for b in blocks]
    )
    begins = np.diff(mdp.pattern[ordered], prepend=-1, append=-1) != 0
    begins[::_BATCH] = True
    pattern = np.repeat(np.arange(patterns), np.diff(mdp.first_outcome[mdp.first_row]))
    named = np.column_stack([pattern, mdp.offset, mdp.relative])
    targets, target = np.unique(named, axis=0, return_inverse=True)
    first_target = np.searchsorted(targets[:, 0], np.arange(patterns + 1))
    if (most := np.diff(first_target).max()) > _BATCH:
        return None
    return Batches(
        ordered,
        np.flatnonzero(begins),
        first_target,
        targets[:, 1].copy(),
        targets[:, 2].copy(),
        np.add.reduceat(mdp.chance * mdp.mean_reward, mdp.first_outcome[:-1]),
        target.ravel() - first_target[pattern],
        np.empty((2 + most, _BATCH)),
    )


@kernel
def batched_sweep(
    mdp: Mdp, batches: Batches, policy: PolicyTable, u: Floats, u_new: Floats
) -> float:
    """Value iteration's sweep or, unless `policy` is empty, policy evaluation's."""
    # Sizes are ordered as their bits are, and integers are far quicker to compare.
    delta, value, q = np.int64(0), batches.room[0], batches.room[1]
    for batch in range(len(batches.first_state) - 1):
        states = batches.states[batches.first_state[batch] : batches.first_state[batch + 1]]
        pattern, n = mdp.pattern[states[0]], len(states)
        first = batches.first_target[pattern]
        for j in range(first, batches.first_target[pattern + 1]):
            gathered, offset = batches.room[2 + j - first], batches.offset[j]
            if batches.relative[j]:
                for i in range(n):
                    gathered[i] = u[np.uint64(states[i] + offset)]
            else:
                gathered[:n] = u[offset]
        value[:n] = 0.0 if len(policy.row) else -np.inf
        for a, row in enumerate(range(mdp.first_row[pattern], mdp.first_row[pattern + 1])):
            _action_values(mdp, batches, row, n)
            if len(policy.row):
                for i in range(n):
                    value[i] += policy.chances[np.uint32(policy.row[states[i]]), a] * q[i]
            else:
                for i in range(n):
                    value[i] = max(value[i], q[i])
        for i in range(n):
            delta = max(delta, np.float64(abs(value[i] - u[states[i]])).view(np.int64))
            u_new[states[i]] = value[i]
    return float(np.int64(delta).view(np.float64))


@helper
def _action_values(mdp: Mdp, batches: Batches, row: int, n: int) -> None:
    q, begin, end = batches.room[1], mdp.first_outcome[row], mdp.first_outcome[row + 1]
    for k in range(begin, end, _TERMS):
        (w0, u0), (w1, u1) = _term(mdp, batches, k, end), _term(mdp, batches, k + 1, end)
        (w2, u2), reward = _term(mdp, batches, k + 2, end), batches.reward[row]
        for i in range(n):
            q[i] = (reward if k == begin else q[i]) + (w0 * u0[i] + w1 * u1[i] + w2 * u2[i])


@helper
def _term(mdp: Mdp, batches: Batches, k: int, end: int) -> tuple[float, Floats]:
    """Past the end, one that adds nothing."""
    last = min(k, end - 1)
    return mdp.gamma * mdp.chance[last] * (k < end), batches.room[2 + batches.target[last]]
