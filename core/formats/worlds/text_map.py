"""The map of a world file: a character a cell, top row first, whose signs are known."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from gridlab.core.formats.maps.grid import Row, check_height, checked_shape, code_points
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import MAX_SIDE, Cell, show_cell

STANDARD_SIGNS = {
    ".": Cell(),
    "#": Cell(wall=True),
    "S": Cell(start=True),
    "+": Cell(terminal=True, reward=1),
    "-": Cell(terminal=True, reward=-1),
}


def rows_of(text: str, first_line: int = 1) -> list[Row]:
    """The rows of a map, without blank lines, indentation or spaces between the signs."""
    rows: list[Row] = []
    for line, typed in enumerate(text.split("\n"), first_line):
        if signs := typed.strip():
            rows.append(Row(line, signs))
            check_height(len(rows))
    # Some mazes are drawn with spaces for floor. Only a map with dots cannot be one of those.
    if "." in text and all(_is_spaced_out(str(row.signs)) for row in rows):
        return [Row(line, "".join(str(signs).split())) for line, signs in rows]
    return rows


def _is_spaced_out(signs: str) -> bool:
    """Two tabs together have an empty cell between them, which must not vanish."""
    single = all(len(word) == 1 for word in signs.split(maxsplit=MAX_SIDE + 1))
    return single and "\t\t" not in signs.replace(" ", "")


def tiles_of(rows: list[Row], signs: Iterable[str], remedy: str) -> NDArray[np.int32]:
    """Each cell's place in `signs`. `remedy` ends the message about a sign that is not there."""
    known = code_points("".join(signs))
    drawn = code_points("".join(str(row.signs) for row in rows))
    lookup = np.full(max(known.max(), drawn.max(initial=0)) + 1, -1, np.int32)
    lookup[known] = np.arange(len(known))
    tiles = lookup[drawn]
    if tiles.min(initial=0) < 0:
        raise _unknown_sign(rows, chr(drawn[tiles.argmin()]), remedy)
    return tiles.reshape(checked_shape(rows))


def _unknown_sign(rows: list[Row], sign: str, remedy: str) -> GridlabError:
    number, row = next((n, row) for n, row in enumerate(rows) if sign in row.signs)
    at = show_cell((row.signs.index(sign) + 1, len(rows) - number))
    if sign.isspace():
        return GridlabError(
            f"line {row.line}: The map has a space at {at}. Remove it, or write . for floor."
        )
    return GridlabError(f"line {row.line}: Unknown sign {sign!r} at {at}. {remedy}")


def draw(tiles: NDArray[np.integer], signs: Iterable[str]) -> str:
    """The map in which each tile is drawn with its sign, with a line break after every row."""
    drawn = np.full((tiles.shape[0], tiles.shape[1] + 1), ord("\n"), "<u4")
    drawn[:, :-1] = code_points("".join(signs))[tiles]
    return drawn.tobytes().decode("utf-32-le")
