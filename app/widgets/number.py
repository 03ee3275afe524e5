"""A number that can be dragged or typed."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from gridlab.app.widgets.basic import Note, column, described, label, row, styled, tooltip
from gridlab.app.widgets.slider import Slider
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import show_setting
from gridlab.core.support.settings import Number

NOTCHES = 1000
UNSET_NOTCHES = 40
"""The left end of the track that stands for a setting's word, such as "decays"."""
WIDEST_TRACK = 1e4
"""An even track over a range wider than this would be useless, so the number is only typed."""


def _typed_as(value: float) -> str:
    """`2/3` for 0.666…, and decimals wherever they are exact."""
    fraction = Fraction(value).limit_denominator(100)
    if round(value, 9) != value and math.isclose(fraction, value, rel_tol=1e-14):
        return str(fraction).replace("-", "−")
    return show_setting(value)


class NumberField(QWidget):
    changed = Signal()
    """The user changed `value`, perhaps in the middle of a drag."""
    settled = Signal()
    """The drag, key press or typing is over."""

    def __init__(self, setting: Number, power: float = 1.0) -> None:
        """With `power` above 1, the track gives more room to values near 0."""
        super().__init__()
        self.setting, self._power = setting, power
        self.value: Any = setting.default
        self.track = self._low, self._high = setting.slider or (setting.low, setting.high)
        self._first = UNSET_NOTCHES if setting.unset else 0
        self.entry = described(styled(QLineEdit(), "value"), setting.label)
        self.entry.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.entry.setMinimumWidth(60)
        self.entry.editingFinished.connect(self._typed)
        self.slider = Slider(f"{setting.label} slider", NOTCHES)
        self.slider.setSingleStep(10)
        self.slider.setPageStep(100)
        self.slider.valueChanged.connect(self._dragged)
        self.slider.sliderReleased.connect(self.settled)
        self.problem = Note("danger")
        self.setLayout(
            column(row(label(setting.label), self.entry), self.slider, self.problem, spacing=0)
        )
        self.slider.setVisible(setting.logarithmic or self._high - self._low <= WIDEST_TRACK)
        self.setToolTip(tooltip(setting.help))
        self._show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._show()
        event.ignore()

    def set_value(self, value: Any) -> None:
        if not np.array_equal(value, self.value):
            self.value = value
            self._show()

    def set_marks(self, marks: Mapping[float, str]) -> None:
        self.slider.set_marks({self._notch(at) / NOTCHES: text for at, text in marks.items()})

    def _show(self) -> None:
        self.problem.hide()
        number = self.value if isinstance(self.value, int | float) else None
        if number is None or self.setting.whole:
            self.entry.setText(self.setting.show(self.value))  # which may be a word, or a table
        else:
            self.entry.setText(_typed_as(number))
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(0 if number is None else round(self._notch(number)))

    def _typed(self) -> None:
        if not self.entry.isModified():
            return
        try:
            value = self.setting.check(self.entry.text().strip() or self.setting.default)
        except GridlabError as error:
            self._show()
            self.problem.say(str(error))
            return
        self._take(value)
        self._show()
        self.settled.emit()

    def _dragged(self, notch: int) -> None:
        self._take(self._value_at(notch))
        self._show()
        if not self.slider.isSliderDown():
            # Keep the notch that a key reached, or small steps would be rounded back for ever.
            with QSignalBlocker(self.slider):
                self.slider.setValue(notch)
            self.settled.emit()

    def _take(self, value: Any) -> None:
        if not np.array_equal(value, self.value):
            self.value = value
            self.changed.emit()

    def _stretch(self, value: float) -> float:
        if self.setting.logarithmic:
            return math.log(max(value, 1e-300))
        return math.copysign(abs(value) ** (1 / self._power), value)

    def _notch(self, value: float) -> float:
        low, high = self._stretch(self._low), self._stretch(self._high)
        fraction = min(max((self._stretch(value) - low) / (high - low), 0), 1)
        return self._first + fraction * (NOTCHES - self._first)

    def _value_at(self, notch: int) -> float | None:
        if notch < self._first:
            return None
        low, high = self._stretch(self._low), self._stretch(self._high)
        place = low + (high - low) * (notch - self._first) / (NOTCHES - self._first)
        if self.setting.logarithmic:
            value = float(f"{math.exp(place):.2g}")
        elif self._power != 1:
            value = round(float(f"{math.copysign(abs(place) ** self._power, place):.2g}"), 3)
        else:
            value = round(place, 2 - math.floor(math.log10(self._high - self._low)))
        value = min(max(value, self.setting.low), self.setting.high)
        return round(value) if self.setting.whole else value
