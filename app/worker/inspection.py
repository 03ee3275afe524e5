"""What there is to say about the selected cell."""

from dataclasses import dataclass

import numpy as np

from gridlab.core.analysis.bellman import Equation, explain
from gridlab.core.learners.machinery.model import Transition
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.results import Solution
from gridlab.core.mdp.run import Run
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.world.cell import XY


@dataclass(frozen=True)
class Values:
    utility: float
    q: tuple[float, ...] | None
    arrows: int


@dataclass(frozen=True)
class CellReport:
    at: XY
    own: Values
    """What the method says."""
    exact: Values | None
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
    cell = np.array([world.index(at)])
    q, visits = run.q_at(cell), run.visits_at(cell)
    own = Values(
        float(run.utilities_at(cell)[0]),
        None if q is None else tuple(q[0].tolist()),
        int(run.arrows_at(cell)[0]),
    )
    truth = equation = None
    if exact:
        place = divmod(int(cell[0]), world.width)
        truth = Values(exact.utility(at), tuple(exact.q[place].tolist()), int(exact.arrows[place]))
    sweeping = isinstance(run, PlannerRun) and (not run.verdict or run.verdict.status == "stopped")
    if sweeping:
        equation = explain(world, at, run.utilities_at)
    elif exact:
        equation = explain(world, at, exact.utilities)
    transitions = run.transitions(at) if isinstance(run, LearnerRun) else None
    seen = None if visits is None else int(visits[0])
    return CellReport(at, own, truth, equation, sweeping, seen, transitions)
