"""The range and ticks of an axis. On a log axis, positions are powers of ten."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridlab.core.series import Chart
from gridlab.core.support.arrays import Floats
from gridlab.core.support.numbers import round_step

EARLY = 0.1
"""The share of the x axis whose wild values may be left off the plot."""
RARE = {"line": 0.0, "dots": 0.04, "band": 0.1}
"""The share of the later values, at each extreme, that may be left off too if they are wild."""
TINY = 1e-200
"""Smaller values count as zero, which keeps the arithmetic of ticks from underflowing."""


class Axis(NamedTuple):
    low: float
    high: float
    log: bool = False
    whole: bool = False
    """Whether it counts things, and so has no ticks between whole numbers."""

    def positions(self, values: Floats) -> Floats:
        return _positions(values, self.log)

    def share(self, values: Floats) -> Floats:
        """How far along the axis each value lies, from 0 to 1."""
        return (self.positions(values) - self.low) / (self.high - self.low)

    def value(self, share: float) -> float:
        position = self.low + share * (self.high - self.low)
        return float(10**position) if self.log else position

    def named(self, places: Sequence[tuple[float, str]]) -> list[tuple[float, str]]:
        """The positions of those labelled values that are on the axis, in order."""
        positions = self.positions(np.array([value for value, _ in places], float)).tolist()
        ticks = zip(positions, (text for _, text in places), strict=True)
        return sorted(tick for tick in ticks if self.low - 1e-9 <= tick[0] <= self.high + 1e-9)

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """At most about `most` round values, as positions, with their labels."""
        span = self.high - self.low
        if self.log and span >= 2:
            step = math.ceil(span / max(most, 1))
            powers = range(math.ceil(self.low / step), math.floor(self.high / step) + 1)
            values = [10.0 ** (power * step) for power in powers]
        else:
            low, high = (10**self.low, 10**self.high) if self.log else (self.low, self.high)
            gap = max(round_step((high - low) / max(most, 2)), float(self.whole))
            multiples = range(math.ceil(low / gap - 1e-9), math.floor(high / gap + 1e-9) + 1)
            values = [multiple * gap for multiple in multiples]
        largest = max(map(abs, values), default=0.0)
        return self.named([(value, _label(value, largest)) for value in values])


def chart_axes(chart: Chart) -> tuple[Axis, Axis]:
    """Axes that show all of x, and the part of y where the run spends its time."""
    x = _x_axis(chart)
    if chart.y_range:
        low, high = _extent([_positions(np.array(chart.y_range), chart.log_y)]) or (0.0, 1.0)
        return x, Axis(low, high if high > low else low + 1, chart.log_y)
    everything, settled = [np.empty(0)], [np.empty(0)]
    for curve in chart.curves:
        y = _positions(curve.y, chart.log_y)
        if curve.style in RARE and not (chart.log_y or curve.points):
            late = x.share(curve.x) >= EARLY
            usual = np.sort(y[late & np.isfinite(y)])
            rare = int(RARE[curve.style] * usual.size)
            settled.append(usual[rare : usual.size - rare])
            everything += [edge[late] for edge in curve.band or ()]
            if curve.style == "dots":
                y = np.sort(y)[y.size // 50 : y.size - y.size // 50]
        else:
            settled.append(np.append(y, 0.0) if curve.style == "bars" else y)
        everything.append(y)
    low, high = _extent(everything + settled) or (0.0, 1.0)
    if (core := _extent(settled)) and (room := max(core[1] - core[0], *map(abs, core))):
        low = low if low >= core[0] - 4 * room else core[0] - room
        high = high if high <= core[1] + 4 * room else core[1] + room
    if not chart.log_y and (rows := sum(np.inf in curve.y for curve in chart.curves)):
        high += min(0.04 * rows, 0.3) * (high - low)  # for the signs of infinite values
    return x, _padded(low, high, chart.log_y)


def _x_axis(chart: Chart) -> Axis:
    spots = [np.empty(0)]
    for curve in chart.curves:
        margin = curve.width if curve.style == "bars" else 0.0
        spots += [curve.x - margin, curve.x + margin] if margin else [curve.x]
    x = np.concatenate(spots)
    low, high = _extent([_positions(x, chart.log_x)]) or (0.0, 1.0)
    whole = bool((x == x.round()).all())
    if any(curve.points for curve in chart.curves):
        margin = 0.03 * (high - low) or 0.5  # for the dots at the ends
        low, high = low - margin, high + margin
    if whole and not chart.log_x and low == 1:
        low = 0.0
    return Axis(low, high if high > low else low + 1, chart.log_x, whole)


def _padded(low: float, high: float, log: bool) -> Axis:
    """Rounded outward, so that a live plot's axis does not tremble."""
    if log:
        return Axis(math.floor(low), max(math.ceil(high), math.floor(low) + 1), log)
    if high - low <= max(1e-9 * abs(high), TINY):
        margin = abs(high) / 10 if abs(high) > TINY else 1.0
        low, high = low - margin, high + margin
    if 0 < low < high / 4:
        low = 0.0
    step = round_step((high - low) / 12)
    bottom = 0.0 if low == 0 else math.floor(low / step - 0.2) * step
    return Axis(bottom, math.ceil(high / step + 0.2) * step)


def _positions(values: Floats, log: bool) -> Floats:
    if not log:
        return values
    return np.log10(np.where(values > TINY, values, np.nan))


def _extent(arrays: list[Floats]) -> tuple[float, float] | None:
    values = np.concatenate(arrays)
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if values.size else None


def _label(value: float, largest: float) -> str:
    text = f"{value:z.10g}"
    if 1e4 <= largest < 1e15:
        for unit, suffix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
            if abs(value) >= unit:
                text = f"{value / unit:.10g}{suffix}"
                break
    return text.replace("e-0", "e-").replace("e+", "e").replace("-", "−")
