"""What a scene has to say about the cells in view."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.app.board.scene import Scene
from gridlab.core.mdp.snapshot import Snapshot, View
from gridlab.core.support.arrays import Bytes, Floats, Mask
from gridlab.core.world.cell import CLIFF, TERMINAL
from gridlab.core.world.legacy_policy import ALL_ARROWS

UNSEEN, CHANGED, MISTAKE, ENDLESS = (1 << bit for bit in range(4))
"""The marks that a cell can have."""


@dataclass(frozen=True, eq=False)
class Readings:
    """Arrays over the cells of a view."""

    overlay: str
    """One of a scene's overlays, `chances`, or nothing if there are no values to show."""
    kinds: Bytes
    values: Floats
    """nan where there is none."""
    arrows: Bytes
    marks: Bytes
    directions: tuple[int, ...]
    """Of the actions, to which the bits of `arrows` and the columns of `q` belong."""
    q: Floats | None = None
    stale: bool = False
    rough: bool = False
    """Whether values were borrowed from neighbours: good for a colour, but not for a number."""

    def conceal(self, cells: Mask) -> None:
        self.values[cells], self.arrows[cells], self.marks[cells] = np.nan, 0, 0
        if self.q is not None:
            self.q[cells] = np.nan


def read(scene: Scene, view: View) -> Readings:
    world, snapshot = scene.world, scene.snapshot
    kinds = world.kinds[view.slices]
    values = np.full(kinds.shape, np.nan)
    arrows, marks = np.zeros_like(kinds), np.zeros_like(kinds)
    exact = scene.exact if scene.exact and scene.exact.world is world else None
    overlay, q, stale, rough = "", None, False, False

    if scene.chances is not None and scene.chances.shape == world.shape:
        overlay, values = "chances", scene.chances[view.slices].astype(float)
    elif snapshot and snapshot.world.shape == world.shape and snapshot.utilities.size:
        sample = _Sampler(snapshot, view)
        stale, rough = snapshot.world is not world, sample.rough
        overlay, values = "utilities", sample(snapshot.utilities, np.nan)
        if snapshot.visits is not None:
            visits = sample(snapshot.visits, -1)
            marks[(visits == 0) & (kinds < TERMINAL)] = UNSEEN
            if scene.overlay == "visits":
                overlay, values = "visits", np.where(visits < 0, np.nan, visits)
        if scene.overlay == "error":
            overlay = "error"
            values = _error(values, exact.utilities[view.slices] if exact and not rough else np.nan)
        if view.detail and not rough:
            if scene.overlay == "q" and snapshot.q is not None:
                overlay, q = "q", sample(snapshot.q, np.nan)
                q[kinds >= TERMINAL] = np.nan
            if snapshot.arrows is not None:
                # Where all four tie for want of a visit, arrows would claim a choice.
                arrows = sample(snapshot.arrows, 0)
                arrows[(marks == UNSEEN) & (arrows == ALL_ARROWS)] = 0
            if snapshot.changed is not None:
                marks[sample(snapshot.changed, False)] |= CHANGED

    if overlay != "chances" and not (scene.show_numbers or scene.show_colours):
        overlay, q, values[:], marks[:] = "", None, np.nan, marks & CHANGED
    if not scene.show_arrows:
        arrows[:], marks[:] = 0, marks & UNSEEN
    values[kinds >= CLIFF] = np.nan
    marks[np.isinf(values)] |= ENDLESS
    painted = scene.painted if scene.painted and scene.painted.arrows.shape == world.shape else None
    if painted:
        arrows = painted.arrows[view.slices].copy()
    arrows[kinds >= TERMINAL] = 0
    if scene.mark_mistakes and exact and view.detail and (painted or not stale):
        marks[arrows & ~exact.arrows[view.slices] != 0] |= MISTAKE
    return Readings(overlay, kinds, values, arrows, marks, (0, 1, 2, 3), q, stale, rough)


def _error(values: Floats, exact: Floats | float) -> Floats:
    with np.errstate(invalid="ignore"):
        return np.where(values == exact, 0.0, np.abs(values - exact))


class _Sampler:
    """Carries a snapshot's arrays over to a view, which may have moved since it was taken."""

    def __init__(self, snapshot: Snapshot, view: View) -> None:
        had, (height, width) = snapshot.view, snapshot.world.shape
        rows, columns = view.slices
        self._rows, rows_off = np.divmod(np.arange(height)[rows] - had.top, had.stride)
        self._columns, columns_off = np.divmod(np.arange(width)[columns] - had.left, had.stride)
        self._within = had.stride == view.stride and all(
            wanted[0] >= 0 and wanted[-1] < count
            for wanted, count in zip(
                (self._rows, self._columns), snapshot.utilities.shape, strict=True
            )
        )
        self.rough = bool(rows_off.any() or columns_off.any())

    def __call__(self, array: NDArray[Any], missing: float) -> NDArray[Any]:
        if self._within:
            rows, columns = self._rows, self._columns
            return array[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1].copy()
        rows = self._rows.clip(0, array.shape[0] - 1)
        columns = self._columns.clip(0, array.shape[1] - 1)
        result: NDArray[Any] = array.take(rows, axis=0).take(columns, axis=1)
        result[rows != self._rows] = missing
        result[:, columns != self._columns] = missing
        return result
