"""The status bar: how far the run has got, passing news, and the cell under the pointer."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QSizePolicy, QStatusBar

from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import label, tooltip
from gridlab.app.worker.messages import RunFrame
from gridlab.core.support.numbers import counted, show_number
from gridlab.core.world.cell import show_cell

NEWS_MS = 5000


class Status(QStatusBar):
    def __init__(self, app_state: AppState) -> None:
        super().__init__(sizeGripEnabled=False)
        self._app_state = app_state
        self.progress, self.news, self.place = label(role="muted"), label(), label(role="muted")
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.setContentsMargins(10, 0, 10, 0)
        # Text that asked for room would lay the whole window out again with every frame.
        for widget, share in ((self.progress, 7), (self.news, 7), (self.place, 1)):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            self.addWidget(widget, share)
        self._timer = QTimer(self, singleShot=True, interval=NEWS_MS)
        self._timer.timeout.connect(lambda: self._tell(""))
        self.news.hide()
        app_state.document.settled.connect(self.place.clear)
        app_state.told.connect(self._tell)
        app_state.simulation.changed.connect(self._refresh)

    def show_cell(self, x: int, y: int) -> None:
        self.place.setText(f"cell {show_cell((x, y))}")

    def _tell(self, news: str) -> None:
        """Message takes the place of the progress for a while."""
        self.news.setText(news)
        self.news.setToolTip(tooltip(news))
        self.news.setVisible(bool(news))
        self.progress.setHidden(bool(news))
        if news:
            self._timer.start()

    def _refresh(self) -> None:
        if frame := self._app_state.simulation.frame:
            self.progress.setText("      ".join(_facts(frame)))


def _facts(frame: RunFrame) -> list[str]:
    progress, facts = frame.progress, [frame.setup.method.title, frame.setup.world.size_text]
    if progress.episodes is not None:
        facts += [counted(progress.episodes, "episode"), counted(progress.steps, "step")]
    if "seed" in frame.setup.settings:
        facts.append(f"seed {frame.setup.settings['seed']}")
    if progress.error is not None:
        facts.append(f"largest error {show_number(progress.error)}")
    return facts
