"""Read episodes that are handed out as data: rows of s, a, r, s′, or lists of cells."""

import csv
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TypeAlias

from gridlab.core.formats.episodes import notation
from gridlab.core.formats.episodes.notation import ACTION_WORDS, END_WORDS, EXIT_WORD
from gridlab.core.learners.machinery.row import Row, check_standing
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import located, read_text
from gridlab.core.support.numbers import parse_number
from gridlab.core.world.cell import XY, show_cell
from gridlab.core.world.world import World

MAX_CHARACTERS = 5_000_000
MAX_LINE = 100_000

Given: TypeAlias = str | Path | Iterable[object]
"""Text, a file of it, `Row`s, or tuples (s, a, r, s′) and lists of cells."""

_EXAMPLE = "Write a step like: (1,1), up, -0.04, (1,2)"
_FILE_NAME = re.compile(r".*\.(?:csv|tsv|txt)", re.IGNORECASE)
_LABEL = re.compile(r"^(?:episode|trial) *\d+ *[:.]?(?!\d)")
_NUMBERING = re.compile(r"^(?:step *)?\d+[.:] +|^[•*] +")
_NAMING = re.compile(r"([^\W\d]\w*) *= *(\d+:\d+)")
_DECORATION = re.compile(r"[-=_|:+ ]{3,}|```\w*|sep=.?")
_TITLE = re.compile(r"\D{0,80}\b(?!right|down|left|exit|north|east|south|west)[^\W\d]{4}\D*")
_COLUMNS = {
    "s": "s state cell from",
    "a": "a action",
    "r": "r reward",
    "s'": "s' s2 snext nexts nextstate statenext newstate next to",
    "a'": "a' a2 anext nextaction",
    "x": "x",
    "y": "y",
    "x'": "x' x2 xnext nextx",
    "y'": "y' y2 ynext nexty",
    "episode": "episode trial",
    "ended": "ended done terminated terminal",
}
_ROLES = {title: role for role, titles in _COLUMNS.items() for title in titles.split()}


def parse_episodes(text: str, world: World) -> tuple[Row, ...]:
    """The steps in `text`, in order. Each says whether its episode stops there."""
    if len(text) > MAX_CHARACTERS:
        raise GridlabError(f"Given episodes can take up {MAX_CHARACTERS:,} characters at most.")
    lines = list(enumerate(text.strip("\r\n").splitlines(), 1 + _blank_lines_before(text)))
    if not any(line.strip() for _, line in lines[1::2]):
        lines = lines[::2]  # double spacing, as pasted from a PDF, divides no episodes
    reader = _Reader(world)
    for number, line in lines:
        try:
            reader.read(line)
        except GridlabError as error:
            raise GridlabError(f"Line {number} ({line.strip():.60}): {error}") from None
    reader.close_episode()
    if not reader.rows:
        raise GridlabError(f"There are no steps in the given episodes. {_EXAMPLE}")
    return tuple(reader.rows)


def _blank_lines_before(text: str) -> int:
    return text[: len(text) - len(text.lstrip("\r\n"))].count("\n")


def as_rows(given: Given, world: World) -> tuple[Row, ...]:
    if isinstance(given, Path) or (isinstance(given, str) and _FILE_NAME.fullmatch(given)):
        with located(given):
            return parse_episodes(read_text(given, MAX_CHARACTERS), world)
    if isinstance(given, str):
        return parse_episodes(given, world)
    if not isinstance(given, Iterable):
        raise GridlabError(f"given must be text, a Path or a list of steps, not {given!r:.40}.")
    items = list(given)
    rows = tuple(item for item in items if isinstance(item, Row))
    if rows and len(rows) == len(items):
        return rows
    return parse_episodes("\n".join(map(_as_text, items)), world)


def _as_text(item: object) -> str:
    if isinstance(item, Iterable) and not isinstance(item, str):
        return f"({', '.join(map(_as_text, item))})"
    return str(item)


class _Reader:
    def __init__(self, world: World) -> None:
        self.world = world
        self.rows: list[Row] = []
        self._names: dict[str, XY] = {}
        self._columns: list[str] = []
        self._delimiter = ","
        self._episode = ""
        self._open = False
        """Whether the last row's episode may go on."""
        self._listed: list[tuple[XY, float | None]] = []
        """A list of cells, with any rewards, that the next line may add to."""

    def read(self, raw: str) -> None:
        if len(raw) > MAX_LINE:
            raise GridlabError(f"A line can have {MAX_LINE:,} characters at most. Break it up.")
        line = notation.plain(re.sub(r"^\s*\d+\) ", "", raw))
        if (raw.lstrip().startswith("#") or _DECORATION.fullmatch(line)) and not _is_label(raw):
            return
        # In a table an empty row means nothing: its episodes have a column of their own.
        if _LABEL.match(line) or not (notation.words(line) or self._columns):
            self.close_episode()
        line = _NUMBERING.sub("", _LABEL.sub("", line).strip(" "))
        words = notation.words(line)
        if namings := _NAMING.findall(line):
            self._names |= {name: self._cell(at) for name, at in namings}
        elif not words or self._read_header(line) or self._is_title(line):
            return
        elif self._columns:
            self._read_columns(line)
        elif self._names_an_action(words):
            self._end_list()
            self._read_steps(words)
        else:
            self._read_list(words)

    def _is_title(self, line: str) -> bool:
        return not (self.rows or self._columns or self._names) and bool(_TITLE.fullmatch(line))

    def close_episode(self) -> None:
        self._end_list()
        self._cut()

    def _cut(self) -> None:
        if self._open:
            self.rows[-1] = replace(self.rows[-1], cut=True)
        self._open = False

    def _add(self, row: Row) -> None:
        row.check(self.world)
        if self._open and self.rows[-1].s_next != row.s:
            self._cut()
        if self._open and self.rows[-1].a_next is None:
            self.rows[-1] = replace(self.rows[-1], a_next=row.a)
        self.rows.append(row)
        self._open = not row.ends(self.world)

    def _cell(self, word: str) -> XY:
        return notation.cell(word, self._names)

    def _is_cell(self, word: str) -> bool:
        return notation.as_cell(word, self._names) is not None

    def _step(self, s: str, a: str, r: str, s_next: str, a_next: str = "") -> Row:
        over = a == EXIT_WORD or (s_next in END_WORDS and s_next not in self._names)
        then = notation.action(a_next) if a_next and a_next not in END_WORDS else None
        at, action = self._cell(s), notation.action(a)
        reward = parse_number(r if ":" not in r else show_cell(self._cell(r)))
        return Row(at, action, reward, None if over else self._cell(s_next), then)

    # Tables with a header.

    def _read_header(self, line: str) -> bool:
        delimiter = next((sign for sign in "\t;|&," if sign in line), " ")
        titles = [re.sub(r"[^\w']|_", "", title) for title in _fields(line, delimiter)]
        roles = [_ROLES.get(title, "") for title in titles]
        if not {"a", "r"} <= set(roles) or any(title[:1].isdigit() for title in titles[1:]):
            return False
        if not ({"s", "s'"} <= set(roles) or {"x", "y", "x'", "y'"} <= set(roles)):
            raise GridlabError("The columns must include s, a, r and s' (or x, y, a, r, x', y').")
        self._columns, self._delimiter = roles, delimiter
        return True

    def _read_columns(self, line: str) -> None:
        divided = self._delimiter in line and self._delimiter != " "
        fields = _fields(line, self._delimiter) if divided else notation.words(line)
        if any(fields[len(self._columns) :]):
            raise GridlabError("It has more columns than the header. Put each cell in brackets.")
        row = dict.fromkeys(_COLUMNS, "") | dict(zip(self._columns, fields, strict=False))
        if row["episode"] not in ("", self._episode):
            self._episode = row["episode"]
            self.close_episode()
        x, y, x_next, y_next = (row[role].removesuffix(".0") for role in ("x", "y", "x'", "y'"))
        s, s_next = row["s"] or f"{x}:{y}", row["s'"] or (y_next and f"{x_next}:{y_next}")
        ended = row["ended"] in ("1", "true", "yes")
        if not (s_next or ended or row["a"] == EXIT_WORD):
            raise GridlabError("Its s′ is empty. Name a cell, or write end if the episode ends.")
        step = self._step(s, row["a"], row["r"], s_next or "end", row["a'"])
        if ended and not step.ends(self.world):
            step = replace(step, s_next=None)
        self._add(step)

    # Steps without a header.

    def _names_an_action(self, words: list[str]) -> bool:
        if len(words) == 4 and words[1] in ("0", "1", "2", "3") and self._is_cell(words[0]):
            return True
        named = [word for word in words if word in ACTION_WORDS and word not in self._names]
        if set(named) <= {"→", ">"}:  # which may only join the cells of a list
            return len(words) > 2 and words[1] in named and not self._is_cell(words[2])
        return True

    def _read_steps(self, words: list[str]) -> None:
        """One step, several side by side, or a chain s, a, r, s′, a′, r′, s″ …"""
        if len(words) > 2 and words[0].isdigit() and words[1].isdigit():
            words = _join_coordinates(words)
        while words:
            if len(words) < 3 or (len(words) == 3 and words[1] != EXIT_WORD):
                raise GridlabError(f"A step needs s, a, r and s′. {_EXAMPLE}")
            s, a, r, s_next, *rest = words if len(words) > 3 else [*words, "end"]
            if a == EXIT_WORD and rest[:1] and rest[0] in ACTION_WORDS and self._is_cell(s_next):
                s_next, rest = "end", [s_next, *rest]
            if self._leads_on(r) and (":" in r or not self._leads_on(s_next)):
                r, s_next = (r, s_next) if a == EXIT_WORD and _is_number(r) else (s_next, r)
            chained = bool(rest) and rest[0] in ACTION_WORDS and rest[0] not in self._names
            self._add(self._step(s, a, r, s_next, rest[0] if chained else ""))
            if chained:
                rest = [s_next, *rest] if len(rest) > 1 else []
            words = rest

    def _leads_on(self, word: str) -> bool:
        return word in END_WORDS or (self._is_cell(word) and not word.startswith("0"))

    # Lists of cells.

    def _read_list(self, words: list[str]) -> None:
        joins = ("→", ">", "⇝", "-")
        bracketed = any(":" in word for word in words)
        cells = 0
        for word in words:
            if word in joins:
                continue
            reward = _is_number(word) and (bracketed or (word[0] in "+-0" or "." in word))
            if reward and self._listed and self._listed[-1][1] is None:
                self._listed[-1] = self._listed[-1][0], parse_number(word)
                continue
            if bracketed and not self._is_cell(word) and cells == 1:
                notation.action(word)
            if self._listed and self.world[self._listed[-1][0]].terminal:
                self._end_list()
            at = self._cell(word)
            check_standing(self.world, at)
            self._listed.append((at, None))
            cells += 1
        if cells > 1 and words[-1] not in joins:
            self._end_list()

    def _end_list(self) -> None:
        if not self._listed:
            return
        (cells, rewards), self._listed = zip(*self._listed, strict=True), []
        if None in rewards[:-1] and any(r is not None for r in rewards):
            raise GridlabError("Give a reward after every cell of a list, or after none.")
        exits = self.world.reward_timing == "state"
        # With one for every cell, each is R(cell), which "entry" pays to the step that arrives.
        paid = rewards if exits or rewards[-1] is None else rewards[1:]
        self._cut()
        for (s, s_next), r in zip(pairwise(cells), paid, strict=False):
            self._add(Row(s, None, r, s_next))
        if exits and self.world[cells[-1]].terminal:
            self._add(Row(cells[-1], None, rewards[-1], None))
        self._cut()


def _is_label(raw: str) -> bool:
    return bool(_LABEL.match(raw.lower().lstrip("# ")))


def _is_number(word: str) -> bool:
    with suppress(GridlabError):
        parse_number(word)
        return True
    return False


def _fields(line: str, delimiter: str) -> list[str]:
    try:
        fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        raise GridlabError(f"It is not a row of a table. {_EXAMPLE}") from None
    return [field.strip(' "') for field in fields]


def _join_coordinates(words: list[str]) -> list[str]:
    """x, y, a, r, x′, y′ as s, a, r, s′."""
    x, y, a, *rest = words
    if len(rest) >= 3:
        in_order = rest[1].isdigit() and rest[2].isdigit() and int(rest[2]) > 0
        r, x_next, y_next = rest[:3] if in_order else (rest[2], *rest[:2])
        rest = [r, f"{x_next}:{y_next}", *rest[3:]]
    return [f"{x}:{y}", a, *rest]
