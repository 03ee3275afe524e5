"""A live plot on a rounded card."""

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSizePolicy, QToolTip, QVBoxLayout, QWidget

from gridlab.app.plots.axis import Axis
from gridlab.app.plots.curves import Plot
from gridlab.app.plots.drawing import Look, paint_chart
from gridlab.app.plots.reading import read_off
from gridlab.app.theme.colours import Theme, load_theme
from gridlab.app.widgets.basic import tooltip
from gridlab.core.series import Chart

MAX_ZOOM = 1e6
HELP = "Scroll to zoom, drag to pan.\nDouble-click to see it all."


class PlotCard(pg.GraphicsView):  # type: ignore[misc]
    """Scroll to zoom, drag to pan, and double-click to follow the data again.

    pyqtgraph's view box does the navigating. The drawing is that of the exported figures, so what
    is saved is what was seen.
    """

    def __init__(self, parent: QWidget | None = None) -> None:
        self.chart = Chart("")
        self._theme = load_theme("dark")
        self._plot: Plot | None = None
        self._held: tuple[Axis, Axis] | None = None
        super().__init__(parent, background=None)
        self.setStyleSheet("PlotCard { background: transparent; border: none; }")
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        # The box's coordinates are shares of the axes as they were when the user took hold.
        self._box = pg.ViewBox(enableMenu=False, defaultPadding=0)
        self._box.setLimits(minXRange=1 / MAX_ZOOM, minYRange=1 / MAX_ZOOM)
        self._box.setLimits(xMin=0, xMax=1, yMin=-10, yMax=11)
        self._box.sigRangeChangedManually.connect(self._hold)
        self.addItem(self._box)
        self._corner = QHBoxLayout()
        self._corner.setSpacing(4)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 5, 8, 0)
        layout.addLayout(self._corner)
        layout.setAlignment(self._corner, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
        self.follow()

    def show_chart(self, chart: Chart) -> None:
        before, self.chart = self.chart, chart
        if chart.title != before.title:
            self.setAccessibleName(chart.title)
        if self._held and (
            chart.empty or (chart.title, chart.log_x) != (before.title, before.log_x)
        ):
            self.follow()
        self.viewport().update()

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self.viewport().update()

    def add_corner_widget(self, widget: QWidget) -> None:
        self._corner.addWidget(widget)
        if isinstance(widget, QComboBox):
            widget.currentIndexChanged.connect(self._fit_corner)
            self._fit_corner()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._fit_corner()
        super().changeEvent(event)

    def _fit_corner(self) -> None:
        """A list is only as wide as its present choice, which leaves room for the legend."""
        advance, padding = self.fontMetrics().horizontalAdvance, 38
        for box in self.findChildren(QComboBox):
            box.setFixedWidth(advance(box.currentText()) + padding)
            widest = max((advance(box.itemText(n)) for n in range(box.count())), default=0)
            box.view().setMinimumWidth(widest + padding)

    def follow(self) -> None:
        """Let the axes follow the data."""
        self._held = None
        self._box.setRange(QRectF(0, 0, 1, 1), padding=0)
        self.viewport().update()

    @property
    def axes(self) -> tuple[Axis, Axis] | None:
        """As last drawn."""
        return (self._plot.x, self._plot.y) if self._plot else None

    def sizeHint(self) -> QSize:
        return QSize(420, 16 * self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 8 * self.fontMetrics().height())

    def drawBackground(self, painter: QPainter, _exposed: QRectF | QRect) -> None:
        rect = QRectF(self.viewport().rect())
        painter.save()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(self._theme.panel))
        painter.drawRoundedRect(rect, 8, 8)
        corner = QSizeF(self._corner.sizeHint())
        look = Look(self._theme, self.font(), live=True, corner=corner)
        self._plot = paint_chart(painter, rect, self.chart, look, self._zoomed())
        painter.restore()

    def reading(self, at: QPointF) -> str:
        """The curves' values under the pointer."""
        if not self._plot or not self._plot.area.contains(at):
            return ""
        area = self._plot.area
        return read_off(self.chart, self._plot.x.value((at.x() - area.left()) / area.width()))

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = f"{self.reading(QPointF(event.pos()))}\n\n{HELP}".strip()
            QToolTip.showText(event.globalPos(), tooltip(text) if self._plot else "", self)
            return True
        # Only the mouse needs the box in place, and moving it while painting would paint again.
        if event.type() in (QEvent.Type.Wheel, QEvent.Type.MouseButtonPress) and self._plot:
            self._box.setGeometry(self._plot.area)
            self._box.updateMatrix()
        return bool(super().viewportEvent(event))

    def mouseDoubleClickEvent(self, _event: QMouseEvent) -> None:
        self.follow()

    def _hold(self) -> None:
        self._held = self._held or self.axes
        self.viewport().update()

    def _zoomed(self) -> tuple[Axis, Axis] | None:
        if not self._held:
            return None
        x, y = self._box.viewRange()
        return self._held[0].part(*x), self._held[1].part(*y)
