"""Draws within one cell, in shares of its side."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gridlab.app.board.items import paint_art
from gridlab.app.board.style import INK, BoardStyle
from gridlab.app.board.viewport import LABELLED, square


class CellPainter:
    def __init__(self, painter: QPainter, style: BoardStyle, rect: QRectF) -> None:
        self.painter, self.style, self.rect, self.side = painter, style, rect, rect.width()
        self.labelled = self.side >= LABELLED
        self.small_type = style.type_size(self.side, 0.095, 0.21)

    def at(self, x: float, y: float) -> QPointF:
        return self.rect.topLeft() + QPointF(x, y) * self.side

    def box(self, x: float, y: float, size: float) -> QRectF:
        return square(self.at(x, y), size * self.side)

    def draw(self, art: str, x: float, y: float, size: float, tint: str = INK) -> None:
        paint_art(self.painter, self.style, art, self.box(x, y, size), tint)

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
