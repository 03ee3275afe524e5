"""A bounded record of any number of episodes: some of them singly, and exact means of all."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from gridlab.core.series.thinned import ThinnedRows
from gridlab.core.support.arrays import Floats, Ints

Kind: TypeAlias = Literal["return", "undiscounted", "length"]

LEAST_WINDOW = 25


class Measure(NamedTuple):
    title: str
    label: str


MEASURES: dict[Kind, Measure] = {
    "return": Measure("Return per episode", "return"),
    "undiscounted": Measure("Undiscounted return", "undiscounted return"),
    "length": Measure("Steps per episode", "steps"),
}


class EpisodeLog:
    """Each row has one episode's measures and their running totals.

    The mean between any two rows is then exact, whichever rows have been dropped.
    """

    def __init__(self) -> None:
        self.rows = ThinnedRows(2 * len(MEASURES))

    @property
    def count(self) -> int:
        return int(self.rows.end)

    def add(self, measures: tuple[Floats, Floats, Ints]) -> None:
        added, before = len(measures[0]), self.count
        if not added:
            return
        numbers = np.append(self.rows.edges_up_to(before + added), before + added)
        ends = numbers.astype(np.int64) - before
        begins = np.append(0, ends[:-1])
        sums = [np.add.reduceat(values, begins) for values in measures]
        totals = self.rows.newest[len(MEASURES) :] + np.transpose(sums).cumsum(axis=0)
        singles = np.transpose([values[ends - 1] for values in measures])
        for number, row in zip(numbers, np.hstack([singles, totals]), strict=True):
            self.rows.add(number, row)

    def singles(self, kind: Kind) -> Floats:
        return self.rows.column(list(MEASURES).index(kind))

    def moving_mean(self, kind: Kind, changes: Floats) -> Floats:
        """At each row, the mean of about the last tenth of the episodes since a change.

        `changes` are episode numbers in order, beginning with 0.
        """
        x = np.append(0.0, self.rows.x)
        totals = np.append(0.0, self.rows.column(len(MEASURES) + list(MEASURES).index(kind)))
        now = x[1:]
        window = np.maximum(LEAST_WINDOW, (now - changes[changes.searchsorted(now) - 1]) / 10)
        back = x.searchsorted(np.maximum(now - window, 0), "right") - 1
        means: Floats = (totals[1:] - totals[back]) / (now - x[back])
        return means
