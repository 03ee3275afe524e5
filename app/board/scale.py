"""The colour scale: which values it spans, and the colour of each."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PySide6.QtGui import QColor

from gridlab.app.board.look import mix
from gridlab.app.theme.colours import Theme
from gridlab.core.support.arrays import Floats
from gridlab.core.support.numbers import round_step

Pixels: TypeAlias = NDArray[np.uint32]
"""Colours as 0xAARRGGBB."""

_STEPS = 127
_FAINTEST = 0.18
"""The strength of the end nearest to zero on a scale that leaves zero out."""
_TINGE = 0.08
"""The least strength of a value that is not zero, so that news can be seen to spread."""
ENDLESS_STRENGTH = 0.45
"""Of −∞: shut-off regions have marks of their own, and should not outshine the rest."""
_BANDS = 16
_MOST_SAMPLES = 2000


class Scale(NamedTuple):
    """Zero is always the colour of the floor, and each sign has a hue and a reach of its own."""

    low: float
    high: float

    def serves(self, low: float, high: float) -> bool:
        return self.low <= low and high <= self.high and high - low > 0.45 * (self.high - self.low)

    def strength(self, values: Floats) -> Floats:
        """From -1 at the bad end to 1 at the good end; 0 for nan."""
        low, high = self
        if low > 0:
            knots, strengths = [0, low, high], [0, _FAINTEST, 1]
        elif high < 0:
            knots, strengths = [low, high, 0], [-1, -_FAINTEST, 0]
        else:
            reach = high - low
            tiny = min(-low or reach, high or reach) * 1e-9
            knots = [low or -reach, -tiny, tiny, high or reach]
            strengths = [-1, -_TINGE, _TINGE, 1]
        result: Floats = np.interp(values, knots, strengths)
        result[np.isnan(values)] = 0
        result[values == np.inf], result[values == -np.inf] = 1, -ENDLESS_STRENGTH
        return result


def scale_for(values: Floats, previous: Scale | None = None, stake: float = 0) -> Scale | None:
    """Round ends that span the finite `values`, outliers apart; None if there are none.

    `previous` stays for as long as it serves. Each sign that is present reaches at least `stake`.
    """
    values = values[np.isfinite(values)]
    if values.size > _MOST_SAMPLES:
        values = np.append(
            values[:: values.size // _MOST_SAMPLES | 1], (values.min(), values.max())
        )
    if not values.any():
        return Scale(0, 1) if values.size else None
    sizes = -values[values < 0], values[values > 0]
    loss, gain = (max(_reach(some), stake) if some.size else 0.0 for some in sizes)
    # A trifling loss among large gains should not look like a disaster.
    low, high = -max(loss, gain / 4) if loss else 0.0, gain
    if not (low and high) and (nearest := float(np.abs(values).min())) < 0.9999 * (high - low):
        low, high = (nearest, high) if high else (low, -nearest)
    if previous and previous.serves(low, high):
        return previous
    down, up = (_step(-low), _step(high)) if low < 0 < high else (_step(high - low),) * 2
    low = math.floor(low / down + 1e-9) * down
    return Scale(low, max(math.ceil(high / up - 1e-9) * up, low + down))


def _step(span: float) -> float:
    """A round number that is about a fifth of `span`."""
    return round_step(0.999 * max(span / 5, 1e-300))


def _reach(sizes: Floats) -> float:
    """The largest of `sizes`, unless that is far beyond nearly all the rest."""
    ordered = np.sort(sizes)
    return float(min(ordered[-1], 3 * ordered[int((sizes.size - 1) * 0.95)]))


def pixel(colour: str) -> int:
    return 0xFF000000 | int(colour[1:], 16)


def colours(strength: Floats, theme: Theme, overlay: str, far: bool = False) -> Pixels:
    """From `far` they are more vivid, and in bands that show the slope in place of arrows."""
    steps = strength * _STEPS
    steps += _STEPS + 0.5
    return _ramp(theme, overlay, far).take(steps.astype(np.intp), mode="clip")


@cache
def _ramp(theme: Theme, overlay: str, far: bool) -> Pixels:
    """Up close, the ends stop short of where the text on a cell would be hard to read."""
    hues = {"visits": theme.series[0], "error": theme.series[3], "chances": theme.series[1]}
    good = mix(theme.floor, theme.good, 0.85 if theme.dark else 1)
    bad = mix(theme.floor, theme.bad, 0.8 if theme.dark else 0.9)
    if overlay in hues:
        share = 0.42 if overlay == "chances" and theme.dark else 0.56
        good = mix(theme.floor, hues[overlay], share)
    steps = np.arange(-_STEPS, _STEPS + 1)[:, None]
    shares = np.abs(steps) / _STEPS
    if far:
        good, bad = (_vivid(hue, theme) for hue in (hues.get(overlay, theme.good), theme.bad))
        shares = np.ceil(shares * _BANDS) / _BANDS
    floor, up, down = (np.array([*bytes.fromhex(c[1:])]) for c in (theme.floor, good, bad))
    channels = (floor + (np.where(steps > 0, up, down) - floor) * shares).round()
    ramp: Pixels = (channels @ [1 << 16, 1 << 8, 1] + 0xFF000000).astype(np.uint32)
    return ramp


def _vivid(colour: str, theme: Theme) -> str:
    """As light as it goes on a dark floor, and deepened on a light one."""
    return QColor(colour).lighter(135).name() if theme.dark else QColor(colour).darker(118).name()
