"""Reading an MDP from CSV, with a row for each outcome."""

import io
import re
from array import array
from functools import cache
from typing import Any
from unicodedata import normalize

import numpy as np

from gridlab.core.formats.sheets import (
    STEP_TITLES,
    find_header,
    flag,
    records,
    sheet_number,
    sheet_text,
    whole_text,
)
from gridlab.core.mdp.table import ENDS, OutcomeError, Table
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Settings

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


def is_table(text: str) -> bool:
    """Most of the five titles are enough, so that a missing column is reported as such."""
    lines = text[:_HEAD].split("\n")
    needs = {"s", "a", "s_next"}, {"s", "a", "p", "r"}, {"s", "s_next", "p", "r"}
    return find_header(lines, _TITLES, *needs) is not None


def read_table(text: str, name: str) -> Table:
    lines = io.StringIO(text)
    header = find_header(lines, _TITLES, set(COLUMNS))
    if header is None:
        raise GridlabError(
            "A table of an MDP needs all of the columns s, a, s_next, p and r. "
            "Where there is nothing to choose, give every row the same action. "
            "If these are episodes to learn from, give them with a world, as in --given."
        )
    title = "\n".join(text[:_HEAD].split("\n")[: header.line - 1])
    starts, discounts = {}, {*map(sheet_number, _DISCOUNT.findall(title))}
    states: dict[str, int] = {}
    actions: dict[str, int] = {}
    state = cache(lambda cell: states.setdefault(_name(cell), len(states)))
    action = cache(lambda cell: actions.setdefault(_name(cell), len(actions)))
    rows = array("d")
    for line, cells in records(lines, header, *COLUMNS, "start", "discount", "ended"):
        s, a, s_next, p, r, start, discount, ended = cells
        try:
            if start:
                starts[_name(s)] = sheet_number(start)
            if discount:
                discounts.add(sheet_number(discount))
            if (a + s_next + p + r).strip("-–—"):  # else it only names a state, as for a terminal
                step = [state(s), action(a), state(s_next), sheet_number(p), sheet_number(r)]
                rows.fromlist([line, bool(ended) and flag(ended), *step])
        except GridlabError as error:
            empty = [column for column, cell in zip(COLUMNS, cells, strict=False) if not cell]
            fault = f"Its {empty[0]} is empty. Fill in every column." if empty else error
            raise GridlabError(f"line {line}: {fault}") from None
    if not rows:
        raise GridlabError("The table has no rows below its header.")
    if len(discounts) > 1:
        raise GridlabError("The table has several discounts. Give it in one row.")
    settings = {"name": name, "discount": min(discounts, default=Table.discount)}
    columns = np.frombuffer(rows).reshape(-1, 7).T
    return _table([*states], [*actions], columns, settings | ({"starts": starts} if starts else {}))


def _table(states: list[str], actions: list[str], columns: Floats, settings: Settings) -> Table:
    lines, ended, s, a, s_next = columns[:5].astype(np.int64)
    _check_spelling(states, lines, s, s_next)
    state_names, place = _ordered(states, np.append(s, s_next))
    action_names, number = _ordered(actions, a)
    outcomes = place[s], number[a], np.where(ended, ENDS, place[s_next]), *columns[5:]
    try:
        return Table.from_outcomes(state_names, action_names, *outcomes, **settings)
    except OutcomeError as error:
        raise GridlabError(f"line {lines[error.index]}: {error}") from None


def _check_spelling(states: list[str], lines: Ints, s: Ints, s_next: Ints) -> None:
    """A name that is only left or only entered, and is nearly another, is a slip of the pen."""
    left, entered = (np.bincount(column, minlength=len(states)) > 0 for column in (s, s_next))
    known = {_blurred(states[n]): states[n] for n in np.flatnonzero(left & entered)}
    for n in [*np.flatnonzero(~entered), *np.flatnonzero(~left)]:
        if (twin := known.setdefault(_blurred(states[n]), states[n])) != states[n]:
            fault = "is never reached" if left[n] else "has no rows, and so ends the episode"
            raise GridlabError(
                f"line {lines[np.argmax((s == n) | (s_next == n))]}: {states[n]!r:.40} {fault}. "
                f"If it is {twin!r:.40}, spell it so. If not, give it another name."
            )


def _name(cell: str) -> str:
    if not cell:
        raise GridlabError("A name is missing.")
    return whole_text(normalize("NFC", sheet_text(cell)))


def _blurred(name: str) -> str:
    return "".join(normalize("NFKC", name).casefold().split()).rstrip(".")


def _ordered(names: list[str], uses: Ints) -> tuple[list[Any], Ints]:
    """By first use, or by size if all are whole numbers; and the place that each has then."""
    whole = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in names)
    values = [*map(int, names)] if whole else names
    order = np.argsort(values if whole else np.unique(uses, return_index=True)[1])
    return [values[n] for n in order], np.argsort(order)
