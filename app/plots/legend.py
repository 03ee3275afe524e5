"""A chart's legend, flowed into rows."""

from typing import Literal, NamedTuple

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter, QPen

from gridlab.app.plots.curves import dashed_pen, infinity_sign, mark_pen, series_colour
from gridlab.app.theme.colours import Theme
from gridlab.core.series import Chart
from gridlab.core.series.chart import Style

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip


class Entry(NamedTuple):
    text: str
    colour: int | None
    sign: Style | Literal["mark", "above", "below", "none"]


def legend_entries(chart: Chart) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for curve in chart.curves:
        key = curve.name if curve.key is None else curve.key
        if key and curve.x.size:
            entries[key] = Entry(key, curve.colour if curve.key is None else None, curve.style)
    ordered = sorted(entries.values(), key=lambda entry: entry.sign == "dashed")
    values = np.concatenate([np.empty(0), *(curve.y for curve in chart.curves)])
    extras = (
        (Entry(chart.infinity, None, "above"), np.inf in values),
        (Entry("−∞", None, "below"), -np.inf in values),
        (Entry("world changed", None, "mark"), bool(chart.marks)),
    )
    return ordered + [entry for entry, needed in extras if needed]


class Legend:
    """Laid out for `width`, in the font of `metrics`. Rows beyond `height` are left out."""

    def __init__(
        self, chart: Chart, metrics: QFontMetricsF, width: float, height: float = 1e6
    ) -> None:
        self._em = em = metrics.height()
        self._placed: list[tuple[Entry, float, int]] = []
        self.width = x = 0.0
        row = 0
        for entry in legend_entries(chart):
            sign = self._sign_width(entry) + 0.25 * em
            text = metrics.elidedText(entry.text, Qt.TextElideMode.ElideMiddle, width - sign)
            length = sign + metrics.horizontalAdvance(text)
            if x and x + length > width:
                if (row + 2) * 1.15 * em > height:
                    self._placed[-1] = (Entry("and more", None, "none"), *self._placed[-1][1:])
                    break
                x, row = 0.0, row + 1
            self._placed.append((entry._replace(text=text), x, row))
            self.width = max(self.width, x + length)
            x += length + 0.6 * em
        self.rows = row + 1 if self._placed else 0
        self.height = self.rows * 1.15 * em

    def paint(self, painter: QPainter, corner: QPointF, theme: Theme, unit: float) -> None:
        em = self._em
        for entry, x, row in self._placed:
            left, top = corner.x() + x, corner.y() + row * 1.15 * em
            sign = QRectF(left, top, self._sign_width(entry), 1.15 * em)
            _paint_sign(painter, sign, entry, theme, unit)
            painter.setPen(QColor(theme.muted if entry.colour is None else theme.text))
            painter.drawText(sign.translated(sign.width() + 0.25 * em, 0), LEFT, entry.text)

    def _sign_width(self, entry: Entry) -> float:
        return self._em * (0.8 if entry.sign in ("dashed", "band") else 0.5)


def _paint_sign(painter: QPainter, box: QRectF, entry: Entry, theme: Theme, unit: float) -> None:
    colour, middle = series_colour(theme, entry.colour), box.center()
    across = QLineF(box.left(), middle.y(), box.right(), middle.y())
    if entry.sign == "dashed":
        painter.setPen(dashed_pen(colour, 1.1 * unit))
        painter.drawLine(across)
    elif entry.sign == "mark":
        painter.setPen(mark_pen(theme, unit))
        painter.drawLine(QLineF(middle - QPointF(0, 6 * unit), middle + QPointF(0, 6 * unit)))
    elif entry.sign in ("above", "below"):
        upward = entry.sign == "above"
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.muted))
        tip = middle + QPointF(0, (-3 if upward else 3) * unit)
        painter.drawPolygon(infinity_sign(tip, 6 * unit, upward))
    elif entry.sign != "none":
        if entry.sign == "band":
            band = QRectF(box.left(), middle.y() - 5 * unit, box.width(), 10 * unit)
            painter.fillRect(band, series_colour(theme, entry.colour, 0.2))
        painter.setPen(QPen(colour, 3 * unit, c=Qt.PenCapStyle.FlatCap))
        painter.drawLine(across)
