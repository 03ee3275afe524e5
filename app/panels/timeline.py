"""The row under the message: how far the run has got, and a slider back through its history."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSizePolicy, QSpinBox, QWidget

from gridlab.app.state.app_state import AppState
from gridlab.app.widgets.basic import described, label, panel, row, styled
from gridlab.app.widgets.slider import Slider
from gridlab.app.worker.messages import RunFrame, Timeline
from gridlab.core.support.numbers import counted
from gridlab.core.world.cell import show_cell

NOTCHES = 1000
MOST_EPISODES = 10**9


class TimelinePanel(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._simulation, self._appearance = app_state.simulation, app_state.appearance
        self._timeline: Timeline | None = None
        self.counts, self.place = label(role="muted"), label(role="muted")
        self.place.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.slider = Slider("History", 0, "Drag back through the run")
        self.slider.valueChanged.connect(self._seek)
        self.stop_after = styled(QSpinBox(maximum=MOST_EPISODES), "value")
        self.stop_after.setKeyboardTracking(False)
        described(self.stop_after, "Stop at episode", "Type a number of episodes. 0 sets no limit.")
        self.stop_after.setSpecialValueText("no limit")
        self.stop_after.valueChanged.connect(self._simulation.stop_after)
        self.stop_after.setFixedWidth(self.fontMetrics().horizontalAdvance("1000000") + 20)
        self.limit = panel(row(label("Stop at episode", "muted"), self.stop_after))
        layout = row(self.slider, self.counts, self.limit, self.place, spacing=12)
        # Text that asked for room would lay the whole window out again with every frame.
        for widget, share in ((self.slider, 6), (self.counts, 11), (self.place, 2)):
            widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            layout.setStretchFactor(widget, share)
        layout.addStrut(self.stop_after.sizeHint().height() + 4)  # so that the board never jumps
        self.setLayout(layout)
        self.slider.hide()
        self.limit.hide()
        self._appearance.changed.connect(self._refresh)
        app_state.document.settled.connect(self.place.clear)
        self._simulation.changed.connect(self._refresh)

    def show_cell(self, x: int, y: int) -> None:
        self.place.setText(show_cell((x, y)))

    def _refresh(self) -> None:
        if (frame := self._simulation.frame) is None:
            return
        self.counts.setText(" · ".join(_counts(frame)))
        counting = frame.setup.method.kind != "planner" or bool(frame.progress.steps)
        self.limit.setVisible(
            not self._appearance.presenting and (counting or bool(self.stop_after.value()))
        )
        timeline = frame.timeline
        self.slider.setVisible(timeline is not None)
        self.slider.setEnabled(timeline is not None and timeline.last > timeline.first)
        if timeline and not self.slider.isSliderDown() and self._simulation.caught_up:
            self._timeline = timeline
            notches = min(timeline.last - timeline.first, NOTCHES)
            with QSignalBlocker(self.slider):
                self.slider.setMaximum(notches)
                if self._step_at(self.slider.value()) != timeline.shown:
                    self.slider.setValue(round(notches * timeline.share_of(timeline.shown)))
            self.slider.set_marks({timeline.share_of(e.step): e.sentence for e in timeline.events})

    def _step_at(self, notch: int) -> int:
        return (
            self._timeline.step_at(notch / max(self.slider.maximum(), 1)) if self._timeline else 0
        )

    def _seek(self, notch: int) -> None:
        self._simulation.seek(self._step_at(notch))


def _counts(frame: RunFrame) -> list[str]:
    progress, counts = frame.progress, []
    if progress.sweeps:
        counts.append(f"{progress.sweep_word} {progress.shown_sweep:,} of {progress.sweeps:,}")
    if progress.steps:
        counts += [counted(progress.episodes or 0, "episode"), counted(progress.steps, "step")]
    if progress.cuts:
        counts.insert(-1, f"{progress.cuts:,} cut short")
    return counts or [frame.setup.method.title, frame.setup.world.size_text]
