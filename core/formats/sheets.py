"""CSV with named columns, as spreadsheets save it and as they must find it."""

import csv
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from gridlab.core.formats.notation import one_line
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import parse_number

TITLE_LINES = 50
"""How far down a header is looked for."""
_LONGEST_HEADER = 20_000
_ASIDE = re.compile(r"\s*(#\s.*|```|[-:\s]*-{3}[-:\s]*)")
"""A comment, a fence or a ruling."""

STEP_TITLES = {
    "s": "s st state cell from fromstate currentstate startstate source obs observation",
    "a": "a at action",
    "s_next": "s' s2 sp st1 snext sprime nexts nextstate statenext newstate next to tostate "
    "endstate successor target nextobs nextobservation",
    "r": "r rt rt1 reward",
}
"""For each column of a step, the titles that it goes by, without case, spaces or underscores."""

MINUS_INFINITY = " -inf"
"""Without the space, Excel takes it for a formula. Programs that read numbers skip the space."""


class Header(NamedTuple):
    line: int
    delimiter: str
    columns: list[str]
    """What each column holds, or nothing for one that is not known."""
    titles: list[str]

    def place(self, column: str) -> int | None:
        """Of a known column, or of one with that very title."""
        lower = [title.lower() for title in self.titles]
        for name, names in ((column, self.columns), (column, self.titles), (column.lower(), lower)):
            if name in names:
                return names.index(name)
        return None


def column_named(title: str, titles: Mapping[str, str]) -> str:
    """The key of `titles` that `title` stands for, or nothing. `P(s'|s,a)` is taken as `P`."""
    plain = re.sub(r"(?<=\w) *\(.*\)|[^\w']|_", "", re.sub("[′’]", "'", normalize("NFKC", title)))
    return next((key for key, known in titles.items() if plain.lower() in known.split()), "")


def find_header(
    lines: Iterable[str], titles: Mapping[str, str], *needs: set[str], delimiters: str = ",;\t| "
) -> Header | None:
    """The first line that has all the columns of one of `needs`. It is the last to be consumed."""
    for number, line in enumerate(islice(lines, TITLE_LINES), 1):
        for delimiter in delimiters:
            head = re.sub(r"[\r\n]", "", line[:_LONGEST_HEADER])
            cells = fields_of(head, delimiter) if delimiter in head else []
            columns = [column_named(cell, titles) for cell in cells]
            if not any(needed <= set(columns) for needed in needs):
                continue
            twice = [column for column in columns if column and columns.count(column) > 1]
            others = sum(any(map(str.isalpha, cell)) for cell in cells) - sum(map(bool, columns))
            if delimiter == " " and others + bool(twice) > 1:
                continue  # a sentence, such as "Move from a cell to the next"
            if twice:
                raise GridlabError(f"line {number}: Two columns stand for {twice[0]}. Keep one.")
            return Header(number, delimiter, columns, cells)
    return None


def records(lines: Iterable[str], header: Header, *wanted: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and `wanted` columns of each row that follows the header.

    Left out are rows with none of those, comments, rulings and repeats of the header.
    """
    width = len(header.columns)
    pick = itemgetter(*(width if place is None else place for place in map(header.place, wanted)))
    rows, padding = _reader(lines, header.delimiter), [""] * (width + 1)
    titles = [*pick([*header.titles, ""])]
    try:
        for row in rows:
            line = header.line + rows.line_num
            if len(row) != width or not row[0][:1].isalnum():
                if _ASIDE.fullmatch("".join(row)):
                    continue
                if any(cell.strip() for cell in row[width:]):
                    raise GridlabError(
                        f"line {line}: It has more columns than the header. Put quotes around a "
                        f"name or a number that holds {header.delimiter!r}."
                    )
            cells = [*map(str.strip, pick(row + padding))]
            if any(cells) and cells != titles:
                yield line, cells
    except csv.Error as error:
        raise GridlabError(f"This is not valid CSV ({error}). Look for a stray quote.") from None


def fields_of(line: str, delimiter: str) -> list[str]:
    try:
        return [field.strip() for field in next(_reader([line], delimiter))]
    except csv.Error:
        raise GridlabError(f"{line!r:.40} is not a row of cells.") from None


def sheet_number(cell: str) -> float:
    """As `parse_number`, but also `- 1`, `50%`, `nan` and `inf`."""
    try:
        return float(cell)  # far quicker
    except ValueError:
        cell = re.sub(r"^([-+−–]) +", r"\1", cell)
        return parse_number(cell[:-1]) / 100 if cell.endswith("%") else parse_number(cell)


def number_in(cell: str) -> float | None:
    """None if it holds no finite number."""
    with suppress(GridlabError):
        if "_" not in cell and math.isfinite(number := sheet_number(cell)):  # 1_0 is not ten
            return number
    return None


def whole_text(cell: str) -> str:
    """A program that takes a column for numbers writes 3 as 3.0."""
    return re.sub(r"^(-?\d+)\.0+$", r"\1", cell)


def flag(word: str) -> bool:
    """Of a column that says whether an episode is over."""
    if word.lower() not in ("true", "1", "yes", "false", "0", "no", ""):
        raise GridlabError(f"Write true or false for whether it is over, not {word!r:.40}.")
    return word.lower() in ("true", "1", "yes")


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def sheet_cell(value: str | float) -> str:
    """A number with every digit, or text that a spreadsheet will not run as a formula."""
    if not isinstance(value, str):
        if math.isnan(value):
            return ""
        return MINUS_INFINITY if value == -math.inf else repr(value).removesuffix(".0")
    text = one_line(value)
    return f"'{text}" if re.match(r"'*\s*[-=+@]", text) and not text[1:].isdigit() else text


def csv_cell(value: str | float) -> str:
    """For rows that are joined by hand, which is several times quicker than `csv.writer`."""
    cell = sheet_cell(value)
    return '"' + cell.replace('"', '""') + '"' if "," in cell or '"' in cell else cell


def spelt(values: NDArray[Any], spell: Callable[[Any], str]) -> list[str]:
    """The text of each value, which is made only once however often it occurs."""
    distinct, which = np.unique(values, return_inverse=True)
    return list(np.array([*map(spell, distinct.tolist())], object)[which])


def sheet_encoding(text: str) -> str:
    """Excel reads letters beyond ASCII rightly only after a byte order mark."""
    return "utf-8" if text.isascii() else "utf-8-sig"


def sheet_text(cell: str) -> str:
    """The text that `sheet_cell` was given."""
    return cell[1:] if re.match(r"'+\s*[-=+@]", cell) else cell
