"""`gridlab worlds`: the built-in ones, and any problem as a file, which harms no hand-made one."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from gridlab.app.cli.destinations import force_option, refusal_to_replace
from gridlab.app.cli.options import Options, together
from gridlab.app.cli.output import json_option, print_json, print_list
from gridlab.app.cli.world_options import CHANGES, change_options, read_problem
from gridlab.core.formats.notation import one_line
from gridlab.core.formats.tables.writing import table_text
from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.formats.worlds.files import (
    BUILTIN_NAMES,
    MAX_FILE_BYTES,
    load,
    parse,
    problem_text,
    save,
)
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import read_text
from gridlab.core.world.generators import GENERATORS, generate
from gridlab.core.world.world import World

world_output_options = together(
    click.option(
        "-o",
        "--output",
        metavar="FILE",
        help="Save it here, and do not print it. A name that ends in .csv gets the table.",
    ),
    click.option("--table", is_flag=True, help="Print the table of s, a, s_next, p, r."),
    force_option,
)


@click.command(short_help="List the built-in worlds, or write one out.")
@click.argument("source", metavar="[WORLD]", required=False)
@world_output_options
@json_option
@change_options
def worlds(as_json: bool, **options: Any) -> None:
    """List the built-in worlds and tables, or print WORLD as a file to start your own from.

    \b
    Examples:
      gridlab worlds
      gridlab worlds cliff --output my-cliff.toml
      gridlab worlds 4x3 --noise 0.1 --output 4x3.csv
      gridlab worlds maze.txt --sign 1=wall --sign 0=floor --output maze.toml
    """
    source, writes = options["source"], options["output"] is not None or options["table"]
    if (writes and as_json) or (not source and (writes or any(map(options.get, CHANGES)))):
        raise GridlabError("Write out one world, as in: gridlab worlds cliff --output my.toml")
    found = {source: read_problem(options)} if source else {n: load(n) for n in BUILTIN_NAMES}
    if as_json:
        print_json([_data(name, problem) for name, problem in found.items()])
    elif source:
        deliver_world(found[source], options)
    else:
        print_list([(f"{n:16}{_size(p):>6}", one_line(p.description)) for n, p in found.items()])


def _size(problem: Problem) -> str:
    return problem.size_text if isinstance(problem, World) else "table"


def _data(name: str, problem: Problem) -> dict[str, object]:
    size = {"states": problem.layout.size}
    if isinstance(problem, World):
        states = problem.layout.open_cells * problem.layout.situations.count
        size = {"width": problem.width, "height": problem.height, "states": min(states, 2**63 - 1)}
    return {"name": name, "title": problem.name, **size, "description": problem.description}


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
