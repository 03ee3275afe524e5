"""Opening a file of results, whose content says whether it is JSON, NumPy's, CSV or text."""

import ast
import json
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from itertools import chain, islice, takewhile
from sys import intern
from typing import Any, NamedTuple

import numpy as np

from gridlab.core.formats.markup import without_markup
from gridlab.core.formats.notation import action_columns, from_columns, read_situation
from gridlab.core.formats.sheets import (
    STEP_TITLES,
    TITLE_LINES,
    Header,
    find_header,
    records,
    sheet_number,
    sheet_text,
)
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import MEGABYTE, PathLike, located, open_text
from gridlab.core.support.numbers import checked_integer, parse_number
from gridlab.core.world.cell import MAX_SIDE, show_cell
from gridlab.core.world.world import World

BASE_BYTES, BYTES_A_VALUE = 64 * MEGABYTE, 50
"""A file may be this large: a base, and so much more for each action of each state."""

ANOTHER_WORLD = "Is the file for another world? Open that world, or export it again."

_TITLES = {
    "x": "x",
    "y": "y",
    "state": STEP_TITLES["s"].replace(" cell", ""),
    "situation": "situation",
    "action": "action a policy",
    "utility": "utility value u v",
}


class Sheet(NamedTuple):
    """What the rows of a CSV file have for each state, or for each cell if none has a situation."""

    words: list[str]
    lines: Ints
    """0 where there is no row."""
    by_action: Floats | None
    has_cells: bool
    """Whether it goes by x and y."""


@contextmanager
def opened(
    path: PathLike, problem: Problem, column: str, unwanted: Collection[str] = ()
) -> Iterator[dict[str, Any] | Sheet | str]:
    """The fields of JSON, NPZ or a table's text; the `column` of CSV; or else the text.

    `column` is "action" or "utility". A large export is mostly numbers, so `unwanted` fields are
    never held.
    """
    limit = BASE_BYTES + BYTES_A_VALUE * problem.mdp.n_states * max(4, problem.mdp.n_actions)
    with located(path), open_text(path, limit) as file:
        if file.buffer.peek(6).startswith((b"PK\3\4", b"\x93NUMPY")):  # type: ignore[attr-defined]
            yield _arrays(file.buffer, limit, unwanted)
            return
        rest = iter(partial(file.readline, MEGABYTE), "")
        head = list(islice(rest, TITLE_LINES))
        # The recipe of a text export holds a table's rows, which could pass for a header.
        above_recipe = takewhile(lambda line: not line.startswith("Recipe: "), head)
        needs = {"x", "y", column}, {"state", column}
        if re.search(r'^[ \t]*+\{\s*["\'(}\d]', "".join(head), re.M):
            yield _fields(_without(unwanted, chain(head, rest)))
        elif header := find_header(above_recipe, _TITLES, *needs, delimiters=",;\t|"):
            yield _sheet(header, chain(head[header.line :], rest), problem, column)
        else:
            text = "".join(chain(head, rest))
            yield _listing(text) or text


def _arrays(file: Any, limit: int, unwanted: Collection[str]) -> dict[str, Any]:
    try:
        found = np.load(file, allow_pickle=False)
        if isinstance(found, np.ndarray):
            return {"policy": found, "utilities": found}
        if sum(member.file_size for member in found.zip.infolist()) <= limit:
            return {name: found[name] for name in found if name not in unwanted}
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile):
        raise GridlabError("These are not whole NumPy arrays. Export them again.") from None
    raise GridlabError(f"The arrays are larger than this problem could need. {ANOTHER_WORLD}")


def _without(unwanted: Collection[str], lines: Iterator[str]) -> str:
    """JSON with blank lines for the rows of `unwanted` arrays, if it is laid out as ours."""
    openings, kept, skipping = {f'  "{name}": [\n' for name in unwanted}, [], False
    for line in lines:
        skipping = skipping and not line.startswith("  ]")
        kept.append("\n" * line.endswith("\n") if skipping else line)
        skipping = skipping or line in openings
    return "".join(kept)


def _fields(text: str) -> dict[str, Any]:
    try:
        document = _python_dict(text) or json.loads(text)
    except (ValueError, RecursionError) as error:
        raise GridlabError(
            f"This is not valid JSON: {error!s:.100}. Mend it, or export it again."
        ) from None
    fields = {key.strip().lower(): value for key, value in document.items()}
    named = fields.keys() & {"policy", "utilities", "recipe"}
    return fields if named else {"policy": document, "utilities": document}


def _python_dict(text: str) -> dict[str, Any]:
    """As `print` shows one. Nothing is run, and only a short text is tried, since this is slow."""
    if len(text) < MEGABYTE and not text.lstrip("{ \n").startswith('"'):
        with suppress(ValueError, SyntaxError, TypeError, AttributeError, MemoryError):
            found = ast.literal_eval(without_markup(text).strip())
            return {str(key): value for key, value in found.items()}
    return {}


def _listing(text: str) -> dict[str, Any]:
    """Of a table's states, as `value_lines` sets them."""
    found = re.search(r"^ *state +action +utility\s*\n((?:.*\S.*\n?)*)", text, re.M)
    rows = [re.split(" {2,}", row.strip()) for row in (found[1] if found else "").splitlines()]
    columns = {"policy": 1, "utilities": -1} if found else {}
    return {name: {row[0]: row[n] for row in rows if row[1:]} for name, n in columns.items()}


def _sheet(header: Header, below: Iterable[str], problem: Problem, column: str) -> Sheet:
    titles = [f"{'p' if column == 'action' else 'q'}_{a}" for a in action_columns(problem)]
    missing = [title for title in titles if header.place(title) is None]
    if 0 < len(missing) < len(titles):
        raise GridlabError(f"There is no column {missing[0]}. {ANOTHER_WORLD}")
    titles *= not missing
    layout, first = problem.layout, cache(partial(_first_state, problem))
    count = problem.mdp.n_states if "situation" in header.columns else layout.size
    words, lines, numbers = (
        [""] * count,
        np.zeros(count, int),
        np.full((count, len(titles)), np.nan),
    )
    has_cells = isinstance(problem, World) and {"x", "y"} <= set(header.columns)
    for line, row in records(below, header, "x", "y", "situation", "state", column, *titles):
        x, y, situation, state, word, *cells = row
        try:
            if not (x or y or state):
                if word:
                    raise GridlabError(f"It names no {layout.noun}.")
                continue
            s = (
                _place(x, y, *layout.shape)
                if has_cells
                else state_named(problem, sheet_text(state))
            )
            s += first(situation) if situation else 0
            if s >= count:
                raise GridlabError("Add a column for the situation, or leave it out.")
            if lines[s] and words[s].lower() != word.lower():
                raise GridlabError(f"{layout.show(s)} already has another {column}. Keep one row.")
            words[s], lines[s] = intern(word), line
            if cells:
                numbers[s] = [*map(number_or_nan, cells)]
        except GridlabError as error:
            raise GridlabError(f"line {line}: {error}") from None
    return Sheet(words, lines, from_columns(problem, numbers) if titles else None, has_cells)


def _first_state(world: Problem, situation: str) -> int:
    if not isinstance(world, World):
        raise GridlabError(f"A table has no situations. {ANOTHER_WORLD}")
    return world.layout.situation_number(read_situation(situation)) * world.layout.size


def _place(x_text: str, y_text: str, height: int, width: int) -> int:
    x, y = _coordinate(x_text), _coordinate(y_text)
    if x > width or y > height:
        raise GridlabError(
            f"{show_cell((x, y))} is off this {width}×{height} grid. {ANOTHER_WORLD}"
        )
    return (height - y) * width + x - 1


@lru_cache(maxsize=4 * MAX_SIDE)
def _coordinate(text: str) -> int:
    with suppress(GridlabError):
        return checked_integer("x", parse_number(text), 1, MAX_SIDE)
    raise GridlabError(
        f"x and y are whole numbers from 1 at the bottom left, not {text!r:.40}. "
        "Correct the row, or remove it."
    )


def state_named(problem: Problem, name: str) -> int:
    """On a board: `(2,1)`, `(2,1) [red key]`, or a state's number as Gymnasium counts them."""
    if not isinstance(problem, World):
        return problem.layout.state(name)
    if re.fullmatch(r"\d{1,9}", name):
        return checked_integer("A state's number", int(name), 0, problem.mdp.n_states - 1)
    found = re.fullmatch(r"\(? *(\d+) *, *(\d+) *\)? *(\[.*\])?", name)
    if not found:
        raise GridlabError(
            f"{name!r:.40} is not a cell. Write (x,y), from (1,1) at the bottom left."
        )
    return _place(found[1], found[2], *problem.shape) + _first_state(problem, found[3] or "")


def number_or_nan(cell: str) -> float:
    """Any word will do for a cell with no value, such as a wall."""
    try:
        return sheet_number(cell) if cell else np.nan
    except GridlabError:
        if re.search(r"[\d∞]", cell):
            raise
        return np.nan
