"""A list of the worlds that a comparison can run on."""

from typing import NamedTuple

from PySide6.QtCore import Signal

from gridlab.app.widgets.basic import Picker
from gridlab.app.widgets.dialogs import ask_to_open
from gridlab.core.formats.notation import one_line
from gridlab.core.formats.worlds.files import SUFFIXES, load
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike

_FROM_A_FILE = "file"


class WorldChoice(NamedTuple):
    worlds: tuple[Problem, ...]
    """Several are variations of one, which are compared side by side."""
    source: PathLike | None = None
    """The built-in name or the file that a single one came from."""


class WorldPicker(Picker):
    failed = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(name, {_FROM_A_FILE: "From a file…"})
        self._entries: list[WorldChoice] = []
        self._before = 0
        self.setPlaceholderText(f"{name}…")
        self.setCurrentIndex(-1)
        self.activated.connect(self._picked)

    @property
    def chosen(self) -> WorldChoice | None:
        known = 0 <= self.currentIndex() < len(self._entries)
        return self._entries[self.currentIndex()] if known else None

    def choose(self, entry: WorldChoice) -> None:
        """It joins the list, unless it is there already."""
        if entry.worlds not in (worlds := [known.worlds for known in self._entries]):
            self.insertItem(len(worlds), one_line("; ".join(w.name for w in entry.worlds)))
            self._entries.append(entry)
            worlds.append(entry.worlds)
        self._before = worlds.index(entry.worlds)
        self.setCurrentIndex(self._before)

    def _picked(self, index: int) -> None:
        if index < len(self._entries):
            self._before = index
            return
        self.setCurrentIndex(self._before if self._entries else -1)
        patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
        if path := ask_to_open(self, "Open a world or a table", f"Worlds and tables ({patterns})"):
            try:
                self.choose(WorldChoice((load(path),), path))
            except GridlabError as error:
                self.failed.emit(str(error))
