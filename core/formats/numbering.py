"""What bare numbers mean in a file from elsewhere, which the file itself does not say."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.world.cell import ACTIONS
from gridlab.core.world.world import World

ActionOrder = Sequence[str] | None
"""The names of actions 0, 1 and so on in a file, if that has been said."""


class Numbering(NamedTuple):
    actions: tuple[str, ...] | None
    """The name of action 0, 1, and so on. None for the problem's own order."""
    states: bool | None
    """Whether 12 is the state with that number, or else the cell (1,2). None if it is not said."""


NUMBERINGS = {
    "gridlab": Numbering(None, False),
    "frozen-lake": Numbering(("left", "down", "right", "up"), True),
    "states": Numbering(None, True),
}


def checked_numbering(name: object, problem: Problem) -> Numbering:
    """From one of `NUMBERINGS`, or from the actions in their order: "up,down,left,right"."""
    if not isinstance(name, str) or not (name in NUMBERINGS or "," in name):
        raise unknown("numbering", name, [*NUMBERINGS, "up,down,left,right"])
    numbering = NUMBERINGS.get(name) or Numbering(tuple(re.split(r" *, *", name.strip())), None)
    own = problem.layout.actions
    if numbering.actions and not isinstance(problem, World):
        raise GridlabError("A table's states and actions go by their names. Give no numbering.")
    if numbering.actions and sorted(numbering.actions) != sorted(own):
        raise GridlabError(
            f"A numbering must list each action of this world once: {','.join(own)}."
        )
    return numbering


def is_like_a_lake(problem: Problem) -> bool:
    """Whether numbers that come with it could well be FrozenLake's."""
    return (
        isinstance(problem, World)
        and (problem.reward_timing, problem.living_reward, problem.actions) == ("entry", 0, ACTIONS)
        and any(cell.terminal and cell.reward == 0 for cell in problem.palette)
    )


class UnclearNumbering(GridlabError):
    """A policy whose actions are numbers, in an order that it does not state."""


def unclear_numbering(problem: Problem) -> UnclearNumbering:
    return UnclearNumbering(
        f"Say how its actions are numbered. Add --numbering gridlab "
        f"({show_order(problem.layout.actions)}), --numbering frozen-lake "
        f"({show_order(NUMBERINGS['frozen-lake'].actions or ())}) or an order such as --numbering "
        "up,down,left,right. In Python, pass numbering=."
    )


def show_order(actions: tuple[str, ...]) -> str:
    return ", ".join(f"{a} {name}" for a, name in enumerate(actions))
