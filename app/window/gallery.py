"""The dialog that offers the built-in worlds and the generators."""

from typing import TypeAlias

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QDialog,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from gridlab.app.board.style import fill_round, outline, pen
from gridlab.app.board.thumbnail import Thumbnail
from gridlab.app.board.viewport import inset
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import button, column, label, row, tooltip
from gridlab.app.window.generator_form import GeneratorForm
from gridlab.core.formats.worlds.builtin import builtin_names, builtin_world
from gridlab.core.world.world import World

_Index: TypeAlias = QModelIndex | QPersistentModelIndex
_NAME = Qt.ItemDataRole.UserRole
_CARD = 15.2, 16.6
"""In ems."""
_COLUMNS, _ROWS = 5, 3.3
"""Part of a row shows that there are more."""


class Gallery(QDialog):
    """Once accepted, `chosen` is the world and `source` its built-in name, if it has one."""

    def __init__(self, theme: Theme, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Worlds")
        self.chosen: World | None = None
        self.source: str | None = None
        self.cards = _Cards(theme, self)
        self.cards.itemClicked.connect(self._open_builtin)
        self.form = GeneratorForm(theme, self)
        self.open_made = button("Open this world", self._open_made, "primary")
        self.form.queue.busy_changed.connect(self._open_when_made)
        self._waiting = False
        side = column(self.form, row(button("Cancel", self.reject), self.open_made), spacing=10)
        built_in = column(label("BUILT-IN WORLDS", "heading"), self.cards)
        layout = row(built_in, side, spacing=14, margins=(16, 14, 16, 14))
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.resize(self.sizeHint().boundedTo(self.screen().availableSize() - QSize(20, 60)))
        self.cards.setFocus()

    def done(self, result: int) -> None:
        self._waiting = False
        # Waiting for a large world that nobody wants would freeze the window.
        queue = self.form.queue
        (queue.cancel if queue.busy else queue.close)()
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.focusWidget() is self.cards:
            self._open_builtin(self.cards.currentItem())
        elif isinstance(focused := self.focusWidget(), QPushButton):
            focused.click()

    def _open_builtin(self, item: QListWidgetItem) -> None:
        self.source = name = item.data(_NAME)
        self.chosen = builtin_world(name)
        self.accept()

    def _open_made(self) -> None:
        self.form.take_typing()
        if self.form.world:
            self.chosen, self.source = self.form.world, None
            self.accept()
        else:
            self._waiting = self.form.queue.busy

    def _open_when_made(self) -> None:
        if self._waiting and not self.form.queue.busy:
            # The queue delivers its world just after it says that it is idle.
            QTimer.singleShot(0, self, self._open_made)


class _Cards(QListWidget):
    def __init__(self, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Built-in worlds")
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_CardPainter(theme, self))
        self.setMouseTracking(True)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        for name in builtin_names():
            world = builtin_world(name)
            item = QListWidgetItem(world.name, self)
            item.setData(_NAME, name)
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, world.description)
            item.setToolTip(tooltip(world.description))
        self.setCurrentRow(0)

    def card_size(self) -> QSize:
        em = self.fontInfo().pixelSize()
        return QSize(round(_CARD[0] * em), round(_CARD[1] * em))

    def sizeHint(self) -> QSize:
        card = self.card_size()
        return QSize(card.width() * _COLUMNS + 24, round(card.height() * _ROWS))


class _CardPainter(QStyledItemDelegate):
    def __init__(self, theme: Theme, cards: _Cards) -> None:
        super().__init__(cards)
        self._theme, self._cards = theme, cards
        self._thumbnails: dict[str, Thumbnail] = {}

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        return self._cards.card_size()

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        theme, name, em = self._theme, index.data(_NAME), self._cards.fontInfo().pixelSize()
        world, card = builtin_world(name), inset(QRectF(option.rect), 4)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        fill_round(painter, card, 10, theme.canvas)
        if option.state & QStyle.StateFlag.State_HasFocus:
            outline(painter, card, 10, pen(theme.accent, 2))
        elif option.state & QStyle.StateFlag.State_MouseOver:
            outline(painter, card, 10, pen(theme.muted, 1.2))
        inside = inset(card, em * 0.75)
        picture = inside.adjusted(0, 0, 0, -em * 7.4)
        self._thumbnails.setdefault(name, Thumbnail(world, theme)).paint(painter, picture)
        font = QFont(option.font)
        words = inside.adjusted(0, picture.height() + em * 0.5, 0, em * 0.6)
        for text, colour, bold in ((world.name, theme.text, True), (world.description, "", False)):
            font.setBold(bold)
            font.setPixelSize(round(em * (1.05 if bold else 0.92)))
            painter.setFont(font)
            painter.setPen(QColor(colour or theme.muted))
            drawn = painter.drawText(words, Qt.TextFlag.TextWordWrap, text)
            words.setTop(drawn.bottom() + em * 0.2)
        painter.restore()
