"""A world from so far off that a cell is a few pixels or less."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QImage, QPainter

from gridlab.app.board.emblems import emblem, ending
from gridlab.app.board.look import AMBER, Look, fill_round, mix, outline, pen
from gridlab.app.board.scale import Pixels, pixel
from gridlab.app.board.surface import as_image
from gridlab.app.board.viewport import Viewport, inset, square
from gridlab.app.theme.colours import Theme
from gridlab.core.support.arrays import Bytes, Floats, Mask
from gridlab.core.world.cell import START, TERMINAL, XY, Cell
from gridlab.core.world.world import World

_LANDMARKS = ("pit", "hole", "portal", "start", "goal")
_MOST_LANDMARKS = 24
"""Of a kind. More would bury the map, and so many are easy to find without."""


def landmark(world: World, cell: Cell) -> str:
    return ending(world, cell) or ("start" if cell.start else "portal" if cell.portal else "")


def landmark_colour(name: str, theme: Theme) -> str:
    start = mix(theme.floor, theme.accent, 0.6)
    colours = {"goal": theme.good, "pit": theme.bad, "start": start, "portal": "#9470f0"}
    return colours.get(name, mix(theme.floor, theme.muted, 0.4))


def spread(samples: Floats | Bytes, holes: Mask) -> None:
    """A sample that fell on a wall stands for open cells too, so it borrows from a neighbour.

    `samples` comes with 0 in the holes.
    """
    holes = holes.copy()
    for hole, value in ((holes, samples), (holes.T, samples.T)):
        for to, source in ((slice(1, None), slice(-1)), (slice(-1), slice(1, None))):
            np.add(value[to], value[source] * hole[to], out=value[to])
            hole[to] &= hole[source]


def paint_hatching(painter: QPainter, look: Look, rect: QRectF) -> None:
    """What shows through cells that are unvisited or infinite."""
    painter.fillRect(rect, QColor(look.theme.floor))
    painter.fillRect(rect, QBrush(QColor(look.theme.wall), Qt.BrushStyle.BDiagPattern))


def veiled(pixels: Pixels) -> Pixels:
    """Half opaque, premultiplied."""
    return (pixels >> 1 & 0x7F7F7F7F).astype(np.uint32, copy=False)


class Distance:
    """Values are a coarse wash, under a sharp map that is kept until the world or frame changes."""

    def __init__(self, look: Look) -> None:
        self._look = look
        self._world: World | None = None
        self._frame: Viewport | None = None
        self._map = QImage()
        self._pixels = np.zeros((0, 0), np.uint32)
        self._colours: list[int] = []
        self._landmarks: list[tuple[str, XY]] = []

    def paint(self, painter: QPainter, frame: Viewport, world: World, wash: Pixels) -> None:
        view = frame.view
        if world is not self._world or frame != self._frame:
            self._survey(world, frame)
        rows, columns = (count * view.stride for count in wash.shape)
        painter.drawImage(frame.block(view.top, view.left, rows, columns), as_image(wash))
        corner = frame.block(view.top, view.left).topLeft() * frame.ratio
        painter.drawImage(QPointF(corner.toPoint()) / frame.ratio, self._map)

    def paint_landmarks(self, painter: QPainter, frame: Viewport) -> None:
        look, side = self._look, self._landmark_size(frame)
        for name, at in self._landmarks:
            badge = square(frame.centre(*at), side)
            fill_round(painter, badge, side * 0.3, landmark_colour(name, look.theme))
            outline(painter, badge, side * 0.3, pen(look.ink, 1))
            look.draw(painter, name, inset(badge, side * 0.16))

    def _landmark_size(self, frame: Viewport) -> float:
        return max(min(self._look.em * 1.4, frame.area.height() / 11), frame.cell)

    def _survey(self, world: World, frame: Viewport) -> None:
        view = frame.view
        window = np.s_[view.top : view.bottom, view.left : view.right]
        tiles = world.tiles[window]
        names = [landmark(world, cell) for cell in world.palette]
        colours = list(map(partial(self._colour, world), world.palette, names))
        table = np.array(colours, np.uint32)
        if self._world and frame == self._frame and colours[: len(self._colours)] == self._colours:
            # A stroke of the brush changes few rows.
            rows = np.flatnonzero((tiles != self._world.tiles[window]).any(axis=1))
            self._pixels[rows] = table.take(tiles[rows])
        else:
            self._pixels = table[tiles]
        self._world, self._frame, self._colours = world, frame, colours
        scale, modes = frame.cell * frame.ratio, Qt.TransformationMode
        self._map = (
            as_image(self._pixels)
            .scaled(
                max(1, round(tiles.shape[1] * scale)),
                max(1, round(tiles.shape[0] * scale)),
                Qt.AspectRatioMode.IgnoreAspectRatio,
                modes.SmoothTransformation if scale < 2 else modes.FastTransformation,
            )
            .copy()
        )
        self._map.setDevicePixelRatio(frame.ratio)
        kinds = world.kinds[window]
        places = np.flatnonzero((kinds >= START) & (kinds <= TERMINAL))
        rows, columns = np.divmod(places, tiles.shape[1])
        found = np.array([("", *_LANDMARKS).index(name) for name in names])[tiles[rows, columns]]
        reach = int(self._landmark_size(frame) / frame.cell) + 1
        patches = rows // reach * (world.width // reach + 1) + columns // reach
        self._landmarks = []
        for number, name in enumerate(_LANDMARKS, 1):
            members = np.flatnonzero(found == number)
            if np.count_nonzero(np.bincount(patches[members])) <= _MOST_LANDMARKS:
                _, firsts = np.unique(patches[members], return_index=True)
                for n in members[firsts]:
                    s = (view.top + rows[n]) * world.width + view.left + columns[n]
                    self._landmarks.append((name, world.xy(s)))

    def _colour(self, world: World, cell: Cell, name: str) -> int:
        theme = self._look.theme
        if cell.wall:
            return pixel(theme.wall)
        if cell.cliff:
            return pixel("#0b0d14")
        if name:
            return pixel(landmark_colour(name, theme))
        art = emblem(world, cell)
        if art in ("reward", "penalty"):
            return pixel(AMBER if art == "reward" else theme.danger)
        tints = (
            (cell.noise is not None, self._look.ice),
            (cell.wind != (0, 0), theme.muted),
            (art == "road", self._look.road),
        )
        # A quarter opaque, premultiplied.
        return next((pixel(tint) >> 2 & 0x3F3F3F3F for has, tint in tints if has), 0)
