"""A planner sweeps, and then the robot runs the policy that it found."""

import math
from abc import abstractmethod
from dataclasses import replace

from gridlab.app.worker.activity import Activity, Exportable
from gridlab.app.worker.clock import Clock
from gridlab.app.worker.messages import RobotPath, RunFrame, RunSetup, ViewRequest
from gridlab.app.worker.reference import References
from gridlab.app.worker.story.auto_pace import WALK
from gridlab.app.worker.story.tracker import StoryTracker
from gridlab.app.worker.walker import Walker, one_slice
from gridlab.core.analysis.occupancy import Route
from gridlab.core.api import Pace
from gridlab.core.formats.notation import follows_policy
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.results import Solution
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.series import Chart, RunHistory
from gridlab.core.series.recording import x_label
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import World

EPISODE_SECONDS = 7.0
"""At the automatic pace, a long way is walked faster so as to take no more than this."""


class Planning(Activity):
    def __init__(self, setup: RunSetup, references: References) -> None:
        super().__init__(setup, references)
        self._history = RunHistory(setup.world)
        self._walker: Walker | None = None
        self._walked: Solution[World] | None = None
        """The solution whose policy the robot has."""

    @property
    @abstractmethod
    def run(self) -> PlannerRun | None: ...

    @property
    @abstractmethod
    def solution(self) -> Solution[World] | None: ...

    @property
    def episodes(self) -> RunHistory:
        return self._walker.history if self._walker else self._history

    @property
    def followed(self) -> PolicyLike | None:
        method, settings = self.setup.method, self.setup.settings
        return settings["policy"] if follows_policy(method.name, settings) else None

    def play(self, steps: float, clock: Clock) -> bool:
        walker = self._robot(create=True)
        overview = self._references.overview
        ends = overview and overview.arrivals(overview.route)
        length = overview.route.traversals.sum() if overview and ends else 0
        clock.automatic_rate = max(WALK, length / EPISODE_SECONDS)
        return walker is None or walker.walk(steps, clock)

    def _robot(self, create: bool = False) -> Walker | None:
        """The robot, if it has a policy for the present world."""
        solution = self.solution
        if solution is None or not (create or (self._walker and solution.world.starts.size)):
            return None
        if solution is not self._walked:
            policy = solution.whole_policy()
            if self._walker:
                self._walker.change_world(solution.world, policy)
            else:
                self._walker = Walker(follow(solution.world, policy))
            self._walked = solution
        return self._walker

    def fill(self, frame: RunFrame) -> RunFrame:
        world, solution = self.setup.world, self.solution
        frame = replace(frame, verdict=solution.verdict if solution else None)
        if walker := self._robot():
            return walker.fill(frame)
        waiting = world.xy(world.starts[0]) if world.starts.size else None
        place = self._walker.run.position if self._walker else waiting
        return replace(frame, robot=RobotPath(place))


class Solving(Planning):
    """Exact solving or evaluation, whose answer follows every edit without being asked."""

    def __init__(self, setup: RunSetup, references: References) -> None:
        super().__init__(setup, references)
        self._edits = -1
        self._route: Route | None = None
        self._sampled: Solution[World] | None = None

    @property
    def solution(self) -> Solution[World] | None:
        return self._references.exact

    @property
    def run(self) -> PlannerRun | None:
        references = self._references
        return (references.followed.run or references.best.run) if self.solution else None

    def adapt(self, setup: RunSetup) -> bool:
        if setup.world.shape != self.setup.world.shape:
            self._history.change_world(setup.world)
            self._route = None
        self.setup = setup
        return True

    def fill(self, frame: RunFrame) -> RunFrame:
        # The last route stays until the next is known, or it would flicker under the brush.
        if overview := self._references.overview:
            self._route = overview.route
        return super().fill(
            replace(frame, route=self._route if self._references.scorable else None)
        )

    def utility_chart(self, watch: ViewRequest) -> Chart:
        history = self._history
        if self.run and (self.solution is not self._sampled or watch.picks != history.picks):
            self._edits += self.solution is not self._sampled
            self._sampled, history.picks = self.solution, watch.picks
            # The second point draws the present utility as a line, until the next edit replaces it.
            for x in (max(self._edits, 0), self._edits + 1):
                history.sample(x, self.run)
        chart = history.utility_chart(watch.picks, None, "edit")
        return replace(chart, hint="The exact utilities of picked cells appear here, edit by edit.")

    def error_chart(self) -> Chart:
        return Chart("Residual", hint="Pick value iteration, or a learner, to watch an error fall.")

    def exportable(self) -> Exportable:
        if self.solution is None:
            raise GridlabError("The exact solver is still at work. Try again when it has finished.")
        return Exportable(replace(self.solution, settings=self.setup.settings))


class Sweeping(Planning):
    """A textbook planner. Going back replays it from the start, which takes no more memory."""

    def __init__(self, setup: RunSetup, references: References) -> None:
        super().__init__(setup, references)
        self._begin()
        self._history.sample(0, self._run)
        self._tracker = StoryTracker(references)
        self._furthest = 0
        self._ends_at: int | None = None

    def _started(self) -> PlannerRun:
        run = self.setup.method.start(self.setup.world, self.setup.settings)
        assert isinstance(run, PlannerRun)
        return run

    def _begin(self) -> None:
        self._run, self._pace = self._started(), Pace()
        self._wanted: float = 0
        self._solution: Solution[World] | None = None

    @property
    def run(self) -> PlannerRun:
        return self._run

    @property
    def solution(self) -> Solution[World] | None:
        if self._solution is None and self._run.verdict:
            self._solution, self._ends_at = self._run.result(), self._run.sweeps
        return self._solution

    @property
    def pending(self) -> bool:
        return self._owes_sweeps or self._tracker.pending

    @property
    def _owes_sweeps(self) -> bool:
        return self._run.sweeps < self._wanted and self._run.verdict is None

    def adapt(self, setup: RunSetup) -> bool:
        same = setup.world is self.setup.world and setup.settings is self.setup.settings
        if same:
            self.setup = setup
        return same

    def play(self, steps: float, clock: Clock) -> bool:
        if self.solution:
            return super().play(steps, clock)
        if clock.playing and self._references.holds_up:
            return True
        if self._tracker.can_begin():
            self._tracker.begin(self._started(), ahead=True)
        steps = self._tracker.pace(self._run.sweeps, steps, clock)
        # Single steps add up, however quickly they come. Playing makes up no lost time.
        self._wanted = max(self._run.sweeps, 0 if clock.playing else self._wanted) + steps
        return True

    def pause(self) -> None:
        self._wanted = self._run.sweeps

    def seek(self, step: int) -> None:
        self._tracker.go_to(step)
        if step < self._run.sweeps:
            self._begin()
        self._wanted = math.inf if step == self._ends_at else step

    def work(self) -> None:
        if self._owes_sweeps:
            one_slice(self._pace, self._advance, self._wanted - self._run.sweeps)
        else:
            self._tracker.work()
        self._tracker.follow(self._run, self._history)

    def _advance(self, budget: int) -> None:
        run, history = self._run, self._history
        while budget > 0 and self._owes_sweeps:
            steps = min(budget, history.until_sample(run.sweeps))
            run.advance(steps)
            budget -= steps
            if run.sweeps > self._furthest or run.verdict:
                self._furthest = run.sweeps
                history.sample(run.sweeps, run)
                if run.residual is not None:
                    history.add_residual(run.sweeps, run.residual)

    def fill(self, frame: RunFrame) -> RunFrame:
        run = self._run
        progress = replace(
            frame.progress,
            sweeps=self._furthest,
            shown_sweep=run.sweeps,
            sweep_word=x_label(run),
            activity=run.activity,
        )
        cursor = run.sweeps if run.sweeps < self._furthest else None
        frame = self._tracker.fill(replace(frame, progress=progress, cursor=cursor), run)
        return super().fill(frame)

    def utility_chart(self, watch: ViewRequest) -> Chart:
        self._history.picks = watch.picks
        if self._run.sweeps == self._furthest:
            self._history.sample(self._furthest, self._run)
        return self._history.utility_chart(watch.picks, self._references.exact, x_label(self._run))

    def error_chart(self) -> Chart:
        return self._history.residual_chart(x_label(self._run))

    def exportable(self) -> Exportable:
        if self.solution:
            return Exportable(self.solution)
        result = self._run.result()
        return Exportable(replace(result, settings={**result.settings, "sweeps": result.sweeps}))
