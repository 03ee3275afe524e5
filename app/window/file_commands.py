"""New, open, save and their kin. Nothing here replaces unsaved work without asking."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Literal, TypeAlias, cast

from PySide6.QtCore import QBuffer, QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter
from PySide6.QtWidgets import QWidget

from gridlab.app.play.levels.reader import is_level
from gridlab.app.state.app_state import AppState
from gridlab.app.state.document import digest_of, new_world
from gridlab.app.support.storage import preferences
from gridlab.app.widgets.dialogs import Button, ask_for_size, ask_to_open, ask_to_save, question
from gridlab.app.window.map_preview import confirmed
from gridlab.app.window.workspaces import Loaded, Workspaces, prepared
from gridlab.core.formats.maps.reading import UnclearMap
from gridlab.core.formats.workspaces.files import (
    SUFFIX,
    is_workspace,
    read_workspace,
    write_workspace,
)
from gridlab.core.formats.worlds.files import (
    BUILTIN_NAMES,
    MAX_FILE_BYTES,
    SUFFIXES,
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
FORMATS = {".toml": "The world", SUFFIX: "The workspace: world, method, learning and view"}

_Found: TypeAlias = Problem | UnclearMap | Loaded | Literal["level", "figure"]


def _read(source: str, path: Path | None) -> _Found:
    if path and is_workspace(path):
        workspace = read_workspace(path)
        with located(path):
            return prepared(workspace, path)
    if path and path.suffix.lower() == ".toml":
        with located(source):
            text = read_text(path, MAX_FILE_BYTES)
        if re.search(r"^methods *=", text, re.MULTILINE):  # first, as it has a level's [world] too
            return "figure"
        if is_level(text):
            return "level"
    return try_load(str(path or source))


def _picture_in(data: QMimeData) -> bytes | str:
    if not data.hasImage():
        return ""
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(QImage(data.imageData()))
    return bytes(buffer.data().data())


class FileCommands(QObject):
    opened = Signal()
    level_opened = Signal(Path)
    figure_opened = Signal(Path)
    begun = Signal()
    """The world just opened is a new one, to be painted."""

    def __init__(self, app_state: AppState, workspaces: Workspaces, window: QWidget) -> None:
        super().__init__(window)
        self._app_state, self._document, self._window = app_state, app_state.document, window
        self._workspaces = workspaces
        self.earlier_workspaces: list[Path] = []
        """Spare copies that no launch has picked up."""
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

        gallery = Gallery(self._window)
        if gallery.exec() and gallery.chosen:
            self.show(gallery.chosen, gallery.source)
        gallery.deleteLater()

    def choose_file(self) -> None:
        patterns = " ".join(f"*{suffix}" for suffix in (SUFFIX, *SUFFIXES))
        if path := ask_to_open(
            self._window, "Open", f"Gridlab's files ({patterns});;All files (*)"
        ):
            self.open(str(path))

    def open(self, source: str, then: Callable[[], object] = lambda: None) -> None:
        """Open a built-in world or any kind of file. `then` follows if a world is now shown."""
        path = None if source in BUILTIN_NAMES else Path(source).expanduser().absolute()
        # Saving must not replace a map that was only imported, or another launch's spare copy.
        own = path and path.suffix.lower() in FORMATS and path not in self.earlier_workspaces
        ours = path if own else None

        def opened(digest: bytes, found: _Found) -> None:
            if isinstance(found, str):
                (self.level_opened if found == "level" else self.figure_opened).emit(path)
                return
            if isinstance(found, Loaded):
                shown = self.show_workspace(found, ours)
            else:
                world = self._confirmed(found, source)
                shown = world is not None and self.show(world, str(path or source), ours)
            if shown:
                self._document.digest = digest
                self._remember(path)
                then()

        self.reading.start(lambda _: (digest_of(ours), _read(source, path)), lambda it: opened(*it))

    def show(
        self, world: World, source: str | None = None, path: Path | None = None, kept: bool = True
    ) -> bool:
        if not self.may_discard():
            return False
        self.reading.cancel()
        self._document.open(world, source, path, kept)
        self.opened.emit()
        return True

    def show_workspace(self, loaded: Loaded, path: Path | None, kept: bool = True) -> bool:
        if shown := self.show(loaded.world, loaded.workspace.source, path, kept):
            self._workspaces.restore(loaded)
        return shown

    def save(self) -> bool:
        """Write in the background, but return only with the outcome, which closing depends on."""
        self.writing.finish()
        if (path := self._document.path) is None:
            return self.save_as()
        if not self._changed_on_disk(path):
            return self._write(path)
        text = f"“{path.name}” has been changed by another window or program since you opened it."
        answers = {Button.Save: "Save as…", Button.Apply: "Replace it", Button.Cancel: ""}
        answer = question(self._window, text, answers)
        if answer == Button.Save:
            return self.save_as(path.suffix.lower())
        return answer == Button.Apply and self._write(path)

    def save_as(self, suffix: str = ".toml") -> bool:
        formats = {suffix: FORMATS[suffix]} | FORMATS
        path = ask_to_save(self._window, "Save", self._document.world.name, formats)
        return path is not None and self._write(path)

    def _write(self, path: Path) -> bool:
        self.writing.finish()
        document, whole = self._document, path.suffix.lower() == SUFFIX
        world, opened = document.world, document.opened
        capture = self._workspaces.capture() if whole else None
        source = document.source if whole else str(path)

        def write(_: object) -> bytes:
            write_workspace(capture.whole(), path) if capture else save(world, path)
            return digest_of(path)

        def saved(digest: bytes) -> None:
            if document.opened == opened:
                document.mark_saved(world, source, path, digest)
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
        """A file is opened. Text or a picture replaces the world, as an edit to undo."""
        files = [url.toLocalFile() for url in data.urls() if url.isLocalFile()]
        content = data.text() or _picture_in(data)
        if files:
            self.open(files[0])
        else:
            self.reading.start(lambda _: try_parse(content), self._paste)

    def _paste(self, found: Problem | UnclearMap) -> None:
        if world := self._confirmed(found, "FILE"):
            self._document.edit(world, "Paste")

    def _confirmed(self, found: Problem | UnclearMap, source: str) -> World | None:
        try:
            return confirmed(found, self._window, source)
        except GridlabError as refusal:
            self._app_state.failed.emit(str(refusal))
            return None

    def _changed_on_disk(self, path: Path) -> bool:
        """A file that has gone has nothing to lose."""
        found: list[bytes] = []
        self.writing.start(lambda _: digest_of(path), found.append)
        self.writing.finish()
        return any(digest and digest != self._document.digest for digest in found)

    def recent(self) -> list[str]:
        return cast(list[str], preferences().value("recent", [], list))

    def _remember(self, path: Path | None) -> None:
        if path:
            others = [each for each in self.recent() if each != str(path)]
            preferences().setValue("recent", [str(path), *others][:RECENT_FILES])
