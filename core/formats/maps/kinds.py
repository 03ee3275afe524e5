"""What a sign of a map can stand for, in the words of `--sign 1=wall` and `--sign G=goal:10`."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, TypeAlias

from gridlab.core.formats.sheets import number_in
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import parse_number
from gridlab.core.world.cell import Cell

SignMeanings: TypeAlias = Mapping[Any, str | Cell]
"""For each sign, a kind such as "wall" or "goal:10", or a whole cell."""


class CellKind(NamedTuple):
    title: str
    keys: Mapping[str, Any]
    """Of its cell."""
    amount: float | None = None
    """What it pays, unless the sign or the user gives a number. None: it takes none from a sign."""
    paid_as: str = "reward"


KINDS = {
    "floor": CellKind("Floor", {}),
    "wall": CellKind("Wall", {"wall": True}),
    "start": CellKind("Start", {"start": True}),
    "goal": CellKind("Goal", {"terminal": True}, 1),
    "pit": CellKind("Pit", {"terminal": True}, -1),
    "terminal": CellKind("Ends the episode", {"terminal": True}, 0),
    "reward": CellKind("Pays on every visit", {}, 0),
    "cliff": CellKind("Cliff", {"cliff": True}, -100),
    "coin": CellKind("Coin", {}, 1, "coin"),
    "key": CellKind("Key", {"key": "red"}),
    "door": CellKind("Door", {"door": "red"}),
    "ghost": CellKind("Ghost", {}, -1, "ghost"),
}


def amount_of(kind: str, sign: str, coded: bool) -> float | None:
    """What `sign` pays as a `kind`. In a `coded` map the goal 3 pays 1, as 3 is only a name."""
    usual, own = KINDS[kind].amount, number_in(sign)
    return usual if usual is None or own is None or (coded and usual != 0) else own


def cell_of(meaning: str | Cell, sign: str, coded: bool) -> Cell:
    if isinstance(meaning, Cell):
        return meaning
    name, _, given = str(meaning).strip().lower().partition(":")
    if name not in KINDS:
        raise unknown("kind of cell", name, KINDS)
    kind = KINDS[name]
    amount = parse_number(given) if given.strip() else amount_of(name, sign, coded)
    keys: dict[str, Any] = {**kind.keys, kind.paid_as: amount}
    return Cell(**keys)


def parse_signs(words: Iterable[str]) -> dict[str, str]:
    """From words such as `1=wall`."""
    signs = {}
    for word in words:
        sign, equals, kind = word.rpartition("=")
        if not equals:
            raise GridlabError(f"Write a sign and its kind like 1=wall, not {word!r:.40}.")
        signs[sign] = kind
    return signs
