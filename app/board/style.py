"""The colours, type and art that every part of the board draws with."""

from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from gridlab.app.board.viewport import LABELLED, square
from gridlab.app.theme.art import drawing
from gridlab.app.theme.colours import Theme
from gridlab.core.formats.display.colour_scale import INK as INK

USUAL_EM = 13
AMBER, ON_AMBER = "#f7c440", "#241a00"
"""What went otherwise than meant or planned is amber in both themes."""
WIND, PORTAL_INK = "#174a8c", "#4b27b0"
_KEY_PAINTS = {"red": "#f0483e", "green": "#22b257", "blue": "#2f7df0", "yellow": "#ffd21f"}
_SIGN_PLACES = {"key": (0.28, 0.5, 0.56), "door": (0.5, 0.55, 0.56), "doorway": (0.5, 0.12, 0.24)}
"""Across, down and size, in shares of the sprite."""


@lru_cache(maxsize=256)
def mix(colour: str, other: str, share: float) -> str:
    """`colour` moved `share` of the way to `other`."""
    ends = zip(bytes.fromhex(colour[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in ends).hex()


def faint(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def pen(colour: str | QColor, width: float, dashed: bool = False) -> QPen:
    result = QPen(QColor(colour), width)
    result.setCapStyle(Qt.PenCapStyle.RoundCap)
    result.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    if dashed:
        result.setDashPattern([1.2, 2.2])
    return result


def fill_round(painter: QPainter, rect: QRectF, radius: float, colour: str | QColor) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawRoundedRect(rect, radius, radius)


def outline(painter: QPainter, rect: QRectF, radius: float, line: QPen) -> None:
    painter.setPen(line)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(rect, radius, radius)


class BoardStyle:
    """Belongs to the thread that made it. `em` is the size in pixels of ordinary text."""

    def __init__(self, theme: Theme, font: QFont, em: float) -> None:
        self.theme, self.em = theme, em
        self._font = QFont(font)
        self._fonts: dict[tuple[int, bool], tuple[QFont, QFontMetricsF]] = {}

    def type_size(self, cell: float, share: float, most: float) -> float:
        """`share` of a cell, or more to be as legible as ordinary text, but at most `most`."""
        return min(max(cell * share * self.em / USUAL_EM, self.em * 0.9), cell * most)

    def font(self, size: float, bold: bool = False) -> tuple[QFont, QFontMetricsF]:
        key = max(1, round(size)), bold
        if key not in self._fonts:
            font = QFont(self._font)
            font.setPixelSize(key[0])
            font.setBold(bold)
            self._fonts[key] = font, QFontMetricsF(font)
        return self._fonts[key]

    def width(self, text: str, size: float, bold: bool = False) -> float:
        return self.font(size, bold)[1].horizontalAdvance(text)

    def write(
        self,
        painter: QPainter,
        at: QPointF,
        text: str,
        size: float,
        colour: str,
        *,
        bold: bool = False,
        anchor: float = 0.5,
        room: float = 1e9,
    ) -> None:
        """One line, shrunk to fit `room`, with `at` at its start (`anchor` 0), middle or end."""
        width = self.width(text, size, bold)
        if width > room:
            size = int(size * room / width)
            width = self.width(text, size, bold)
        painter.setFont(self.font(size, bold)[0])
        painter.setPen(QColor(colour))
        painter.drawText(QPointF(at.x() - width * anchor, at.y() + size * 0.36), text)

    def draw(
        self, painter: QPainter, name: str, rect: QRectF, colour: str = INK, turn: float = 0
    ) -> None:
        """An icon or sprite, turned clockwise by `turn` degrees. `key-red` has a sign too."""
        kind, _, paint = name.partition("-")
        if kind in _SIGN_PLACES and paint:
            x, y, size = (share * rect.width() for share in _SIGN_PLACES[kind])
            self.draw(painter, kind, rect, _KEY_PAINTS[paint])
            self.draw(painter, f"sign-{paint}", square(rect.topLeft() + QPointF(x, y), size))
            return
        painter.save()
        painter.translate(rect.center())
        painter.rotate(turn)
        drawing(name, colour).render(painter, rect.translated(-rect.center()))
        painter.restore()


class CellPainter:
    """Draws within one cell, in shares of its side."""

    def __init__(self, painter: QPainter, style: BoardStyle, rect: QRectF) -> None:
        self.painter, self.style, self.rect, self.side = painter, style, rect, rect.width()
        self.labelled = self.side >= LABELLED
        self.small_type = style.type_size(self.side, 0.095, 0.21)

    def at(self, x: float, y: float) -> QPointF:
        return self.rect.topLeft() + QPointF(x, y) * self.side

    def box(self, x: float, y: float, size: float) -> QRectF:
        return square(self.at(x, y), size * self.side)

    def draw(self, art: str, x: float, y: float, size: float, tint: str = INK) -> None:
        self.style.draw(self.painter, art, self.box(x, y, size), tint)

    def write(
        self,
        text: str,
        x: float,
        y: float,
        size: float,
        room: float,
        anchor: float = 0.5,
        ink: str = INK,
    ) -> None:
        """Only if the cell has room for text. `size` is in pixels."""
        if text and self.labelled:
            at, room = self.at(x, y), room * self.side
            self.style.write(self.painter, at, text, size, ink, bold=True, anchor=anchor, room=room)
