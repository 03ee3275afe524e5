"""`gridlab [WORLD]`: open the window."""

import os
from pathlib import Path

import click

from gridlab.app.cli import COMMANDS
from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.support.errors import GridlabError, unknown


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1)
@click.option("--agent", type=click.Path(exists=True, dir_okay=False, path_type=Path))
def window(words: tuple[str, ...], agent: Path | None) -> int:
    world = words[0] if words else None
    if world is not None and world not in builtin_names() and not os.path.lexists(world):
        raise unknown("command, world or file", world, (*COMMANDS, *builtin_names()))
    if len(words) > 1:
        raise GridlabError(
            f"The window takes one world and --agent, but not {words[1]!r}. "
            "A command comes first, as in: gridlab solve 4x3 --noise 0"
        )
    from gridlab.app.window.launch import open_window  # loads Qt

    return open_window(world, agent)
