"""How a policy is spelt: as arrows on a map, and as words in a table."""

import re
from functools import lru_cache

import numpy as np

from gridlab.core.mdp.results import Result
from gridlab.core.support.arrays import Bytes
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.settings import Settings
from gridlab.core.world.legacy_policy import arrows_of
from gridlab.core.world.spelling import ACTION_NAMES, ACTION_SIGNS, ARROW_TEXTS, COMPASS_LETTERS
from gridlab.core.world.world import World

EVALUATION = "policy-evaluation"

KIND_NAMES = ("floor", "start", "portal", "terminal", "cliff", "wall")
KIND_SIGNS = "...*C#"
"""What stands in for an arrow, by kind of cell."""

_SPELLINGS = {
    word: 1 << a
    for word, a in (ACTION_NAMES | ACTION_SIGNS | {str(a): a for a in range(4)}).items()
    if word not in COMPASS_LETTERS  # in a cell of a map, S could be a start and W a wall
}
_NO_ACTION = ("", "-1", "−1", "-", "–", "none", "null", "nan", "na", "n/a", "exit", "*", "#")


@lru_cache(maxsize=1024)
def read_arrows(text: str) -> int:
    """The arrows of one cell, from `up`, `U`, `↑`, `0`, or several such as `up right`."""
    typed = re.sub(r"(?<=\d)[.,]0+$", "", text.strip().lower())
    if typed in _NO_ACTION:
        return 0
    words = re.findall(r"\w+|[^\s,;/|+]", typed)
    if not words or not _SPELLINGS.keys() >= set(words):
        raise GridlabError(
            f"{text!r:.40} is not an action. Write up, right, down or left (or 0, 1, 2 or 3), "
            "and nothing for a wall, cliff or terminal."
        )
    return sum({_SPELLINGS[word] for word in words})


def arrow_cells(world: World, arrows: Bytes) -> list[list[str]]:
    """Each cell's arrows, or the sign of its kind where it has none."""
    texts = np.array([*ARROW_TEXTS, *KIND_SIGNS], object)
    cells: list[list[str]] = texts[np.where(arrows, arrows, world.kinds + 16)].tolist()
    return cells


def arrow_rows(world: World, arrows: Bytes) -> list[str]:
    return [" ".join(row) for row in arrow_cells(world, arrows)]


def followed_arrows(result: Result) -> Bytes:
    """What a robot would do: the policy that was given, or else one of the best actions."""
    given = follows_policy(result.method, result.settings)
    return result.arrows if given else arrows_of(result.policy)


def follows_policy(method: str, settings: Settings) -> bool:
    """Whether a run keeps to its `policy` setting. Policy iteration only begins from it."""
    return "policy" in settings and not method.endswith("policy-iteration")


def one_line(text: str) -> str:
    """A user's text with nothing in it that could break a line or steer a terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in text)
