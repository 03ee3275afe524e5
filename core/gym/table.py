"""The transition table `P`, in the form that Gymnasium's toy-text environments have."""

import numpy as np

from gridlab.core.formats.tables.outcomes import step_outcomes
from gridlab.core.mdp.tables import ENDED, Mdp, action_counts, roles
from gridlab.core.support.arrays import parts

TransitionTable = dict[int, dict[int, list[tuple[float, int, float, bool]]]]
"""`P[s][a]` lists the probability, next observation, reward, and whether the episode has ended."""

_ACTIONS_AT_ONCE = 4096
"""Few enough that even their outcomes among several ghosts can be multiplied out."""


def transition_table(mdp: Mdp, observations: int) -> TransitionTable:
    """Where an episode is over the state loops and pays nothing, so that code that ignores
    `terminated` still gets the right utilities. An action that a state lacks acts as its last."""
    counts, n = action_counts(mdp, np.arange(observations)), mdp.n_actions
    table: TransitionTable = {
        s: {a: [] if count else [(1.0, s, 0.0, True)] for a in range(n)}
        for s, count in enumerate(counts.tolist())
    }
    states = np.flatnonzero(counts).repeat(n)
    actions = np.arange(len(states)) % n
    for part in parts(len(states), _ACTIONS_AT_ONCE):
        s, a = states[part], actions[part]
        source, s_next, p, r = step_outcomes(mdp, s, np.minimum(a, counts[s] - 1))
        columns = s[source], a[source], p, s_next, r, roles(mdp, s_next) == ENDED
        for row in zip(*(column.tolist() for column in columns), strict=True):
            table[row[0]][row[1]].append(row[2:])
    return table
