"""Holds the Compare dialog, and keeps its last finished comparison when that is rebuilt."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gridlab.app.state.app_state import AppState
from gridlab.core.formats.workspaces.parts import Arrays
from gridlab.core.support.errors import GridlabError

if TYPE_CHECKING:
    from gridlab.app.compare.dialog import CompareDialog

SavedComparison: TypeAlias = tuple[Mapping[str, Any], Arrays]


class CompareHost(QObject):
    closed = Signal()

    def __init__(self, app_state: AppState, window: QWidget) -> None:
        super().__init__(window)
        self._app_state, self._window = app_state, window
        self._dialog: CompareDialog | None = None
        self._made_for: object = None
        """The dialog is kept until this changes."""
        self._earlier: SavedComparison | None = None
        self._earlier_world = self._dialog_world = app_state.document.world
        """Those that were open then. A dialog for another world begins afresh."""

    def open(self, figure: Path | None = None) -> None:
        self._app_state.simulation.pause()
        dialog = self._fitting_dialog()
        dialog.open()
        if figure:
            dialog.open_figure(figure)

    def saved(self) -> SavedComparison | None:
        if self._dialog and (latest := self._dialog.saved()):
            self._earlier, self._earlier_world = latest, self._dialog_world
        return self._earlier

    def restore(self, saved: SavedComparison) -> None:
        """It is unpacked only when the dialog is opened."""
        self._drop_dialog()
        self._earlier, self._earlier_world = saved, self._app_state.document.world

    def _fitting_dialog(self) -> "CompareDialog":
        from gridlab.app.compare.dialog import CompareDialog  # not needed for the window to open

        app_state, document = self._app_state, self._app_state.document
        theme, agents = app_state.appearance.theme, app_state.choices.own_methods
        subject = document.world, document.source, theme, agents
        if self._dialog and subject == self._made_for:
            return self._dialog
        earlier = self.saved()
        self._drop_dialog()
        dialog = self._dialog = CompareDialog(*subject, self._window)
        self._made_for, self._dialog_world = subject, document.world
        dialog.finished.connect(self.closed)
        if earlier and self._earlier_world.same_problem(document.world):
            try:
                dialog.restore(*earlier)
            except GridlabError as damage:
                self._earlier = None
                app_state.failed.emit(str(damage))
        return dialog

    def _drop_dialog(self) -> None:
        if self._dialog:
            self._dialog.deleteLater()
            self._dialog = None
