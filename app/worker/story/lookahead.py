"""A run is the same however it is sliced, so a copy sent ahead finds out its story in advance."""

import math
import time
from contextlib import suppress

from gridlab.app.worker.reference import state_count
from gridlab.app.worker.story.events import Story
from gridlab.app.worker.story.measuring import Measurer, steps_of
from gridlab.core.api import SLICE_SECONDS, Pace
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.work import Work, complete

SPACING, WIDEST_SPACING = 0.08, 0.5
"""Measurements are this share of the steps apart: further if one takes more than a slice."""
STATES_A_STEP = 8
"""A learner's step changes one state, so measurements are a step apart for each so many."""
AMPLE_STEPS_A_STATE = 20_000
"""A learner that has not learned by then, and is not improving, has levelled off."""
PATIENCE = 15.0
"""Seconds of work. After them the copy is dropped, and the story is told as the run goes."""
EPISODES_WATCHED = 50_000
"""Looking at how each episode ends is slow, so a later first arrival goes untold."""


class Lookahead:
    def __init__(
        self, run: LearnerRun | PlannerRun, measurer: Measurer, ahead: bool, changed: bool
    ) -> None:
        """`run` is a copy to send `ahead`, or else the real run, to `observe` as it goes."""
        self._measurer, self._worked = measurer, 0.0
        self._exploring = self._explore(run) if ahead else None
        self.story = Story(complete(measurer.measure(run)), isinstance(run, PlannerRun), changed)
        self.step = steps_of(run)
        """How far the story is known."""
        states = state_count(run.world)
        self._least_gap = 1 + isinstance(run, LearnerRun) * states // STATES_A_STEP
        self._due = self.step + self._least_gap
        self._ample = self.step + AMPLE_STEPS_A_STATE * states

    @property
    def ahead(self) -> bool:
        """Whether the copy is still at work."""
        return self._exploring is not None

    def work(self) -> None:
        """One slice."""
        began, deadline = time.thread_time(), time.perf_counter() + SLICE_SECONDS
        while self._exploring and time.perf_counter() < deadline:
            # If the copy fails, the real run will say so when it gets there.
            exploring, self._exploring = self._exploring, None
            with suppress(GridlabError):
                if next(exploring, None) is not None and self._worked < PATIENCE:
                    self._exploring = exploring
        self._worked += time.thread_time() - began

    def observe(self, run: LearnerRun | PlannerRun) -> None:
        if self.story.end is None and steps_of(run) > self.step:
            complete(self._observe(run))

    def _explore(self, run: LearnerRun | PlannerRun) -> Work[None]:
        pace, story = Pace(), self.story

        def advance(budget: int) -> None:
            before, steps = steps_of(run), min(budget, self._due - self.step)
            if isinstance(run, LearnerRun):
                story.awaits_arrival &= run.episodes < EPISODES_WATCHED
                run.advance(steps, 1 if story.awaits_arrival else None)
                run.take_episodes()  # which nobody wants, and which would pile up
            else:
                run.advance(steps)
            # A slice that was cut short says nothing of how long a full one would take.
            pace.budget = max(steps_of(run) - before, 1)

        while story.end is None:
            pace.slice(advance)
            yield from self._observe(run)
            yield "running ahead"

    def _observe(self, run: LearnerRun | PlannerRun) -> Work[None]:
        story, step = self.story, steps_of(run)
        over = isinstance(run, PlannerRun) and run.verdict is not None
        if story.awaits_arrival and isinstance(run, LearnerRun) and self._measurer.arrived(run):
            story.add_arrival(step, run.episodes)
        if step >= self._due or over:
            began = time.thread_time()
            story.add((yield from self._measurer.measure(run)))
            slowness = max(1.0, (time.thread_time() - began) / SLICE_SECONDS)
            gap = min(SPACING * slowness, WIDEST_SPACING) * (step - story.begins)
            self._due = step + max(math.ceil(gap), self._least_gap)
            if over:
                story.end_with_verdict()
            elif story.end is None and step >= self._ample and not story.still_improving:
                story.end_at_plateau()
        self.step = step
