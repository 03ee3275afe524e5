"""New, open, save and their kin. Nothing here replaces unsaved work without asking."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMessageBox, QWidget

from gridlab.app.play.levels.reader import is_level
from gridlab.app.state.app_state import AppState
from gridlab.app.state.document import digest_of
from gridlab.app.state.new_world import new_world
from gridlab.app.state.recovery import Recovery
from gridlab.app.support.storage import preferences
from gridlab.app.widgets.dialogs import ask_for_size, ask_to_open, ask_to_save, question
from gridlab.app.window.map_preview import confirmed
from gridlab.core.formats.maps.reading import UnclearMap
from gridlab.core.formats.worlds.files import (
    BUILTIN_NAMES,
    MAX_FILE_BYTES,
    SUFFIXES,
    load,
    save,
    try_load,
    try_parse,
    world_text,
)
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located, read_text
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
        """Open a built-in world or any kind of file. `then` follows if a world is now shown."""
        path = None if source in BUILTIN_NAMES else Path(source).expanduser().absolute()
        # Saving writes TOML, which must not replace a map that was only imported.
        ours = path if path and path.suffix.lower() == ".toml" else None

        def read(_: object) -> tuple[bytes, Problem | UnclearMap | None]:
            with located(source):
                level = ours and is_level(read_text(ours, MAX_FILE_BYTES))
            return digest_of(ours), None if level else try_load(source)

        def opened(found: tuple[bytes, Problem | UnclearMap | None]) -> None:
            if found[1] is None:
                self.level_opened.emit(path)
            elif (world := self._confirmed(found[1], source)) and self.show(
                world, str(path or source), ours
            ):
                self._document.digest = found[0]
                self._remember(path)
                then()

        self.reading.start(read, opened)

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
        if path and self._changed_on_disk(path):
            text = (
                f"“{path.name}” has been changed by another window or program since you opened it."
            )
            answers = {Button.Save: "Save as…", Button.Apply: "Replace it", Button.Cancel: ""}
            if (answer := question(self._window, text, answers)) == Button.Cancel:
                return False
            path = path if answer == Button.Apply else None
        path = path or ask_to_save(
            self._window, "Save the world", document.world.name, {".toml": "Gridlab world"}
        )
        if path is None:
            return False
        world, opened = document.world, document.opened

        def write(_: object) -> bytes:
            save(world, path)
            return digest_of(path)

        def saved(digest: bytes) -> None:
            if document.opened == opened:
                document.mark_saved(world, path, digest)
            self._remember(path)
            self._app_state.told.emit(f"Saved {path}")

        self.writing.start(write, saved)
        self.writing.finish()
        return not document.modified

    def may_discard(self) -> bool:
        self._document.commit("Paint")
        if not self._document.modified:
            return True
        text = f"Save your changes to “{self._document.world.name}”?"
        answers = dict.fromkeys((Button.Save, Button.Discard, Button.Cancel), "")
        answer = question(self._window, text, answers)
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
            self.reading.start(lambda _: try_parse(text), self._paste)

    def _paste(self, found: Problem | UnclearMap) -> None:
        if world := self._confirmed(found, "FILE"):
            self._document.edit(world, "Paste")

    def _confirmed(self, found: Problem | UnclearMap, source: str) -> World | None:
        try:
            return confirmed(found, self._window, self._app_state.appearance.theme, source)
        except GridlabError as refusal:
            self._app_state.failed.emit(str(refusal))
            return None

    def _changed_on_disk(self, path: Path) -> bool:
        """A file that has gone has nothing to lose."""
        found: list[bytes] = []
        self.writing.start(lambda _: digest_of(path), found.append)
        self.writing.finish()
        return any(digest and digest != self._document.digest for digest in found)

    def offer_recovery(self) -> bool:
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
            answer = question(
                self._window, text, {Button.Open: "", Button.Discard: "", Button.Ignore: "Later"}
            )
            if answer == Button.Open and self.may_discard():
                self.reading.cancel()
                self.recovery.adopt(spare)
                path = spare.original
                self._document.open(world, str(path) if path else None, path, kept=False)
                self.opened.emit()
                return True
            if answer == Button.Discard:
                spare.discard()
            else:
                spare.release()
        return False

    def recent(self) -> list[str]:
        return cast(list[str], preferences().value("recent", [], list))

    def _remember(self, path: Path | None) -> None:
        if path:
            others = [each for each in self.recent() if each != str(path)]
            preferences().setValue("recent", [str(path), *others][:RECENT_FILES])
