"""What the worker does with a method: one of these for each kind."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from gridlab.app.worker.clock import Clock
from gridlab.app.worker.messages import RunFrame, RunSetup, ViewRequest
from gridlab.app.worker.reference import References
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.results import Result
from gridlab.core.mdp.run import Run
from gridlab.core.series import Chart, RunHistory


class Exportable(NamedTuple):
    """A run as it stands, for export."""

    result: Result
    obstacle: str = ""
    """Why no command could repeat it."""


class Activity(ABC):
    def __init__(self, setup: RunSetup, references: References) -> None:
        self.setup = setup
        self._references = references

    @property
    @abstractmethod
    def run(self) -> Run | None:
        """Whose numbers the board shows, once there are any for the present world."""

    @property
    @abstractmethod
    def episodes(self) -> RunHistory: ...

    @property
    @abstractmethod
    def followed(self) -> PolicyLike | None:
        """The fixed policy whose utilities the method estimates, if any."""

    @property
    def pending(self) -> bool:
        """Whether there is `work` to do, even while paused."""
        return False

    def work(self) -> None:  # noqa: B027 (most activities have none)
        """One slice."""

    def pause(self) -> None:  # noqa: B027
        """Give up any steps that are still owed."""

    def seek(self, step: int) -> None:  # noqa: B027
        """Show the run as it was at `step` of its timeline."""

    @abstractmethod
    def adapt(self, setup: RunSetup) -> bool:
        """Carry on under `setup`, which has the same method, unless that needs a fresh start."""

    @abstractmethod
    def play(self, steps: float, clock: Clock) -> bool:
        """Take some of the `steps` that are due. False if playing should now stop."""

    @abstractmethod
    def fill(self, frame: RunFrame) -> RunFrame:
        """`frame` with what is particular to this activity."""

    @abstractmethod
    def utility_chart(self, watch: ViewRequest) -> Chart: ...

    @abstractmethod
    def error_chart(self) -> Chart: ...

    @abstractmethod
    def exportable(self) -> Exportable: ...
