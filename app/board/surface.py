"""Two ways to put a grid of colours and faces on a painter: as shapes, or quickly as pixels."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath

from gridlab.app.board.faces import Face, FacePainter
from gridlab.app.board.look import Look, fill_round
from gridlab.app.board.scale import Pixels
from gridlab.app.board.viewport import Viewport, tile
from gridlab.app.theme.art import clear_image
from gridlab.core.support.arrays import Ints

_MOST_CACHED_PIXELS = 8_000_000
_FEW_CELLS = 120


def as_image(pixels: Pixels) -> QImage:
    """Shares the memory of `pixels`, which must be contiguous and outlive the image."""
    height, width = pixels.shape
    return QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)


def as_pixels(image: QImage) -> Pixels:
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()


def paint_shapes(
    painter: QPainter,
    look: Look,
    frame: Viewport,
    fills: Pixels,
    faces: Sequence[Face],
    which: Ints,
) -> None:
    """Cell (r, c) of the view gets `faces[which[r, c]]` over one fill, or one for each action."""
    for (row, column), number in np.ndenumerate(which):
        rect = frame.block(frame.view.top + row, frame.view.left + column)
        box, radius = tile(rect)
        colours = [QColor.fromRgb(int(colour)) for colour in np.ravel(fills[row, column])]
        fill_round(painter, box, radius, colours[0])
        corners = box.topLeft(), box.topRight(), box.bottomRight(), box.bottomLeft()
        for action, colour in enumerate(colours):
            if colour != colours[0]:
                quarter, rounded = QPainterPath(box.center()), QPainterPath()
                quarter.lineTo(corners[action])
                quarter.lineTo(corners[(action + 1) % 4])
                quarter.closeSubpath()
                rounded.addRoundedRect(box, radius, radius)
                painter.fillPath(quarter & rounded, colour)
        FacePainter(painter, look, rect, faces[int(number)]).paint()


class Mosaic:
    """Draws each face once and then copies it, so that a frame takes no Python for each cell."""

    def __init__(self, look: Look) -> None:
        self._look = look
        self._sprites: dict[Face, Pixels] = {}
        self._size = (0.0, 0)

    def paint(
        self, painter: QPainter, frame: Viewport, fills: Pixels, faces: Sequence[Face], which: Ints
    ) -> None:
        """As `paint_shapes`."""
        side, view = round(frame.cell * frame.ratio), frame.view
        if self._size != (frame.cell, side) or len(self._sprites) * side**2 > _MOST_CACHED_PIXELS:
            self._sprites, self._size = {}, (frame.cell, side)
        rows, columns = which.shape
        target = frame.block(view.top, view.left, rows, columns)
        ground = np.ascontiguousarray(fills if fills.ndim == 2 else _quartered(fills, side))
        painter.drawImage(target, as_image(ground))
        sprites = [self._sprite(face) for face in faces]
        if which.size <= _FEW_CELLS:
            images = [as_image(sprite) for sprite in sprites]
            for (row, column), number in np.ndenumerate(which):
                painter.drawImage(frame.block(view.top + row, view.left + column), images[number])
        else:
            lines = which[:, None, :] * side + np.arange(side)[:, None]
            mosaic = np.concatenate(sprites).take(lines, axis=0).reshape(rows * side, -1)
            painter.drawImage(target, as_image(mosaic))

    def _sprite(self, face: Face) -> Pixels:
        if face not in self._sprites:
            cell, side = self._size
            image, rect = clear_image(side, side), QRectF(0, 0, cell, cell)
            with QPainter(image) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.scale(side / cell, side / cell)
                # The ground is laid edge to edge, so each face brings the gap around its tile.
                gap, (box, radius) = QPainterPath(), tile(rect)
                gap.addRect(rect)
                gap.addRoundedRect(box, radius, radius)
                painter.fillPath(gap, QColor(self._look.theme.canvas))
                FacePainter(painter, self._look, rect, face).paint()
            self._sprites[face] = as_pixels(image)
        return self._sprites[face]


def _quartered(fills: Pixels, side: int) -> Pixels:
    """Each cell as four triangles that meet in its middle."""
    down, across = np.ogrid[:side, :side]
    upper_right, upper_left = across > down, across + down < side
    action = np.where(upper_right, 1 - upper_left, 2 + upper_left)
    rows, columns, _ = fills.shape
    picks = action[:, None, :] + 4 * np.arange(columns)[:, None]
    return fills.reshape(rows, -1).take(picks.ravel(), axis=1, mode="wrap").reshape(rows * side, -1)
