"""Means over seeds, with their 95% confidence intervals."""

import math
from typing import NamedTuple

import numpy as np

from gridlab.core.support.arrays import Floats
from gridlab.core.support.numbers import show_number
from gridlab.core.support.printing import printable


class Estimate(NamedTuple):
    """The mean of the runs whose value is finite, and how many were not."""

    mean: float
    margin: float
    """Half the width of the 95% interval; nan with fewer than two finite values."""
    finite: int
    infinite: int

    def text(self) -> str:
        runs = self.finite + self.infinite
        if not self.finite:
            return f"∞ in {runs} of {runs}" if runs else "–"
        decimals = 1 if abs(self.mean) >= 10 else 3
        text = show_number(self.mean, decimals)
        if self.finite > 1:
            text += f" ± {show_number(self.margin, decimals)}"
        return f"∞ in {self.infinite} of {runs}, else {text}" if self.infinite else text

    def __str__(self) -> str:
        return printable(self.text())


def mean_and_margin(values: Floats) -> tuple[Floats, Floats]:
    """Down each column of (runs, checkpoints), over its finite values, by Student's t."""
    from scipy.special import stdtrit

    finite = np.isfinite(values)
    count = finite.sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        mean = np.where(finite, values, 0).sum(axis=0) / count
        variance = (np.where(finite, values - mean, 0) ** 2).sum(axis=0) / (count - 1)
        return mean, stdtrit(count - 1, 0.975) * np.sqrt(variance / count)


def estimate(values: Floats) -> Estimate:
    if not values.size:
        return Estimate(math.nan, math.nan, 0, 0)
    mean, margin = mean_and_margin(values[:, None])
    finite, infinite = int(np.isfinite(values).sum()), int(np.isinf(values).sum())
    return Estimate(float(mean[0]), float(margin[0]), finite, infinite)
