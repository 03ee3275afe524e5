"""The state that the parts of the window share."""

from PySide6.QtCore import QObject, Signal

from gridlab.app.state.choices import Choices
from gridlab.app.state.document import Document
from gridlab.app.state.painted_policy import PaintedPolicy
from gridlab.app.state.picks import Picks
from gridlab.app.state.simulation import Simulation
from gridlab.app.support.jobs import JobQueue
from gridlab.app.theme.appearance import Appearance
from gridlab.core.formats.worlds.files import load
from gridlab.core.learners.agents.process import end_agents, stop_agents

FIRST_WORLD = "4x3"


class AppState(QObject):
    told = Signal(str)
    """Passing news, for the status bar."""
    failed = Signal(str)
    """Something that the user asked for could not be done."""
    work_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.appearance = Appearance(self)
        self.document = Document(load(FIRST_WORLD), FIRST_WORLD, self)
        self.choices = Choices(self.document.undo_stack, self)
        self.picks = Picks(self.document, self)
        self.simulation = Simulation(self.document, self.choices, self)
        self.arrows = PaintedPolicy(self.document)
        self._queues: dict[JobQueue, str] = {}
        self.lab_queue = self.queue()
        """For whichever lab is open."""
        self.picks.changed.connect(self._watch_picks)
        self.simulation.wiped.connect(
            lambda: self.told.emit("Reset. Undo brings back what it had learned.")
        )
        self.simulation.changed.connect(self._suggest_picks)
        self._watch_picks()

    def queue(self, doing: str = "") -> JobQueue:
        """A queue for background jobs. If `doing` is given, the user is told, and can cancel."""
        queue = JobQueue(self)
        queue.failed.connect(self.failed)
        queue.busy_changed.connect(self.work_changed)
        self._queues[queue] = doing
        return queue

    @property
    def idle(self) -> bool:
        return not any(queue.busy for queue in self._queues)

    @property
    def doing(self) -> str:
        return next((doing for queue, doing in self._queues.items() if doing and queue.busy), "")

    def cancel(self) -> None:
        for queue, doing in self._queues.items():
            if doing:
                queue.cancel()

    def shut_down(self) -> None:
        """Stop every thread, and wait for it."""
        stop_agents()
        for queue in self._queues:
            queue.cancel()
        self.simulation.worker.close()
        for queue in self._queues:
            queue.close()
        end_agents()

    def _suggest_picks(self) -> None:
        frame = self.simulation.frame
        if frame and frame.picks is not None and frame.setup.world is self.document.world:
            self.picks.suggest(frame.picks)

    def _watch_picks(self) -> None:
        self.simulation.look(picks=self.picks.cells, selected=self.picks.selected)
