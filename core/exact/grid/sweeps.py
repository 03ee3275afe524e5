"""Sweeps of a grid's tiles. A board for each situation makes one tall grid."""

import numpy as np

from gridlab.core.exact.grid import simd
from gridlab.core.exact.grid.falls import Falls
from gridlab.core.exact.grid.packing import pack
from gridlab.core.exact.grid.reading import ROOM, read
from gridlab.core.exact.grid.red_black_sweep import relax
from gridlab.core.exact.grid.residuals import measure
from gridlab.core.exact.grid.stencils import Stencils, find_stencils
from gridlab.core.exact.grid.tiles import (
    COLUMNS,
    LIVE,
    MASKS,
    RESTART,
    ROWS,
    STRIPS,
    empty_tiles,
    fits_tiles,
    slots_of,
    tiles_of,
)
from gridlab.core.exact.sweeps.base import SIZE, Residuals, Sweeps
from gridlab.core.exact.sweeps.rules import SweepRules
from gridlab.core.exact.task import Task
from gridlab.core.mdp.results import StateValues
from gridlab.core.support.arrays import Floats, Ints, Mask, parts
from gridlab.core.support.work import Work

_PACKING = 20
"""What laying out a tile costs, in sweeps of one."""
_RESTARTING = 500
"""The same for a change of the utility after a fall."""
_EARLY = 40, 20
"""Sweeps of everything after which that utility is updated, before the rest have settled on it."""


def tile_sweeps(task: Task, rules: SweepRules) -> "TileSweeps | None":
    """None unless tiles can stand for the task exactly."""
    mdp, policy = task.mdp, task.policy
    if policy and policy.chances is not None:
        return None
    stencils = find_stencils(mdp)
    if stencils is None or not fits_tiles(mdp.n_states // mdp.width, mdp.width):
        return None
    return TileSweeps(task, rules, stencils)


class TileSweeps(Sweeps):
    between_pauses = 40_000

    def __init__(self, task: Task, rules: SweepRules, stencils: Stencils) -> None:
        simd.install()
        shape = task.mdp.n_states // task.mdp.width, task.mdp.width
        self.stencils = stencils
        self.tiles = empty_tiles(*shape, stencils.slip, given=task.policy is not None)
        self.falls = Falls(task.mdp, stencils.restart, self.tiles)
        super().__init__(task, rules, self.tiles.u, self.tiles.size, stencils.most)
        self._early = [sweeps * self.count for sweeps in _EARLY if stencils.restart >= 0]

    def lay_out(self) -> Work[None]:
        for part in parts(self.count, self.between_pauses // _PACKING):
            numbers = np.arange(part.start, part.stop)
            pack(self.task, self.stencils, self.tiles, self.rules, numbers, True)
            yield "laying out the world"
        self.falls.hold(self.falls.found())
        yield from self._begin(self.task.mdp, ROWS * self.tiles.width, self.tiles.across)

    def fix(self, nodes: Mask, utility: float) -> None:
        self.fix_cells(np.flatnonzero(nodes[: self.task.mdp.n_states]), utility)
        self.falls.hold(self.falls.found())

    def fix_cells(self, cells: Ints, utility: float) -> None:
        row, column = np.divmod(cells, self.tiles.width)
        strip = tiles_of(self.tiles, cells) * STRIPS + 2 * (row % ROWS) + column % 2
        lane = (1 << column % COLUMNS // 2).astype(np.uint8)
        np.bitwise_and.at(self.tiles.masks, MASKS * strip + LIVE, ~lane)
        self.u[slots_of(self.tiles, cells)] = utility

    def by_node(self) -> Floats:
        mdp, tiles = self.task.mdp, self.tiles
        halves = self.u.reshape(-1, 2, tiles.half)[1 : tiles.height + 1]
        u = np.zeros(len(mdp.pattern))
        grid = u[: mdp.n_states].reshape(-1, mdp.width)
        grid[:, ::2], grid[:, 1::2] = (
            halves[:, 0, : -(-mdp.width // 2)],
            halves[:, 1, : mdp.width // 2],
        )
        u[mdp.n_states + 1 :] = self.u[RESTART]
        return u

    def _relax(self, budget: int) -> int:
        if self._early and self.spent >= self._early[-1]:
            self._early.pop()
            self.falls.hold(news := self.falls.found())
            self.wake(self.falls.watchers, news)
        if self._early:
            budget = max(1, min(budget, self._early[-1] - self.spent))
        return relax(self.tiles, self.rules, self.queue, self.threshold, budget)

    def _slots(self, blocks: Ints) -> tuple[Floats, Ints]:
        down, across = np.divmod(blocks, self.tiles.across)
        corners = (2 * ROWS * down + 2) * self.tiles.half + across * simd.LANES
        within = np.arange(STRIPS)[:, None] * self.tiles.half + np.arange(simd.LANES)
        return self.u, (corners[:, None] + within.ravel()).ravel()

    def _catch_up(self) -> bool:
        news = self.falls.move(self.rules, self.threshold)
        if news is not None:
            self.spent += _RESTARTING
            self.wake(self.falls.watchers, news)
        return news is not None

    def _measure(self, blocks: Ints, findings: Floats) -> None:
        measure(self.tiles, self.rules, self.threshold, self.most[SIZE], blocks, findings)

    def residuals(self) -> Work[Residuals]:
        found = yield from super().residuals()
        torn = found.gave_up > 0 and self.falls.is_torn(self.rules.floor)
        return found._replace(lag=self.falls.lag(), torn=max(found.torn, torn))

    def read(self, states: Ints | None) -> StateValues:
        mdp, policy = self.task.mdp, self.task.policy
        n = mdp.n_states if states is None else len(states)
        utilities, q = np.empty(n), np.empty((n, 4))
        actions, arrows = np.empty(n, np.int64), np.empty(n, np.uint8)
        given = np.empty(0, np.uint8) if policy is None else policy.arrows
        chosen = np.array([] if states is None else states, np.int64)
        source = mdp.pattern, mdp.role, given, self.tiles, self.rules, self.tie, self.on_floor
        read(*source, chosen, np.empty(ROOM), utilities, actions, arrows, q)
        return StateValues(utilities, actions, arrows, q)
