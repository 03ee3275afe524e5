"""The finished runs of one variant of a comparison, and their means with 95% intervals."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlab.core.analysis.score import LEARNED
from gridlab.core.experiment.design import Design
from gridlab.core.experiment.measures import MEASURES, Failure, Trial, find_measure
from gridlab.core.experiment.variants import Variant
from gridlab.core.support.arrays import Floats, Mask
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


def _array_of(measure: str) -> property:
    return property(lambda summary: summary.values(measure), doc=MEASURES[measure].title)


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """Arrays are (runs, checkpoints), in order of seed. A variant that failed has no runs."""

    design: Design
    variant: Variant
    trials: tuple[Trial, ...]
    failure: Failure | None

    returns = _array_of("return")
    undiscounted_returns = _array_of("undiscounted")
    lengths = _array_of("length")
    cumulative_rewards = _array_of("cumulative")
    episodes = _array_of("episodes")
    scores = _array_of("score")
    losses = _array_of("loss")
    errors = _array_of("error")
    rms_errors = _array_of("rms")

    @property
    def label(self) -> str:
        return self.variant.label

    @cached_property
    def _stacked(self) -> Floats:
        shape = len(self.trials), len(MEASURES), len(self.design.checkpoints)
        return np.array([trial.values for trial in self.trials], float).reshape(shape)

    def values(self, measure: str) -> Floats:
        find_measure(measure)
        return self._stacked[:, list(MEASURES).index(measure)]

    def final(self, measure: str = "return") -> Estimate:
        """A measure of episodes over the last tenth of the runs; any other at their end."""
        if find_measure(measure).kind == "mean":
            return self._mean(measure, self.design.checkpoints > self.design.last_tenth)
        return estimate(self.values(measure)[:, -1])

    def overall(self, measure: str, until: int | None = None) -> Estimate:
        """The mean over the whole runs, or up to the checkpoint `until`; or the total by then."""
        counted = self.design.checkpoints <= (until or self.design.length)
        if find_measure(measure).kind == "total":
            return estimate(self.values(measure)[:, counted][:, -1])
        return self._mean(measure, counted)

    def _mean(self, measure: str, counted: Mask) -> Estimate:
        of_episodes = find_measure(measure).kind == "mean"
        spans = np.diff(self.episodes if of_episodes else self.design.checkpoints, prepend=0)
        weights = spans * counted
        with np.errstate(invalid="ignore"):  # nan for a run that finished no episode
            sums = np.where(weights > 0, self.values(measure) * weights, 0.0).sum(axis=1)
            return estimate(sums / weights.sum(axis=-1))

    @cached_property
    def near_optimal(self) -> Floats:
        """For each run, the checkpoint from which its policy counted as learned; inf if none."""
        staying = np.logical_and.accumulate(self.scores[:, ::-1] >= LEARNED, axis=1).sum(axis=1)
        since: Floats = np.append(np.inf, self.design.checkpoints[::-1]).take(staying)
        return since

    @property
    def episodes_to_near_optimal(self) -> float:
        """The median run's, in steps if the runs are; inf unless half of the runs got there."""
        ordered = np.sort(self.near_optimal)
        return float(ordered[(ordered.size - 1) // 2]) if ordered.size else math.nan

    @property
    def cuts(self) -> int:
        """How many episodes of all the runs the step limit cut short."""
        return sum(trial.cuts for trial in self.trials)

    @property
    def seconds(self) -> float:
        """The median time of a run, since the first may have had to compile."""
        return float(np.median([trial.seconds for trial in self.trials] or [math.nan]))

    @property
    def typical(self) -> Trial | None:
        """Among the runs that kept their final policy, the one with the median final score."""
        order = np.lexsort((self.losses[:, -1], -self.scores[:, -1]))
        kept = [self.trials[n] for n in order if self.trials[n].final]
        return kept[(len(kept) - 1) // 2] if kept else None

    def __repr__(self) -> str:
        outcome = self.failure.brief if self.failure else f"return {self.final().text()}"
        return printable(f"<Summary of {self.label!r}, {len(self.trials)} runs, {outcome}>")
