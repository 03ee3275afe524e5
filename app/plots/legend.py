"""A chart's legend."""

from typing import Any, Literal, NamedTuple

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from gridlab.app.plots.style import ChartStyle, plain, series_colour, set_type
from gridlab.core.series import Chart
from gridlab.core.series.chart import Style

SAMPLE_SIDE = 20
"""The square that pyqtgraph draws a sample in."""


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


class Legend(pg.LegendItem):  # type: ignore[misc]
    """In as many columns as fit `width`. Entries that would pass `height` are only counted."""

    def __init__(self, entries: list[Entry], style: ChartStyle, width: float, height: float):
        self._style, em = style, style.em
        gap, row = 0.25 * em, 1.15 * em
        shown, columns = self._fitted(entries, width, max(1, int(height / row)))
        super().__init__(horSpacing=gap, frame=False, colCount=columns, labelTextSize="medium")
        self.layout.setContentsMargins(0, 0, 0, 0)
        for entry in shown:
            sample = _Sample(self._sign(entry), self._sign_width(entry), row)
            sample.upright = entry.sign == "mark"
            room = width - sample.width() - gap
            text = style.metrics.elidedText(entry.text, Qt.TextElideMode.ElideMiddle, room)
            self.setLabelTextColor(style.theme.muted if entry.colour is None else style.theme.text)
            self.addItem(sample, plain(text))
            set_type(self.items[-1][1], style.font)
        for column in range(1, 2 * columns - 1, 2):
            self.layout.setColumnSpacing(column, 0.7 * em)
        self.layout.invalidate()
        self.resize(self.layout.preferredSize())
        self.layout.activate()
        self.setEnabled(False)  # or it could be dragged away, and a click would hide a sample

    def _fitted(self, entries: list[Entry], width: float, rows: int) -> tuple[list[Entry], int]:
        """As many entries as there is room for, and their number of columns."""
        style = self._style
        for count in range(min(len(entries), rows * int(1 + width / style.em)), 0, -1):
            shown = entries[:count]
            if count < len(entries):
                shown[-1] = Entry(f"and {len(entries) - count + 1} more", None, "none")
            signs = [self._sign_width(entry) + 0.95 * style.em for entry in shown]
            texts = [style.metrics.horizontalAdvance(entry.text) for entry in shown]
            for columns in dict.fromkeys(-(-count // used) for used in range(1, rows + 1)):
                widths = (max(signs[n::columns]) + max(texts[n::columns]) for n in range(columns))
                if columns == 1 or sum(widths) - 0.7 * style.em <= width:
                    return shown, columns
        return [], 1

    def _sign_width(self, entry: Entry) -> float:
        patterned = entry.sign == "dashed" or (entry.colour or 0) >= len(self._style.theme.series)
        return self._style.em * (0.95 if patterned or entry.sign == "band" else 0.55)

    def _sign(self, entry: Entry) -> Any:
        """An item in the entry's style, for the sample to copy."""
        style = self._style
        if entry.sign in ("above", "below"):
            symbol, brush = "t1" if entry.sign == "above" else "t", style.theme.muted
            return pg.ScatterPlotItem(symbol=symbol, size=7 * style.unit, pen=None, brush=brush)
        if entry.sign == "dots":
            ink = series_colour(style.theme, entry.colour)
            return pg.ScatterPlotItem(symbol="o", size=4 * style.unit, pen=None, brush=ink)
        pen = style.line_pen(entry.colour, entry.sign == "dashed", width=3)
        return pg.PlotCurveItem(pen={"mark": style.mark_pen, "none": None}.get(entry.sign, pen))


class _Sample(pg.ItemSample):  # type: ignore[misc]
    """pyqtgraph's sample, fitted to the size of the type."""

    upright = False

    def __init__(self, item: Any, width: float, height: float) -> None:
        super().__init__(item)
        self.setFixedWidth(width)
        self.setFixedHeight(height)
        self.resize(width, height)

    def boundingRect(self) -> QRectF:
        return QRectF(self.rect())

    def paint(self, painter: QPainter, *arguments: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(self.rect().center())
        painter.rotate(90 * self.upright)
        if isinstance(self.item, pg.PlotCurveItem):
            painter.scale((self.height() if self.upright else self.width()) / SAMPLE_SIDE, 1)
            painter.translate(0, -1)  # pyqtgraph draws a line just below the middle
        painter.translate(-SAMPLE_SIDE / 2, -SAMPLE_SIDE / 2)
        super().paint(painter, *arguments)
