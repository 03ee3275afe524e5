"""The cells that a stroke of paint covers. Whatever lies off the grid is left out of a mask."""

from collections.abc import Iterable

import numpy as np

from gridlab.core.support.arrays import Mask
from gridlab.core.world.cell import XY
from gridlab.core.world.world import World


def line(start: XY, end: XY) -> list[XY]:
    """The straightest path from `start` to `end` in steps that the robot could take."""
    x, y = start
    across, up = abs(end[0] - x), abs(end[1] - y)
    path = [start]
    for _ in range(across + up):
        # Cross whichever cell border the true line reaches first.
        if (2 * abs(x - start[0]) + 1) * up < (2 * abs(y - start[1]) + 1) * across:
            x += 1 if end[0] > x else -1
        else:
            y += 1 if end[1] > y else -1
        path.append((x, y))
    return path


def brush_corners(at: XY, size: int) -> tuple[XY, XY]:
    """The bottom left and top right cells of a square brush held at `at`."""
    x, y = at[0] - (size - 1) // 2, at[1] - (size - 1) // 2
    return (x, y), (x + size - 1, y + size - 1)


def brush(world: World, path: Iterable[XY], size: int = 1) -> Mask:
    """What a square brush covers along `path`."""
    mask = np.zeros(world.shape, bool)
    for at in path:
        mask[_between(world, *brush_corners(at, size))] = True
    return mask


def rectangle(world: World, corner: XY, opposite: XY) -> Mask:
    mask = np.zeros(world.shape, bool)
    mask[_between(world, corner, opposite)] = True
    return mask


def fill(world: World, at: XY) -> Mask:
    """The cells like the one at `at` that are joined to it, side to side."""
    from scipy.ndimage import label

    wanted = world[at]
    regions, _ = label(world.layer(lambda cell: cell == wanted, bool))
    mask: Mask = regions == regions.flat[world.index(at)]
    return mask


def _between(world: World, corner: XY, opposite: XY) -> tuple[slice, slice]:
    (left, right), (low, high) = (sorted(pair) for pair in zip(corner, opposite, strict=True))
    rows = slice(max(world.height - high, 0), max(world.height - low + 1, 0))
    return rows, slice(max(left - 1, 0), max(right, 0))
