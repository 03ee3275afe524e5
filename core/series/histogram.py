"""The spread of a crowd's returns."""

import numpy as np

from gridlab.core.series.chart import Chart, Curve
from gridlab.core.support.arrays import Floats
from gridlab.core.support.numbers import show_number

MAX_BARS = 48


def histogram_chart(returns: Floats, expected: float | None = None) -> Chart:
    """How many robots earned each return, with their mean beside the policy's `expected` return."""
    returns = returns[np.isfinite(returns)]
    curves = []
    if returns.size:
        bars = _bars(returns)
        height = np.array([0.0, bars.y.max()])
        mean = float(returns.mean())
        curves = [bars, Curve(f"mean {show_number(mean)}", np.full(2, mean), height, 1)]
        if expected is not None and np.isfinite(expected):
            name = f"expected {show_number(expected)}"
            curves.append(Curve(name, np.full(2, expected), height, style="dashed"))
    hint = "Each robot's return appears here when its episode ends."
    return Chart("Returns of the crowd", "return", "robots", tuple(curves), hint=hint)


def _bars(returns: Floats) -> Curve:
    """Returns often differ by whole living rewards. Bars that did not would alternate in height."""
    values = np.unique(returns.round(9))
    gaps = np.diff(values)
    span = float(values[-1] - values[0])
    unit = float(gaps.min()) if gaps.size else max(abs(float(values[0])), 1.0) / 10
    width = unit * max(1.0, np.ceil(span / MAX_BARS / unit))
    first = values[0] - unit / 2
    places, counts = np.unique((returns - first) // width, return_counts=True)
    x = first + (places + 0.5) * width
    return Curve("robots", x, counts.astype(float), 0, "bars", key="", width=width)
