"""Paints a scene, without its robots: colours, then terrain, the route, faces and numbers."""

import math
from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gridlab.app.board.arrows import Arrows
from gridlab.app.board.colours import COLOURS, Pixels, pixel, value_pixels
from gridlab.app.board.emblems import emblem
from gridlab.app.board.faces import LABELLED, LIKELIHOODS, Face, caption
from gridlab.app.board.far import FarView, spread
from gridlab.app.board.margins import paint_axes, paint_legend
from gridlab.app.board.numbers import Numbers, cell_numbers, numbered, q_numbered, shared
from gridlab.app.board.readings import UNSEEN, Readings, read
from gridlab.app.board.rings import paint_rings
from gridlab.app.board.route import paint_route
from gridlab.app.board.scene import Scene
from gridlab.app.board.style import INK, BoardStyle, mix, outline, pen
from gridlab.app.board.surface import Mosaic, Shapes, Stamps, distinct, stamps_of
from gridlab.app.board.terrain import GROUNDS, Terrain, terrain_in
from gridlab.app.board.typeset import Typesetter, write_numbers
from gridlab.app.board.viewport import Viewport, inset
from gridlab.core.formats.colour_scale import Scale, scale_for
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.world.cell import CLIFF, PORTAL, TERMINAL, XY, Cell
from gridlab.core.world.world import World

_INTERSECT = Qt.ClipOperation.IntersectClip
_SCENIC_ARROWS, _SCENIC_NUMBERS = 40, 64
"""The sizes in pixels from which zooming in on the World view brings each out."""


class Artist:
    """Keeps between frames what makes the next one quick, and its colours steady."""

    def __init__(self, style: BoardStyle, vector: bool = False) -> None:
        self.style = style
        self._surface = Shapes(style) if vector else Mosaic(style)
        self._typesetter = None if vector else Typesetter(style)
        self._far = FarView(style)
        self._overlay = ""
        self._scale: Scale | None = None
        self._portals: tuple[Ints, Mask] | None = None
        self._numbers: list[Numbers] = []
        self._faces: Stamps | None = None

    def paint(self, painter: QPainter, frame: Viewport, scene: Scene, margins: bool = True) -> None:
        if scene.overlay == "world":
            closeness = frame.cell * frame.zoomed
            scene = replace(
                scene,
                show_colours=False,
                show_arrows=scene.show_arrows and closeness >= _SCENIC_ARROWS,
                show_numbers=scene.show_numbers and closeness >= _SCENIC_NUMBERS,
            )
        readings = read(scene, frame.view)
        if scene.revealed is not None or readings.overlay in ("q", "chances"):
            scene = replace(scene, route=None)
        colours = self._colours(readings, frame, scene)
        if scene.revealed is not None:
            # Only now, so that a cell has the colour that it will keep when all are revealed.
            shown = [*map(scene.world.index, filter(scene.world.contains, scene.revealed))]
            readings.conceal(hidden := ~np.isin(frame.view.cells(scene.world), shown))
            if colours is not None:
                colours[hidden] = pixel(COLOURS["floor"])
        painter.save()
        painter.setClipRect(frame.shown, _INTERSECT)
        self._numbers, self._faces = [], None
        if frame.near:
            self._paint_near(painter, frame, scene, readings, colours)
        else:
            self._far.paint(painter, frame, scene.world, colours, _scenic(scene))
            if scene.route:
                paint_route(painter, frame, scene.world, scene.route)
        painter.restore()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        rim = mix(COLOURS["wall"], "#ffffff", 0.16 * self.style.theme.dark)
        outline(painter, inset(frame.shown, -1), 1.5, pen(rim, 2))
        if not frame.near:
            self._far.paint_landmarks(painter, frame)
        painter.save()
        painter.setClipRect(frame.area.adjusted(-5, -5, 5, 5), _INTERSECT)
        paint_rings(painter, self.style, frame, scene)
        painter.restore()
        if margins:
            paint_axes(painter, self.style, frame)
            paint_legend(painter, self.style, frame, scene, readings, self._scale)

    @property
    def shows_q(self) -> bool:
        """Whether the last frame had a value for each action in a cell."""
        return self._overlay == "q"

    def face(self, frame: Viewport, at: XY) -> Face:
        """What the last frame drew on a cell."""
        row, column = frame.shape[0] - at[1] - frame.view.top, at[0] - 1 - frame.view.left
        if self._faces and 0 <= row < len(self._faces.which):
            kinds, which = self._faces
            if 0 <= column < which.shape[1] and isinstance(face := kinds[which[row, column]], Face):
                return face
        return Face(Cell())

    def texts(self, frame: Viewport, at: XY) -> list[str]:
        """What the last frame wrote on a cell: its caption, then its numbers, clockwise."""
        place = frame.shape[0] - at[1] - frame.view.top, at[0] - 1 - frame.view.left
        own = self.face(frame, at).caption
        found = sorted(
            (math.atan2(x % 1 - 0.5, 0.5 - y % 1) % math.tau, text)
            for _, texts, across, down in self._numbers
            for text, x, y in zip(texts, across, down, strict=True)
            if (int(y), int(x)) == place
        )
        return [own] * bool(own) + [text for _, text in found]

    def _colours(self, readings: Readings, frame: Viewport, scene: Scene) -> Pixels | None:
        """For each cell, or for each of its actions. Brings the scale up to date."""
        values, overlay = readings.values, readings.overlay
        previous, self._overlay = self._scale if overlay == self._overlay else None, overlay
        self._scale = None
        if not overlay or not (scene.show_colours or overlay == "chances"):
            return None
        if overlay == "visits":
            values = np.log10(np.maximum(values, 1))
        # Terminals have colours of their own, and guesses about unvisited cells mean nothing.
        counted = readings.kinds < (TERMINAL if overlay in ("utilities", "q") else CLIFF)
        unvisited = (readings.marks & UNSEEN != 0) & (overlay != "error")
        if overlay == "chances":
            unvisited = values == 0
        sample = _sample(values[counted & ~unvisited], readings)
        self._scale = Scale(*scene.span) if scene.span else scale_for(sample, previous)
        values = np.where(counted, values, np.nan)
        if readings.q is not None:
            values = np.where(shared(readings)[..., None], readings.q, values[..., None])
        shares = (self._scale or Scale(0, 1)).shares(values)
        colours = value_pixels(
            1 - shares if overlay == "error" else shares, not frame.near, readings.stale
        )
        colours[unvisited] = pixel(COLOURS["unvisited"])
        if frame.view.stride > 1:
            spread(colours, ~counted)
        return colours

    def _paint_near(
        self,
        painter: QPainter,
        frame: Viewport,
        scene: Scene,
        readings: Readings,
        colours: Pixels | None,
    ) -> None:
        scenic = _scenic(scene)
        ruled = not scenic or frame.cell >= LABELLED
        terrain = terrain_in(scene.world, frame.view, scenic, ruled)
        fills = terrain.colours
        if colours is not None:
            own = (
                (readings.kinds >= CLIFF)
                | np.isnan(readings.values)
                | (readings.kinds == TERMINAL) & (terrain.grounds == GROUNDS.index("ice"))
            )
            fills = colours
            fills[own] = terrain.colours[own].reshape(-1, *[1] * (colours.ndim - 2))
        self._surface.fill(painter, frame, fills, readings.directions)
        self._surface.stamp(painter, frame, terrain.tiles)
        self._faces, shown = self._faces_in(frame, scene, readings, terrain)
        if scene.route:
            paint_route(painter, frame, scene.world, scene.route, shown & scene.show_numbers)
        self._surface.stamp(painter, frame, self._faces)
        if scene.show_numbers or readings.overlay == "chances":
            self._numbers = cell_numbers(readings, shown, frame.cell, self.style)
        ink = mix(INK, COLOURS["floor"], 0.45 * readings.stale)
        for numbers in self._numbers:
            if self._typesetter:
                self._typesetter.paint(painter, frame, numbers, ink)
            else:
                write_numbers(painter, self.style, frame, numbers, ink)

    def _faces_in(
        self, frame: Viewport, scene: Scene, readings: Readings, terrain: Terrain
    ) -> tuple[Stamps, Mask]:
        """And which cells have one number."""
        world = scene.world
        used, tiles = distinct(world.tiles[frame.view.slices])
        cells = [_as_drawn(world.palette[tile], world, frame) for tile in used]
        emblems = [emblem(world, world.palette[tile]) for tile in used]
        rewards = np.array([cell.reward or 0.0 for cell in cells])[tiles]
        shown = numbered(readings, rewards, frame.cell)
        sectored = shared(readings)
        written = (shown | sectored & q_numbered(readings, frame.cell)) & scene.show_numbers
        arrow_sets, arrows = _arrow_sets(readings, frame)
        stale = readings.stale and scene.painted is None

        def face(n: int, icy: int, arrow: int, marks: int, *flags: int) -> Face:
            room, split, landing, likelihood = flags
            art = "hole" if icy and emblems[n] == "pit" else emblems[n]
            words = caption(cells[n], art, world.living_reward) * (frame.cell >= LABELLED)
            return Face(
                *(cells[n], art, words, arrow_sets[arrow], marks, bool(room)),
                *(readings.directions * split, bool(landing), stale, likelihood),
            )

        icy = terrain.grounds == GROUNDS.index("ice")
        flags = written, sectored, self._landings(world, frame), _likelihoods(readings)
        return stamps_of(face, tiles, icy, arrows, readings.marks, *flags), shown

    def _landings(self, world: World, frame: Viewport) -> Mask:
        """The cells in view to which a portal leads."""
        if self._portals is None or self._portals[0] is not world.tiles:
            targets = np.zeros(world.shape, bool)
            if any(cell.portal for cell in world.palette):
                for tile in np.unique(world.tiles[world.kinds == PORTAL]):
                    if target := world.palette[tile].portal:
                        targets.flat[world.index(target)] = True
            self._portals = world.tiles, targets
        return self._portals[1][frame.view.slices]


def _scenic(scene: Scene) -> bool:
    return scene.overlay == "world" and scene.chances is None


def _sample(values: Floats, readings: Readings) -> Floats:
    """The values that the scale is to span."""
    if readings.overlay not in ("utilities", "q"):
        return np.append(values, 0)
    finite = values[np.isfinite(values)]
    if readings.q is None or not finite.size:
        return finite
    # One dreadful action, such as a step off a cliff, must not take the colour from all the rest.
    lowest = finite.min() - (np.ptp(finite) / 2 or np.inf)
    return np.maximum(readings.q[shared(readings)].ravel(), lowest)


def _arrow_sets(readings: Readings, frame: Viewport) -> tuple[list[Arrows], Ints]:
    """The distinct sets of arrows in view, and which of them each cell has."""
    directions = readings.directions
    codes, which = distinct(readings.arrows)
    sets = [
        tuple((direction, 1.0) for a, direction in enumerate(directions) if code >> a & 1)
        for code in codes.tolist()
    ]
    return sets, which


def _likelihoods(readings: Readings) -> Ints:
    """A small robot's area goes with the chance that the robot is there."""
    if readings.overlay != "chances":
        return np.zeros(readings.kinds.shape, int)
    sizes: Ints = np.ceil(np.sqrt(np.nan_to_num(readings.values).clip(0, 1)) * LIKELIHOODS)
    return sizes


def _as_drawn(cell: Cell, world: World, frame: Viewport) -> Cell:
    """With what it really pays; without, in small cells, the figures that make faces differ."""
    if cell.reward is None and (cell.terminal or cell.cliff):
        cell = replace(cell, reward=world.living_reward)
    if frame.cell < LABELLED and (cell.reward or cell.portal):
        sign = cell.reward and float(np.sign(cell.reward))
        cell = replace(cell, reward=sign, portal=cell.portal and (1, 1))
    return cell
