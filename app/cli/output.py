"""Delivering a result: on standard output, and to the files that were asked for."""

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import click

from gridlab.app.cli.destinations import destination_option
from gridlab.app.cli.options import Options, together
from gridlab.app.cli.pictures import Pictures
from gridlab.app.cli.progress import progress
from gridlab.app.cli.world_options import world_words
from gridlab.core.formats.display.description import (
    describe_world,
    summary_lines,
    typable,
    value_titles,
)
from gridlab.core.formats.display.text import DECIMALS, q_lines, value_lines
from gridlab.core.formats.exports.files import POLICY_FORMATS, export_policy
from gridlab.core.formats.exports.json_and_npz import json_pieces, result_fields
from gridlab.core.formats.exports.recipe import Recipe, file_word
from gridlab.core.formats.notation import one_line, read_situation, shown_arrows, situation_note
from gridlab.core.formats.numbering import checked_numbering
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Result
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located
from gridlab.core.support.settings import option_name
from gridlab.core.world.world import World

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print strict JSON, and nothing else."
)


output_options = together(
    json_option,
    click.option("--q", "show_q", is_flag=True, help="Print the Q-values too."),
    click.option(
        "--decimals",
        type=click.IntRange(0, 15),
        metavar="N",
        help="In the printed grids. JSON, CSV and NPZ have every digit.",
    ),
    click.option(
        "--situation",
        metavar="TEXT",
        help='Print the board as it is later in an episode, such as "red key, took (2,1)".',
    ),
    destination_option("export", (), POLICY_FORMATS, "the policy and its values"),
)


def recipe_of(result: Result, options: Options) -> Recipe:
    """The result's recipe, with the files that this command read."""
    read = [n for n in ("policy", "initial") if not isinstance(result.settings.get(n), str | float)]
    files = {name: options[name] for name in (*read, "given", "agent") if options.get(name)}
    words = [word for name, path in files.items() for word in (option_name(name), file_word(path))]
    words += ["--numbering", options["numbering"]] * bool(options["numbering"])
    recipe = Recipe.of(result, options["source"])
    return replace(recipe, options=tuple(words), obstacle="", arguments=world_words(options))


def chosen_situation(problem: Problem, options: Options) -> int:
    """The number of the situation to print."""
    if not options["situation"]:
        return 0
    with located("--situation"):
        if not isinstance(problem, World):
            raise GridlabError("A table is printed whole. Leave this out.")
        return problem.layout.situation_number(read_situation(options["situation"]))


class Extra(NamedTuple):
    """More that a command has to say: as lines for people, and as JSON fields for programs."""

    lines: Sequence[str]
    fields: Mapping[str, Any]


def deliver(
    result: Result,
    pictures: Pictures | None,
    options: Options,
    *extras: Extra,
    recipe: Recipe | None = None,
) -> None:
    """Export and print `result`. With no `pictures`, no file is written."""
    recipe, numbering = recipe or recipe_of(result, options), options["numbering"] or "gridlab"
    if pictures:
        with progress("Exporting"):
            for _, path in options["export"]:
                export_policy(result, path, recipe, numbering=numbering)
            pictures.save(result, recipe)
    if options["as_json"]:
        more = {name: value for extra in extras for name, value in extra.fields.items()}
        order = checked_numbering(numbering, result.world).actions
        print_json(result_fields(result, recipe, order) | more)
        return
    decimals = DECIMALS if options["decimals"] is None else options["decimals"]
    situation = chosen_situation(result.world, options)
    print_lines([describe_world(result.world), ""])
    _print_values(result, situation, decimals)
    if options["show_q"]:
        none = f"{one_line(result.method)} keeps no Q-values."
        print_lines(["", *(q_lines(result, situation, decimals) or [none])])
    print_lines(["", *summary_lines(result), *(line for extra in extras for line in extra.lines)])


def _print_values(result: Result, situation: int, decimals: int) -> None:
    world = result.world
    if not (isinstance(world, World) and in_colour()):
        print_lines(value_lines(result, situation, decimals))
        return
    from gridlab.app.cli.terminal import show_grid  # a pipe need not wait for rich

    if (title := value_titles(result)[0] + situation_note(world, situation)) != "Utilities":
        print_lines([title])
    utilities, arrows = result.snapshot(situation).utilities, shown_arrows(result, situation)
    show_grid(world, utilities, arrows, decimals, situation)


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
