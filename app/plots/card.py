"""A live plot on a rounded card."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy, QToolTip, QVBoxLayout, QWidget

from gridlab.app.plots.axis import Axis
from gridlab.app.plots.chart_item import ChartItem
from gridlab.app.plots.style import ChartStyle
from gridlab.app.theme.colours import Theme, load_theme
from gridlab.app.widgets.basic import timer, tooltip
from gridlab.core.series import Chart
from gridlab.core.support.numbers import show_number, show_setting

REACH = 5
"""The pointer reads the milestones within this many pixels."""
HELP = "Scroll to zoom, drag to pan.\nDouble-click to see it all."
MOST_MILESTONES = 4
"""More would make a tooltip that hides the plot."""


class PlotCard(pg.GraphicsView):  # type: ignore[misc]
    """Scroll to zoom, drag to pan, and double-click to follow the data again."""

    def __init__(self, parent: QWidget | None = None) -> None:
        self.chart = Chart("")
        self._theme = load_theme("dark")
        self.item: ChartItem | None = None
        """Made when the card is first shown."""
        super().__init__(parent, background=None)
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.setStyleSheet("PlotCard { background: transparent; border: none; }")
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self._later = timer(self, self._refresh)
        self._corner = QHBoxLayout()
        self._corner.setSpacing(4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 5, 8, 0)
        layout.addLayout(self._corner)
        layout.setAlignment(self._corner, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)

    def show_chart(self, chart: Chart, delay_ms: int = 0) -> None:
        """After a delay, it is the latest chart that is drawn."""
        before, self.chart = self.chart, chart
        if chart is before or chart == before:
            return
        self.setAccessibleName(chart.title)
        if not delay_ms:
            self._refresh()
        elif not self._later.isActive():
            self._later.start(delay_ms)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.viewport().update()
        self._refresh()

    def add_corner_widget(self, widget: QWidget) -> None:
        self._corner.addWidget(widget)
        if isinstance(widget, QComboBox):
            widget.currentIndexChanged.connect(self._fit_corner)
            self._fit_corner()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.FontChange, QEvent.Type.DevicePixelRatioChange):
            self._fit_corner()
        super().changeEvent(event)

    def _fit_corner(self) -> None:
        """A list is only as wide as its present choice, which leaves room for the legend."""
        advance, padding = self.fontMetrics().horizontalAdvance, 38
        for box in self.findChildren(QComboBox):
            box.setFixedWidth(advance(box.currentText()) + padding)
            widest = max((advance(box.itemText(n)) for n in range(box.count())), default=0)
            box.view().setMinimumWidth(widest + padding)
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if self.item is None:
            self.item = ChartItem()
            self.addItem(self.item)
        super().showEvent(event)
        self._refresh()

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        self._refresh()

    def close(self) -> bool:
        """pyqtgraph's own would destroy the items of a card that can still be shown."""
        return QWidget.close(self)

    def _refresh(self) -> None:
        if self.item and self.isVisible():
            style = ChartStyle(self._theme, self.font(), True, self.devicePixelRatioF())
            size, corner = QSizeF(self.size()), QSizeF(self._corner.sizeHint())
            self.item.show_chart(self.chart, style, size, corner)
            self.scene().prepareForPaint()  # or painting would itself ask for another paint

    @property
    def axes(self) -> tuple[Axis, Axis] | None:
        """As last drawn."""
        return self.item.axes if self.item else None

    def sizeHint(self) -> QSize:
        return QSize(300, 14 * self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 11 * self.fontMetrics().height())

    def drawBackground(self, painter: QPainter, _exposed: QRectF | QRect) -> None:
        rect = QRectF(self.viewport().rect())
        painter.save()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self._theme.panel))
        painter.drawRoundedRect(rect, 8, 8)
        painter.restore()

    def reading(self, at: QPointF) -> str:
        """The curves' values under the pointer."""
        if not (self.item and self.axes and (area := self.item.area).contains(at)):
            return ""
        share, reach = (at.x() - area.left()) / area.width(), REACH / area.width()
        x, low, high = (self.axes[0].value(share + step) for step in (0, -reach, reach))
        return read_off(self.chart, x, (low, high))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = f"{self.reading(QPointF(event.pos()))}\n\n{HELP}".strip()
            QToolTip.showText(event.globalPos(), tooltip(text) if self.axes else "", self)
            return True
        return bool(super().viewportEvent(event))

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        if self.item:
            self.item.follow()


def read_off(chart: Chart, x: float, near: tuple[float, float]) -> str:
    """Reads at the plotted point that is nearest to `x`, and the milestones within `near`."""
    curves = [curve for curve in chart.curves if curve.x.size]
    if bars := [curve for curve in curves if curve.style == "bars"]:
        curves = bars
    at = min(np.concatenate([c.x for c in curves]).tolist(), key=lambda spot: abs(spot - x))
    lines = [f"{chart.x_label} {f'{at:,.0f}' if at % 1 == 0 else show_number(at)}"]
    for curve in curves:
        # A dashed line holds its level from one corner to the next.
        places = np.flatnonzero(curve.x <= at if curve.style == "dashed" else curve.x == at)
        if places.size and not np.isnan(y := curve.y[n := places[-1]]):
            text = show_setting(y, digits=3) if chart.log_y else show_number(y)
            if curve.band and np.isfinite(margin := curve.band[1][n] - y):
                text += f" ± {show_number(margin)}"
            lines.append(f"{curve.name}: {text.removesuffix('.000') if bars else text}")
    passed = [m for m in chart.milestones if near[0] <= m.x <= near[1]][-MOST_MILESTONES:]
    lines += [f"◆ {m.sentence or f'{m.text}, at {m.x:,.0f}'}" for m in passed]
    return "\n".join(lines)
