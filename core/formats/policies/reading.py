"""Reading a policy back from CSV or JSON, as exported, typed, or saved by a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import chain, islice

import numpy as np

from gridlab.core.formats.notation import KIND_NAMES, read_arrows
from gridlab.core.support.arrays import Bytes
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import MEGABYTE, PathLike, located, open_text
from gridlab.core.support.numbers import checked_integer, parse_number
from gridlab.core.world.cell import MAX_SIDE, TERMINAL, show_cell
from gridlab.core.world.legacy_policy import Policy, as_arrows
from gridlab.core.world.world import World, checked_world

BASE_BYTES, BYTES_A_CELL = 64 * MEGABYTE, 200
"""A policy file may be this large: a base, and so much more for each cell of the world."""

_ANOTHER_WORLD = "Is the policy for another world? Open that world, or export the policy again."
_COLUMNS = ("x", "y", "action")
_TITLE_LINES = 50


def read_policy(path: PathLike, world: World) -> Policy:
    """The policy in a CSV or JSON file, which must fit `world`. The content tells which it is."""
    world = checked_world(world)
    with located(path):
        limit = BASE_BYTES + BYTES_A_CELL * world.tiles.size
        with open_text(path, limit) as file:
            # A large export is mostly numbers that are not needed, so it is never held whole.
            rest = iter(partial(file.readline, MEGABYTE), "")
            head = list(islice(rest, _TITLE_LINES))
            is_json = re.search(r'^[ \t]*+(\{\s*["\'}]|\[\s*\[)', "".join(head), re.M)
            lines = chain(head, rest)
            arrows = _from_json(_without_values(lines)) if is_json else _from_csv(lines, world)
        policy = Policy(as_arrows(world, Policy(arrows)))
        for s in np.flatnonzero(policy.arrows != arrows)[:1].tolist():
            raise GridlabError(
                f"The policy has an action for {show_cell(world.xy(s))}, which is a "
                f"{KIND_NAMES[max(TERMINAL, world.kinds.flat[s])]} here. {_ANOTHER_WORLD}"
            )
        return policy


def _without_values(lines: Iterator[str]) -> str:
    """JSON with blank lines for the rows of utilities and Q-values, if it is laid out as ours."""
    kept, in_values = [], False
    for line in lines:
        if not (in_values and line.startswith("    [") and line.endswith(("],\n", "]\n"))):
            in_values = line in ('  "q": [\n', '  "utilities": [\n')
            kept.append(line)
        else:
            kept.append("\n")
    return "".join(kept)


def _from_json(text: str) -> Bytes:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise GridlabError(
            f"This is not valid JSON: {error!s:.100}. Mend it, or export it again."
        ) from None
    fields = document if isinstance(document, dict) else {"policy": document}
    fields = {key.strip().lower(): value for key, value in fields.items()}
    arrows = _arrow_rows(fields.get("policy"))
    if fields.get("mixed") is not True:
        return arrows
    try:
        mixed = np.array(fields["arrows"], np.uint8)
        if mixed.shape == arrows.shape and mixed.max() < 16 and (mixed & arrows == arrows).all():
            return mixed
    except (KeyError, ValueError, TypeError, OverflowError):
        pass
    raise GridlabError(
        '"policy" and "arrows" disagree. To follow "policy" alone, set "mixed" to false.'
    )


def _arrow_rows(rows: object) -> Bytes:
    if not isinstance(rows, list) or not rows or not all(isinstance(r, list) and r for r in rows):
        raise GridlabError(
            'There is no "policy" with rows of actions, top row first. '
            "Choose a file that was exported as a policy."
        )
    arrows = []
    for number, row in enumerate(rows, 1):
        with located(f'row {number} of "policy"'):
            if len(row) != len(rows[0]):
                raise GridlabError(
                    f"It is {len(row)} long, but the first is {len(rows[0])}. Give every cell an "
                    "action, or -1 for none."
                )
            arrows.append(bytearray(map(read_arrows, map(str, row))))
    return np.array(arrows, np.uint8)


def _from_csv(lines: Iterator[str], world: World) -> Bytes:
    width, height = world.width, world.height
    arrows, given = bytearray(width * height), bytearray(width * height)
    for line, x_text, y_text, action in _entries(lines):
        try:
            x, y, bits = _coordinate(x_text), _coordinate(y_text), read_arrows(action)
            if x > width or y > height:
                raise GridlabError(
                    f"{show_cell((x, y))} is off this {world.size_text} grid. {_ANOTHER_WORLD}"
                )
            s = (height - y) * width + x - 1
            if given[s] and arrows[s] != bits:
                raise GridlabError(f"{show_cell((x, y))} already has another action. Keep one row.")
        except GridlabError as error:
            raise GridlabError(f"line {line}: {error}") from None
        arrows[s], given[s] = bits, True
    return np.frombuffer(arrows, np.uint8).reshape(world.shape)


def _entries(lines: Iterator[str]) -> Iterator[tuple[int, str, str, str]]:
    """The line number, x, y and action of each row that is not empty or a repeat of the header."""
    try:
        skipped, delimiter, (x, y, action) = _find_header(lines)
        rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        padding = [""] * (max(x, y, action) + 1)
        for row in rows:
            row += padding
            if row[x].strip() not in ("", "x", "X") or row[y].strip() not in ("", "y", "Y"):
                yield skipped + rows.line_num, row[x], row[y], row[action]
    except csv.Error as error:
        raise GridlabError(f"This is not valid CSV ({error}). Look for a stray quote.") from None


def _find_header(lines: Iterator[str]) -> tuple[int, str, list[int]]:
    """The lines up to and with the header, its delimiter, and the places of `_COLUMNS` in it."""
    for number, line in enumerate(islice(lines, _TITLE_LINES), 1):
        for delimiter in ",;\t|":
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            names = [cell.strip().lower() for cell in cells]
            if set(_COLUMNS) <= set(names):
                for name in _COLUMNS:
                    if names.count(name) > 1:
                        raise GridlabError(
                            f"line {number}: Two columns are called {name}. Keep one."
                        )
                return number, delimiter, [names.index(name) for name in _COLUMNS]
    raise GridlabError(
        "No line names the columns x, y and action. A policy is CSV with those three, or JSON "
        'with rows of actions under "policy".'
    )


@lru_cache(maxsize=4 * MAX_SIDE)
def _coordinate(text: str) -> int:
    with suppress(GridlabError):
        return checked_integer("x", parse_number(text), 1, MAX_SIDE)
    raise GridlabError(
        f"x and y are whole numbers from 1 at the bottom left, not {text!r:.40}. "
        "Correct the row, or remove it."
    )
