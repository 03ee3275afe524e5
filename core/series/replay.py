"""Run a result's method again, to see what happened on the way."""

from collections.abc import Callable, Iterator, Sequence

from gridlab.core.api import Pace
from gridlab.core.formats.notation import EVALUATION
from gridlab.core.mdp.results import Result
from gridlab.core.planners.auto import AUTO
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.planners.policy_evaluation import is_exact
from gridlab.core.registry import PLANNERS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Settings

NO_SWEEPS = (
    "That picture shows the sweeps of a planner, and this run has none. "
    "Solve by value-iteration, or evaluate with a number of sweeps."
)


def step_name(method: str) -> str:
    """What a planner's progress is counted in."""
    return "sweep" if method in ("value-iteration", EVALUATION) else "step"


def has_sweeps(method: str) -> bool:
    """Whether it is a textbook planner, which can go a visible step at a time."""
    return method in PLANNERS and method != AUTO.name


def took_sweeps(method: str, settings: Settings) -> bool:
    """Whether a run did go that way, since policy evaluation may also be exact."""
    exact = method == EVALUATION and is_exact({"sweeps": None, **settings})
    return has_sweeps(method) and not exact


def sweeping_settings(result: Result) -> Settings:
    """Its settings, changed so that the planner sweeps on to its end."""
    by_sweeps = {"evaluation": "sweeps"} if result.method == EVALUATION else {}
    return {**result.settings, "sweeps": None, **by_sweeps}


def planner_at(
    result: Result | None, sweeps: Sequence[float], check: Callable[[], object]
) -> Iterator[tuple[float, PlannerRun]]:
    """The planner after each of `sweeps`, in order, even beyond where `result` was stopped.

    Those that it does not last until count as one, at its end.
    """
    if result is None or not has_sweeps(result.method):
        raise GridlabError(NO_SWEEPS)
    run, pace = PLANNERS[result.method].start(result.world, sweeping_settings(result)), Pace()
    for wanted in sweeps:
        while run.sweeps < wanted and run.verdict is None:
            check()
            pace.budget = int(min(pace.budget, wanted - run.sweeps))
            pace.slice(run.advance)
        yield wanted, run
        if run.verdict:
            return
