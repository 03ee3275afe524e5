"""The size of a picture in pixels."""

import re
from typing import TypeAlias

from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_integer

Size: TypeAlias = tuple[int, int]

LEAST_SIDE, LONGEST_SIDE, LONGEST_GIF_SIDE = 100, 8192, 1600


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
