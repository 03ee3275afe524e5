"""What repeats a result: its world, method, settings and length."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.core.formats.notation import EVALUATION, arrow_rows
from gridlab.core.formats.shell import runnable_command
from gridlab.core.formats.worlds.builtin import builtin_names
from gridlab.core.formats.worlds.files import try_load, world_text
from gridlab.core.learners.machinery.options import EPISODES
from gridlab.core.mdp.results import Learned, Result
from gridlab.core.registry import METHODS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike
from gridlab.core.support.settings import Setting, Settings, option_name
from gridlab.core.world.edits import mark_cells, marks_between
from gridlab.core.world.legacy_policy import NAMED_POLICIES, as_arrows
from gridlab.core.world.world import RULES, World

# Together these stay within the 32,767 characters that one cell of a spreadsheet holds.
_WORLD_ROOM, _SETTING_ROOM = 20_000, 5_000
_GIVEN = "It learned from given episodes. Put them in a file, and pass that to --given."


def _version() -> str:
    from importlib.metadata import version  # slow to import, and the window opens without it

    return version("gridlab")


@dataclass(frozen=True, eq=False)
class Recipe:
    world: World
    source: PathLike | None = None
    """The built-in name or the file that the world came from, even if it has changed since."""
    method: str = "auto"
    settings: Settings = field(default_factory=dict)
    episodes: int | None = None
    steps: int | None = None
    options: tuple[str, ...] = ()
    """Further words of the command, such as `--given` and its file."""
    obstacle: str = ""
    """Why no command can repeat the run, such as "The world was edited midway."."""
    version: str = field(default_factory=_version)
    signs: Mapping[str, str] = field(default_factory=dict)
    """What the signs of the map in `source` were said to stand for."""

    @classmethod
    def of(cls, result: Result, source: PathLike | None = None) -> Recipe:
        """A learner's length is given in steps, which is exact wherever the run was stopped."""
        recipe = cls(result.world, source, result.method, result.settings)
        if not isinstance(result, Learned):
            return recipe
        obstacle = _GIVEN if result.given_steps else ""
        return replace(recipe, steps=result.steps - result.given_steps, obstacle=obstacle)

    def as_dict(self, roomy: bool = False) -> dict[str, Any]:
        """Plain data, fit for JSON. `command` is None where none can repeat the run.

        A large world's text, and a large policy, are there only for a `roomy` format.
        """
        world = self.world
        command = None
        with suppress(GridlabError):
            command = self.command()
        return {
            "version": self.version,
            "world": {
                "name": world.name,
                "source": self.source and os.fspath(self.source),
                "width": world.width,
                "height": world.height,
                **{rule: getattr(world, rule) for rule in RULES},
                "slip": world.slip._asdict(),
                "text": self._within(_WORLD_ROOM, roomy, partial(world_text, world)),
            },
            "method": self.method,
            "settings": self.plain_settings(roomy),
            "episodes": self.episodes,
            "steps": self.steps,
            "command": command,
        }

    def plain_settings(self, roomy: bool = False) -> dict[str, Any]:
        plain = dict(self.settings)
        for name, value in plain.items():
            if not is_plain(value):
                make = partial(_by_cell, self.world, name, value)
                plain[name] = self._within(_SETTING_ROOM, roomy, make) or "given cell by cell"
        return plain

    def _within(self, room: int, roomy: bool, make: Callable[[], object]) -> object:
        """What `make` gives, which takes a character a cell at least, if there is room for it."""
        if roomy:
            return make()
        fits = self.world.tiles.size < room and len(json.dumps(data := make())) <= room
        return data if fits else None

    def command(self) -> str:
        """A shell command that repeats the run exactly. Raises `GridlabError` if none can."""
        if self.obstacle:
            raise GridlabError(f"No command can repeat this run. {self.obstacle}")
        return runnable_command(["gridlab", *self._method_words(self.world_words), *self.options])

    @cached_property
    def world_words(self) -> tuple[str, ...]:
        """The arguments that name this world on the command line."""
        if self.source is None:
            for name in builtin_names():
                with suppress(GridlabError):
                    return _world_words(self.world, name, {})
            raise GridlabError("No command can name this world, since it has no file. Save it.")
        return _world_words(self.world, self.source, self.signs)

    def _method_words(self, world: tuple[str, ...]) -> list[str]:
        agent = "--agent" in self.options
        method = None if agent else METHODS.get(self.method)
        if not (method or agent):
            raise GridlabError(
                f"No command can repeat this run, since {self.method!r} is not a built-in method. "
                "Use gridlab learn with --agent and its file."
            )
        verb = "learn"
        if method and method.kind == "planner":
            verb = "evaluate" if self.method == EVALUATION else "solve"
        words = [verb, *world, *(["--method", self.method] if method else [])]
        for name, value in self._chosen(method.settings if method else EPISODES).items():
            if option_name(name) in self.options:
                continue
            if not is_plain(value):
                raise GridlabError(
                    f"No command can repeat this run, since its {name} setting was given cell by "
                    "cell. A policy can be exported as CSV, and the file passed to --policy."
                )
            if method or name in (setting.name for setting in EPISODES):
                words += [option_name(name), typed(value)]
            else:
                words += ["--set", f"{name}={typed(value)}"]
        for name, length in (("episodes", self.episodes), ("steps", self.steps)):
            words += [] if length is None else [option_name(name), str(length)]
        return words

    def _chosen(self, described: tuple[Setting, ...]) -> dict[str, Any]:
        """The settings that a command has to name: those not at their defaults, and the seed."""
        chosen = {name: value for name, value in self.settings.items() if value is not None}
        for setting in described:
            value = self.settings.get(setting.name, setting.default)
            if not is_plain(value) or value != setting.default:
                chosen[setting.name] = setting.show(value) if value is None else value
            elif setting.name not in ("seed", "policy"):
                chosen.pop(setting.name, None)
        # Left unnamed, the setting that another depends on would be set to suit it.
        for setting in described:
            if (
                setting.name in chosen
                and setting.only_with
                and setting.only_with[0] in self.settings
            ):
                name, needed = setting.only_with
                if self.settings[name] != needed:
                    chosen[name] = self.settings[name]
        return chosen


def file_word(path: PathLike) -> str:
    """A file's name in a form that cannot be taken for an option, or for a built-in name."""
    name = os.fspath(path)
    mistakable = name.startswith("-") or name in (*builtin_names(), *NAMED_POLICIES)
    return f"./{name}" if mistakable else name


def _world_words(world: World, source: PathLike, signs: Mapping[str, str]) -> tuple[str, ...]:
    """`source`, and the options that turn the world found there into `world`."""
    name = os.fspath(source)
    builtin = isinstance(source, str) and name in builtin_names()
    if not builtin and not Path(name).is_file():
        raise GridlabError(
            f"No command can name this world, since there is no file {name}. Save it."
        )
    saved = try_load(source, signs)
    if not isinstance(saved, World):
        raise GridlabError(f"No command can name this world, since {name} is unclear. Save it.")
    words = [name if builtin else file_word(name)]
    words += [word for sign, kind in signs.items() for word in ("--sign", f"{sign}={kind}")]
    for rule in RULES:
        if getattr(world, rule) != getattr(saved, rule):
            words += [option_name(rule), typed(getattr(world, rule))]
    saved = saved.replace(**{rule: getattr(world, rule) for rule in RULES})
    if saved.same_problem(world):
        return tuple(words)
    starts, goals = marks_between(saved, world)
    if not mark_cells(saved, starts, goals).same_problem(world):
        raise GridlabError(
            f"No command can name this world, since its cells differ from those of {name}. Save it."
        )
    for option, cells in (("--start", starts), ("--goal", goals)):
        words += [word for at in cells for word in (option, typed(at))]
    return tuple(words)


def _by_cell(world: World, name: str, value: Any) -> object:
    """A setting that has a value for each cell, as plain data."""
    if name == "policy":
        return arrow_rows(world, as_arrows(world, value))
    return np.nan_to_num(value).tolist()


def is_plain(value: object) -> bool:
    return value is None or isinstance(value, str | int | float)


def typed(value: object) -> str:
    """A value as an option takes it, with every digit."""
    if isinstance(value, tuple):
        return ",".join(map(typed, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
