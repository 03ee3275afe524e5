"""The cells whose utilities are plotted, and the one being inspected."""

from PySide6.QtCore import QObject, Signal

from gridlab.app.state.document import Document
from gridlab.core.series.picks import telling_cells
from gridlab.core.world.cell import TERMINAL, XY

MOST_PICKS = 6


class Picks(QObject):
    """Until the user picks cells, they follow the world as it is painted."""

    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._opened = document, document.opened
        self._chosen = False
        self.cells = telling_cells(document.world)
        self.selected: XY | None = None
        document.changed.connect(self._keep_valid)
        document.settled.connect(self._follow_world)

    @property
    def chosen(self) -> tuple[XY, ...]:
        """Those that the user has picked, if any."""
        return self.cells if self._chosen else ()

    def click(self, x: int, y: int) -> None:
        """Inspect and plot a cell, or let go of the one being inspected."""
        at = x, y
        if at == self.selected:
            self.choose(tuple(cell for cell in self.cells if cell != at), None)
        elif at in self.cells or not self._has_utility(at):
            self.choose(self.cells, at if self._has_utility(at) else None)
        else:
            self.choose((*self.cells, at)[-MOST_PICKS:], at)

    def choose(self, cells: tuple[XY, ...], selected: XY | None) -> None:
        self._chosen = True
        self._set(cells, selected)

    def suggest(self, cells: tuple[XY, ...]) -> None:
        if not self._chosen and cells != self.cells:
            self._set(cells, self.selected)

    def restore(self, saved: list[object]) -> None:
        """Take the cells of a workspace."""
        cells = []
        for each in saved[:MOST_PICKS]:
            match each:
                case [int(x), int(y)] if self._has_utility((x, y)):
                    cells.append((x, y))
        if cells:
            self.choose(tuple(cells), None)

    def deselect(self) -> None:
        self._set(self.cells, None)

    def _has_utility(self, at: XY) -> bool:
        world = self._document.world
        return world.contains(at) and world[at].kind <= TERMINAL

    def _keep_valid(self) -> None:
        if self._opened != self._document.opened:
            self._opened, self._chosen, self.selected = self._document.opened, False, None
            self.cells = ()
        selected = self.selected if self.selected and self._has_utility(self.selected) else None
        self._set(tuple(filter(self._has_utility, self.cells)), selected)

    def _follow_world(self) -> None:
        if not (self._chosen or self.cells):
            self._set(telling_cells(self._document.world), self.selected)

    def _set(self, cells: tuple[XY, ...], selected: XY | None) -> None:
        self.cells, self.selected = cells, selected
        self.changed.emit()
