"""The numbers on cells: which cells have one, what it says, and how it is written."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from gridlab.app.board.cell_art import pay
from gridlab.app.board.sectors import number_place, number_width
from gridlab.app.board.style import BoardStyle
from gridlab.app.board.surface import as_image, as_pixels
from gridlab.app.board.view_values import UNSEEN, ViewValues
from gridlab.app.board.viewport import LABELLED, Viewport
from gridlab.app.theme.art import clear_image
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import PORTAL, TERMINAL
from gridlab.core.world.world import World

_QUESTIONED = 56
"""The size in pixels from which an unvisited cell has a question mark. Smaller ones are many."""
_Q_ROOM = 23
"""The fewest pixels that hold a Q-value."""
_DIGIT = 0.6
"""About how wide a character of a number is, for its height."""
_CHARACTERS = "".join(sorted("0123456789.,+−–∞?e kMGU="))
_FEW_NUMBERS = 24


class NumberBatch(NamedTuple):
    """Texts in one size of type."""

    size: int
    texts: list[str]
    across: Floats
    down: Floats
    """The middle of each, in cells from the corner of the view."""


def q_numbered(in_view: ViewValues, cell: float) -> bool:
    return cell * number_width(in_view.directions) >= _Q_ROOM


def numbered(in_view: ViewValues, world: World, viewport: Viewport) -> Mask:
    """The cells that show one number. A terminal that is worth its reward, or 0, has none."""
    values, overlay = in_view.values, in_view.overlay
    if viewport.cell < LABELLED or in_view.rough:
        return np.zeros(values.shape, bool)
    shown: Mask = ~np.isnan(values) & ~in_view.shared
    if overlay == "chances":
        return shown & (values > 0)
    if overlay in ("utilities", "q"):
        rewards = np.array([pay(world, cell) for cell in world.palette])
        news = np.abs(values - rewards[world.tiles[viewport.view.slices]]) >= 5e-4
        shown &= (in_view.marks & UNSEEN == 0) | (values != 0) | (viewport.cell >= _QUESTIONED)
        shown &= (in_view.kinds != TERMINAL) | news & (values != 0)
    return shown


def cell_numbers(
    in_view: ViewValues, shown: Mask, cell: float, style: BoardStyle, centred: bool
) -> list[NumberBatch]:
    """A cell's one number is at its foot, unless it is `centred` for want of arrows."""
    return [*_single(in_view, shown, cell, style, centred), *_by_action(in_view, cell, style)]


def _single(
    in_view: ViewValues, shown: Mask, cell: float, style: BoardStyle, centred: bool
) -> Iterator[NumberBatch]:
    if not shown.any():
        return
    size, room = style.type_size(cell, 0.165, 0.28), cell * 0.9
    letters = int(room / (size * _DIGIT))
    overlay, values = in_view.overlay, in_view.values[shown]
    terminal = in_view.kinds[shown] == TERMINAL
    if overlay == "visits":
        texts = [_count(count, letters) for count in values.astype(int).tolist()]
    elif overlay == "chances":
        texts = _fitted(values, 5, max(letters, 7 if cell >= 52 else 0))
    else:
        texts = _fitted(values, 3, letters)
    if overlay in ("utilities", "q"):
        for n in np.flatnonzero((in_view.marks[shown] & UNSEEN != 0) & (values == 0)).tolist():
            texts[n] = "?"
        for n in np.flatnonzero(terminal).tolist():
            texts[n] = f"U = {_fitted(values[n : n + 1], 3, max(letters - 3, 4))[0]}"
    middle = centred & (in_view.kinds[shown] < PORTAL)
    rows, columns = np.argwhere(shown).T.astype(float)
    sizes = _shrunk(
        texts, np.where(np.isinf(values), size * 1.35, size), room - terminal * cell / 9
    )
    yield from _by_size(sizes, texts, columns + 0.5, rows + np.where(middle, 0.52, 0.82))


def _by_action(in_view: ViewValues, cell: float, style: BoardStyle) -> Iterator[NumberBatch]:
    if in_view.q is None or not q_numbered(in_view, cell):
        return
    directions, shown = in_view.directions, in_view.shared
    size, room = style.type_size(cell, 0.11, 0.18), cell * number_width(directions) * 0.92
    texts = _fitted(in_view.q[shown].ravel(), 3, max(int(room / (size * _DIGIT)), 4))
    within = [number_place(direction, directions).toTuple() for direction in directions]
    places = (np.argwhere(shown)[:, None, ::-1] + np.array(within)).reshape(-1, 2)
    yield from _by_size(_shrunk(texts, size, room), texts, *places.T)


def _shrunk(texts: list[str], size: Floats | float, room: Floats | float) -> Ints:
    # A point is half as wide as a digit.
    lengths = np.array([len(text) - text.count(".") / 2 for text in texts])
    sizes: Ints = np.minimum(size, room / (lengths * _DIGIT)).round().astype(int)
    return sizes


def _by_size(sizes: Ints, texts: list[str], across: Floats, down: Floats) -> Iterator[NumberBatch]:
    for size in set(sizes.tolist()):
        some = np.flatnonzero(sizes == size)
        yield NumberBatch(size, [texts[n] for n in some.tolist()], across[some], down[some])


def _fitted(values: Floats, decimals: int, letters: int) -> list[str]:
    """Each with as many of `decimals` as fit, or with none if all are whole numbers."""
    finite = np.where(np.isfinite(values), values, 0)
    if np.allclose(finite, finite.round(), rtol=0, atol=1e-6):
        decimals = 0
    digits = np.log10(np.maximum(np.abs(finite), 1)).astype(int) + 1
    fitting = (letters - 1 - digits - (values < 0)).clip(0, decimals)
    return list(map(show_number, values.tolist(), fitting.tolist()))


def _count(count: int, letters: int) -> str:
    text = f"{count:,}"
    for unit in "kMG":
        if len(text) > letters and count >= 1000:
            count = round(count / 1000)
            text = f"{count:,}{unit}"
    return text


def write_numbers(
    painter: QPainter, style: BoardStyle, viewport: Viewport, numbers: NumberBatch, ink: str
) -> None:
    corner = viewport.block(viewport.view.top, viewport.view.left).topLeft()
    for text, x, y in zip(numbers.texts, numbers.across, numbers.down, strict=True):
        style.write(painter, corner + QPointF(x, y) * viewport.cell, text, numbers.size, ink)


class GlyphPainter:
    """Draws each character once and then copies it, as Qt takes too long over hundreds of texts."""

    def __init__(self, style: BoardStyle) -> None:
        self._style = style
        self._strips: dict[tuple[int, float, str], _GlyphStrip] = {}

    def paint(self, painter: QPainter, viewport: Viewport, numbers: NumberBatch, ink: str) -> None:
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
