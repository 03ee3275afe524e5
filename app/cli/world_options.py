"""The WORLD argument, and the options that change the world."""

from collections.abc import Callable

import click

from gridlab.app.cli.destinations import check_destinations, force_option, keep_input
from gridlab.app.cli.options import F, Options, together
from gridlab.core.formats.worlds.files import load
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located
from gridlab.core.support.numbers import parse_number
from gridlab.core.support.settings import option_name
from gridlab.core.world.cell import XY, checked_pair
from gridlab.core.world.edits import GOAL_REWARD, Goal, mark_cells
from gridlab.core.world.world import RULES, World

WORLD_OPTIONS = ("source", *RULES, "start", "goal", "force")

_ALIASES = {"discount": ("--gamma", "discount")}
_RULE_HELP = {
    "discount": ("NUMBER", "γ, from 0 to 1."),
    "noise": ("NUMBER", "The chance of not moving as meant, such as 0.2 or 2/3."),
    "slip": ("L,R,B,S", "Weights that share the noise among left, right, back and stay."),
    "living_reward": ("NUMBER", "The reward of a cell that has none of its own."),
    "bump_reward": ("NUMBER", "Added when a move hits a wall or the edge."),
    "reward_timing": ("state|entry", "Pay a cell's reward on leaving it, or on entering it."),
}


def world_options() -> Callable[[F], F]:
    """The WORLD argument, which arrives as `source`, and the options that change the world."""
    return together(
        click.argument("source", metavar="WORLD"),
        *(
            click.option(option_name(rule), *_ALIASES.get(rule, ()), metavar=metavar, help=text)
            for rule, (metavar, text) in _RULE_HELP.items()
        ),
        click.option(
            "--start",
            metavar="X,Y",
            multiple=True,
            help="Start here, and not where the world says. (1,1) is the bottom left. Repeatable.",
        ),
        click.option(
            "--goal",
            metavar="X,Y[,R]",
            multiple=True,
            help=f"Add a terminal with reward R, or {GOAL_REWARD:+g}. Repeatable.",
        ),
        force_option,
    )


def chosen_world(options: Options) -> World:
    """The world of a command, whose files must be able to hold a result for it."""
    keep_input(options["source"], options)
    world = load(options["source"])
    check_destinations(options, world)
    readers: dict[str, Callable[[str], object]] = {"slip": _numbers, "reward_timing": str}
    for rule in RULES:
        if (text := options[rule]) is not None:
            with located(option_name(rule)):
                read = readers.get(rule, parse_number)
                world = world.replace(**{rule: read(text)})
    with located("--goal"):
        world = mark_cells(world, [], [_goal(text) for text in options["goal"]])
    with located("--start"):
        return mark_cells(world, [parse_cell(text) for text in options["start"]], [])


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
