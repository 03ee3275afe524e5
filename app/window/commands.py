"""Everything that a menu, button or key can do, each named once."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from gridlab.app.widgets.basic import key_text

REPEATING = ("step", "slower", "faster", "undo", "redo")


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
