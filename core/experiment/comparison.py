"""The finished runs of a comparison, and what they show."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlab.core.experiment.design import Design, Variant
from gridlab.core.experiment.statistics import Estimate, estimate, mean_and_margin
from gridlab.core.experiment.trial import Trial
from gridlab.core.formats.notation import one_line
from gridlab.core.formats.text import typable
from gridlab.core.mdp.results import Solution
from gridlab.core.series.chart import LONG_RUN, Chart, Curve
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import unknown
from gridlab.core.support.numbers import counted

NEAR = 0.05
"""A policy is near-optimal if its loss is within this share of the best start utility."""


class Measure(NamedTuple):
    field: str
    title: str
    label: str
    brief: str


MEASURES = {
    "return": Measure("returns", "Mean return", "return", "return"),
    "undiscounted": Measure(
        "undiscounted_returns", "Mean undiscounted return", "sum of rewards", "sum of rewards"
    ),
    "length": Measure("lengths", "Mean steps per episode", "steps", "steps"),
    "loss": Measure("losses", "Policy loss", "utility lost at the start", "loss"),
    "error": Measure("errors", "Error of the estimate", "error at the start", "error"),
}
OF_POLICIES = ("loss", "error")
"""These are measured at a checkpoint. The rest are means over the episodes before it."""


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """The finished runs of one variant. Arrays are (runs, checkpoints), in order of seed."""

    design: Design
    variant: Variant
    trials: tuple[Trial, ...]
    best: float
    """The best start utility."""

    @property
    def label(self) -> str:
        return self.variant.label

    @cached_property
    def returns(self) -> Floats:
        """The mean over the episodes since the checkpoint before."""
        return self._stack("returns")

    @cached_property
    def undiscounted_returns(self) -> Floats:
        return self._stack("undiscounted_returns")

    @cached_property
    def lengths(self) -> Floats:
        return self._stack("lengths")

    @cached_property
    def losses(self) -> Floats:
        """How much less than the best policy the greedy one earns from the start."""
        return self._stack("losses")

    @cached_property
    def errors(self) -> Floats:
        """How far the estimated start utility is from the one that the method is after."""
        return self._stack("errors")

    def final(self, measure: str = "return") -> Estimate:
        """A measure of episodes over their last tenth; the loss or error after the last one."""
        values = self.values(measure)
        if measure in OF_POLICIES:
            return estimate(values[:, -1])
        weights = self.design.spans * (self.design.checkpoints > self.design.last_tenth)
        return estimate((values * weights).sum(axis=1) / weights.sum())

    def values(self, measure: str) -> Floats:
        values: Floats = getattr(self, _measure(measure).field)
        return values

    @cached_property
    def near_optimal(self) -> Floats:
        """For each run, the checkpoint from which its policy stayed near-optimal; inf if none."""
        near = self.losses <= (NEAR * abs(self.best) if math.isfinite(self.best) else 0)
        staying = np.logical_and.accumulate(near[:, ::-1], axis=1).sum(axis=1)
        since: Floats = np.append(np.inf, self.design.checkpoints[::-1]).take(staying)
        return since

    @property
    def episodes_to_near_optimal(self) -> float:
        """The median run's; inf unless at least half of the runs got there."""
        ordered = np.sort(self.near_optimal)
        return float(ordered[(ordered.size - 1) // 2]) if ordered.size else math.nan

    @property
    def seconds(self) -> float:
        """The mean processor time of a run."""
        return float(np.mean([trial.seconds for trial in self.trials] or [math.nan]))

    @property
    def typical(self) -> Trial | None:
        """Among the runs that kept their final policy, the one with the median final loss."""
        order = np.argsort(self.losses[:, -1], kind="stable")
        kept = [self.trials[n] for n in order if self.trials[n].final]
        return kept[(len(kept) - 1) // 2] if kept else None

    def _stack(self, field: str) -> Floats:
        rows = [getattr(trial, field) for trial in self.trials]
        return np.array(rows, float).reshape(len(rows), self.design.checkpoints.size)

    def __repr__(self) -> str:
        return f"<Summary of {self.label!r}, {len(self.trials)} runs, return {self.final()}>"


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Index it by a label or a position to get a `Summary`."""

    design: Design
    best: Solution
    trials: tuple[Trial, ...] = ()

    @property
    def complete(self) -> bool:
        return len(self.trials) == self.design.runs

    @property
    def checkpoints(self) -> Ints:
        return self.design.checkpoints

    @cached_property
    def summaries(self) -> tuple[Summary, ...]:
        groups: list[list[Trial]] = [[] for _ in self.design.variants]
        for trial in sorted(self.trials, key=lambda trial: trial.seed):
            groups[trial.variant].append(trial)
        return tuple(
            Summary(self.design, variant, tuple(group), self.best.start_utility)
            for variant, group in zip(self.design.variants, groups, strict=True)
        )

    def __getitem__(self, which: int | str) -> Summary:
        if not isinstance(which, str):
            return self.summaries[which]
        for summary in self.summaries:
            if summary.label.casefold() == which.casefold():
                return summary
        named = [s for s in self.summaries if s.variant.method.name == which]
        if len(named) != 1:
            raise unknown("label", which, [summary.label for summary in self.summaries])
        return named[0]

    @property
    def notice(self) -> str:
        return next((trial.notice for trial in self.trials if trial.notice), "")

    def chart(self, measure: str = "return") -> Chart:
        """Each variant's mean with its 95% band, and a sign wherever a run's value is infinite."""
        _, title, label, _ = _measure(measure)
        x = self.checkpoints.astype(float)
        curves = []
        for colour, summary in enumerate(self.summaries):
            if not summary.trials:
                continue
            values = summary.values(measure)
            mean, margin = mean_and_margin(values)
            low = (
                mean - margin if measure in ("return", "undiscounted") else (mean - margin).clip(0)
            )
            curves.append(Curve(summary.label, x, mean, colour, "band", band=(low, mean + margin)))
            if (infinite := np.isinf(values).any(axis=0)).any():
                name, signs = f"{summary.label}: some runs", np.where(infinite, np.inf, np.nan)
                curves.append(Curve(name, x, signs, colour, key=""))
        anywhere = any(v.given.get("starts") == "anywhere" for v in self.design.variants)
        discounted = self.design.world.discount < 1
        if (
            curves
            and (measure == "return" or (measure == "undiscounted" and not discounted))
            and not anywhere
        ):
            best = np.full(2, self.best.start_utility)
            if np.isfinite(best).all():
                curves.append(Curve("best possible", x[[0, -1]], best, style="dashed"))
        return Chart(
            f"{title}, with 95% bands" if len(self.design.seeds) > 1 else title,
            "episode",
            label,
            tuple(curves),
            log_x=self.design.episodes > LONG_RUN,
            hint="The curves fill in as runs finish.",
            infinity="∞ in some runs; the mean is of the rest",
        )

    def table(self, measure: str = "return") -> list[list[str]]:
        """A header, and a row of text for each variant."""
        measure = "return" if measure == "loss" else measure
        final = f"Final {_measure(measure).brief}"
        rows = [["Method", "Runs", final, "Final loss", "Near-optimal after", "Time a run"]]
        for s in self.summaries:
            seconds = f"{s.seconds:.2f} s" if s.seconds >= 1 else f"{1000 * s.seconds:.1f} ms"
            cells = [str(s.final(measure)), str(s.final("loss")), _settling(s), seconds]
            rows.append([s.label, f"{len(s.trials):,}", *(cells if s.trials else ["–"] * 4)])
        return rows

    @property
    def heading(self) -> str:
        design = self.design
        text = f"{counted(len(design.seeds), 'seed')} of {counted(design.episodes, 'episode')}"
        text = f"{one_line(design.world.name)}: {text}"
        progress = f", {len(self.trials):,} of {design.runs:,} runs finished"
        return text if self.complete else text + progress

    def __repr__(self) -> str:
        return self.text()

    def text(self, measure: str = "return") -> str:
        rows = self.table(measure)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [typable("  ".join(map(str.ljust, row, widths))).rstrip() for row in rows]
        return "\n".join([self.heading, *lines, self.notice]).rstrip()


def _measure(name: str) -> Measure:
    if name not in MEASURES:
        raise unknown("measure", name, MEASURES)
    return MEASURES[name]


def _settling(summary: Summary) -> str:
    median, runs = summary.episodes_to_near_optimal, len(summary.trials)
    reached = int(np.isfinite(summary.near_optimal).sum())
    if not math.isfinite(median):
        return f"only {reached} of {runs} got there" if reached else "none got there"
    text = counted(int(median), "episode")
    return text if reached == runs else f"{text} ({reached} of {runs} got there)"
