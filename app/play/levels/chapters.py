"""The levels that come with Gridlab, as `chapters.toml` orders them, and the stars earned."""

import re
import tomllib
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from gridlab.app.play.levels.level import STARS, Level
from gridlab.app.play.levels.reader import load_level
from gridlab.core.support.assets import ASSETS
from gridlab.core.support.errors import GridlabError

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


class SavedStars:
    """A text file with a line for each new best, such as `3 patience`.

    Lines are only ever added. So damage costs just the lines that it touches, and two windows
    cannot undo each other.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._best: dict[str, int] = {}
        with suppress(OSError):
            text = path.read_text("utf-8-sig", errors="replace")
            for stars, key in re.findall(rf"^([1-{STARS}]) (\S+) *$", text, re.M):
                self._best[key] = max(int(stars), self._best.get(key, 0))

    def stars(self, level: Level) -> int:
        return self._best.get(level.key, 0)

    def record(self, level: Level, stars: int) -> None:
        if stars <= self.stars(level):
            return
        self._best[level.key] = stars
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                # The break comes first, in case the last line was cut short.
                file.write(f"\n{stars} {level.key}")
        except OSError as error:
            raise GridlabError(
                f"Your stars will be gone when Gridlab closes, as {self._path} cannot be written "
                f"({error.strerror})."
            ) from None
