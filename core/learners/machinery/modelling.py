"""What the runs that estimate a model have in common."""

import numpy as np

from gridlab.core.learners.machinery.model import (
    Transition,
    carried_model,
    transition_table,
    weigh_cells,
    with_room,
)
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.state_remapping import Relocation
from gridlab.core.support.arrays import Ints
from gridlab.core.world.cell import XY


class ModellingRun(LearnerRun):
    """Its memory is a named tuple with a field `model`."""

    def _make_room(self, steps: int) -> None:
        self.memory = self.memory._replace(model=with_room(self.memory.model, steps))

    def _carry_memory(self, relocation: Relocation) -> None:
        model = carried_model(self.memory.model, relocation.states)
        super()._carry_memory(relocation)
        self.memory = self.memory._replace(model=model)

    def _weigh(self, cells: Ints) -> None:
        q, u, knobs = self.learner.q, self.learner.u, self.learner.knobs
        weigh_cells(self.memory.model, q, u, knobs, np.array(cells, np.int64).ravel())

    def transitions(self, at: XY | None = None) -> tuple[Transition, ...]:
        return transition_table(self.memory.model, self.world, at)
