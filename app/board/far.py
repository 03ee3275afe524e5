"""A world from so far off that a cell is a few pixels or less."""

import numpy as np
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from gridlab.app.board.cell_art import emblem, ending, ground, item_art
from gridlab.app.board.colours import COLOURS, Pixels, pixel
from gridlab.app.board.style import INK, BoardStyle, fill_round, outline, pen
from gridlab.app.board.surface import as_image
from gridlab.app.board.terrain import floor_of
from gridlab.app.board.viewport import Viewport, inset, square
from gridlab.core.world.cell import CLIFF, KEY_COLOURS, START, TERMINAL, XY, Cell
from gridlab.core.world.situations import Situation
from gridlab.core.world.world import World

_ITEMS = ("coin", *(f"{kind}-{colour}" for kind in ("door", "key") for colour in KEY_COLOURS))
_LANDMARKS = ("pit", "hole", "portal", *_ITEMS, "start", "home", "goal")
_BARRED = 0x60101420
"""A shade over a cell that has a thin wall or gate, premultiplied."""
_MOST_LANDMARKS = 24
"""Of a kind. More would bury the map, and so many are easy to find without."""


def landmark(world: World, cell: Cell) -> str:
    if item_art(cell) in _ITEMS:
        return item_art(cell)
    return ending(world, cell) or ("start" if cell.start else "portal" if cell.portal else "")


class FarView:
    """Values are a coarse wash, under a sharp map that is kept until the world or view changes."""

    def __init__(self, style: BoardStyle) -> None:
        self._style = style
        self._world: World | None = None
        self._viewport: Viewport | None = None
        self._scenic = False
        self._map = QImage()
        self._landmarks: list[tuple[str, XY]] = []

    def paint(
        self, painter: QPainter, viewport: Viewport, world: World, wash: Pixels | None, scenic: bool
    ) -> None:
        view = viewport.view
        if world is not self._world or viewport != self._viewport or scenic != self._scenic:
            self._scenic = scenic
            self._draw_map(world, viewport)
        painter.fillRect(viewport.shown, QColor(COLOURS["floor"]))
        if wash is not None:
            rows, columns = (count * view.stride for count in wash.shape)
            painter.drawImage(viewport.block(view.top, view.left, rows, columns), as_image(wash))
        corner = viewport.block(view.top, view.left).topLeft() * viewport.ratio
        painter.drawImage(QPointF(corner.toPoint()) / viewport.ratio, self._map)

    def paint_landmarks(self, painter: QPainter, viewport: Viewport, situation: Situation) -> None:
        style, side = self._style, self._landmark_size(viewport)
        for name, at in self._landmarks:
            badge = square(viewport.centre(*at), side)
            if name in _ITEMS:
                if at not in situation.coins and name.partition("-")[2] not in situation.keys:
                    style.draw(painter, name, badge)
                continue
            fill_round(painter, badge, side * 0.3, COLOURS[name])
            outline(painter, badge, side * 0.3, pen(INK, 1.2))
            style.draw(painter, name, inset(badge, side * 0.16))

    def _landmark_size(self, viewport: Viewport) -> float:
        return max(min(self._style.em * 1.4, viewport.area.height() / 11), viewport.cell)

    def _draw_map(self, world: World, viewport: Viewport) -> None:
        view = viewport.view
        window = np.s_[view.top : view.bottom, view.left : view.right]
        tiles = world.tiles[window]
        names = [landmark(world, cell) for cell in world.palette]
        colours = [_colour(world, self._scenic, cell) for cell in world.palette]
        pixels = np.array(colours, np.uint32).take(tiles)
        self._world, self._viewport = world, viewport
        scale, modes = viewport.cell * viewport.ratio, Qt.TransformationMode
        size = QSize(*(max(1, round(cells * scale)) for cells in tiles.shape[::-1]))
        mode = modes.SmoothTransformation if scale < 2 else modes.FastTransformation
        self._map = as_image(pixels).scaled(size, Qt.AspectRatioMode.IgnoreAspectRatio, mode).copy()
        self._map.setDevicePixelRatio(viewport.ratio)
        kinds = world.kinds[window]
        notable = (kinds >= START) & (kinds <= TERMINAL)
        if set(names) & set(_ITEMS):
            notable |= np.isin(names, _ITEMS)[tiles]
        rows, columns = np.divmod(np.flatnonzero(notable), tiles.shape[1])
        found = np.array([("", *_LANDMARKS).index(name) for name in names])[tiles[rows, columns]]
        reach = int(self._landmark_size(viewport) / viewport.cell) + 1
        patches = rows // reach * (world.width // reach + 1) + columns // reach
        self._landmarks = []
        for number, name in enumerate(_LANDMARKS, 1):
            members = np.flatnonzero(found == number)
            if np.count_nonzero(np.bincount(patches[members])) <= _MOST_LANDMARKS:
                _, firsts = np.unique(patches[members], return_index=True)
                for n in members[firsts]:
                    s = (view.top + rows[n]) * world.width + view.left + columns[n]
                    self._landmarks.append((name, world.xy(s)))


def _colour(world: World, scenic: bool, cell: Cell) -> int:
    """Over the wash of values: 0 where that is to show."""
    land, art = ground(world, cell), emblem(world, cell)
    if name := landmark(world, cell) or land * (cell.kind >= CLIFF):
        return pixel(COLOURS[name.partition("-")[0]])
    if cell.barred:
        return _BARRED
    colour = COLOURS.get(art) or COLOURS.get(land)
    if scenic:
        return pixel(colour or COLOURS[floor_of(world)])
    # A quarter opaque, premultiplied.
    return pixel(colour) >> 2 & 0x3F3F3F3F if colour else 0
