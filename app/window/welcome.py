"""The first screen, which offers three things to do."""

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from gridlab.app.board.picture import paint_picture
from gridlab.app.board.scene import Scene
from gridlab.app.theme.appearance import Appearance
from gridlab.app.widgets.basic import button, column, label, row
from gridlab.core.analysis.occupancy import Route
from gridlab.core.formats.worlds.files import parse
from gridlab.core.world.cell import Cell

OFFERS = {
    "watch": ("Watch it learn", "A robot that knows nothing finds its way, in half a minute."),
    "play": ("Play", "Beat the robot, set its rules, and earn stars as the course goes on."),
    "build": ("Build", "Paint a world of your own, and the best way through follows your brush."),
}
CARD = 21, 23
"""In lines of text."""


def _picture(offer: str) -> Scene:
    if offer == "watch":
        world = parse("..#.+\n..#..\n.....\nS..#.")
        way = [
            world.index(at)
            for at in ((1, 1), (2, 1), (2, 2), (3, 2), (4, 2), (4, 3), (4, 4), (5, 4))
        ]
        route = Route(np.array(way[:-1]), np.array(way[1:]), np.ones(len(way) - 1))
        return Scene(world, overlay="world", route=route)
    if offer == "play":
        world = parse("...#+\n.-.#.\n.....\nS.-#.").paint([(3, 4), (5, 1), (2, 2)], Cell(coin=1))
        world = world.paint((1, 4), Cell(key="red")).paint((4, 2), Cell(door="red"))
        return Scene(world, overlay="world")
    return Scene(parse("....+\n.##..\n.....\nS...."), overlay="world", marked=((4, 3),))


class Welcome(QWidget):
    chosen = Signal(str)
    """A key of `OFFERS`, or the name of a command."""

    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.cards = {
            name: _Card(*offer, _picture(name), appearance) for name, offer in OFFERS.items()
        }
        for name, card in self.cards.items():
            card.clicked.connect(lambda _=False, name=name: self.chosen.emit(name))
        title = label("Gridlab", "headline")
        about = label("Decisions under uncertainty, and how a robot learns to make them.", "muted")
        links = (
            button("Browse the worlds", lambda: self.chosen.emit("gallery"), "link"),
            button("Open a file…", lambda: self.chosen.emit("open"), "link"),
        )
        rows = (title,), (about,), tuple(self.cards.values()), links
        top, second, cards, last = (row(None, *parts, None, spacing=20) for parts in rows)
        self.setLayout(column(None, top, second, 22, cards, 14, last, None, margins=(16,) * 4))


class _Card(QAbstractButton):
    def __init__(self, title: str, sentence: str, scene: Scene, appearance: Appearance) -> None:
        super().__init__()
        self._sentence, self._appearance = sentence, appearance
        self._scene = scene
        self.setText(title)
        self.setAccessibleName(title)
        self.setAccessibleDescription(sentence)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setMinimumSize(200, 240)

    def sizeHint(self) -> QSize:
        return QSize(*CARD) * self.fontMetrics().height()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, line, world = self._appearance.theme, self.fontMetrics().height(), self._scene.world
        card = QRectF(self.rect()).adjusted(1, 1, -1, -1)
        inside = card.adjusted(line, line, -line, -line)
        picture = inside.adjusted(0, 0, 0, -5.6 * line)
        words = inside.adjusted(0, picture.height() + line, 0, line)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(
                QColor(theme.accent if self.underMouse() or self.hasFocus() else theme.line)
            )
            painter.setBrush(QColor(theme.panel))
            painter.drawRoundedRect(card, line, line)
            start = world.xy(world.starts[0])
            paint_picture(painter, picture, self._scene, theme, start, margins=False)
            for text, colour, scale in (
                (self.text(), theme.text, 1.6),
                (self._sentence, theme.muted, 1.05),
            ):
                font = QFont(self.font())
                font.setPointSizeF(font.pointSizeF() * scale)
                font.setBold(text == self.text())
                painter.setFont(font)
                painter.setPen(QColor(colour))
                painter.drawText(
                    words, Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap, text
                )
                words.setTop(words.top() + 2.1 * line)
