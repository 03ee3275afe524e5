"""What every planner's run offers."""

from abc import abstractmethod

from gridlab.core.mdp.results import Solution, Verdict
from gridlab.core.mdp.run import Run
from gridlab.core.support.work import Work


class PlannerRun(Run):
    """A step is what a viewer would call one: a sweep, an evaluation or an improvement.

    For the exact solver, and for a planner's final check, it is a slice of a few milliseconds.
    """

    sweeps: int = 0
    """Visible steps taken so far."""
    residual: float | None = None
    """The largest change of a utility in the last step."""
    activity: str = ""
    """What the last step did, in a few words."""
    verdict: Verdict | None = None
    """Set when the run ends. After that, `advance` does nothing."""

    @abstractmethod
    def result(self) -> Solution: ...


def solution_of(run: PlannerRun) -> Work[Solution]:
    """Take `run` to its verdict, as part of some longer work."""
    run.advance(1)
    while run.verdict is None:
        yield run.activity
        run.advance(1)
    return run.result()
