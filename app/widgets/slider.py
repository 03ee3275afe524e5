"""A slider that jumps to where it is pressed, and can mark places on its track."""

from collections.abc import Mapping

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSlider, QStyle, QToolTip

from gridlab.app.widgets.basic import described, tooltip

HANDLE = 14
MARK_COLOUR = QColor("#e0a416")


class Slider(QSlider):
    def __init__(self, name: str, maximum: int, tip: str = "") -> None:
        super().__init__(Qt.Orientation.Horizontal)
        described(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMaximum(maximum)
        self.marks: Mapping[float, str] = {}

    def set_marks(self, marks: Mapping[float, str]) -> None:
        """Each place, as a fraction of the track, and the tooltip that explains it."""
        self.marks = marks
        self.update()

    def pixel_of(self, fraction: float) -> float:
        return HANDLE / 2 + fraction * (self.width() - HANDLE)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.setSliderDown(True)
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            place, span = round(event.position().x() - HANDLE / 2), self.width() - HANDLE
            self.setValue(QStyle.sliderValueFromPosition(0, self.maximum(), place, span))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change the world

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            near = [t for at, t in self.marks.items() if abs(self.pixel_of(at) - event.x()) <= 4]
            if near:
                QToolTip.showText(event.globalPos(), tooltip("\n".join(near[:8])), self)
                return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            for at in self.marks:
                painter.fillRect(QRectF(round(self.pixel_of(at)), 0, 1, 6), MARK_COLOUR)
