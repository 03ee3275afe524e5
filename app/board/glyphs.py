"""Two ways to put numbers on a painter: as text, or quickly as pixels."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gridlab.app.board.numbers import Numbers
from gridlab.app.board.style import BoardStyle
from gridlab.app.board.surface import as_image, as_pixels
from gridlab.app.board.viewport import Viewport
from gridlab.app.theme.art import clear_image

_CHARACTERS = "".join(sorted("0123456789.,+−–∞?e kMGU="))
_FEW_NUMBERS = 24


def write_numbers(
    painter: QPainter, style: BoardStyle, viewport: Viewport, numbers: Numbers, ink: str
) -> None:
    corner = viewport.block(viewport.view.top, viewport.view.left).topLeft()
    for text, x, y in zip(numbers.texts, numbers.across, numbers.down, strict=True):
        style.write(painter, corner + QPointF(x, y) * viewport.cell, text, numbers.size, ink)


class GlyphPainter:
    """Draws each character once and then copies it, as Qt takes too long over hundreds of texts."""

    def __init__(self, style: BoardStyle) -> None:
        self._style = style
        self._strips: dict[tuple[int, float, str], _GlyphStrip] = {}

    def paint(self, painter: QPainter, viewport: Viewport, numbers: Numbers, ink: str) -> None:
        """As `write_numbers`."""
        if len(numbers.texts) <= _FEW_NUMBERS:
            write_numbers(painter, self._style, viewport, numbers, ink)
            return
        key = numbers.size, viewport.ratio, ink
        if key not in self._strips:
            self._strips[key] = _GlyphStrip(self._style, *key)
        strip, view, ratio = self._strips[key], viewport.view, viewport.ratio
        side = round(viewport.cell * ratio)

        # Work out which column of the strip goes at each pixel along each line of numbers.
        characters = np.searchsorted(_codes(_CHARACTERS), _codes("".join(numbers.texts)))
        widths = strip.widths[characters]
        edges = np.append(0, widths.cumsum())
        bounds = edges[np.cumsum([0, *map(len, numbers.texts)])]
        spans = np.diff(bounds)
        heights, lines = np.unique((numbers.down * side).round(), return_inverse=True)
        length = (view.right - view.left) * side
        starts = lines * length + (numbers.across * side - spans / 2).round().astype(int)
        run = np.arange(edges[-1])
        columns = np.zeros(len(heights) * length, np.intp)
        columns.put(
            run + np.repeat(starts - bounds[:-1], spans),
            run + np.repeat(strip.starts[characters] - edges[:-1], widths),
            mode="clip",
        )

        strips = strip.pixels.take(columns, axis=1)
        image, height = as_image(strips), len(strips)
        corner = viewport.block(view.top, view.left)
        for line, middle in enumerate(heights.tolist()):
            top = corner.top() + (middle - height // 2) / ratio
            target = QRectF(corner.left(), top, length / ratio, height / ratio)
            painter.drawImage(target, image, QRectF(line * length, 0, length, height))


class _GlyphStrip:
    """Every character side by side, after a blank column."""

    def __init__(self, style: BoardStyle, size: int, ratio: float, ink: str) -> None:
        size = round(size * ratio)
        self.widths = np.array([int(style.width(c, size) + 0.3) for c in _CHARACTERS])
        self.starts = (self.widths + 2).cumsum() - self.widths
        height = round(size * 1.25)
        image = clear_image(int(self.starts[-1] + self.widths[-1]), height)
        with QPainter(image) as painter:
            for character, start in zip(_CHARACTERS, self.starts.tolist(), strict=True):
                style.write(painter, QPointF(start, height // 2), character, size, ink, anchor=0)
        self.pixels = as_pixels(image)


def _codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)
