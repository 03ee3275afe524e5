"""The exact answers that a run is measured against, kept up to date in slices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gridlab.app.worker.overview import Overview, overview_of
from gridlab.core.analysis.score import Scorer, scorer_for
from gridlab.core.api import Pace
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.results import Solution
from gridlab.core.planners.auto import start_exact
from gridlab.core.support.work import Work
from gridlab.core.world.world import World

if TYPE_CHECKING:
    from gridlab.core.planners.auto import ExactRun

QUICK_STATES = 64 * 64
"""A world this small is solved and measured within a screen refresh."""
SCORED_STATES = 100_000
"""A score takes an exact evaluation, which on a larger world would hold the run up."""


class Reference:
    def __init__(self) -> None:
        self.solution: Solution[World] | None = None
        """None until it is the answer to the present question."""
        self.run: ExactRun | None = None
        self._question: tuple[World, PolicyLike | None, float] | None = None
        self._pace: Pace | None = None

    @property
    def world(self) -> World | None:
        return self._question[0] if self._question else None

    @property
    def pending(self) -> bool:
        return self._question is not None and self.solution is None

    def ask(self, world: World, policy: PolicyLike | None, tolerance: float) -> None:
        """Find the utilities of `policy`, or the best ones. Work on any other question stops."""
        if self._question is not None:
            old_world, old_policy, old_tolerance = self._question
            if old_world is world and old_policy is policy and old_tolerance == tolerance:
                return
        self._question, self._pace, self.solution = (world, policy, tolerance), None, None

    def drop(self) -> None:
        self._question = self.run = self.solution = None

    def work(self) -> None:
        if self._question is None or self.solution is not None:
            return
        world, policy, tolerance = self._question
        if self._pace is None or self.run is None:
            previous, self.run = self.run if policy is None else None, None
            self.run, self._pace = start_exact(world, previous, policy, tolerance), Pace()
        self._pace.slice(self.run.advance)
        if self.run.verdict is not None:
            self.solution = self.run.result()


class References:
    """The utilities come first, then the overview, and last the scorer if a run needs one."""

    def __init__(self) -> None:
        self.best = Reference()
        self.followed = Reference()
        """For a method that keeps to a policy, that policy's own utilities."""
        self.wants_scorer = False
        self._about: Solution[World] | None = None
        self._overview: Overview | None = None
        self._scorer: Scorer | None = None
        self._work: Work[None] | None = None

    @property
    def follows_policy(self) -> bool:
        return self.followed.world is not None

    @property
    def exact(self) -> Solution[World] | None:
        """What the method's utilities should come to."""
        return (self.followed if self.follows_policy else self.best).solution

    @property
    def overview(self) -> Overview | None:
        return self._overview if self._about is self.exact else None

    @property
    def scorer(self) -> Scorer | None:
        return self._scorer if self._about is self.exact else None

    @property
    def solving(self) -> bool:
        return self.best.pending or self.followed.pending

    @property
    def pending(self) -> bool:
        lacks_scorer = self.wants_scorer and not self.follows_policy and self.scorer is None
        return self.solving or (self.scorable and (self.overview is None or lacks_scorer))

    @property
    def scorable(self) -> bool:
        world = self.best.world
        return bool(world and state_count(world) <= SCORED_STATES and world.starts.size)

    @property
    def can_score(self) -> bool:
        return self.scorable and not self.pending

    @property
    def holds_up(self) -> bool:
        """Whether a run should wait a moment, so as to be measured from its first step."""
        return self.scorable and self.pending

    def work(self) -> None:
        if self.solving:
            (self.best if self.best.pending else self.followed).work()
        elif self.pending and (exact := self.exact):
            if self._about is not exact:
                self._about, self._overview, self._scorer, self._work = exact, None, None, None
            work, self._work = self._work or self._next_part(exact), None
            if next(work, None) is not None:
                self._work = work

    def _next_part(self, exact: Solution[World]) -> Work[None]:
        if self._overview is None:
            self._overview = yield from overview_of(exact, not self.follows_policy)
        else:
            self._scorer = yield from scorer_for(exact.world, exact)


def state_count(world: World) -> int:
    """Walls included, which is what time and memory go by."""
    return world.tiles.size * world.layout.situations.count
