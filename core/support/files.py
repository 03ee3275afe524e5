"""Reading and writing files so that a failure is a message and never harms the old file."""

import errno
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO, TypeAlias

from gridlab.core.support.errors import GridlabError

PathLike: TypeAlias = str | os.PathLike[str]

MEGABYTE = 1_000_000

_WRITE_REMEDIES = {
    errno.ENOENT: "Its folder does not exist. Create the folder, or choose another.",
    errno.ENOSPC: "The disk is full. Free some space, or choose another disk.",
    errno.EACCES: "The file or its folder is read-only, or in use. Choose another place.",
}


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put `place`, such as a file or a line, before the message of any `GridlabError`."""
    try:
        yield
    except GridlabError as error:
        error.args = (f"{place}: {error}",)
        raise


def _checked_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in os.fspath(path):
        raise GridlabError(f"Name a file, not {path!r:.40}.")
    return Path(path)


@contextmanager
def open_text(path: PathLike, limit: int) -> Iterator[TextIO]:
    """A UTF-8 file of at most `limit` bytes. Callers add the path to any message."""
    try:
        with _checked_path(path).open(encoding="utf-8-sig") as file:
            _check_length(os.fstat(file.fileno()).st_size, limit)
            yield file
    except UnicodeDecodeError:
        raise GridlabError("This is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        reason = error.strerror or error
        raise GridlabError(f"Cannot read it ({reason}). Check the name and the folder.") from None


def read_text(path: PathLike, limit: int) -> str:
    with open_text(path, limit) as file:
        # A pipe has no size to ask for, so the read is bounded too.
        text = file.read(limit + 1)
    _check_length(len(text), limit)
    return text


def _check_length(length: int, limit: int) -> None:
    if length > limit:
        raise GridlabError(
            f"The file is larger than the limit of {limit / MEGABYTE:,.0f} MB. Is it the right one?"
        )


@contextmanager
def atomic_write(path: PathLike) -> Iterator[Path]:
    """Give a temporary file, with the same suffix, that replaces `path` if the block succeeds.

    A symbolic link is followed, and the permissions of an existing file are kept.
    """
    with _draft(path) as (temporary, target):
        yield temporary
        with temporary.open("rb+") as file:
            os.fsync(file.fileno())
        temporary.replace(target)


def checked_suffix(path: PathLike, suffixes: Collection[str]) -> str:
    """The suffix of `path`, which names the format to write."""
    suffix = _checked_path(path).suffix.lower()
    if suffix not in suffixes:
        raise GridlabError(
            f"Cannot tell which format {path} should have. "
            f"End its name with one of: {', '.join(suffixes)}."
        )
    return suffix


def check_writable(path: PathLike) -> None:
    """Raise now what `atomic_write` would raise about the name and the place."""
    with _draft(path):
        pass


@contextmanager
def _draft(path: PathLike) -> Iterator[tuple[Path, Path]]:
    """An empty file that lasts for the block, and the real file that it lies beside."""
    target = Path(os.path.realpath(_checked_path(path)))
    temporary = target.parent / f".gridlab-{os.urandom(6).hex()}{Path(path).suffix[:16]}"
    try:
        replacing = target.exists()
        if replacing and not target.is_file():
            raise GridlabError(f"Cannot write {path}. It is a folder or a device: name a file.")
        # Renaming would go over a read-only file without complaint.
        if replacing and not os.access(target, os.W_OK):
            raise OSError(errno.EACCES, "Permission denied")
        temporary.touch(exist_ok=False)
        if replacing:
            with suppress(PermissionError):  # some file systems have no permissions to set
                shutil.copymode(target, temporary)
        yield temporary, target
    except OSError as error:
        remedy = _WRITE_REMEDIES.get(
            error.errno or 0, f"{error.strerror or error}. Choose another name or place."
        )
        raise GridlabError(f"Cannot write {path}. {remedy}") from None
    finally:
        with suppress(OSError):
            temporary.unlink()


def write_text(path: PathLike, text: str) -> None:
    with atomic_write(path) as temporary:
        temporary.write_text(text, "utf-8", errors="replace", newline="\n")
