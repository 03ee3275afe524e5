"""Marking starts and goals, which is all that an imported map needs to become a problem."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import START, TERMINAL, WALL, XY, Cell, show_cell
from gridlab.core.world.world import World

GOAL_REWARD = 1.0
_MOST_MARKS = 20

Goal = tuple[int, int, float]
"""x, y and reward."""


def mark_cells(world: World, starts: Sequence[XY], goals: Sequence[Goal]) -> World:
    """Add terminals at `goals`. If there are `starts`, they replace the world's own."""
    for at in (*starts, *(goal[:2] for goal in goals)):
        if world[at].wall:
            raise GridlabError(f"{show_cell(at)} is a wall. {_nearest_open(world, at)}")
    for x, y, reward in goals:
        world = world.paint((x, y), Cell(terminal=True, reward=reward))
    for at in starts:
        if world[at].kind > START:
            raise GridlabError(
                f"The robot cannot start at {show_cell(at)}, which is a terminal, cliff or portal. "
                "Choose a floor cell."
            )
    if starts:
        world = world.paint(world.kinds == START, lambda c: dataclasses.replace(c, start=False))
        world = world.paint(starts, lambda c: dataclasses.replace(c, start=True))
    return world


def marks_between(old: World, new: World) -> tuple[list[XY], list[Goal]]:
    """The few marks that would turn `old` into `new`, if marks are all that differ."""
    if old.shape != new.shape:
        return [], []
    moved = ((old.kinds == START) != (new.kinds == START)).any()
    starts = np.flatnonzero(moved & (new.kinds == START) & (old.kinds <= START))
    rewards = [world.layer(lambda cell: cell.reward or 0, float) for world in (old, new)]
    changed = (old.kinds != TERMINAL) | (rewards[0] != rewards[1])
    goals = np.flatnonzero((new.kinds == TERMINAL) & (old.kinds != WALL) & changed)
    return (
        [new.xy(s) for s in starts[:_MOST_MARKS].tolist()],
        [(*new.xy(s), float(rewards[1].flat[s])) for s in goals[:_MOST_MARKS].tolist()],
    )


def _nearest_open(world: World, at: XY) -> str:
    floor = np.flatnonzero(world.kinds <= START)
    if not floor.size:
        return "This world has no floor at all."
    rows, columns = np.divmod(floor, world.width)
    distance = np.hypot(columns + 1 - at[0], world.height - rows - at[1])
    return f"The nearest floor is at {show_cell(world.xy(floor[distance.argmin()]))}."
