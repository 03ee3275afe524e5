"""Delivering a world: printed, or saved without harm to one that somebody has made by hand."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from gridlab.app.cli.destinations import force_option, refusal_to_replace
from gridlab.app.cli.options import F, Options, together
from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.formats.worlds.files import MAX_FILE_BYTES, load, parse, save, world_text
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import read_text
from gridlab.core.world.generators import GENERATORS, generate
from gridlab.core.world.world import World


def world_output_options() -> Callable[[F], F]:
    return together(
        click.option("-o", "--output", metavar="FILE", help="Save it here, and do not print it."),
        force_option,
    )


def deliver_world(world: World, options: Options) -> None:
    text, path = world_text(world), options["output"]
    if path is None:
        click.echo(text, nl=False)
        return
    if not options["force"] and Path(path).is_file() and not _loses_nothing(path, text):
        raise refusal_to_replace(path, "other work")
    save(world, path)


def _loses_nothing(path: str, text: str) -> bool:
    """Whether the file is empty, or is to the letter what this or another command would write."""
    with suppress(GridlabError):
        old = read_text(path, MAX_FILE_BYTES)
        return old in ("", text) or old in map(world_text, _namesakes(parse(old)))
    return False


def _namesakes(world: World) -> list[World]:
    """The built-in or generated worlds from which `world` has its name."""
    found = [builtin for builtin in map(load, builtin_names()) if builtin.name == world.name]
    if named := re.fullmatch(r"(.+) \d+×\d+, seed (\d{1,19})", world.name):
        kinds = [kind for kind, generator in GENERATORS.items() if generator.title == named[1]]
        found += [generate(kind, world.width, world.height, int(named[2])) for kind in kinds]
    return found
