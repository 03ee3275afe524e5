"""The worlds that ship with Gridlab."""

from functools import cache

from gridlab.core.formats.worlds.toml_reader import read_toml
from gridlab.core.support.assets import ASSETS
from gridlab.core.world.world import World

_NAMES = (
    "4x3",
    "bridge",
    "near-and-far",
    "cliff",
    "windy",
    "frozen-lake",
    "frozen-lake-8x8",
    "dyna-maze",
    "four-rooms",
    "corners",
    "portals",
    "random-walk",
    "expedition",
)


def builtin_names() -> tuple[str, ...]:
    """In the order in which they are offered. Each is a file in `assets/worlds`."""
    return _NAMES


@cache
def builtin_world(name: str) -> World:
    return read_toml((ASSETS / "worlds" / f"{name}.toml").read_text("utf-8"), name)
