"""What repeats a result: its world, method, settings and length."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from gridlab.core.formats.notation import EVALUATION, action_words, arrow_cells
from gridlab.core.formats.worlds.files import BUILTIN_NAMES, problem_text, try_load
from gridlab.core.learners.machinery.options import EPISODES
from gridlab.core.mdp.initial import InitialValues
from gridlab.core.mdp.policy import checked_policy
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Learned, Result
from gridlab.core.registry import METHODS
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.files import PathLike
from gridlab.core.support.settings import Setting, Settings, option_name
from gridlab.core.support.shell import runnable_command
from gridlab.core.world.cell import DIRECTION_NAMES
from gridlab.core.world.edits import mark_cells, marks_between
from gridlab.core.world.world import World

# Together these stay within the 32,767 characters that one cell of a spreadsheet holds.
_WORLD_ROOM, _SETTING_ROOM = 20_000, 5_000
_MOST_OUTCOMES = 100_000
"""The text of a larger table would take longer to write than the result that it comes with."""
_GIVEN = "It learned from given episodes. Put them in a file, and pass that to --given."


def _version() -> str:
    from importlib.metadata import version  # slow to import, and the window opens without it

    return version("gridlab")


@dataclass(frozen=True, eq=False)
class Recipe:
    world: Problem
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
    arguments: tuple[str, ...] = ()
    """Those that named the world on a command line. They spare reading `source` again."""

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
        command = None
        with suppress(GridlabError):
            command = self.command()
        return {
            "version": self.version,
            "world": self.world_fields(roomy),
            "method": self.method,
            "settings": self.plain_settings(roomy),
            "episodes": self.episodes,
            "steps": self.steps,
            "command": command,
        }

    def world_fields(self, roomy: bool = False) -> dict[str, Any]:
        world, source = self.world, self.source and os.fspath(self.source)
        return {"name": world.name, "source": source, **_rules(world), "text": _text(world, roomy)}

    def plain_settings(self, roomy: bool = False) -> dict[str, Any]:
        plain = dict(self.settings)
        for name, value in plain.items():
            if not is_plain(value):
                make = partial(_by_cell, self.world, name, value)
                plain[name] = (
                    _within(_SETTING_ROOM, roomy, self.world.mdp.n_states, make)
                    or "given cell by cell"
                )
        return plain

    def command(self) -> str:
        """A shell command that repeats the run exactly. Raises `GridlabError` if none can."""
        if self.obstacle:
            raise GridlabError(f"No command can repeat this run. {self.obstacle}")
        return runnable_command(["gridlab", *self._method_words(self.world_words), *self.options])

    @cached_property
    def world_words(self) -> tuple[str, ...]:
        """The arguments that name this world on the command line."""
        if self.arguments or self.source is not None:
            return self.arguments or _world_words(self.world, self.source or "")
        for name in BUILTIN_NAMES:
            with suppress(GridlabError):
                return _world_words(self.world, name)
        raise GridlabError("No command can name this world, since it has no file. Save it.")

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
                    f"No command can repeat this run, since its {name} setting was given as a "
                    f"table. Export that as CSV, and pass the file to {option_name(name)}."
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
            if setting.name in chosen and setting.only_with and not setting.matters(self.settings):
                chosen[setting.only_with[0]] = self.settings[setting.only_with[0]]
        return chosen


def file_word(path: PathLike) -> str:
    """A file's name in a form that cannot be taken for an option, or for a built-in name."""
    name = os.fspath(path)
    words = *BUILTIN_NAMES, "best", "random", *DIRECTION_NAMES
    return f"./{name}" if name.startswith("-") or name in words else name


def _world_words(world: Problem, source: PathLike) -> tuple[str, ...]:
    """`source`, and the options that turn the world found there into `world`."""

    def refusal(why: str) -> GridlabError:
        return GridlabError(f"No command can name this world, since {why}. Save it.")

    name, builtin = os.fspath(source), source in BUILTIN_NAMES
    if not builtin and not Path(name).is_file():
        raise refusal(f"there is no file {name}")
    if isinstance(saved := try_load(source), GridlabError):
        raise refusal(f"{name} is unclear")
    words = [name if builtin else file_word(name)]
    if type(saved) is type(world):
        rules = {rule: getattr(world, rule) for rule in world.rules if rule != "starts"}
        for rule, value in rules.items():
            words += [option_name(rule), typed(value)] * (value != getattr(saved, rule))
        saved = saved.replace(**rules)
        if saved.same_problem(world):
            return tuple(words)
        marked, marks = _marked_like(saved, world)
        if marked.same_problem(world):
            return (*words, *(word for mark in marks for word in mark))
    raise refusal(f"its {world.layout.noun}s differ from those of {name}")


def _marked_like(saved: Problem, world: Problem) -> tuple[Problem, list[tuple[str, str]]]:
    """`saved` with the starts and goals of `world`, and the options that set them."""
    if isinstance(saved, World) and isinstance(world, World):
        starts, goals = marks_between(saved, world)
        marks = [("--start", typed(at)) for at in starts] + [("--goal", typed(at)) for at in goals]
        return mark_cells(saved, starts, goals), marks
    names = [world.layout.show(s) for s in world.mdp.starts]
    return saved.replace(starts=names), [("--start", name) for name in names]


def _within(room: int, roomy: bool, least: int, make: Callable[[], object]) -> object:
    """What `make` gives, which takes `least` characters or more, if there is room for it."""
    if roomy:
        return make()
    fits = least < room and len(json.dumps(data := make())) <= room
    return data if fits else None


def _rules(world: Problem) -> dict[str, Any]:
    if not isinstance(world, World):
        return {"states": world.layout.size, "discount": world.discount}
    rules = {rule: getattr(world, rule) for rule in world.rules}
    return {"width": world.width, "height": world.height, **rules, "slip": world.slip._asdict()}


def _text(world: Problem, roomy: bool) -> object:
    if isinstance(world, World):
        return _within(_WORLD_ROOM, roomy, world.layout.size, partial(problem_text, world))
    rows = len(world.mdp.chance)
    shortest = rows * len("s,a,t,1,0\n")
    roomy = roomy and rows <= _MOST_OUTCOMES
    return _within(_WORLD_ROOM, roomy, shortest, partial(problem_text, world))


def _by_cell(world: Problem, name: str, value: Any) -> object:
    """A setting that has a value for each state, as plain data."""
    if name == "policy":
        policy = checked_policy(world, value)
        if policy.chances is not None:
            return policy.chances.tolist()
        if not isinstance(world, World):
            return action_words(world, np.arange(len(policy.arrows)), policy.arrows)
        boards = policy.arrows.reshape(-1, *world.shape)
        return [" ".join(row) for board in boards for row in arrow_cells(world, board)]
    if isinstance(value, InitialValues):
        value = value.utilities if value.q is None else value.q
    return np.nan_to_num(value).tolist()


def is_plain(value: object) -> bool:
    return value is None or isinstance(value, str | int | float)


def typed(value: object) -> str:
    """A value as an option takes it, with every digit."""
    if isinstance(value, tuple):
        return ",".join(map(typed, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
