"""What an environment renders: the board and the robot as text, or as pixels drawn without Qt."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gridlab.core.formats.display.colour_scale import INK
from gridlab.core.formats.display.description import typable
from gridlab.core.formats.display.marks import (
    Caption,
    Mark,
    cell_labels,
    ground_colours,
    ground_marks,
    item_letter,
    item_marks,
    items_in,
    robot_marks,
)
from gridlab.core.formats.maps.grid import draw
from gridlab.core.support.arrays import Bytes
from gridlab.core.world.cell import Cell
from gridlab.core.world.world import World

_SIGNS = ".SPTC#+-ckDg@"
"""One for each kind of cell, then terminals that pay and that cost, the items and the robot."""
_LARGEST_CELL, _SMALLEST_MARKED, _FRAME = 64, 12, 768
_ZOOM = 2
"""A cell is drawn at this many pixels to a unit and then shrunk, which smooths its edges."""


def text_frame(world: World, s: int) -> str:
    def sign(cell: Cell) -> int:
        reward = (cell.reward or 0) * cell.terminal
        costs = reward < min(0, world.living_reward)
        return _SIGNS.index("+" if reward > 0 else "-") if reward > 0 or costs else cell.kind

    situation, here = divmod(s, world.tiles.size)
    signs = world.layer(sign, int)
    for at, item in items_in(world, situation):
        signs.flat[at] = _SIGNS.index(item_letter(item))
    signs.flat[here] = _SIGNS.index("@")
    return draw(signs, _SIGNS)


class Frames:
    def __init__(self, world: World) -> None:
        self._world = world
        self._side = side = max(1, min(_LARGEST_CELL, _FRAME // max(world.shape)))
        self._board = Image.fromarray(ground_colours(world).repeat(side, 0).repeat(side, 1))
        self._robot = _sprite(robot_marks(), side)
        self._item = cache(lambda cell: _sprite(item_marks(cell), side))
        if side >= _SMALLEST_MARKED:
            ground = cache(lambda cell: _sprite(ground_marks(cell) + cell_labels(cell), side, True))
            for s, tile in enumerate(world.tiles.flat):
                self._paste(self._board, ground(world.palette[tile]), s)

    def with_robot(self, s: int) -> Bytes:
        situation, here = divmod(s, self._world.tiles.size)
        frame = self._board.copy()
        for at, item in items_in(self._world, situation):
            self._paste(frame, self._item(item), at)
        self._paste(frame, self._robot, here)
        return np.array(frame)

    def _paste(self, frame: Image.Image, sprite: Image.Image, cell: int) -> None:
        row, column = divmod(cell, self._world.width)
        frame.paste(sprite, (column * self._side, row * self._side), sprite)


def _sprite(marks: Sequence[Mark], side: int, framed: bool = False) -> Image.Image:
    sketch = Image.new("RGBA", (100 * _ZOOM, 100 * _ZOOM))
    pen = ImageDraw.Draw(sketch)
    if framed:
        pen.rectangle((0, 0, *sketch.size), outline=(0, 0, 0, 40), width=_ZOOM)
    for mark in marks:
        if isinstance(mark, Caption):
            font = ImageFont.load_default(mark.size * _ZOOM)  # which has no true minus sign
            pen.text((50 * _ZOOM, mark.y * _ZOOM), typable(mark.text), INK, font, anchor="mm")
        else:
            points = [(x * _ZOOM, y * _ZOOM) for x, y in mark.points]
            pen.polygon(points, mark.fill, mark.outline, 2 * _ZOOM)
    return sketch.resize((side, side), Image.Resampling.LANCZOS)
