"""The charts in a frame. They are drawn up less often than the board's numbers."""

import time
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gridlab.app.worker.activity import Activity
from gridlab.app.worker.messages import RunFrame, ViewRequest
from gridlab.app.worker.reference import state_count
from gridlab.core.analysis.endings import find_endings
from gridlab.core.api import finish
from gridlab.core.mdp.results import Solution
from gridlab.core.mdp.tables import CHOOSES, roles
from gridlab.core.planners.auto import start_exact
from gridlab.core.series import Chart, RunHistory
from gridlab.core.series.episodes import Kind

CHART_SECONDS = 0.15
BEST_MEAN_STATES = 128 * 128
"""Beyond this, only the return has a line for the best policy, since the others need solving."""


class ChartBuilder:
    def __init__(self) -> None:
        self._charts: dict[str, Chart] = {}
        self._drawn_at = 0.0
        self._best_mean = lru_cache(maxsize=1)(_best_mean)

    def draw(
        self,
        activity: Activity,
        episodes: RunHistory,
        frame: RunFrame,
        watch: ViewRequest,
        urgent: bool,
    ) -> dict[str, Chart]:
        now = time.perf_counter()
        fresh = frame.playing and not urgent and now - self._drawn_at < CHART_SECONDS
        if not (self._charts and fresh):
            self._drawn_at = now
            anywhere = frame.setup.settings.get("starts") == "anywhere"
            par = self._best_mean(frame.best, watch.episode_kind, anywhere) if frame.best else None
            # A planner's cursor counts sweeps, which the plot of episodes does not.
            in_episodes = frame.cursor if frame.progress.sweeps is None else None
            self._charts = {
                "utility": replace(activity.utility_chart(watch), cursor=frame.cursor),
                "episodes": replace(
                    episodes.episode_chart(watch.episode_kind, par), cursor=in_episodes
                ),
            }
            if watch.error_plot:
                self._charts["error"] = replace(activity.error_chart(), cursor=frame.cursor)
        return self._charts


def _best_mean(best: Solution, kind: Kind, anywhere: bool) -> float | None:
    """What the best policy scores on average, from the starts or from `anywhere`."""
    world, scored = best.world, best
    if kind == "length" or (kind == "undiscounted" and world.discount < 1):
        if state_count(world) > BEST_MEAN_STATES or not world.starts.size:
            return None
        if kind == "length":
            return None if anywhere else find_endings(world, best).steps
        scored = finish(start_exact(world.replace(discount=1), policy=best))
    if not anywhere:
        return scored.start_utility
    with np.errstate(invalid="ignore"):
        return float(scored.by_state.utilities[roles(world.mdp) == CHOOSES].mean())
