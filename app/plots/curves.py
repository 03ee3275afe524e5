"""The pyqtgraph items that stand for one curve of a chart."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QTransform

from gridlab.app.plots.axis import Axis
from gridlab.app.plots.style import ChartStyle, series_colour
from gridlab.core.series import Curve
from gridlab.core.support.arrays import Floats, Mask

LAYERS = ("bars", "dots", "band", "line", "dashed")
"""From the bottom up."""
FEW_DOTS = 40
"""Fewer than this are drawn large and strong. More would hide their mean."""
FAR = 50.0
"""Points are brought within this many plots of the visible one: Qt is slow on huge shapes."""
GRAIN = 150
"""A live line needs only the points where it enters and leaves each of so many squares a side."""


def dot_colour(curve: Curve, style: ChartStyle) -> QColor:
    return series_colour(style.theme, curve.colour, 0.8 if curve.x.size < FEW_DOTS else 0.35)


class CurveItems:
    """Made once, and then given the data of any curve with the same `appearance`."""

    def __init__(self, curve: Curve, style: ChartStyle) -> None:
        self._style = style
        self.items: list[Any] = []
        theme, colour = style.theme, curve.colour
        if curve.style == "bars":
            brush = series_colour(theme, colour, 0.8)
            self._bars = self._add(pg.BarGraphItem(x=[], height=[], width=1, pen=None, brush=brush))
        elif curve.style == "dots":
            size = 4.0 if curve.x.size < FEW_DOTS else 2.2 if style.live else 2.6
            self._dots = self._add(self._scatter(size, dot_colour(curve, style)))
        else:
            pen = style.line_pen(colour, curve.style == "dashed")
            self._line = self._add(pg.PlotCurveItem(pen=pen, antialias=True, connect="finite"))
            # A wide smooth line is many times quicker to draw a segment at a time.
            self._line.setSegmentedLineMode("on" if style.live and not pen.dashPattern() else "off")
            self._dots = self._add(self._scatter(5.0, pen.color()))
        for item in self.items:
            item.setZValue(LAYERS.index(curve.style))
        if curve.band:
            self._edges = [pg.PlotCurveItem(connect="finite") for _ in curve.band]
            self._add(pg.FillBetweenItem(*self._edges, series_colour(theme, colour, 0.2)))

    @staticmethod
    def appearance(curve: Curve) -> tuple[object, ...]:
        few = curve.style == "dots" and curve.x.size < FEW_DOTS
        return curve.style, curve.colour, curve.band is None, few

    def show(self, curve: Curve, x_axis: Axis, y_axis: Axis, to_page: QTransform) -> None:
        """The items hold their data as `to_page` maps it, and undo that when they are drawn."""

        def across(values: Floats) -> Floats:
            return _near(x_axis, values) * to_page.m11() + to_page.dx()

        def down(values: Floats) -> Floats:
            return _near(y_axis, values) * to_page.m22() + to_page.dy()

        for item in self.items:
            item.setTransform(to_page.inverted()[0])
        x, y = across(curve.x), down(curve.y)
        if curve.style == "dashed":
            # A level that holds from 0 has no beginning on a log axis. It comes in from the edge.
            x = np.where(np.isnan(x), across(np.array([x_axis.value(0)])), x)
        shown = np.isfinite(x + y)
        if curve.style == "bars":
            left, right = (across(curve.x + side * curve.width) for side in (-0.45, 0.45))
            floor = down(np.zeros_like(y))
            self._bars.setOpts(x=None, width=None, height=None, x0=left, x1=right, y0=floor, y1=y)
            return
        dotted = shown
        if curve.style != "dots":
            apart = _apart(x_axis.share(curve.x), y_axis.share(curve.y)) | (not self._style.live)
            self._line.setData(x[apart], y[apart])
            if not curve.points:  # a point with no neighbour would have no line
                dotted = shown & ~np.append(False, shown[:-1]) & ~np.append(shown[1:], False)
        if dotted.any() or self._dots.getData()[0].size:
            self._dots.setData(x[dotted], y[dotted])
        if curve.band:
            low, high = map(down, curve.band)
            known = np.isfinite(x + low + high)
            for edge, values in zip(self._edges, (low, high), strict=True):
                edge.setData(x, np.where(known, values, np.nan))

    def _scatter(self, size: float, colour: QColor) -> Any:
        size, live = size * self._style.unit, self._style.live
        return pg.ScatterPlotItem(size=size, pen=None, brush=colour, antialias=True, useCache=live)

    def _add(self, item: Any) -> Any:
        self.items.append(item)
        return item


def _near(axis: Axis, values: Floats) -> Floats:
    """The values' positions, with nan for those that have none."""
    positions, reach = axis.positions(values), FAR * (axis.high - axis.low)
    near = positions.clip(axis.low - reach, axis.high + reach)
    return np.where(np.isfinite(positions), near, np.nan)


def _apart(across: Floats, up: Floats) -> Mask:
    """All but the points that share their square with both neighbours."""
    squares = np.floor(np.array([across, up]) * GRAIN)
    kept = np.ones(len(across), bool)
    leaves = (squares[:, 1:] != squares[:, :-1]).any(axis=0)
    kept[1:-1] = leaves[:-1] | leaves[1:]
    return kept
