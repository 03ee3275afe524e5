"""Splitting a picture into cells, whose signs are the names of colours."""

import io
import re

import numpy as np
from numpy.typing import NDArray

from gridlab.core.formats.maps.grid import SignGrid
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import check_size

MAX_PIXELS = 4096 * 4096

_FORMATS = ("PNG", "GIF", "BMP", "JPEG", "PPM", "WEBP", "TIFF")
_SIGNATURE = re.compile(
    rb"\x89PNG|GIF8[79]a|BM....\0\0|\xff\xd8\xff|P[1-6]\s+(#|\d+\s+\d+\s)|RIFF....WEBP|II\*\0|MM\0\*",
    re.S,
)
_COLOURS = ("dark", "blue", "green", "cyan", "red", "magenta", "yellow", "light", "grey")
"""The first eight by which of red, green and blue are bright."""
_LIGHT, _GREY = _COLOURS.index("light"), _COLOURS.index("grey")
_SMALL = 6
"""Squares of so few pixels could fit by chance."""
_FEW = 3
"""Fewer edges along one direction do not show how long a cell is in that direction."""
_TINT = 80
"""Channels that differ by less are a shade of grey: paper and ink are seldom pure."""


def is_picture(head: bytes) -> bool:
    return _SIGNATURE.match(head) is not None


def split_picture(data: bytes) -> SignGrid:
    """A pixel is a cell, unless the picture is made of equal blocks: then each of those is."""
    pixels = _pixels(data)
    if pixels.max() == 1:  # an array of 0 and 1, saved as it was
        pixels = pixels * np.uint8(255)
    low, high = pixels.min(axis=0), pixels.max(axis=0)
    middle = low // 2 + high // 2
    red, green, blue = (pixels > middle).view(np.uint8)
    tinted = high - low >= _TINT
    colours = np.where(tinted, 4 * red + 2 * green + blue, np.uint8(_LIGHT) * (middle > 127))
    # Not yet among the colours, since the blurred edge between two squares is grey too.
    greys = ~tinted & (middle > 85) & (middle < 171)
    centres = np.ix_(*_centres(colours, blurred=bool(greys.any())))
    grey = greys[centres]
    used, tiles = np.unique(np.where(grey, _GREY, colours[centres]), return_inverse=True)
    check_size(*grey.shape[::-1])
    return SignGrid(tuple(_COLOURS[n] for n in used), tiles.reshape(grey.shape).astype(np.int32))


def _pixels(data: bytes) -> NDArray[np.uint8]:
    """(3, height, width): red, green and blue."""
    from PIL import Image  # slow to import, and most worlds are text

    too_large = GridlabError("The picture has more than 4096×4096 pixels. Make it smaller.")
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            if not image.has_transparency_data:
                return np.array(image.convert("RGB").split())
            paper = Image.new("RGBA", image.size, "white")
            return np.array(Image.alpha_composite(paper, image.convert("RGBA")).split()[:3])
    except (GridlabError, Image.DecompressionBombError):
        raise too_large from None
    except (OSError, ValueError, SyntaxError):
        raise GridlabError("This picture is damaged. Save it again as PNG.") from None


def _centres(colours: NDArray[np.uint8], blurred: bool) -> list[NDArray[np.int64]]:
    """The middle rows and columns of the cells, but for any margin around a walled maze."""
    sides, box = _sides(colours, blurred), [slice(0, length) for length in colours.shape]
    if (inked := colours != _LIGHT).any():
        places = (np.flatnonzero(inked.any(axis=n)) for n in (1, 0))
        within = [slice(used[0], used[-1] + 1) for used in places]
        maze = colours[*within]
        walled = np.concatenate([maze[0], maze[-1], maze[:, 0], maze[:, -1]]) != _LIGHT
        if walled.mean() > 3 / 4:
            larger = _sides(maze, blurred)
            if min(larger) > max(1.5 * min(sides), _SMALL):
                sides, box = larger, within
    spans = zip(box, sides, strict=True)
    return [np.arange(span.start + side / 2, span.stop, side).astype(int) for span, side in spans]


def _sides(colours: NDArray[np.uint8], blurred: bool) -> tuple[float, float]:
    """A cell's height and width in pixels. They differ in a picture that was stretched."""
    height, width = colours.shape
    down, across = (np.flatnonzero(np.diff(colours, axis=n).any(axis=1 - n)) + 1 for n in (0, 1))
    if not len(down) + len(across):
        return 1, 1
    side = _side(np.concatenate([down, across, [height]]), width, blurred)
    tall = _side(np.append(down, height), height, blurred)
    wide = _side(np.append(across, width), width, blurred)
    varied = min(len(down), len(across)) >= _FEW
    return (tall, wide) if varied and min(tall, wide) > max(side, _SMALL) else (side, side)


def _side(edges: NDArray[np.int64], length: int, blurred: bool) -> float:
    """In pixels, the largest equal parts of the length on whose ends all the edges lie."""
    # Enlarging by a fraction moves an edge by half a pixel, and smoothing rounds the corners.
    for slack in (0.51, 2.01)[: 1 + blurred]:
        for parts in range(1, length // 2 + 1):
            side = length / parts
            places = edges / side
            fits = np.abs(places - places.round()).max() * side < slack
            if fits and (side > _SMALL * round(slack) or (side.is_integer() and slack < 1)):
                return float(side)
    return 1
