"""Reading an MDP from CSV, with a row for each outcome."""

import io
import re
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from unicodedata import normalize

from gridlab.core.formats.sheets import (
    STEP_TITLES,
    column_named,
    find_header,
    flag,
    records,
    sheet_number,
    sheet_text,
    whole_text,
)
from gridlab.core.mdp.table import ENDS, OutcomeError, Table
from gridlab.core.support.errors import GridlabError

COLUMNS = ("s", "a", "s_next", "p", "r")

_TITLES = STEP_TITLES | {
    "p": "p prob probability chance t transitionprobability",
    "start": "start",
    "ended": "done ended terminated",
    "discount": "discount gamma γ",
}
_DISCOUNT = re.compile(
    r"(?i)\b(?:discount(?: factor)?|gamma|γ)[ \t=:,;]+(\d+(?:[.,/]\d+)?%?|\.\d+)"
)
_HEAD = 20_000
"""So many characters hold any title and the header."""

_Row = tuple[int, str, str, str, float, float, bool]
"""Its line, the five columns, and whether it ends the episode."""


def is_table(text: str) -> bool:
    """Three of the five titles are enough, so that a missing column is reported as such."""
    lines = text[:_HEAD].split("\n")
    return find_header(lines, _TITLES, {"s", "a", "s_next"}, {"s", "a", "p", "r"}) is not None


def read_table(text: str, name: str) -> Table:
    lines = io.StringIO(text)
    header = find_header(lines, _TITLES, set(COLUMNS))
    if header is None:
        raise GridlabError(
            "A table of an MDP needs all of the columns s, a, s_next, p and r. "
            "If these are episodes to learn from, give them with a world, as in --given."
        )
    title = "\n".join(text[:_HEAD].split("\n")[: header.line - 1])
    rows, starts, discounts = [], {}, {*map(sheet_number, _DISCOUNT.findall(title))}
    for line, cells in records(lines, header, *COLUMNS, "start", "discount", "ended"):
        s, a, s_next, p, r, start, discount, ended = cells
        try:
            if start:
                starts[_name(s)] = sheet_number(start)
            if discount:
                discounts.add(sheet_number(discount))
            if (a + s_next + p + r).strip("-–—"):  # else it only names a state, as for a terminal
                step = _name(s), _name(a), _name(s_next), sheet_number(p), sheet_number(r)
                rows.append((line, *step, bool(ended) and flag(ended)))
        except GridlabError as error:
            if tuple(column_named(cell, _TITLES) for cell in cells[:5]) == COLUMNS:
                continue  # the header again
            empty = [column for column, cell in zip(COLUMNS, cells, strict=False) if not cell]
            fault = f"Its {empty[0]} is empty. Fill in every column." if empty else error
            raise GridlabError(f"line {line}: {fault}") from None
    if len(discounts) > 1:
        raise GridlabError("The table has several discounts. Give it in one row.")
    settings: dict[str, object] = {"name": name, "discount": min(discounts, default=Table.discount)}
    if starts:
        settings["starts"] = starts
    return _table(rows, settings)


def _table(rows: list[_Row], settings: dict[str, object]) -> Table:
    if not rows:
        raise GridlabError("The table has no rows below its header.")
    lines, s, a, s_next, p, r, endings = zip(*rows, strict=True)
    states, actions = _numbered(chain(s, s_next)), _numbered(a)
    _check_spelling(lines, s, s_next)
    places = (
        [states[name] for name in s],
        [actions[name] for name in a],
        [ENDS if ended else states[name] for name, ended in zip(s_next, endings, strict=True)],
    )
    try:
        return Table.from_outcomes(_values(states), _values(actions), *places, p, r, **settings)
    except OutcomeError as error:
        raise GridlabError(f"line {lines[error.index]}: {error}") from None


def _check_spelling(lines: Sequence[int], s: Sequence[str], s_next: Sequence[str]) -> None:
    """A name that is only left or only entered, and is nearly another, is a slip of the pen."""
    left, entered = set(s), set(s_next)
    known = {_blurred(name): name for name in left & entered}
    for name in (
        name for name in dict.fromkeys(chain(s, s_next)) if (name in left) != (name in entered)
    ):
        if (twin := known.setdefault(_blurred(name), name)) != name:
            line = lines[(s if name in left else s_next).index(name)]
            fault = "is never reached" if name in left else "has no rows, and so ends the episode"
            raise GridlabError(
                f"line {line}: {name!r:.40} {fault}. If it is {twin!r:.40}, spell it so. "
                "If not, give it another name."
            )


def _name(cell: str) -> str:
    if cell.isascii() and cell.isalnum():
        return cell
    if not cell:
        raise GridlabError("A name is missing.")
    return _tidy_name(cell)


@lru_cache(maxsize=1 << 16)
def _tidy_name(cell: str) -> str:
    return whole_text(normalize("NFC", sheet_text(cell)))


def _blurred(name: str) -> str:
    return "".join(normalize("NFKC", name).casefold().split()).rstrip(".")


def _are_whole(names: Iterable[str]) -> bool:
    return all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names)


def _numbered(names: Iterable[str]) -> dict[str, int]:
    """In the order of their first rows, or of their size if all are whole numbers."""
    distinct = list(dict.fromkeys(names))
    if _are_whole(distinct):
        distinct.sort(key=int)
    return {name: n for n, name in enumerate(distinct)}


def _values(names: dict[str, int]) -> list[Hashable]:
    return [*map(int, names)] if _are_whole(names) else [*names]
