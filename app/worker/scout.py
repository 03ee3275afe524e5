"""A run is the same however it is sliced, so a copy sent ahead finds out its story in advance."""

import math
import time

from gridlab.app.worker.measuring import Measurer
from gridlab.app.worker.reference import state_count
from gridlab.app.worker.story import Story
from gridlab.core.api import Pace
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.planners.machinery.run import PlannerRun

SPACING, MEASURING_SECONDS = 0.08, 0.01
"""Measurements are this share of the steps apart, and further if one takes longer than this."""
WIDEST_SPACING = 0.4
STATES_A_STEP = 8
AMPLE_STEPS_A_STATE = 20_000
"""A learner that has not learned by then has levelled off."""
PATIENCE = 12.0
"""Seconds of work. After them the copy is dropped, and the story is told as the run goes."""
EPISODES_WATCHED = 50_000
"""Looking at how each episode ends is slow, so a later first arrival goes untold."""


class Scout:
    def __init__(
        self, run: LearnerRun | PlannerRun, measurer: Measurer, ahead: bool, changed: bool
    ) -> None:
        """`run` is a copy to send `ahead`, or else the real run, to `observe` as it goes."""
        self._measurer, self._pace, self._worked = measurer, Pace(), 0.0
        self._run = run if ahead else None
        first = measurer.measure(run)
        self.story = Story(first, isinstance(run, PlannerRun), changed)
        self.step = first.step
        """How far the story is known."""
        # A sweep changes every state and a learner's step only one, so fewer of those are measured.
        self._least_gap = 1 + isinstance(run, LearnerRun) * state_count(run.world) // STATES_A_STEP
        self._due = first.step + self._least_gap
        self._ample = first.step + AMPLE_STEPS_A_STATE * state_count(run.world)

    @property
    def ahead(self) -> bool:
        """Whether the copy is still at work."""
        return self._run is not None

    def work(self) -> None:
        """One slice."""
        began = time.thread_time()
        self._pace.slice(self._advance)
        self._worked += time.thread_time() - began
        if self.story.end is not None or self._worked > PATIENCE:
            self._run = None

    def observe(self, run: LearnerRun | PlannerRun) -> None:
        story, step = self.story, run.steps if isinstance(run, LearnerRun) else run.sweeps
        over = isinstance(run, PlannerRun) and run.verdict is not None
        if story.end is not None or (step <= self.step and not over):
            return
        self.step = step
        if story.awaits_arrival and isinstance(run, LearnerRun) and self._measurer.arrived(run):
            story.add_arrival(step, run.episodes)
        if step < self._due and not over:
            return
        began = time.thread_time()
        story.add(self._measurer.measure(run))
        slowness = max(1.0, (time.thread_time() - began) / MEASURING_SECONDS)
        gap = min(SPACING * slowness, WIDEST_SPACING) * (step - story.begins)
        self._due = step + max(math.ceil(gap), self._least_gap)
        if over:
            story.end_with_verdict()
        elif story.end is None and step >= self._ample and not story.still_improving:
            story.end_at_plateau()

    def _advance(self, budget: int) -> None:
        run, story, last = self._run, self.story, self.step + budget
        deadline = time.perf_counter() + MEASURING_SECONDS
        while run and self.step < last and story.end is None:
            steps = min(last, self._due) - self.step
            if isinstance(run, LearnerRun):
                story.awaits_arrival &= run.episodes < EPISODES_WATCHED
                run.advance(steps, 1 if story.awaits_arrival else None)
            else:
                run.advance(steps)
            self.observe(run)
            if time.perf_counter() > deadline:
                break
        if isinstance(run, LearnerRun):
            run.take_episodes()  # which nobody wants, and which would pile up
