"""The numbers on cells: which cells have one, what it says, and where."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridlab.app.board.faces import LABELLED
from gridlab.app.board.look import Look
from gridlab.app.board.readings import UNSEEN, Readings
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.numbers import show_number
from gridlab.core.world.cell import PORTAL, TERMINAL

_QUARTERS_LABELLED = 62
_QUARTER_PLACES = np.array([(0.5, 0.16), (0.775, 0.5), (0.5, 0.84), (0.225, 0.5)])
_DIGIT = 0.6
"""About how wide a character of a number is, for its height."""


class Numbers(NamedTuple):
    """Texts in one size of type."""

    size: int
    texts: list[str]
    across: Floats
    down: Floats
    """The middle of each, in cells from the corner of the view."""


def quartered(readings: Readings) -> Mask:
    """The cells that show a value for each action."""
    if readings.q is None:
        return np.zeros(readings.kinds.shape, bool)
    mask: Mask = (readings.kinds < PORTAL) & ~np.isnan(readings.q[..., 0])
    mask &= readings.marks & UNSEEN == 0
    return mask


def numbered(readings: Readings, rewards: Floats, cell: float) -> Mask:
    """The cells that show one number. A terminal does not repeat what its art already says."""
    values, overlay = readings.values, readings.overlay
    if cell < LABELLED or readings.rough:
        return np.zeros(values.shape, bool)
    shown: Mask = ~np.isnan(values) & ~quartered(readings)
    if overlay == "chances":
        return shown & (values > 0)
    if overlay in ("utilities", "q"):
        shown &= (readings.kinds != TERMINAL) | (np.abs(values - rewards) >= 5e-4)
        if cell < _QUARTERS_LABELLED:
            shown &= (readings.kinds != TERMINAL) | (values != 0)
    return shown


def cell_numbers(readings: Readings, shown: Mask, cell: float, look: Look) -> list[Numbers]:
    return [*_single(readings, shown, cell, look), *_fourfold(readings, cell, look)]


def _single(readings: Readings, shown: Mask, cell: float, look: Look) -> Iterator[Numbers]:
    if not shown.any():
        return
    size, room = look.type_size(cell, 0.125, 0.25), cell * 0.86
    letters = int(room / (size * _DIGIT))
    overlay, values = readings.overlay, readings.values[shown]
    terminal = readings.kinds[shown] == TERMINAL
    if overlay == "visits":
        texts = [_count(count, letters) for count in values.astype(int).tolist()]
    elif overlay == "chances":
        texts = _fitted(values, 5, max(letters, 7 if cell >= 52 else 0))
    else:
        texts = _fitted(values, 3, letters)
    if overlay in ("utilities", "q"):
        for n in np.flatnonzero((readings.marks[shown] & UNSEEN != 0) & (values == 0)).tolist():
            texts[n] = "?"
        for n in np.flatnonzero(terminal).tolist():
            texts[n] = f"U = {_fitted(values[n : n + 1], 3, max(letters - 3, 4))[0]}"
    rows, columns = np.argwhere(shown).T.astype(float)
    sizes = _shrunk(
        texts, np.where(np.isinf(values), size * 1.35, size), room - terminal * cell / 9
    )
    yield from _by_size(sizes, texts, columns + 0.5, rows + np.where(terminal, 0.8, 0.82))


def _fourfold(readings: Readings, cell: float, look: Look) -> Iterator[Numbers]:
    if readings.q is None or cell < _QUARTERS_LABELLED:
        return
    size, room = look.type_size(cell, 0.095, 0.135), cell * 0.34
    shown = quartered(readings)
    texts = _fitted(readings.q[shown].ravel(), 3, max(int(room / (size * _DIGIT)), 5))
    places = (np.argwhere(shown)[:, None, ::-1] + _QUARTER_PLACES).reshape(-1, 2)
    yield from _by_size(_shrunk(texts, size, room), texts, *places.T)


def _shrunk(texts: list[str], size: Floats | float, room: Floats | float) -> Ints:
    lengths = np.fromiter(map(len, texts), int, len(texts))
    sizes: Ints = np.minimum(size, room / (lengths * _DIGIT)).round().astype(int)
    return sizes


def _by_size(sizes: Ints, texts: list[str], across: Floats, down: Floats) -> Iterator[Numbers]:
    for size in set(sizes.tolist()):
        some = np.flatnonzero(sizes == size)
        yield Numbers(size, [texts[n] for n in some.tolist()], across[some], down[some])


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
