"""Where what has been learned belongs in a changed world: each cell keeps its (x, y)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.schedules import REMEMBERED
from gridlab.core.support.arrays import Bytes, Ints
from gridlab.core.world.world import World


class Relocation:
    def __init__(self, old: World, new: World, visits: Ints) -> None:
        rows, columns = min(old.height, new.height), min(old.width, new.width)
        same = _roles(old)[-rows:, :columns] == _roles(new)[-rows:, :columns]
        places = np.arange(new.tiles.size, dtype=np.int32).reshape(new.shape)[-rows:, :columns]
        self.states = np.full(old.tiles.size + 2, -1, np.int32)
        """The new state of each old one; -1 if what was learned of it no longer applies."""
        self.states[:-2].reshape(old.shape)[-rows:, :columns] = np.where(same, places, -1)
        self.states[-1] = new.tiles.size + 1
        # Most of a large world has never been visited, and has nothing to bring along.
        self._from = np.flatnonzero((self.states >= 0) & (visits > 0))
        self._to = self.states[self._from]

    def carry(self, old: NDArray[Any], new: NDArray[Any]) -> None:
        """Copy the rows of a table to their new places."""
        new[self._to] = old[self._from]

    def carry_counts(self, old: Ints, new: Ints) -> None:
        """The same, but wound back, so that the learner is ready to change its mind."""
        new[self._to] = np.minimum(old[self._from], REMEMBERED)


def _roles(world: World) -> Bytes:
    """Alike for cells whose estimates mean the same thing."""
    terminal = 1 if world.reward_timing == "state" else 2
    return np.array([0, 0, 0, terminal, 3, 3], np.uint8).take(world.kinds)
