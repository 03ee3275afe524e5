"""The WORLD argument, which may also name a table, and the options that change it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from gridlab.app.cli.destinations import check_destinations, force_option, keep_input
from gridlab.app.cli.options import Options, together
from gridlab.core.formats.exports.recipe import file_word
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

CHANGES = (*RULES, "start", "goal", "sign")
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


change_options = together(
    *(
        click.option(option_name(rule), *_ALIASES.get(rule, ()), rule, metavar=metavar, help=text)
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
        metavar="SIGN=KIND",
        multiple=True,
        help="What a sign of a map stands for, such as 1=wall or G=goal:10. KIND is one of: "
        f"{', '.join(KINDS)}. Repeatable.",
    ),
)
world_options = together(
    click.argument("source", metavar="WORLD"), change_options, numbering_option, force_option
)


def chosen_world(options: Options) -> Any:
    """The world or table of a command, whose files must be able to hold a result for it."""
    keep_input(options["source"], options)
    problem = read_problem(options, to_run=True)
    check_destinations(options, problem)
    if options["numbering"] is not None:
        with located("--numbering"):
            checked_numbering(options["numbering"], problem)
    return problem


def names_a_workspace(source: str) -> bool:
    return source not in BUILTIN_NAMES and is_workspace(source)


def read_problem(options: Options, to_run: bool = False) -> Problem:
    """As the options change it. A map with too many states will do, unless it is `to_run`."""
    source = options["source"]
    with located("--sign"):
        signs = parse_signs(options["sign"])
    read = try_load if to_run else load
    problem = read_workspace(source).problem if names_a_workspace(source) else read(source, signs)
    if isinstance(problem, UnclearMap):
        raise problem
    for name in (*RULES, "goal", "start"):
        if options[name] not in (None, ()):
            with located(option_name(name)):
                problem = _changed(problem, name, options[name])
    return problem


def _changed(problem: Problem, name: str, given: Any) -> Problem:
    if name in problem.rules:
        return problem.replace(**{name: _RULE_READERS.get(name, parse_number)(given)})
    if isinstance(problem, World):
        marks = ([*map(parse_cell, given)], []) if name == "start" else ([], [*map(_goal, given)])
        return mark_cells(problem, *marks)
    if name != "start":
        raise GridlabError(
            "This is for grids. A table takes --discount and --start; edit its rows."
        )
    return problem.replace(starts=list(given))


def world_words(options: Options) -> tuple[str, ...]:
    """What names the world again, without reading it again. Nothing if it came down a pipe."""
    source = options["source"]
    words = [source if source in BUILTIN_NAMES else file_word(source)]
    for name in CHANGES:
        texts = [options[name]] if isinstance(options[name], str) else options[name] or ()
        words += [word for text in texts for word in (option_name(name), text)]
    return tuple(words) if source in BUILTIN_NAMES or Path(source).is_file() else ()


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
    *at, reward = numbers if len(numbers) == 3 else (*numbers, GOAL_REWARD)
    return *_cell(tuple(at)), reward


_RULE_READERS: dict[str, Callable[[str], object]] = {
    "slip": _numbers,
    "reward_timing": str,
    "actions": lambda text: text.lower().replace(",", " ").split(),
}
