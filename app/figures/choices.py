"""What a user can ask of a picture: its kind, format and size. Commands read this without Qt."""

import math
import re
from collections.abc import Iterable
from typing import TypeAlias

from gridlab.core.mdp.problem import Problem
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import checked_integer, parse_whole
from gridlab.core.world.world import World

Size: TypeAlias = tuple[int, int]

LEAST_SIDE, LONGEST_SIDE, LONGEST_GIF_SIDE = 100, 8192, 1600

FIGURE_FORMATS = {".png": "PNG picture", ".svg": "SVG drawing", ".pdf": "PDF drawing"}
CHART_FORMATS = {**FIGURE_FORMATS, ".csv": "CSV of the plotted data"}
ANIMATION_FORMATS = {".gif": "GIF animation"}


OVERLAYS = ("utilities", "q", "visits", "error", "world")
ANSWERS = {
    "all": "Everything",
    "arrows": "Arrows only",
    "numbers": "Numbers only",
    "empty": "An empty board",
}
GIFS = ("episode", "sweeps")

LEGIBLE_SIDE = 64
"""A board that is wider or taller has no room for arrows or numbers on a page."""
MOST_IN_A_STRIP = 12
"""More boards than this would be too small to read."""
_LAST_SWEEP = 10**9


def check_drawable(problem: Problem) -> None:
    if not isinstance(problem, World):
        raise GridlabError(
            "A table has no board to draw or animate. Plot its utilities or returns instead, "
            "or export its policy as CSV."
        )


def check_answers(show: str, shape: tuple[int, ...]) -> None:
    if show not in ANSWERS:
        raise unknown("choice of answers", show, ANSWERS)
    if show in ("arrows", "numbers") and max(shape) > LEGIBLE_SIDE:
        raise GridlabError(
            f"A board with more than {LEGIBLE_SIDE} cells a side has no room for its {show}. "
            "Draw it with its colours, or export the policy as a table."
        )


def check_overlay(overlay: str, method: str, learns: bool, has_q: bool) -> None:
    if overlay not in OVERLAYS:
        raise unknown("overlay", overlay, OVERLAYS)
    if overlay == "visits" and not learns:
        raise GridlabError("Only a learner visits cells. Run one for that board.")
    if overlay == "q" and not has_q:
        raise GridlabError(f"{method} has no Q-values to draw. Draw its utilities.")


def parse_strip(sweeps: str | Iterable[float | str]) -> tuple[float, ...]:
    """Numbers of sweeps in order, from a list or from text like `0, 1, 2, end`. The end is ∞."""
    if isinstance(sweeps, str):
        sweeps = re.findall(r"[^\s,;]+", sweeps)
    if not isinstance(sweeps, Iterable):
        raise GridlabError(f"List the sweeps, like [0, 1, 2, 'end'], in place of {sweeps!r:.40}.")
    found: set[float] = set()
    for sweep in sweeps:
        found.add(math.inf if str(sweep).lower() in ("end", "inf", "∞") else _number(sweep))
        if len(found) > MOST_IN_A_STRIP:
            raise GridlabError(f"A strip has room for {MOST_IN_A_STRIP} sweeps. List fewer.")
    if not found:
        raise GridlabError("List the sweeps to show, like 0,1,2,end.")
    return tuple(sorted(found))


def _number(sweep: float | str) -> int:
    try:
        number = parse_whole(sweep) if isinstance(sweep, str) else sweep
        return checked_integer("A sweep", number, 0, _LAST_SWEEP)
    except GridlabError:
        raise GridlabError(f"{sweep!r:.40} is not a sweep. List them like 0,1,2,end.") from None


def checked_size(size: Size, longest: int = LONGEST_SIDE) -> Size:
    return (
        checked_integer("The picture's width", size[0], LEAST_SIDE, longest),
        checked_integer("The picture's height", size[1], LEAST_SIDE, longest),
    )


def parse_size(text: str) -> Size:
    match = re.fullmatch(r"\s*(\d{1,9})\s*[x×X*,]\s*(\d{1,9})\s*", text)
    if not match:
        raise GridlabError(f"Write a size in pixels like 1600x1000, not {text!r:.40}.")
    return checked_size((int(match[1]), int(match[2])))


def scaled(width: float, height: float, longest: int) -> Size:
    """The same shape, with its longer side `longest`."""
    factor = longest / max(width, height)
    return max(LEAST_SIDE, round(width * factor)), max(LEAST_SIDE, round(height * factor))
