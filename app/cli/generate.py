"""`gridlab generate`: a new world."""

import re
from typing import Any

import click

from gridlab.app.cli.worlds import deliver_world, world_output_options
from gridlab.core.support.errors import GridlabError
from gridlab.core.world import generators


@click.command(short_help="Make a new world, such as a maze.")
@click.argument("kind", metavar="|".join(generators.GENERATORS))
@click.argument("size", metavar="WIDTHxHEIGHT")
@click.option("--seed", type=int, default=0, help="The same seed gives the same world.")
@world_output_options
def generate(kind: str, size: str, seed: int, **options: Any) -> None:
    """Make a world with a start and a goal that can be reached, and print its world file.

    \b
    Examples:
      gridlab generate maze 41x21
      gridlab generate dungeon 20x12 --output dungeon.toml
      gridlab generate rooms 512 --seed 7 --output rooms.toml
    """
    sides = re.fullmatch(r"(\d{1,9})(?:[xX×,](\d{1,9}))?", size)
    if not sides:
        raise GridlabError(f"{size!r:.40} is not a size. Write it like 40x30, or 40 for a square.")
    world = generators.generate(kind, int(sides[1]), int(sides[2] or sides[1]), seed)
    deliver_world(world, options)
