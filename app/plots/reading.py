"""A chart's values at one place on its x axis, in words."""

import numpy as np

from gridlab.core.series import Chart
from gridlab.core.support.numbers import show_number, show_setting

MOST_MILESTONES = 4
"""More would make a tooltip that hides the plot."""


def read_off(chart: Chart, x: float, near: tuple[float, float]) -> str:
    """Reads at the plotted point that is nearest to `x`, and the milestones within `near`."""
    curves = [curve for curve in chart.curves if curve.x.size]
    if bars := [curve for curve in curves if curve.style == "bars"]:
        curves = bars
    at = min(np.concatenate([c.x for c in curves]).tolist(), key=lambda spot: abs(spot - x))
    lines = [f"{chart.x_label} {f'{at:,.0f}' if at % 1 == 0 else show_number(at)}"]
    for curve in curves:
        # A dashed line holds its level from one corner to the next.
        places = np.flatnonzero(curve.x <= at if curve.style == "dashed" else curve.x == at)
        if places.size and not np.isnan(y := curve.y[n := places[-1]]):
            text = show_setting(y, digits=3) if chart.log_y else show_number(y)
            if curve.band and np.isfinite(margin := curve.band[1][n] - y):
                text += f" ± {show_number(margin)}"
            lines.append(f"{curve.name}: {text.removesuffix('.000') if bars else text}")
    passed = [m for m in chart.milestones if near[0] <= m.x <= near[1]][-MOST_MILESTONES:]
    lines += [f"◆ {m.sentence or f'{m.text}, at {m.x:,.0f}'}" for m in passed]
    return "\n".join(lines)
