"""What the labs have in common."""

from collections.abc import Callable
from typing import ClassVar, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.app.board.board import Board
from gridlab.app.board.scene import Scene
from gridlab.app.state.app_state import AppState
from gridlab.app.support.jobs import Check
from gridlab.app.widgets.basic import Note, Part, button, column, label, row, styled
from gridlab.core.mdp.results import Result
from gridlab.core.mdp.snapshot import Snapshot
from gridlab.core.series import Chart

T = TypeVar("T")


class Lab(QWidget):
    """A card at the top of the side panel, which lasts from opening to closing."""

    title: ClassVar[str]
    about: ClassVar[str]
    tool: ClassVar[str] = "inspect"
    aside: ClassVar[str] = ""
    """What the board shows in place of the run and its robot, if it hides them."""
    survives_play: ClassVar[bool] = False
    """Whether Play and Step belong to it. Otherwise they go back to the method."""

    changed = Signal()
    """`adapt_scene` or `chart` has something new."""
    close_wanted = Signal()

    def __init__(self, app_state: AppState, board: Board) -> None:
        super().__init__()
        styled(self, "inset")
        self._app_state, self._board, self._queue = app_state, board, app_state.lab_queue
        self._document, self._simulation = app_state.document, app_state.simulation
        self._simulation.pause()
        self.chart: Chart | None = None
        """Shown in place of the plot of episodes."""
        self.problem = Note("danger")

    @property
    def result(self) -> Result | None:
        """What is exported in place of the method's result."""
        return None

    def adapt_scene(self, scene: Scene) -> Scene:
        """What the board is to show in place of `scene`."""
        return scene

    def leave(self) -> None:
        """Undo whatever it set up."""

    def _snapshot(self, result: Result) -> Snapshot:
        """In the situation that the user has chosen, or else as an episode begins."""
        situation = self._simulation.watch.situation or 0
        return result.snapshot(situation if result.world is self._document.world else 0)

    def _lay_out(self, *parts: Part) -> None:
        close = button("✕", self.close_wanted.emit, "link", "Close (Esc)")
        top = row(label(self.title.upper(), "heading"), None, close)
        about = label(self.about, "muted", wrap=True)
        self.setLayout(column(top, about, *parts, self.problem, margins=(10, 6, 10, 10)))

    def _attempt(self, work: Callable[[Check], T], then: Callable[[T], object]) -> None:
        """Run a job whose refusals belong on this card, beside what the user typed."""

        def done(result: T) -> None:
            self.problem.say("")
            then(result)

        self._queue.start(work, done, self.problem.say)
