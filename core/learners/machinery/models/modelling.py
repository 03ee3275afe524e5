"""What the runs that estimate a model have in common."""

from typing import Any

import numpy as np

from gridlab.core.learners.machinery.models.model import (
    EstimatedModel,
    Transition,
    carried_model,
    new_model,
    transition_table,
    weigh_states,
    with_room,
)
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.state_remapping import StateRemapping
from gridlab.core.support.arrays import Ints


class ModellingRun(LearnerRun):
    """Its memory has a field `model`."""

    growing = ("model.outcomes",)
    steps_a_call = 1 << 14  # each needs room for a new outcome

    def _new_model(self) -> EstimatedModel:
        return new_model(*self.learner.tries.shape)

    def _make_room(self, steps: int) -> None:
        self.memory = self.memory._replace(model=with_room(self.memory.model, steps))

    def _carry_memory(self, old: Any, remapping: StateRemapping) -> None:
        super()._carry_memory(old, remapping)
        model = carried_model(old.model, remapping.states, self.memory.model)
        self.memory = self.memory._replace(model=model)

    def _weigh(self, states: Ints) -> None:
        """Work out their `memory.q` from `memory.u`."""
        memory, flat = self.memory, np.array(states, np.int64).ravel()
        weigh_states(self.learner, memory.model, memory.q, memory.u, flat)

    def transitions(self, at: Any = None) -> tuple[Transition, ...]:
        return transition_table(self.memory.model, self.world, at)
