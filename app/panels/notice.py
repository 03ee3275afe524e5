"""The line under the board: what is going on, and what to do about it."""

import time
from collections.abc import Callable

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.app.panels import wording
from gridlab.app.panels.wording import Message
from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import button, label, row, tooltip
from gridlab.app.widgets.dialogs import show_text
from gridlab.app.worker.messages import RunFrame
from gridlab.core.learners.agents.process import stop_agents
from gridlab.core.support.kernels import compiling

PATIENCE_MS = 150
"""A shorter wait is not worth a message."""
SILENT_SECONDS = 3


class Notice(QWidget):
    """Always as tall, so that the board does not jump."""

    tool_wanted = Signal(str)
    alarmed = Signal(bool)

    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self._said, self._failure, self._aside = Message(""), "", ""
        self._heard_at = time.monotonic()
        self.message = label(wrap=True)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy = button("", self._apply_remedy)
        self.more = button("More…", self._show_all, tip="Show all of this message")
        self._row = row(self.message, self.more, self.remedy, spacing=10, grow=self.message)
        self.setLayout(self._row)
        self._patience = QTimer(self, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._say_waiting)
        app_state.failed.connect(self._fail)
        app_state.simulation.changed.connect(self._refresh)
        app_state.work_changed.connect(self._refresh)
        app_state.document.changed.connect(self._dismiss)
        app_state.choices.changed.connect(self._dismiss)
        app_state.simulation.ordered.connect(self._dismiss)
        self._fit()
        self._lay_out()
        self._refresh()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit()

    def _fit(self) -> None:
        self.message.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 3)
        self.setFixedHeight(self.message.height() + 4)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def show_aside(self, text: str) -> None:
        """Say `text` in place of news of the run, while the board shows something else."""
        if text != self._aside:
            self._aside = text
            self._refresh()

    def _show_all(self) -> None:
        show_text(self, "Gridlab", self._said.whole or self._said.text)

    def _fail(self, message: str) -> None:
        self._failure = message
        self._refresh()

    def _dismiss(self) -> None:
        if self._failure:
            self._fail("")

    def _refresh(self) -> None:
        simulation = self._app_state.simulation
        frame = simulation.frame
        if simulation.caught_up or not self._patience.isActive():
            self._heard_at = time.monotonic()
        failure = self._failure or (frame.failure if frame else "")
        if failure:
            self._patience.stop()
            self._say(wording.on_failure(failure, wording.DISMISS if self._failure else ""))
        elif frame is None or frame.snapshot is None or self._app_state.doing:
            if not self._patience.isActive():
                self._patience.start()
        else:
            self._report(frame)
            # A first step may have to wait for the compiler.
            at_rest = simulation.caught_up and not frame.playing and frame.exact
            self._patience.stop() if at_rest else self._patience.start()

    def _say_waiting(self) -> None:
        app_state, frame = self._app_state, self._app_state.simulation.frame
        if app_state.doing:
            self._say(Message(f"{app_state.doing}…", wording.CANCEL))
        elif compiling():
            self._say(wording.COMPILING)
            self._heard_at = time.monotonic()
        elif app_state.choices.own_methods and time.monotonic() - self._heard_at > SILENT_SECONDS:
            self._say(wording.SILENT_AGENT)
        elif frame is None or frame.snapshot is None:
            self._say(Message("Solving…" if frame else "Getting ready…"))
        else:
            self._report(frame)

    def _report(self, frame: RunFrame) -> None:
        self._say(Message(self._aside) if self._aside else wording.on_frame(frame))

    def _apply_remedy(self) -> None:
        remedies: dict[str, Callable[[], object]] = {
            wording.GOAL: lambda: self.tool_wanted.emit("goal"),
            wording.CANCEL: self._app_state.cancel,
            wording.DISMISS: self._dismiss,
            wording.INTERRUPT: lambda: stop_agents(silent_for=1.0),
        }
        said, document = self._said, self._app_state.document
        if said.edit:
            document.edit(said.edit(document.world), said.remedy)
        elif said.remedy:
            remedies[said.remedy]()

    def _say(self, latest: Message) -> None:
        if latest != self._said:
            self._said = latest
            self._lay_out()

    def _lay_out(self) -> None:
        told = self._said
        self.message.setText(told.text)
        self.remedy.setText(told.remedy)
        self.remedy.setAccessibleName(told.remedy or "Remedy")
        self.remedy.setVisible(bool(told.remedy))
        self.alarmed.emit(told.alarm)
        self.message.setToolTip(tooltip(told.detail) if told.detail else "")
        self.more.setVisible(bool(told.whole))
        self._row.activate()
        cut = self.message.heightForWidth(self.message.width()) > self.message.height()
        self.more.setVisible(bool(told.whole) or cut)
        self.message.setAlignment(
            Qt.AlignmentFlag.AlignTop if cut else Qt.AlignmentFlag.AlignVCenter
        )
