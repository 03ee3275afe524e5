"""A planner or learner at work. One animated step, full speed and the Python API all drive it."""

from __future__ import annotations

from abc import ABC, abstractmethod

from gridlab.core.mdp.results import Result
from gridlab.core.mdp.snapshot import WHOLE, Snapshot, View
from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask
from gridlab.core.support.settings import Settings
from gridlab.core.world.world import World


class Run(ABC):
    """The `_at` methods take flat cell indices of any shape, and return new arrays to match.

    They cost time in proportion to the cells asked for, not to the world.
    """

    def __init__(self, world: World, method: str, settings: Settings) -> None:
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
    def utilities_at(self, cells: Ints) -> Floats:
        """The current utilities; nan on walls and cliffs."""

    @abstractmethod
    def arrows_at(self, cells: Ints) -> Bytes:
        """The current policy, with all tied actions; 0 where the robot does not act."""

    @abstractmethod
    def q_at(self, cells: Ints) -> Floats | None:
        """The current action values, if the method has any; nan where the robot does not act."""

    def visits_at(self, cells: Ints) -> Ints | None:
        return None

    def changed_at(self, cells: Ints) -> Mask | None:
        return None

    def snapshot(self, view: View = WHOLE) -> Snapshot:
        cells = view.cells(self.world)
        return Snapshot(
            self.world,
            view,
            self.utilities_at(cells),
            arrows=self.arrows_at(cells) if view.detail else None,
            q=self.q_at(cells) if view.detail else None,
            visits=self.visits_at(cells),
            changed=self.changed_at(cells) if view.detail else None,
        )
