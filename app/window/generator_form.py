"""The part of the gallery that generates a world."""

import random

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QSizePolicy,
    QSpinBox,
    QWidget,
)

from gridlab.app.board.style import fill_round
from gridlab.app.board.thumbnail import Thumbnail
from gridlab.app.board.viewport import inset
from gridlab.app.support.jobs import JobQueue
from gridlab.app.theme.colours import Theme
from gridlab.app.widgets.basic import Picker, button, column, label, row, tooltip
from gridlab.core.world.cell import MAX_SIDE
from gridlab.core.world.generators import GENERATORS, generate
from gridlab.core.world.world import World


class GeneratorForm(QWidget):
    """The generators' settings, and a preview of the world that they give."""

    def __init__(self, theme: Theme, parent: QWidget) -> None:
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
        self.preview = _Preview(theme)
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
                self.preview,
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


class _Preview(QWidget):
    """Faded while it is disabled, which is while the next world is being made."""

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._theme = theme
        self._thumbnail: Thumbnail | None = None
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAccessibleName("Preview")

    def show_world(self, world: World) -> None:
        self._thumbnail = Thumbnail(world, self._theme)
        self.setAccessibleDescription(world.name)
        self.setEnabled(True)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            fill_round(painter, QRectF(self.rect()), 10, self._theme.canvas)
            if self._thumbnail:
                painter.setOpacity(1 if self.isEnabled() else 0.25)
                self._thumbnail.paint(painter, inset(QRectF(self.rect()), 10))
            if not self.isEnabled():
                painter.setOpacity(1)
                painter.setPen(QColor(self._theme.text))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, "Making it…")


def _whole_number(name: str, low: int, high: int, value: int) -> QSpinBox:
    field = QSpinBox(minimum=low, maximum=high, value=value)
    field.setAccessibleName(name)
    field.setToolTip(tooltip(f"{name} ({low:,} to {high:,})"))
    field.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
    field.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
    return field
