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
    found = StepOutcomes(source, s_next, mdp.chance[k], mdp.reward[k])
    while (drawn := found.s_next > mdp.n_states).any():
        before = StepOutcomes(*(column[drawn] for column in found))
        _check_count(mdp, before.s_next, 0)
        i, k, s_next = outcomes_of(mdp, before.s_next)
        after = before.source[i], s_next, before.p[i] * mdp.chance[k], before.r[i] + mdp.reward[k]
        found = StepOutcomes(
            *(np.append(old[~drawn], new) for old, new in zip(found, after, strict=True))
        )
    order = np.lexsort((found.r, found.s_next, found.source))
    source, s_next, p, r = (column[order] for column in found)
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
