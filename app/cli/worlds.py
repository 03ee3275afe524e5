"""`gridlab worlds`: the built-in worlds."""

import click

from gridlab.app.cli.output import json_option, print_json, print_list
from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.formats.worlds.files import load, world_text

_EXAMPLES = """\b
Examples:
  gridlab worlds
  gridlab worlds cliff > my-cliff.toml
"""


@click.command(epilog=_EXAMPLES, short_help="List the built-in worlds.")
@click.argument("source", metavar="[WORLD]", required=False)
@json_option
def worlds(source: str | None, as_json: bool) -> None:
    """List the built-in worlds, or print WORLD as a world file to start your own from."""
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
        click.echo(world_text(found[source]), nl=False)
    else:
        print_list([(f"{name:16}{w.size_text:>6}", w.description) for name, w in found.items()])
