"""What a linear learner can see of a world's states."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from gridlab.core.mdp.problem import Features
from gridlab.core.mdp.tables import ABSENT, CHOOSES, roles
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.world.cell import CLIFF, DX, DY, KEY_COLOURS, TERMINAL, WALL, Cell
from gridlab.core.world.lattice import steps_from

if TYPE_CHECKING:
    from gridlab.core.world.layout import GridLayout

_TILE = 3
"""The side of a tile. As many tilings, each shifted by a cell, tell any two cells apart."""


def grid_features(layout: "GridLayout", kind: str, rewards: Floats) -> Features:
    """`rewards` are those of the flat cells."""
    if kind == "distances" or (kind == "automatic" and layout.situations.count > 1):
        return _dense(_distances(layout, rewards), _aims(layout))
    height, width = layout.shape
    rows, columns = np.divmod(np.arange(layout.tables().n_states) % layout.size, width)
    x, y = columns + 1, height - rows
    if kind == "coordinates":
        return _dense({"x": x, "y": y}, None)
    names: list[str] = []
    index = np.empty((len(x), _TILE), np.int32)
    for shift in range(_TILE):
        lefts, bottoms = range(1 - shift, width + 1, _TILE), range(1 - shift, height + 1, _TILE)
        across, up = (x - 1 + shift) // _TILE, (y - 1 + shift) // _TILE
        index[:, shift] = len(names) + across * len(bottoms) + up
        names += [f"tile from ({left},{bottom})" for left in lefts for bottom in bottoms]
    return Features(tuple(names), index, np.ones(index.shape))


def _dense(columns: dict[str, Floats], aims: Ints | None) -> Features:
    value = np.column_stack([np.ones(len(next(iter(columns.values())))), *columns.values()])
    index = np.tile(np.arange(value.shape[1], dtype=np.int32), (len(value), 1))
    return Features(("1", *columns), index, value, aims)


def _distances(layout: "GridLayout", rewards: Floats) -> dict[str, Floats]:
    """Steps go round walls, locked doors, pits and cliffs, and are in shares of the longest way."""
    kinds, situations = layout.kinds.ravel(), layout.situations
    numbers = np.arange(situations.count)
    goals = (kinds == TERMINAL) & (rewards == rewards.max(initial=-np.inf, where=kinds == TERMINAL))
    dangers = (kinds >= TERMINAL) & (kinds != WALL) & ~goals
    to_goal, to_item, to_ghost = np.full((3, len(numbers), layout.size), np.inf)
    keys = [layout.layer(_has("key", colour), bool).ravel() for colour in situations.keys]
    items = [*(np.arange(layout.size) == cell for cell in situations.coins), *keys]
    for held in range(1 << len(keys)):
        free, now = (
            kinds < TERMINAL,
            numbers >> len(situations.coins) & (1 << len(keys)) - 1 == held,
        )
        for colour in set(KEY_COLOURS) - {
            c for i, c in enumerate(situations.keys) if held >> i & 1
        }:
            free &= ~layout.layer(_has("door", colour), bool).ravel()
        to_goal[now] = _nearest(layout, free, goals)
        for bit, cells in enumerate(items):
            left = now & (numbers >> bit & 1 == 0)
            to_item[left] = np.minimum(to_item[left], _nearest(layout, free, cells))
    for ghost, stride in zip(situations.ghosts, situations.strides, strict=True):
        steps = steps_from(layout.kinds < TERMINAL, ghost.cells)[
            numbers // stride % len(ghost.cells)
        ]
        if ghost.reward > 0:
            to_goal = np.minimum(to_goal, steps)
        else:
            to_ghost = np.minimum(to_ghost, steps)
    columns = {
        "steps to the goal": _share(to_goal, 1.0),
        "on the goal": to_goal == 0,
        "on a pit or cliff": dangers,
        "beside a pit or cliff": _nearest(layout, kinds < TERMINAL, dangers) == 1,
        "steps to a coin or key": _share(to_item, 0.0),
        "on a coin or key": to_item == 0,
        "coins and keys taken": (np.bitwise_count(numbers) / max(situations.bits, 1))[:, None],
        "on a ghost": to_ghost == 0,
        "beside a ghost": to_ghost == 1,
        "nearness of a ghost": 1 / (1 + to_ghost),
    }
    shape = len(numbers), layout.size
    spread = {name: np.broadcast_to(values, shape).ravel() for name, values in columns.items()}
    return {name: v for name, v in spread.items() if v.any() or name == "steps to the goal"}


def _has(key: str, colour: str) -> Callable[[Cell], bool]:
    return lambda cell: bool(getattr(cell, key) == colour)


def _nearest(layout: "GridLayout", free: Mask, cells: Mask) -> Floats:
    """The steps from each flat cell to the nearest of `cells`."""
    sources = np.flatnonzero(cells).tolist()
    return steps_from((free | cells).reshape(layout.shape), sources, nearest=True)


def _share(steps: Floats, if_none: float) -> Floats:
    finite = np.isfinite(steps)
    return np.where(finite, steps / steps.max(initial=1, where=finite), if_none)


def _aims(layout: "GridLayout") -> Ints:
    """The neighbour that each action heads for, in the same situation, unless that is a wall."""
    mdp, (height, width) = layout.tables(), layout.shape
    states = np.arange(mdp.n_states)
    rows, columns = np.divmod(states % layout.size, width)
    role = roles(mdp)
    blocked = (role == ABSENT) & np.resize(layout.kinds.ravel() != CLIFF, len(states))
    aims = np.empty((mdp.n_states, mdp.n_actions), np.int32)
    for a, d in enumerate(layout.directions):
        to_row, to_column = rows - DY[d], columns + DX[d]
        inside = (to_row >= 0) & (to_row < height) & (to_column >= 0) & (to_column < width)
        aim = np.where(inside & (role == CHOOSES), states - DY[d] * width + DX[d], states)
        aims[:, a] = np.where(blocked[aim], states, aim)
    return aims
