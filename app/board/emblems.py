"""Which art stands for a cell. That depends on the rest of its world."""

import math

import numpy as np

from gridlab.core.support.numbers import show_setting
from gridlab.core.world.cell import Cell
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
