"""The outcomes of whole steps, as a table lists them: with chance nodes multiplied out."""

from typing import NamedTuple

import numpy as np

from gridlab.core.mdp.tables import Mdp, outcomes_of
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError

MAX_OUTCOMES = 4_000_000
"""More rows than a file within the limit of size can have."""


class StepOutcomes(NamedTuple):
    source: Ints
    """Which of the actions each belongs to, in ascending order."""
    s_next: Ints
    p: Floats
    r: Floats


def step_outcomes(mdp: Mdp, states: Ints, actions: Ints) -> StepOutcomes:
    """Outcomes with the same next state and reward are merged."""
    _check_count(mdp, states, actions)
    source, k, s_next = outcomes_of(mdp, states, actions)
    p, r = mdp.chance[k], mdp.reward[k]
    while (drawn := np.flatnonzero(s_next > mdp.n_states)).size:
        _check_count(mdp, s_next[drawn], 0)
        i, k, onward = outcomes_of(mdp, s_next[drawn])
        done, before = s_next <= mdp.n_states, drawn[i]
        source, s_next = np.append(source[done], source[before]), np.append(s_next[done], onward)
        p = np.append(p[done], p[before] * mdp.chance[k])
        r = np.append(r[done], r[before] + mdp.reward[k])
    order = np.lexsort((r, s_next, source))
    source, s_next, p, r = source[order], s_next[order], p[order], r[order]
    changes = (
        np.diff(source, prepend=-1) | np.diff(s_next, prepend=-1) | (np.diff(r, prepend=0) != 0)
    )
    first = np.flatnonzero(changes)
    return StepOutcomes(source[first], s_next[first], np.add.reduceat(p, first), r[first])


def _check_count(mdp: Mdp, nodes: Ints, actions: Ints | int) -> None:
    rows = mdp.first_row[mdp.pattern[nodes]] + actions
    if (mdp.first_outcome[rows + 1] - mdp.first_outcome[rows]).sum() > MAX_OUTCOMES:
        raise GridlabError(
            f"As a table it would have over {MAX_OUTCOMES:,} rows, which Gridlab could not open. "
            "Make the world smaller."
        )
