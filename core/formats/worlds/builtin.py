"""The worlds and tables that ship with Gridlab."""

from collections.abc import Callable
from functools import cache

from gridlab.core.formats.tables.reading import read_table
from gridlab.core.formats.worlds.toml_reader import read_toml
from gridlab.core.mdp.table import Table
from gridlab.core.support.assets import ASSETS
from gridlab.core.world.world import World


@cache
def builtin_names() -> tuple[str, ...]:
    """In the order in which they are offered. Each is a file in `assets/worlds`."""
    return tuple((ASSETS / "worlds" / "order.txt").read_text("utf-8").split())


@cache
def builtin_world(name: str) -> World:
    return read_toml((ASSETS / "worlds" / f"{name}.toml").read_text("utf-8"), name)


def racing_car() -> Table:
    text = (ASSETS / "tables" / "racing-car.csv").read_text("utf-8")
    return read_table(text, "Racing car").replace(
        description="Fast pays double, but overheats a warm engine. Go fast only when it is cool."
    )


def gambler(heads: float = 0.4, goal: int = 100) -> Table:
    """Example 4.3 of Sutton and Barto. A state is the capital, and an action the stake."""
    rows = [
        (capital, stake - 1, after, chance, after == goal)
        for capital in range(1, goal)
        for stake in range(1, min(capital, goal - capital) + 1)
        for after, chance in ((capital + stake, heads), (capital - stake, 1 - heads))
    ]
    return Table.from_outcomes(
        range(goal + 1),
        range(1, goal // 2 + 1),
        *zip(*rows, strict=True),
        name="Gambler",
        description="A utility is the chance of reaching 100. Against the odds, bold play is best.",
        discount=1,
        starts=range(1, goal),
    )


BUILTIN_TABLES: dict[str, Callable[[], Table]] = {"racing-car": racing_car, "gambler": gambler}
