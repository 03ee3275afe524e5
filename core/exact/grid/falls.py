"""The utility after a fall, which is that of a start or the mean over several.

It is held still while the rest settle, and then moved by the secant method.
"""

from functools import cached_property

import numpy as np

from gridlab.core.exact.grid.simd import LANES
from gridlab.core.exact.grid.tiles import END, RESTART, Tiles, slots_of, watchers_of
from gridlab.core.exact.rounding import EPSILON
from gridlab.core.exact.sweeps.rules import LOST, SweepRules
from gridlab.core.mdp.tables import Mdp, outcomes_of
from gridlab.core.support.arrays import Ints


class Falls:
    """They lead to the node `restart`, unless that is negative."""

    def __init__(self, mdp: Mdp, restart: int, tiles: Tiles) -> None:
        self._tiles, self._possible = tiles, restart >= 0
        self._last: tuple[float, float] | None = None
        if restart > mdp.n_states:
            _, k, starts = outcomes_of(mdp, np.array([restart]))
            self._chances = mdp.chance[k]
            self._slots = np.where(starts < mdp.n_states, slots_of(tiles, starts), END)
        elif self._possible:
            self._chances, self._slots = np.ones(1), slots_of(tiles, np.array([restart]))

    @cached_property
    def watchers(self) -> Ints:
        """The tiles where the robot can fall."""
        return np.array(watchers_of(self._tiles, self._tiles.size), np.int64)

    def is_torn(self, floor: float) -> bool:
        """Whether a fall can lead both to a cell on the floor and to one off it."""
        return self._possible and len(np.unique(self._tiles.u[self._slots] == floor)) > 1

    def found(self) -> float:
        """What the utility after a fall should be."""
        if not self._possible:
            return 0.0
        u = self._tiles.u[self._slots]
        # Equal utilities must have exactly that mean, or the floor would not be recognised.
        highest = float(u.max())
        return LOST if u.min() <= LOST else highest + float((self._chances * (u - highest)).sum())

    def lag(self) -> float:
        return abs(self.found() - float(self._tiles.u[RESTART]))

    def hold(self, utility: float) -> None:
        self._tiles.u[RESTART : RESTART + LANES] = utility

    def move(self, rules: SweepRules, threshold: float) -> float | None:
        """If the utility held is out of date, move it and return the one found."""
        held, found = float(self._tiles.u[RESTART]), self.found()
        if abs(found - held) <= threshold + 2 * EPSILON * abs(found):
            self._last = None
            return None
        before, self._last = self._last, (held, found)
        slope = (found - before[1]) / (held - before[0]) if before and held != before[0] else 0.0
        # A slope so near 1 may be only rounding.
        moved = held + (found - held) / (1 - slope) if 0 < slope < 1 - 1e-9 else found
        self.hold(min(max(moved, rules.floor), rules.ceiling))
        return found
