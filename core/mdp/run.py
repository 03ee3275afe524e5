"""A planner or learner at work. One animated step, full speed and the Python API all drive it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Generic

import numpy as np

from gridlab.core.mdp.policy import Arrows, first_actions
from gridlab.core.mdp.problem import P_co
from gridlab.core.mdp.results import Result, StateValues
from gridlab.core.mdp.snapshot import WHOLE, Snapshot, View
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.settings import Settings


class Run(ABC, Generic[P_co]):
    """The `_at` methods take states in an array of any shape, and return new arrays to match.

    They cost time in proportion to the states asked for, not to the problem.
    """

    def __init__(self, world: P_co, method: str, settings: Settings) -> None:
        self.world = world
        self.method = method
        self.settings = settings

    @abstractmethod
    def advance(self, budget: int) -> None:
        """Take up to `budget` steps. However a run is sliced, it gives the same numbers."""

    @abstractmethod
    def result(self) -> Result:
        """Everything about the run so far, in arrays of its own."""

    @abstractmethod
    def utilities_at(self, states: Ints) -> Floats:
        """The current utilities; nan on walls and cliffs."""

    @abstractmethod
    def arrows_at(self, states: Ints) -> Arrows:
        """The current policy, with all tied actions; 0 where the robot does not act."""

    @abstractmethod
    def q_at(self, states: Ints) -> Floats | None:
        """The current action values, if the method has any; nan where the robot does not act."""

    def visits_at(self, states: Ints) -> Ints | None:
        return None

    def changed_at(self, states: Ints) -> Mask | None:
        return None

    def chances_at(self, states: Ints) -> Floats | None:
        """The chance of each action, if the policy is a distribution."""
        return None

    def priorities_at(self, states: Ints) -> Floats | None:
        return None

    @property
    def weights(self) -> dict[str, float] | None:
        return None

    def state_values(self) -> StateValues:
        states = np.arange(self.world.mdp.n_states)
        arrows, chances = self.arrows_at(states), self.chances_at(states)
        policy = first_actions(arrows)
        if chances is not None:
            policy = np.where(policy < 0, -1, np.nan_to_num(chances).argmax(axis=1))
        utilities, q = self.utilities_at(states), self.q_at(states)
        return StateValues(utilities, policy, arrows, q, chances, self.visits_at(states))

    def snapshot(self, view: View = WHOLE) -> Snapshot[P_co]:
        states = view.states(self.world)
        return Snapshot(
            self.world,
            view,
            self.utilities_at(states),
            arrows=self.arrows_at(states) if view.detail else None,
            q=self.q_at(states) if view.detail else None,
            visits=self.visits_at(states),
            changed=self.changed_at(states) if view.detail else None,
            chances=self.chances_at(states) if view.detail else None,
            priorities=self.priorities_at(states),
            weights=self.weights,
        )
