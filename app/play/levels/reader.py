"""Reading a level file. It is only data: nothing in it is ever run."""

import math
import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from gridlab.app.play.levels.level import STARS, Attempt, Level, Piece, Question, Robot, Star
from gridlab.app.play.levels.measures import measures_of
from gridlab.app.play.levels.sliders import methods_of, read_sliders
from gridlab.core.formats.episodes.given import parse_episodes
from gridlab.core.formats.worlds.toml_reader import cell_from_table, decode_toml, world_from_table
from gridlab.core.registry import find_method
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import MEGABYTE, PathLike, located, read_text
from gridlab.core.support.numbers import checked_integer, checked_number
from gridlab.core.world.cell import CLIFF, XY, checked_pair, show_cell
from gridlab.core.world.world import World

T = TypeVar("T")
TomlTable = dict[str, Any]

FORMAT = 1
# These limits keep a try to a few seconds, and a level to one screen.
MAX_STATES, MAX_MOVES, MAX_SWEEPS, MAX_SEEDS, MAX_STEPS = 50_000, 500, 1000, 100, 10**6
MAX_PIECES, MAX_TEXT = 6, 600
TWO_DECIMALS = 0.0051
"""An answer that is rounded to two decimals, either way, is this near."""

_TEXTS = ("title", "task", "hint", "why")
_KIND_NAMES: dict[type, str] = {str: "text in quotes", list: "a list", dict: "a table"}


def is_level(text: str) -> bool:
    """Whether it has a table that no world file has."""
    return re.search(r"^[ \t]*+\[++[ \t]*+(?:star|player|world)[ \t]*+\]", text, re.M) is not None


def load_level(path: PathLike) -> Level:
    with located(path):
        return read_level(read_text(path, MEGABYTE))


def read_level(text: str) -> Level:
    table = decode_toml(text)
    if table.get("format", FORMAT) != FORMAT and is_level(text):
        raise GridlabError(f"This Gridlab reads levels of format {FORMAT}. Update it to open this.")
    if "world" not in table:
        raise GridlabError("This is not a level: it has no [world] table.")
    _check_keys(table, ("format", *_TEXTS, "player", "robot", "star", "world"))
    title, task, hint, why = (_text(table, key) for key in _TEXTS)
    with located("[world]"):
        world = world_from_table(_get(table, "world", dict), title, text)
        if world.tiles.size * world.layout.situations.count > MAX_STATES:
            raise GridlabError(
                f"A level has {MAX_STATES:,} states at most, walls included. Make the map smaller, "
                "or remove a coin, key or ghost."
            )
    # Other wording is the same level, but other goals or another world are not.
    puzzle = repr([table.get(key) for key in ("player", "robot", "star", "world")])
    key = f"file-{zlib.crc32(puzzle.encode()):08x}"
    level = Level(key=key, title=title, task=task, hint=hint, why=why, world=world)
    with _table(table, "robot", ("method", "settings", "steps", "seeds", "given")) as robot:
        level = replace(level, robot=_robot(robot, world))
    with _table(table, "player", ("steers", "moves", "sliders", "pieces", "sites")) as player:
        level = _with_player(level, player)
    stars = _get(table, "star", list, [])
    if len(stars) != STARS:
        raise GridlabError(f"A level has {STARS} [[star]] tables, and this one has {len(stars)}.")
    for number, star in enumerate(stars, 1):
        with located(f"[[star]] number {number}"):
            level = replace(level, stars=(*level.stars, _star(star, level)))
    _check_whole(level)
    return level


def _robot(table: TomlTable, world: World) -> Robot:
    robot = Robot(
        find_method(_get(table, "method", str, Robot.method)).name,
        _get(table, "settings", dict, {}),
        checked_integer("steps", table.get("steps", Robot.steps), 0, MAX_STEPS),
        checked_integer("seeds", table.get("seeds", Robot.seeds), 1, MAX_SEEDS),
        _given(table, world),
    )
    if "seed" in robot.settings:
        raise GridlabError("The seeds are fixed. Say how many to use, as in seeds = 10.")
    return robot


def _with_player(level: Level, table: TomlTable) -> Level:
    steers = table.get("steers", "")
    if steers and steers not in ("drive", "plan", "paint"):
        raise unknown("way to steer", steers, ("drive", "plan", "paint"))
    pieces = _get(table, "pieces", list, [])
    if len(pieces) > MAX_PIECES:
        raise GridlabError(f"A level has {MAX_PIECES} kinds of piece at most.")
    level = replace(
        level,
        steers=steers,
        moves=checked_integer("moves", table.get("moves", MAX_MOVES), 1, MAX_MOVES),
        sliders=read_sliders(_get(table, "sliders", dict, {}), level),
        pieces=tuple(_piece(piece, level.world) for piece in pieces),
        sites=_cells(table, "sites", level.world),
    )
    if steers and (level.sliders or level.pieces or level.robot != Robot()):
        raise GridlabError("A player who steers has no sliders, pieces or [robot]. Keep one.")
    return level


def _piece(table: object, world: World) -> Piece:
    with located("pieces"):
        given = _check_keys(table, ("name", "cell", "most"))
        cell = cell_from_table(_get(given, "cell", dict))
        if cell.portal:
            _cell(cell.portal, "portal", world)
        most = checked_integer("most", given.get("most", 1), 1, MAX_STATES)
        return Piece(_text(given, "name"), cell, most)


def _star(entry: object, level: Level) -> Star:
    if isinstance(entry, dict) and "ask" in entry:
        return _question(entry, level)
    table = _check_keys(entry, ("text", "measure", "at_least", "at_most", "cells", "ask"))
    measure = _get(table, "measure", str)
    if measure not in measures_of(level):
        raise unknown("measure for this level:", measure, measures_of(level))
    bounds = {
        key: checked_number(key, table[key], -math.inf, math.inf)
        for key in ("at_least", "at_most")
        if key in table
    }
    cells = _cells(table, "cells", level.world)
    star = Star(_text(table, "text"), measure, cells=cells, question=None, **bounds)
    if not bounds or star.at_least > star.at_most:
        raise GridlabError("Give at_least, at_most, or both with room between them.")
    if measure == "ends" and not (star.at_least <= 1 and star.at_most >= 0):
        raise GridlabError("A chance is from 0 to 1. Write 90% as 0.9.")
    if (cells and measure not in ("ends", "visits")) or (measure == "visits" and not cells):
        raise GridlabError("visits needs cells, ends may have them, and other measures have none.")
    for at in cells:
        if measure == "ends" and not level.world[at].terminal:
            raise GridlabError(f"No episode ends at {show_cell(at)}, which is not a terminal.")
    return star


def _question(entry: TomlTable, level: Level) -> Star:
    table, world = _check_keys(entry, ("text", "ask", "action", "sweep", "given")), level.world
    at = _cell(table["ask"], "ask", world)
    if world[at].kind >= CLIFF:
        raise GridlabError(f"{show_cell(at)} has no utility, as the robot never stands there.")
    action = table.get("action")
    if action is not None and action not in world.actions:
        raise unknown("action", action, world.actions)
    if action is not None and world[at].terminal:
        raise GridlabError(f"There is no action to choose at {show_cell(at)}, which is a terminal.")
    needed, other = ("given", "sweep") if level.learns else ("sweep", "given")
    if other in table or not (needed in table or level.robot.given):
        raise GridlabError(f"A question about {level.robot.method} takes {needed}, not {other}.")
    if not level.learns and "sweeps" not in find_method(level.robot.method).checked({}):
        raise GridlabError('Name a method that sweeps, as in [robot] method = "value-iteration".')
    question = Question(
        at,
        None if action is None else world.actions.index(action),
        checked_integer("sweep", table.get("sweep", 1), 1, MAX_SWEEPS),
        _given(table, world),
    )
    return Star(_text(table, "text"), "answer", at_most=TWO_DECIMALS, question=question)


def _check_whole(level: Level) -> None:
    questions = sum(star.question is not None for star in level.stars)
    changes = bool(level.steers or level.sliders or level.pieces)
    if questions not in (0, STARS) or bool(questions) == changes:
        raise GridlabError(
            "Either give [player] something to change (steers, sliders or pieces), or make every "
            "[[star]] a question, with ask."
        )
    with located("[robot]"):
        if level.learns and not questions and not level.robot.steps:
            raise GridlabError("Give the learner a budget, as in steps = 5000.")
        for method in methods_of(level):
            method.checked(level.robot_of(Attempt()).settings)


@contextmanager
def _table(parent: TomlTable, name: str, keys: Collection[str]) -> Iterator[TomlTable]:
    with located(f"[{name}]"):
        yield _check_keys(parent.get(name, {}), keys)


def _check_keys(table: object, keys: Collection[str]) -> TomlTable:
    if not isinstance(table, dict):
        raise GridlabError(f"This must be a table of {', '.join(keys)}, not {table!r:.40}.")
    for key in table:
        if key not in keys:
            raise unknown("key", key, keys)
    return table


def _get(table: TomlTable, key: str, kind: type[T], default: T | None = None) -> T:
    value = table.get(key, default)
    if value is None:
        raise GridlabError(f"{key} is missing. It is {_KIND_NAMES[kind]}.")
    if not isinstance(value, kind):
        raise GridlabError(f"{key} must be {_KIND_NAMES[kind]}, not {value!r:.40}.")
    return value


def _text(table: TomlTable, key: str) -> str:
    text = " ".join(_get(table, key, str).split())
    if not 0 < len(text) <= MAX_TEXT:
        raise GridlabError(f"{key} must have from 1 to {MAX_TEXT} characters, not {len(text):,}.")
    return text


def _given(table: TomlTable, world: World) -> str:
    text = "\n".join(line.strip() for line in _get(table, "given", str, "").strip().splitlines())
    if text:
        with located("given"):
            parse_episodes(text, world)
    return text


def _cells(table: TomlTable, key: str, world: World) -> tuple[XY, ...]:
    return tuple(
        dict.fromkeys(_cell(at, f"each of {key}", world) for at in _get(table, key, list, []))
    )


def _cell(value: object, name: str, world: World) -> XY:
    return world.xy(world.index(checked_pair(name, value, -(10**9), 10**9)))
