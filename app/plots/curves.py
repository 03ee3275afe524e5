"""Draw a chart's curves inside its axes."""

from typing import NamedTuple, cast

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from gridlab.app.plots.axis import Axis
from gridlab.app.theme.colours import Theme
from gridlab.core.series import Curve
from gridlab.core.support.arrays import Floats, Mask

LAYERS = ("bars", "dots", "band", "line", "dashed")
FAR = 50.0
"""Points are brought within this many plots of the visible one: Qt is slow on huge shapes."""


class Plot(NamedTuple):
    """Where data lands on the page."""

    area: QRectF
    x: Axis
    y: Axis

    def across(self, values: Floats) -> Floats:
        return np.clip(self.x.share(values), -FAR, FAR) * self.area.width() + self.area.left()

    def down(self, values: Floats) -> Floats:
        return np.clip(self.y.share(values), -FAR, FAR) * -self.area.height() + self.area.bottom()


def series_colour(theme: Theme, index: int | None, opacity: float = 1.0) -> QColor:
    colour = QColor(theme.text if index is None else theme.series[index % len(theme.series)])
    colour.setAlphaF(opacity)
    return colour


def dashed_pen(colour: QColor, width: float) -> QPen:
    pen = QPen(colour, width, c=Qt.PenCapStyle.FlatCap)
    pen.setDashPattern([4, 3])
    return pen


def infinity_sign(tip: QPointF, size: float, upward: bool) -> QPolygonF:
    """A small triangle that points off the plot."""
    base = size if upward else -size
    return QPolygonF([tip, tip + QPointF(size * 0.6, base), tip + QPointF(-size * 0.6, base)])


class CurvePainter:
    """`unit` is the width of a thin line. `live` trades true strokes for speed."""

    def __init__(self, painter: QPainter, plot: Plot, theme: Theme, unit: float, live: bool):
        self._painter, self._plot, self._theme = painter, plot, theme
        self._unit, self._live = unit, live
        self._infinite_rows = 0

    def draw(self, curves: tuple[Curve, ...]) -> None:
        for curve in curves:
            if curve.band:
                self._band(curve, *curve.band)
        for curve in sorted(curves, key=lambda curve: LAYERS.index(curve.style)):
            x, y = self._plot.across(curve.x), self._plot.down(curve.y)
            shown = np.isfinite(curve.y) & np.isfinite(x + y)
            if curve.style == "bars":
                self._bars(curve, y)
            elif curve.style == "dots":
                self._scatter(curve, x[shown], y[shown])
            else:
                self._line(curve, x, y, shown)
                self._infinities(curve, x)

    def _line(self, curve: Curve, x: Floats, y: Floats, shown: Mask) -> None:
        colour = series_colour(self._theme, curve.colour)
        pieces = _runs(shown)
        lines = [_polygon(x[piece], y[piece]) for piece in pieces if piece.stop > piece.start + 1]
        if curve.style == "dashed":
            self._stroke(lines, dashed_pen(colour, self._unit * (1.0 if self._live else 1.2)))
            return
        if self._live:
            self._hairlines(lines, colour)
        else:
            self._stroke(lines, QPen(colour, 1.7 * self._unit, j=Qt.PenJoinStyle.RoundJoin))
        if alone := [piece.start for piece in pieces if piece.stop == piece.start + 1]:
            self._dots(x[alone], y[alone], colour)

    def _stroke(self, lines: list[QPolygonF], pen: QPen) -> None:
        self._painter.setPen(pen)
        for line in lines:
            self._painter.drawPolyline(line)

    def _hairlines(self, lines: list[QPolygonF], colour: QColor) -> None:
        """A wide antialiased pen is hundreds of times slower than a few hairlines side by side."""
        pixel = 1 / self._painter.device().devicePixelRatioF()
        reach = (1.7 * self._unit - pixel) / 2
        offsets = [(-reach, -reach / 2), (reach, -reach / 2), (0.0, reach)]
        if reach > pixel / 2:
            offsets += [(0.0, 0.0), (0.0, -reach)]
        for dx, dy in offsets:
            self._stroke([line.translated(dx, dy) for line in lines], QPen(colour, 0))

    def _scatter(self, curve: Curve, x: Floats, y: Floats) -> None:
        """A dot beyond the axis leaves a tick on the edge, or the mean would move for no reason."""
        colour = series_colour(self._theme, curve.colour, 0.8 if x.size < 40 else 0.35)
        edge = y.clip(self._plot.area.top(), self._plot.area.bottom())
        inside, reach = edge == y, 2.5 * self._unit
        self._dots(x[inside], y[inside], colour)
        self._painter.setPen(QPen(colour, self._unit))
        for at, level in zip(x[~inside].tolist(), edge[~inside].tolist(), strict=True):
            self._painter.drawLine(QLineF(at, level - reach, at, level + reach))

    def _dots(self, x: Floats, y: Floats, colour: QColor) -> None:
        few = x.size < 40
        cap = Qt.PenCapStyle.SquareCap if self._live and not few else Qt.PenCapStyle.RoundCap
        size = 4.0 if few else 2.0 if self._live else 2.6
        self._painter.setPen(QPen(colour, size * self._unit, c=cap))
        self._painter.drawPoints(_polygon(x, y))

    def _band(self, curve: Curve, low: Floats, high: Floats) -> None:
        x, bottom, top = self._plot.across(curve.x), self._plot.down(low), self._plot.down(high)
        self._fill(series_colour(self._theme, curve.colour, 0.2))
        for piece in _runs(np.isfinite(x + bottom + top)):
            around = np.append(x[piece], x[piece][::-1]), np.append(top[piece], bottom[piece][::-1])
            self._painter.drawPolygon(_polygon(*around))

    def _bars(self, curve: Curve, tops: Floats) -> None:
        lefts, rights = (self._plot.across(curve.x + side * curve.width) for side in (-0.45, 0.45))
        floor = float(self._plot.down(np.zeros(1))[0])
        self._fill(series_colour(self._theme, curve.colour, 0.8))
        for left, right, top in zip(lefts, rights, tops, strict=True):
            self._painter.drawRect(QRectF(left, top, right - left, floor - top))

    def _infinities(self, curve: Curve, x: Floats) -> None:
        """Infinite values sit on the edge of the plot, a row for each curve."""
        infinite = np.isinf(curve.y) & np.isfinite(x)
        if not infinite.any():
            return
        area, size = self._plot.area, 5 * self._unit
        inset = size * self._infinite_rows - 2 * self._unit
        self._infinite_rows += 1
        self._fill(series_colour(self._theme, curve.colour))
        for upward, edge in ((True, area.top() + inset), (False, area.bottom() - inset)):
            spots = x[infinite & ((curve.y > 0) == upward)]
            for spot in spots[np.unique(spots // (1.3 * size), return_index=True)[1]]:
                self._painter.drawPolygon(infinity_sign(QPointF(spot, edge), size, upward))

    def marks(self, marks: tuple[float, ...]) -> None:
        area = self._plot.area
        self._painter.setPen(mark_pen(self._theme, self._unit))
        for x in self._plot.across(np.array(marks, float)):
            if np.isfinite(x):
                self._painter.drawLine(QLineF(x, area.top(), x, area.bottom()))

    def _fill(self, colour: QColor) -> None:
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(colour)


def mark_pen(theme: Theme, width: float) -> QPen:
    return QPen(QColor(theme.muted), width, Qt.PenStyle.DotLine)


def _runs(shown: Mask) -> list[slice]:
    """The unbroken stretches of a mask."""
    if shown.all():
        return [slice(0, shown.size)] if shown.size else []
    ends = np.flatnonzero(np.diff(shown, prepend=False, append=False)).reshape(-1, 2)
    return [slice(start, stop) for start, stop in ends.tolist()]


def _polygon(x: Floats, y: Floats) -> QPolygonF:
    polygon = create_qpolygonf(x.size)
    points = ndarray_from_qpolygonf(polygon)
    points[:, 0], points[:, 1] = x, y
    return cast(QPolygonF, polygon)
