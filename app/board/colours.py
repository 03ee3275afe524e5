"""The colours of cells, as pixels. They are the same in both themes."""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridlab.core.formats.display import colour_scale
from gridlab.core.support.arrays import Floats

Pixels: TypeAlias = NDArray[np.uint32]
"""Colours as 0xAARRGGBB."""

COLOURS = colour_scale.COLOURS | {
    "home": colour_scale.COLOURS["goal"],
    "hole": "#123a63",
    "portal": "#a98bff",
    "unvisited": "#a9adb8",
    "grass": "#a4d27f",
    "stone": "#cfc6b4",
    "ice": "#bfe5f7",
    "road": "#ecd9a8",
    "thorns": "#b58aa6",
    "reward": "#5fdcb0",
    "coin": "#ffc928",
    "key": "#f0483e",
    "door": "#9a6234",
    "route": "#ff5e3a",
}
_SHADES = 256
_BANDS = 16
_FADE = 0.45
"""How far values that are out of date turn toward plain floor."""


def pixel(colour: str) -> int:
    return 0xFF000000 | int(colour[1:], 16)


def value_pixels(shares: Floats, banded: bool = False, faded: bool = False) -> Pixels:
    """nan is plain floor. Bands show the slope where cells are too small for arrows."""
    places = np.nan_to_num(shares * (_SHADES - 1) + 0.5, copy=False, nan=_SHADES)
    return _shades(banded, faded).take(places.astype(np.intp))


@cache
def _shades(banded: bool, faded: bool) -> Pixels:
    steps = np.linspace(0, 1, _SHADES)
    if banded:
        steps = (steps * _BANDS).round() / _BANDS
    table = colour_scale.scale_colours(np.append(steps, np.nan)).astype(float)
    table += (table[-1] - table) * _FADE * faded
    pixels: Pixels = (table.round() @ [1 << 16, 1 << 8, 1] + 0xFF000000).astype(np.uint32)
    return pixels
