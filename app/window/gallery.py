"""The dialog that offers the built-in worlds and the generators."""

import random

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from gridlab.app.board.picture import WorldPicture
from gridlab.app.board.scene import Scene
from gridlab.app.support.jobs import JobQueue
from gridlab.app.widgets.basic import Picker, button, column, described, label, panel, row, tooltip
from gridlab.core.formats.worlds.builtin import builtin_names, builtin_world
from gridlab.core.world.cell import MAX_SIDE
from gridlab.core.world.generators import GENERATORS, generate
from gridlab.core.world.world import World

_NAME = Qt.ItemDataRole.UserRole
_CARD = 15.2, 16.6
"""In ems."""
_COLUMNS, _ROWS = 5, 3.3
"""Part of a row shows that there are more."""


class Gallery(QDialog):
    """Once accepted, `chosen` is the world and `source` its built-in name, if it has one."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Worlds")
        self.chosen: World | None = None
        self.source: str | None = None
        self.cards = _Cards(self)
        self.cards.itemClicked.connect(self._open_builtin)
        self.form = GeneratorForm(self)
        self.open_made = button("Open this world", self._open_made, "primary")
        self.form.queue.busy_changed.connect(self._open_when_made)
        self._waiting = False
        side = column(self.form, row(button("Cancel", self.reject), self.open_made), spacing=10)
        built_in = column(label("BUILT-IN WORLDS", "heading"), self.cards)
        self.setLayout(row(built_in, side, spacing=14, margins=(16, 14, 16, 14), grow=built_in))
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
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName("Built-in worlds")
        self.setViewMode(QListWidget.ViewMode.IconMode)
        self.setMovement(QListWidget.Movement.Static)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setProperty("role", "cards")
        self.setMouseTracking(True)
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        em = self.fontInfo().pixelSize()
        self._card = QSize(round(_CARD[0] * em), round(_CARD[1] * em))
        for name in builtin_names():
            world, item = builtin_world(name), QListWidgetItem(self)
            item.setData(_NAME, name)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, world.name)
            item.setToolTip(tooltip(world.description))
            item.setSizeHint(self._card)
            picture = WorldPicture(Scene(world, overlay="world"))
            picture.setFixedHeight(7 * em)
            words = label(world.name, "title", True), label(world.description, "caption", True)
            card = panel(column(picture, 3, *words, None, spacing=2, margins=(8, 8, 6, 0)))
            card.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            self.setItemWidget(item, card)
        self.setCurrentRow(0)

    def sizeHint(self) -> QSize:
        return QSize(self._card.width() * _COLUMNS + 24, round(self._card.height() * _ROWS))


class GeneratorForm(QWidget):
    """The generators' settings, and a preview of the world that they give."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.world: World | None = None
        """None while it is being made."""
        self.queue = JobQueue(self)
        self.kind = Picker("Kind of world", {key: g.title for key, g in GENERATORS.items()})
        self.columns = _whole_number("Width, in cells", 2, MAX_SIDE, 21)
        self.rows = _whole_number("Height, in cells", 2, MAX_SIDE, 15)
        self.seed = _whole_number("Seed: the same one gives the same world", 0, 2**31 - 1, 0)
        self.another = button("Another", self._reseed, tip="Pick a seed at random")
        self.sentence = label(role="muted", wrap=True)
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.sentence.setMinimumHeight(self.fontMetrics().lineSpacing() * 2)
        self.preview = WorldPicture()
        size, seed = label("Size"), label("Seed")
        for name in (size, seed):
            name.setFixedWidth(self.fontMetrics().horizontalAdvance("Seed") + 6)
        self.setLayout(
            column(
                label("OR GENERATE ONE", "heading"),
                self.kind,
                self.sentence,
                row(size, self.columns, label("×", "muted"), self.rows),
                row(seed, self.seed, self.another),
                panel(column(self.preview, margins=(10, 10, 10, 10)), "inset"),
                spacing=9,
            )
        )
        self.setFixedWidth(self.fontInfo().pixelSize() * 21)
        self.kind.currentIndexChanged.connect(self._make)
        for field in (self.columns, self.rows, self.seed):
            field.valueChanged.connect(self._make)
        self.queue.failed.connect(self.sentence.setText)

    def showEvent(self, event: QShowEvent) -> None:
        if not self.world:
            self._make()

    def take_typing(self) -> None:
        for field in (self.columns, self.rows, self.seed):
            field.interpretText()

    def _reseed(self) -> None:
        self.seed.setValue((self.seed.value() + random.randrange(1, 10_000)) % 10_000)

    def _make(self) -> None:
        kind = self.kind.currentData()
        asked = kind, self.columns.value(), self.rows.value(), self.seed.value()
        self.world = None
        self.sentence.setText(GENERATORS[kind].sentence)
        self.preview.setEnabled(False)
        self.queue.start(lambda _: generate(*asked), self._made)

    def _made(self, world: World) -> None:
        self.world = world
        self.preview.show_world(world)


def _whole_number(name: str, low: int, high: int, value: int) -> QSpinBox:
    field = QSpinBox(minimum=low, maximum=high, value=value)
    field.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
    field.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return described(field, name, f"{name} ({low:,} to {high:,})")
