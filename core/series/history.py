"""What a run has done so far, in constant memory, and the charts that show it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Result
from gridlab.core.mdp.run import Run
from gridlab.core.series.chart import BEST_ON_AVERAGE, LONG_RUN, Chart, Curve, Milestone
from gridlab.core.series.episodes import MEASURES, EpisodeLog, Kind
from gridlab.core.series.picks import Pick, pick_label, picks_title
from gridlab.core.series.thinned import ThinnedRows
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import round_step

FEW_STATES = 1024
"""Up to this many cells or named states, all are recorded, so that a late pick has its past."""
MAX_PERIODS, MAX_MILESTONES = 24, 40
"""More marks than these could not be told apart on a plot."""
ERROR_SPACING = 0.1
"""Measuring the error takes an exact evaluation, so it waits this share of the time since the
last change: about 24 points to each tenfold, however fast the run goes."""
WILD_LOSS = 10
"""An early policy can lose this many times the largest error. That is left off the plot."""


@dataclass
class _Period:
    """The time from one change of the world to the next, and what was exact during it."""

    x: float
    episode: int
    exact: Floats
    """For each recorded state. nan if not known."""
    best: Floats = field(default_factory=lambda: np.full(len(MEASURES), np.nan))
    """For each measure of an episode."""


class RunHistory:
    """Belongs to the thread that advances the run. The charts own their arrays."""

    def __init__(self, problem: Problem) -> None:
        self._layout = problem.layout
        self._picks: tuple[Pick, ...] = ()
        self._states = np.empty(0, np.int64)
        """The one that each column of the utilities is for."""
        self._utilities = ThinnedRows(0)
        self._episodes = EpisodeLog()
        self._errors = ThinnedRows(2)
        self._residuals = ThinnedRows(1)
        self._periods = [_Period(0, 0, np.empty(0))]
        self._milestones: list[Milestone] = []
        self._track()

    @property
    def picks(self) -> tuple[Pick, ...]:
        """The states whose utilities are recorded however many there are."""
        return self._picks

    @picks.setter
    def picks(self, picks: Sequence[Pick]) -> None:
        if tuple(picks) != self._picks:
            self._picks = tuple(picks)
            self._track()

    def add_episodes(self, episodes: tuple[Floats, Floats, Ints]) -> None:
        """Takes the returns, undiscounted returns and lengths of the next episodes."""
        self._episodes.add(episodes)

    def sample(self, x: float, run: Run) -> None:
        """Record the run's utilities after `x` episodes or sweeps."""
        self._utilities.add(x, run.utilities_at(self._states))

    def until_sample(self, x: int) -> int:
        """How many more episodes or sweeps can pass before the plots would miss a sample."""
        return int(self._utilities.next_edge(x)) - x

    def until_error(self, x: float) -> int:
        """How many more episodes or sweeps can pass before the error must be measured again."""
        last, began = int(self._errors.end), self._periods[-1].x
        if not self._errors.size:
            return 0
        return max(0, last + 1 + int(ERROR_SPACING * max(0, last - began)) - int(x))

    def error_due(self, x: float) -> bool:
        return self.until_error(x) == 0

    def add_milestone(self, x: float, text: str, sentence: str = "") -> None:
        """Past the limit, the oldest that is told again later makes room."""
        self._milestones.append(Milestone(x, text, sentence))
        if len(self._milestones) > MAX_MILESTONES:
            texts = [milestone.text for milestone in self._milestones]
            del self._milestones[next((n for n, t in enumerate(texts) if t in texts[n + 1 :]), 0)]

    def add_error(self, x: float, error: float, loss: float | None) -> None:
        self._errors.add(x, (error, np.nan if loss is None else loss))

    def add_residual(self, x: float, residual: float) -> None:
        self._residuals.add(x, residual)

    def mark_change(self) -> None:
        """Mark this moment on the plots. The exact lines may step here."""
        x, unknown = max(self._utilities.end, self._errors.end), np.full(self._states.size, np.nan)
        period = _Period(x, self._episodes.count, unknown)
        if (period.x, period.episode) == (self._periods[-1].x, self._periods[-1].episode):
            self._periods[-1] = period
            return
        self._periods.append(period)
        if len(self._periods) > MAX_PERIODS:
            # A dragged slider makes hundreds of changes, so the briefest period goes first.
            lengths = np.diff([period.x + period.episode for period in self._periods[1:]])
            del self._periods[1 + int(lengths.argmin())]
        for rows in (self._utilities, self._errors, self._episodes.rows):
            rows.focus()

    def change_world(self, problem: Problem) -> None:
        """Mark a change to `problem`. States that are still there keep their past."""
        old, self._layout = self._layout, problem.layout
        if old.shape != self._layout.shape:
            before, self._states = self._states, np.full_like(self._states, -1)
            with suppress(GridlabError):  # one of the two has too many states to be numbered
                self._states = self._layout.remap(old)[before].astype(np.int64)
        self._track()
        self.mark_change()

    def utility_chart(
        self, picks: Sequence[Pick], exact: Result | None, x_label: str = "episode"
    ) -> Chart:
        """`exact` is for the world as it is now, and is remembered when that changes."""
        self.picks = picks
        layout = self._layout
        if exact is not None and exact.world.layout.shape == layout.shape:
            self._periods[-1].exact = exact.by_state.utilities[self._states]
        x, begins = self._utilities.x, [period.x for period in self._periods]
        curves = []
        for colour, s in self._picked().items() if x.size else ():
            name, column = pick_label(layout, s), int(self._states.searchsorted(s))
            levels = [period.exact[column] for period in self._periods]
            curves.append(Curve(name, x, self._utilities.column(column), colour))
            curves += _steps(f"exact {name}", "exact", colour, begins, levels, x)
        hint = "Press Play to watch the picked cells approach their exact utilities."
        if not picks:
            hint = "Click a cell with the Inspect tool to follow its utility here."
        title = picks_title(layout, self._picked().values())
        return self._chart(title, x_label, "utility", curves, begins, hint)

    def episode_chart(self, kind: Kind = "return", best: float | None = None) -> Chart:
        """`best` is what the best policy scores on average in the world as it is now."""
        column = list(MEASURES).index(kind)
        if best is not None:
            self._periods[-1].best[column] = best
        title, label = MEASURES[kind]
        x, begins = self._episodes.rows.x, [float(period.episode) for period in self._periods]
        levels = [period.best[column] for period in self._periods]
        reference = BEST_ON_AVERAGE if kind == "return" else "best policy"
        curves = [
            Curve(label, x, self._episodes.singles(kind), 0, "dots", key=""),
            Curve("moving mean", x, self._episodes.moving_mean(kind, np.array(begins)), 0),
            *_steps(reference, reference, None, begins, levels, x),
        ]
        hint = "Each finished episode adds a dot here."
        return self._chart(title, "episode", label, curves, begins, hint)

    def error_chart(self, x_label: str = "episode") -> Chart:
        x = self._errors.x
        # A line across a stretch that nobody measured would make up its values.
        gaps = np.flatnonzero(x[1:] > 2 * x[:-1] + 2) + 1
        curves = [
            Curve(name, np.insert(x, gaps, x[gaps]), np.insert(y, gaps, np.nan), colour)
            for column, (name, colour) in enumerate((("largest error", 0), ("policy loss", 4)))
            if not np.isnan(y := self._errors.column(column)).all()
        ]
        hint = "Press Play to see how far the estimates are from the exact answer."
        begins = [period.x for period in self._periods]
        chart = self._chart("Distance from exact", x_label, "utility", curves, begins, hint)
        errors, losses = (y[np.isfinite(y)] for y in map(self._errors.column, (0, 1)))
        usual = max(errors.max(initial=0), np.median(losses) if losses.size else 0)
        wild = losses.max(initial=0) > WILD_LOSS * usual > 0
        return replace(chart, y_range=(0, round_step(2 * usual))) if wild else chart

    def residual_chart(self, x_label: str = "sweep") -> Chart:
        """The x axis stays linear, so that geometric convergence is a straight line."""
        curve = Curve("largest change", self._residuals.x, self._residuals.column(0), 0)
        hint = "Press Play to see how much each sweep still changes the utilities."
        return Chart("Residual", x_label, "residual", (curve,), log_y=True, hint=hint)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Everything, as numbers and text that `np.savez` can hold without pickling."""
        return {
            **{name: rows.to_array() for name, rows in self._rows.items()},
            "focus": np.array([rows.focused_at for rows in self._rows.values()]),
            "states": self._states.copy(),
            "periods": np.array([[p.x, p.episode, *p.best, *p.exact] for p in self._periods]),
            "milestones": np.array([m.x for m in self._milestones], float),
            "milestone_texts": np.array([m[1:] for m in self._milestones], str),
        }

    @classmethod
    def from_arrays(cls, problem: Problem, arrays: Mapping[str, NDArray[Any]]) -> RunHistory:
        """The history that gave `to_arrays`, of the problem that it had then."""
        history = cls(problem)
        try:
            states = arrays["states"].astype(np.int64, casting="safe")
            if not (np.diff([-1, *states, problem.mdp.n_states]) > 0).all():
                raise ValueError("they are of other states")
            history._record(states)
            for (name, rows), focus in zip(history._rows.items(), arrays["focus"], strict=True):
                rows.restore(arrays[name], float(focus))
            exact = 2 + len(MEASURES)
            periods = arrays["periods"].astype(float)
            if periods.shape[1:] != (exact + states.size,):
                raise ValueError("they are of another world")
            if periods[0, :2].any() or not (np.diff(periods[:, :2], axis=0) >= 0).all():
                raise ValueError("the changes are out of order")
            history._periods = [_Period(p[0], int(p[1]), p[exact:], p[2:exact]) for p in periods]
            for x, (text, sentence) in zip(
                arrays["milestones"], arrays["milestone_texts"], strict=True
            ):
                history.add_milestone(float(x), str(text), str(sentence))
        except (LookupError, OverflowError, TypeError, ValueError) as error:
            raise GridlabError(f"The saved plots are damaged ({error}).") from None
        return history

    @property
    def _rows(self) -> dict[str, ThinnedRows]:
        return {
            "utilities": self._utilities,
            "episodes": self._episodes.rows,
            "errors": self._errors,
            "residuals": self._residuals,
        }

    def _chart(
        self,
        title: str,
        x_label: str,
        y_label: str,
        curves: list[Curve],
        begins: list[float],
        hint: str,
    ) -> Chart:
        return Chart(
            title,
            x_label,
            y_label,
            tuple(curves),
            log_x=any(curve.x.size and curve.x[-1] > LONG_RUN for curve in curves),
            marks=tuple(begins[1:]),
            hint=hint,
            milestones=tuple(self._milestones),
        )

    def _picked(self) -> dict[int, int]:
        """The state of each pick that the problem still has, by its place among the picks."""
        states = {}
        for place, pick in enumerate(self._picks):
            with suppress(GridlabError):
                states[place] = self._layout.state(pick)
        return states

    def _track(self) -> None:
        always = range(self._layout.size if self._layout.size <= FEW_STATES else 0)
        self._record(np.array(sorted({*always, *self._picked().values()}), np.int64))

    def _record(self, states: NDArray[np.int64]) -> None:
        """Keep columns for these states from now on, each with any past that it has."""
        if np.array_equal(states, self._states):
            return
        columns = {s: column for column, s in enumerate(self._states.tolist())}
        sources = np.array([columns.get(s, -1) for s in states.tolist()], np.int64)
        self._utilities.rearrange(sources)
        for period in self._periods:
            period.exact = np.append(period.exact, np.nan)[sources]
        self._states = states


def _steps(
    name: str, key: str, colour: int | None, begins: list[float], levels: list[float], x: Floats
) -> list[Curve]:
    """A dashed line across `x` that holds each level from its beginning, if any is known."""
    if not x.size or np.isnan(levels).all():
        return []
    corners = np.repeat([*begins, np.inf], 2)[1:-1].clip(x[0], max(x[-1], x[0] + 1))
    return [Curve(name, corners, np.repeat(levels, 2), colour, "dashed", key)]
