"""The commands that the worker takes, and when it works and makes frames."""

import math
import time
from contextlib import suppress
from dataclasses import replace

from gridlab.app.worker.activity import Activity, Exportable
from gridlab.app.worker.charts import ChartBuilder
from gridlab.app.worker.clock import Clock
from gridlab.app.worker.inspection import report_on
from gridlab.app.worker.learning import Learning
from gridlab.app.worker.messages import RunFrame, RunProgress, RunSetup, ViewRequest
from gridlab.app.worker.reference import QUICK_STATES, state_count
from gridlab.app.worker.run_cache import ResumedLearner, RunCache, workspace_of
from gridlab.app.worker.walker import Walker
from gridlab.core.api import SLICE_SECONDS
from gridlab.core.formats.workspaces.files import Workspace
from gridlab.core.mdp.policy import Policy
from gridlab.core.support.errors import GridlabError

READABLE_RATE = 4
"""Whoever chooses a pace this slow wants the arithmetic of each step."""


class Session:
    def __init__(self, setup: RunSetup) -> None:
        self.dirty = True
        """Whether a command has come since the last frame."""
        self._setup, self._watch = setup, ViewRequest()
        self._clock = Clock()
        self._run_cache = RunCache()
        self._references = self._run_cache.references
        self._chart_builder = ChartBuilder()
        self._failure = ""
        self._worked = self._narrating = False
        self._framed_at = 0.0

    # Commands.

    def set_up(self, setup: RunSetup) -> None:
        if setup.opened != self._setup.opened:
            self._clock.stop()
        self._setup, self._failure = setup, ""

    def look(self, watch: ViewRequest) -> None:
        self._watch = watch

    def play(self) -> None:
        self._failure = ""
        self._clock.start()
        self._narrating = True

    def episode(self) -> None:
        self._failure = ""
        self._clock.start(one_episode=True)
        self._narrating = False

    def pause(self) -> None:
        self._clock.stop()
        self._narrating = False
        if self._run_cache.activity:
            self._run_cache.activity.pause()

    def step(self) -> None:
        if self._clock.playing:
            self.pause()
        self._failure, self._narrating = "", False
        self._catch_up().play(1, Clock())

    def swap_reset(self, reset: object) -> None:
        self.pause()
        with suppress(GridlabError):  # a run that cannot go on can still be reset
            self._current()
        self._run_cache.swap_reset(reset)
        self._failure = ""

    def resume(self, learner: ResumedLearner | None) -> None:
        self.swap_reset(object())
        if learner:
            learning = Learning(self._setup, self._references, Walker(learner.run, learner.history))
            learning.obstacle = learner.obstacle
            self._run_cache.keep(learning)

    def saved_learner(self) -> Workspace | None:
        return workspace_of(self._run_cache.latest_learner(self._setup), self._setup)

    def seek(self, step: int) -> None:
        self.pause()
        self._current().seek(step)

    def drive(self, action: int) -> None:
        activity, best = self._catch_up(), self._references.best.solution
        if (driver := self._run_cache.driver) and best:
            driver.drive(action, best)
            if driver.learner and isinstance(activity, Learning):
                activity.obstacle = "The robot was driven by hand."
                activity.begin_again()

    def set_speed(self, steps_a_second: float | None) -> None:
        self._clock.speed = steps_a_second

    def stop_after(self, episodes: int) -> None:
        self._clock.stop_after = episodes

    def exportable(self) -> Exportable:
        return self._current().exportable()

    def exportable_and_frame(self) -> tuple[Exportable, RunFrame]:
        """The run and its charts at one and the same moment."""
        return self.exportable(), self._compose(0, urgent=True)

    def learned_policy(self) -> Policy:
        return self._run_cache.learned_policy()

    # The thread's loop.

    def seconds_to_wait(self) -> float | None:
        """How long the thread can sleep if no command comes; None for ever."""
        if self._failure:
            return None
        if self._pending:
            return 0.0
        waits = [self._clock.seconds_to_wait()] if self._clock.playing else []
        if self._worked:
            waits.append(
                max(0.0, self._framed_at + self._clock.frame_seconds - time.perf_counter())
            )
        return min(waits, default=None)

    def work(self) -> None:
        """Do what is due, for about a slice."""
        if self._failure:
            return
        deadline = time.perf_counter() + SLICE_SECONDS
        while self._run_cache.must_solve_first(self._setup):
            if time.perf_counter() > deadline:
                return
            self._references.best.work()
        activity, clock = self._current(), self._clock
        if self._pending:
            self._catch_up()
            self.dirty |= not self._pending and not clock.playing
        if clock.playing and not clock.seconds_to_wait():
            self._worked = True
            if not activity.play(clock.take_due(), clock):
                clock.stop()
                self.dirty = True
            self._catch_up()

    def frame_is_due(self) -> bool:
        waited = time.perf_counter() - self._framed_at >= self._clock.frame_seconds
        return self.dirty or (self._worked and waited)

    def frame(self, commands: int) -> RunFrame:
        urgent, self.dirty, self._worked = self.dirty, False, False
        self._framed_at = time.perf_counter()
        return self._compose(commands, urgent)

    def fail(self, message: str, commands: int) -> RunFrame:
        """Stop until the user does something, and keep what can still be shown."""
        self.pause()
        self._failure = message
        try:
            return self.frame(commands)
        except Exception:  # the fault may lie in what a frame is made from
            return RunFrame(self._setup, commands, playing=False, failure=message)

    def _compose(self, commands: int, urgent: bool) -> RunFrame:
        activity, watch, references = self._run_cache.activity, self._watch, self._references
        frame = RunFrame(self._setup, commands, self._clock.playing, failure=self._failure)
        if activity is None or activity.setup is not self._setup:
            return frame
        frame = replace(
            frame,
            best=references.best.solution,
            exact=references.exact,
            advice=references.overview.advice if references.overview else None,
            picks=references.overview.picks if references.overview else None,
            progress=RunProgress(rate=self._clock.rate),
            automatic=self._clock.automatic,
            narrating=self._narrating and (self._clock.speed or math.inf) > READABLE_RATE,
        )
        frame = activity.fill(frame)
        if driver := self._run_cache.driver:
            frame = driver.fill(frame)
        episodes = driver.walker.history if driver else activity.episodes
        frame = replace(
            frame, charts=self._chart_builder.draw(activity, episodes, frame, watch, urgent)
        )
        if run := activity.run:
            situation = frame.robot.situation if watch.situation is None else watch.situation
            if situation >= run.world.layout.situations.count:
                situation = 0  # it was chosen before an edit
            snapshot = run.snapshot(watch.view._replace(situation=situation))
            cell = report_on(watch.selected, run, frame.exact, situation)
            frame = replace(frame, snapshot=snapshot, cell=cell)
        return frame

    @property
    def _pending(self) -> bool:
        activity = self._run_cache.activity
        if activity is None or activity.setup is not self._setup:
            return True
        return self._references.pending or activity.pending

    def _catch_up(self) -> Activity:
        """Work for a slice at most on what is owed, whether or not the run is playing."""
        activity, deadline = self._current(), time.perf_counter() + SLICE_SECONDS
        world = self._setup.world
        while self._pending and time.perf_counter() < deadline:
            self._worked = True
            was_solving = self._references.solving
            self._references.work()
            if was_solving and not self._references.solving and state_count(world) > QUICK_STATES:
                self.dirty = True  # the numbers should not wait for the route
                break
            if activity.pending:
                activity.work()
        return activity

    def _current(self) -> Activity:
        return self._run_cache.take_up(self._setup)
