"""What an environment renders: the board and the robot as text, or as pixels drawn without Qt."""

import math

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gridlab.core.formats.picture import cell_colours, theme_colour
from gridlab.core.formats.worlds.text_map import draw
from gridlab.core.support.arrays import Bytes
from gridlab.core.world.cell import Cell
from gridlab.core.world.world import World

_SIGNS = ".SPTC#+-@"
"""One for each kind of cell, then terminals that pay and that cost, then the robot."""
_ENDS = {shade: _SIGNS.index(sign) for shade, sign in ((-1, "-"), (0, "T"), (1, "+"))}
_LARGEST_CELL, _SMALLEST_MARKED, _FRAME = 64, 12, 768
_SKETCH = 128
"""A cell is drawn this large and then shrunk, which smooths its edges."""


def text_frame(world: World, s: int) -> str:
    signs = world.layer(
        lambda cell: _ENDS[_shade(world, cell)] if cell.terminal else cell.kind, int
    )
    signs.flat[s] = _SIGNS.index("@")
    return draw(signs, _SIGNS)


def _shade(world: World, cell: Cell) -> int:
    """1 for a prize, and −1 for a cell that costs more than the floor does."""
    reward = cell.reward or 0
    return (reward > 0) - (reward < min(0, world.living_reward))


class Frames:
    def __init__(self, world: World) -> None:
        self._width = world.width
        self._side = side = max(1, min(_LARGEST_CELL, _FRAME // max(world.shape)))
        shades = world.layer(lambda cell: _shade(world, cell), float)
        colours = cell_colours(world, shades).repeat(side, 0).repeat(side, 1)
        self._board = Image.fromarray(colours)
        self._robot = Image.new("RGBA", (side, side), theme_colour("accent"))
        if side >= _SMALLEST_MARKED:
            self._robot = self._shrunk(_robot())
            marks = {t: self._shrunk(_marks(world.palette[t])) for t in np.unique(world.tiles)}
            for s, tile in enumerate(world.tiles.flat):
                self._board.paste(marks[tile], self._corner(s), marks[tile])

    def with_robot(self, s: int) -> Bytes:
        frame = self._board.copy()
        frame.paste(self._robot, self._corner(s), self._robot)
        return np.array(frame)

    def _corner(self, s: int) -> tuple[int, int]:
        return s % self._width * self._side, s // self._width * self._side

    def _shrunk(self, sketch: Image.Image) -> Image.Image:
        return sketch.resize((self._side, self._side), Image.Resampling.LANCZOS)


def _marks(cell: Cell) -> Image.Image:
    sketch = Image.new("RGBA", (_SKETCH, _SKETCH))
    pen, ink = ImageDraw.Draw(sketch), "white" if cell.cliff else theme_colour("text")
    pen.rectangle((0, 0, _SKETCH - 1, _SKETCH - 1), outline=(0, 0, 0, 40), width=2)
    if cell.terminal:
        pen.rounded_rectangle((12, 12, 115, 115), 12, outline=ink, width=4)
    elif cell.portal:
        pen.ellipse((16, 16, 111, 111), outline=ink, width=4)
    elif cell.noise is not None:
        for shift in (0, 16):
            pen.line((14 + shift, 38, 38 + shift, 14), (*theme_colour("accent"), 160), 4)
    if any(cell.wind) and not (cell.terminal or cell.portal or cell.cliff):
        angle = math.degrees(math.atan2(cell.wind[1], cell.wind[0]))
        pen.regular_polygon((104, 104, 16), 3, angle - 90, ink)
    text = (
        "S" * cell.start if cell.reward is None else f"{cell.reward:{'+' * bool(cell.reward)}.3g}"
    )
    font = ImageFont.load_default(min(44, 170 // max(1, len(text))))
    pen.text((64, 64), text, ink, font, anchor="mm")
    return sketch


def _robot() -> Image.Image:
    sketch = Image.new("RGBA", (_SKETCH, _SKETCH))
    pen, shell = ImageDraw.Draw(sketch), theme_colour("accent")
    pen.line((64, 20, 64, 40), shell, 6)
    pen.circle((64, 20), 8, shell)
    pen.rounded_rectangle((22, 36, 106, 108), 22, shell, "white", 3)
    pen.rounded_rectangle((34, 52, 94, 88), 14, theme_colour("text"))
    for x in (52, 76):
        pen.circle((x, 70), 7, "white")
    return sketch
