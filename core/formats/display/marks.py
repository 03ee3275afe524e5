"""What is drawn on a cell without Qt, as shapes that both SVG and pixels are made from.

A cell is 100 wide and high, with y running down.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridlab.core.formats.display.colour_scale import COLOURS, INK, rgb
from gridlab.core.support.arrays import Bytes
from gridlab.core.support.numbers import show_setting
from gridlab.core.world.cell import Cell, show_cell
from gridlab.core.world.world import World

ITEM_LETTERS = {"c": "coin", "k": "key", "D": "door", "g": "ghost"}

_KEY_LOOKS = {
    "red": ("#e5484d", 3),
    "green": ("#30a46c", 4),
    "blue": ("#3e8bff", 24),
    "yellow": ("#f5c400", 6),
}
"""A colour and a number of corners, so that keys differ in shape too."""
_SIDES = {
    "up": (0, 0, 100, 9),
    "right": (91, 0, 100, 100),
    "down": (0, 91, 100, 100),
    "left": (0, 0, 9, 100),
}
_ICE, _WOOD, _WHITE = "#cdeefb", "#a9743f", "#ffffff"


class Polygon(NamedTuple):
    points: Sequence[tuple[float, float]]
    fill: str | None
    outline: str | None = INK


class Caption(NamedTuple):
    text: str
    y: float = 50
    size: float = 26


Mark = Polygon | Caption


def _box(left: float, top: float, right: float, bottom: float) -> list[tuple[float, float]]:
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _ring(
    x: float, y: float, radius: float, corners: int = 24, turn: float = math.pi / 2
) -> list[tuple[float, float]]:
    angles = (turn + math.tau * n / corners for n in range(corners))
    return [(x + radius * math.cos(angle), y - radius * math.sin(angle)) for angle in angles]


def ground_colours(world: World) -> Bytes:
    """(height, width, 3), for a picture that shows no values."""

    def colour(cell: Cell) -> str:
        reward = cell.reward or 0
        if cell.wall or cell.start:
            return COLOURS["wall" if cell.wall else "start"]
        if cell.cliff:
            return COLOURS["pit"]
        if cell.terminal:
            # Where every step costs 1, a terminal that costs the same is the goal.
            return COLOURS["goal" if reward > 0 or 0 > reward >= world.living_reward else "pit"]
        return COLOURS["floor"] if cell.noise is None else _ICE

    return world.layer(lambda cell: rgb(colour(cell)), np.uint8)


def ground_marks(cell: Cell) -> list[Mark]:
    """What never changes, and leaves the middle of the cell free."""
    marks: list[Mark] = [
        Polygon(_box(*_SIDES[side]), COLOURS["wall"], None) for side in cell.barred
    ]
    if cell.terminal:
        marks.append(Polygon(_box(8, 8, 92, 92), None))
    x, y = map(sum, zip(*cell.gusts, strict=True))
    if (x or y) and not (cell.terminal or cell.portal or cell.cliff):
        tip, left, right = _ring(84, 16, 11, 3, math.atan2(y, x))
        marks.append(Polygon([tip, left, (84, 16), right], INK if len(cell.gusts) == 1 else None))
    return marks


def cell_labels(cell: Cell) -> list[Mark]:
    """For a picture that shows no values."""
    word = "start" * cell.start + "cliff" * cell.cliff
    if cell.portal:
        word = f"to {show_cell(cell.portal)}"
    texts = [word, "" if cell.reward is None or cell.has_item else _amount(cell.reward)]
    return stacked(*filter(None, texts))


def stacked(*lines: str) -> list[Mark]:
    """Lines about the middle of a cell, each small enough to fit."""
    top = 50 - 16 * (len(lines) - 1)
    # In digits, of which an arrow is as wide as one and a half.
    widths = (len(text) + sum("←" <= sign <= "↙" for sign in text) / 2 for text in lines)
    sizes = (min(26, 130 / width) for width in widths)
    return [Caption(text, top + 32 * n, next(sizes)) for n, text in enumerate(lines)]


def _amount(reward: float) -> str:
    return show_setting(reward, signed=True, digits=3)


def item_marks(cell: Cell) -> list[Mark]:
    """A coin, key, door or ghost."""
    if cell.coin is not None:
        return [Polygon(_ring(50, 50, 30), COLOURS["goal"]), Caption(_amount(cell.coin), size=22)]
    if cell.ghost is not None:
        hem = [(20 + 10 * n, 84 - 10 * (n % 2)) for n in range(7)]
        body = Polygon([*_ring(50, 44, 30, turn=0)[:13], *hem], _WHITE)
        eyes = (Polygon(_ring(x, 37, 4), INK, None) for x in (39, 61))
        return [body, *eyes, Caption(_amount(cell.ghost), 58, 20)]
    if not (name := cell.key or cell.door):
        return []
    colour, corners = _KEY_LOOKS[name]
    if cell.door:
        return [Polygon(_box(14, 6, 86, 94), _WOOD), Polygon(_ring(50, 52, 22, corners), colour)]
    blade = [(36, 45), (86, 45), (86, 68), (74, 68), (74, 55), (36, 55)]
    return [Polygon(blade, colour), Polygon(_ring(32, 50, 20, corners), colour)]


def robot_marks() -> list[Mark]:
    shell = "#1668d4"
    return [
        Polygon(_box(48, 16, 52, 30), shell, None),
        Polygon(_ring(50, 15, 6), shell, None),
        Polygon(_ring(50, 56, 31), shell, _WHITE),
        Polygon(_box(29, 43, 71, 66), INK, None),
        *(Polygon(_ring(x, 54, 5), _WHITE, None) for x in (40, 60)),
    ]


def item_letter(cell: Cell) -> str:
    return next(
        sign for sign, item in ITEM_LETTERS.items() if getattr(cell, item) not in (None, "")
    )


def items_in(world: World, situation: int) -> list[tuple[int, Cell]]:
    """The flat cell of each item that is on the board then."""
    cells = np.flatnonzero(world.layer(lambda cell: cell.has_item, bool)).tolist()
    items = [(s, world.palette[world.tiles.flat[s]]) for s in cells]
    if not situation:
        return items
    coins, keys, ghosts = world.layout.situation(situation)
    places = map(world.index, ghosts)
    return [
        (s if cell.ghost is None else next(places), cell)
        for s, cell in items
        if world.xy(s) not in coins and (cell.key or cell.door) not in keys
    ]
