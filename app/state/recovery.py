"""A spare copy of unsaved work, which outlives a crash or a kill."""

import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from gridlab.app.state.document import Document
from gridlab.app.support.jobs import JobQueue
from gridlab.app.support.storage import state_folder
from gridlab.core.formats.worlds.files import save
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

DELAY_MS = 300


class Spare:
    """One window's copy. Its lock tells other windows whether the owner is still running."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._note = path.with_suffix(".origin")
        self._lock = QLockFile(f"{path}.lock")
        self._lock.setStaleLockTime(0)  # stale only when its process has gone, never by age

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    @property
    def original(self) -> Path | None:
        """The file that the world was being saved to, if it had one."""
        with suppress(OSError):
            if name := os.fsdecode(self._note.read_bytes()):
                return Path(name)
        return None

    def write(self, world: World, original: Path | None) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self.claim()
            self._note.write_bytes(os.fsencode(original or ""))
            save(world, self.path)
        except (OSError, GridlabError) as error:
            raise GridlabError(f"Unsaved work would not survive a crash: {error}") from None

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
            self._note.unlink()
        self.release()


class Recovery(QObject):
    def __init__(self, document: Document, queue: JobQueue) -> None:
        super().__init__(document)
        self._document = document
        self._folder = state_folder() / "unsaved"
        self._spare = Spare(self._folder / f"{uuid.uuid4().hex}.toml")
        self._queue = queue
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._update)
        document.settled.connect(self._schedule)

    def orphans(self) -> Iterator[Spare]:
        """The copies left by windows that are no longer running, each claimed as it is yielded."""
        for path in sorted(self._folder.glob("[0-9a-f]*.toml")):
            spare = Spare(path)
            if path != self._spare.path and spare.claim():
                yield spare

    def adopt(self, spare: Spare) -> None:
        """Go on with a recovered copy, so that there is no moment without one."""
        self.close()
        self._spare = spare

    def close(self) -> None:
        self._timer.stop()
        self._queue.close()
        self._spare.discard()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _update(self) -> None:
        spare, document = self._spare, self._document
        world, path, modified = document.world, document.path, document.modified
        self._queue.start(lambda _: spare.write(world, path) if modified else spare.discard())
