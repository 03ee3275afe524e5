"""Thin walls and one-way gates, which lie between two cells and so belong to both."""

from dataclasses import replace

import numpy as np

from gridlab.core.support.arrays import Mask
from gridlab.core.world.cell import ACTIONS, DX, DY, Cell
from gridlab.core.world.world import World


def set_edges(world: World, cells: Mask, side: int, leaving: bool, entering: bool) -> World:
    """Allow or bar the way out of `cells` through `side`, and the way back in."""
    height, width = world.shape
    top, left = 1 + DY[side], 1 - DX[side]
    beyond = np.pad(cells, 1)[top : top + height, left : left + width]
    world = world.paint(cells, lambda cell: _with_side(cell, side, leaving))
    return world.paint(beyond, lambda cell: _with_side(cell, (side + 2) % 4, entering))


def open_edges(world: World, cells: Mask) -> World:
    """All around `cells`. Half of a thin wall left behind would be a gate."""
    if any(cell.barred for cell in world.palette):
        for side in range(len(ACTIONS)):
            world = set_edges(world, cells, side, leaving=True, entering=True)
    return world


def _with_side(cell: Cell, side: int, passable: bool) -> Cell:
    others = tuple(name for name in cell.barred if name != ACTIONS[side])
    return replace(cell, barred=others if passable or cell.wall else (*others, ACTIONS[side]))
