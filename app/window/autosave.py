"""Keeps the spare copy of the workspace up to date, and picks one up at a launch."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from gridlab.app.state.app_state import AppState
from gridlab.app.state.document import digest_of
from gridlab.app.state.recovery import SpareCopy, abandoned_spares
from gridlab.app.widgets.basic import timer
from gridlab.app.widgets.dialogs import Button, question
from gridlab.app.window.file_commands import FileCommands
from gridlab.app.window.workspaces import Loaded, Workspaces, prepared
from gridlab.core.formats.workspaces.files import Workspace

AFTER_EDIT_MS, WHILE_RUNNING_MS = 300, 10_000
REST = 10
"""A large copy is written less often: after a rest this many times as long as the last took."""
PATIENCE, PATIENCE_AT_CLOSE = 1.0, 15.0
"""Seconds to wait for the learner. The compiler can keep the worker busy for several."""
EARLIER_WORKSPACES = 3
"""So many that were not picked up are kept, among the recent files."""


class Autosave(QObject):
    def __init__(
        self, app_state: AppState, workspaces: Workspaces, files: FileCommands, window: QWidget
    ) -> None:
        super().__init__(window)
        self._app_state, self._document, self._window = app_state, app_state.document, window
        self._workspaces, self._files = workspaces, files
        self._spare = SpareCopy()
        self._taken_over: SpareCopy | None = None
        """It goes only once this window has written its own, so that there is always one."""
        self._queue = app_state.queue()
        self._rest_ms, self._touched, self._kept = 0, False, False
        self._seen: object = None
        self._timer = timer(self, self._write)
        for signal in (self._document.settled, app_state.choices.changed, app_state.arrows.changed):
            signal.connect(self.save_soon)
        app_state.simulation.changed.connect(self._follow_run)

    def save_soon(self) -> None:
        self._schedule(AFTER_EDIT_MS)

    def pick_up(self, otherwise: Callable[[], object] | None = None) -> None:
        """Restore the last workspace or, if the launch has asked for something, do `otherwise`.

        Unsaved work that would be passed over is offered first, and if taken is all that opens.
        """
        spares = abandoned_spares()
        last = spares[0] if spares and otherwise is None else None
        passed_over = (spare for spare in spares if spare.unsaved and spare is not last)
        chosen = next((spare for spare in passed_over if self._is_wanted(spare)), last)
        earlier = [s for s in spares if s is not chosen and not s.unsaved and s.path.exists()]
        for spare in earlier[EARLIER_WORKSPACES:]:
            spare.discard()
        self._files.earlier_workspaces = [spare.path for spare in earlier[:EARLIER_WORKSPACES]]
        for spare in spares:
            if spare is not chosen:
                spare.release()
        if chosen:
            self._restore(chosen, otherwise)
        elif otherwise:
            otherwise()

    def close(self) -> bool:
        """Keep the workspace for the next launch. False if the window should stay open."""
        document = self._document
        document.commit("Paint")
        answer = Button.Ok
        if document.modified:
            text = f"“{document.world.name}” has changes that are not in any file."
            answers = {Button.Ok: "Keep for next time", Button.Save: "", Button.Discard: ""}
            answer = question(self._window, text, answers | {Button.Cancel: ""})
        if answer == Button.Cancel or (answer == Button.Save and not self._files.save()):
            return False
        self._timer.blockSignals(True)
        if answer == Button.Discard and not document.revert():
            self._queue.close()
            self._forget_taken_over()
            self._spare.discard()
        elif self._touched:
            self._write(PATIENCE_AT_CLOSE)
            self._queue.finish()
            if document.modified and not self._kept:
                self._timer.blockSignals(False)
                return False  # the user has been told why
        self._queue.close()
        self._spare.release()
        return True

    def _is_wanted(self, spare: SpareCopy) -> bool:
        what = f"“{spare.title[:80]}”" if spare.title else "A world"
        text = f"{what} was left with changes that are not saved. Go back to it?"
        answers = {Button.Open: "", Button.Discard: "", Button.Ignore: "Later"}
        if (answer := question(self._window, text, answers)) == Button.Discard:
            spare.discard()
        return answer == Button.Open

    def _restore(self, spare: SpareCopy, otherwise: Callable[[], object] | None) -> None:
        def read(_: object) -> tuple[Loaded, Path | None, bytes]:
            loaded = prepared(spare.read(), spare.path)
            name = loaded.workspace.window.get("path")
            path = Path(name) if isinstance(name, str) else None
            return loaded, path, digest_of(path)

        def give_up(why: str) -> None:
            text = (
                f"The last workspace could not be restored, and is now {spare.set_aside()}. {why}"
            )
            # Opening something else would clear a failure from the banner.
            (self._app_state.told if otherwise else self._app_state.failed).emit(text)
            if otherwise:
                otherwise()

        def show(found: tuple[Loaded, Path | None, bytes]) -> None:
            loaded, path, on_disk = found
            same = on_disk.hex() == loaded.workspace.window.get("digest")
            if path and on_disk and not (same or spare.unsaved):
                spare.release()
                self._files.open(str(path))  # which has been edited since
            elif self._files.show_workspace(loaded, path, kept=not spare.unsaved):
                self._document.digest = on_disk if same else b""
                self._taken_over = spare
                self._app_state.told.emit("Picked up where you left off.")
            else:
                spare.release()

        self._files.reading.start(read, show, give_up)

    def _follow_run(self) -> None:
        frame = self._app_state.simulation.frame
        reached = (
            (frame.progress.steps, frame.progress.shown_sweep, frame.playing) if frame else None
        )
        if frame and reached != self._seen and (frame.progress.steps or frame.progress.sweeps):
            self._seen = reached
            self._schedule(WHILE_RUNNING_MS if frame.playing else AFTER_EDIT_MS)

    def _schedule(self, milliseconds: int) -> None:
        self._touched, milliseconds = True, max(milliseconds, self._rest_ms)
        if not self._timer.isActive() or self._timer.remainingTime() > milliseconds:
            self._timer.start(milliseconds)

    def _write(self, patience: float = PATIENCE) -> None:
        document, capture = self._document, self._workspaces.capture()
        file = {"path": document.path and str(document.path), "digest": document.digest.hex()}
        unsaved, self._kept = document.modified, False

        def write(workspace: Workspace) -> float:
            began = time.perf_counter()
            self._spare.write(replace(workspace, window={**workspace.window, **file}), unsaved)
            return time.perf_counter() - began

        def write_all(_: object) -> float | None:
            try:
                return write(capture.whole(patience))
            except TimeoutError:
                if unsaved:  # what was painted cannot wait for the worker
                    write(capture.without_learner)
                return None

        def written(seconds: float | None) -> None:
            self._kept = True
            if seconds is None:
                self.save_soon()
            else:
                self._rest_ms = round(1000 * REST * seconds)
                self._forget_taken_over()

        self._queue.start(write_all, written)

    def _forget_taken_over(self) -> None:
        if self._taken_over:
            self._taken_over.discard()
            self._taken_over = None
