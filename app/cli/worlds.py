"""`gridlab worlds`: the built-in worlds."""

from typing import Any

import click

from gridlab.app.cli.output import json_option, print_json, print_list
from gridlab.app.cli.world_output import deliver_world, world_output_options
from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.formats.worlds.files import load
from gridlab.core.support.errors import GridlabError

_EXAMPLES = """\b
Examples:
  gridlab worlds
  gridlab worlds cliff --output my-cliff.toml
"""


@click.command(epilog=_EXAMPLES, short_help="List the built-in worlds.")
@click.argument("source", metavar="[WORLD]", required=False)
@world_output_options()
@json_option
def worlds(source: str | None, as_json: bool, **options: Any) -> None:
    """List the built-in worlds, or print WORLD as a world file to start your own from."""
    if options["output"] is not None and (as_json or not source):
        raise GridlabError("--output saves one world, as in: gridlab worlds cliff --output my.toml")
    found = {name: load(name) for name in ([source] if source else builtin_names())}
    if as_json:
        print_json(
            [
                {
                    "name": name,
                    "title": world.name,
                    "width": world.width,
                    "height": world.height,
                    "description": world.description,
                }
                for name, world in found.items()
            ]
        )
    elif source:
        deliver_world(found[source], options)
    else:
        print_list([(f"{name:16}{w.size_text:>6}", w.description) for name, w in found.items()])
