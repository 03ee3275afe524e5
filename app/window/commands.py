"""Everything that a menu, button or key can do, each named once, and the list of shortcuts."""

import sys
from collections.abc import Callable, Mapping, Sequence

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFormLayout, QScrollArea, QWidget

from gridlab.app.widgets.basic import column, key_text, label, panel, row
from gridlab.app.widgets.dialogs import show_sheet

REPEATING = ("step", "slower", "faster", "undo", "redo")
COMMAND_KEY = "Cmd" if sys.platform == "darwin" else "Ctrl"
COLUMNS = (("Running", "On the board"), ("World", "Export and compare"), ("Tools",), ("View",))
BOARD_KEYS = (
    ("Reach it, or any control", "Tab"),
    ("Move the cursor, or drive", "Arrows"),
    ("Drive diagonally, or stay", "Q E Z C, S"),
    ("Paint while moving", "Shift+Arrows"),
    ("Use the tool", "Enter"),
    ("Erase", "Delete"),
    ("Cancel, or close a panel", "Esc"),
    ("Zoom", "Wheel, or pinch"),
    ("Pan", f"{COMMAND_KEY}+drag"),
)


class Commands(QObject):
    starting = Signal()
    """A command is about to run."""

    def __init__(self, workbench: QWidget) -> None:
        """The keys work while `workbench` is shown."""
        super().__init__(workbench)
        self._workbench = workbench
        self._actions: dict[str, QAction] = {}
        self.groups: dict[str, list[QAction]] = {}
        """For the list of shortcuts."""

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def add(
        self, group: str, name: str, title: str, do: Callable[[], object], keys: str = ""
    ) -> QAction:
        action = self._actions[name] = QAction(title, self)
        if keys:
            action.setShortcuts(QKeySequence.listFromString(keys))
            self.groups.setdefault(group, []).append(action)
            action.setToolTip(f"{title.removesuffix('…')} ({key_text(action.shortcut())})")
        action.setAutoRepeat(name in REPEATING)
        action.triggered.connect(self.starting)
        action.triggered.connect(lambda: do())
        self._workbench.addAction(action)
        return action

    def add_switch(
        self, name: str, title: str, switch: Callable[[bool], object], keys: str, on: bool = False
    ) -> QAction:
        """A part of the view that is on or off. `on` says how it is now."""
        action = self.add("View", name, title, lambda: None, keys)
        action.setCheckable(True)
        action.setChecked(on)
        action.toggled.connect(switch)
        return action


def show_shortcuts(groups: Mapping[str, Sequence[QAction]], parent: QWidget) -> None:
    def table(group: str) -> QWidget:
        listed = [
            (a.text().removesuffix("…"), key_text(a.shortcut())) for a in groups.get(group, ())
        ]
        form = QFormLayout(horizontalSpacing=14, verticalSpacing=4)
        form.addRow(label(group.upper(), "heading"))
        for what, keys in listed or BOARD_KEYS:
            form.addRow(label(what), label(keys, "muted"))
        return panel(form)

    sheet = panel(row(*(column(*map(table, c), None, spacing=6) for c in COLUMNS), spacing=4))
    scroll = QScrollArea(widgetResizable=True)
    scroll.setWidget(sheet)
    show_sheet(parent, "Keyboard shortcuts", scroll, sheet.sizeHint() + QSize(50, 100))
