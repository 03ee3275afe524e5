"""What has been painted on a cell, such as a goal, a coin or wind: its art and its caption."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from gridlab.app.board.cell_art import amount, emblem, gone, item_art, settled, wind_angle
from gridlab.app.board.colours import COLOURS
from gridlab.app.board.scene import Scene
from gridlab.app.board.style import (
    INK,
    PORTAL_INK,
    WIND,
    BoardStyle,
    CellPainter,
    fill_round,
    outline,
    pen,
)
from gridlab.app.board.surface import Stamps, distinct, stamps_of
from gridlab.app.board.view_values import ENDLESS, ViewValues
from gridlab.app.board.viewport import BADGED, LABELLED, Viewport, inset
from gridlab.core.mdp.snapshot import View
from gridlab.core.support.arrays import Mask
from gridlab.core.world.cell import STAY, Cell, show_cell
from gridlab.core.world.world import World

_WORDED = 104
"""The size in pixels from which a start says so in letters, clear of the robot."""


class Fixture(NamedTuple):
    cell: Cell
    emblem: str
    """The name of the art for what it pays."""
    caption: str
    numbered: bool
    """Whether it must leave room for a number at the foot."""
    busy: bool
    """Whether it must leave the middle to arrows."""
    sectors: tuple[int, ...]
    """The directions among which Q-values share the cell, if they do."""
    landing: bool
    """Whether a portal leads here."""
    gone: bool
    """Whether its coin or key has been taken, its door is open, or its ghost is out."""

    def paint(self, painter: QPainter, style: BoardStyle, rect: QRectF) -> None:
        cell, on = self.cell, CellPainter(painter, style, rect)
        if cell.cliff:
            size = style.type_size(on.side, 0.17, 0.26)
            on.write(self.caption, 0.5, 0.66, size, 0.86, ink="#ffffff")
        elif cell.terminal:
            self._terminal(on)
        elif cell.portal:
            self._portal(on)
        elif not cell.wall:
            if self.landing and not self.sectors:
                on.draw("landing", 0.5, *((0.45, 0.6) if on.labelled else (0.5, 0.9)), PORTAL_INK)
            self._item(on)
            # A shut door fills the cell, and Q-values for the diagonals take its corners.
            if (self.gone or not cell.door) and max(self.sectors, default=0) <= STAY:
                self._features(on)

    def _terminal(self, on: CellPainter) -> None:
        art, side, crowded = self.emblem, on.side, self.numbered
        size = on.style.type_size(side, 0.17, 0.27)
        if art == "hole":
            y, width = (0.38, 0.75) if crowded else (0.5, 1)
            on.draw(art, 0.5, y, width)
            on.write(self.caption, 0.5, y + 0.03, size, width * 0.6, ink="#ffffff")
            return
        plate, radius = inset(on.rect, side * 0.06), side * 0.13
        fill_round(on.painter, plate, radius, COLOURS[art])
        outline(on.painter, plate, radius, pen(INK, max(1, side * 0.022)))
        if not on.labelled:
            on.draw(art, 0.5, 0.5, 0.68)
        elif crowded:
            on.draw(art, 0.5, 0.29, 0.32)
            on.write(self.caption, 0.5, 0.58, min(size, side * 0.2), 0.76)
        else:
            on.draw(art, 0.5, 0.38, 0.46)
            on.write(self.caption, 0.5, 0.77, size, 0.78)

    def _portal(self, on: CellPainter) -> None:
        y, size, line = (0.3, 0.42, 0.62) if self.numbered else (0.42, 0.62, 0.85)
        on.draw("portal", 0.5, *((y, size) if on.labelled else (0.5, 0.9)))
        on.write(self.caption, 0.5, line, on.small_type * 0.9, 0.9)
        if self.cell.reward is not None:
            on.write(amount(self.cell.reward), 0.96, 0.13, on.small_type * 0.9, 0.3, 1)

    def _item(self, on: CellPainter) -> None:
        art, cell = item_art(self.cell), self.cell
        if cell.door:
            on.draw(f"doorway-{cell.door}" if self.gone else art, 0.5, 0.5, 1)
        elif art and self.gone:
            # Only a trace: of a ghost's home, or of what a click would put back.
            cornered = self.busy or cell.ghost is not None
            on.painter.setOpacity(0.35)
            on.draw(art, *((0.18, 0.18, 0.28) if cornered else (0.5, 0.5, 0.5)))
            on.painter.setOpacity(1)
        elif cell.coin is not None and on.labelled:
            on.draw(art, 0.5, 0.4, 0.54)
            on.write(self.caption, 0.5, 0.82, on.style.type_size(on.side, 0.15, 0.26), 0.9)
        elif art and cell.ghost is None:
            if cell.key and not on.labelled:
                # So small, it would be lost on the route that leads to it.
                fill_round(on.painter, on.rect, on.side, "#ffffff")
            on.draw(art, 0.5, 0.5, 0.85 if cell.key else 0.72)

    def _features(self, on: CellPainter) -> None:
        """Each has a corner of its own, and takes the middle if nothing else wants it."""
        cell, size = self.cell, on.small_type
        windy, art = cell.wind != (0, 0), "" if self.emblem == "road" else self.emblem
        alone = cell.start + windy + bool(art) + cell.has_item == 1
        free = alone and not self.busy
        badge = max(0.2, size * 1.3 / on.side) if on.labelled else 0.42
        edge = badge / 2 + 0.04
        middle = (0.5, 0.47, 0.62 - 0.1 * self.numbered) if on.labelled else (0.5, 0.5, 0.8)

        def place(right: bool = False, low: bool = False) -> tuple[float, float, float]:
            return middle if free else (abs(right - edge), abs(low - edge), badge)

        if windy:
            shares_corner, way = cell.start or cell.has_item, wind_angle(cell)
            x, y, width = place(low=shares_corner)
            sign = "swirl" if way is None else "squall" if len(cell.gusts) > 1 else "chevrons"
            on.style.draw(on.painter, sign, on.box(x, y, width * 0.85), WIND, way or 0)
            if not (shares_corner or self.sectors):  # the Q-value of going up is written there
                on.write(_strength(cell), 0.07 if free else badge + 0.05, edge, size, 0.4, 0)
        if cell.start and on.side >= _WORDED and alone and not (free or self.sectors):
            on.write("START", 0.07, 0.12, size * 0.9, 0.31, 0)
        elif cell.start:
            fill_round(on.painter, inset(on.box(*place()), 1), on.side, "#ffffff")
            on.draw("start", *place(), "#1257b8")
        if art:
            on.draw(art, *place(right=True))
        words = "" if cell.reward is None else amount(cell.reward)
        if self.sectors:
            on.write(words, 0.95, 0.9, size * 0.85, 0.26, 1)
        elif free and art:
            on.write(words, 0.5, 0.11, size, 0.9)
            if art == "reward" and not self.numbered and on.side >= 1.5 * LABELLED:
                on.write("every visit", 0.5, 0.88, size * 0.9, 0.9)
        else:
            on.write(words, 0.94 - badge * bool(art), edge, size, 0.6, 1)


def fixtures_in(
    scene: Scene, viewport: Viewport, in_view: ViewValues, numbered: Mask, icy: Mask
) -> Stamps[Fixture]:
    world, labelled = scene.world, viewport.cell >= LABELLED
    used, tiles = distinct(world.tiles[viewport.view.slices])
    cells = [_as_drawn(world.palette[tile], world, labelled) for tile in used]
    emblems = [emblem(world, world.palette[tile]) for tile in used]
    signed = (in_view.arrows != 0) | (in_view.marks & ENDLESS != 0) | in_view.shared
    signed |= in_view.overlay == "chances"
    # In small cells, what a cell is matters more than its arrow, which goes on top. On a
    # worksheet, the middle of a start is for the student's.
    starts = np.array([cell.start and labelled and not scene.scenic for cell in cells])[tiles]
    busy = signed & (viewport.cell >= BADGED) | starts

    def fixture(n: int, on_ice: int, *flags: int) -> Fixture:
        has_number, is_busy, shared, landing, taken = map(bool, flags)
        art = "hole" if on_ice and emblems[n] == "pit" else emblems[n]
        words = _caption(cells[n], art, world) * labelled
        sectors = in_view.directions * shared
        return Fixture(cells[n], art, words, has_number, is_busy, sectors, landing, taken)

    taken = gone(world, viewport.view, settled(world, scene.situation))
    landings = _landings(world, viewport.view)
    return stamps_of(fixture, tiles, icy, numbered, busy, in_view.shared, landings, taken)


def _caption(cell: Cell, art: str, world: World) -> str:
    if cell.portal:
        return f"to {show_cell(cell.portal)}"
    if cell.coin is not None:
        return amount(cell.coin)
    if cell.reward is None or (art == "hole" and not cell.reward):
        return ""
    # It costs what any step costs, which is no property of the goal.
    return "Goal" if art == "home" and cell.reward == world.living_reward else amount(cell.reward)


def _strength(cell: Cell) -> str:
    if len(cell.gusts) == 1:
        return ",".join(str(abs(part)) for part in cell.wind if part)
    reaches = sorted({max(map(abs, push)) for push in cell.gusts})
    return f"{reaches[0]}–{reaches[-1]}" if len(reaches) > 1 else str(reaches[0])


def _landings(world: World, view: View) -> Mask:
    """The cells in view to which a portal leads."""
    cells = view.cells(world)
    targets = {
        tile: world.index(cell.portal)
        for tile, cell in enumerate(world.palette)
        if cell.portal and world.contains(cell.portal)
    }
    # The palette also has the cells of portals that have since been erased.
    return np.isin(cells, [s for tile, s in targets.items() if s in cells and tile in world.tiles])


def _as_drawn(cell: Cell, world: World, labelled: bool) -> Cell:
    """With what it really pays; without, in small cells, the figures that make art differ."""
    if cell.reward is None and (cell.terminal or cell.cliff):
        cell = replace(cell, reward=world.living_reward)
    if not labelled and (cell.reward or cell.portal):
        sign = cell.reward and float(np.sign(cell.reward))
        cell = replace(cell, reward=sign, portal=cell.portal and (1, 1))
    return cell
