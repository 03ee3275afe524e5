"""A map as rows of signs, and as an array of their places in a list."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import MAX_SIDE, Cell, show_cell

SPACE, EMPTY = "space", "empty"
"""The names of the two signs that cannot be seen."""
STANDARD_SIGNS = {
    ".": Cell(),
    "#": Cell(wall=True),
    "S": Cell(start=True),
    "+": Cell(terminal=True, reward=1),
    "-": Cell(terminal=True, reward=-1),
}


class SignRow(NamedTuple):
    line: int
    signs: Sequence[str]
    """Text, if each character is a cell."""


class SignGrid(NamedTuple):
    signs: tuple[str, ...]
    tiles: NDArray[np.int32]
    """(height, width): each cell's place in `signs`."""
    divided: bool = False
    """Whether something stood between the cells, so that a sign could be a whole number or word."""

    def counts(self) -> dict[str, int]:
        """How often each sign occurs, the commonest first."""
        counts = np.bincount(self.tiles.ravel(), minlength=len(self.signs)).tolist()
        return dict(Counter(dict(zip(self.signs, counts, strict=True))).most_common())

    def has_gap(self) -> bool:
        """Whether a whole row or side is empty, and so may be no part of the map."""
        empty = self.tiles == (self.signs.index(EMPTY) if EMPTY in self.signs else -1)
        return bool(empty.all(axis=1).any() or empty[:, [0, -1]].all(axis=0).any())


def sign_grid(rows: Sequence[SignRow]) -> SignGrid:
    shape = checked_shape(rows)
    divided = not isinstance(rows[0].signs, str)
    if divided:
        places: dict[str, int] = {}
        tiles = np.array([[places.setdefault(s, len(places)) for s in row.signs] for row in rows])
        signs = list(places)
    else:
        drawn = code_points("".join(str(row.signs) for row in rows))
        used = np.bincount(drawn) > 0
        tiles = (np.cumsum(used, dtype=np.int32) - 1)[drawn]
        signs = [chr(code) for code in np.flatnonzero(used)]
    named = tuple({" ": SPACE, "": EMPTY}.get(sign, sign) for sign in signs)
    return SignGrid(named, tiles.astype(np.int32, copy=False).reshape(shape), divided)


def checked_shape(rows: Sequence[SignRow]) -> tuple[int, int]:
    """The height and width, if the rows make a rectangle that a world can have."""
    if not rows:
        raise GridlabError("The map is empty. Draw it with . for floor, # for a wall, S to start.")
    width = Counter(len(row.signs) for row in rows).most_common(1)[0][0]
    for line, signs in rows:
        if len(signs) > MAX_SIDE:
            raise GridlabError(
                f"line {line}: This row has {len(signs):,} cells, and the limit is {MAX_SIDE}."
            )
        if len(signs) != width:
            raise GridlabError(
                f"line {line}: This row of the map is {len(signs)} wide, but others are {width}. "
                "Make every row the same length."
            )
    check_height(len(rows))
    return len(rows), width


def check_height(rows: int) -> None:
    if rows > MAX_SIDE:
        raise GridlabError(f"The map has more than {MAX_SIDE} rows, which is the limit.")


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def rows_of(text: str, first_line: int = 1) -> list[SignRow]:
    """The rows of a map, without blank lines, indentation or spaces between the signs."""
    rows: list[SignRow] = []
    for line, typed in enumerate(text.split("\n"), first_line):
        if signs := typed.strip():
            rows.append(SignRow(line, signs))
            check_height(len(rows))
    # Some mazes are drawn with spaces for floor. Only a map with dots cannot be one of those.
    if "." in text and all(_is_spaced_out(str(row.signs)) for row in rows):
        return [SignRow(line, "".join(str(signs).split())) for line, signs in rows]
    return rows


def _is_spaced_out(signs: str) -> bool:
    """Two tabs together have an empty cell between them, which must not vanish."""
    single = all(len(word) == 1 for word in signs.split(maxsplit=MAX_SIDE + 1))
    return single and "\t\t" not in signs.replace(" ", "")


def tiles_of(rows: list[SignRow], signs: Iterable[str], remedy: str) -> NDArray[np.int32]:
    """Each cell's place in `signs`. `remedy` ends the message about a sign that is not there."""
    known = code_points("".join(signs))
    drawn = code_points("".join(str(row.signs) for row in rows))
    lookup = np.full(max(known.max(), drawn.max(initial=0)) + 1, -1, np.int32)
    lookup[known] = np.arange(len(known))
    tiles = lookup[drawn]
    if tiles.min(initial=0) < 0:
        raise _unknown_sign(rows, chr(drawn[tiles.argmin()]), remedy)
    return tiles.reshape(checked_shape(rows))


def _unknown_sign(rows: list[SignRow], sign: str, remedy: str) -> GridlabError:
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
