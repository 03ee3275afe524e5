"""Opening and saving problems. The content of a file says what format it is in, not its name."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gridlab.core.formats.maps.grid import sign_grid
from gridlab.core.formats.maps.guessing import VOCABULARY, split_legend
from gridlab.core.formats.maps.kinds import SignMeanings
from gridlab.core.formats.maps.pictures import is_picture, split_picture
from gridlab.core.formats.maps.reading import UnclearMap, read_map
from gridlab.core.formats.maps.splitting import split_rows
from gridlab.core.formats.markup import lists_in
from gridlab.core.formats.sheets import sheet_encoding
from gridlab.core.formats.tables.reading import is_table, read_table
from gridlab.core.formats.tables.writing import table_text
from gridlab.core.formats.worlds.builtin import BUILTIN_TABLES, builtin_names, builtin_world
from gridlab.core.formats.worlds.moving_ai import is_moving_ai, read_moving_ai
from gridlab.core.formats.worlds.toml_reader import is_toml, read_toml, sets_a_map
from gridlab.core.formats.worlds.toml_writer import world_text as world_text
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import MEGABYTE, PathLike, atomic_write, located, read_text
from gridlab.core.support.shell import shell_command
from gridlab.core.world.world import World

BUILTIN_NAMES = (*builtin_names(), *BUILTIN_TABLES)
MAX_FILE_BYTES = 64 * MEGABYTE
SUFFIXES = (".toml", ".txt", ".csv", ".tsv", ".map", ".lay", ".mdp", ".png", ".gif", ".bmp", ".jpg")
"""What the files that `load` reads are usually called."""


def load(source: PathLike, signs: SignMeanings | None = None) -> Any:
    """A `World` or a `Table`, from a built-in name, a world file, a map, a picture or a CSV table.

    `signs` says what a map's signs stand for, as in `{"1": "wall"}`. Where that is neither given
    nor plain, `UnclearMap` is raised. A file that has the name of a built-in world is opened as
    `./cliff`, or as a `Path`.
    """
    return _clear(try_load(source, signs))


def parse(text: str, name: str = World.name, signs: SignMeanings | None = None) -> Any:
    """Like `load`, for text. The world is called `name` unless the text names it."""
    return _clear(try_parse(text, name, signs))


def grid_only(problem: Problem, source: PathLike = "FILE") -> World:
    """For what needs a board."""
    if not isinstance(problem, World):
        command = shell_command(["gridlab", "solve", os.fspath(source)])
        raise GridlabError(
            f"{problem.name!r:.60} is a table, and has no board to show. Use a command: {command}"
        )
    return problem


def _clear(found: Problem | UnclearMap) -> Problem:
    if not isinstance(found, UnclearMap):
        return found
    if found.as_drawn is None:
        raise found
    return found.as_drawn


def try_load(source: PathLike, signs: SignMeanings | None = None) -> Problem | UnclearMap:
    """Like `load`, for a caller that can ask the user about an unclear map."""
    if not isinstance(source, str | os.PathLike):
        raise GridlabError(f"Name a built-in world or a file, not {source!r:.40}.")
    if isinstance(source, str):
        if source in BUILTIN_NAMES:
            _refuse_signs(signs)
            return BUILTIN_TABLES[source]() if source in BUILTIN_TABLES else builtin_world(source)
        if "\n" in source and not os.path.lexists(source):
            raise GridlabError("This is text, and not a file's name. Read it with gridlab.parse.")
        if Path(source).name == source and "." not in source and not os.path.lexists(source):
            raise unknown("world or file", source, BUILTIN_NAMES)
    with located(source):
        if Path(source).suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            raise GridlabError("Gridlab opens no workbooks. Save the sheet as CSV, and open that.")
        if Path(source).suffix.lower() == ".gridlab":
            raise GridlabError(
                "This is a workspace, not a world file. In Python, its world is "
                "gridlab.read_workspace(path).problem."
            )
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
    content: str | bytes, name: str = World.name, signs: SignMeanings | None = None
) -> Problem | UnclearMap:
    """Like `parse`, for a caller that can ask the user. `content` may be a picture's bytes."""
    if not isinstance(signs, Mapping | None):
        raise GridlabError(f'signs must be like {{"1": "wall"}}, not {signs!r:.40}.')
    if isinstance(content, bytes) and is_picture(content):
        return read_map(split_picture(content), name, signs or {})
    if not isinstance(content, str):
        raise GridlabError(f"Give the world as one text, a line a row, not {content!r:.40}.")
    if len(content) > MAX_FILE_BYTES:
        raise GridlabError(f"A world is text of at most {MAX_FILE_BYTES // MEGABYTE} MB.")
    text = content.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    drawn, legend = split_legend(text)
    read: Callable[[str, str], Problem]
    if sets_a_map(text):
        read = read_toml
    elif is_moving_ai(text):
        read = read_moving_ai
    elif is_table(text):
        read = read_table
    elif not lists_in(drawn) and is_toml(drawn):
        read = read_toml
    else:
        return read_map(sign_grid(split_rows(drawn, VOCABULARY)), name, signs or {}, legend)
    _refuse_signs(signs)
    return read(text, name)


def _refuse_signs(signs: SignMeanings | None) -> None:
    if signs:
        raise GridlabError("This world already says what its signs stand for. Give none.")


def problem_text(problem: Problem) -> str:
    """What `parse` reads back: TOML for a world, and CSV for a table."""
    return world_text(problem) if isinstance(problem, World) else table_text(problem)


def save(world: Problem, path: PathLike) -> None:
    """Write a world file or, to a name that ends in `.csv`, the table of its outcomes.

    If that fails, a file already at `path` is left as it was.
    """
    problem = checked_problem(world)
    with atomic_write(path) as temporary:
        as_table = temporary.suffix.lower() == ".csv" or not isinstance(problem, World)
        text = table_text(problem) if as_table else problem_text(problem)
        data = text.encode(sheet_encoding(text) if as_table else "utf-8", "replace")
        if len(data) > MAX_FILE_BYTES:
            remedy = "Make it smaller" if as_table else "Round the rewards, so more cells are alike"
            raise GridlabError(
                f"Cannot write {path}. It would take {len(data) / MEGABYTE:,.0f} MB, and Gridlab "
                f"opens {MAX_FILE_BYTES // MEGABYTE} MB at most. {remedy}."
            )
        temporary.write_bytes(data)
