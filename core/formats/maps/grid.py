"""A map that has been split into cells, whose signs have no meaning yet."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import MAX_SIDE

SPACE, EMPTY = "space", "empty"
"""The names of the two signs that cannot be seen."""


class Row(NamedTuple):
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


def sign_grid(rows: Sequence[Row]) -> SignGrid:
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


def checked_shape(rows: Sequence[Row]) -> tuple[int, int]:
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
