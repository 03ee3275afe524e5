"""One cell of a world, and the four actions."""

from dataclasses import dataclass, fields
from typing import TypeAlias

from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import checked_integer, checked_number

MAX_SIDE = 2048
MAX_REWARD = 1e12
MAX_WIND = 100

XY: TypeAlias = tuple[int, int]
"""A cell as people see it: (1, 1) is at the bottom left."""

UP, RIGHT, DOWN, LEFT, STAY = range(5)
"""The four actions, and the fifth way that a noisy move can go."""
ACTIONS = ("up", "right", "down", "left")
ARROWS = "↑→↓←"
DX = (0, 1, 0, -1, 0)
DY = (1, 0, -1, 0, 0)

FLOOR, START, PORTAL, TERMINAL, CLIFF, WALL = range(6)
"""Kinds of cell. The robot chooses an action below TERMINAL, and can stand below CLIFF."""


def show_cell(at: XY) -> str:
    return f"({at[0]},{at[1]})"


@dataclass(frozen=True, slots=True, kw_only=True, repr=False)
class Cell:
    """What is painted on a cell. The fields are the keys of a world file's legend."""

    wall: bool = False
    terminal: bool = False
    cliff: bool = False
    start: bool = False
    portal: XY | None = None
    reward: float | None = None
    """Paid on every visit, in place of the world's living reward."""
    noise: float | None = None
    """Replaces the world's noise for moves from this cell."""
    wind: tuple[int, int] = (0, 0)

    def __post_init__(self) -> None:
        flags = {key: getattr(self, key) for key in ("wall", "terminal", "cliff", "start")}
        for key, flag in flags.items():
            if not isinstance(flag, bool):
                raise GridlabError(f"{key} must be true or false, not {flag!r:.40}.")
        kinds = [key for key, flag in {**flags, "portal": self.portal is not None}.items() if flag]
        if len(kinds) > 1:
            raise GridlabError(f"A cell cannot be both {kinds[0]} and {kinds[1]}. Keep one.")
        if self.portal is not None:
            self._keep("portal", checked_pair("portal", self.portal, 1, MAX_SIDE))
        if self.reward is not None:
            self._keep("reward", checked_number("reward", self.reward, -MAX_REWARD, MAX_REWARD))
        if self.noise is not None:
            self._keep("noise", checked_number("noise", self.noise, 0, 1))
        self._keep("wind", checked_pair("wind", self.wind, -MAX_WIND, MAX_WIND))
        if self.wall and (self.reward, self.noise, self.wind) != (None, None, (0, 0)):
            raise GridlabError("A wall has no reward, noise or wind. Remove them, or the wall.")

    def __repr__(self) -> str:
        return f"Cell({', '.join(f'{key}={value!r}' for key, value in self.given().items())})"

    def given(self) -> dict[str, object]:
        """The fields in which this differs from plain floor."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {field.name: value for field, value in values if value != field.default}

    def _keep(self, key: str, value: object) -> None:
        object.__setattr__(self, key, value)

    @property
    def kind(self) -> int:
        if self.wall:
            return WALL
        if self.cliff:
            return CLIFF
        if self.terminal:
            return TERMINAL
        if self.portal:
            return PORTAL
        return START if self.start else FLOOR


def checked_pair(name: str, value: object, low: int, high: int) -> tuple[int, int]:
    """`value` as two whole numbers from `low` to `high`."""
    try:
        x, y = value  # type: ignore[misc]
    except (TypeError, ValueError):
        raise GridlabError(f"{name} must be two whole numbers [x, y], not {value!r:.40}.") from None
    return (
        checked_integer(f"The x of {name}", x, low, high),  # type: ignore[has-type]
        checked_integer(f"The y of {name}", y, low, high),  # type: ignore[has-type]
    )
