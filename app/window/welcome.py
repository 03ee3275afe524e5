"""The first screen, which offers three things to do."""

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from gridlab.app.board.picture import WorldPicture
from gridlab.app.board.scene import Scene
from gridlab.app.widgets.basic import button, column, described, label, row, styled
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
        cells = (1, 1), (2, 1), (2, 2), (3, 2), (4, 2), (4, 3), (4, 4), (5, 4)
        way = np.array([*map(world.index, cells)])
        return Scene(world, overlay="world", route=Route(way[:-1], way[1:], np.ones(len(way) - 1)))
    if offer == "play":
        world = parse("...#+\n.-.#.\n.....\nS.-#.").paint([(3, 4), (5, 1), (2, 2)], Cell(coin=1))
        world = world.paint((1, 4), Cell(key="red")).paint((4, 2), Cell(door="red"))
        return Scene(world, overlay="world")
    return Scene(parse("....+\n.##..\n.....\nS...."), overlay="world", marked=((4, 3),))


class Welcome(QWidget):
    chosen = Signal(str)
    """A key of `OFFERS`, or the name of a command."""

    def __init__(self) -> None:
        super().__init__()
        self.cards = {name: _Card(*offer, _picture(name)) for name, offer in OFFERS.items()}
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


class _Card(QPushButton):
    def __init__(self, title: str, sentence: str, scene: Scene) -> None:
        super().__init__()
        described(styled(self, "offer"), f"{title}. {sentence}")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred)
        heading, words = label(title, "large"), label(sentence, "muted", wrap=True)
        for each in (heading, words):
            each.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        words.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        picture = WorldPicture(scene, scene.world.xy(scene.world.starts[0]))
        self.setLayout(column(picture, 8, heading, words, margins=(16, 16, 16, 8), grow=picture))

    def sizeHint(self) -> QSize:
        return QSize(*CARD) * self.fontMetrics().height()
