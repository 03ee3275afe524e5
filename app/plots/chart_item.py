"""A chart as pyqtgraph's items, for the window's cards and for exports alike."""

import math

import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainterPath, QTransform

from gridlab.app.plots.axis import Axis, chart_axes
from gridlab.app.plots.curves import CurveItems
from gridlab.app.plots.legend import Legend, legend_entries
from gridlab.app.plots.marks import LABEL_ROW, Marks
from gridlab.app.plots.style import ChartStyle, Label, plain
from gridlab.core.series import Chart

MAX_ZOOM = 1e6
"""Closer in, the labels of ticks would run out of digits."""
BEYOND = 10
"""How many heights of the plot the user can go above or below it, to find wild values."""
LEGEND_SHARE = 0.4
"""The most of the height that the legend may take."""
NARROW = 24
"""In a plot of fewer lines of text across, only the ticks say that its axis is logarithmic."""
ROOMY = 7
"""With fewer lines of text than this for the plot, milestones leave their labels to the tooltip."""


class _AxisItem(pg.AxisItem):  # type: ignore[misc]
    def boundingRect(self) -> QRectF:
        """pyqtgraph drops a label that passes these bounds, as those at the ends would."""
        return QRectF(super().boundingRect()).adjusted(-40, -20, 40, 20)


class _ViewBox(pg.ViewBox):  # type: ignore[misc]
    def shape(self) -> QPainterPath:
        """Curves are clipped to this. A line along the edge keeps its whole width."""
        path = QPainterPath()
        path.addRect(self.rect().adjusted(-2, -2, 2, 2))
        return path


class ChartItem(pg.GraphicsWidget):  # type: ignore[misc]
    """A title, a legend and a plot. The axes follow the data until the user zooms or pans."""

    def __init__(self) -> None:
        super().__init__()
        self.axes: tuple[Axis, Axis] | None = None
        """As drawn. None if there is no data, or no room."""
        self.legend: Legend | None = None
        self._box = _ViewBox(enableMenu=False, defaultPadding=0)
        self._left, self._bottom = _AxisItem("left"), _AxisItem("bottom")
        axes = {"left": self._left, "bottom": self._bottom}
        self.plot = pg.PlotItem(self, viewBox=self._box, axisItems=axes, enableMenu=False)
        self.plot.hideButtons()
        self.plot.layout.setContentsMargins(0, 0, 0, 0)
        self._box.disableAutoRange()
        self._box.sigRangeChangedManually.connect(self._hold)
        for axis in axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setZValue(self._box.zValue() - 1)
        self._left.setGrid(True)
        self._title, self._hint, self._x_name = Label(self), Label(self), Label(self)
        self._marks = Marks(self._box, self.plot)
        self._curves: list[CurveItems] = []
        self._made_for: dict[str, object] = {}
        self._chart, self._held = Chart(""), False

    def show_chart(self, chart: Chart, style: ChartStyle, size: QSizeF, corner: QSizeF) -> None:
        """`corner` is room to leave at the top right."""
        before = self._chart
        self._chart, self._style, self._corner = chart, style, corner
        same = (chart.title, chart.log_x, chart.log_y) == (before.title, before.log_x, before.log_y)
        self._held &= same and not chart.empty
        self.resize(size)
        self._arrange()

    def follow(self) -> None:
        self._held = False
        self._arrange()

    @property
    def area(self) -> QRectF:
        """Where the data is."""
        return QRectF(self._box.mapRectToItem(self, self._box.rect()))

    def _hold(self) -> None:
        self._held = True
        self._arrange()

    def _arrange(self) -> None:
        chart, style, em = self._chart, self._style, self._style.em
        body = self._header(self.rect().adjusted(0.9 * em, 0.55 * em, -0.9 * em, -0.5 * em))
        self._hint.setVisible(chart.empty)
        if chart.empty:
            self._hint.wrap(
                chart.hint, style.font, style.theme.muted, body.adjusted(em, 0, -em, -em)
            )
        self.plot.show()  # a hidden axis would take no room
        self.axes = None if chart.empty else self._place_axes(body)
        self.plot.setVisible(self.axes is not None)
        self._x_name.setVisible(self.axes is not None and style.live)
        if self.axes:
            self._show_curves(*self.axes)
            self._marks.show(chart, *self.axes, style, self._labelled)

    def _header(self, rect: QRectF) -> QRectF:
        """Place the title, and the legend beside or under it. Returns the room that is left."""
        chart, style, em, corner = self._chart, self._style, self._style.em, self._corner
        row = QRectF(rect.topLeft(), QSizeF(rect.width() - 1.1 * corner.width(), 1.5 * em))
        title = self._title.write(chart.title, style.title_font, style.theme.text, row.width())
        self._title.setPos(row.left(), row.center().y() - title.height() / 2)
        entries, room = legend_entries(chart), (rect.width(), LEGEND_SHARE * rect.height())
        if self._changed("legend", entries, style, room):
            if self.legend:
                self.scene().removeItem(self.legend)
                self.legend.deleteLater()
            self.legend = Legend(entries, style, *room) if entries and not chart.empty else None
        bottom = rect.top() + max(row.height(), corner.height())
        if legend := self.legend:
            legend.setParentItem(self)
            if legend.rowCount == 1 and title.width() + em + legend.width() < row.width():
                legend.setPos(row.right() - legend.width(), row.center().y() - legend.height() / 2)
            else:
                legend.setPos(rect.left(), bottom)
                bottom += legend.height()
        self._labelled = bool(chart.milestones) and rect.bottom() - bottom >= ROOMY * em
        bottom += (LABEL_ROW if self._labelled else 0.7) * em
        return rect.adjusted(0, bottom - rect.top(), 0, 0)

    def _place_axes(self, body: QRectF) -> tuple[Axis, Axis] | None:
        chart, style, em, live = self._chart, self._style, self._style.em, self._style.live
        whole = x, y = chart_axes(chart)
        if self._held:
            (left, right), (low, high) = self._box.viewRange()
            x, y = x._replace(low=left, high=right), y._replace(low=low, high=high)
        frame = QRectF(body.adjusted(0, 0, 0 if live else -em, 0).toRect())
        below = round((1.4 if live else 2.8) * em)
        levels = y.ticks(min(8, max(3, int((frame.height() - below) / (1.7 * em)))))
        widest = max([1.6 * em, *(style.metrics.horizontalAdvance(text) for _, text in levels)])
        beside = math.ceil(widest + (0.5 if live else 2.0) * em)
        area = frame.marginsRemoved(QMarginsF(beside, 0, 0, below))
        if area.width() < em or area.height() < em:
            return None
        self._style_axes()
        if self._changed("frame", frame, beside, below):
            self._left.setWidth(beside)
            self._bottom.setHeight(below)
            self.plot.layout.invalidate()
            self.plot.setGeometry(frame)
            self.plot.layout.activate()
        if self._changed("range", whole, self._held):
            across, up = ((axis.high - axis.low) / MAX_ZOOM for axis in whole)
            self._box.setLimits(xMin=whole[0].low, xMax=whole[0].high, minXRange=across)
            beyond = 0 if y.log else BEYOND * (whole[1].high - whole[1].low)
            self._box.setLimits(
                yMin=whole[1].low - beyond, yMax=whole[1].high + beyond, minYRange=up
            )
            if not self._held:
                self._box.setRange(xRange=x[:2], yRange=y[:2], padding=0)
        self._left.setTicks([levels])
        self._bottom.setTicks([self._x_ticks(x, area)])
        return x, y

    def _x_ticks(self, x: Axis, area: QRectF) -> list[tuple[float, str]]:
        """A card saves a row by putting the axis's name in place of its last ticks."""
        chart, style, em = self._chart, self._style, self._style.em
        room = (2.6 if x.log else 3.6) * em  # powers of ten have short labels
        ticks = x.named(chart.x_ticks) or x.ticks(min(10, int(area.width() / room)))
        limit, free, kept = math.inf, -math.inf, []
        if style.live:
            text = _named(chart.x_label, chart.log_x and area.width() > NARROW * em, "log")
            name = self._x_name.write(text, style.font, style.theme.muted, area.width() / 2)
            self._x_name.setPos(area.bottomRight() + QPointF(-name.width(), 0.4 * em))
            limit = area.width() - name.width() - em / 2
        for position, text in ticks:
            at = (position - x.low) / (x.high - x.low) * area.width()
            half = style.metrics.horizontalAdvance(text) / 2
            if free <= at - half and at + half < limit:
                kept.append((position, text))
                free = at + half + em / 2
        return kept

    def _style_axes(self) -> None:
        chart, style, em = self._chart, self._style, self._style.em
        names = (
            _named(chart.y_label, chart.log_y, "log scale"),
            _named(chart.x_label, chart.log_x, "log scale"),
        )
        if not self._changed("axes", style, names):
            return
        ink = style.theme.muted if style.live else style.theme.text
        spine = pg.mkPen(None) if style.live else style.pen(ink, 0.8)
        for axis, name in zip((self._left, self._bottom), names, strict=True):
            axis.setPen(spine)
            axis.setTextPen(ink)
            axis.setStyle(tickFont=style.font, tickAlpha=255, tickLength=0)
            axis.label.setFont(style.font)
            axis.setLabel("" if style.live else plain(name))
        self._bottom.setStyle(tickAlpha=0 if style.live else 255)
        self._left.setTickPen(style.pen(style.theme.line, 1 / style.unit if style.live else 0.8))
        self._left.setStyle(tickTextOffset=round(0.45 * em))
        self._bottom.setStyle(tickTextOffset=round((0.4 if style.live else 0.15) * em))
        self._bottom.setStyle(tickLength=0 if style.live else round(0.25 * em))

    def _show_curves(self, x: Axis, y: Axis) -> None:
        curves, style = self._chart.curves, self._style
        if self._changed("curves", style, [CurveItems.appearance(curve) for curve in curves]):
            self.plot.clear()
            self._curves = [CurveItems(curve, style) for curve in curves]
            for item in (item for items in self._curves for item in items.items):
                self.plot.addItem(item, ignoreBounds=True)
        # A pen that grows with the page would be stretched with the data, so a figure's items
        # hold their data in units of the page.
        to_page = QTransform() if style.live else self._box.childTransform()
        for items, curve in zip(self._curves, curves, strict=True):
            items.show(curve, x, y, to_page)

    def _changed(self, part: str, *inputs: object) -> bool:
        """Whether `part` was last made from other inputs. Only the data changes at every update."""
        before, self._made_for[part] = self._made_for.get(part), inputs
        return before != inputs


def _named(label: str, log: bool, note: str) -> str:
    return f"{label} ({note})" if log else label
