"""The levels that come with Gridlab, in the order of `assets/levels/chapters.toml`."""

import tomllib
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from gridlab.app.play.levels.level import Level
from gridlab.app.play.levels.reader import load_level
from gridlab.core.support.assets import ASSETS

FOLDER = ASSETS / "levels"


class Chapter(NamedTuple):
    title: str
    about: str
    levels: tuple[Level, ...]


@cache
def chapters() -> tuple[Chapter, ...]:
    index = tomllib.loads((FOLDER / "chapters.toml").read_text("utf-8"))
    return tuple(
        Chapter(entry["title"], entry["about"], tuple(map(_built_in, entry["levels"])))
        for entry in index["chapter"]
    )


def all_levels() -> tuple[Level, ...]:
    return tuple(level for chapter in chapters() for level in chapter.levels)


def _built_in(name: str) -> Level:
    """Known by its name, so that its stars outlast a change of wording."""
    return replace(load_level(FOLDER / f"{name}.toml"), key=name)
