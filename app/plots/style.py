"""The colours, pens, type and labels of a chart."""

from dataclasses import dataclass
from functools import cached_property
from html import escape

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QFontMetricsF, QPen, QTextOption
from PySide6.QtWidgets import QGraphicsItem

from gridlab.app.theme.colours import Theme
from gridlab.core.formats.notation import one_line

DASHED, DOTTED, DASH_DOT = (4, 3), (1, 2), (4, 1, 1, 1)
"""Marks and gaps, in widths of the pen."""
USUAL_TYPE = 14
"""Lines grow with type of more pixels than this."""


def series_colour(theme: Theme, index: int | None, opacity: float = 1.0) -> QColor:
    """Once the theme's colours are used up, they come round again in another shade."""
    colour = QColor(theme.text if index is None else theme.series[index % len(theme.series)])
    if index is not None and index // len(theme.series) % 2:
        colour = colour.darker(145)
    colour.setAlphaF(opacity)
    return colour


@dataclass(frozen=True)
class ChartStyle:
    theme: Theme
    base_font: QFont
    """Everything is sized from this."""
    live: bool = False
    """A card in the window: compact and quick, where a figure has a title on each axis."""
    pixel_ratio: float = 1.0
    """Of the screen. A card's pens are measured in the screen's own pixels."""

    @cached_property
    def font(self) -> QFont:
        return self._sized(0.88 if self.live else 1.0)

    @cached_property
    def title_font(self) -> QFont:
        font = self._sized(1.0 if self.live else 1.15)
        font.setBold(True)
        return font

    @cached_property
    def metrics(self) -> QFontMetricsF:
        return QFontMetricsF(self.font)

    @cached_property
    def em(self) -> float:
        """The height of a line of text."""
        return self.metrics.height()

    @cached_property
    def unit(self) -> float:
        """The width of a thin line."""
        return max(1.0, QFontInfo(self.base_font).pixelSize() / USUAL_TYPE)

    def pen(self, colour: QColor | str, width: float = 1.0, dashes: tuple[int, ...] = ()) -> QPen:
        """A figure's pens are not cosmetic, so that its lines grow with it."""
        pen = QPen(
            QColor(colour), width * self.unit * self.pixel_ratio, j=Qt.PenJoinStyle.RoundJoin
        )
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        pen.setCosmetic(self.live)
        if dashes:
            pen.setDashPattern(dashes)
        return pen

    def line_pen(self, colour: int | None, dashed: bool = False, width: float = 1.7) -> QPen:
        """A colour that has come round again gets a pattern too."""
        ink = series_colour(self.theme, colour)
        if dashed:
            return self.pen(ink, 1.0 if self.live else 1.2, DASHED)
        repeated = colour is not None and colour >= len(self.theme.series)
        return self.pen(ink, dashes=DASH_DOT, width=1.7) if repeated else self.pen(ink, width)

    @property
    def mark_pen(self) -> QPen:
        return self.pen(self.theme.muted, dashes=DOTTED)

    def _sized(self, factor: float) -> QFont:
        font = QFont(self.base_font)
        font.setPixelSize(round(factor * QFontInfo(self.base_font).pixelSize()))
        return font


def plain(text: str) -> str:
    """pyqtgraph takes all text for HTML, and a curve's name may be a user's."""
    return f"<span style='white-space:pre'>{escape(one_line(text))}</span>"


def set_type(label: pg.LabelItem, font: QFont) -> None:
    """Give a label this font, and no margin."""
    label.item.setFont(font)
    label.item.document().setDocumentMargin(0)
    label.updateMin()


class Label(pg.LabelItem):  # type: ignore[misc]
    """Setting text is slow, so it is set only when it changes."""

    def __init__(self, parent: QGraphicsItem | None = None) -> None:
        super().__init__("", parent, justify="left")
        self._written: object = None

    def write(self, text: str, font: QFont, colour: str, room: float = 1e6) -> QRectF:
        """On one line, cut short to fit `room`. Returns the rectangle that it takes."""
        text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, room)
        self._set(plain(text), font, colour, -1)
        return QRectF(self.geometry())

    def wrap(self, text: str, font: QFont, colour: str, room: QRectF) -> None:
        """In the middle of `room`."""
        self.item.document().setDefaultTextOption(QTextOption(Qt.AlignmentFlag.AlignCenter))
        self._set(escape(text), font, colour, room.width())
        self.setPos(QPointF(room.left(), room.center().y() - self.height() / 2))

    def _set(self, html: str, font: QFont, colour: str, width: float) -> None:
        if self._written != (html, font, colour, width):
            self._written = html, font, colour, width
            self.item.setTextWidth(width)
            self.setText(html, color=colour)
            set_type(self, font)
            self.resize(self.itemRect().size())
