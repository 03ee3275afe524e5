"""The lessons in `assets/lessons`. Each step sets the window up in full, and says what to try."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from gridlab.core.formats.worlds.files import load
from gridlab.core.support.assets import ASSETS
from gridlab.core.world.world import World


@dataclass(frozen=True)
class Step:
    text: str
    world: str = "4x3"
    rules: dict[str, Any] = field(default_factory=dict)
    method: str = "auto"
    settings: dict[str, Any] = field(default_factory=dict)
    lab: str = ""
    typed: str = ""
    """What goes into the lab's field."""
    overlay: str = "utilities"
    speed: float = 2.5
    select: list[int] | None = None
    error_plot: bool = False

    def make_world(self) -> World:
        return load(self.world).replace(**self.rules)


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]


@cache
def lessons() -> tuple[Lesson, ...]:
    """In the order of their file names."""
    files = sorted((ASSETS / "lessons").glob("*.toml"))
    tables = (tomllib.loads(file.read_text("utf-8")) for file in files)
    return tuple(Lesson(t["title"], tuple(Step(**step) for step in t["step"])) for t in tables)
