"""The `.map` files of the Moving AI pathfinding benchmarks."""

import re

from gridlab.core.formats.maps.grid import rows_of, tiles_of
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import Cell
from gridlab.core.world.world import World, check_size

_HEADER = re.compile(r"(?:\s*+(?:type|height|width)[ \t]+[\w-]+)++(\s+map\b)?", re.IGNORECASE)

# S is swamp and G is ground: these maps have no start and no goal.
_FLOORS, _WALLS = ".GS", "@OTW"


def is_moving_ai(text: str) -> bool:
    return _HEADER.match(text) is not None


def read_moving_ai(text: str, name: str) -> World:
    """Discount 1, since at 0.95 nothing beyond a few hundred steps can be told apart."""
    header = _HEADER.match(text)
    sides = dict(re.findall(r"(height|width)\s+(\d{1,9})\b", header[0].lower() if header else ""))
    if not header or not header[1] or len(sides) < 2:
        raise GridlabError(
            "The header of this Moving AI map is incomplete. It needs the four lines "
            "'type octile', 'height H', 'width W' and 'map'."
        )
    width, height = check_size(int(sides["width"]), int(sides["height"]))
    rows = rows_of(text[header.end() :], header[0].count("\n") + 1)
    remedy = f"A Moving AI map has {' '.join(_FLOORS)} for floor and {' '.join(_WALLS)} for walls."
    tiles = tiles_of(rows, _FLOORS + _WALLS, remedy)
    if tiles.shape != (height, width):
        raise GridlabError(
            f"The header says {width}×{height}, but the map is {tiles.shape[1]}×{tiles.shape[0]}. "
            "If the file was not cut short, correct the header."
        )
    walls = (tiles >= len(_FLOORS)).astype(tiles.dtype)
    return World(walls, (Cell(), Cell(wall=True)), name, discount=1.0)
