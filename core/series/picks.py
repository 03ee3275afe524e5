"""The states whose utilities are plotted. A pick is a state's name, such as a cell's (x, y)."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from gridlab.core.mdp.problem import Layout, Problem
from gridlab.core.mdp.tables import ABSENT, CHOOSES, roles
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import DX, DY, TERMINAL, XY, show_cell
from gridlab.core.world.layout import GridLayout
from gridlab.core.world.world import World

Pick: TypeAlias = Any

USUAL_PICKS = 3


def checked_picks(problem: Problem, picks: Sequence[Pick]) -> tuple[Pick, ...]:
    layout = problem.layout
    states = {layout.state(pick): pick for pick in picks}
    for s in states:
        if roles(problem.mdp, np.array([s]))[0] == ABSENT:
            raise GridlabError(
                f"{pick_label(layout, s)} is a wall, a cliff or a locked door, and has no utility."
            )
    return tuple(states.values())


def pick_label(layout: Layout, s: int) -> str:
    """A legend need not say where the ghosts are as an episode begins."""
    on_first_board = isinstance(layout, GridLayout) and s < layout.size
    return show_cell(layout.name(s)[:2]) if on_first_board else layout.show(s)


def picks_title(layout: Layout, states: Iterable[int]) -> str:
    """A cell alone names a state of the first situation, whichever one the board is showing."""
    varies = isinstance(layout, GridLayout) and layout.situations.count > 1
    if varies and all(s < layout.size for s in states):
        return "Utility as an episode begins"
    return f"Utility of picked {layout.noun}s"


def usual_picks(problem: Problem) -> tuple[Pick, ...]:
    """Those of a table are a start, and the first other states that have a choice."""
    if isinstance(problem, World):
        return telling_cells(problem)
    choosing = np.flatnonzero(roles(problem.mdp) == CHOOSES)[:USUAL_PICKS]
    states = list(dict.fromkeys([*problem.mdp.starts[:1].tolist(), *choosing.tolist()]))
    return tuple(map(problem.layout.name, states[:USUAL_PICKS]))


def telling_cells(world: World) -> tuple[XY, ...]:
    """A start, and a neighbour of each of the first two terminals."""
    cells = [world.xy(s) for s in world.starts[:1]]
    if world.layout.situations.count > 1:
        return tuple(cells)  # the plots are of the first situation, which the robot soon leaves
    for s in np.flatnonzero(world.kinds == TERMINAL)[: USUAL_PICKS - 1]:
        x, y = world.xy(s)
        around = [at for a in (3, 2, 1, 0) if world.contains(at := (x + DX[a], y + DY[a]))]
        cells += [at for at in around if world[at].kind < TERMINAL and not world[at].has_item][:1]
    return tuple(dict.fromkeys(cells))
