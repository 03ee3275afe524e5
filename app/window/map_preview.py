"""Asking what a file leaves unclear: a map's signs, beside a preview, and a policy's numbers."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QInputDialog, QLineEdit, QScrollArea, QWidget

from gridlab.app.board.picture import WorldPicture
from gridlab.app.support.jobs import JobQueue
from gridlab.app.widgets.basic import Picker, button, column, described, label, row
from gridlab.app.widgets.dialogs import DIALOG_MARGINS
from gridlab.core.formats.maps.guessing import is_coded
from gridlab.core.formats.maps.kinds import KINDS, amount_of
from gridlab.core.formats.maps.reading import SignedMap, UnclearMap
from gridlab.core.formats.notation import one_line
from gridlab.core.formats.numbering import NUMBERINGS, show_order
from gridlab.core.formats.worlds.files import grid_only
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.numbers import counted, show_setting
from gridlab.core.world.world import World

MOST_SIGNS = 40
"""A file with more is hardly a map. The rest keep their guesses, which the dialog says."""
_IN_DOUBT = "Some signs of this map could mean several things."
_OTHER_ORDERS = {
    NUMBERINGS["frozen-lake"].actions or (): " (FrozenLake)",
    ("up", "down", "left", "right"): "",
    ("up", "down", "right", "left"): "",
    ("left", "up", "right", "down"): "",
    ("left", "right", "up", "down"): "",
}


def confirmed(found: Problem | UnclearMap, parent: QWidget, source: str = "FILE") -> World | None:
    """The world, once the user has settled any doubts about it. None if they cancel."""
    if isinstance(found, Problem):
        return grid_only(found, source)
    dialog = MapPreview(found.map, parent, found.why)
    accepted = dialog.exec()
    dialog.queue.close()
    dialog.deleteLater()
    return dialog.world if accepted else None


def ask_numbering(parent: QWidget, world: World) -> str | None:
    """For `read_policy`, when a file's actions are bare numbers. None if the user cancels."""
    orders = {f"{show_order(world.actions)} (Gridlab)": world.actions}
    for order, known_from in _OTHER_ORDERS.items():
        if sorted(order) == sorted(world.actions):
            orders[f"{show_order(order)}{known_from}"] = order
    question = "The file's actions are numbers. What do they stand for?"
    answer, given = QInputDialog.getItem(parent, "Open a policy", question, [*orders], 0, False)
    return ",".join(orders[answer]) if given else None


class MapPreview(QDialog):
    def __init__(self, found: SignedMap, parent: QWidget | None, why: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle("Open a map")
        self.world: World | None = None
        self.queue = JobQueue(self)
        self.kinds: dict[str, Picker] = {}
        self.amounts: dict[str, QLineEdit] = {}
        self._map, self._coded = found, is_coded(found.grid)
        self._picture = WorldPicture()
        self.note = label(role="muted", wrap=True)
        self.open_button = button("Open", self.accept, "primary")
        self.open_button.setDefault(True)
        choices = self._choices()
        scroll = QScrollArea(widgetResizable=True)
        scroll.setFrameShape(QScrollArea.Shape.NoFrame)
        scroll.setWidget(choices)
        scroll.setFixedWidth(choices.sizeHint().width() + 18)  # with room for a scroll bar
        top = label(f"{why or _IN_DOUBT} Check the guesses.")
        middle = row(scroll, self._picture, spacing=12)
        foot = row(self.note, button("Cancel", self.reject), self.open_button, grow=self.note)
        self.setLayout(column(top, middle, foot, spacing=14, margins=DIALOG_MARGINS))
        self.resize(scroll.width() + 500, 480)
        self.queue.failed.connect(self.note.setText)
        self._make()

    def _choices(self) -> QWidget:
        """A row for each sign, those in doubt first."""
        grid = QGridLayout(choices := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(8)
        counts, guesses = self._map.grid.counts(), self._map.guesses
        letter = self.fontMetrics().averageCharWidth()
        last = None
        for sign in sorted(guesses, key=lambda sign: guesses[sign].plain)[:MOST_SIGNS]:
            if last != (last := guesses[sign].plain):
                heading = label("CLEAR" if last else "IN DOUBT", "heading")
                grid.addWidget(heading, grid.rowCount(), 0, 1, 4, Qt.AlignmentFlag.AlignBottom)
            name = one_line(sign)[:12]
            kind = Picker(f"What {name} stands for", {k: v.title for k, v in KINDS.items()})
            kind.setMinimumContentsLength(15)
            kind.show_value(guesses[sign].kind)
            kind.currentIndexChanged.connect(self._make)
            amount = described(QLineEdit(), f"The reward of {name}", "Its reward")
            amount.setFixedWidth(10 * letter)
            amount.textChanged.connect(self._make)
            self.kinds[sign], self.amounts[sign] = kind, amount
            cells = label(counted(counts[sign], "cell") if sign in counts else "", "muted")
            line = grid.rowCount()
            for place, widget in enumerate((label(name, "title"), cells, kind, amount)):
                grid.addWidget(widget, line, place)
        grid.setRowStretch(grid.rowCount(), 1)
        return choices

    def _make(self) -> None:
        signs = {}
        for sign, picker in self.kinds.items():
            kind, field = picker.currentData(), self.amounts[sign]
            usual = amount_of(kind, sign, self._coded)
            field.setVisible(usual is not None)
            field.setPlaceholderText(show_setting(usual or 0, signed=True))
            signs[sign] = f"{kind}:{field.text() if usual is not None else ''}"
        self.open_button.setEnabled(False)
        self.queue.start(lambda _: self._map.world(signs), self._made)

    def _made(self, world: World) -> None:
        self.world = world
        self._picture.show_world(world)
        unlisted = len(self._map.guesses) - len(self.kinds)
        self.note.setText(
            f"{world.size_text}, living reward {show_setting(world.living_reward)}."
            + f" Not listed, and so guessed: {counted(unlisted, 'more sign')}." * bool(unlisted)
        )
        self.open_button.setEnabled(True)
