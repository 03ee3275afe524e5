"""The colours of a board, in the window, in exports, in notebooks and in the terminal.

Walls are dark and all that the robot can stand on is light, so that one ink serves everywhere.
Even the darkest value has three times the luminance contrast of a wall, and the lightest three
times that again.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from gridlab.core.support.arrays import Bytes, Floats
from gridlab.core.support.numbers import round_step
from gridlab.core.world.cell import CLIFF, TERMINAL, WALL
from gridlab.core.world.world import World

INK = "#10141f"
COLOURS = {
    "floor": "#e9e6dc",
    "wall": "#2b3141",
    "cliff": "#2a1410",
    "start": "#7cc0ff",
    "goal": "#ffd23f",
    "pit": "#ea5a4f",
}
_STOPS = (
    *("#7179d2", "#5a92dd", "#42aadd", "#3bbfd6", "#4bd1cb"),
    *("#74e0bb", "#a5ebab", "#d5f1a5", "#fff7ac"),
)
"""Even steps of Oklab lightness and hue, from blue to yellow: an axis that red-green colour
blindness leaves whole. Lightness alone orders them, so they also survive a grey printer."""
_MOST_SAMPLES = 2000
_STEADY = 0.85
"""A scale stays while the values fill this much of it, so that colours do not flicker."""


class Scale(NamedTuple):
    """The values that get the darkest and the lightest colour."""

    low: float
    high: float

    def shares(self, values: Floats) -> Floats:
        """How far along the scale each is, from 0 to 1; nan stays nan."""
        shares: Floats = ((values - self.low) / ((self.high - self.low) or 1)).clip(0, 1)
        return shares


def scale_for(values: Floats, previous: Scale | None = None) -> Scale | None:
    """Round ends that span the finite `values`, a few outliers apart; None if there are none."""
    values = values[np.isfinite(values)]
    if not values.size:
        return None
    low, high = float(values.min()), float(values.max())
    if high - low <= 1e-9 * max(abs(low), abs(high), 1e-200):
        low, high = low - abs(low or 1), low + abs(low or 1)
    # An odd stride, since an even one could meet only one sort of cell in a maze.
    sample = np.sort(values[:: values.size // _MOST_SAMPLES | 1])
    tail = sample.size // 20
    least, most = float(sample[tail]), float(sample[-1 - tail])
    if most - least > 1e-6 * (high - low):
        margin = (most - least) / 2
        low, high = max(low, least - margin), min(high, most + margin)
    within = previous is not None and previous.low <= low and high <= previous.high
    if previous and within and high - low > _STEADY * (previous.high - previous.low):
        return previous
    step = round_step((high - low) / 50)
    return Scale(math.floor(low / step + 1e-6) * step, math.ceil(high / step - 1e-6) * step)


def rgb(colour: str) -> tuple[int, ...]:
    return tuple(bytes.fromhex(colour[1:]))


def scale_colours(shares: Floats) -> Bytes:
    """Red, green and blue along a new last axis. nan is plain floor."""
    places, stops = np.linspace(0, 1, len(_STOPS)), np.array([*map(rgb, _STOPS)])
    colours = np.stack([np.interp(shares, places, channel) for channel in stops.T], -1)
    colours[np.isnan(shares)] = rgb(COLOURS["floor"])
    return colours.round().astype(np.uint8)


def cell_colours(world: World, values: Floats) -> Bytes:
    """(height, width, 3), on a scale that spans the cells in which the robot chooses."""
    scale = scale_for(values[world.kinds < TERMINAL]) or Scale(0, 1)
    colours = scale_colours(scale.shares(values))
    colours[world.kinds == WALL] = rgb(COLOURS["wall"])
    colours[world.kinds == CLIFF] = rgb(COLOURS["pit"])
    return colours
