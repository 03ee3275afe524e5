"""The transition table `P`, in the form that Gymnasium's toy-text environments have."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from gridlab.core.world.cell import CLIFF, TERMINAL
from gridlab.core.world.legacy_backup import chances_of
from gridlab.core.world.legacy_mdp import Mdp

Outcomes = list[tuple[float, int, float, bool]]
"""The probability, next observation, reward, and whether the episode has ended."""


class Table(Mapping[int, dict[int, Outcomes]]):
    """`P[s][a]`, worked out for each `s` when it is first asked for.

    Where terminals have an exit, it leads to one more observation after the cells. That one
    loops and pays nothing, so code that ignores `terminated` still gets the right utilities.
    """

    def __init__(self, mdp: Mdp) -> None:
        self._mdp = mdp
        self._rows: dict[int, dict[int, Outcomes]] = {}

    def __len__(self) -> int:
        return len(self._mdp.kind) + self._mdp.has_exit

    def __iter__(self) -> Iterator[int]:
        return iter(range(len(self)))

    def __getitem__(self, s: int) -> dict[int, Outcomes]:
        if s not in self._rows:
            if not isinstance(s, int | np.integer) or not 0 <= s < len(self):
                raise KeyError(s)
            self._rows[s] = {a: self._outcomes(int(s), a) for a in range(4)}
        return self._rows[s]

    def _outcomes(self, s: int, a: int) -> Outcomes:
        mdp, cells = self._mdp, len(self._mdp.kind)
        if s == cells or mdp.kind[s] >= (CLIFF if mdp.has_exit else TERMINAL):
            return [(1.0, s, 0.0, True)]
        if mdp.kind[s] == TERMINAL:
            return [(1.0, cells, float(mdp.pays[s, a]), True)]
        chances = chances_of(mdp, np.array([s]), 1 << a)[0]
        merged: defaultdict[tuple[int, float], float] = defaultdict(float)
        for way in np.flatnonzero(chances):
            lands = int(mdp.lands[s, way])
            places = [lands] if lands < cells else mdp.starts.tolist()
            for s_next in places:
                merged[s_next, float(mdp.pays[s, way])] += float(chances[way]) / len(places)
        return [
            (p, s_next, r, not mdp.has_exit and bool(mdp.kind[s_next] == TERMINAL))
            for (s_next, r), p in merged.items()
        ]
