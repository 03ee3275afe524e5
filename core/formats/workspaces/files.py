"""A workspace: a problem, a method with its settings, what it has learned, and the window's view.

The file is a ZIP archive of one JSON document and some NumPy arrays. It holds no pickle and names
no code: a method is only ever looked up in the registry.
"""

import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tokenize import TokenError
from typing import Any, Self

import numpy as np
from numpy.lib.format import read_array, write_array

from gridlab.core.formats.workspaces.parts import (
    Arrays,
    pack_problem,
    pack_settings,
    unpack_problem,
    unpack_settings,
)
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.initial import InitialValues, initial_action_values
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.registry import LEARNERS, METHODS, find_method
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import MEGABYTE, PathLike, atomic_write, located
from gridlab.core.support.settings import Settings

FORMAT = 1
SUFFIX = ".gridlab"
MAX_BYTES = 2000 * MEGABYTE
"""Unpacked. Q-learning on four million states with nine actions takes about half of this."""
MAX_DOCUMENT_BYTES = 128 * MEGABYTE
"""Room for the largest world file, with every line end escaped."""

_DOCUMENT = "workspace.json"
_ZIP_SIGNATURE = b"PK\x03\x04"
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, MemoryError),
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError, SyntaxError, TokenError),
)
"""What the libraries raise on broken bytes, and this module on a document of the wrong shape."""


@dataclass(frozen=True, eq=False)
class Workspace:
    problem: Problem
    method: str = "q-learning"
    settings: Settings = field(default_factory=dict)
    state: Arrays | None = None
    """A learner's, if it has begun."""
    source: str | None = None
    """The built-in name or the file that the problem came from. It need not exist."""
    window: Mapping[str, Any] = field(default_factory=dict)
    """Plain data that only the window reads, as are the `arrays`."""
    arrays: Arrays = field(default_factory=dict)

    @classmethod
    def of(cls, run: LearnerRun, source: str | None = None) -> Self:
        settings = dict(run.settings)
        if run.followed and not isinstance(settings["policy"], str):
            settings["policy"] = run.followed  # as it is after any edits of the world
        if isinstance(settings.get("initial"), InitialValues | np.ndarray):
            try:
                initial_action_values(run.world, settings["initial"])
            except GridlabError:  # they were for the world before an edit, and are spent
                settings["initial"] = 0.0
        return cls(run.world, run.method, settings, run.state(), source)

    def resume(self) -> LearnerRun:
        """A run that goes on, bit for bit, from where this one was."""
        if self.method not in LEARNERS:
            raise GridlabError(f"This workspace has {self.method}, which is not a learner.")
        run = LEARNERS[self.method].start(self.problem, self.settings)
        if self.state is not None:
            run.restore(self.state)
        return run


def is_workspace(path: PathLike) -> bool:
    """Whether a file is meant as one, by its name or by how it begins. It may be damaged."""
    file = Path(path)
    try:
        if file.suffix.lower() == SUFFIX or not file.is_file():  # a pipe can be read only once
            return file.suffix.lower() == SUFFIX
        with file.open("rb") as stream:
            head = stream.read(64)
    except (OSError, ValueError):
        return False
    return head.startswith(_ZIP_SIGNATURE) and _DOCUMENT.encode() in head


def write_workspace(workspace: Workspace, path: PathLike) -> None:
    """If this fails, a file already at `path` is left as it was."""
    if workspace.method not in METHODS:
        raise GridlabError(
            f"A workspace holds only built-in methods, and {workspace.method!r:.40} is not one."
        )
    problem = checked_problem(workspace.problem)
    checked = METHODS[workspace.method].checked(workspace.settings, problem.rules)
    description, problem_arrays = pack_problem(problem)
    settings, setting_arrays = pack_settings(problem, checked)
    groups = {
        "problem": problem_arrays,
        "settings": setting_arrays,
        "state": workspace.state or {},
        "window": workspace.arrays,
    }
    document = {
        "format": FORMAT,
        "problem": description,
        "source": workspace.source,
        "method": workspace.method,
        "settings": settings,
        "window": workspace.window,
        "arrays": {group: list(arrays) for group, arrays in groups.items()},
    }
    text = json.dumps(document).encode()
    with located(f"Cannot write {path}"):
        _check_size(len(text), sum(a.nbytes for group in groups.values() for a in group.values()))
    # The quickest level: tables that are mostly untouched shrink well even so.
    with (
        atomic_write(path) as temporary,
        zipfile.ZipFile(temporary, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_DOCUMENT, text)
        for group, arrays in groups.items():
            for name, array in arrays.items():
                with archive.open(f"{group}/{name}.npy", "w") as member:
                    write_array(member, array, allow_pickle=False)


def read_workspace(path: PathLike) -> Workspace:
    """Its `resume` checks the learner's state."""
    with located(path):
        try:
            with zipfile.ZipFile(path) as archive:
                return _read(archive)
        except GridlabError:
            raise
        except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
            raise GridlabError(
                f"Cannot read it ({error.strerror}). Check the name and the folder."
            ) from None
        except (OSError, *_DAMAGE) as error:
            raise GridlabError(
                f"This is not a workspace, or it is damaged ({error!s:.80}). Get another copy."
            ) from None


def _read(archive: zipfile.ZipFile) -> Workspace:
    members = archive.infolist()
    # Nothing is unpacked beyond the size that a member states, with this method at least.
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise ValueError("it is packed in an unknown way")
    _check_size(archive.getinfo(_DOCUMENT).file_size, sum(m.file_size for m in members))
    with archive.open(_DOCUMENT) as member:
        document = json.loads(member.read(MAX_DOCUMENT_BYTES))
    if document["format"] != FORMAT:
        raise GridlabError(
            f"This workspace has format {document['format']!r:.20}, and this version of Gridlab "
            f"reads format {FORMAT}. Update Gridlab."
        )
    groups = {
        group: {name: _array(archive, f"{group}/{name}.npy") for name in dict.fromkeys(names)}
        for group, names in document["arrays"].items()
    }
    problem = unpack_problem(document["problem"], groups["problem"])
    method, source = find_method(document["method"]), document["source"]
    settings = method.checked(unpack_settings(document["settings"], groups["settings"]))
    if not isinstance(source, str | None) or not isinstance(document["window"], dict):
        raise ValueError("its source or window is of the wrong kind")
    state = groups["state"] or None
    return Workspace(
        problem, method.name, settings, state, source, document["window"], groups["window"]
    )


def _array(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as member:
        array = read_array(member, allow_pickle=False)
        if member.read(1):  # reaching the end is also what checks the member's checksum
            raise ValueError(f"{name} is too long")
    return array


def _check_size(document: int, whole: int) -> None:
    for size, limit in ((document, MAX_DOCUMENT_BYTES), (whole, MAX_BYTES)):
        if size > limit:
            raise GridlabError(
                f"Unpacked, this workspace takes {size / MEGABYTE:,.0f} MB where the limit is "
                f"{limit / MEGABYTE:,.0f} MB. Use a smaller world."
            )
