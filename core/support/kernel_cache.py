"""Where compiled kernels are kept.

Numba checks only a kernel's own file, and would go on running the old code of a helper or constant
that has changed in another. So each kernel gets a folder named after all that it is made of.
"""

import hashlib
import inspect
import os
import pickle
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

_KEPT_SECONDS = 30 * 24 * 3600
"""A kernel that has gone unused for a month is probably of an older version."""


@cache
def cache_folder() -> Path:
    """The user's folder or, if that cannot be written, one that lasts as long as the process."""
    home = Path(os.environ.get("GRIDLAB_CACHE") or user_cache_path("gridlab", appauthor=False))
    with suppress(OSError):
        (home / "kernels").mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=home / "kernels").close()
        return home / "kernels"
    return Path(_scratch().name)


def cache_lasts() -> bool:
    """Whether what is compiled will be there for other processes."""
    return cache_folder().name == "kernels"


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="gridlab-")


def folder_of(function: Callable[..., Any]) -> Path:
    """Its name changes whenever the code of `function` could compile to something else."""
    digest = hashlib.sha256(function.__module__.encode())
    for ingredient in _ingredients(function, set()):
        digest.update(ingredient)
    return cache_folder() / digest.hexdigest()[:24]


def holds_code(folder: Path) -> bool:
    return any(folder.glob("*.nbc"))


def discard(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def mark_used(folder: Path) -> None:
    """Keep it for another month, and prune those whose month is over."""
    with suppress(OSError):
        os.utime(folder)
    _prune()


@cache
def _prune() -> None:
    with suppress(OSError):
        home = cache_folder()
        for folder in [*home.iterdir(), *home.parent.glob("kernels-*")]:
            ours = re.fullmatch("[0-9a-f]{24}|kernels-[0-9a-f]{16}", folder.name)
            if ours and time.time() - folder.stat().st_mtime > _KEPT_SECONDS:
                discard(folder)


def _ingredients(function: Callable[..., Any], seen: set[object]) -> Iterator[bytes]:
    """The source of `function`, and of the helpers, records and constants that it names."""
    seen.add(function)
    code = function.__code__
    yield _source(code.co_filename) + function.__qualname__.encode()
    inner = (name for c in code.co_consts if inspect.iscode(c) for name in c.co_names)
    named = map(function.__globals__.get, (*code.co_names, *inner))
    for value in (*named, *(cell.cell_contents for cell in function.__closure__ or ())):
        value = getattr(value, "__wrapped__", value)
        if inspect.isfunction(value):
            if value not in seen and value.__module__.startswith("gridlab."):
                yield from _ingredients(value, seen)
        elif inspect.isclass(value):
            yield repr(getattr(value, "_fields", value)).encode()
        elif not inspect.ismodule(value) and not callable(value):
            yield pickle.dumps(value)


@cache
def _source(file: str) -> bytes:
    return hashlib.sha256(Path(file).read_bytes()).digest()
