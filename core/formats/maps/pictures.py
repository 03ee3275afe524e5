"""Splitting a picture into cells, whose signs are the names of colours."""

import io
import re

import numpy as np
from numpy.typing import NDArray

from gridlab.core.formats.maps.grid import SignGrid
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import check_size

MAX_PIXELS = 4096 * 4096

_FORMATS = ("PNG", "GIF", "BMP", "JPEG", "PPM")
_SIGNATURE = re.compile(
    rb"\x89PNG|GIF8[79]a|BM....\0\0|\xff\xd8\xff|P[1-6]\s+(#|\d+\s+\d+\s)", re.S
)
_COLOURS = ("dark", "blue", "green", "cyan", "red", "magenta", "yellow", "light", "grey")
"""The first eight by which of red, green and blue are bright."""
_LIGHT, _GREY = _COLOURS.index("light"), _COLOURS.index("grey")
_TINT = 80
"""Channels that differ by less are a shade of grey: paper and ink are seldom pure."""


def is_picture(head: bytes) -> bool:
    return _SIGNATURE.match(head) is not None


def split_picture(data: bytes) -> SignGrid:
    """A pixel is a cell, unless the picture is made of equal squares: then each of those is."""
    pixels = _pixels(data)
    low, high = pixels.min(axis=2), pixels.max(axis=2)
    middle = low // 2 + high // 2
    bright = (pixels > middle[..., None]) @ np.array([4, 2, 1], np.uint8)
    tinted = high - low >= _TINT
    colours = np.where(tinted, bright, np.uint8(_LIGHT) * (middle > 127))
    centres = np.ix_(*_centres(colours))
    # Only now, since the blurred edge between two squares is grey too.
    grey = ~tinted[centres] & (np.abs(middle[centres] - 127.5) < 256 / 6)
    used, tiles = np.unique(np.where(grey, _GREY, colours[centres]), return_inverse=True)
    check_size(*grey.shape[::-1])
    return SignGrid(tuple(_COLOURS[n] for n in used), tiles.reshape(grey.shape).astype(np.int32))


def _pixels(data: bytes) -> NDArray[np.uint8]:
    from PIL import Image  # slow to import, and most worlds are text

    too_large = GridlabError("The picture has more than 4096×4096 pixels. Make it smaller.")
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            paper = Image.new("RGBA", image.size, "white")
            return np.asarray(Image.alpha_composite(paper, image.convert("RGBA")))[..., :3]
    except (GridlabError, Image.DecompressionBombError):
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise GridlabError("This picture is damaged. Save it again as PNG.") from None


def _centres(colours: NDArray[np.uint8]) -> list[NDArray[np.int64]]:
    """The middle rows and columns of the largest squares on whose sides all changes lie."""
    height, width = colours.shape
    edges = np.concatenate(
        [np.flatnonzero(np.diff(colours, axis=n).any(axis=1 - n)) + 1 for n in (0, 1)]
    )
    for columns in range(1, width // 2 + 1) if len(edges) else ():
        side = width / columns
        places = np.append(edges, height) / side
        # Enlarging by a fraction moves an edge by half a pixel. Small squares could fit by chance.
        if (side.is_integer() or side > 6) and np.abs(places - places.round()).max() * side < 0.51:
            return [np.arange(side / 2, length, side).astype(int) for length in (height, width)]
    return [np.arange(height), np.arange(width)]
