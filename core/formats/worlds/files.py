"""Opening and saving worlds. A file's content says what format it is in, and its name does not."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from gridlab.core.formats.maps.grid import sign_grid
from gridlab.core.formats.maps.guessing import VOCABULARY
from gridlab.core.formats.maps.kinds import Signs
from gridlab.core.formats.maps.pictures import is_picture, split_picture
from gridlab.core.formats.maps.reading import UnclearMap, read_map
from gridlab.core.formats.maps.splitting import is_lists, split_rows
from gridlab.core.formats.worlds.builtin import builtin_names, builtin_world
from gridlab.core.formats.worlds.moving_ai import is_moving_ai, read_moving_ai
from gridlab.core.formats.worlds.toml_reader import is_toml, read_toml
from gridlab.core.formats.worlds.toml_writer import world_text
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import MEGABYTE, PathLike, atomic_write, located, read_text
from gridlab.core.world.world import World, checked_world

__all__ = [
    "MAX_FILE_BYTES",
    "SUFFIXES",
    "load",
    "parse",
    "save",
    "try_load",
    "try_parse",
    "world_text",
]

MAX_FILE_BYTES = 64 * MEGABYTE
SUFFIXES = (".toml", ".txt", ".csv", ".tsv", ".map", ".lay", ".mdp", ".png", ".gif", ".bmp", ".jpg")
"""What the files that `load` reads are usually called."""


def load(source: PathLike, signs: Signs | None = None) -> World:
    """A built-in world by its name, or a world file, a map or a picture of one.

    `signs` says what a map's signs stand for, as in `{"1": "wall"}`. Where that is neither given
    nor plain, `UnclearMap` is raised. A file that has the name of a built-in world is opened as
    `./cliff`, or as a `Path`.
    """
    return _clear(try_load(source, signs))


def parse(text: str, name: str = World.name, signs: Signs | None = None) -> World:
    """Like `load`, for text. The world is called `name` unless the text names it."""
    return _clear(try_parse(text, name, signs))


def _clear(found: World | UnclearMap) -> World:
    if isinstance(found, UnclearMap):
        raise found
    return found


def try_load(source: PathLike, signs: Signs | None = None) -> World | UnclearMap:
    """Like `load`, for a caller that can ask the user about an unclear map."""
    if not isinstance(source, str | os.PathLike):
        raise GridlabError(f"Name a built-in world or a file, not {source!r:.40}.")
    if isinstance(source, str):
        if source in builtin_names():
            _refuse_signs(signs)
            return builtin_world(source)
        if Path(source).name == source and "." not in source and not os.path.lexists(source):
            raise unknown("world or file", source, builtin_names())
    with located(source):
        content = _picture_in(source) or read_text(source, MAX_FILE_BYTES)
        found = try_parse(content, os.fsencode(Path(source).stem).decode(errors="replace"), signs)
    if isinstance(found, UnclearMap):
        found.args = (f"{source}: {found}",)
    return found


def _picture_in(path: PathLike) -> bytes:
    """The file, if it is a picture. Any fault is told when it is then read as text."""
    if os.path.isfile(path):  # noqa: PTH113 (which never raises). A pipe can be read only once.
        with suppress(OSError), Path(path).open("rb") as file:
            if is_picture(head := file.read(64)):
                return head + file.read(MAX_FILE_BYTES)
    return b""


def try_parse(
    content: str | bytes, name: str = World.name, signs: Signs | None = None
) -> World | UnclearMap:
    """Like `parse`, for a caller that can ask the user. `content` may be a picture's bytes."""
    if not isinstance(signs, Mapping | None):
        raise GridlabError(f'signs must be like {{"1": "wall"}}, not {signs!r:.40}.')
    if isinstance(content, bytes) and is_picture(content):
        return read_map(split_picture(content), name, signs or {})
    if not isinstance(content, str) or len(content) > MAX_FILE_BYTES:
        raise GridlabError(f"A world is text of at most {MAX_FILE_BYTES // MEGABYTE} MB.")
    text = content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if is_moving_ai(text):
        _refuse_signs(signs)
        return read_moving_ai(text).replace(name=name)
    if is_toml(text) and not is_lists(text):
        _refuse_signs(signs)
        return read_toml(text, name)
    return read_map(sign_grid(split_rows(text, VOCABULARY)), name, signs or {})


def _refuse_signs(signs: Signs | None) -> None:
    if signs:
        raise GridlabError("This world already says what its signs stand for. Give none.")


def save(world: World, path: PathLike) -> None:
    """Write a world file. If that fails, a file already at `path` is left as it was."""
    data = world_text(checked_world(world)).encode(errors="replace")
    if len(data) > MAX_FILE_BYTES:
        raise GridlabError(
            f"Cannot write {path}. With so many different cells it would take "
            f"{len(data) / MEGABYTE:,.0f} MB, and Gridlab opens {MAX_FILE_BYTES // MEGABYTE} MB at "
            "most. Round the rewards, so that more cells are alike."
        )
    with atomic_write(path) as temporary:
        temporary.write_bytes(data)
