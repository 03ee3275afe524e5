"""A chart on a page, with no window."""

from functools import cache

import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from gridlab.app.plots.chart_item import ChartItem
from gridlab.app.plots.style import ChartStyle
from gridlab.core.series import Chart


def paint_chart(painter: QPainter, rect: QRectF, chart: Chart, style: ChartStyle) -> None:
    """On the main thread only, like all graphics items."""
    view, item = _hidden_view()
    item.show_chart(chart, style, rect.size(), QSizeF(0, 0))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    view.scene().prepareForPaint()
    view.scene().render(painter, rect, item.rect())


@cache
def _hidden_view() -> tuple[pg.GraphicsView, ChartItem]:
    """One serves every export, so that no other thread's garbage collection can destroy it."""
    view, item = pg.GraphicsView(background=None), ChartItem()
    view.addItem(item)
    return view, item
