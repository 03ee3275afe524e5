"""A few rows of figures, cheap enough to change with every frame."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QKeyEvent, QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlab.app.theme.art import smooth_painter
from gridlab.app.widgets.basic import described

_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_MARGIN, _GAP = 4, 12


class FigureTable(QWidget):
    """The first column is text, and those after it are figures, each as wide as it needs."""

    row_chosen = Signal(int)

    def __init__(self, name: str, tip: str = "", choosable: bool = False) -> None:
        super().__init__()
        self.header: tuple[str, ...] = ()
        self.rows: list[tuple[str, ...]] = []
        self.chosen: int | None = None
        described(self, name, tip).hide()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if choosable:
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_rows(
        self, header: Sequence[str], rows: Sequence[Sequence[str]], chosen: int | None = None
    ) -> None:
        """With no rows, it takes no room."""
        self.setVisible(bool(rows))
        content = tuple(header if rows else ()), [tuple(row) for row in rows], chosen
        if content != (self.header, self.rows, self.chosen):
            before = self.sizeHint()
            self.header, self.rows, self.chosen = content
            self.setAccessibleDescription(self.text())
            if self.sizeHint() != before:
                self.updateGeometry()
            self.update()

    def text(self) -> str:
        return "\n".join("  ".join(filter(None, line)) for line in self._lines())

    def sizeHint(self) -> QSize:
        return QSize(200, len(self._lines()) * self._pitch())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._choose(int(event.position().y()) // self._pitch() - bool(self.header))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self._choose((self.chosen or 0) + (1 if event.key() == Qt.Key.Key_Down else -1))
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        lines, pitch, palette = self._lines(), self._pitch(), self.palette()
        metrics, heading = self.fontMetrics(), QFont(self.font())
        heading.setBold(True)
        heading.setPointSizeF(0.85 * heading.pointSizeF())
        columns = range(1, max(map(len, lines), default=0))
        widths = [
            _GAP + max(metrics.horizontalAdvance(line[c]) for line in lines if c < len(line))
            for c in columns
        ]
        with smooth_painter(self) as painter:
            for n, line in enumerate(lines, -bool(self.header)):
                box = QRectF(0, (n + bool(self.header)) * pitch, self.width(), pitch)
                if n == self.chosen:
                    painter.setPen(
                        palette.highlight().color() if self.hasFocus() else Qt.PenStyle.NoPen
                    )
                    painter.setBrush(palette.button())
                    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
                painter.setPen((palette.placeholderText() if n < 0 else palette.text()).color())
                painter.setFont(self.font())
                box.adjust(_MARGIN, 0, -_MARGIN, 0)
                for text, width in reversed(list(zip(line[1:], widths, strict=False))):
                    painter.drawText(box, _RIGHT, text)
                    box.setRight(box.right() - width)
                painter.setFont(heading if n < 0 else self.font())
                fitted = painter.fontMetrics().elidedText(
                    line[0], Qt.TextElideMode.ElideRight, round(box.width())
                )
                painter.drawText(box, _LEFT, fitted)

    def _lines(self) -> list[tuple[str, ...]]:
        return [self.header, *self.rows] if self.header else self.rows

    def _pitch(self) -> int:
        return self.fontMetrics().height() + 6

    def _choose(self, row: int) -> None:
        if 0 <= row < len(self.rows):
            self.row_chosen.emit(row)
