"""What a chart shows besides its curves: changes of world, milestones, the chosen moment, and
signs for values that lie off the plot. They are placed in pixels, over the view box."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPen
from PySide6.QtWidgets import QGraphicsRectItem

from gridlab.app.plots.axis import Axis
from gridlab.app.plots.curves import dot_colour
from gridlab.app.plots.style import ChartStyle, Label, series_colour
from gridlab.core.series import Chart, Milestone
from gridlab.core.support.arrays import Floats

LABEL_ROW = 1.4
"""The lines of text that milestones take, above the plot."""


class Placed(NamedTuple):
    at: float
    """Of the milestone's sign."""
    left: float
    right: float
    text: str


def place_labels(
    milestones: Sequence[Milestone], width: float, measure: Callable[[str], float], gap: float
) -> list[Placed]:
    """Labels for as many milestones as have room. Their x is in pixels from 0 to `width`.

    A repeated text is labelled at its latest. Where two compete, the newer text wins.
    """
    placed: list[Placed] = []
    latest = {milestone.text: milestone.x for milestone in sorted(milestones)}
    for text, at in reversed(latest.items()):
        length = measure(text)
        for wanted in (at - length / 2, at - gap / 2, at - length + gap / 2):
            left = max(0, min(wanted, width - length))
            right = left + length
            if right <= width and all(left > p.right + gap or right < p.left - gap for p in placed):
                placed.append(Placed(at, left, right, text))
                break
    return placed


class Marks:
    def __init__(self, box: pg.ViewBox, plot: pg.PlotItem) -> None:
        self._box, self._plot = box, plot
        self._items: dict[type, list[Any]] = {}
        self._used: list[Any] = []

    def show(self, chart: Chart, x: Axis, y: Axis, style: ChartStyle, labelled: bool) -> None:
        self._style, self._area, self._x = style, QRectF(self._box.geometry()), x
        self._used.clear()
        self._upright(self._across(chart.marks), style.mark_pen)
        self._off_plot(chart, y)
        self._milestones(chart.milestones, labelled)
        if chart.cursor is not None:
            self._cursor(chart.cursor)
        for items in self._items.values():
            for item in items:
                item.setVisible(item in self._used)

    def _off_plot(self, chart: Chart, y: Axis) -> None:
        """An infinite value sits on the edge, in a row for each curve. A dot beyond the axis
        leaves a tick there, or the mean would move for no reason."""
        area, style, size, row = self._area, self._style, 6 * self._style.unit, 0
        for curve in chart.curves:
            if curve.style == "dots":
                share = y.share(curve.y)
                for edge, beyond in ((area.top(), share > 1), (area.bottom(), share < 0)):
                    pen = style.pen(dot_colour(curve, style))
                    self._upright(self._across(curve.x[beyond]), pen, edge - 2.5, edge + 2.5)
            elif np.isinf(curve.y).any():
                colour, inset, row = series_colour(style.theme, curve.colour), size * row, row + 1
                above, below = (self._across(curve.x[curve.y == end]) for end in (np.inf, -np.inf))
                self._signs(above, area.top() + inset, "t1", size, colour)
                self._signs(below, area.bottom() - inset, "t", size, colour)

    def _milestones(self, milestones: Sequence[Milestone], labelled: bool) -> None:
        area, style = self._area, self._style
        shares = self._x.share(np.array([milestone.x for milestone in milestones], float))
        shown = [
            milestone._replace(x=share * area.width())
            for share, milestone in zip(shares.tolist(), milestones, strict=True)
            if 0 <= share <= 1
        ]
        measure, gap = style.metrics.horizontalAdvance, 0.7 * style.em
        placed = place_labels(shown, area.width(), measure, gap) if labelled else []
        for _, left, _, text in placed:
            label = self._item(Label)
            label.write(text, style.font, style.theme.text)
            label.setPos(area.left() + left, area.top() - LABEL_ROW * style.em)
        named = area.left() + np.array([label.at for label in placed])
        others = area.left() + np.array([milestone.x for milestone in shown])
        others = others[(abs(others[:, None] - named) > 0.6 * style.em).all(axis=1)]
        self._upright(named, style.pen(series_colour(style.theme, None, 0.22)))
        self._signs(others, area.top(), "d", 6 * style.unit, QColor(style.theme.muted))
        self._signs(named, area.top(), "d", 9 * style.unit, QColor(style.theme.text))

    def _cursor(self, moment: float) -> None:
        """What came after the chosen moment is faded."""
        area, theme = self._area, self._style.theme
        share = np.nan_to_num(self._x.share(np.array([moment], float))).clip(0, 1)
        at = area.left() + share * area.width()
        veil, colour = self._item(QGraphicsRectItem), QColor(theme.panel)
        colour.setAlphaF(0.6)
        veil.setPen(pg.mkPen(None))
        veil.setBrush(colour)
        veil.setZValue(-1)
        veil.setRect(area.adjusted(at[0] - area.left(), -2, 2, 2))
        self._upright(at, self._style.pen(theme.text, 1.5))

    def _across(self, values: Floats | Sequence[float]) -> Floats:
        """Where those of the values that are in view lie."""
        shares = self._x.share(np.asarray(values, float))
        return self._area.left() + self._area.width() * shares[(shares >= 0) & (shares <= 1)]

    def _upright(self, places: Floats, pen: QPen, *ends: float) -> None:
        if places.size:
            y = np.tile(ends or (self._area.top(), self._area.bottom()), places.size)
            lines = self._item(pg.PlotCurveItem)
            lines.setData(places.repeat(2), y, connect="pairs", pen=pen, antialias=True)

    def _signs(self, places: Floats, y: float, symbol: str, size: float, colour: QColor) -> None:
        """Signs that would overlap count as one."""
        kept: list[float] = []
        for at in np.sort(places).tolist():
            if not kept or at - kept[-1] >= 1.1 * size:
                kept.append(at)
        if kept:
            look = {"symbol": symbol, "size": size, "pen": None, "brush": colour}
            # pyqtgraph's cache of symbols would keep one more with every update.
            signs = self._item(pg.ScatterPlotItem)
            signs.setData(kept, [y] * len(kept), antialias=True, useCache=False, **look)

    def _item(self, kind: type) -> Any:
        """Items are used again from one update to the next."""
        items = self._items.setdefault(kind, [])
        item = next((item for item in items if item not in self._used), None)
        if item is None:
            items.append(item := kind())
            item.setParentItem(self._plot)
        self._used.append(item)
        return item
