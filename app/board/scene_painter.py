"""Paints a scene without its actors: colours, terrain, the route, fixtures, signs and numbers."""

import math
from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gridlab.app.board.cell_art import among, settled
from gridlab.app.board.colours import COLOURS, Pixels, pixel, scale_of, shade
from gridlab.app.board.far import FarView
from gridlab.app.board.fixtures import Fixture, fixtures_in
from gridlab.app.board.margins import paint_axes, paint_legend, paint_rings
from gridlab.app.board.numbers import (
    GlyphPainter,
    NumberBatch,
    cell_numbers,
    numbered,
    q_numbered,
    write_numbers,
)
from gridlab.app.board.route import RouteLines
from gridlab.app.board.scene import Scene
from gridlab.app.board.signs import Signs, signs_in
from gridlab.app.board.style import INK, BoardStyle, mix, outline, pen
from gridlab.app.board.surface import PixelSurface, Stamps, VectorSurface
from gridlab.app.board.terrain import GROUNDS, terrain_in
from gridlab.app.board.view_values import ViewValues, read
from gridlab.app.board.viewport import LABELLED, RIM, Viewport, inset
from gridlab.core.formats.display.colour_scale import Scale
from gridlab.core.world.cell import CLIFF, TERMINAL, XY

_INTERSECT = Qt.ClipOperation.IntersectClip
_SCENIC_ARROWS, _SCENIC_NUMBERS = 40, 64
"""The sizes in pixels from which zooming in on the World view brings each out."""


class ScenePainter:
    """Keeps between frames what makes the next one quick, and its colours steady."""

    def __init__(self, style: BoardStyle, vector: bool = False) -> None:
        self.style = style
        self._surface = VectorSurface(style) if vector else PixelSurface(style)
        self._glyphs = None if vector else GlyphPainter(style)
        self._far = FarView(style)
        self._overlay = ""
        self._scale: Scale | None = None
        self._route: RouteLines | None = None
        self._numbers: list[NumberBatch] = []
        self._fixtures: Stamps[Fixture] | None = None
        self._signs: Stamps[Signs] | None = None

    def paint(
        self, painter: QPainter, viewport: Viewport, scene: Scene, margins: bool = True
    ) -> None:
        if scene.scenic:
            closeness = viewport.cell * viewport.zoomed
            scene = replace(
                scene,
                show_colours=False,
                show_arrows=scene.show_arrows and closeness >= _SCENIC_ARROWS,
                show_numbers=scene.show_numbers and closeness >= _SCENIC_NUMBERS,
            )
        in_view = read(scene, viewport.view)
        if scene.revealed is not None or in_view.overlay in ("q", "chances"):
            scene = replace(scene, route=None)
        self._keep_route(viewport, scene)
        previous = self._scale if in_view.overlay == self._overlay else None
        self._overlay, self._scale, colours = in_view.overlay, None, None
        if in_view.overlay and scene.show_colours:
            self._scale = Scale(*scene.span) if scene.span else scale_of(in_view, previous)
            colours = shade(in_view, self._scale, viewport)
        if scene.revealed is not None:
            # Only now, so that a cell has the colour that it will keep when all are revealed.
            in_view.conceal(hidden := ~among(scene.world, viewport.view, scene.revealed))
            if colours is not None:
                colours[hidden] = pixel(COLOURS["floor"])
        painter.save()
        painter.setClipRect(viewport.shown, _INTERSECT)
        self._numbers, self._fixtures, self._signs = [], None, None
        if viewport.near:
            self._paint_near(painter, viewport, scene, in_view, colours)
        else:
            self._far.paint(painter, viewport, scene.world, colours, scene.scenic)
            if self._route:
                self._route.paint(painter)
        painter.restore()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        rim = mix(COLOURS["wall"], "#ffffff", 0.16 * self.style.theme.dark)
        outline(painter, inset(viewport.shown, -RIM / 2), RIM, pen(rim, RIM))
        if not viewport.near:
            self._far.paint_landmarks(painter, viewport, settled(scene.world, scene.situation))
        painter.save()
        painter.setClipRect(viewport.area.adjusted(-5, -5, 5, 5), _INTERSECT)
        paint_rings(painter, self.style, viewport, scene)
        painter.restore()
        if margins:
            paint_axes(painter, self.style, viewport)
            paint_legend(painter, self.style, viewport, scene, in_view, self._scale)

    @property
    def shows_q(self) -> bool:
        """Whether the last frame had a value for each action in a cell."""
        return self._overlay == "q"

    def signs(self, viewport: Viewport, at: XY) -> Signs:
        """Those that the last frame drew on a cell."""
        return (self._signs and self._signs.at(*viewport.place_in_view(at))) or Signs()

    def texts(self, viewport: Viewport, at: XY) -> list[str]:
        """What the last frame wrote on a cell: its caption, then its numbers, clockwise."""
        place = viewport.place_in_view(at)
        fixture = self._fixtures and self._fixtures.at(*place)
        own = fixture.caption if fixture else ""
        found = sorted(
            (math.atan2(x % 1 - 0.5, 0.5 - y % 1) % math.tau, text)
            for _, texts, across, down in self._numbers
            for text, x, y in zip(texts, across, down, strict=True)
            if (int(y), int(x)) == place
        )
        return [own] * bool(own) + [text for _, text in found]

    def _keep_route(self, viewport: Viewport, scene: Scene) -> None:
        old, world, route = self._route, scene.world, scene.route
        keys = settled(world, scene.situation).keys
        same = old and old.route is route and old.world is world
        if not (old and same and (old.viewport, old.keys) == (viewport, keys)):
            self._route = RouteLines(viewport, world, route, keys) if route else None

    def _paint_near(
        self,
        painter: QPainter,
        viewport: Viewport,
        scene: Scene,
        in_view: ViewValues,
        colours: Pixels | None,
    ) -> None:
        world, surface = scene.world, self._surface
        terrain = terrain_in(world, viewport.view, scene.scenic, viewport.cell >= LABELLED)
        icy = terrain.grounds == GROUNDS.index("ice")
        fills = terrain.colours
        if colours is not None:
            by_action = colours.reshape(*fills.shape, -1)
            own = (by_action == pixel(COLOURS["floor"])).all(axis=-1) | (in_view.kinds >= CLIFF)
            own |= icy & (in_view.kinds == TERMINAL)
            by_action[own], fills = fills[own, None], colours
        surface.fill(painter, viewport, fills, in_view.directions)
        surface.stamp(painter, viewport, terrain.tiles)

        single = numbered(in_view, world, viewport) & scene.show_numbers
        self._fixtures = fixtures_in(scene, viewport, in_view, single, icy)
        if scene.show_numbers:
            arrowless = not (scene.show_arrows or scene.painted or in_view.overlay == "chances")
            self._numbers = cell_numbers(in_view, single, viewport.cell, self.style, arrowless)
        if self._route:
            self._route.paint(painter, bool(single.any()))
            for numbers in self._numbers:
                self._route.clear_behind(painter, self.style, numbers, fills)
        written = single | in_view.shared & (
            q_numbered(in_view, viewport.cell) and scene.show_numbers
        )
        self._signs = signs_in(in_view, viewport.cell, written, in_view.stale and not scene.painted)
        surface.stamp(painter, viewport, self._fixtures)
        surface.stamp(painter, viewport, self._signs)

        ink = mix(INK, COLOURS["floor"], 0.45 * in_view.stale)
        for numbers in self._numbers:
            if self._glyphs:
                self._glyphs.paint(painter, viewport, numbers, ink)
            else:
                write_numbers(painter, self.style, viewport, numbers, ink)
