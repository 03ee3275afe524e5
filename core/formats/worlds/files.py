"""Opening and saving worlds. A file's content says what format it is in, and its name does not."""

import os
from pathlib import Path

from gridlab.core.formats.worlds.builtin import builtin_names, builtin_world
from gridlab.core.formats.worlds.moving_ai import is_moving_ai, read_moving_ai
from gridlab.core.formats.worlds.text_map import read_text_map
from gridlab.core.formats.worlds.toml_reader import is_toml, read_toml
from gridlab.core.formats.worlds.toml_writer import world_text
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import MEGABYTE, PathLike, atomic_write, located, read_text
from gridlab.core.world.world import World, checked_world

__all__ = ["MAX_FILE_BYTES", "load", "parse", "save", "world_text"]

MAX_FILE_BYTES = 64 * MEGABYTE


def load(source: PathLike) -> World:
    """A built-in world by its name, or a world file, a bare text map or a Moving AI map.

    A file that has the name of a built-in world is opened as `./cliff`, or as a `Path`.
    """
    if not isinstance(source, str | os.PathLike):
        raise GridlabError(f"Name a built-in world or a file, not {source!r:.40}.")
    if isinstance(source, str):
        if source in builtin_names():
            return builtin_world(source)
        if Path(source).name == source and "." not in source and not os.path.lexists(source):
            raise unknown("world or file", source, builtin_names())
    with located(source):
        text = read_text(source, MAX_FILE_BYTES)
        return parse(text, name=os.fsencode(Path(source).stem).decode(errors="replace"))


def parse(text: str, name: str = World.name) -> World:
    """The world that `text` describes, in any format that `load` reads.

    It is called `name` unless the text names it.
    """
    if not isinstance(text, str) or len(text) > MAX_FILE_BYTES:
        raise GridlabError(f"A world is text of at most {MAX_FILE_BYTES // MEGABYTE} MB.")
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if is_moving_ai(text):
        return read_moving_ai(text).replace(name=name)
    return read_toml(text, name) if is_toml(text) else read_text_map(text).replace(name=name)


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
