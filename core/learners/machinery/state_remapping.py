"""Where what has been learned belongs in a changed world."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.arrays import Ints, Mask

REMEMBERED = 20
"""When the world changes, counts above this are wound back to it. Otherwise a learner that has
run for a minute would have stopped exploring and would take hours to change its mind."""


class StateRemapping:
    def __init__(self, states: Ints, known: Mask) -> None:
        """Most of a large world is not `known`, and has nothing to bring along."""
        self.states = states
        """The new state of each old one; -1 if what was learned of it no longer applies."""
        self._from = np.flatnonzero(((states >= 0) & known)[:-1])
        self._to = states[self._from]

    def carry(self, old: NDArray[Any], new: NDArray[Any]) -> None:
        """Copy the rows of a table to their new places."""
        if len(self._from):  # with other actions there are none, and the rows would not fit
            new[self._to] = old[self._from]

    def carry_counts(self, old: Ints, new: Ints) -> None:
        """The same, but wound back, so that the learner is ready to change its mind."""
        self.carry(old, new)
        new[self._to] = np.minimum(new[self._to], REMEMBERED)
