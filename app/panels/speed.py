"""The pace: automatic, or anywhere from a slow walk to as fast as the engine goes."""

import math

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.app.state.simulation import Simulation
from gridlab.app.widgets.basic import button, label, row
from gridlab.app.widgets.slider import Slider

SPEEDS = (1, 1.5, 2.5, 4, 6, 10, 16, 30, 60, 150, 400, 1e3, 3e3, 1e4, 1e5, 1e6, math.inf)
"""Steps a second."""
WALK = 2.5
AUTOMATIC = "Choose the pace so that the whole story takes about half a minute"


class SpeedControl(QWidget):
    """While the pace is automatic the slider shows it, and moving the slider takes it over."""

    def __init__(self, simulation: Simulation) -> None:
        super().__init__()
        self._simulation = simulation
        self._before_full: float | None = None
        self.automatic = button("Auto", self._send, "", AUTOMATIC)
        self.automatic.setCheckable(True)
        self.slider = Slider("Speed", len(SPEEDS) - 1, "Slower: [   Faster: ]   Full speed: M")
        self.slider.setPageStep(4)
        self.slider.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.slider.valueChanged.connect(lambda notch: self.set_speed(SPEEDS[notch]))
        self.rate = label(role="muted")
        self.rate.setToolTip("Steps a second")
        self.setLayout(row(self.automatic, self.slider, self.rate, spacing=8))
        self.fit()
        self._show(WALK)
        self.automatic.setChecked(True)
        simulation.changed.connect(self._follow_run)

    @property
    def speed(self) -> float | None:
        """None is automatic."""
        return None if self.automatic.isChecked() else SPEEDS[self.slider.value()]

    def set_speed(self, speed: float | None) -> None:
        self.automatic.setChecked(speed is None)
        if speed is not None:
            self._show(speed)
        self._send()

    def nudge(self, notches: int) -> None:
        self.set_speed(SPEEDS[min(max(self.slider.value() + notches, 0), len(SPEEDS) - 1)])

    def toggle_full(self) -> None:
        if self.speed == math.inf:
            self.set_speed(self._before_full)
        else:
            self._before_full = self.speed
            self.set_speed(math.inf)

    def fit(self) -> None:
        """Make room for any rate in the present font, so that the bar never shifts."""
        self.rate.setFixedWidth(self.fontMetrics().horizontalAdvance("888k steps/s"))

    def _send(self) -> None:
        if self.speed is not None:
            self._show(self.speed)
        self._simulation.set_speed(self.speed)

    def _follow_run(self) -> None:
        frame = self._simulation.frame
        if self.speed is None and frame and frame.playing and frame.progress.rate:
            self._show(frame.progress.rate)

    def _show(self, rate: float) -> None:
        with QSignalBlocker(self.slider):
            self.slider.setValue(sum(each < rate for each in SPEEDS))
        self.rate.setText(show_rate(rate))


def show_rate(rate: float) -> str:
    if math.isinf(rate):
        return "full speed"
    rate = float(f"{rate:.2g}")
    unit, prefix = (1e6, "M") if rate >= 1e6 else (1e3, "k") if rate >= 1e3 else (1, "")
    return f"{rate / unit:g}{prefix} step{'s' * (rate != 1)}/s"
