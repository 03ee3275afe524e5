"""New, open, save and their kin. Nothing here replaces unsaved work without asking."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from gridlab.app.state.app_state import AppState
from gridlab.app.state.new_world import new_world
from gridlab.app.state.recovery import Recovery
from gridlab.app.support.storage import preferences
from gridlab.app.widgets.dialogs import ask_for_size, ask_to_open, ask_to_save, question
from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.formats.worlds.files import SUFFIXES, load, parse, save, world_text
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

RECENT_FILES = 8
FIRST_SIZE = 10, 7
Button = QMessageBox.StandardButton


class Filing(QObject):
    opened = Signal()
    level_opened = Signal(Path)
    begun = Signal()
    """The world just opened is a new one, to be painted."""

    def __init__(self, app_state: AppState, window: QWidget) -> None:
        super().__init__(window)
        self._app_state, self._document, self._window = app_state, app_state.document, window
        self.recovery = Recovery(app_state.document, app_state.queue())
        self.reading, self.writing = app_state.queue("Reading the world"), app_state.queue()

    def new(self, ask: bool = True) -> None:
        name, (width, height) = World.name, FIRST_SIZE
        if ask:
            if not (chosen := ask_for_size(self._window, "New world", World.blank(width, height))):
                return
            name, width, height = chosen
        if self.show(new_world(width, height).replace(name=name)):
            self.begun.emit()

    def resize(self) -> None:
        world = self._document.world
        if chosen := ask_for_size(self._window, "Size and name", world):
            name, width, height = chosen
            self._document.edit(world.resize(width, height).replace(name=name), "Size and name")

    def browse(self) -> None:
        from gridlab.app.window.gallery import Gallery  # not needed for the window to open

        gallery = Gallery(self._app_state.appearance.theme, self._window)
        if gallery.exec() and gallery.chosen:
            self.show(gallery.chosen, gallery.source)
        gallery.deleteLater()

    def choose_file(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in SUFFIXES)
        if path := ask_to_open(
            self._window, "Open", f"Gridlab's files ({patterns});;All files (*)"
        ):
            self.open(str(path))

    def open(self, source: str, then: Callable[[], object] = lambda: None) -> None:
        """Open a built-in world or a file."""
        path = None if source in builtin_names() else Path(source).expanduser().absolute()

        def opened(world: World) -> None:
            # Saving writes TOML, which must not replace a map that was only imported.
            ours = path if path and path.suffix.lower() == ".toml" else None
            if self.show(world, str(path or source), ours):
                self._remember(path)
                then()

        self.reading.start(lambda _: load(source), opened)

    def show(self, world: World, source: str | None = None, path: Path | None = None) -> bool:
        if not self.may_discard():
            return False
        self.reading.cancel()
        self._document.open(world, source, path)
        self.opened.emit()
        return True

    def save(self, choose_name: bool = False) -> bool:
        """Write in the background, but return only with the outcome, which closing depends on."""
        self.writing.finish()
        document = self._document
        path = None if choose_name else document.path
        path = path or ask_to_save(
            self._window, "Save the world", document.world.name, {".toml": "Gridlab world"}
        )
        if path is None:
            return False
        world, opened = document.world, document.opened

        def saved(_: None) -> None:
            if document.opened == opened:
                document.mark_saved(world, path)
            self._remember(path)
            self._app_state.told.emit(f"Saved {path}")

        self.writing.start(lambda _: save(world, path), saved)
        self.writing.finish()
        return not document.modified

    def may_discard(self) -> bool:
        self._document.commit("Paint")
        if not self._document.modified:
            return True
        text = f"Save your changes to “{self._document.world.name}”?"
        answer = question(self._window, text, Button.Save, Button.Discard, Button.Cancel)
        return self.save() if answer == Button.Save else answer == Button.Discard

    def copy(self) -> None:
        world = self._document.world

        def copied(text: str) -> None:
            QGuiApplication.clipboard().setText(text)
            self._app_state.told.emit("Copied the world as text")

        self.reading.start(lambda _: world_text(world), copied)

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData() or QMimeData())

    def take(self, data: QMimeData) -> None:
        """A dropped or pasted file is opened. Text replaces the world, as an edit to undo."""
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
        text = data.text()
        if files:
            self.open(files[0])
        else:
            self.reading.start(lambda _: parse(text), lambda w: self._document.edit(w, "Paste"))

    def offer_recovery(self) -> None:
        """Offer each world that a crashed window left, until the user takes one."""
        for spare in self.recovery.orphans():
            try:
                world = load(spare.path)
            except GridlabError as error:
                self._app_state.failed.emit(str(error))
                spare.release()
                continue
            text = (
                f"Gridlab stopped before “{world.name}” ({world.size_text}) was saved. "
                "Open it again?"
            )
            answer = question(self._window, text, Button.Open, Button.Discard, Button.Ignore)
            if answer == Button.Open and self.may_discard():
                self.reading.cancel()
                self.recovery.adopt(spare)
                path = spare.original
                self._document.open(world, str(path) if path else None, path, kept=False)
                return
            if answer == Button.Discard:
                spare.discard()
            else:
                spare.release()

    def recent(self) -> list[str]:
        return cast(list[str], preferences().value("recent", [], list))

    def _remember(self, path: Path | None) -> None:
        if path:
            others = [each for each in self.recent() if each != str(path)]
            preferences().setValue("recent", [str(path), *others][:RECENT_FILES])
