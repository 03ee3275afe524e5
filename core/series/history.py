"""What a run has done so far, in constant memory, and the charts that show it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from gridlab.core.mdp.results import Result
from gridlab.core.mdp.run import Run
from gridlab.core.series.chart import LONG_RUN, Chart, Curve
from gridlab.core.series.episodes import MEASURES, EpisodeLog, Kind
from gridlab.core.series.trail import Trail
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.world.cell import XY, show_cell
from gridlab.core.world.world import World

SMALL_WORLD = 1024
"""Up to this many cells, all are recorded, so that a cell picked late still has its past."""
MAX_ERAS = 24


@dataclass
class _Era:
    """The time from one change of the world to the next, and what was exact during it."""

    x: float
    episode: int
    exact: dict[XY, float] = field(default_factory=dict)
    best: dict[Kind, float] = field(default_factory=dict)


class RunHistory:
    """Belongs to the thread that advances the run. The charts own their arrays."""

    def __init__(self, world: World) -> None:
        self._world = world
        self._picks: tuple[XY, ...] = ()
        self._columns: dict[XY, int] = {}
        self._utilities = Trail(0)
        self._episodes = EpisodeLog()
        self._errors = Trail(2)
        self._residuals = Trail(1)
        self._eras = [_Era(0, 0)]
        self._track()

    @property
    def picks(self) -> tuple[XY, ...]:
        """The cells whose utilities are recorded even on a large world."""
        return self._picks

    @picks.setter
    def picks(self, picks: Sequence[XY]) -> None:
        if tuple(picks) != self._picks:
            self._picks = tuple(picks)
            if self._world.tiles.size > SMALL_WORLD:
                self._track()

    def add_episodes(self, episodes: tuple[Floats, Floats, Ints]) -> None:
        """Takes the returns, undiscounted returns and lengths of the next episodes."""
        self._episodes.add(episodes)

    def sample(self, x: float, run: Run) -> None:
        """Record the run's utilities after `x` episodes or sweeps."""
        self._utilities.add(x, run.utilities_at(self._cells))

    def until_sample(self, x: int) -> int:
        """How many more episodes or sweeps can pass before the plots would miss a sample."""
        return int(self._utilities.next_edge(x)) - x

    def add_error(self, x: float, error: float, loss: float | None) -> None:
        self._errors.add(x, (error, np.nan if loss is None else loss))

    def add_residual(self, x: float, residual: float) -> None:
        self._residuals.add(x, residual)

    def mark_change(self) -> None:
        """Mark this moment on the plots. The exact lines may step here."""
        era = _Era(max(self._utilities.end, self._errors.end), self._episodes.count)
        if (era.x, era.episode) == (self._eras[-1].x, self._eras[-1].episode):
            self._eras[-1] = era
            return
        self._eras.append(era)
        if len(self._eras) > MAX_ERAS:
            # A dragged slider makes hundreds of changes, so the briefest era goes first.
            lengths = np.diff([era.x + era.episode for era in self._eras[1:]])
            del self._eras[1 + int(lengths.argmin())]
        for trail in (self._utilities, self._errors, self._episodes.trail):
            trail.focus()

    def change_world(self, world: World) -> None:
        """Mark a change to `world`. Cells keep their past by (x, y)."""
        resized = world.shape != self._world.shape
        self._world = world
        if resized:
            self._track()
        self.mark_change()

    def utility_chart(
        self, picks: Sequence[XY], exact: Result | None, x_label: str = "episode"
    ) -> Chart:
        """`exact` is for the world as it is now, and is remembered when that changes."""
        self.picks = picks
        era = self._eras[-1]
        if exact is not None and exact.world.shape == self._world.shape:
            values = exact.utilities.ravel()[self._cells].tolist()
            era.exact = dict(zip(self._columns, values, strict=True))
        x, begins = self._utilities.x, [era.x for era in self._eras]
        curves = []
        for colour, at in enumerate(picks):
            if at in self._columns and x.size:
                name = show_cell(at)
                levels = [era.exact.get(at, np.nan) for era in self._eras]
                curves.append(Curve(name, x, self._utilities.column(self._columns[at]), colour))
                curves += _steps(f"exact {name}", "exact", colour, begins, levels, x)
        hint = "Press Play to watch the picked cells approach their exact utilities."
        if not picks:
            hint = "Click a cell with the Inspect tool to follow its utility here."
        return _chart("Utility of picked cells", x_label, "utility", curves, begins, hint)

    def episode_chart(self, kind: Kind = "return", best: float | None = None) -> Chart:
        """`best` is what the best policy scores on average in the world as it is now."""
        if best is not None:
            self._eras[-1].best[kind] = best
        title, label = MEASURES[kind]
        x, begins = self._episodes.trail.x, [float(era.episode) for era in self._eras]
        levels = [era.best.get(kind, np.nan) for era in self._eras]
        reference = "best possible" if kind == "return" else "best policy"
        curves = [
            Curve(label, x, self._episodes.singles(kind), 0, "dots", key=""),
            Curve("moving mean", x, self._episodes.moving_mean(kind, np.array(begins)), 0),
            *_steps(reference, reference, None, begins, levels, x),
        ]
        hint = "Each finished episode adds a dot here."
        return _chart(title, "episode", label, curves, begins, hint)

    def error_chart(self, x_label: str = "episode") -> Chart:
        x = self._errors.x
        curves = [
            Curve(name, x, y, colour)
            for column, (name, colour) in enumerate((("largest error", 0), ("policy loss", 4)))
            if not np.isnan(y := self._errors.column(column)).all()
        ]
        hint = "Press Play to see how far the estimates are from the exact answer."
        begins = [era.x for era in self._eras]
        return _chart("Distance from exact", x_label, "utility", curves, begins, hint)

    def residual_chart(self, x_label: str = "sweep") -> Chart:
        """The x axis stays linear, so that geometric convergence is a straight line."""
        curve = Curve("largest change", self._residuals.x, self._residuals.column(0), 0)
        hint = "Press Play to see how much each sweep still changes the utilities."
        return Chart("Residual", x_label, "residual", (curve,), log_y=True, hint=hint)

    def _track(self) -> None:
        world = self._world
        if world.tiles.size <= SMALL_WORLD:
            cells = [world.xy(s) for s in range(world.tiles.size)]
        else:
            cells = [at for at in dict.fromkeys(self._picks) if world.contains(at)]
        self._utilities.rearrange(np.array([self._columns.get(at, -1) for at in cells], np.int64))
        self._columns = {at: column for column, at in enumerate(cells)}
        self._cells = np.array([world.index(at) for at in cells], np.int64)


def _steps(
    name: str, key: str, colour: int | None, begins: list[float], levels: list[float], x: Floats
) -> list[Curve]:
    """A dashed line across `x` that holds each level from its beginning, if any is known."""
    if not x.size or np.isnan(levels).all():
        return []
    corners = np.repeat([*begins, np.inf], 2)[1:-1].clip(x[0], max(x[-1], x[0] + 1))
    return [Curve(name, corners, np.repeat(levels, 2), colour, "dashed", key)]


def _chart(
    title: str, x_label: str, y_label: str, curves: list[Curve], begins: list[float], hint: str
) -> Chart:
    long = any(curve.x.size and curve.x[-1] > LONG_RUN for curve in curves)
    return Chart(title, x_label, y_label, tuple(curves), long, marks=tuple(begins[1:]), hint=hint)
