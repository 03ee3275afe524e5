"""Turns the sweeps of a grid into those of the same grid with a few cells changed."""

import numpy as np

from gridlab.core.exact.grid.falls import Falls
from gridlab.core.exact.grid.packing import pack
from gridlab.core.exact.grid.stencils import Stencils, find_stencils
from gridlab.core.exact.grid.sweeps import TileSweeps
from gridlab.core.exact.grid.tiles import (
    COLUMNS,
    RESTART,
    ROWS,
    Tiles,
    has_room,
    row_and_column,
    slot_at,
    slots_of,
    tiles_of,
    watchers_of,
)
from gridlab.core.exact.sweeps.base import Sweeps
from gridlab.core.exact.sweeps.rules import LOST, largest_reward
from gridlab.core.exact.task import Task
from gridlab.core.mdp.tables import ABSENT, CHOOSES, Mdp
from gridlab.core.support.arrays import Ints
from gridlab.core.support.kernels import helper, kernel, unsigned

_LEAST_TILES = 64
"""A smaller grid is solved from nothing: that takes no longer, and never depends on history."""
_WAYS = ((-1, 0), (0, 1), (1, 0), (0, -1))


def repair(sweeps: Sweeps, task: Task) -> bool:
    """Move `sweeps` on to `task`, unless so much differs that it is better to start over."""
    old, mdp = sweeps.task.mdp, task.mdp
    if not isinstance(sweeps, TileSweeps) or sweeps.count < _LEAST_TILES:
        return False
    alike = (old.gamma, old.n_states, old.width) == (mdp.gamma, mdp.n_states, mdp.width)
    stencils, tiles = find_stencils(mdp) if alike else None, sweeps.tiles
    if (
        stencils is None
        or stencils.slip != tiles.slip
        or stencils.restart != sweeps.stencils.restart
    ):
        return False
    if 16 * largest_reward(mdp) > -sweeps.rules.floor:  # the floor is no longer far below
        return False
    cells = np.empty(mdp.n_states + 4, np.int32)
    count = _changed(old, sweeps.stencils, mdp, stencils, np.full(len(old.role), -1), cells)
    changed = cells[:count]
    if count > 2 * sweeps.count:  # most tiles would be laid out again
        return False
    beside = changed[:, None] + [0, -mdp.width, 1, mdp.width, -1]
    touched = set(tiles_of(tiles, beside.clip(0, mdp.n_states - 1).ravel()).tolist())
    for tile in set(tiles_of(tiles, changed).tolist()):
        touched.update(watchers_of(tiles, tile))
    numbers = np.array(sorted(touched), np.int64)
    lost: Ints = changed[:0]
    if sweeps.trap is not None:
        # Cells that are worth −∞ stay so only while their own moves stay as they were.
        if LOST in tiles.u[slots_of(tiles, changed)] or tiles.u[RESTART] == LOST:
            return False
        lost = _cells_of(tiles, numbers)
        lost = lost[tiles.u[slots_of(tiles, lost)] == LOST]
    if not has_room(tiles, len(numbers)):
        return False
    # Odd cells that are not laid out again still pay what they did.
    sweeps.most = np.maximum(sweeps.most, stencils.most, out=stencils.most)
    sweeps.task, sweeps.stencils = task, stencils
    pack(task, stencils, tiles, sweeps.rules, numbers, False)
    if len(lost):
        sweeps.fix_cells(lost, LOST)
    sweeps.falls = Falls(mdp, stencils.restart, tiles)
    count = _cut_off(mdp, tiles, sweeps.rules.start, cells, count)
    sweeps.wake(np.concatenate([numbers, tiles_of(tiles, cells[:count])]))
    return True


def _cells_of(tiles: Tiles, numbers: Ints) -> Ints:
    down, across = np.divmod(numbers[:, None, None], tiles.across)
    row, column = down * ROWS + np.arange(ROWS)[:, None], across * COLUMNS + np.arange(COLUMNS)
    cells: Ints = (row * tiles.width + column)[(row < tiles.height) & (column < tiles.width)]
    return cells


@kernel
def _changed(old: Mdp, before: Stencils, new: Mdp, after: Stencils, twin: Ints, cells: Ints) -> int:
    """List the cells whose stencils differ. `twin` notes the new pattern that equals an old."""
    count = 0
    for s in range(unsigned(new.n_states)):
        p, q = unsigned(old.pattern[s]), new.pattern[s]
        if twin[p] != q:
            same = old.role[p] == new.role[q]
            for i in range(before.targets.shape[1]):
                same &= before.targets[p, i] == after.targets[q, i]
            for i in range(before.numbers.shape[1]):
                same &= before.numbers[p, i] == after.numbers[q, i]
            twin[p], cells[count], count = q if same else twin[p], s, count + (not same)
    return count


@kernel
def _cut_off(mdp: Mdp, tiles: Tiles, start: float, cells: Ints, count: int) -> int:
    """Take back to `start` the changed `cells`, and those that owed their utility to them.

    Sweeps raise a utility at once, but lower it by a step's cost at a time, since the robot can
    always linger where the old utility still stands. A cell is taken to be cut off if it has no
    neighbour left that is better. That is a guess, and only speed depends on it.
    """
    for s in cells[:count]:
        if mdp.role[mdp.pattern[s]] == CHOOSES:
            tiles.u[slot_at(tiles, s // mdp.width, s % mdp.width)] = start
    head = 0
    while head < count and count + 4 <= len(cells):
        from_row, from_column = row_and_column(cells[head], mdp.width)
        for down, across in _WAYS:
            row, column = from_row + down, from_column + across
            u, s, support = _utility(mdp, tiles, row, column), row * mdp.width + column, -np.inf
            if u > start and mdp.role[mdp.pattern[s]] == CHOOSES:
                for way in _WAYS:
                    support = max(support, _utility(mdp, tiles, row + way[0], column + way[1]))
                if support <= u:
                    tiles.u[slot_at(tiles, row, column)], cells[count], count = start, s, count + 1
        head += 1
    return count


@helper
def _utility(mdp: Mdp, tiles: Tiles, row: int, column: int) -> float:
    inside = 0 <= row < tiles.height and 0 <= column < tiles.width
    if inside and mdp.role[mdp.pattern[row * tiles.width + column]] != ABSENT:
        return float(tiles.u[slot_at(tiles, row, column)])
    return -np.inf
