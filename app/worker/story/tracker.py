"""Ties a run to its story: what has been told so far, the pace, and the reading of the gauge."""

import math
from dataclasses import replace

from gridlab.app.worker.clock import Clock, Throttle
from gridlab.app.worker.messages import RunFrame, Timeline
from gridlab.app.worker.reference import References
from gridlab.app.worker.story.auto_pace import AutoPace
from gridlab.app.worker.story.lookahead import Lookahead
from gridlab.app.worker.story.measuring import Measurement, Measurer, steps_of
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.series import RunHistory
from gridlab.core.support.work import complete

GROWTH = 0.6
"""With no story to go by, the automatic rate is this share of the steps so far."""
SLOWEST = 3.0
REST, REST_AT_FULL_SPEED = 6, 30
"""While a run plays, the gauge rests this many times as long as its last reading took. At full
speed the lookahead does too, and the story catches up at the next pause."""


class StoryTracker:
    """It has nothing to say until `begin`, and lasts until the world or the settings change."""

    def __init__(self, references: References, first_step: int = 0, changed: bool = False) -> None:
        """`changed` says that a run which had begun now has another world or other settings."""
        self.first_step, self._changed = first_step, changed
        self._references, self._measurer = references, Measurer(references)
        self._lookahead: Lookahead | None = None
        self._pace: AutoPace | None = None
        self._clock = Clock()
        self._furthest = first_step
        self._plotted = 0
        self._reading: Measurement | None = None
        self._gauging, self._looking = Throttle(), Throttle()

    def can_begin(self) -> bool:
        return self._lookahead is None and self._references.can_score

    def begin(self, run: LearnerRun | PlannerRun, ahead: bool) -> None:
        self._lookahead = Lookahead(run, self._measurer, ahead, self._changed)
        self._pace = AutoPace(self._lookahead, isinstance(run, PlannerRun))

    @property
    def pending(self) -> bool:
        """The lookahead must be well ahead to set the pace, and otherwise only not behind."""
        lookahead = self._lookahead
        if not (lookahead and lookahead.ahead and self._references.can_score):
            return False
        rested = self._looking.has_rested(REST_AT_FULL_SPEED * self._clock.full_speed)
        return self._clock.automatic or (lookahead.step < self._furthest and rested)

    def work(self) -> None:
        if self._lookahead:
            with self._looking:
                self._lookahead.work()

    def go_to(self, step: int) -> None:
        if self._pace:
            self._pace.go_to(step)

    def is_over(self, step: int) -> bool:
        end = self._lookahead.story.end if self._lookahead else None
        return end is not None and step >= end

    def pace(self, step: int, steps: float, clock: Clock) -> float:
        """How many of the `steps` that are due to take now. Also sets the clock's rate."""
        self._clock = clock
        if not clock.automatic:
            return steps
        if self._pace is None or self.is_over(step):
            clock.automatic_rate = max(SLOWEST, GROWTH * (step - self.first_step))
            return steps
        self._pace.spend(clock.elapsed)
        before, clock.automatic_rate = clock.automatic_rate, self._pace.rate_at(step)
        # `steps` was reckoned at the rate before, which may have been far higher.
        steps = math.ceil(steps * min(1.0, clock.automatic_rate / before))
        return min(steps, self._pace.steps_allowed(step))

    def follow(self, run: LearnerRun | PlannerRun, history: RunHistory) -> None:
        """Take note of how far the real run has got, and mark its events on the plots."""
        self._furthest = max(self._furthest, steps_of(run))
        if lookahead := self._lookahead:
            if self._references.can_score and not lookahead.ahead:
                lookahead.observe(run)
            events = lookahead.story.events_until(self._furthest)
            for event in events[max(self._plotted, 1) :]:
                history.add_milestone(event.moment, event.label, event.sentence)
            self._plotted = len(events)

    def fill(self, frame: RunFrame, run: LearnerRun | PlannerRun) -> RunFrame:
        step, progress = steps_of(run), frame.progress
        ends = self._lookahead is not None and step == self._lookahead.story.end
        rest = REST_AT_FULL_SPEED if self._clock.full_speed else REST
        if reading := self._read(run, rest if frame.playing and not ends else 0):
            progress = replace(progress, score=reading.score, seen=reading.seen)
        events = self._lookahead.story.events_until(self._furthest) if self._lookahead else ()
        learns = isinstance(run, LearnerRun)
        return replace(
            frame,
            progress=progress,
            route=reading.route if reading else None,
            timeline=Timeline(self.first_step, step, self._furthest, learns, events[1:]),
            finished=self.is_over(step),
            event=next((event for event in reversed(events) if event.step <= step), None),
        )

    def _read(self, run: LearnerRun | PlannerRun, rest: float) -> Measurement | None:
        """A new reading of the gauge, unless the last is for this step or still rests."""
        known = self._reading and self._reading.step == steps_of(run)
        if self._references.can_score and self._gauging.has_rested(rest) and not known:
            with self._gauging:
                self._reading = complete(self._measurer.measure(run))
        return self._reading
