"""Coins, keys, doors and ghosts: their art, and where they are in a situation."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gridlab.app.board.style import INK, BoardStyle
from gridlab.app.board.viewport import square
from gridlab.core.mdp.snapshot import View
from gridlab.core.support.arrays import Mask
from gridlab.core.world.cell import XY, Cell
from gridlab.core.world.situations import Situation
from gridlab.core.world.world import World

_KEY_PAINTS = {"red": "#f0483e", "green": "#22b257", "blue": "#2f7df0", "yellow": "#ffd21f"}


def item_art(cell: Cell) -> str:
    """The name of the art for a cell's item, such as `coin` or `key-red`; or nothing."""
    if cell.ghost is not None:
        return ghost_art(cell.ghost)
    if cell.key or cell.door:
        return f"key-{cell.key}" if cell.key else f"door-{cell.door}"
    return "" if cell.coin is None else "coin"


def ghost_art(reward: float) -> str:
    return "moving-goal" if reward > 0 else "ghost"


def paint_art(
    painter: QPainter, style: BoardStyle, art: str, rect: QRectF, tint: str = INK
) -> None:
    """Any sprite or icon, or a key, door or doorway with the colour and shape that it has."""
    kind, _, colour = art.partition("-")
    if colour not in _KEY_PAINTS:
        style.draw(painter, art, rect, tint)
        return
    x, y, size = {
        "key": (0.28, 0.5, 0.56),
        "door": (0.5, 0.55, 0.56),
        "doorway": (0.5, 0.12, 0.24),
    }[kind]
    style.draw(painter, kind, rect, _KEY_PAINTS[colour])
    place = rect.topLeft() + QPointF(x, y) * rect.width()
    style.draw(painter, f"sign-{colour}", square(place, size * rect.width()))


def settled(world: World, situation: Situation | None) -> Situation:
    """With every ghost placed. One from before an edit may have too few or too many."""
    start = world.layout.situation(0)
    if situation and len(situation.ghosts) != len(start.ghosts):
        return situation._replace(ghosts=start.ghosts)
    return situation or start


def gone(world: World, view: View, situation: Situation) -> Mask:
    """The cells in view whose coin or key has been taken, whose door is open or ghost is out."""
    tiles = world.tiles[view.slices]
    if not any(cell.has_item for cell in world.palette):
        return np.zeros(tiles.shape, bool)
    unlocked = np.array([(cell.key or cell.door) in situation.keys for cell in world.palette])
    homes = np.array([cell.ghost is not None for cell in world.palette])
    taken: Mask = unlocked[tiles] | among(world, view, situation.coins)
    taken |= homes[tiles] & ~among(world, view, situation.ghosts)
    return taken


def occupied(world: World, view: View, situation: Situation) -> Mask:
    """The cells in view on which the robot cannot be standing, for what is there."""
    tiles = world.tiles[view.slices]
    if not any(cell.has_item for cell in world.palette):
        return np.zeros(tiles.shape, bool)
    fixed = np.array([cell.has_item and cell.ghost is None for cell in world.palette])[tiles]
    held: Mask = fixed & ~gone(world, view, situation) | among(world, view, situation.ghosts)
    return held


def among(world: World, view: View, cells: Iterable[XY]) -> Mask:
    return np.isin(view.cells(world), [world.index(at) for at in cells if world.contains(at)])


def toggled(world: World, situation: Situation, at: XY) -> Situation:
    """With the coin or key at a cell, or its door's key, taken if it was not, or else put back."""
    cell = world[at]
    if cell.coin is not None:
        return situation._replace(coins=tuple({*situation.coins} ^ {at}))
    if (colour := cell.key or cell.door) in world.layout.situations.keys:
        return situation._replace(keys=tuple({*situation.keys} ^ {str(colour)}))
    return situation
