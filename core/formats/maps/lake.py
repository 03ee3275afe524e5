"""Gymnasium's FrozenLake maps as worlds."""

from collections.abc import Iterable

from gridlab.core.formats.maps.grid import SignGrid
from gridlab.core.formats.maps.kinds import cell_of
from gridlab.core.formats.worlds.builtin import builtin_world
from gridlab.core.formats.worlds.text_map import rows_of, tiles_of
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.world import RULES, World

LAKE_KINDS = {"F": "floor", "S": "start", "H": "terminal", "G": "goal"}


def is_lake(grid: SignGrid) -> bool:
    letters = {sign.upper() for sign in grid.signs}
    return letters <= LAKE_KINDS.keys() and not letters.isdisjoint("FH")


def with_lake_rules(world: World) -> World:
    lake = builtin_world("frozen-lake")
    return world.replace(**{rule: getattr(lake, rule) for rule in RULES})


def frozen_lake(desc: Iterable[object], is_slippery: bool = True) -> World:
    """The world for a `desc` such as `["SF", "HG"]`, or for an environment's `desc` array."""
    if not isinstance(desc, Iterable):
        raise GridlabError(f'A desc is rows of S, F, H and G like ["SF", "HG"], not {desc!r:.40}.')
    text = _text(desc) if isinstance(desc, str | bytes) else "\n".join(map(_text, desc))
    tiles = tiles_of(rows_of(text), LAKE_KINDS, "A lake has only S, F, H and G.")
    cells = tuple(cell_of(kind, sign, coded=False) for sign, kind in LAKE_KINDS.items())
    world = with_lake_rules(World(tiles, cells, "Frozen lake"))
    return world if is_slippery else world.replace(noise=0)


def _text(letters: object) -> str:
    if isinstance(letters, bytes):
        return letters.decode(errors="replace")
    if isinstance(letters, Iterable) and not isinstance(letters, str):
        return "".join(map(_text, letters))
    return str(letters)
