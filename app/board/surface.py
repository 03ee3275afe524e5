"""Two ways to put a grid of colours and art on a painter: as shapes, or quickly as pixels."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from gridlab.app.board.colours import Pixels
from gridlab.app.board.sectors import sectors
from gridlab.app.board.style import BoardStyle, pen
from gridlab.app.board.viewport import Viewport
from gridlab.app.theme.art import clear_image, smooth_painter
from gridlab.core.support.arrays import Ints

_MOST_CACHED_PIXELS = 12_000_000
_FEW_CELLS = 120
"""Up to so many, copying each to the painter beats assembling them first."""


class Stamp(Hashable, Protocol):
    """The art of a cell. Equal stamps look the same."""

    def paint(self, painter: QPainter, style: BoardStyle, rect: QRectF) -> None: ...


S = TypeVar("S", bound=Stamp, covariant=True)


@dataclass(frozen=True)
class Stamps(Generic[S]):
    """Cell (r, c) of the view has `kinds[which[r, c]]`."""

    kinds: Sequence[S]
    which: Ints

    def at(self, row: int, column: int) -> S | None:
        rows, columns = self.which.shape
        within = 0 <= row < rows and 0 <= column < columns
        return self.kinds[int(self.which[row, column])] if within else None


def stamps_of(make: Callable[..., S], *parts: NDArray[Any]) -> Stamps[S]:
    """Calls `make` once for each combination of `parts`: grids of whole numbers from 0."""
    grids = [grid.astype(np.intp) for grid in np.broadcast_arrays(*parts)]
    sizes = [int(grid.max()) + 1 for grid in grids]
    codes, which = distinct(np.ravel_multi_index(grids, sizes))
    combinations = (part.tolist() for part in np.unravel_index(codes, sizes))
    return Stamps([*map(make, *combinations)], which)


def distinct(grid: Ints) -> tuple[Ints, Ints]:
    """The distinct entries of `grid`, and `grid` as indices into them."""
    entries, indices = np.unique(grid, return_inverse=True)
    return entries, indices.reshape(grid.shape)


def as_image(pixels: Pixels) -> QImage:
    """Shares the memory of `pixels`, which must be contiguous and outlive the image."""
    height, width = pixels.shape
    return QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)


def as_pixels(image: QImage) -> Pixels:
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()


class VectorSurface:
    """Draws cell by cell, so that a vector picture stays one."""

    def __init__(self, style: BoardStyle) -> None:
        self._style = style

    def fill(
        self, painter: QPainter, viewport: Viewport, fills: Pixels, directions: tuple[int, ...]
    ) -> None:
        """`fills` has a colour for each cell in view, or for each of its `directions`."""
        for row, column in np.ndindex(fills.shape[:2]):
            rect = viewport.block(viewport.view.top + row, viewport.view.left + column)
            colours = [QColor.fromRgb(int(colour)) for colour in np.ravel(fills[row, column])]
            # The overlap hides the seam that a viewer would leave between two smoothed edges.
            painter.fillRect(rect.adjusted(0, 0, 0.5, 0.5), colours[0])
            place = QTransform(viewport.cell, 0, 0, viewport.cell, rect.left(), rect.top())
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, sector in zip(colours, sectors(directions), strict=False):
                if colour != colours[0]:
                    painter.setBrush(colour)
                    painter.drawPolygon(place.map(sector))

    def stamp(self, painter: QPainter, viewport: Viewport, stamps: Stamps[Stamp]) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for (row, column), number in np.ndenumerate(stamps.which):
            rect = viewport.block(viewport.view.top + row, viewport.view.left + column)
            stamps.kinds[int(number)].paint(painter, self._style, rect)


class PixelSurface(VectorSurface):
    """Draws each stamp once and then copies it, so that a frame takes no Python for each cell."""

    def __init__(self, style: BoardStyle) -> None:
        super().__init__(style)
        self._sprites: dict[Stamp, Pixels] = {}
        self._blank: set[Stamp] = set()
        self._size = (0.0, 0)

    def fill(
        self, painter: QPainter, viewport: Viewport, fills: Pixels, directions: tuple[int, ...]
    ) -> None:
        if fills.ndim == 3:
            side, (rows, columns, count) = round(viewport.cell * viewport.ratio), fills.shape
            picks = _sector_map(directions, side)[:, None] + count * np.arange(columns)[:, None]
            fills = fills.reshape(rows, -1).take(picks.ravel(), axis=1).reshape(rows * side, -1)
        _spread(painter, viewport, np.ascontiguousarray(fills))

    def stamp(self, painter: QPainter, viewport: Viewport, stamps: Stamps[Stamp]) -> None:
        side, view, which = round(viewport.cell * viewport.ratio), viewport.view, stamps.which
        if (
            self._size != (viewport.cell, side)
            or len(self._sprites) * side**2 > _MOST_CACHED_PIXELS
        ):
            self._sprites, self._blank, self._size = {}, set(), (viewport.cell, side)
        sprites = [*map(self._sprite, stamps.kinds)]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        drawn = np.array([kind not in self._blank for kind in stamps.kinds])[which]
        if np.count_nonzero(drawn) <= _FEW_CELLS:
            images = [as_image(sprite) for sprite in sprites]
            for row, column in np.argwhere(drawn).tolist():
                rect = viewport.block(view.top + row, view.left + column)
                painter.drawImage(rect, images[which[row, column]])
        else:
            lines = which[:, None, :] * side + np.arange(side)[:, None]
            mosaic = np.concatenate(sprites).take(lines, axis=0)
            _spread(painter, viewport, mosaic.reshape(len(which) * side, -1))

    def _sprite(self, stamp: Stamp) -> Pixels:
        if stamp not in self._sprites:
            cell, side = self._size
            image = clear_image(side, side)
            with smooth_painter(image) as painter:
                painter.scale(side / cell, side / cell)
                stamp.paint(painter, self._style, QRectF(0, 0, cell, cell))
            self._sprites[stamp] = as_pixels(image)
            if not self._sprites[stamp].any():
                self._blank.add(stamp)
        return self._sprites[stamp]


def _spread(painter: QPainter, viewport: Viewport, pixels: Pixels) -> None:
    """Over the cells in view."""
    top, left, bottom, right = viewport.view[:4]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    painter.drawImage(viewport.block(top, left, bottom - top, right - left), as_image(pixels))


@lru_cache(maxsize=4)
def _sector_map(directions: tuple[int, ...], side: int) -> Ints:
    """Which sector each pixel of a cell lies in."""
    image = clear_image(side, side)
    with QPainter(image) as painter:
        painter.scale(side, side)
        for number, sector in enumerate(sectors(directions)):
            painter.setPen(pen(QColor(0, 0, number), 0))
            painter.setBrush(QColor(0, 0, number))
            painter.drawPolygon(sector)
    return (as_pixels(image) & 0xFF).astype(np.intp)
