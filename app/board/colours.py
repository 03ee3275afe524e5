"""The colours of cells, as pixels. They are the same in both themes."""

from functools import cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridlab.app.board.view_values import UNSEEN, ViewValues
from gridlab.app.board.viewport import Viewport
from gridlab.core.formats.display import colour_scale
from gridlab.core.formats.display.colour_scale import Scale, scale_for
from gridlab.core.support.arrays import Floats, Mask
from gridlab.core.world.cell import CLIFF, TERMINAL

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
_LEAST_SHARE = 0.25
"""While values span less than this share of the exact ones, the scale reaches toward those."""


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


def scale_of(in_view: ViewValues, previous: Scale | None) -> Scale | None:
    values = _measures(in_view)[_valued(in_view) & ~_unvisited(in_view)]
    values = values[np.isfinite(values)]
    if in_view.overlay not in ("utilities", "q"):
        # Counts, errors and chances are measured from 0.
        scale = scale_for(np.append(values, 0), previous) if values.any() else None
        return Scale(0, scale.high if scale else 1)
    if in_view.exact is not None and values.size:
        # First estimates differ by trifles, which must not look like the best and worst there is.
        exact = in_view.exact[_valued(in_view) & ~in_view.occupied]
        ends, goal = (
            (values.min(), values.max()),
            scale_for(exact) or Scale(values.min(), values.max()),
        )
        if ends[1] - ends[0] < _LEAST_SHARE * (goal.high - goal.low):
            reach = ends + _LEAST_SHARE * (np.array(goal) - ends)
            return scale_for(np.append(ends, reach), previous)
    if in_view.q is None or not values.size:
        return scale_for(values, previous)
    q = in_view.q[in_view.shared].ravel()
    q = np.append(q[np.isfinite(q)], values)
    # A few dreadful actions, such as steps off a cliff, must not take the colour from the rest.
    lowest = min(values.min() - (np.ptp(values) / 2 or np.inf), np.quantile(q, 0.2))
    return scale_for(np.maximum(q, lowest), previous)


def shade(in_view: ViewValues, scale: Scale | None, viewport: Viewport) -> Pixels:
    """For each cell, or for each of its actions. The less error, the lighter."""
    valued = _valued(in_view)
    values = np.where(valued, _measures(in_view), np.nan)
    if in_view.q is not None:
        values = np.where(in_view.shared[..., None], in_view.q, values[..., None])
    shares = (scale or Scale(0, 1)).shares(values)
    if in_view.overlay == "error":
        shares = 1 - shares
    colours = value_pixels(shares, banded=not viewport.near, faded=in_view.stale)
    colours[_unvisited(in_view)] = pixel(COLOURS["unvisited"])
    if in_view.q is None and (viewport.near or viewport.view.stride > 1):
        _spread(colours, ~valued | in_view.occupied)
    return colours


def _measures(in_view: ViewValues) -> Floats:
    values = in_view.values
    return np.log10(np.maximum(values, 1)) if in_view.overlay == "visits" else values


def _valued(in_view: ViewValues) -> Mask:
    """A terminal's worth is on its plate, and would only stretch the scale."""
    return in_view.kinds < (TERMINAL if in_view.overlay in ("utilities", "q") else CLIFF)


def _unvisited(in_view: ViewValues) -> Mask:
    """A guess about such a cell means nothing, though its error does."""
    never: Mask = (
        in_view.values == 0 if in_view.overlay == "chances" else in_view.marks & UNSEEN != 0
    )
    return never & (in_view.overlay != "error")


def _spread(colours: Pixels, holes: Mask) -> None:
    """Cells with no value borrow a neighbour's colour. A sample of a wall stands for floor too."""
    holes = holes.copy()
    for hole, colour in ((holes, colours), (holes.T, colours.T)):
        for to, source in ((slice(1, None), slice(-1)), (slice(-1), slice(1, None))):
            np.copyto(colour[to], colour[source], where=hole[to] & ~hole[source])
            hole[to] &= hole[source]
