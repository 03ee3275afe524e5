"""Steps drawn from an MDP's tables in plain Python, for callers that take one step at a time.

A call into compiled code costs more than a whole step does here. Nothing is imported from NumPy,
so that an agent's process starts at once.
"""

from __future__ import annotations

from array import array
from bisect import bisect
from collections.abc import Callable
from itertools import accumulate
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from gridlab.core.mdp.tables import Mdp

Row = tuple[list[float], list[tuple[int, int, float, int]]]
"""The bounds between a row's outcomes, and the offset, relative, reward and number of each."""


class Stepper:
    def __init__(self, mdp: Mdp) -> None:
        self.end, self.n_actions, self.gamma = mdp.n_states, mdp.n_actions, mdp.gamma
        self._pattern, self._first_row = _plain(mdp.pattern), _plain(mdp.first_row)
        self._first_outcome, self._chance = _plain(mdp.first_outcome), _plain(mdp.chance)
        columns = mdp.offset, mdp.relative.view("u1"), mdp.reward
        self._columns = [*map(_plain, columns), range(len(mdp.chance))]
        self._starts = _plain(mdp.starts)
        self._start_bounds = _plain(mdp.start_chances.cumsum()[:-1])
        self._rows: list[list[Row] | None] = [None] * len(mdp.role)
        """By pattern, written out when it is first met."""

    def start(self, uniform: Callable[[], float]) -> int:
        s: int = self._starts[bisect(self._start_bounds, uniform())]
        return s

    def step(self, s: int, a: int, uniform: Callable[[], float]) -> tuple[int, float]:
        """The next state and the reward. `s` must have the action `a`."""
        bounds, outcomes = (self._rows[self._pattern[s]] or self.rows(s))[a]
        offset, relative, reward, _ = outcomes[bisect(bounds, uniform()) if bounds else 0]
        s_next = offset + s * relative
        if s_next > self.end:  # a chance node
            s_next, more = self.step(s_next, 0, uniform)
            reward += more
        return s_next, reward

    def rows(self, s: int) -> list[Row]:
        """One for each action of `s`. States of one pattern share the list."""
        pattern: int = self._pattern[s]
        if (rows := self._rows[pattern]) is None:
            rows = self._rows[pattern] = []
            for row in range(self._first_row[pattern], self._first_row[pattern + 1]):
                first, last = self._first_outcome[row : row + 2]
                outcomes = zip(*(column[first:last] for column in self._columns), strict=True)
                rows.append((list(accumulate(self._chance[first : last - 1])), list(outcomes)))
        return rows


def _plain(values: NDArray[Any]) -> array[Any]:
    """As compact as NumPy's array, but its items are Python's own numbers, and quick to reach."""
    return array(values.dtype.char, values.tobytes())
