"""What the solver is asked, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from gridlab.core.exact.chain import follow
from gridlab.core.mdp.policy import Policy, arrows_of
from gridlab.core.mdp.results import StateValues
from gridlab.core.mdp.tables import Mdp
from gridlab.core.support.arrays import Ints

DEFAULT_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Task:
    mdp: Mdp
    policy: Policy | None
    """The one to evaluate, from `checked_policy`; None to find the best."""
    tolerance: float = DEFAULT_TOLERANCE
    board: int = 0
    """On a grid, the states in one situation; 0 if not known. Only speed depends on it."""

    @cached_property
    def posed(self) -> Mdp:
        """The MDP whose best utilities are wanted. A policy leaves one action in each state."""
        return self.mdp if self.policy is None else follow(self.mdp, self.policy)


Trouble: TypeAlias = Literal["imprecise", "cancels", "gains", "loses"]
Reader: TypeAlias = Callable[[Ints | None], StateValues]
"""Gives new arrays for some states, or for all."""


class ExactAnswer(NamedTuple):
    read: Reader
    error: float
    """A bound on |error| / max(1, |U|) over the finite states."""
    troubles: dict[Trouble, int]
    """Each reason why some utilities are not finite numbers, with a state at its root."""

    def choosing(self, choice: Ints, n_actions: int) -> "ExactAnswer":
        """With the action in `choice` as the only arrow of each state where that is not -1."""

        def read(states: Ints | None) -> StateValues:
            values = self.read(states)
            actions = choice[: len(values.policy)] if states is None else choice[states]
            where = np.flatnonzero((actions >= 0) & (values.policy >= 0))
            values.policy[where] = actions[where]
            values.arrows[where] = arrows_of(actions[where], n_actions)
            return values

        return self._replace(read=read)
