"""`gridlab worlds`: the built-in worlds and tables, and any problem as a file."""

from typing import Any

import click

from gridlab.app.cli.output import json_option, print_json, print_list
from gridlab.app.cli.world_options import CHANGES, change_options, read_problem
from gridlab.app.cli.world_output import deliver_world, world_output_options
from gridlab.core.formats.notation import one_line
from gridlab.core.formats.worlds.files import BUILTIN_NAMES, load
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

_EXAMPLES = """\b
Examples:
  gridlab worlds
  gridlab worlds cliff --output my-cliff.toml
  gridlab worlds 4x3 --noise 0.1 --output 4x3.csv
  gridlab worlds maze.txt --sign 1=wall --sign 0=floor --output maze.toml
"""


@click.command(epilog=_EXAMPLES, short_help="List the built-in worlds, or write one out.")
@click.argument("source", metavar="[WORLD]", required=False)
@world_output_options()
@json_option
@change_options()
def worlds(as_json: bool, **options: Any) -> None:
    """List the built-in worlds and tables, or print WORLD as a file to start your own from."""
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
