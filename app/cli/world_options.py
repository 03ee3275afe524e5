"""The WORLD argument, which may also name a table, and the options that change it."""

from collections.abc import Callable
from typing import Any

import click

from gridlab.app.cli.destinations import check_destinations, force_option, keep_input
from gridlab.app.cli.options import F, Options, together
from gridlab.core.formats.maps.kinds import KINDS, parse_signs
from gridlab.core.formats.maps.reading import UnclearMap
from gridlab.core.formats.numbering import NUMBERINGS, checked_numbering
from gridlab.core.formats.workspaces.files import is_workspace, read_workspace
from gridlab.core.formats.worlds.files import BUILTIN_NAMES, load, try_load
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located
from gridlab.core.support.numbers import parse_number
from gridlab.core.support.settings import option_name
from gridlab.core.world.cell import XY, checked_pair
from gridlab.core.world.edits import GOAL_REWARD, Goal, mark_cells
from gridlab.core.world.world import RULES, World

CHANGES = (*RULES, "start", "goal", "signs")
"""The names under which the options of `change_options` arrive."""
WORLD_OPTIONS = ("source", *CHANGES, "numbering", "force")

_ALIASES = {"discount": ("--gamma",)}
_RULE_HELP = {
    "discount": ("NUMBER", "γ, from 0 to 1."),
    "noise": ("NUMBER", "The chance of not moving as meant, such as 0.2 or 2/3."),
    "slip": ("L,R,B,S", "Weights that share the noise among left, right, back and stay."),
    "living_reward": ("NUMBER", "The reward of a cell that has none of its own."),
    "bump_reward": ("NUMBER", "Added when a move hits a wall or the edge."),
    "reward_timing": ("state|entry", "Pay a cell's reward on leaving it, or on entering it."),
    "actions": ("LIST", "The robot's actions, such as king, king,stay or left,right."),
}


numbering_option = click.option(
    "--numbering",
    metavar="NAME",
    help="What bare numbers mean in policy and episode files, read or written: "
    f"{', '.join(NUMBERINGS)}, or the actions in order, such as up,down,left,right.",
)


def world_options() -> Callable[[F], F]:
    """The WORLD argument, which arrives as `source`, and the options that go with it."""
    return together(
        click.argument("source", metavar="WORLD"), change_options(), numbering_option, force_option
    )


def change_options() -> Callable[[F], F]:
    def signs(_context: object, _option: object, words: tuple[str, ...]) -> dict[str, str]:
        with located("--sign"):
            return parse_signs(words)

    return together(
        *(
            click.option(
                option_name(rule), *_ALIASES.get(rule, ()), rule, metavar=metavar, help=text
            )
            for rule, (metavar, text) in _RULE_HELP.items()
        ),
        click.option(
            "--start",
            metavar="X,Y|NAME",
            multiple=True,
            help="Start in this cell, where (1,1) is the bottom left, or in this state of a table. "
            "Repeatable.",
        ),
        click.option(
            "--goal",
            metavar="X,Y[,R]",
            multiple=True,
            help=f"Add a terminal with reward R, or {GOAL_REWARD:+g}. Repeatable.",
        ),
        click.option(
            "--sign",
            "signs",
            metavar="SIGN=KIND",
            multiple=True,
            callback=signs,
            help="What a sign of a map stands for, such as 1=wall or G=goal:10. KIND is one of: "
            f"{', '.join(KINDS)}. Repeatable.",
        ),
    )


def chosen_world(options: Options) -> Any:
    """The world or table of a command, whose files must be able to hold a result for it."""
    keep_input(options["source"], options)
    problem = read_problem(options)
    if isinstance(problem, World) and problem.layout.refusal:
        _advise_on_signs(options)
    check_destinations(options, problem)
    if options["numbering"] is not None:
        with located("--numbering"):
            checked_numbering(options["numbering"], problem)
    return problem


def _advise_on_signs(options: Options) -> None:
    """A map with too many states, such as Pac-Man's, can do with some signs as plain floor."""
    if not names_a_workspace(options["source"]):
        found = try_load(options["source"], options["signs"])
        if isinstance(found, UnclearMap):
            raise found


def names_a_workspace(source: str) -> bool:
    return source not in BUILTIN_NAMES and is_workspace(source)


def read_problem(options: Options) -> Problem:
    """As the options change it. From a workspace, only the problem is taken."""
    source = options["source"]
    if names_a_workspace(source):
        problem = read_workspace(source).problem
    else:
        problem = load(source, options["signs"])
    readers: dict[str, Callable[[str], object]] = {
        "slip": _numbers,
        "reward_timing": str,
        "actions": lambda text: text.lower().replace(",", " ").split(),
    }
    for rule in RULES:
        if (text := options[rule]) is not None:
            with located(option_name(rule)):
                _check_grid(rule in problem.rules)
                problem = problem.replace(**{rule: readers.get(rule, parse_number)(text)})
    if isinstance(problem, World):
        with located("--goal"):
            world = mark_cells(problem, [], [_goal(text) for text in options["goal"]])
        with located("--start"):
            return mark_cells(world, [parse_cell(text) for text in options["start"]], [])
    with located("--goal"):
        _check_grid(not options["goal"])
    with located("--start"):
        return problem.replace(starts=list(options["start"])) if options["start"] else problem


def _check_grid(applies: bool) -> None:
    if not applies:
        raise GridlabError(
            "This is for grids. A table takes --discount and --start; edit its rows."
        )


def parse_cell(text: str) -> XY:
    return _cell(_numbers(text))


def _numbers(text: str) -> tuple[float, ...]:
    return tuple(parse_number(part) for part in text.strip("()[] ").split(","))


def _cell(numbers: tuple[float, ...]) -> XY:
    if len(numbers) != 2:
        raise GridlabError("Write a cell as X,Y with no space, such as 4,3.")
    return checked_pair("the cell", numbers, -(10**9), 10**9)


def _goal(text: str) -> Goal:
    numbers = _numbers(text)
    return (
        (*_cell(numbers[:2]), numbers[2]) if len(numbers) == 3 else (*_cell(numbers), GOAL_REWARD)
    )
