"""Rows of numbers along a growing x, thinned so that there are never more than about a thousand."""

import math

import numpy as np
from numpy.typing import ArrayLike

from gridlab.core.support.arrays import Floats, Ints

EVEN, EARLY, RECENT = 512, 384, 128
"""How many bins are spread evenly, crowd toward x = 0, and crowd toward the latest change."""


class ThinnedRows:
    """Keeps the first row in each bin of x, and the newest row.

    The bins move only when x doubles, so the points of a live plot stay where they are.
    """

    def __init__(self, columns: int) -> None:
        self._table = np.empty((EVEN + EARLY + RECENT + 4, 1 + columns))
        self._count = 0
        self._focus = 0.0
        self._passing = False
        self._rebin(EVEN)

    @property
    def x(self) -> Floats:
        return self._table[: self._count, 0].copy()

    @property
    def size(self) -> int:
        return self._count

    @property
    def end(self) -> float:
        return float(self._table[self._count - 1, 0]) if self._count else 0.0

    @property
    def newest(self) -> Floats:
        """The newest row, or zeros if there is none."""
        row: Floats = self._table[max(self._count - 1, 0), 1:]
        return row.copy() if self._count else np.zeros_like(row)

    def column(self, index: int) -> Floats:
        return self._table[: self._count, 1 + index].copy()

    def add(self, x: float, row: ArrayLike) -> None:
        """`x` must not fall. A second row at the same x replaces the first."""
        self._reach(x)
        if self._count and (self._passing or x <= self.end):
            self._count -= 1
        self._passing = self._count > 0 and x < self.next_edge(self.end)
        self._table[self._count, 0] = x
        self._table[self._count, 1:] = row
        self._count += 1

    def next_edge(self, x: float) -> float:
        """The least x beyond this one that begins a bin."""
        after = int(self._edges.searchsorted(x, "right"))
        return float(self._edges[after]) if after < self._edges.size else x + 1

    def edges_up_to(self, x: float) -> Floats:
        """The beginnings of the bins between the newest row and `x`, both left out."""
        self._reach(x)
        return self._edges[
            self._edges.searchsorted(self.end, "right") : self._edges.searchsorted(x)
        ]

    def focus(self) -> None:
        """Keep what follows the newest row in detail, like the beginning."""
        self._focus = self.end
        self._rebin(self._edges[-1])

    def rearrange(self, sources: Ints) -> None:
        """Make new columns from the old ones at `sources`; -1 gives a column with no past."""
        table = np.empty((len(self._table), 1 + sources.size))
        old = self._table[: self._count]
        table[: self._count, 0] = old[:, 0]
        table[: self._count, 1:] = np.where(sources < 0, np.nan, old[:, 1 + sources])
        self._table = table

    def to_array(self) -> Floats:
        """The rows, each beginning with its x."""
        return self._table[: self._count].copy()

    def restore(self, rows: Floats, focus: float = 0.0) -> None:
        """Take back `to_array`, and where `focus` was last called. ValueError if they are unfit."""
        if rows.shape[1:] != self._table.shape[1:]:
            raise ValueError("the rows have the wrong length")
        self._table[: len(rows)], self._count = rows, len(rows)
        x = np.append(self.x, focus)
        if not (np.isfinite(x).all() and x.min() >= 0 and (np.diff(self.x) > 0).all()):
            raise ValueError("the rows are out of order")
        self._focus = focus
        self._rebin(2 ** math.ceil(math.log2(max(self.end, EVEN))))

    @property
    def focused_at(self) -> float:
        return self._focus

    def _reach(self, x: float) -> None:
        if x > self._edges[-1]:
            self._rebin(2 ** math.ceil(math.log2(x)))

    def _rebin(self, horizon: float) -> None:
        edges = (
            np.linspace(0, horizon, EVEN + 1),
            np.geomspace(1, horizon, EARLY),
            self._focus + np.geomspace(1, max(1, horizon - self._focus), RECENT),
        )
        self._edges = np.unique(np.concatenate(edges).round().clip(max=horizon))
        keep = np.diff(self._edges.searchsorted(self.x, "right"), prepend=-1) > 0
        # The newest row is only passing if an earlier one already stands for its bin.
        self._passing = not keep[-1:].all()
        keep[-1:] = True
        rows = self._table[: self._count][keep]
        self._count = len(rows)
        self._table[: self._count] = rows
