"""Maps drawn as text, one sign a cell, top row first."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import MAX_SIDE, Cell, show_cell
from gridlab.core.world.world import World

STANDARD_SIGNS = {
    ".": Cell(),
    "#": Cell(wall=True),
    "S": Cell(start=True),
    "+": Cell(terminal=True, reward=1),
    "-": Cell(terminal=True, reward=-1),
}


class Row(NamedTuple):
    line: int
    signs: str


def read_text_map(text: str) -> World:
    """A bare map, with the standard signs and the default rules."""
    remedy = "A bare map has only . # S + and -. For other cells, write a world file with a legend."
    return World(tiles_of(rows_of(text), STANDARD_SIGNS, remedy), tuple(STANDARD_SIGNS.values()))


def rows_of(text: str, first_line: int = 1) -> list[Row]:
    """The rows of a map, without blank lines, indentation or spaces between the signs."""
    rows: list[Row] = []
    for line, typed in enumerate(text.split("\n"), first_line):
        if signs := typed.strip():
            rows.append(Row(line, signs))
            if len(rows) > MAX_SIDE:
                raise GridlabError(f"The map has more than {MAX_SIDE} rows, which is the limit.")
    # Some mazes are drawn with spaces for floor. Only a map with dots cannot be one of those.
    if "." in text and all(_is_spaced_out(row.signs) for row in rows):
        return [Row(line, "".join(signs.split())) for line, signs in rows]
    return rows


def _is_spaced_out(signs: str) -> bool:
    return all(len(word) == 1 for word in signs.split(maxsplit=MAX_SIDE + 1))


def tiles_of(rows: list[Row], signs: Iterable[str], remedy: str) -> NDArray[np.int32]:
    """Each cell's place in `signs`. `remedy` ends the message about a sign that is not there."""
    if not rows:
        raise GridlabError("The map is empty. Draw it with . for floor, # for a wall, S to start.")
    for line, row in rows:
        if len(row) > MAX_SIDE:
            raise GridlabError(
                f"line {line}: This row has {len(row):,} cells, and the limit is {MAX_SIDE}."
            )
    known = _code_points("".join(signs))
    drawn = _code_points("".join(row.signs for row in rows))
    lookup = np.full(max(known.max(), drawn.max()) + 1, -1, np.int32)
    lookup[known] = np.arange(len(known))
    tiles = lookup[drawn]
    if tiles.min() < 0:
        raise _unknown_sign(rows, chr(drawn[tiles.argmin()]), remedy)
    width = Counter(len(row.signs) for row in rows).most_common(1)[0][0]
    for line, row in rows:
        if len(row) != width:
            raise GridlabError(
                f"line {line}: This row of the map is {len(row)} wide, but others are {width}. "
                "Make every row the same length."
            )
    return tiles.reshape(len(rows), width)


def _unknown_sign(rows: list[Row], sign: str, remedy: str) -> GridlabError:
    number, row = next((n, row) for n, row in enumerate(rows) if sign in row.signs)
    at = show_cell((row.signs.index(sign) + 1, len(rows) - number))
    if sign.isspace():
        return GridlabError(
            f"line {row.line}: The map has a space at {at}. Remove it, or write . for floor."
        )
    return GridlabError(f"line {row.line}: Unknown sign {sign!r} at {at}. {remedy}")


def _code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def draw(tiles: NDArray[np.integer], signs: Iterable[str]) -> str:
    """The map in which each tile is drawn with its sign, with a line break after every row."""
    drawn = np.full((tiles.shape[0], tiles.shape[1] + 1), ord("\n"), "<u4")
    drawn[:, :-1] = _code_points("".join(signs))[tiles]
    return drawn.tobytes().decode("utf-32-le")
