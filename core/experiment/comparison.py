"""The finished runs of a comparison, and what they show."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlab.core.experiment.charts import learning_chart, setting_chart
from gridlab.core.experiment.design import Design
from gridlab.core.experiment.measures import Failure, Trial, find_measure
from gridlab.core.experiment.summary import Summary
from gridlab.core.formats.display.description import typable
from gridlab.core.formats.notation import one_line
from gridlab.core.mdp.results import Solution
from gridlab.core.series.chart import Chart
from gridlab.core.support.arrays import Ints
from gridlab.core.support.errors import unknown
from gridlab.core.support.numbers import counted
from gridlab.core.support.printing import printable

_LONGEST_ERROR = 200


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Index it by a label or a position to get a `Summary`."""

    design: Design
    solutions: tuple[Solution, ...]
    """One for each of the design's `worlds`."""
    trials: tuple[Trial, ...] = ()
    failures: tuple[Failure, ...] = ()

    @property
    def best(self) -> Solution:
        """Of the world that the first variant's runs end in."""
        return self.solutions[self.design.last_world(self.design.variants[0])]

    @property
    def finished(self) -> int:
        """How many runs are over, or given up with their variant."""
        return len(self.trials) + len(self.failures) * len(self.design.seeds)

    @property
    def complete(self) -> bool:
        return self.finished == self.design.runs

    @property
    def checkpoints(self) -> Ints:
        return self.design.checkpoints

    @cached_property
    def summaries(self) -> tuple[Summary, ...]:
        groups: list[list[Trial]] = [[] for _ in self.design.variants]
        for trial in sorted(self.trials, key=lambda trial: trial.seed):
            groups[trial.variant].append(trial)
        failures = {failure.variant: failure for failure in self.failures}
        return tuple(
            Summary(self.design, variant, tuple(groups[n]), failures.get(n))
            for n, variant in enumerate(self.design.variants)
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
        """The first that any run has, under the name of its variant unless all have one."""
        notices = [next((t.notice for t in s.trials if t.notice), "") for s in self.summaries]
        for summary, notice in zip(self.summaries, notices, strict=True):
            if notice:
                return notice if all(notices) else f"{summary.label}: {notice}"
        return ""

    @property
    def first_failure(self) -> str:
        """Its whole message. There must be one."""
        variant, seed, message = min(self.failures)
        return f"{self.design.variants[variant].label}, seed {seed}: {message}"

    def chart(
        self, measure: str = "return", against: str | None = None, early: int | None = None
    ) -> Chart:
        """Each variant's mean as it learns, or each method's `against` a setting that is swept.

        There, `early` adds dashed curves for about so many of the first episodes or steps.
        """
        if against:
            return setting_chart(self.design, self.summaries, measure, against, early)
        best = [solution.start_utility for solution in self.solutions]
        return learning_chart(self.design, self.summaries, measure, best)

    def table(self, measure: str = "return") -> list[list[str]]:
        """A header, and a row of text for each variant. One that failed has just its error."""
        # A passive learner's policy is given, so its score would say nothing of its learning.
        scored = any(variant.method.kind != "passive" for variant in self.design.variants)
        measure = "return" if measure == "score" else measure
        columns: dict[str, Callable[[Summary], str]] = {
            f"Final {find_measure(measure).brief}": lambda s: s.final(measure).text()
        }
        if scored:
            columns |= {"Final score": lambda s: s.final("score").text()}
            columns |= {"Near-optimal after": _settling}
        if any(trial.cuts for trial in self.trials):
            columns["Episodes cut"] = lambda s: f"{s.cuts:,} of {s.episodes[:, -1].sum():,.0f}"
        columns["Time a run"] = lambda s: _duration(s.seconds)
        rows = [["Method", "Runs", *columns]]
        for s in self.summaries:
            if s.failure:
                rows.append([s.label, f"Failed: {one_line(s.failure.brief):.{_LONGEST_ERROR}}"])
            else:
                cells = [cell(s) if s.trials else "–" for cell in columns.values()]
                rows.append([s.label, f"{len(s.trials):,}", *cells])
        return rows

    @property
    def heading(self) -> str:
        design = self.design
        names = dict.fromkeys(design.worlds[variant.world].name for variant in design.variants)
        text = f"{one_line('; '.join(names))}: {counted(len(design.seeds), 'seed')}"
        text += f" of {counted(design.length, design.unit)}"
        text += f", changing after step {design.change_at:,}" if design.change_at else ""
        progress = f", {self.finished:,} of {design.runs:,} runs finished"
        return text if self.complete else text + progress

    def __repr__(self) -> str:
        return printable(self.text())

    def text(self, measure: str = "return") -> str:
        rows = self.table(measure)
        # The last cell of a row needs no padding, and may be a long error.
        widths = [max(len(r[n]) for r in rows if n < len(r) - 1) for n in range(len(rows[0]) - 1)]
        lines = [typable("  ".join(map(str.ljust, row, [*widths, 0]))).rstrip() for row in rows]
        return "\n".join([self.heading, *lines, self.notice]).rstrip()


def _duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{1000 * seconds:.2f} ms"


def _settling(summary: Summary) -> str:
    median, runs = summary.episodes_to_near_optimal, len(summary.trials)
    reached = int(np.isfinite(summary.near_optimal).sum())
    if not math.isfinite(median):
        return f"only {reached} of {runs} got there" if reached else "none got there"
    text = counted(int(median), summary.design.unit)
    return text if reached == runs else f"{text} ({reached} of {runs} got there)"
