"""The chosen method, and the settings of each method."""

from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from gridlab.app.state.document import SwapCommand
from gridlab.core.formats.exports.recipe import is_plain
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.run import Run
from gridlab.core.registry import METHODS
from gridlab.core.support.settings import Settings


class Choices(QObject):
    """Like a document's world, settings are previewed during a drag and committed after it."""

    changed = Signal()

    def __init__(self, undo_stack: QUndoStack, parent: QObject) -> None:
        super().__init__(parent)
        self._undo_stack = undo_stack
        self.methods: dict[str, Method[Run]] = dict(METHODS)
        self.method = self.methods["auto"]
        self._settings: dict[str, Settings] = {}
        self._committed = self.settings

    @property
    def settings(self) -> Settings:
        if self.method.name not in self._settings:
            self._settings[self.method.name] = self.method.checked({})
        return self._settings[self.method.name]

    @property
    def own_methods(self) -> tuple[Method[Any], ...]:
        """The agents that the user has loaded."""
        return tuple(method for name, method in self.methods.items() if name not in METHODS)

    def has_been_chosen(self, name: str) -> bool:
        return name in self._settings

    def choose(self, name: str, settings: Settings | None = None) -> None:
        """Pick a method, with its defaults and `settings` if given, else as it was last set."""
        self.method = self.methods[name]
        if settings is not None:
            self._settings[name] = self.method.checked(settings)
        self._committed = self.settings
        self.changed.emit()

    def add(self, method: Method[Any]) -> None:
        """A reloaded agent begins from the defaults that its file now has."""
        self.methods[method.name] = method
        self.choose(method.name, {})

    def preview(self, settings: Settings) -> None:
        self._settings[self.method.name] = {**self.settings, **settings}
        self.changed.emit()

    def commit(self, text: str) -> None:
        method, other, self._committed = self.method, self._committed, self.settings
        if other is self.settings:
            return

        def swap() -> None:
            nonlocal other
            if self.methods[name := method.name] is method:  # not an agent since reloaded
                other, self._settings[name] = self._settings[name], other
                self.choose(name)

        self._undo_stack.push(SwapCommand(text, swap))

    def forget_policies(self) -> None:
        """Go back to the defaults from policies and tables that were made for another world."""
        for name, settings in self._settings.items():
            defaults = {s.name: s.default for s in self.methods[name].settings}
            self._settings[name] = {
                k: v if is_plain(v) else defaults[k] for k, v in settings.items()
            }
        self.choose(self.method.name)
