"""Record a run from its beginning to its end, for plots that no window has watched."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gridlab.core.analysis.quality import largest_error, policy_loss
from gridlab.core.api import MAX_EPISODES, finish, train
from gridlab.core.formats.notation import followed_arrows, follows_policy
from gridlab.core.learners.machinery.follow import follow
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.results import Learned, Result, Solution
from gridlab.core.mdp.run import Run
from gridlab.core.mdp.snapshot import WHOLE
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.series.chart import Chart
from gridlab.core.series.episodes import MEASURES, Kind
from gridlab.core.series.history import RunHistory
from gridlab.core.world.cell import XY
from gridlab.core.world.legacy_policy import Policy, first_actions

STEP_PLOTS = ("utility", "error", "residual")
"""These are sampled as the run goes. The rest are made from its result."""
PLOTS = (*MEASURES, *STEP_PLOTS)
EPISODES_OF_A_POLICY = 200


def x_label(run: Run) -> str:
    """What a run's progress is counted in."""
    if isinstance(run, LearnerRun):
        return "episode"
    return "sweep" if run.method in ("value-iteration", "policy-evaluation") else "step"


class Recording:
    """Pass `sample` and `most` to `finish` or `train`, and then ask for the charts."""

    def __init__(self, run: Run, plots: Sequence[str], picks: Sequence[XY]) -> None:
        self._run, self._picks = run, tuple(picks)
        self._plots = set(plots) & set(STEP_PLOTS)
        self._history = RunHistory(run.world)
        self._history.picks = picks
        self._x_label = x_label(run)
        self._due, self._has_episodes = 0, False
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
            cells = WHOLE.cells(run.world)
            loss = None
            if not follows_policy(run.method, run.settings):
                loss = policy_loss(run.world, first_actions(run.arrows_at(cells)), self._best)
            error = largest_error(run.utilities_at(cells), self.exact.utilities)
            self._history.add_error(moment, error, loss)

    def chart(self, plot: str, result: Result) -> Chart:
        """`plot` is one of `PLOTS`. A planner's episodes are those of a robot on its policy."""
        self.sample(last=True)
        if plot == "utility":
            return self._history.utility_chart(self._picks, self.exact, self._x_label)
        if plot == "error":
            return self._history.error_chart(self._x_label)
        if plot == "residual":
            return self._history.residual_chart(self._x_label)
        if not self._has_episodes:
            self._has_episodes, done = True, _episodes_of(result)
            self._history.add_episodes((done.returns, done.undiscounted_returns, done.lengths))
        kind: Kind = next(kind for kind in MEASURES if kind == plot)
        comparable = kind == "return" or (kind == "undiscounted" and result.world.discount == 1)
        from_start = result.settings.get("starts", "start") == "start"
        best = self._best.start_utility if comparable and from_start else np.nan
        return self._history.episode_chart(kind, best if np.isfinite(best) else None)

    @property
    def _x(self) -> int:
        run = self._run
        return run.episodes if isinstance(run, LearnerRun) else getattr(run, "sweeps", 0)

    @cached_property
    def _best(self) -> Solution:
        return finish(start_exact(self._run.world))

    @cached_property
    def exact(self) -> Solution:
        """What the run's utilities should come to."""
        run = self._run
        if not follows_policy(run.method, run.settings):
            return self._best
        return finish(start_exact(run.world, policy=run.settings["policy"]))


def _episodes_of(result: Result) -> Learned:
    if isinstance(result, Learned):
        return result
    return train(follow(result.world, Policy(followed_arrows(result))), EPISODES_OF_A_POLICY)
