"""The tools, and what each makes of a cell."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from gridlab.core.support.arrays import Mask
from gridlab.core.support.settings import Number
from gridlab.core.world.cell import (
    ACTIONS,
    DX,
    DY,
    KEY_COLOURS,
    MAX_REWARD,
    MAX_WIND,
    START,
    UP,
    Cell,
)
from gridlab.core.world.world import World

SHAPES = ("brush", "line", "rectangle", "fill")
"""Those that the user can choose among. Other tools work on a `point`, an `edge` or a `path`."""


@dataclass(frozen=True)
class Tool:
    name: str
    key: str
    hint: str
    amount: Number | None = None
    """What `value` may be, if the tool paints a number."""
    value: float = 0.0
    shape: str = "brush"
    size: int = 1
    direction: int = UP
    """Of the wind."""
    colour: str = KEY_COLOURS[0]
    """Of a key or door."""

    @property
    def title(self) -> str:
        return "Pay tile" if self.name == "reward" else self.name.replace("-", " ").capitalize()

    @property
    def art(self) -> str:
        arts = {
            "wall": "bricks",
            "cliff": "chasm",
            "gate": "one-way",
            "gusts": "squall",
            "reward": "thorns" if self.value < 0 else "reward",
            "key": f"key-{self.colour}",
            "door": f"door-{self.colour}",
        }
        return arts.get(self.name, self.name)

    def apply(self, cell: Cell) -> Cell:
        """What painting makes of `cell`. A reward and weather can lie under other things."""
        plain = cell.kind <= START
        floor = Cell(barred=cell.barred)

        def placed(**thing: Any) -> Cell:
            under = replace(floor, reward=cell.reward, noise=cell.noise, wind=cell.wind)
            return replace(under if plain else floor, **thing)

        match self.name:
            case "wall":
                return Cell(wall=True)
            case "goal" | "pit":
                return replace(floor, terminal=True, reward=self.value)
            case "cliff":
                return replace(floor, cliff=True, reward=self.value)
            case "start":
                return placed(start=True)
            case "coin":
                return placed(coin=self.value)
            case "ghost" | "moving-goal":
                return placed(ghost=self.value)
            case "key" | "door":
                return placed(**{self.name: self.colour})
            case "reward":
                return replace(cell if plain or cell.portal else floor, reward=self.value)
            # Weather means nothing on the other kinds, so a sweep of it leaves them standing.
            case "ice":
                return replace(cell, noise=self.value) if plain else cell
            case "wind" | "gusts":
                strengths = [int(self.value) + n for n in _SPREADS[self.name]]
                pushes = [(DX[self.direction] * n, DY[self.direction] * n) for n in strengths]
                return replace(cell, wind=pushes) if plain else cell
        return Cell()


_SPREADS = {"wind": (0,), "gusts": (-1, 0, 1)}
"""Gusts are those of Sutton and Barto's exercise 6.10."""
_amount = partial(Number, "The value", help="Any number, such as 10, -0.5 or 2/3", default=0)
_PAYS = _amount("Pays", low=-MAX_REWARD, high=MAX_REWARD)
_NOISE = _amount("Noise", low=0, high=1)
_STRENGTH = _amount("Strength", low=0, high=MAX_WIND - 1, whole=True)
_point, _edge = partial(Tool, shape="point"), partial(Tool, shape="edge")
GROUPS = (
    (_point("inspect", "I", "Click a cell to see why it has its value. Scroll zooms, drag pans."),),
    (
        Tool("wall", "W", "Blocks the way. The right button erases."),
        _edge("thin-wall", "Shift+W", "Click or drag along the line between cells."),
        _edge("gate", "J", "A one-way gate. Click a cell near the side that it is to leave by."),
    ),
    (
        Tool("coin", "C", "Pays once, and is gone until the next episode.", _PAYS, 1),
        Tool("reward", "R", "Pays on every visit, so the robot may stay for ever.", _PAYS, 0.02),
    ),
    (
        Tool("goal", "G", "Pays once and ends the episode.", _PAYS, 1),
        _point("moving-goal", "Shift+G", "It wanders. Catching it ends the episode.", _PAYS, 1),
    ),
    (
        Tool("pit", "P", "Pays once and ends the episode.", _PAYS, -1),
        Tool("cliff", "L", "A fall pays this and sends the robot back to a start.", _PAYS, -100),
        _point("ghost", "Shift+P", "Wanders at random. Meeting it ends the episode.", _PAYS, -1),
    ),
    (Tool("start", "S", "Episodes begin here. Hold Shift to add another."),),
    (
        _point("key", "Y", "Opens the doors of its colour."),
        Tool("door", "Shift+Y", "A wall, until the robot has the key of its colour."),
        _point("portal", "O", "Click the entrance, then where it leads."),
    ),
    (
        Tool("ice", "K", "Moves from here have their own noise.", _NOISE, 0.6),
        Tool("wind", "B", "Pushes after each move.", _STRENGTH, 1),
        Tool("gusts", "Shift+B", "Pushes this far, or one more, or one less.", _STRENGTH, 1),
    ),
    (Tool("policy", "A", "Drag along a path, or click to turn an arrow.", shape="path"),),
    (Tool("erase", "X", "Makes cells plain floor."),),
)
"""The tools of a group share a place in the strip."""
TOOLS = {tool.name: tool for group in GROUPS for tool in group}


def set_edges(world: World, cells: Mask, side: int, leaving: bool, entering: bool) -> World:
    """Allow or bar the ways out of `cells` through `side` and back in: an edge has two cells."""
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
