"""Choosing from a row that has a number for each action. One that a state lacks has −∞."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.mdp.policy import PolicyTable
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper
from gridlab.core.support.rng import Rng, below, random_bits, uniform


def without_missing_actions(table: Floats, action_counts: Ints) -> Floats:
    """`table`, changed in place. A state with no action keeps its row, so that its max is 0."""
    columns = table.shape[1]
    short = np.flatnonzero((action_counts > 0) & (action_counts < columns))
    table[short] = np.where(np.arange(columns) < action_counts[short, None], table[short], -np.inf)
    return table


@helper
def max_value(values: Floats) -> float:
    best: float = values[0]
    for a in range(1, len(values)):
        best = values[a] if values[a] > best else best
    return best


@helper
def greedy(values: Floats, rng: Rng) -> int:
    """The action with the highest value. Ties are broken at random."""
    chosen, best, ties = 0, values[0], 1
    for a in range(1, len(values)):
        # Arithmetic in place of branches, which the processor could only guess at.
        value = values[a]
        is_better = int(value > best)
        chosen += (a - chosen) * is_better
        ties += (1 - ties) * is_better + int(value == best)
        best = max(best, value)
    if ties > 1:
        chosen, to_pass = 0, below(rng, ties)
        for a in range(len(values) - 1):
            to_pass -= int(values[a] == best)
            chosen += int(to_pass >= 0)
    return chosen


@helper
def draw(chances: Floats, rng: Rng) -> int:
    """An action, by chances that sum to 1."""
    luck, chosen = uniform(rng) * (1 - 1e-12), 0  # short of a sum that has been rounded down
    for a in range(len(chances) - 1):
        luck -= chances[a]
        chosen += int(luck >= 0)
    return chosen


class FollowedPolicy(NamedTuple):
    """A `PolicyTable` in the form that is quickest to draw from."""

    row: NDArray[np.uint32]
    bounds: Ints
    """The chance of each action or one before it, out of 2³²."""


def followed_policy(table: PolicyTable) -> FollowedPolicy:
    sums = table.chances.cumsum(axis=1)
    bounds = np.rint(sums / sums[:, -1:] * 2**32).astype(np.int64)
    return FollowedPolicy(table.row.astype(np.uint32), bounds)


@helper
def draw_followed(policy: FollowedPolicy, rng: Rng, s: int) -> int:
    luck, bounds, chosen = random_bits(rng) >> 32 & 0xFFFF_FFFF, policy.bounds[policy.row[s]], 0
    for a in range(len(bounds) - 1):
        chosen += int(luck >= bounds[a])
    return chosen
