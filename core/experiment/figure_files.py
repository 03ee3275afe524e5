"""The course's figures, each from a small file. It is only data: nothing in it is ever run."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from gridlab.core.api import MAX_STEPS
from gridlab.core.experiment.charts import checked_axis, framed
from gridlab.core.experiment.comparison import Comparison
from gridlab.core.experiment.design import SEEDS, Design, design
from gridlab.core.experiment.measures import find_measure
from gridlab.core.formats.worlds.files import BUILTIN_NAMES, grid_only, load
from gridlab.core.formats.worlds.toml_reader import decode_toml, world_from_table
from gridlab.core.formats.worlds.toml_writer import world_text
from gridlab.core.mdp.problem import Problem
from gridlab.core.registry import LEARNERS, PLANNERS, find_method
from gridlab.core.series.chart import Chart
from gridlab.core.series.picks import Pick, checked_picks
from gridlab.core.series.replay import NO_SWEEPS, has_sweeps
from gridlab.core.support.assets import ASSETS
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.files import MEGABYTE, PathLike, located, read_text
from gridlab.core.support.numbers import checked_integer, checked_number, parse_number, parse_whole
from gridlab.core.support.settings import Settings

T = TypeVar("T")

FORMAT = 1
MAX_TEXT = 400
"""What fits over a picture."""
MAX_VARIATIONS = 8
"""As many as a plot has colours."""
RULES = ("discount", "noise", "living_reward", "bump_reward")

_FOLDER = ASSETS / "figures"
_COUNTS = ("seeds", "episodes", "steps", "early")
_SHARED_KEYS = ("format", "title", "book", "see", "world", "rules", "methods", "settings")
_LEARNING_KEYS = (*_COUNTS, "measure", "against", "y_range", "change", "variations")
_PLANNING_KEYS = ("cells", "strip")
_KINDS: dict[type, str] = {str: "text in quotes", list: "a list in brackets", dict: "a table"}


@dataclass(frozen=True, eq=False)
class CourseFigure:
    """A comparison of learners, or the sweeps of one planner."""

    source: PathLike
    """Its built-in name, or its file."""
    text: str = field(repr=False)
    table: Mapping[str, Any] = field(repr=False)
    title: str
    book: str
    see: str
    world: Problem = field(repr=False)
    world_source: PathLike | None
    methods: Mapping[str, Settings]
    """Each with the settings that are for it alone."""
    settings: Settings
    change: tuple[int, Problem] | None = None
    measure: str = "return"
    against: str | None = None
    early: int | None = None
    y_range: tuple[float, float] | None = None
    variations: tuple[Problem, ...] = ()
    """Worlds to run on in place of `world`."""
    cells: tuple[Pick, ...] = ()
    strip: tuple[Any, ...] = ()

    @property
    def planner(self) -> str | None:
        return next((name for name in self.methods if name in PLANNERS), None)

    @property
    def heading(self) -> str:
        return f"{self.title} (after {self.book})" if self.book else self.title

    @property
    def caption(self) -> str:
        return f"{self.heading}\n{self.see}"

    def design(self) -> Design:
        seeds, get = self.table.get("seeds", SEEDS), self.table.get
        lengths = get("episodes"), self.settings, get("steps")
        worlds = self.variations or self.world
        return design(worlds, list(self.methods.items()), seeds, *lengths, self.change)

    def chart(self, comparison: Comparison) -> Chart:
        return framed(comparison.chart(self.measure, self.against, self.early), self.y_range)

    def edited(self, typed: Mapping[str, str]) -> CourseFigure:
        """With keys, rules or settings as a user typed them. Nothing typed leaves one out."""
        table = {**self.table, "rules": dict(self.table.get("rules", {}))}
        settings = table["settings"] = dict(self.table.get("settings", {}))
        for name, text in typed.items():
            part, value = settings, _typed_value(name, text)
            if name in RULES:
                part = table["rules"]
            elif name in (*_LEARNING_KEYS, *_PLANNING_KEYS, "methods", "world"):
                part = table
                table.pop({"steps": "episodes", "episodes": "steps"}.get(name, ""), None)
            else:  # it overrules what single methods were given
                for method, own in self.methods.items():
                    settings[method] = {k: v for k, v in own.items() if k not in typed}
            part.pop(name, None)
            part |= {name: value} if text.strip() else {}
        return _figure(self.source, self.text, table)


def _typed_value(name: str, text: str) -> object:
    words = re.findall(r"[^\s,;()\[\]]+", text)
    with located(name):
        if name == "y_range":
            return [parse_number(word) for word in words]
        if name in (*RULES, *_COUNTS) and words:
            return parse_number(text) if name in RULES else parse_whole(text)
        if name == "cells":
            if len(words) % 2:
                raise GridlabError("List cells like (1,1) (4,3).")
            return [
                [parse_whole(word) for word in words[n : n + 2]] for n in range(0, len(words), 2)
            ]
    return words if name in ("strip", "methods") else text.strip()


@cache
def figure_names() -> tuple[str, ...]:
    """In the order of the course."""
    return tuple((_FOLDER / "order.txt").read_text("utf-8").split())


def load_figure(source: PathLike) -> CourseFigure:
    """From a built-in name or a file. A file that has such a name is opened as `./cliff`."""
    path = _FOLDER / f"{source}.toml" if source in figure_names() else Path(source)
    if path.name == source and not path.suffix and not path.exists():
        raise unknown("figure or file", source, figure_names())
    with located(source):
        text = read_text(path, MEGABYTE)
        return _figure(source, text, decode_toml(text))


def _figure(source: PathLike, text: str, table: dict[str, Any]) -> CourseFigure:
    if "methods" not in table:
        raise GridlabError('This is not a figure: it has no line like methods = ["sarsa"].')
    if table.get("format", FORMAT) != FORMAT:
        raise GridlabError(
            f"This Gridlab reads figures of format {FORMAT}. Update it to open this."
        )
    names = [find_method(str(name)).name for name in _get(table, "methods", list)]
    plans = any(name in PLANNERS for name in names)
    keys = (*_SHARED_KEYS, *(_PLANNING_KEYS if plans else _LEARNING_KEYS))
    for key in table.keys() - set(keys):
        raise unknown(f"key of a figure of {'a planner' if plans else 'learners'}:", key, keys)
    title, book, see = (_words(table, key) for key in ("title", "book", "see"))
    title = title or Path(source).stem
    world, world_source = _world(table, Path(source).parent, title)
    rules, settings = _get(table, "rules", dict, {}), dict(_get(table, "settings", dict, {}))
    with located("[settings]"):
        methods = {name: _get(settings, name, dict, {}) for name in names}
    shared = {k: v for k, v in settings.items() if k not in names and k not in LEARNERS}
    with located("[rules]"):
        changed = world.replace(**rules)
    figure = CourseFigure(
        source, text, table, title, book, see, changed, world_source, methods, shared
    )
    return _of_a_planner(figure) if plans else _of_learners(figure, world)


def _of_a_planner(figure: CourseFigure) -> CourseFigure:
    (name, own), *others = figure.methods.items()
    if others or ("cells" in figure.table) == ("strip" in figure.table):
        raise GridlabError("A planner's figure has one method, and either cells or a strip.")
    if not has_sweeps(name):
        raise GridlabError(NO_SWEEPS)
    settings = {**figure.settings, **own}
    PLANNERS[name].checked(settings, figure.world.rules)
    with located("cells"):
        cells = tuple(checked_picks(figure.world, _get(figure.table, "cells", list, [])))
    strip = tuple(_get(figure.table, "strip", list, []))
    return replace(figure, settings=settings, cells=cells, strip=strip)


def _of_learners(figure: CourseFigure, before_rules: Problem) -> CourseFigure:
    table, measure = figure.table, _get(figure.table, "measure", str, "return")
    find_measure(measure)

    def varied(keys: object) -> Problem:
        """The figure's world with some of its keys, such as the map, given anew."""
        if not isinstance(keys, dict):
            raise GridlabError(f"This must be a table of a world's keys, not {keys!r:.40}.")
        drawn = table["world"]
        if not isinstance(drawn, dict):
            drawn = decode_toml(world_text(grid_only(before_rules)))
        legend = {"legend": drawn.get("legend", {}) | _get(keys, "legend", dict, {})}
        world = world_from_table(drawn | keys | legend, before_rules.name)
        return world.replace(**table.get("rules", {}))

    if "change" in table:
        with located("[change]"):
            keys = dict(_get(table, "change", dict))
            step = checked_integer("step", keys.pop("step", None), 1, MAX_STEPS)
            figure = replace(figure, change=(step, varied(keys)))
    with located("[[variations]]"):
        variations = _get(table, "variations", list, [])
        checked_integer("Their number", len(variations), 0, MAX_VARIATIONS)
        figure = replace(figure, variations=tuple(map(varied, variations)))
    ends = [checked_number("y_range", y, -1e30, 1e30) for y in _get(table, "y_range", list, [])]
    if ends and (len(ends) != 2 or ends[0] >= ends[1]):
        raise GridlabError("y_range is a lower and a higher number, like [-100, 0].")
    plan, against, early = figure.design(), table.get("against"), table.get("early")
    return replace(
        figure,
        measure=measure,
        y_range=(ends[0], ends[1]) if ends else None,
        against=None if against is None else checked_axis(plan, against).name,
        early=None if early is None else checked_integer("early", early, 1, MAX_STEPS),
    )


def _world(table: Mapping[str, Any], folder: Path, name: str) -> tuple[Problem, PathLike | None]:
    if isinstance(table.get("world"), dict):
        with located("[world]"):
            return world_from_table(table["world"], name), None
    named = _get(table, "world", str)
    source = named if named in BUILTIN_NAMES or "." not in named else folder / named
    return load(source), source


def _get(table: Mapping[str, Any], key: str, kind: type[T], default: T | None = None) -> T:
    value = table.get(key, default)
    if not isinstance(value, kind):
        found = "is missing" if value is None else f"is {value!r:.40}"
        raise GridlabError(f"{key} must be {_KINDS[kind]}, and {found}.")
    return value


def _words(table: Mapping[str, Any], key: str) -> str:
    text = " ".join(_get(table, key, str, "").split())
    if len(text) > MAX_TEXT:
        raise GridlabError(f"{key} has {len(text):,} characters. Shorten it to {MAX_TEXT}.")
    return text
