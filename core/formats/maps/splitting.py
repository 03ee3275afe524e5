"""Splitting text into rows of cells, as people, programs and spreadsheets write them.

Only what frames a grid is left out: titles, comments, rulings, axes and a line with its size.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import islice
from textwrap import dedent
from typing import NamedTuple

from gridlab.core.formats.maps.grid import SignRow, check_height
from gridlab.core.formats.markup import INNER_LIST, QUOTED, lists_in, without_markup
from gridlab.core.formats.sheets import fields_of, number_in
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import MAX_SIDE

_DECORATION = re.compile(r"\s*(```\w*|sep=.?|'''|\"\"\")\s*")
_RULING = re.compile(r"\s*(\+[-=+]{3,}|\|?( *:?-{3,}:? *\|?)+)\s*")
_WORD = re.compile(r"\d+[x×]\d+|(?=.*[aeiouy])[^\W\d_][^\W\d_A-Z]+")
_RULE = re.compile(r"(?i)\b(discount|gamma|γ|noise|slip|reward|cost)\w*\W+\d")
_LONGEST_TITLE, _WIDEST_CELL = 300, 50
"""In characters."""


class Line(NamedTuple):
    number: int
    text: str


def split_rows(text: str, vocabulary: Collection[str]) -> list[SignRow]:
    """`vocabulary` has the words, in lower case, that are signs and so make no line a title."""
    text = without_markup(text)
    lists = lists_in(text)
    lines = _lines_of_lists(lists) if lists else _without_prose(_lines(text), vocabulary)
    lines, size = _without_size(lines)
    rows = without_axes(_divided(lines) or _spaced(lines) or _drawn(lines))
    if size and rows and sorted(size) != sorted((len(rows), len(rows[0].signs))):
        raise GridlabError(
            f"The first line gives the size as {size[0]} by {size[1]}, but the map is "
            f"{len(rows[0].signs)}×{len(rows)}. If it was not cut short, remove that line."
        )
    return rows


def _lines(text: str) -> list[Line]:
    numbered = enumerate(text.replace("\xa0", " ").split("\n"), 1)
    # A row of empty cells is a row, but only where tabs divide cells.
    blank = " " if re.search(r"\S *\t\s*\S", re.sub(r"\s*\n\s*", "", text[:10_000])) else None
    kept = (Line(n, t) for n, t in numbered if t.strip(blank) and not _DECORATION.fullmatch(t))
    lines = list(islice(kept, 3 * MAX_SIDE))  # with room for a ruling after every row
    if _has_bars(cells := [line for line in lines if not _RULING.fullmatch(line.text)]):
        lines = cells
    check_height(len(lines) // 2)
    for number, line in lines:
        if len(line) > _WIDEST_CELL * MAX_SIDE:
            raise GridlabError(f"line {number}: This row is past the limit of {MAX_SIDE} cells.")
    if all(quoted := [re.fullmatch(r"""\s*(["'])([^"']+)\1,?\s*""", t) for _, t in lines]):
        return [Line(n, found[2]) for (n, _), found in zip(lines, quoted, strict=True) if found]
    return lines


def _has_bars(lines: list[Line]) -> bool:
    """Whether bars divide every row alike. Otherwise they are the walls of a maze."""
    counts = {line.text.count("|") for line in lines}
    return len(counts) == 1 and any("|" in line.text.strip()[1:-1] for line in lines)


def _lines_of_lists(text: str) -> list[Line]:
    rows = INNER_LIST.findall(text)
    if len(rows) == 1 and not re.sub(QUOTED, "", rows[0]).strip(", \n\t"):
        quoted = [found["text"] for found in re.finditer(QUOTED, rows[0])]
        if len(set(map(len, quoted))) == 1 and len(quoted[0]) > 1:
            return [Line(*row) for row in enumerate(quoted, 1)]
    cells = (re.findall(rf"{QUOTED}|([^\s,]+)", row) for row in rows)
    return [
        Line(n, "\t".join(text or bare for _, text, bare in row)) for n, row in enumerate(cells, 1)
    ]


def _without_prose(lines: list[Line], vocabulary: Collection[str]) -> list[Line]:
    """Without comments, and without titles and notes above and below the grid."""
    prose = {line for line in lines if _is_prose(_words(line), vocabulary)}
    # Letters as many as a drawn row has, such as ooxo, are a row too, though they could be a word.
    widths = {len(n.text.strip()) for n in lines if not (n in prose or set(n.text) & set("\t,;"))}
    prose -= {n for n in prose if n.text.strip().isalpha() and len(n.text.strip()) in widths}
    rows = [line for line in lines if line not in prose]
    if not (rows and prose):
        return lines
    # A word that also stands in a row of the map, such as "grass", is a sign.
    signs = {word for line in rows for word in _words(line) if _WORD.fullmatch(word)}
    kept = []
    for line in lines:
        if line in prose and line.text.lstrip().startswith(("#", "//", "%")):
            continue
        outside = not rows[0].number <= line.number <= rows[-1].number
        if not (line in prose and outside and signs.isdisjoint(_words(line))):
            kept.append(line)
        elif _RULE.search(line.text):
            raise GridlabError(
                f"line {line.number}: {line.text.strip()!r:.60} sets a rule, which a map cannot. "
                "Put # before it, and set the rule once the map is open."
            )
    return kept


def _words(line: Line) -> list[str]:
    return re.findall(r"[^\s,;|:\"()]+", line.text[:_LONGEST_TITLE].lstrip("#/% \t"))


def _is_prose(words: list[str], vocabulary: Collection[str]) -> bool:
    """Mostly words that are no signs, and that do not repeat as cells would."""
    signs = [word for word in words if word.lower() in vocabulary]
    others = {word for word in words if _WORD.fullmatch(word.rstrip(".!?"))} - set(signs)
    return len(others) > len(signs) and 3 * len(others) > len(words)


def _without_size(lines: list[Line]) -> tuple[list[Line], list[int]]:
    """Two whole numbers, on one line or two, above rows that are not themselves like that."""
    size = re.compile(r"\s*(\d{1,4})(?:\s*[,;x×\s]\s*)(\d{1,4})[\s,;]*")
    for taken in (1, 2):
        found = size.fullmatch("\n".join(line.text for line in lines[:taken]))
        rest = lines[taken:]
        if found and rest and len(rest) in map(int, found.groups()):
            alike = size.fullmatch("\n".join(line.text for line in rest[:1] * taken))
            if not alike:
                return rest, [int(found[1]), int(found[2])]
    return lines, []


def _divided(lines: list[Line]) -> list[SignRow]:
    """Cells between tabs, semicolons, bars or commas. Any of them may be empty."""
    for delimiter in "\t;|,":
        if delimiter == "\t":
            fits = any("\t" in line.text.strip() for line in lines)
        elif delimiter == "|":
            fits = _has_bars(lines)
        else:
            fits = all(delimiter in line.text for line in lines)
        if not fits:
            continue
        rows = [SignRow(line.number, fields_of(line.text, delimiter)) for line in lines]
        # Commas can mark the decimals of numbers that spaces divide.
        if delimiter == "," and any(re.search(r",\d+ +[^\s,]", t) for _, t in lines):
            continue
        if delimiter == "|":  # the outer bars are the frame, so nothing within them is a margin
            first = all(line.text.lstrip().startswith("|") for line in lines)
            last = all(line.text.rstrip().endswith("|") for line in lines)
            return [SignRow(line, signs[first : len(signs) - last]) for line, signs in rows]
        return _without_margins(rows, padded=delimiter == "\t")
    return []


def _without_margins(rows: list[SignRow], padded: bool) -> list[SignRow]:
    """Without the empty rows and columns around the grid. Editors strip the tabs that end a row."""
    filled = [[n for n, sign in enumerate(row.signs) if sign] for row in rows]
    used = [n for n, places in enumerate(filled) if places]
    if not used:
        return []
    left, right = min(filled[n][0] for n in used), max(filled[n][-1] for n in used) + 1
    top, bottom = used[0], used[-1] + 1
    signs = Counter(sign for row in rows[top:bottom] for sign in row.signs[left:right])
    if signs.pop("", 0) > max(signs.values()):
        # Where empty cells are the commonest, they are the floor, and may fill a side of the map.
        top, bottom, left, right = 0, len(rows), 0, max(len(row.signs) for row in rows)
    padding = [""] * right * padded
    return [SignRow(line, [*cells, *padding][left:right]) for line, cells in rows[top:bottom]]


def _spaced(lines: list[Line]) -> list[SignRow]:
    """Cells between spaces, unless the spaces are themselves cells, as in a drawn maze."""
    if not any(" " in line.text.strip() for line in lines):
        words = (re.fullmatch(r"\s*[-+−]?\d*[.,]\d+\s*|\s*[-+−]\d+\s*", t) for _, t in lines)
        if not (lines and all(words)):
            return []
    rows = [SignRow(line.number, line.text.split()) for line in lines]
    signs = {sign for row in rows for sign in row.signs}
    if any(len(sign) > 1 for sign in signs):
        whole = r"[-+−–]?(\d*[.,/]?\d+|\d+\.)([eE][-+]?\d+)?|[^\W\d]\w*|.\ufe0f?"
        drawn = any(not re.fullmatch(whole, s) or re.fullmatch(r"([^\d_])\1\1+", s) for s in signs)
        same_width = len({len(row.signs) for row in rows}) == 1
        same_length = len({len(line.text.strip()) for line in lines}) == 1
        return [] if drawn and (same_length or not same_width) else rows
    texts = _dedented(lines)
    aligned = len({re.sub(r"\S", ".", text) for text in texts}) == 1 and len(texts) > 1
    if aligned or not any(text[1::2].strip() for text in texts):
        # With a space after every cell, a wider gap is a blank cell, unless every row has it.
        used = [n for n in range(max(map(len, texts))) if any(t[n : n + 1].strip() for t in texts)]
        cells = [[text[n : n + 1] for n in used] for text in texts]
        if len({len(row.signs) for row in rows}) > 1 and any("" in row for row in cells):
            return rows
        return [SignRow(line.number, row) for line, row in zip(lines, cells, strict=True)]
    return rows if all(len(row.signs) > 1 for row in rows) and signs & set("._0F") else []


def _dedented(lines: list[Line]) -> list[str]:
    stripped = [line.text.strip() for line in lines]
    if len(set(map(len, stripped))) == 1:
        return stripped
    return [text.rstrip() for text in dedent("\n".join(line.text for line in lines)).split("\n")]


def _drawn(lines: list[Line]) -> list[SignRow]:
    """A character a cell. Where spaces are cells, those that end a row may have been stripped."""
    texts = [line.text.strip() for line in lines]
    if any(" " in text for text in texts):
        texts = _dedented(lines)
        width = max(map(len, texts))
        if any(len(t) < width > len(line.text) for t, line in zip(texts, lines, strict=True)):
            padded = ([*text, *[""] * (width - len(text))] for text in texts)
            return [SignRow(line.number, row) for line, row in zip(lines, padded, strict=True)]
        texts = [text.ljust(width) for text in texts]
    return [SignRow(line.number, text) for line, text in zip(lines, texts, strict=True)]


def without_axes(rows: list[SignRow]) -> list[SignRow]:
    """Without labels for the rows, on the left, and for the columns, above or below."""
    if len(rows) < 2 or isinstance(rows[0].signs, str) or not all(row.signs for row in rows):
        return rows
    edges = (rows[0].signs, rows[1:]), (rows[-1].signs, rows[:-1])
    for axis, body in edges:
        across = [sign for sign in axis if sign.strip()]
        if across and len(across[0]) > 1 and number_in(across[0]) is None:  # such as y/x
            across = across[1:]
        fits = len(across) == len(body[0].signs) - 1
        if fits and _counts(across) and _counts([row.signs[0] for row in body]):
            return [SignRow(line, signs[1:]) for line, signs in body]
    # One axis alone is told from cells only by its length, and by there being few other numbers.
    # Beside nothing but floor, walls and a start, the numbers are what there is to go for.
    left = [row.signs[0] for row in rows], [SignRow(line, signs[1:]) for line, signs in rows]
    for axis, body in (*edges, left):
        if len(axis) > 2 and axis[0].isdecimal() and _counts(axis):
            signs = Counter(sign for row in body for sign in row.signs)
            numbers = sum(n for s, n in signs.items() if number_in(s) is not None)
            if 2 * numbers < signs.total() and "".join(signs).strip(" ._#S"):
                return body
    return rows


def _counts(signs: Sequence[str]) -> bool:
    """Whether they run 0, 1, 2 or 1, 2, 3 or A, B, C, in either direction."""
    places = range(len(signs))
    runs = [[str(n + first) for n in places] for first in (0, 1)]
    runs.append([chr(ord("A") + n) for n in places])
    return any(run in ([*signs], [*reversed(signs)]) for run in runs)
