"""Reading a world file."""

import dataclasses
import re
import tomllib
from typing import Any

from gridlab.core.formats.maps.grid import STANDARD_SIGNS, SignRow, rows_of, tiles_of
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import located
from gridlab.core.world.cell import Cell, checked_pair, show_cell
from gridlab.core.world.world import RULES, World

FORMAT = 2
CELL_KEYS = tuple(field.name for field in dataclasses.fields(Cell))

_SETTINGS = ("name", "description", *RULES)
_KEYS = ("format", *_SETTINGS, "map", "legend", "cell")


def sets_a_map(text: str) -> bool:
    """Then it is a world file, whatever its comments and description look like."""
    return re.search(r"""^[ \t]*+map *= *["']""", text, re.M) is not None


def is_toml(text: str) -> bool:
    """Whether some line sets a key or opens a table, which no row of a map does."""
    return (
        re.search(r"""^[ \t]*+(?!sep=)(?:["']?[A-Za-z_][\w"' .\t-]*+=|\[+[a-z]{4})""", text, re.M)
        is not None
    )


def read_toml(text: str, name: str) -> World:
    """`name` is for a file that gives none."""
    try:
        table = decode_toml(text)
    except GridlabError:
        # A newer format may not even be the TOML that we know.
        if declared := re.search(r"^[ \t]*+format *= *(\d{1,9})\b", text, re.M):
            _check_format(int(declared[1]))
        raise
    return world_from_table(table, name, text)


def world_from_table(table: dict[str, Any], name: str, text: str = "") -> World:
    """`text`, from which `table` was decoded, gives messages their line numbers."""
    _check_format(table.get("format", FORMAT))
    named = World.blank(1, 1, name=name)
    for key, value in table.items():
        with located(_Line(text, key)):
            if key not in _KEYS:
                raise unknown("key", key, _KEYS)
            if key in _SETTINGS:
                named = named.replace(**{key: value})
    legend = {**STANDARD_SIGNS, **_legend(table.get("legend", {}), text)}
    remedy = "Add it to the [legend], or use one of . # S + -"
    tiles = tiles_of(_rows(table.get("map"), text), legend, remedy)
    palette = list(legend.values())
    grid = World.blank(tiles.shape[1], tiles.shape[0])
    for s, cell in _overrides(table.get("cell", []), grid).items():
        tiles.flat[s] = len(palette)
        palette.append(cell)
    return dataclasses.replace(named, tiles=tiles, palette=tuple(palette))


@dataclasses.dataclass(frozen=True)
class _Line:
    """Where a key is set. It is looked for only when a message needs it."""

    text: str
    key: str

    def find(self) -> re.Match[str] | None:
        # A row of the map could pass for the line of a sign, so look for those in the legend.
        after = max(self.text.find("[legend"), 0) if len(self.key) == 1 else 0
        key = rf"""["']?{re.escape(self.key)}["']?"""
        line = re.compile(rf"^[ \t]*+\[*+(?:legend\.)?{key}[ \t]*[=.\]]", re.M)
        return line.search(self.text, after)

    @property
    def number(self) -> int:
        found = self.find()
        return self.text.count("\n", 0, found.start()) + 1 if found else 0

    def __str__(self) -> str:
        return f"line {self.number}" if self.number else f"{self.key!r:.40}"


def decode_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        found = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(error))
        fault = f"This is not valid TOML: {error!s:.100}."
        if found:
            typed = text.split("\n")[int(found[2]) - 1].strip()
            fault = f"line {found[2]}: {typed!r:.60} is not valid TOML ({found[1]:.100})."
        raise GridlabError(
            f"{fault} Set each key once, write numbers like 0.9, put text and legend signs in "
            "straight quotes, and put the map between two lines of '''."
        ) from None


def _check_format(version: object) -> None:
    if type(version) is not int or version < 1:
        raise GridlabError(f"format must be 1 or {FORMAT}, not {version!r:.40}.")
    if version > FORMAT:
        raise GridlabError(
            f"This file is in format {version}, from a newer Gridlab. This one reads up to "
            f"{FORMAT}. Update Gridlab to open it."
        )


def _rows(drawing: object, text: str) -> list[SignRow]:
    if not isinstance(drawing, str):
        raise GridlabError(
            "The file has no map as text. Above any [legend], write map = ''' and then the rows, "
            "and close them with '''."
        )
    line = _Line(text, "map")
    opening = line.find()
    # TOML drops a line break that directly follows the opening quotes.
    dropped = opening and re.compile(r"[ \t]*('''|\"\"\")\n").match(text, opening.end())
    return rows_of(drawing, line.number + bool(dropped))


def _legend(entries: object, text: str) -> dict[str, Cell]:
    if not isinstance(entries, dict):
        raise GridlabError('Write [legend] on a line of its own, then lines like "G" = { ... }.')
    legend = {}
    for sign, entry in entries.items():
        with located(_Line(text, sign)):
            if sign in _KEYS:
                raise GridlabError(f"{sign} has become part of the legend. Move it above [legend].")
            if len(sign) != 1 or sign.isspace():
                raise GridlabError(f"A sign is one character, and no space, not {sign!r:.40}.")
            legend[sign] = cell_from_table(entry)
    return legend


def _overrides(entries: object, grid: World) -> dict[int, Cell]:
    if not isinstance(entries, list):
        raise GridlabError("Begin each single cell with [[cell]], in double brackets.")
    cells: dict[int, Cell] = {}
    for number, entry in enumerate(entries, 1):
        with located(f"[[cell]] number {number}"):
            if not isinstance(entry, dict) or "at" not in entry:
                raise GridlabError("Say which cell it is, with at = [x, y].")
            at = checked_pair("at", entry.pop("at"), -(10**9), 10**9)
            s = grid.index(at)
            if s in cells:
                raise GridlabError(f"{show_cell(at)} is given twice. Merge the two tables.")
            cells[s] = cell_from_table(entry)
    return cells


def cell_from_table(entry: object) -> Cell:
    if not isinstance(entry, dict):
        raise GridlabError(
            f"Describe a cell like {{ reward = 5, terminal = true }}, not as {entry!r:.40}."
        )
    for key in entry:
        if key in _KEYS and key not in CELL_KEYS:
            raise GridlabError(f"{key} belongs to the world. Move it above the first table.")
        if key not in CELL_KEYS:
            raise unknown("key of a cell:", key, CELL_KEYS)
    return Cell(**entry)
