"""The options that name files to write. A mistake in one comes to light before the long run."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import click

from gridlab.app.cli.options import F, Options, parsed_option
from gridlab.core.formats.exports.latex import check_latex_size
from gridlab.core.formats.maps.reading import UnclearMap
from gridlab.core.formats.worlds.files import MAX_FILE_BYTES, SUFFIXES, try_load
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import check_writable, checked_suffix


class Destination(NamedTuple):
    kind: str
    """Empty if the user named none."""
    path: str


force_option = click.option(
    "--force", is_flag=True, help="Replace a file even if it holds work done by hand."
)


def refusal_to_replace(path: str, what: str) -> GridlabError:
    return GridlabError(f"{path} holds {what}. Choose another name, or add --force to replace it.")


def destination_option(
    name: str, kinds: Collection[str], formats: Collection[str], what: str
) -> Callable[[F], F]:
    """A repeatable `--name [KIND=]FILE`, whose files are checked before any work is done."""

    def read(text: str) -> Destination:
        named = re.fullmatch(r"([a-z]+)=(.*)", text) if kinds else None
        kind, path = named.groups() if named else ("", text)
        if kind and kind not in kinds:
            raise unknown("kind", kind, kinds)
        checked_suffix(path, formats)
        check_writable(path)
        return Destination(kind, path)

    choices = f" KIND is one of: {', '.join(kinds)}." if kinds else ""
    return parsed_option(
        f"--{name}",
        read=lambda texts: [*map(read, texts)],
        metavar="[KIND=]FILE" if kinds else "FILE",
        multiple=True,
        help=f"Save {what} as {', '.join(formats)}.{choices} Repeatable.",
    )


def check_destinations(options: Options, world: Problem) -> None:
    paths = destinations(options)
    uses = Counter(map(os.path.realpath, paths))
    for path in paths:
        if uses[os.path.realpath(path)] > 1:
            raise GridlabError(f"{path} would be written twice. Give each file its own name.")
        if path.lower().endswith(".tex"):
            check_latex_size(world)
        if not options["force"] and _holds_a_problem(path):
            raise refusal_to_replace(path, "a world or a table")


def _holds_a_problem(path: str) -> bool:
    """Maps and tables share their suffixes with exports, which are known by their recipe."""
    file = Path(path)
    try:
        if file.suffix.lower() not in SUFFIXES or file.stat().st_size > MAX_FILE_BYTES:
            return False
        if b'"command"' in file.read_bytes():
            return False
        found = try_load(file)
    except (OSError, GridlabError):
        return False
    # Any line of words could be a map whose signs are unclear.
    return not isinstance(found, UnclearMap) or len(found.map.grid.tiles) > 1


def keep_input(read: str, options: Options) -> None:
    """A map and plain-text arrows share a suffix, as do given episodes, policies and tables."""
    for written in destinations(options):
        if same_file(read, written):
            raise GridlabError(f"This command reads {written}. Save under another name.")


def same_file(path: str, other: str) -> bool:
    with suppress(OSError):
        return Path(path).samefile(other)
    return False


def destinations(options: Options) -> list[str]:
    names = "export", "plot", "board", "gif"
    return [wanted.path for name in names for wanted in options.get(name, ())]
