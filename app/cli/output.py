"""Delivering a result: on standard output, and to the files that were asked for."""

import dataclasses
import os
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any, NamedTuple

import click

from gridlab.app.cli.destinations import wanted_option
from gridlab.app.cli.options import F, Options, together
from gridlab.app.cli.pictures import Pictures
from gridlab.app.cli.progress import progress
from gridlab.core.formats.notation import one_line
from gridlab.core.formats.policies.documents import json_pieces, result_fields
from gridlab.core.formats.policies.writing import POLICY_FORMATS, export_policy
from gridlab.core.formats.recipe import Recipe, file_word
from gridlab.core.formats.text import (
    DECIMALS,
    describe_world,
    grid_lines,
    q_lines,
    summary_lines,
    typable,
)
from gridlab.core.mdp.results import Result
from gridlab.core.support.settings import option_name
from gridlab.core.world.legacy_policy import NAMED_POLICIES

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print strict JSON, and nothing else."
)


def json_alone(options: Options) -> AbstractContextManager[object]:
    """For running a user's agent: what it prints must not end up inside the JSON."""
    return redirect_stdout(sys.stderr if options["as_json"] else sys.stdout)


def output_options() -> Callable[[F], F]:
    return together(
        json_option,
        click.option("--q", "show_q", is_flag=True, help="Print the Q-values too."),
        click.option(
            "--decimals",
            type=click.IntRange(0, 15),
            metavar="N",
            help="In the printed grids. JSON, CSV and NPZ have every digit.",
        ),
        wanted_option("export", (), POLICY_FORMATS, "the policy and its values"),
    )


def _recipe(result: Result, options: Options) -> Recipe:
    """The result's recipe, with the files that this command read."""
    recipe = Recipe.of(result, options["source"])
    files = {
        name: options[name]
        for name in ("policy", "given", "agent")
        if options.get(name) and not (name == "policy" and options[name] in NAMED_POLICIES)
    }
    words = [word for name, path in files.items() for word in (option_name(name), file_word(path))]
    return dataclasses.replace(recipe, options=tuple(words), obstacle="", signs=options["signs"])


class Extra(NamedTuple):
    """More that a command has to say: as lines for people, and as JSON fields for programs."""

    lines: Sequence[str]
    fields: Mapping[str, Any]


def deliver(result: Result, pictures: Pictures, options: Options, *extras: Extra) -> None:
    """Export and print `result`."""
    recipe = _recipe(result, options)
    with progress("Exporting"):
        for _, path in options["export"]:
            export_policy(result, path, recipe)
        pictures.save(result, recipe)
    if options["as_json"]:
        more = {name: value for extra in extras for name, value in extra.fields.items()}
        print_json(result_fields(result, recipe) | more)
        return
    decimals = DECIMALS if options["decimals"] is None else options["decimals"]
    print_lines([describe_world(result.world), ""])
    if in_colour():
        from gridlab.app.cli.terminal import show_grid  # a pipe need not wait for rich

        show_grid(result.world, result.utilities, result.arrows, decimals)
    else:
        print_lines(grid_lines(result, decimals))
    if options["show_q"]:
        none = f"{one_line(result.method)} keeps no Q-values."
        print_lines(["", *(q_lines(result, decimals) or [none])])
    print_lines(["", *summary_lines(result), *(line for extra in extras for line in extra.lines)])


def print_lines(lines: Sequence[str]) -> None:
    click.echo(typable("\n".join(lines)))


def in_colour() -> bool:
    return (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )


def print_json(document: object) -> None:
    sys.stdout.writelines(json_pieces(document))
    click.echo()


def print_list(entries: Sequence[tuple[str, str]]) -> None:
    """Names beside their descriptions, which are wrapped for a terminal and whole in a pipe."""
    width = shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else sys.maxsize
    formatter = click.HelpFormatter(width=width)
    if entries:
        formatter.write_dl(entries)
    click.echo(formatter.getvalue(), nl=False)
