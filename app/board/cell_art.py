"""Which art stands for a cell. That depends on the rest of its world, and on the situation."""

import math
from collections.abc import Iterable

import numpy as np

from gridlab.core.mdp.snapshot import View
from gridlab.core.support.arrays import Mask
from gridlab.core.support.numbers import show_setting
from gridlab.core.world.cell import XY, Cell
from gridlab.core.world.situations import Situation
from gridlab.core.world.world import World

_FROZEN = 0.5
"""Ground on which so many moves slip is ice."""


def pay(world: World, cell: Cell) -> float:
    return world.living_reward if cell.reward is None else cell.reward


def amount(reward: float) -> str:
    return show_setting(reward, signed=True, digits=5)


def ending(world: World, cell: Cell) -> str:
    """The name of a terminal's art; nothing for any other cell.

    Where every step costs, the best way out is home, even if it costs a step too.
    """
    if not cell.terminal:
        return ""
    reward = pay(world, cell)
    if reward > 0:
        return "goal"
    if world.living_reward < 0 and reward >= world.living_reward and not _bettered(world, reward):
        return "home"
    return "pit" if reward < 0 else "hole"


def emblem(world: World, cell: Cell) -> str:
    """The name of the art for a terminal, or for a cell's own reward; nothing if it has none."""
    if cell.terminal or cell.cliff or cell.reward is None:
        return ending(world, cell)
    if cell.reward > 0:
        return "reward"
    if cell.reward > world.living_reward:
        return "road"
    return "thorns" if cell.reward < 0 else "nothing"


def ground(world: World, cell: Cell) -> str:
    """`wall`, `cliff`, `ice` or `road`; nothing for plain floor."""
    if cell.wall or cell.cliff:
        return "wall" if cell.wall else "cliff"
    noise = world.noise if cell.noise is None else cell.noise
    if noise > world.noise or noise >= _FROZEN:
        return "ice"
    return "road" if cell.noise is not None or emblem(world, cell) == "road" else ""


def wind_angle(cell: Cell) -> float | None:
    """The way that its wind blows on average, in degrees clockwise from up; None for no way."""
    x, y = map(sum, zip(*cell.gusts, strict=True))
    return math.degrees(math.atan2(x, y)) if x or y else None


def _bettered(world: World, reward: float) -> bool:
    better = [cell.terminal and pay(world, cell) > reward for cell in world.palette]
    return any((world.tiles == tile).any() for tile in np.flatnonzero(better).tolist())


def item_art(cell: Cell) -> str:
    """The name of the art for a cell's item, such as `coin` or `key-red`; or nothing."""
    if cell.ghost is not None:
        return ghost_art(cell.ghost)
    if cell.key or cell.door:
        return f"key-{cell.key}" if cell.key else f"door-{cell.door}"
    return "" if cell.coin is None else "coin"


def ghost_art(reward: float) -> str:
    return "moving-goal" if reward > 0 else "ghost"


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
