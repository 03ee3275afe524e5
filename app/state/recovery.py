"""Each window's spare copy of its workspace, which outlives a close, a crash or a kill."""

import os
import uuid
from contextlib import suppress
from pathlib import Path

from PySide6.QtCore import QLockFile

from gridlab.app.support.storage import state_folder
from gridlab.core.formats.workspaces.files import SUFFIX, Workspace, read_workspace, write_workspace
from gridlab.core.formats.worlds.files import load
from gridlab.core.support.errors import GridlabError

PATTERNS = (f"workspaces/[0-9a-f]*{SUFFIX}", "unsaved/[0-9a-f]*.toml")
"""The second is for the first release, which kept only the world, and only while it was unsaved."""


class SpareCopy:
    """Its lock tells other windows whether the owner is still running."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path or state_folder() / "workspaces" / f"{uuid.uuid4().hex}{SUFFIX}"
        self._world_only = self.path.suffix != SUFFIX
        # Beside the copy, so that a launch can tell what is at stake without reading it.
        self._note = self.path.with_suffix(".origin" if self._world_only else ".unsaved")
        self._lock = QLockFile(f"{self.path}.lock")
        self._lock.setStaleLockTime(0)  # stale only when its process has gone, never by age

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    @property
    def unsaved(self) -> bool:
        """Whether its world is in no other file."""
        return self._world_only or self._note.exists()

    @property
    def title(self) -> str:
        """The name of an unsaved world, or of its file."""
        return Path(self._noted()).name if self._world_only else self._noted()

    def read(self) -> Workspace:
        if not self._world_only:
            return read_workspace(self.path)
        path = self._noted() or None
        return Workspace(load(self.path), "auto", source=path, window={"path": path})

    def write(self, workspace: Workspace, unsaved: bool) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            self.claim()
            if unsaved:
                self._note.write_text(workspace.problem.name, "utf-8", "replace")
            write_workspace(workspace, self.path)
            if not unsaved:
                self._note.unlink(missing_ok=True)
        except (OSError, GridlabError) as error:
            raise GridlabError(f"This work cannot be kept for the next launch: {error}") from None

    def release(self) -> None:
        self._lock.unlock()

    def set_aside(self) -> Path:
        """Keep a copy that cannot be read, under a name that no launch looks for."""
        kept = self.path.with_suffix(".damaged")
        with suppress(OSError):
            self.path.replace(kept)
        self.discard()
        return kept

    def discard(self) -> None:
        for path in (self.path, self._note):
            with suppress(OSError):
                path.unlink()
        self.release()

    def _noted(self) -> str:
        with suppress(OSError):
            return os.fsdecode(self._note.read_bytes())
        return ""


def spare_paths() -> list[Path]:
    """Newest first."""
    dated = {}
    for pattern in PATTERNS:
        for path in state_folder().glob(pattern):
            with suppress(OSError):  # another launch may just have taken it
                dated[path] = path.stat().st_mtime_ns
    return sorted(dated, key=dated.__getitem__, reverse=True)


def abandoned_spares() -> list[SpareCopy]:
    """Those of windows that are no longer running, now claimed."""
    return [spare for spare in map(SpareCopy, spare_paths()) if spare.claim()]
