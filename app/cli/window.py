"""`gridlab [WORLD]`: open the window."""

import os
from pathlib import Path
from typing import Any

import click

from gridlab.app.cli import COMMANDS
from gridlab.app.cli.method_options import chosen_settings, setting_options, settings_of
from gridlab.app.cli.world_options import (
    CHANGES,
    change_options,
    names_a_workspace,
    numbering_option,
    read_problem,
)
from gridlab.core.formats.worlds.files import BUILTIN_NAMES, grid_only, try_load
from gridlab.core.mdp.table import Table
from gridlab.core.registry import METHODS, find_method
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.settings import option_name

_TABLE_SUFFIXES = (".csv", ".tsv")


@click.command()
@click.argument("words", nargs=-1)
@click.option("--agent", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--method")
@change_options
@numbering_option
@setting_options(METHODS.values())
def window(words: tuple[str, ...], agent: Path | None, **options: Any) -> int:
    source = options["source"] = words[0] if words else None
    if source is not None and source not in BUILTIN_NAMES and not os.path.lexists(source):
        raise unknown("command, world or file", source, (*COMMANDS, *BUILTIN_NAMES))
    if len(words) > 1:
        raise GridlabError(
            f"The window takes one world, but not {words[1]!r}. "
            "A command comes first, as in: gridlab solve 4x3 --noise 0"
        )
    setup = _setup(source, agent, options)
    from gridlab.app.window.launch import open_window  # loads Qt

    return open_window(source, agent, **setup)


def _setup(source: str | None, agent: Path | None, options: dict[str, Any]) -> dict[str, Any]:
    """What the options change. With none, a large world is left for the window to read."""
    changes = [name for name in CHANGES if options[name]]
    settings = [name for name in settings_of(METHODS.values()) if options[name] is not None]
    if not (changes or settings or options["method"]):
        _refuse_a_table(source)
        return {}
    if agent and (settings or options["method"]):
        raise GridlabError("Give --agent or a --method with its settings, not both.")
    if settings and not options["method"]:
        raise GridlabError(f"Say whose {option_name(settings[0])} it is, as in: --method sarsa")
    if source is None and (changes or "policy" in settings or "initial" in settings):
        raise GridlabError("Name the world that these options are for, as in: gridlab 4x3")
    if source and names_a_workspace(source):
        raise GridlabError("A workspace has its own world, method and settings. Give no options.")
    world = grid_only(read_problem(options), source) if source else None
    setup: dict[str, Any] = {"world": world if changes else None}
    if options["method"]:
        method = find_method(options["method"])
        given = chosen_settings(method, METHODS.values(), options, world)
        checked = method.checked(given)
        setup |= {"method": method.name, "settings": {name: checked[name] for name in given}}
    return setup


def _refuse_a_table(source: str | None) -> None:
    """The window would say so too, but only after opening, and never where there is no display."""
    likely = source and (source in BUILTIN_NAMES or source.lower().endswith(_TABLE_SUFFIXES))
    if source and likely and isinstance(found := try_load(source), Table):
        grid_only(found, source)
