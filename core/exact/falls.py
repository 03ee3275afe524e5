"""The utility after a fall, which is the mean over all the starts.

It is held still while the rest settle, and then moved by the secant method.
"""

from functools import cached_property

import numpy as np

from gridlab.core.exact.lanes import LANES
from gridlab.core.exact.tiles import LOST, RESTART, Rules, Tiles, slots_of, watchers_of
from gridlab.core.exact.work import EPSILON
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.world.world import World


class Falls:
    """For `tiles` as they are now laid out."""

    def __init__(self, world: World, tiles: Tiles) -> None:
        self._tiles, self._list = tiles, tiles.facts.shape[1]
        can_fall = tiles.watchers[self._list, 1] >= 0
        self._starts = slots_of(tiles, world.starts, world.width) if can_fall else np.zeros(0, int)
        self._last: tuple[float, float] | None = None

    @cached_property
    def watchers(self) -> Ints:
        """The tiles where the robot can fall."""
        return np.array(watchers_of(self._tiles, self._list), np.int64)

    def at_starts(self) -> Floats:
        """The utilities that a fall can lead to: none if the robot cannot fall."""
        return self._tiles.u[self._starts]

    def found(self) -> float:
        """What the utility after a fall should be."""
        if not len(self._starts):
            return 0.0
        total = float(self.at_starts().sum())
        return LOST if total <= LOST else total / len(self._starts)

    def lag(self) -> float:
        return abs(self.found() - float(self._tiles.u[RESTART]))

    def hold(self, utility: float) -> None:
        self._tiles.u[RESTART : RESTART + LANES] = utility

    def move(self, rules: Rules, threshold: float) -> float | None:
        """If the utility held is out of date, move it and return the one found."""
        held, found = float(self._tiles.u[RESTART]), self.found()
        if abs(found - held) <= threshold + 2 * EPSILON * abs(found):
            self._last = None
            return None
        before, self._last = self._last, (held, found)
        slope = (found - before[1]) / (held - before[0]) if before and held != before[0] else 0.0
        moved = held + (found - held) / (1 - slope) if 0 < slope < 1 - 1e-9 else found
        self.hold(min(max(moved, rules.floor), rules.ceiling))
        return found
