"""Where a world's cells fall on the screen or page."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import cached_property

from PySide6.QtCore import QPointF, QRectF

from gridlab.core.mdp.snapshot import View
from gridlab.core.world.cell import XY

NEAR = 9
"""The size in pixels from which cells are drawn one by one, with their art and arrows."""
BADGED = 27
"""The size from which a cell has room for whole arrows, and for a badge beside them."""
LABELLED = 36
"""The size from which it has room for text."""
RIM = 2
"""The width in pixels of the line around the grid."""
OVERHANG = 1.25
"""How far, in ems, the robot can stand out beyond the edge of the grid."""
MOST_SAMPLES = 60_000
"""Of values in a frame. The worker gathers these while it could be learning."""


@dataclass(frozen=True)
class Viewport:
    shape: tuple[int, int]
    area: QRectF
    """The part of the device in which cells may be drawn."""
    cell: float
    left: float
    top: float
    """`left` and `top` place the corner of the whole grid, which may lie outside `area`."""
    ratio: float
    """Device pixels to a pixel."""
    home: QRectF
    """Where the grid lies when fitted. It always covers this, so zooming out leads back."""

    @classmethod
    def fitted(
        cls, shape: tuple[int, int], area: QRectF, ratio: float, largest: float = math.inf
    ) -> Viewport:
        height, width = shape
        # The spare pixel is for rounding, which could otherwise push cells over the edge.
        cell = min((area.height() - 1) / height, (area.width() - 1) / width, largest)
        cell = snapped(cell, ratio)
        home = QRectF(0, 0, width * cell, height * cell)
        home.moveCenter(area.center())
        return cls(shape, area, cell, 0, 0, ratio, home).placed(cell, 0, 0)

    def placed(self, cell: float, left: float, top: float) -> Viewport:
        """Moved and zoomed as asked, as far as still covers `home`."""
        cell, home = snapped(cell, self.ratio), self.home

        def settle(edge: float, start: float, end: float, cells: int) -> float:
            return round(min(max(edge, end - cells * cell), start) * self.ratio) / self.ratio

        return replace(
            self,
            cell=cell,
            left=settle(left, home.left(), home.right(), self.shape[1]),
            top=settle(top, home.top(), home.bottom(), self.shape[0]),
        )

    @property
    def near(self) -> bool:
        return self.cell >= NEAR

    @property
    def zoomed(self) -> bool:
        return self.cell * self.shape[1] > self.home.width() + 0.5

    @cached_property
    def shown(self) -> QRectF:
        """The visible part of the grid."""
        height, width = self.shape
        return QRectF(self.left, self.top, width * self.cell, height * self.cell) & self.area

    @cached_property
    def view(self) -> View:
        """The visible cells, thinned out where there are more than are worth colouring."""
        shown, (height, width) = self.shown, self.shape
        top = max(0, min(int((shown.top() - self.top) / self.cell), height - 1))
        left = max(0, min(int((shown.left() - self.left) / self.cell), width - 1))
        bottom = max(top + 1, min(math.ceil((shown.bottom() - self.top) / self.cell), height))
        right = max(left + 1, min(math.ceil((shown.right() - self.left) / self.cell), width))
        if self.near:
            return View(top, left, bottom, right)
        # An even stride could land on nothing but the walls of a maze.
        stride = math.ceil(math.sqrt((bottom - top) * (right - left) / MOST_SAMPLES)) | 1
        return View(top - top % stride, left - left % stride, bottom, right, stride, False)

    def block(self, row: int, column: int, rows: int = 1, columns: int = 1) -> QRectF:
        cell = self.cell
        return QRectF(self.left + column * cell, self.top + row * cell, columns * cell, rows * cell)

    def rect(self, at: XY) -> QRectF:
        return self.block(self.shape[0] - at[1], at[0] - 1)

    def place_in_view(self, at: XY) -> tuple[int, int]:
        """A cell's row and column among those in view."""
        return self.shape[0] - at[1] - self.view.top, at[0] - 1 - self.view.left

    def centre(self, x: float, y: float) -> QPointF:
        row = self.shape[0] - y
        return QPointF(self.left + (x - 0.5) * self.cell, self.top + (row + 0.5) * self.cell)

    def cell_at(self, point: QPointF) -> XY:
        """The cell under `point`, which may be off the grid."""
        row = math.floor((point.y() - self.top) / self.cell)
        return math.floor((point.x() - self.left) / self.cell) + 1, self.shape[0] - row


def snapped(cell: float, ratio: float) -> float:
    """Whole device pixels keep every cell alike, and its art sharp."""
    return math.floor(cell * ratio + 1e-6) / ratio if cell >= NEAR else cell


def square(centre: QPointF, side: float) -> QRectF:
    return QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side)


def clamped(point: QPointF, rect: QRectF) -> QPointF:
    """The point of `rect` that is nearest to `point`."""
    across = min(max(point.x(), rect.left()), rect.right())
    return QPointF(across, min(max(point.y(), rect.top()), rect.bottom()))


def inset(rect: QRectF, by: float) -> QRectF:
    return rect.adjusted(by, by, -by, -by)


def tile(rect: QRectF) -> tuple[QRectF, float]:
    """The coloured part of a cell, and the radius of its corners."""
    side = rect.width()
    return inset(rect, min(max(side * 0.02, 0.5), 3)), min(side * 0.07, 10) if side > 16 else 0
