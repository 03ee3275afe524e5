"""Stars, and the confetti that goes with them."""

import math
import random

from PySide6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from gridlab.app.board.style import mix
from gridlab.app.board.viewport import square
from gridlab.app.play.levels.level import STARS
from gridlab.app.theme.art import drawing, smooth_painter
from gridlab.app.widgets.basic import progress_animation

GOLD, GOLD_RIM = "#f7c440", "#b97d00"
"""The same in both themes. The rim keeps a star distinct on white."""
POP_MS, CONFETTI_MS = 330, 2400
FLAKES_A_STAR = 45


def paint_star(painter: QPainter, box: QRectF, palette: QPalette, grown: float) -> None:
    """A star's empty place, and the star itself at `grown` times its size."""
    faded = mix(palette.window().color().name(), palette.placeholderText().color().name(), 0.33)
    drawing("star", faded).render(painter, box)
    for colour, share in ((GOLD_RIM, 1), (GOLD, 0.84)) if grown > 0 else ():
        drawing("star", colour).render(painter, square(box.center(), box.width() * share * grown))


class Stars(QWidget):
    """A row of stars. New ones pop in, one after another."""

    def __init__(self, side: int, count: int = STARS) -> None:
        super().__init__()
        self.earned, self._side, self._count = 0, side, count
        self._popped = progress_animation(self, self.update)
        # The margin is room for a star that overshoots as it pops.
        self.setFixedSize(round(side * (count + 0.3)), round(side * 1.3))

    def show_stars(self, earned: int, pop: bool = False) -> None:
        self.earned = earned
        self.setAccessibleName(f"{earned} of {self._count} stars")
        self._popped.stop()
        if pop and earned:
            self._popped.setDuration(POP_MS * earned)
            self._popped.start()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        popping = self._popped.state() == QVariantAnimation.State.Running
        shown = self.earned * (self._popped.currentValue() if popping else 1)
        curve = QEasingCurve(QEasingCurve.Type.OutBack)
        with QPainter(self) as painter:
            for n in range(self._count):
                box = square(QPointF(self._side * (n + 0.65), self.height() / 2), self._side)
                paint_star(painter, box, self.palette(), curve.valueForProgress(shown - n))


class Confetti(QWidget):
    """Lies over its parent for a moment, and lets the mouse through."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._flakes: list[tuple[QColor, float, float, float]] = []
        self._time = progress_animation(self, self.update)
        self._time.setDuration(CONFETTI_MS)
        self._time.finished.connect(self.hide)
        self.hide()

    def throw(self, over: QWidget, stars: int, colours: tuple[str, ...]) -> None:
        draw = random.Random(stars)
        self._flakes = [
            (QColor(draw.choice(colours)), draw.gauss(0, 0.22), draw.uniform(2, 3.9), draw.random())
            for _ in range(FLAKES_A_STAR * stars)
        ]
        self.setGeometry(over.geometry())
        self.show()
        self.raise_()
        self._time.stop()
        self._time.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        t = self._time.currentValue()
        with smooth_painter(self) as painter:
            painter.setOpacity(min(1, 4 * (1 - t)))
            for colour, across, up, phase in self._flakes:
                # Thrown from the middle of the bottom edge, slowed by the air, and then falling.
                flown = 1 - math.exp(-5 * t)
                x, y = 0.5 + across * flown, 1 - 0.3 * up * flown + 0.75 * t * t
                painter.resetTransform()
                painter.translate(x * self.width(), y * self.height())
                painter.rotate(360 * (phase + t * across * 8))
                painter.fillRect(QRectF(-6, -4, 12, 8 * math.cos(14 * t + 6 * phase)), colour)
