"""The ring that says how well the method has learned."""

from PySide6.QtCore import QRectF, QSize, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QFont, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.app.state.app_state import AppState
from gridlab.app.theme.art import smooth_painter
from gridlab.app.widgets.basic import tooltip
from gridlab.app.worker.story.measuring import percent
from gridlab.core.analysis.score import LEARNED

GLIDE_MS = 250
ARC_START, ARC_SPAN = 215 * 16, -250 * 16
"""Qt's angles are in sixteenths of a degree. The gap at the bottom holds the caption."""
ABOUT = {
    "learned": "How good its present policy is, worked out exactly: 100% earns as much as the "
    "best policy does on average.",
    "known": "The policy is fixed, so this is how near the estimates are to its exact utilities: "
    "100% is no error.",
}


class Gauge(QWidget):
    def __init__(self, app_state: AppState) -> None:
        super().__init__()
        self._app_state = app_state
        self.score: float | None = None
        self._caption = ""
        self._shown_score = QVariantAnimation(self, duration=GLIDE_MS, startValue=0.0, endValue=0.0)
        self._shown_score.valueChanged.connect(lambda: self.update())
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        app_state.simulation.changed.connect(self._refresh)
        self.hide()

    def sizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        return QSize(round(4.3 * line), round(3.8 * line))

    def _refresh(self) -> None:
        if (frame := self._app_state.simulation.frame) is None:
            return
        caption = "known" if frame.follows_policy else "learned"
        self.setVisible(frame.timeline is not None)
        if (frame.progress.score, caption) == (self.score, self._caption):
            return
        self.score, self._caption = frame.progress.score, caption
        self.setToolTip(tooltip(ABOUT[caption]))
        self.setAccessibleName(f"{self._figure} {caption}")
        shown = self._shown_score.currentValue()
        self._shown_score.stop()
        self._shown_score.setStartValue(shown)
        self._shown_score.setEndValue(float(self.score or 0))
        self._shown_score.start()
        self.update()

    @property
    def _figure(self) -> str:
        return "–" if self.score is None else percent(self.score)

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, thickness = self._app_state.appearance.theme, self.height() / 10
        side = self.height() - thickness
        ring = QRectF((self.width() - side) / 2, thickness / 2 + 1, side, side)
        colour = theme.series[2] if (self.score or 0) >= LEARNED else theme.accent
        with smooth_painter(self) as painter:
            for shade, share in ((theme.hover, 1.0), (colour, self._shown_score.currentValue())):
                painter.setPen(QPen(QColor(shade), thickness, c=Qt.PenCapStyle.RoundCap))
                painter.drawArc(ring, ARC_START, round(ARC_SPAN * share))
            font = QFont(self.font())
            font.setBold(True)
            painter.setFont(font)
            painter.setPen(QColor(theme.text))
            painter.drawText(ring, Qt.AlignmentFlag.AlignCenter, self._figure)
            font.setBold(False)
            font.setPointSizeF(0.72 * font.pointSizeF())
            painter.setFont(font)
            painter.setPen(QColor(theme.muted))
            at_foot = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignBottom
            painter.drawText(self.rect(), at_foot, self._caption)
