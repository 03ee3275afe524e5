"""The lie of the land: walls, cliffs, ice and roads, each of which joins up with its like."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from gridlab.app.board.cell_art import ground, wind_angle
from gridlab.app.board.colours import COLOURS, Pixels, pixel
from gridlab.app.board.style import INK, BoardStyle, faint, mix
from gridlab.app.board.surface import Stamps, distinct, stamps_of
from gridlab.core.mdp.snapshot import View
from gridlab.core.support.arrays import Ints
from gridlab.core.world.cell import ACTIONS, DOWN, DX, DY, TERMINAL, UP
from gridlab.core.world.world import World

GROUNDS = ("", "road", "ice", "cliff", "wall")
_ICE, _WALL = GROUNDS.index("ice"), GROUNDS.index("wall")
_TEXTURED = 14
"""The size in pixels from which a cell has room for bricks and blades of grass."""
_DECORATIONS = {
    "grass": ("tuft", "", "", "flowers", "", "tuft", "", "", "", "", ""),
    "stone": ("crack", *[""] * 8),
}


class Tile(NamedTuple):
    ground: str
    borders: int
    """A bit for each side on which the ground is of another sort."""
    shaded: bool
    """Whether it lies just below a wall."""
    decoration: str
    wind: float | None
    """The way that it blows, in degrees clockwise from up."""
    barred: int
    gates: int
    """A bit for each side that cannot be left by, and for those of them that can be entered by."""
    ruled: bool
    scenic: bool

    def paint(self, painter: QPainter, style: BoardStyle, rect: QRectF) -> None:
        side = rect.width()
        if self.ground == "wall":
            self._wall(painter, style, rect)
            return
        if self.ground == "cliff":
            for art, edge in (("cliff", UP), ("spikes", DOWN)):
                if self.borders >> edge & 1:
                    style.draw(painter, art, rect)
            return
        if art := {"ice": "frost", "road": "road"}.get(self.ground, self.decoration):
            painter.setOpacity(
                1 if side >= _TEXTURED and (self.scenic or side < 2 * _TEXTURED) else 0.6
            )
            style.draw(painter, art, rect)
            painter.setOpacity(1)
        for edge in range(4 * (self.ground == "ice")):
            if self.borders >> edge & 1:
                style.draw(painter, "snow", rect, turn=90 * edge)
        if self.wind is not None:
            painter.setOpacity(1 if self.scenic else 0.55)
            style.draw(painter, "gust", rect, turn=self.wind)
            painter.setOpacity(1)
        if self.shaded:
            painter.fillRect(edge_of(rect, UP, min(side * 0.12, 9)), faint(INK, 0.16))
        for edge in range(4 * self.ruled):
            painter.fillRect(edge_of(rect, edge, 0.5), faint(INK, min(side / 160, 0.4)))
        for edge in range(4):
            if self.gates >> edge & 1:
                style.draw(painter, "gate", rect, turn=90 * edge)
            elif self.barred >> edge & 1:
                depth = max(round(side * 0.065), 1.5)
                painter.fillRect(edge_of(rect, edge, depth), QColor(COLOURS["wall"]))

    def _wall(self, painter: QPainter, style: BoardStyle, rect: QRectF) -> None:
        side = rect.width()
        if side < _TEXTURED:
            return
        style.draw(painter, "wall", rect)
        if self.borders >> DOWN & 1:
            painter.fillRect(edge_of(rect, DOWN, side * 0.2), QColor("#171a25"))
        if self.borders >> UP & 1:
            painter.fillRect(edge_of(rect, UP, side * 0.05), QColor("#4a536b"))


def edge_of(rect: QRectF, edge: int, depth: float) -> QRectF:
    """The strip of a square that lies along one of its sides."""
    x, y, rest = DX[edge], DY[edge], rect.width() - depth
    return rect.adjusted(rest * (x > 0), rest * (y < 0), -rest * (x < 0), -rest * (y > 0))


def floor_of(world: World) -> str:
    """What plain floor is made of in the World view."""
    return "stone" if world.layout.situations.keys else "grass"


def surroundings(world: World, view: View) -> Ints:
    """The tiles in view with a border of one cell, in which the world's edge repeats."""
    rows = np.arange(view.top - 1, view.bottom + 1).clip(0, world.height - 1)
    columns = np.arange(view.left - 1, view.right + 1).clip(0, world.width - 1)
    tiles: Ints = world.tiles[np.ix_(rows, columns)]
    return tiles


def neighbours(bordered: Ints) -> list[Ints]:
    """For each of the four sides, what lies on that side of each cell within the border."""
    return [bordered[:-2, 1:-1], bordered[1:-1, 2:], bordered[2:, 1:-1], bordered[1:-1, :-2]]


class Ground(NamedTuple):
    """Of the cells in view."""

    grounds: Ints
    """Indices into `GROUNDS`."""
    colours: Pixels
    tiles: Stamps[Tile]


def terrain_in(world: World, view: View, scenic: bool, large: bool) -> Ground:
    """If it is not `scenic`, floor is plain, and the art leaves room for colours and numbers."""
    used, bordered = distinct(surroundings(world, view))
    cells = [world.palette[tile] for tile in used]
    grounds = np.array([GROUNDS.index(ground(world, cell)) for cell in cells])[bordered]
    own = grounds[1:-1, 1:-1]
    # A pit in a lake is a hole in its ice.
    afloat = sum(beside == _ICE for beside in neighbours(grounds)) >= 2
    own[afloat & (world.kinds[view.slices] == TERMINAL)] = _ICE
    beside = neighbours(grounds)
    borders = sum((beside[edge] != own) << edge for edge in range(4))
    if (grounds == _ICE).all():
        borders = _outer_edges(world, view)

    rows, columns = np.ogrid[view.slices]
    ruled = large or not scenic
    floor = floor_of(world) if scenic else "floor"
    decorations = _DECORATIONS.get(floor, ("",))
    # Any scramble will do that shows no pattern and holds still as the view pans.
    scramble = ((rows * 7919 + columns * 104_729) ** 2 >> 7) % len(decorations)
    winds = [*map(wind_angle, cells)]
    bars = np.array([sum(1 << ACTIONS.index(side) for side in c.barred) for c in cells])[bordered]
    exits = np.where(np.array([c.kind < TERMINAL for c in cells])[bordered], ~bars, 0)
    entries = sum((way >> (edge + 2) % 4 & 1) << edge for edge, way in enumerate(neighbours(exits)))
    gates = bars[1:-1, 1:-1] & entries & ~_outer_edges(world, view)

    def tile(sort: int, edges: int, shaded: int, n: int, cell: int, barred: int, gate: int) -> Tile:
        land = GROUNDS[sort], edges, bool(shaded), decorations[n]
        return Tile(*land, winds[cell], barred, gate, ruled, scenic)

    lands = own, borders * (own >= _ICE), beside[UP] == _WALL, scramble * (own == 0)
    tiles = stamps_of(tile, *lands, bordered[1:-1, 1:-1], bars[1:-1, 1:-1], gates)
    shades = [COLOURS[name or floor] for name in GROUNDS]
    chequered = [mix(shade, INK, 0.035 * scenic) for shade in shades[:_ICE]] + shades[_ICE:]
    table = np.array([[*map(pixel, shades)], [*map(pixel, chequered)]], np.uint32)
    return Ground(own, table[(rows + columns) % 2, own], tiles)


def _outer_edges(world: World, view: View) -> Ints:
    rows, columns = np.ogrid[view.slices]
    sides = rows == 0, columns == world.width - 1, rows == world.height - 1, columns == 0
    return sum((side << edge for edge, side in enumerate(sides)), np.zeros((1, 1), int))
