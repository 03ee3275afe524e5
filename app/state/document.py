"""The open world, its undo stack and its file."""

import dataclasses
import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from gridlab.core.support.numbers import round_step
from gridlab.core.world.cell import Cell
from gridlab.core.world.world import World

UNDO_LIMIT = 500


def digest_of(path: Path | None) -> bytes:
    """Of what a file holds; empty if there is none to read."""
    with suppress(OSError):
        if path and path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    return b""


class SwapCommand(QUndoCommand):
    """An edit already made, whose undo and redo are the same exchange of two states."""

    def __init__(self, text: str, swap: Callable[[], None]) -> None:
        super().__init__(text)
        self._swap = swap
        self._undone = False

    def undo(self) -> None:
        self._undone = True
        self._swap()

    def redo(self) -> None:
        if self._undone:
            self._swap()


class _Difference:
    """A world, kept as what sets it apart from another, so that a stroke costs little memory."""

    def __init__(self, world: World, base: World) -> None:
        self._fields = {f.name: getattr(world, f.name) for f in dataclasses.fields(world)}
        del self._fields["tiles"]
        self._shape = world.shape
        differs = (
            world.tiles != base.tiles if world.shape == base.shape else np.ones(world.shape, bool)
        )
        self._where = zlib.compress(np.packbits(differs).tobytes(), 1)
        self._tiles = zlib.compress(world.tiles[differs].tobytes(), 1)

    def applied_to(self, base: World) -> World:
        tiles = base.tiles.copy() if base.shape == self._shape else np.empty(self._shape, np.int32)
        where = np.unpackbits(
            np.frombuffer(zlib.decompress(self._where), np.uint8), count=tiles.size
        )
        tiles.ravel()[where.view(bool)] = np.frombuffer(zlib.decompress(self._tiles), np.int32)
        return World(tiles, **self._fields)


class Document(QObject):
    """A gesture calls `preview` as often as it likes and `commit` once, and is undone as one."""

    changed = Signal()
    """`world` is another object."""
    settled = Signal()
    """A gesture, undo, open or save is over, so `modified` may have changed."""

    def __init__(self, world: World, source: str | None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.undo_stack = QUndoStack(self, undoLimit=UNDO_LIMIT)
        self.opened = 0
        """Counts the worlds opened, which tells another world from an edit of this one."""
        self.open(world, source)

    def open(
        self, world: World, source: str | None = None, path: Path | None = None, kept: bool = True
    ) -> None:
        """`source` is what `gridlab.load` would take, and `path` is where Save writes.

        `kept` is false for a world that exists nowhere else, which must not close unasked.
        """
        self.world = self._committed = world
        self._saved = world if kept else None
        self.source, self.path = source, path
        self.digest = b""
        """Of the file at `path` as last read or written, to tell if another has changed it."""
        self.modified = not kept
        self.opened += 1
        self.undo_stack.clear()
        self.changed.emit()
        self.settled.emit()

    def preview(self, world: World) -> None:
        if world is not self.world:
            self.world = world
            self.changed.emit()

    def commit(self, text: str) -> None:
        before, self._committed = self._committed, self.world
        if before is self.world or before == self.world:
            if before is not self.world:
                # Undo rebuilds worlds from exact tile numbers, which an equal world may not share.
                self._committed = before
                self.preview(before)
            return
        other = _Difference(before, self.world)

        def swap() -> None:
            nonlocal other
            restored = other.applied_to(self._committed)
            other, self._committed = _Difference(self._committed, restored), restored
            self.preview(restored)
            self._settle()

        self.undo_stack.push(SwapCommand(text, swap))
        self._settle()

    def edit(self, world: World, text: str) -> None:
        self.preview(world)
        self.commit(text)

    def undo(self) -> None:
        self.commit("Paint")  # the key may come in the middle of a stroke
        self.undo_stack.undo()

    def redo(self) -> None:
        self.commit("Paint")
        self.undo_stack.redo()

    def mark_saved(self, world: World, source: str | None, path: Path, digest: bytes) -> None:
        """`world` is what was written, which the user may have edited since."""
        self._saved, self.source, self.path, self.digest = world, source, path, digest
        self._settle()

    def revert(self) -> bool:
        """Go back to the world as it was last opened or saved. False if that is not known."""
        if self._saved:
            self.edit(self._saved, "Revert")
        return self._saved is not None

    def _settle(self) -> None:
        self.modified = self.world is not self._saved and self.world != self._saved
        self.settled.emit()


def new_world(width: int, height: int) -> World:
    """Open floor with a start and a goal in opposite corners, and rules that suit its size."""
    # Walls will lengthen the way. The goal must still matter from afar, and repay the walk.
    horizon = round_step(2 * (width + height))
    living_reward = max(World.living_reward, -0.5 / horizon)
    world = World.blank(
        width, height, discount=round(1 - 1 / horizon, 9), living_reward=living_reward
    )
    return world.paint((width, height), Cell(terminal=True, reward=1)).paint(
        (1, 1), Cell(start=True)
    )
