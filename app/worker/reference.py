"""The exact answers that a run is measured against, kept up to date in slices."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gridlab.core.api import Pace
from gridlab.core.mdp.results import Solution
from gridlab.core.planners.auto import start_exact
from gridlab.core.world.legacy_policy import PolicyLike
from gridlab.core.world.world import World

if TYPE_CHECKING:
    from gridlab.core.planners.auto import ExactRun


class Reference:
    def __init__(self) -> None:
        self.solution: Solution | None = None
        """None until it is the answer to the present question."""
        self.run: ExactRun | None = None
        self._question: tuple[World, PolicyLike | None, float] | None = None
        self._pace: Pace | None = None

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
    def __init__(self) -> None:
        self.best = Reference()
        self.followed = Reference()
        """For a method that keeps to a policy, that policy's own utilities."""

    @property
    def pending(self) -> bool:
        return self.best.pending or self.followed.pending

    @property
    def exact(self) -> Solution | None:
        """What the method's utilities should come to."""
        return None if self.followed.pending else self.followed.solution or self.best.solution

    def work(self) -> None:
        (self.best if self.best.pending else self.followed).work()
