"""Draw a whole chart on any painter: the live cards and the exported figures share this."""

from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPainter, QPen

from gridlab.app.plots.axis import Axis, chart_axes
from gridlab.app.plots.curves import CurvePainter, Plot
from gridlab.app.plots.legend import LEFT, Legend
from gridlab.app.theme.colours import Theme
from gridlab.core.series import Chart

CENTRE = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextDontClip


@dataclass(frozen=True)
class Look:
    theme: Theme
    font: QFont
    """Everything is sized from this."""
    live: bool = False
    """A card in the window: compact and quick, where a figure has a title on each axis."""
    corner: QSizeF | None = None
    """Room to leave at the top right."""


def paint_chart(
    painter: QPainter, rect: QRectF, chart: Chart, look: Look, axes: tuple[Axis, Axis] | None = None
) -> Plot | None:
    """Returns where the data went, unless there is no data or no room."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    plot = _Drawing(painter, chart, look).paint(rect, axes)
    painter.restore()
    return plot


class _Drawing:
    def __init__(self, painter: QPainter, chart: Chart, look: Look) -> None:
        self._painter, self._chart, self._look = painter, chart, look
        pixels = QFontInfo(look.font).pixelSize()
        self._title_font, self._font = QFont(look.font), QFont(look.font)
        self._title_font.setPixelSize(pixels if look.live else round(pixels * 1.15))
        self._title_font.setWeight(QFont.Weight.Bold)
        self._font.setPixelSize(round(pixels * 0.88) if look.live else pixels)
        self._metrics = QFontMetricsF(self._font)
        self._em = self._metrics.height()
        self._unit = max(1.0, pixels / 14)
        self._ink = QColor(look.theme.muted if look.live else look.theme.text)

    def paint(self, rect: QRectF, axes: tuple[Axis, Axis] | None) -> Plot | None:
        em, painter = self._em, self._painter
        body = self._header(rect.adjusted(0.9 * em, 0.55 * em, -0.9 * em, -0.5 * em))
        if self._chart.empty:
            painter.setPen(QColor(self._look.theme.muted))
            flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(body.adjusted(em, 0, -em, -em), flags, self._chart.hint)
            return None
        plot = self._axes(body, *(axes or chart_axes(self._chart)))
        if plot:
            bleed = 2 * self._unit
            clip = plot.area.adjusted(-bleed, -bleed, bleed, bleed)
            painter.setClipRect(clip, Qt.ClipOperation.IntersectClip)
            curves = CurvePainter(painter, plot, self._look.theme, self._unit, self._look.live)
            curves.marks(self._chart.marks)
            curves.draw(self._chart.curves)
        return plot

    def _header(self, rect: QRectF) -> QRectF:
        """Draw the title, and the legend beside or under it. Returns the room that is left."""
        painter, theme, em = self._painter, self._look.theme, self._em
        corner = self._look.corner or QSizeF(0, 0)
        metrics = QFontMetricsF(self._title_font)
        row = QRectF(rect.topLeft(), QSizeF(rect.width() - 1.1 * corner.width(), 1.5 * em))
        title = metrics.elidedText(self._chart.title, Qt.TextElideMode.ElideRight, row.width())
        painter.setFont(self._title_font)
        painter.setPen(QColor(theme.text))
        painter.drawText(row, LEFT, title)
        painter.setFont(self._font)
        bottom = rect.top() + max(row.height(), corner.height())
        if not self._chart.empty:
            legend = Legend(self._chart, self._metrics, rect.width(), 0.35 * rect.height())
            spare = row.width() - metrics.horizontalAdvance(title) - legend.width
            if legend.rows == 1 and spare > em:
                at = QPointF(row.right() - legend.width, row.center().y() - legend.height / 2)
            else:
                at = QPointF(rect.left(), bottom)
                bottom += legend.height
            legend.paint(painter, at, theme, self._unit)
        return rect.adjusted(0, bottom - rect.top() + 0.7 * em, 0, 0)

    def _axes(self, body: QRectF, x: Axis, y: Axis) -> Plot | None:
        painter, em, live = self._painter, self._em, self._look.live
        area = body.adjusted(0, 0, 0 if live else -em, -(1.4 if live else 2.8) * em)
        ticks = y.ticks(min(8, int(area.height() / (1.7 * em))))
        widest = max([1.6 * em, *(self._metrics.horizontalAdvance(text) for _, text in ticks)])
        area.setLeft(body.left() + widest + (0.5 if live else 2.0) * em)
        if area.width() < em or area.height() < em:
            return None
        painter.setPen(QPen(QColor(self._look.theme.line), 0 if live else 0.8))
        levels = [area.bottom() - share * area.height() for share, _ in ticks]
        if live:
            levels = [int(level) + 0.5 for level in levels]
        painter.drawLines([QLineF(area.left(), level, area.right(), level) for level in levels])
        painter.setPen(QPen(self._ink, 0.8))
        for level, (_, text) in zip(levels, ticks, strict=True):
            painter.drawText(QRectF(area.left() - 1.5 * em, level - em, em, 2 * em), RIGHT, text)
        self._x_labels(area, x)
        if not live:
            painter.drawLine(QLineF(area.bottomLeft(), area.bottomRight()))
            painter.drawLine(QLineF(area.bottomLeft(), area.topLeft()))
            painter.save()
            painter.translate(body.left() + em / 2, area.center().y())
            painter.rotate(-90)
            painter.drawText(
                QRectF(-em, -em, 2 * em, 2 * em), CENTRE, _named(self._chart.y_label, y)
            )
            painter.restore()
        return Plot(area, x, y)

    def _x_labels(self, area: QRectF, x: Axis) -> None:
        """A card saves a row by putting the axis's name in place of its last ticks."""
        painter, em, live = self._painter, self._em, self._look.live
        name = _named(self._chart.x_label, x, brief=live)
        row = QRectF(area.left(), area.bottom() + 0.4 * em, area.width(), em)
        if live:
            painter.drawText(row, RIGHT, name)
        else:
            painter.drawText(row.translated(0, 1.3 * em), CENTRE, name)
        limit = area.right() - self._metrics.horizontalAdvance(name) - em / 2
        for share, text in x.ticks(min(10, int(area.width() / (3.6 * em)))):
            at = area.left() + share * area.width()
            if not live:
                painter.drawLine(QLineF(at, area.bottom(), at, area.bottom() + 0.25 * em))
            if not live or at + self._metrics.horizontalAdvance(text) / 2 < limit:
                painter.drawText(QRectF(at - em, row.top(), 2 * em, em), CENTRE, text)


def _named(label: str, axis: Axis, brief: bool = False) -> str:
    return f"{label} ({'log' if brief else 'log scale'})" if axis.log else label
