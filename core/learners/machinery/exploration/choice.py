"""Choosing from a row that has a number for each action. One that a state lacks has −∞."""

import numpy as np

from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper
from gridlab.core.support.rng import Rng, below, uniform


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
        best = max(best, values[a])
    return best


@helper
def greedy(values: Floats, rng: Rng) -> int:
    """The action with the highest value. Ties are broken at random."""
    chosen, best, ties = 0, values[0], 1
    for a in range(1, len(values)):
        # Arithmetic in place of branches, which the processor could only guess at.
        is_better = int(values[a] > best)
        chosen += (a - chosen) * is_better
        ties += (1 - ties) * is_better + int(values[a] == best)
        best = max(best, values[a])
    if ties > 1:
        to_pass = below(rng, ties)
        for a in range(len(values)):
            chosen += (a - chosen) * int(to_pass >= 0)
            to_pass -= int(values[a] == best)
    return chosen


@helper
def draw(chances: Floats, rng: Rng) -> int:
    """An action, by chances that sum to 1."""
    luck, chosen = uniform(rng) * (1 - 1e-12), 0  # short of a sum that has been rounded down
    for a in range(len(chances) - 1):
        luck -= chances[a]
        chosen += int(luck >= 0)
    return chosen
