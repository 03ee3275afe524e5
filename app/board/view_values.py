"""What a scene has to say about the cells in view."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.app.board.cell_art import occupied
from gridlab.app.board.scene import Scene
from gridlab.core.mdp.policy import Arrows, arrow_type
from gridlab.core.mdp.snapshot import Snapshot, View
from gridlab.core.support.arrays import Bytes, Floats, Mask
from gridlab.core.world.cell import CLIFF, PORTAL, TERMINAL

UNSEEN, CHANGED, MISTAKE, ENDLESS, QUEUED = (1 << bit for bit in range(5))
"""The marks that a cell can have."""


@dataclass(eq=False)
class ViewValues:
    """Arrays over the cells of a view."""

    kinds: Bytes
    directions: tuple[int, ...]
    """Of the actions, to which the bits of `arrows` and the columns of `q` belong."""
    values: Floats
    """nan where there is none."""
    arrows: Arrows
    marks: Bytes
    occupied: Mask
    """Where a coin, key, shut door or ghost is, so that the robot is not."""
    overlay: str = ""
    """One of a scene's overlays, `chances`, or nothing if there are no values to show."""
    exact: Floats | None = None
    """The utilities that the method should reach."""
    q: Floats | None = None
    chances: Floats | None = None
    """Of each action, if the policy is a distribution."""
    priorities: Floats | None = None
    stale: bool = False
    rough: bool = False
    """Whether values were borrowed from neighbours: good for a colour, but not for a number."""

    @property
    def shared(self) -> Mask:
        """The cells that show a value for each action."""
        if self.q is None:
            return np.zeros(self.kinds.shape, bool)
        shared: Mask = (self.kinds < PORTAL) & ~np.isnan(self.q[..., 0])
        shared &= self.marks & UNSEEN == 0
        return shared

    def conceal(self, cells: Mask) -> None:
        self.values[cells], self.arrows[cells], self.marks[cells] = np.nan, 0, 0
        if self.q is not None:
            self.q[cells] = np.nan


def read(scene: Scene, view: View) -> ViewValues:
    world, snapshot = scene.world, scene.snapshot
    kinds, arrows = world.kinds[view.slices], arrow_type(len(world.actions))
    found = ViewValues(
        kinds,
        world.directions,
        np.full(kinds.shape, np.nan),
        np.zeros(kinds.shape, arrows),
        np.zeros_like(kinds),
        np.zeros(kinds.shape, bool),
    )
    current = snapshot is not None and snapshot.world is world
    exact = None
    if scene.exact and scene.exact.world is world:
        exact = scene.exact.snapshot(snapshot.view.situation if snapshot and current else 0)

    if scene.chances is not None and scene.chances.shape == world.shape:
        found.overlay, found.values = "chances", scene.chances[view.slices].astype(float)
    elif snapshot and snapshot.world.shape == world.shape and snapshot.utilities.size:
        found.stale = not current
        _read_snapshot(found, scene, snapshot, view, exact)
        found.occupied = occupied(world, view, scene.valued_situation)
        found.conceal(found.occupied)
        if not (scene.show_numbers or scene.show_colours):
            found.overlay, found.q, found.values[:] = "", None, np.nan
            found.marks &= CHANGED | QUEUED
        if not scene.show_arrows:
            found.arrows[:], found.chances = 0, None
            found.marks &= UNSEEN

    found.values[kinds >= CLIFF] = np.nan
    found.marks[np.isinf(found.values)] |= ENDLESS
    painted = scene.painted if scene.painted and scene.painted.arrows.shape == world.shape else None
    if painted:
        found.arrows, found.chances = painted.arrows[view.slices].astype(arrows), None
    found.arrows[kinds >= TERMINAL] = 0
    comparable = painted or not found.stale
    if scene.mark_mistakes and exact and exact.arrows is not None and view.detail and comparable:
        wrong = found.arrows & ~exact.arrows[view.slices] != 0
        found.marks[wrong & ~found.occupied] |= MISTAKE
    return found


def _read_snapshot(
    found: ViewValues, scene: Scene, snapshot: Snapshot, view: View, exact: Snapshot | None
) -> None:
    sample, acts = _Sampler(snapshot, view), found.kinds < TERMINAL
    found.rough = sample.rough
    found.overlay, found.values = "utilities", sample(snapshot.utilities, np.nan)
    if snapshot.visits is not None:
        visits = sample(snapshot.visits, -1)
        # Features give a value to a cell that was never visited.
        if snapshot.weights is None or scene.overlay == "visits":
            found.marks[(visits == 0) & acts] = UNSEEN
        if scene.overlay == "visits":
            found.overlay, found.values = "visits", np.where(visits < 0, np.nan, visits)
    found.exact = exact.utilities[view.slices] if exact else None
    if scene.overlay == "error":
        truth = np.nan if found.exact is None or found.rough else found.exact
        found.overlay, found.values = "error", _error(found.values, truth)
    if not view.detail or found.rough or snapshot.world.actions != scene.world.actions:
        return
    if scene.overlay == "q" and snapshot.q is not None:
        found.overlay, found.q = "q", sample(snapshot.q, np.nan)
        found.q[~acts] = np.nan
    if snapshot.arrows is not None:
        found.arrows = sample(snapshot.arrows, 0)
        # Where all tie for want of a visit, arrows would claim a choice.
        every = (1 << len(found.directions)) - 1
        found.arrows[(found.marks == UNSEEN) & (found.arrows == every)] = 0
    if snapshot.chances is not None:
        found.chances = sample(snapshot.chances, np.nan)
    if snapshot.changed is not None:
        found.marks[sample(snapshot.changed, False)] |= CHANGED
    if snapshot.priorities is not None:
        found.priorities = sample(snapshot.priorities, 0)
        found.marks[found.priorities > 0] |= QUEUED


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
