"""What there is to say about the selected cell."""

from dataclasses import dataclass

import numpy as np

from gridlab.core.analysis.bellman import Equation, explain
from gridlab.core.learners.machinery.models.model import Transition
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.results import Solution
from gridlab.core.mdp.run import Run
from gridlab.core.planners.machinery.textbook import TextbookRun
from gridlab.core.support.arrays import Floats
from gridlab.core.world.cell import XY
from gridlab.core.world.situations import State
from gridlab.core.world.world import World


@dataclass(frozen=True)
class CellValues:
    utility: float
    arrows: int
    q: tuple[float, ...] | None
    chances: tuple[float, ...] | None


@dataclass(frozen=True)
class CellReport:
    at: XY
    own: CellValues
    """What the method says."""
    exact: CellValues | None
    equation: Equation | None
    """With the utilities of a planner that is still at work, and otherwise the exact ones."""
    sweeping: bool
    visits: int | None
    transitions: tuple[Transition, ...] | None


def report_on(
    at: XY | None, run: Run, exact: Solution | None, situation: int = 0
) -> CellReport | None:
    world = run.world
    if at is None or not world.contains(at):
        return None
    here = np.array([s := _state(world, at, situation)])
    name = world.layout.name(s)
    own = CellValues(
        float(run.utilities_at(here)[0]),
        int(run.arrows_at(here)[0]),
        _row(run.q_at(here), 0),
        _row(run.chances_at(here), 0),
    )
    truth = equation = None
    if exact:
        utilities, _, arrows, q, *_ = exact.by_state
        truth = CellValues(float(utilities[s]), int(arrows[s]), _row(q, s), None)
        equation = explain(world, name, utilities)
    sweeping = False
    if isinstance(run, TextbookRun) and (not run.verdict or run.verdict.status == "stopped"):
        sweeping, equation = True, explain(world, name, run.utilities_at, run.policy)
    transitions = run.transitions(name) if isinstance(run, LearnerRun) else None
    visits = run.visits_at(here)
    seen = None if visits is None else int(visits[0])
    return CellReport(at, own, truth, equation, sweeping, seen, transitions)


def _state(world: World, at: XY, situation: int) -> int:
    """A robot that stands on a coin or key has taken it."""
    (coins, keys, ghosts), cell = world.layout.situation(situation), world[at]
    coins, keys = coins + (at,) * (cell.coin is not None), (*keys, *filter(None, [cell.key]))
    return world.layout.state(State(*at, coins, keys, ghosts))


def _row(table: Floats | None, s: int) -> tuple[float, ...] | None:
    return None if table is None else tuple(table[s].tolist())
