"""A learner at work, on its own experience or on given rows, and measured as it goes."""

from dataclasses import replace

import numpy as np

from gridlab.app.worker.activity import Activity, Exportable
from gridlab.app.worker.clock import Clock, Throttle
from gridlab.app.worker.messages import RunFrame, RunSetup, ViewRequest
from gridlab.app.worker.reference import QUICK_STATES, References
from gridlab.app.worker.run_copies import RunCopies
from gridlab.app.worker.story.measuring import same_arrows
from gridlab.app.worker.story.tracker import StoryTracker
from gridlab.app.worker.walker import ClosingWalk, Walker, move_seconds
from gridlab.core.analysis.quality import largest_error, policy_loss
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.policy import Policy
from gridlab.core.mdp.results import Solution
from gridlab.core.series import Chart, RunHistory
from gridlab.core.support.settings import Settings
from gridlab.core.world.world import World

ROWS_AT_ONCE = 100
ROWS_A_SECOND = 1.0
"""The automatic pace for given rows, at which their arithmetic can be read."""
READABLE_SECONDS = 0.2
"""Arithmetic that changes more often cannot be read."""
COPYING_REST = 30
"""The next copy of the run waits this many times as long as the last took."""


class Learning(Activity):
    """Dragging back plays a saved copy again. The learner itself waits where it has got to."""

    def __init__(
        self, setup: RunSetup, references: References, walker: Walker | None = None
    ) -> None:
        super().__init__(setup, references)
        if walker is None:
            solved = {"policy": best} if (best := self._best_for(setup)) else {}
            run = setup.method.start(setup.world, {**setup.settings, **solved})
            assert isinstance(run, LearnerRun)
            run.settings = setup.settings  # where the policy is still called "best"
            walker = Walker(run)
        self.walker = walker
        self.obstacle, self._copying = "", Throttle()
        self._error_at: tuple[int, int] | None = None
        self._last_loss: tuple[Policy, Solution[World], float] | None = None
        self.begin_again(changed=False)
        self._sample()

    def begin_again(self, changed: bool = True) -> None:
        """From here on the run is not what its past would have led to, so a new story begins."""
        self._tracker = StoryTracker(self._references, self.walker.run.steps, changed)
        self._copies: RunCopies | None = None
        self._past: Walker | None = None
        self._sought = 0
        self._closing: ClosingWalk | None = None
        self._telling = False
        """Whether the story was being played when last seen. A plateau's end is found late."""

    @property
    def run(self) -> LearnerRun:
        return (self._past or self.walker).run

    @property
    def episodes(self) -> RunHistory:
        return self.walker.history

    @property
    def followed(self) -> Policy | None:
        return self.run.followed

    @property
    def has_learned(self) -> bool:
        """Anything of its own, which given rows could not teach it again at once."""
        return bool(self.walker.run.steps) and self.setup.given is None

    @property
    def nbytes(self) -> int:
        return self.walker.run.nbytes * (1 + len(self._copies or ()))

    @property
    def _seeking(self) -> bool:
        return self._past is not None and self._past.run.steps < self._sought

    @property
    def pending(self) -> bool:
        return self._seeking or self._tracker.pending

    def work(self) -> None:
        if self._past and self._seeking:
            self._past.skip(self._sought - self._past.run.steps)
        else:
            self._tracker.work()
            self._follow()

    def pause(self) -> None:
        self._closing, self._sought, self._telling = None, 0, False

    def adapt(self, setup: RunSetup) -> bool:
        run, old = self.walker.run, self.setup
        retuned = not _same(setup.settings, old.settings)
        # With other actions nothing that it knows would carry over.
        if setup.given is not old.given or setup.world.actions != old.world.actions:
            return False
        if retuned or setup.world is not old.world:
            edited = not setup.world.same_problem(old.world)
            if not run.steps or (edited and setup.given):
                return False
            if retuned and not run.retune(setup.settings):
                return False
            self.walker.change_world(setup.world, self._best_for(setup))
            self._past = None
            if edited or retuned:
                self.begin_again()
                self.obstacle = f"The {'world' if edited else 'method'} was changed midway."
        elif setup.driving == "teaching":
            self._past = None
        self.setup = setup
        return True

    def seek(self, step: int) -> None:
        if self._copies is None:
            return
        nearest, past = self._copies.latest_until(step), self._past
        if step >= self.walker.run.steps:
            self._past = None
        elif past is None or not nearest.steps <= past.run.steps <= step:
            self._past = Walker(nearest.copy())
            self._past.run.change_world(self.setup.world)  # which may have another name by now
        self._sought = step
        self._tracker.go_to(step)

    def play(self, steps: float, clock: Clock) -> bool:
        if self.setup.given is not None:
            return self._feed(steps, clock)
        if self._closing and self._closing.under_way and clock.automatic:
            clock.automatic_rate = self._closing.rate
            return self._closing.goes_on() or bool(clock.stop_after)
        self._closing, tracker = None, self._tracker
        if clock.playing and (self._seeking or self._references.holds_up):
            return True  # running on unmeasured would leave a gap in the plots
        self._prepare()
        was_telling, live = self._telling or not tracker.is_over(self.run.steps), self.walker.run
        steps, goes_on = tracker.pace(self.run.steps, steps, clock), True
        if steps and self._past:
            goes_on = self._past.walk(min(steps, live.steps - self.run.steps), clock)
            self._past = self._past if self.run.steps < live.steps else None
        elif steps:
            goes_on = self.walker.walk(steps, clock, self._sample)
            self._follow()
            if self._copies and self._copying.has_rested(COPYING_REST):
                with self._copying:
                    self._copies.keep(live)
        self._telling = not tracker.is_over(self.run.steps)
        if clock.automatic and was_telling and not self._telling:
            self._closing = ClosingWalk(self.run)
        return goes_on

    def _best_for(self, setup: RunSetup) -> Solution[World] | None:
        """The policy to follow, if it is the best and is known already."""
        best = self._references.best.solution
        return best if setup.learns_best_policy and best and best.world is setup.world else None

    def _prepare(self) -> None:
        """Put off until the run moves, so that painting and dragging sliders copy nothing."""
        run = self.walker.run
        unmoved = run.steps == self._tracker.first_step
        if self._copies is None and unmoved and RunCopies.can_hold(run):
            self._copies = RunCopies(run)
        if self._tracker.can_begin():
            saved = self._copies
            self._tracker.begin(saved.latest_until(0).copy() if saved else run, bool(saved))

    def _feed(self, steps: float, clock: Clock) -> bool:
        rows, run = self.setup.given or (), self.run
        clock.automatic_rate, last_episode = ROWS_A_SECOND, clock.last_episode(run.episodes)
        for row in rows[run.steps : run.steps + int(min(steps, ROWS_AT_ONCE))]:
            if self.walker.show((run.feed(row),), move_seconds(clock.rate)):
                self._sample()
                if run.episodes >= last_episode:
                    return False
        return run.steps < len(rows)

    def _follow(self) -> None:
        self._tracker.follow(self.walker.run, self.episodes)

    def _sample(self, insist: bool = False) -> None:
        run, exact, history = self.walker.run, self._references.exact, self.episodes
        history.sample(run.moment, run)
        self._follow()
        due = insist or history.error_due(run.moment)
        if due and exact and exact.world is run.world and self._error_at != (run.steps, id(exact)):
            self._error_at = run.steps, id(exact)
            truth, loss = exact.by_state.utilities, None
            error = largest_error(run.utilities_at(np.arange(len(truth))), truth)
            if run.followed is None and len(truth) <= QUICK_STATES:
                loss = self._loss(run.policy(), exact)
            history.add_error(run.moment, error, loss)

    def _loss(self, policy: Policy, best: Solution[World]) -> float:
        last = self._last_loss
        if not (last and last[1] is best and same_arrows(policy, last[0])):
            last = self._last_loss = policy, best, policy_loss(best.world, policy, best)
        return last[2]

    def fill(self, frame: RunFrame) -> RunFrame:
        run, closing = self.run, self._closing
        frame = (self._past or self.walker).fill(frame)
        path = closing.path if closing else frame.robot
        if not (frame.playing or self._past):
            self._sample(insist=self._references.can_score)
        readable = not frame.playing or (len(path.moves) == 1 and path.seconds > READABLE_SECONDS)
        frame = replace(
            frame,
            robot=path,
            note=run.note,
            update=run.last_update if readable and not closing else None,
            closing=closing is not None and closing.under_way,
            cursor=run.moment if self._past else None,
        )
        frame = self._tracker.fill(frame, run)
        if frame.timeline and self._copies is None:
            frame = replace(frame, timeline=replace(frame.timeline, first=frame.timeline.last))
        return frame

    def utility_chart(self, watch: ViewRequest) -> Chart:
        return self.episodes.utility_chart(watch.picks, self._references.exact)

    def error_chart(self) -> Chart:
        return self.episodes.error_chart()

    def exportable(self) -> Exportable:
        return Exportable(self.run.result(), self.obstacle)


def _same(one: Settings, other: Settings) -> bool:
    return all(
        value is other[name] or (np.isscalar(value) and np.array_equal(value, other[name]))
        for name, value in one.items()
    )
