"""Text on a chart."""

from html import escape

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QTextOption
from PySide6.QtWidgets import QGraphicsItem

from gridlab.core.formats.notation import one_line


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
