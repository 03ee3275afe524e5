"""A comparison's plots: a measure as learning goes on, or against a setting."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gridlab.core.experiment.design import Design
from gridlab.core.experiment.measures import find_measure
from gridlab.core.experiment.summary import Summary, mean_and_margin
from gridlab.core.experiment.variants import labels
from gridlab.core.series.chart import BEST_ON_AVERAGE, Chart, Curve
from gridlab.core.support.arrays import Floats
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import counted
from gridlab.core.support.settings import Number, Setting

_HINT = "The curves fill in as runs finish."
_INFINITY = "∞ in some runs; the mean is of the rest"
_WIDE_RANGE = 30
"""Lengths or settings that differ by this factor get a log axis."""
_MOST_TICKS = _MOST_BANDS = 12
"""More would run into one another."""


def learning_chart(
    design: Design, summaries: Sequence[Summary], measure: str, best: Sequence[float]
) -> Chart:
    """Each variant's mean with its 95% band. `best` is the best start utility of each world."""
    quantity, curves, banded = find_measure(measure), [], len(summaries) <= _MOST_BANDS
    for colour, summary in enumerate(summaries):
        if not summary.trials:
            continue
        x, values = design.checkpoints.astype(float), summary.values(measure)
        if measure == "rms" and not design.is_long:
            x, values = np.append(0.0, x), np.insert(values, 0, summary.trials[0].first_rms, axis=1)
        curve = _banded(summary.label, x, *mean_and_margin(values), colour, measure)
        curves.append(curve if banded else replace(curve, style="line", band=None))
        if (infinite := np.isinf(values).any(axis=0)).any():
            name, signs = f"{summary.label}: some runs", np.where(infinite, np.inf, np.nan)
            curves.append(Curve(name, x, signs, colour, key=""))
    marks = (design.change_at,) if design.change_at and design.unit == "step" else ()
    anywhere = any(v.given.get("starts") == "anywhere" for v in design.variants)
    undiscounted = all(world.discount == 1 for world in design.worlds)
    is_utility = measure == "return" or (measure == "undiscounted" and undiscounted)
    if curves and is_utility and not anywhere and (marks or not design.change_at):
        edges = np.array([design.checkpoints[0], *marks, design.length], float)
        for n, level in enumerate(best):
            span = edges[n : n + 2] if marks else edges
            if np.isfinite(level):
                line = Curve(BEST_ON_AVERAGE, span, np.full(2, level), style="dashed")
                if len(best) > 1 and not marks:  # in the colour of its world's first curve
                    first = [variant.world for variant in design.variants].index(n)
                    line = replace(line, colour=first, key=BEST_ON_AVERAGE)
                curves.append(line)
    return Chart(
        f"{quantity.title}, with 95% bands" if banded and len(design.seeds) > 1 else quantity.title,
        design.unit,
        quantity.label,
        tuple(curves),
        log_x=design.is_long,
        log_y=measure == "length" and _is_wide([y for curve in curves for y in curve.y]),
        marks=marks,
        hint=_HINT,
        infinity=_INFINITY,
    )


def swept_settings(design: Design) -> dict[str, Setting]:
    """Those that can go on the x axis: they were given several numbers."""
    described = {s.name: s for variant in design.variants for s in variant.method.settings}
    given = [variant.given for variant in design.variants]
    return {
        name: setting
        for name, setting in described.items()
        if isinstance(setting, Number)
        and len({g[name] for g in given if isinstance(g.get(name), int | float)}) > 1
    }


def checked_axis(design: Design, against: str) -> Setting:
    swept = swept_settings(design)
    if (name := str(against).replace("-", "_")) not in swept:
        remedy = f"Choose from: {', '.join(swept)}" if swept else "Sweep one, as in alpha=0.1,0.5"
        raise GridlabError(
            f"{against!r:.40} cannot go on the x axis, which needs a setting with several "
            f"numbers. {remedy}."
        )
    return swept[name]


def setting_chart(
    design: Design, summaries: Sequence[Summary], measure: str, against: str, early: int | None
) -> Chart:
    """The mean over the whole runs, and dashed over their `early` part, for each value."""
    quantity, setting = find_measure(measure), checked_axis(design, against)
    names = labels(design.variants, design.worlds, without=setting.name)
    groups: dict[str, list[tuple[float, Summary]]] = {}
    for name, summary in zip(names, summaries, strict=True):
        if isinstance(value := summary.variant.given.get(setting.name), int | float):
            groups.setdefault(name, []).append((value, summary))
    until = early and int(design.checkpoints[np.abs(design.checkpoints - early).argmin()])
    curves = []
    for colour, (name, group) in enumerate(groups.items()):
        group.sort(key=lambda point: point[0])
        x = np.array([value for value, _ in group], float)
        mean, margin, _, infinite = np.transpose([s.overall(measure) for _, s in group])
        if any(summary.trials for _, summary in group):
            curves.append(_banded(name, x, mean, margin, colour, measure, points=True))
        if infinite.any():
            signs = np.where(infinite, np.inf, np.nan)
            curves.append(Curve(f"{name}: some runs", x, signs, colour, key=""))
        if until:
            key = f"first {counted(until, design.unit)}"
            mean = np.array([summary.overall(measure, until).mean for _, summary in group])
            curves.append(Curve(f"{name}, {key}", x, mean, colour, "dashed", key, points=True))
    values = sorted({value for group in groups.values() for value, _ in group})
    extent = "after" if quantity.kind == "total" else "averaged over"
    title = quantity.title.removeprefix("Mean ") if quantity.kind == "mean" else quantity.title
    return Chart(
        f"{title[0].upper()}{title[1:]}, {extent} {counted(design.length, design.unit)}",
        setting.label,
        quantity.label,
        tuple(curves),
        log_x=values[0] > 0 and _is_wide(values),
        hint=_HINT,
        infinity=_INFINITY,
        x_ticks=tuple((v, setting.show(v)) for v in values if len(values) <= _MOST_TICKS),
    )


def framed(chart: Chart, y_range: tuple[float, float] | None) -> Chart:
    """With a figure's own `y_range`, unless other settings have taken most of it out of sight."""
    y = np.concatenate([[], *(curve.y for curve in chart.curves)])
    in_sight = y_range and 2 * np.count_nonzero((y_range[0] <= y) & (y <= y_range[1])) >= len(y)
    return replace(chart, y_range=y_range) if in_sight else chart


def _banded(
    name: str, x: Floats, mean: Floats, margin: Floats, colour: int, measure: str,
    points: bool = False,
) -> Curve:  # fmt: skip
    least = -np.inf if measure in ("return", "undiscounted", "cumulative") else 0.0
    most = 1.0 if measure == "score" else np.inf
    low, high = (mean - margin).clip(least), (mean + margin).clip(None, most)
    return Curve(name, x, mean, colour, "band", band=(low, high), points=points)


def _is_wide(values: Sequence[float]) -> bool:
    positive = [value for value in values if value > 0]
    return bool(positive) and max(positive) >= _WIDE_RANGE * min(positive)
