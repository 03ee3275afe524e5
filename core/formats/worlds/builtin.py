"""The worlds that ship with Gridlab."""

from functools import cache

from gridlab.core.formats.worlds.toml_reader import read_toml
from gridlab.core.support.assets import ASSETS
from gridlab.core.world.world import World


@cache
def builtin_names() -> tuple[str, ...]:
    """In the order in which they are offered. Each is a file in `assets/worlds`."""
    return tuple((ASSETS / "worlds" / "order.txt").read_text("utf-8").split())


@cache
def builtin_world(name: str) -> World:
    return read_toml((ASSETS / "worlds" / f"{name}.toml").read_text("utf-8"), name)
