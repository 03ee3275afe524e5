"""A learner at work, on its own experience or on given rows, and measured as it goes."""

import time
from dataclasses import replace

from gridlab.app.worker.activity import Activity, Exportable
from gridlab.app.worker.clock import Clock
from gridlab.app.worker.messages import RunFrame, RunProgress, RunSetup, Watch
from gridlab.app.worker.reference import References
from gridlab.app.worker.walker import Walker, move_seconds
from gridlab.core.analysis.quality import largest_error, policy_loss
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.results import Solution
from gridlab.core.mdp.snapshot import WHOLE
from gridlab.core.series import Chart, RunHistory
from gridlab.core.world.legacy_policy import Policy, first_actions

LOSS_CELLS = 64 * 64
"""Policy loss takes an exact evaluation, which on a larger world would hold the learner up."""
MEASURING_SHARE, MEASURING_CREDIT = 0.015, 0.1
"""The share of the time that measuring may take, and the seconds that it can save up."""
ROWS_AT_ONCE = 100


class Learning(Activity):
    def __init__(self, setup: RunSetup, references: References) -> None:
        super().__init__(setup, references)
        run = setup.method.start(setup.world, setup.settings)
        assert isinstance(run, LearnerRun)
        self.walker = Walker(run)
        self.obstacle = ""
        self._error: float | None = None
        self._loss: tuple[Solution | None, bytes, float] = None, b"", 0.0
        self._measured: tuple[int, Solution] | None = None
        self._credit, self._credited_at = MEASURING_CREDIT, time.perf_counter()
        self._sample()

    @property
    def run(self) -> LearnerRun:
        return self.walker.run

    @property
    def episodes(self) -> RunHistory:
        return self.walker.history

    @property
    def followed(self) -> Policy | None:
        return self.run.followed

    def adapt(self, setup: RunSetup) -> bool:
        run, old = self.run, self.setup
        retuned = setup.settings is not old.settings
        if setup.given is not old.given:
            return False
        if retuned or setup.world is not old.world:
            edited = not setup.world.same_problem(old.world)
            if not run.steps or (edited and setup.given):
                return False
            if retuned and not run.retune(setup.settings):
                return False
            self.walker.change_world(setup.world)
            if edited or retuned:
                self.obstacle = f"The {'world' if edited else 'method'} was changed midway."
                self._error = None
        self.setup = setup
        return True

    def play(self, steps: float, clock: Clock) -> bool:
        rows, run = self.setup.given, self.run
        if rows is None:
            return self.walker.walk(steps, clock, self._sample)
        for row in rows[run.steps : run.steps + int(min(steps, ROWS_AT_ONCE))]:
            if self.walker.show((run.feed(row),), move_seconds(clock.rate)):
                self._sample()
                if clock.one_episode:
                    return False
        return run.steps < len(rows)

    def _sample(self, insist: bool = False) -> None:
        run, now = self.run, time.perf_counter()
        self.episodes.sample(run.moment, run)
        earned = MEASURING_SHARE * (now - self._credited_at)
        self._credit, self._credited_at = min(self._credit + earned, MEASURING_CREDIT), now
        if (insist or self._credit > 0) and self._measured != (run.steps, self._references.exact):
            self._measure()
            self._credit = max(self._credit - (time.perf_counter() - now), -MEASURING_CREDIT)

    def _measure(self) -> None:
        run, best, exact = self.run, self._references.best.solution, self._references.exact
        if best is None or exact is None or exact.world is not run.world:
            return
        self._measured, cells = (run.steps, exact), WHOLE.cells(run.world)
        self._error, loss = largest_error(run.utilities_at(cells), exact.utilities), None
        if run.followed is None and cells.size <= LOSS_CELLS:
            policy = first_actions(run.arrows_at(cells))
            if self._loss[:2] != (best, policy.tobytes()):
                self._loss = best, policy.tobytes(), policy_loss(run.world, policy, best)
            loss = self._loss[2]
        self.episodes.add_error(run.moment, self._error, loss)

    def fill(self, frame: RunFrame) -> RunFrame:
        run = self.run
        path = self.walker.path(frame.playing)
        if not frame.playing:
            self._sample(insist=run.world.tiles.size <= LOSS_CELLS)
        current = frame.playing or self._measured == (run.steps, frame.exact)
        error = self._error if current else None
        progress = RunProgress(episodes=run.episodes, steps=run.steps, error=error)
        # Arithmetic that changes many times a second cannot be read.
        readable = not frame.playing or (len(path.moves) == 1 and path.seconds > 0.2)
        update = run.last_update if readable else None
        return replace(frame, robot=path, progress=progress, notice=run.notice, update=update)

    def utility_chart(self, watch: Watch) -> Chart:
        return self.episodes.utility_chart(watch.picks, self._references.exact)

    def error_chart(self) -> Chart:
        return self.episodes.error_chart()

    def exportable(self) -> Exportable:
        return Exportable(self.run.result(), self.obstacle)
