"""Record a run from its beginning to its end, for plots that no window has watched."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gridlab.core.analysis.quality import largest_error, policy_loss
from gridlab.core.api import MAX_EPISODES, finish, practise, train
from gridlab.core.formats.notation import follows_policy
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.results import Learned, Result, Solution
from gridlab.core.mdp.run import Run
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.registry import METHODS
from gridlab.core.series.chart import Chart
from gridlab.core.series.episodes import MEASURES, Kind
from gridlab.core.series.history import RunHistory
from gridlab.core.series.picks import Pick, checked_picks, usual_picks
from gridlab.core.series.replay import NO_SWEEPS, step_name, took_sweeps
from gridlab.core.support.errors import GridlabError, unknown

STEP_PLOTS = ("utility", "error", "residual")
"""These are sampled as the run goes. The rest are made from its result."""
PLOTS = (*MEASURES, *STEP_PLOTS)
EPISODES_OF_A_POLICY = 200


def x_label(run: Run) -> str:
    """What a run's progress is counted in."""
    return "episode" if isinstance(run, LearnerRun) else step_name(run.method)


def checked_plot(kind: str | None, run: Run | Result, picked: bool) -> str:
    """`kind`, or the usual one, if this run has it. `picked`: whether states were named for it."""
    sweeps = took_sweeps(run.method, run.settings)
    kind = kind or ("utility" if sweeps or picked else "return")
    if kind not in PLOTS:
        raise unknown("plot", kind, PLOTS)
    learns = isinstance(run, LearnerRun | Learned)
    if not sweeps and kind in (("residual",) if learns else STEP_PLOTS):
        raise GridlabError(NO_SWEEPS)
    return kind


def exact_utilities(run: Run | Result) -> Solution:
    """What its utilities should come to."""
    follows = follows_policy(run.method, run.settings)
    return finish(start_exact(run.world, policy=run.settings["policy"] if follows else None))


def replayed_chart(result: Result, kind: str | None, picks: Sequence[Pick]) -> Chart:
    """A plot of the run that gave `result`, which is repeated if the plot needs its course."""
    kind = checked_plot(kind, result, bool(picks))
    if kind not in STEP_PLOTS:
        return episode_chart(result, kind)
    if result.method in METHODS:
        run = METHODS[result.method].start(result.world, result.settings)
        recording = Recording(run, [kind], picks)
        if isinstance(run, LearnerRun) and isinstance(result, Learned):
            practise(run, None, result.steps, lambda _: recording.sample(), recording.most)
        elif isinstance(run, PlannerRun):
            finish(run, lambda _: recording.sample(), recording.most)
        if np.array_equal(run.result().utilities, result.utilities, equal_nan=True):
            return recording.chart(kind, result)
    raise GridlabError(
        f"The {kind} plot repeats the run, and one with an agent of your own or given episodes "
        f"cannot be repeated from its result. Use gridlab learn with --plot {kind}=FILE."
    )


def episode_chart(result: Result, plot: str) -> Chart:
    """`plot` is a measure of episodes. A planner's are those of a robot on its policy."""
    history, done = RunHistory(result.world), _episodes_of(result)
    history.add_episodes((done.returns, done.undiscounted_returns, done.lengths))
    kind: Kind = next(kind for kind in MEASURES if kind == plot)
    comparable = kind == "return" or (kind == "undiscounted" and result.world.discount == 1)
    from_start = result.settings.get("starts", "start") == "start"
    best = finish(start_exact(result.world)).start_utility if comparable and from_start else np.nan
    return history.episode_chart(kind, best if np.isfinite(best) else None)


class Recording:
    """Pass `sample` and `most` to `finish` or `train`, and then ask for the charts."""

    def __init__(self, run: Run, plots: Sequence[str], picks: Sequence[Pick]) -> None:
        self._run, self._picks = run, checked_picks(run.world, picks)
        if "utility" in plots and not picks:
            self._picks = usual_picks(run.world)
        self._plots = set(plots) & set(STEP_PLOTS)
        self._history = RunHistory(run.world)
        self._history.picks = self._picks
        self._x_label = x_label(run)
        self._due = 0
        self.sample()

    def most(self) -> int:
        """How many episodes or steps may pass before the next sample."""
        return self._due - self._x if self._plots else MAX_EPISODES

    def sample(self, last: bool = False) -> None:
        run, x = self._run, self._x
        # A slice can end in mid-episode, at a step that depends on the clock.
        if not self._plots or (x < self._due and not last):
            return
        moment = run.moment if isinstance(run, LearnerRun) else x
        self._history.sample(moment, run)
        self._due = x + self._history.until_sample(x)
        if isinstance(run, PlannerRun) and run.residual is not None:
            self._history.add_residual(x, run.residual)
        if "error" in self._plots and (last or self._history.error_due(x)):
            now, loss = run.result(), None
            if not follows_policy(run.method, run.settings):
                loss = policy_loss(run.world, now, self._best)
            error = largest_error(now.by_state.utilities, self._exact.by_state.utilities)
            self._history.add_error(moment, error, loss)

    def chart(self, plot: str, result: Result) -> Chart:
        """`plot` is one of `PLOTS`."""
        self.sample(last=True)
        if plot == "utility":
            return self._history.utility_chart(self._picks, self._exact, self._x_label)
        if plot == "error":
            return self._history.error_chart(self._x_label)
        if plot == "residual":
            return self._history.residual_chart(self._x_label)
        return episode_chart(result, plot)

    @property
    def _x(self) -> int:
        run = self._run
        return run.episodes if isinstance(run, LearnerRun) else getattr(run, "sweeps", 0)

    @cached_property
    def _best(self) -> Solution:
        return finish(start_exact(self._run.world))

    @cached_property
    def _exact(self) -> Solution:
        run = self._run
        return exact_utilities(run) if follows_policy(run.method, run.settings) else self._best


def _episodes_of(result: Result) -> Learned:
    if isinstance(result, Learned):
        return result
    return train(follow(result.world, result), EPISODES_OF_A_POLICY)
