"""How policies and states are spelt: as arrows on a map, and as words in a table."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.core.mdp.policy import Arrows, arrows_of
from gridlab.core.mdp.problem import Layout, Problem
from gridlab.core.mdp.results import Result
from gridlab.core.mdp.spelling import arrow_text, arrow_words
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Settings
from gridlab.core.world.cell import KEY_COLOURS
from gridlab.core.world.situations import Situation
from gridlab.core.world.world import World

EVALUATION = "policy-evaluation"

KIND_NAMES = ("floor", "start", "portal", "terminal", "cliff", "wall")
KIND_SIGNS = "...*C#"
"""What stands in for an arrow, by kind of cell."""
EITHER = " | "
"""Stands between the actions of a table, whose names can have spaces."""

_MOST_NAMED_COLUMNS = 256
_CELL = r"\( *(\d{1,9}) *, *(\d{1,9}) *\)"
_KEY = rf"({'|'.join(KEY_COLOURS)}) key"
SITUATION = rf"(?:(?:took(?: *{_CELL})+|{_KEY}|ghost *{_CELL})[, ]*)+"
"""What `situation_text` writes."""


@cache
def _every_choice(spell: Callable[..., str], actions: tuple[str, ...]) -> NDArray[np.object_]:
    return np.array([spell(arrows, actions) for arrows in range(1 << len(actions))], object)


def action_words(problem: Problem, states: Ints, arrows: Arrows) -> list[str]:
    """The names of the actions that are among each state's `arrows`."""
    if isinstance(problem, World):
        return list(_every_choice(arrow_words, problem.actions)[arrows])
    return [
        EITHER.join(name for a, name in enumerate(problem.layout.action_names(s)) if bits >> a & 1)
        for s, bits in zip(states.tolist(), arrows.tolist(), strict=True)
    ]


def arrow_cells(world: World, arrows: Arrows) -> list[list[str]]:
    """Each cell's arrows, or the sign of its kind where it has none."""
    texts = _every_choice(arrow_text, world.actions)[arrows]
    kinds = np.array([*KIND_SIGNS], object)[world.kinds]
    cells: list[list[str]] = np.where(arrows, texts, kinds).tolist()
    return cells


def action_columns(problem: Problem) -> tuple[str, ...]:
    """Titles for a value of each action: their names, unless states share hardly any of them."""
    names, most = problem.layout.actions, problem.mdp.n_actions
    few = len(names) <= max(most, _MOST_NAMED_COLUMNS)
    return names if few else tuple(f"#{a}" for a in range(most))


def column_actions(problem: Problem) -> Ints | None:
    """(states, columns): the number of each column's action, or -1. None if it is the column's."""
    layout = problem.layout
    if isinstance(problem, World) or action_columns(problem) != layout.actions:
        return None
    return np.stack([layout.action_numbers(name) for name in layout.actions], axis=1)


def in_columns(problem: Problem, by_action: Floats) -> Floats:
    """(states, actions) as (states, `action_columns`)."""
    if (numbers := column_actions(problem)) is None:
        return by_action
    return np.where(numbers < 0, np.nan, np.take_along_axis(by_action, numbers, axis=1))


def from_columns(problem: Problem, columns: Floats) -> Floats:
    """The reverse of `in_columns`."""
    if (numbers := column_actions(problem)) is None:
        return columns
    by_action = np.full((len(columns), problem.mdp.n_actions), np.nan)
    by_action[np.nonzero(numbers >= 0)[0], numbers[numbers >= 0]] = columns[numbers >= 0]
    return by_action


def situation_text(world: World, number: int) -> str:
    """Like `took (2,1), red key, ghost (3,3)`. Empty if there is nothing to tell."""
    return world.layout.show(number * world.layout.size).partition(" [")[2].removesuffix("]")


def read_situation(text: str) -> Situation:
    typed = text.strip(" []").lower()
    if typed and not re.fullmatch(SITUATION, typed):
        raise GridlabError(
            f"{text!r:.40} is not a situation. Write it like: took (2,1), red key, ghost (3,3)."
        )

    def cells(pattern: str) -> tuple[Any, ...]:
        found = " ".join(match[0] for match in re.finditer(pattern, typed))
        return tuple((int(x), int(y)) for x, y in re.findall(_CELL, found))

    keys = tuple(re.findall(_KEY, typed))
    return Situation(cells(rf"took(?: *{_CELL})+"), keys, cells(rf"ghost *{_CELL}"))


def situation_note(problem: Problem, number: int) -> str:
    """For the heading of a board, where there are several."""
    if not isinstance(problem, World) or problem.layout.situations.count == 1:
        return ""
    return f" [{situation_text(problem, number)}]" if number else " as an episode begins"


def shown_arrows(result: Result, situation: int = 0, ties: bool = True) -> Arrows:
    """For a board. Where every action has some chance, only the likeliest is shown."""
    problem, values = result.world, result.by_state
    here = slice(situation * problem.layout.size, None)
    layout: Layout = problem.layout
    if ties and values.chances is None:
        return layout.arrange(values.arrows[here])
    return arrows_of(layout.arrange(values.policy[here]), problem.mdp.n_actions)


def named_arrows(result: Result) -> Arrows:
    """By state, the actions that a file names: all of a given policy's, and otherwise one."""
    values = result.by_state
    if result.mixed and values.chances is None:
        return values.arrows
    return arrows_of(values.policy, result.world.mdp.n_actions)


def follows_policy(method: str, settings: Settings) -> bool:
    """Whether a run keeps to its `policy` setting. Policy iteration only begins from it."""
    return "policy" in settings and not method.endswith("policy-iteration")


def one_line(text: str) -> str:
    """A user's text with nothing in it that could break a line or steer a terminal."""
    if text.isprintable():
        return text
    return "".join(sign if sign.isprintable() else " " for sign in text)
