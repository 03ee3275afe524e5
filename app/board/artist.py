"""Paints a scene, without its robots."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gridlab.app.board.emblems import emblem, pay
from gridlab.app.board.faces import GHOSTS, LABELLED, Face, caption
from gridlab.app.board.far import Distance, landmark_colour, paint_hatching, spread, veiled
from gridlab.app.board.look import Look, mix
from gridlab.app.board.margins import paint_axes, paint_legend
from gridlab.app.board.numbers import Numbers, cell_numbers, numbered, quartered
from gridlab.app.board.readings import ENDLESS, UNSEEN, Readings, read
from gridlab.app.board.rings import paint_rings
from gridlab.app.board.route import paint_route
from gridlab.app.board.scale import Scale, colours, pixel, scale_for
from gridlab.app.board.scene import Scene
from gridlab.app.board.surface import Mosaic, paint_shapes
from gridlab.app.board.typeset import Typesetter, write_numbers
from gridlab.app.board.viewport import Viewport
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.world.cell import CLIFF, PORTAL, TERMINAL, XY, Cell
from gridlab.core.world.world import World

_INTERSECT = Qt.ClipOperation.IntersectClip
_STALE_STRENGTH = 0.4
_LAYOUTS = ("bare", "number", "quarters")


class Artist:
    """Keeps between frames what makes the next one quick, and its colours steady."""

    def __init__(self, look: Look, vector: bool = False) -> None:
        self.look = look
        self._mosaic = None if vector else Mosaic(look)
        self._typesetter = None if vector else Typesetter(look)
        self._distance = Distance(look)
        self._overlay = ""
        self._scale: Scale | None = None
        self._portals: tuple[Ints, Mask] | None = None
        self._numbers: list[Numbers] = []
        self._arrows = np.zeros((0, 0), np.uint8)

    def paint(self, painter: QPainter, frame: Viewport, scene: Scene, margins: bool = True) -> None:
        readings = read(scene, frame.view)
        strength = self._strength(readings, frame, scene)
        painter.save()
        painter.setClipRect(frame.shown, _INTERSECT)
        self._numbers, self._arrows = [], readings.arrows
        if frame.near:
            self._paint_near(painter, frame, scene, readings, strength)
        else:
            self._paint_far(painter, frame, scene.world, readings, strength)
        painter.restore()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if scene.route and scene.revealed is None:
            paint_route(painter, self.look, frame, scene.route)
        if not frame.near:
            self._distance.paint_landmarks(painter, frame)
        painter.save()
        painter.setClipRect(frame.area.adjusted(-5, -5, 5, 5), _INTERSECT)
        paint_rings(painter, self.look, frame, scene)
        painter.restore()
        if margins:
            paint_axes(painter, self.look, frame)
        if margins and scene.show_colours:
            paint_legend(painter, self.look, frame, readings, self._scale)

    @property
    def shows_q(self) -> bool:
        """Whether the last frame had four values in a cell."""
        return self._overlay == "q"

    def arrows(self, frame: Viewport, at: XY) -> int:
        """Those that the last frame drew on a cell, if it had room for text."""
        row, column = frame.shape[0] - at[1] - frame.view.top, at[0] - 1 - frame.view.left
        rows, columns = self._arrows.shape
        seen = frame.cell >= LABELLED and 0 <= row < rows and 0 <= column < columns
        return int(self._arrows[row, column]) if seen else 0

    def texts(self, frame: Viewport, world: World, at: XY) -> list[str]:
        """What the last frame wrote on a cell: its caption, then its number or its four."""
        place = world.height - at[1] - frame.view.top, at[0] - 1 - frame.view.left
        own = caption(_as_drawn(world[at], world, frame)) if frame.cell >= LABELLED else ""
        found = sorted(
            (math.atan2(x % 1 - 0.5, 0.5 - y % 1) % math.tau, text)
            for _, texts, across, down in self._numbers
            for text, x, y in zip(texts, across, down, strict=True)
            if (int(y), int(x)) == place
        )
        return [own] * bool(own) + [text for _, text in found]

    def _strength(self, readings: Readings, frame: Viewport, scene: Scene) -> Floats:
        """For each cell, or for each of its actions. Brings the scale up to date."""
        values, overlay = readings.values, readings.overlay
        worth = overlay in ("utilities", "q")
        if readings.q is not None:
            values = np.where(quartered(readings)[..., None], readings.q, values[..., None])
        if overlay == "visits":
            values = np.log10(np.maximum(values, 1))
        # Terminals have colours of their own, and guesses about unvisited cells mean nothing.
        counted = readings.kinds < (TERMINAL if worth else CLIFF)
        if overlay != "error":
            counted &= readings.marks & UNSEEN == 0
        sample = values[counted].ravel()
        previous = self._scale if overlay == self._overlay else None
        if scene.span:
            self._scale = Scale(*scene.span)
        elif worth:
            self._scale = scale_for(sample, previous, _stake(scene.world, frame))
        else:
            self._scale = scale_for(np.append(sample, 0), previous)
        self._overlay = overlay
        strength = (self._scale or Scale(0, 1)).strength(values)
        if overlay in ("visits", "chances"):
            # Once is very different from never.
            strength = np.where(readings.values > 0, 0.15 + 0.85 * strength, 0)
        strength[~(counted & scene.show_colours)] = 0
        if frame.view.stride > 1:
            spread(strength, readings.kinds >= (TERMINAL if worth else CLIFF))
        return strength * _STALE_STRENGTH if readings.stale else strength

    def _paint_far(
        self, painter: QPainter, frame: Viewport, world: World, readings: Readings, strength: Floats
    ) -> None:
        wash = colours(strength, self.look.theme, readings.overlay, far=True)
        hatched = ENDLESS if readings.overlay == "error" else UNSEEN | ENDLESS
        marked = readings.marks & np.uint8(hatched)
        if marked.any():
            if frame.view.stride > 1:
                spread(marked, readings.kinds >= CLIFF)
            paint_hatching(painter, self.look, frame.shown)
            wash = np.where(marked, veiled(wash), wash)
        self._distance.paint(painter, frame, world, wash)

    def _paint_near(
        self, painter: QPainter, frame: Viewport, scene: Scene, readings: Readings, strength: Floats
    ) -> None:
        world, look = scene.world, self.look
        used, tiles = _distinct(world.tiles[frame.view.slices])
        cells = [_as_drawn(world.palette[tile], world, frame) for tile in used]
        emblems = [emblem(world, world.palette[tile]) for tile in used]
        rewards = np.array([cell.reward or 0.0 for cell in cells])[tiles]
        shown = numbered(readings, rewards, frame.cell)

        fills = colours(strength, look.theme, readings.overlay)
        own = np.array(
            [*map(partial(self._own_colour, readings.overlay), cells, emblems)], np.uint32
        )
        own = own[tiles] if fills.ndim == 2 else own[tiles][..., None]
        fills = np.where(own != 0, own, fills)

        layouts = shown + 2 * quartered(readings)
        landings, ghosts = self._landings(world, frame), _ghosts(readings)
        parts = tiles, readings.arrows, readings.marks, layouts, landings, ghosts
        sizes = len(cells), 16, 16, len(_LAYOUTS), 2, GHOSTS + 1
        codes, which = _distinct(np.ravel_multi_index(parts, sizes))
        stale = readings.stale and scene.painted is None
        faces = [
            Face(cells[n], arrows, marks, _LAYOUTS[layout], bool(landing), stale, emblems[n], ghost)
            for n, arrows, marks, layout, landing, ghost in zip(
                *(part.tolist() for part in np.unravel_index(codes, sizes)), strict=True
            )
        ]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, self._mosaic is None)
        if self._mosaic:
            self._mosaic.paint(painter, frame, fills, faces, which)
        else:
            paint_shapes(painter, look, frame, fills, faces, which)
        self._numbers = cell_numbers(readings, shown, frame.cell, look) * scene.show_numbers
        ink = mix(look.ink, look.theme.floor, 0.6) if readings.stale else look.ink
        for numbers in self._numbers:
            if self._typesetter:
                self._typesetter.paint(painter, frame, numbers, ink)
            else:
                write_numbers(painter, look, frame, numbers, ink)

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

    def _own_colour(self, overlay: str, cell: Cell, art: str) -> int:
        """The colour that a cell has whatever its value, or 0."""
        theme = self.look.theme
        if cell.terminal and overlay in ("", "utilities", "q"):
            return pixel(landmark_colour(art, theme))
        return pixel(theme.wall) if cell.wall else 0


def _stake(world: World, frame: Viewport) -> float:
    """The least that an ending pays or costs, in a world that is seen whole and up close.

    Beside it, a learner's first small estimates are pale, and gain colour as they grow.
    """
    if not frame.near or world.tiles[frame.view.slices].size < world.tiles.size:
        return 0
    used = set(world.tiles[world.kinds == TERMINAL].tolist())
    return min(filter(None, (abs(pay(world, world.palette[tile])) for tile in used)), default=0)


def _ghosts(readings: Readings) -> Ints:
    """A ghost's area goes with the chance that the robot is there."""
    if readings.overlay != "chances":
        return np.zeros(readings.kinds.shape, int)
    sizes: Ints = np.ceil(np.sqrt(np.nan_to_num(readings.values).clip(0, 1)) * GHOSTS).astype(int)
    return sizes


def _distinct(grid: Ints) -> tuple[Ints, Ints]:
    """The distinct entries of `grid`, and `grid` as indices into them."""
    entries, indices = np.unique(grid, return_inverse=True)
    return entries, indices.reshape(grid.shape)


def _as_drawn(cell: Cell, world: World, frame: Viewport) -> Cell:
    """With what it really pays; without, in small cells, the figures that make faces differ."""
    if cell.reward is None and (cell.terminal or cell.cliff):
        cell = replace(cell, reward=world.living_reward)
    if frame.cell < LABELLED and (cell.reward or cell.portal):
        sign = cell.reward and float(np.sign(cell.reward))
        cell = replace(cell, reward=sign, portal=cell.portal and (1, 1))
    return cell
