"""Delivering a world: printed, or saved without harm to one that somebody has made by hand."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from gridlab.app.cli.destinations import force_option, refusal_to_replace
from gridlab.app.cli.options import F, Options, together
from gridlab.core.formats.tables.writing import table_text
from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.formats.worlds.files import MAX_FILE_BYTES, load, parse, problem_text, save
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import read_text
from gridlab.core.world.generators import GENERATORS, generate
from gridlab.core.world.world import World


def world_output_options() -> Callable[[F], F]:
    return together(
        click.option(
            "-o",
            "--output",
            metavar="FILE",
            help="Save it here, and do not print it. A name that ends in .csv gets the table.",
        ),
        click.option("--table", is_flag=True, help="Print the table of s, a, s_next, p, r."),
        force_option,
    )


def deliver_world(problem: Problem, options: Options) -> None:
    path = options["output"]
    in_csv = path is not None and path.lower().endswith(".csv")
    write = table_text if options["table"] or in_csv else problem_text
    if path is None:
        click.echo(write(problem), nl=False)
        return
    if options["table"] and not in_csv:
        raise GridlabError("End the name of a table's file with .csv.")
    if not options["force"] and Path(path).is_file() and not _loses_nothing(path, write(problem)):
        raise refusal_to_replace(path, "other work")
    save(problem, path)


def _loses_nothing(path: str, text: str) -> bool:
    """Whether the file is empty, or is to the letter what this or another command would write."""
    with suppress(GridlabError):
        old = read_text(path, MAX_FILE_BYTES)
        if old in ("", text):
            return True
        found = parse(old)
        return isinstance(found, World) and old in map(problem_text, _namesakes(found))
    return False


def _namesakes(world: World) -> list[World]:
    """The built-in or generated worlds from which `world` has its name."""
    found = [builtin for builtin in map(load, builtin_names()) if builtin.name == world.name]
    if named := re.fullmatch(r"(.+) \d+×\d+, seed (\d{1,19})", world.name):
        kinds = [kind for kind, generator in GENERATORS.items() if generator.title == named[1]]
        found += [generate(kind, world.width, world.height, int(named[2])) for kind in kinds]
    return found
