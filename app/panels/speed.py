"""The speed slider: from a slow walk to as fast as the engine goes."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlab.app.widgets.basic import label, row
from gridlab.app.widgets.slider import Slider

SPEEDS = (1, 1.5, 2.5, 4, 6, 10, 16, 30, 60, 150, 400, 1e3, 3e3, 1e4, 1e5, 1e6, math.inf)
"""Steps a second."""
WALK = SPEEDS.index(2.5)


class SpeedControl(QWidget):
    changed = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._before_full = WALK
        self.slider = Slider("Speed", len(SPEEDS) - 1)
        self.slider.setPageStep(4)
        self.slider.setMinimumWidth(50)
        self.slider.setMaximumWidth(150)
        self.slider.valueChanged.connect(self._moved)
        self.slider.setValue(WALK)
        self.setLayout(row(label("Walk", "muted"), self.slider, label("Max", "muted"), spacing=8))

    @property
    def speed(self) -> float:
        return SPEEDS[self.slider.value()]

    def set_speed(self, speed: float) -> None:
        self.slider.setValue(sum(each < speed for each in SPEEDS))

    def nudge(self, notches: int) -> None:
        self.slider.setValue(self.slider.value() + notches)

    def toggle_full(self) -> None:
        if math.isinf(self.speed):
            self.slider.setValue(self._before_full)
        else:
            self._before_full = self.slider.value()
            self.set_speed(math.inf)

    def _moved(self) -> None:
        pace = (
            "As fast as it goes" if math.isinf(self.speed) else f"{self.speed:,.7g} steps a second"
        )
        self.setToolTip(f"{pace}. Slower: [   Faster: ]   Full speed: M")
        self.changed.emit(self.speed)
