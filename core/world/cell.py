"""One cell of a world, and the directions of a move."""

from dataclasses import dataclass, fields
from typing import Any, TypeAlias

from gridlab.core.mdp.spelling import ARROW_OF
from gridlab.core.mdp.tables import MAX_REWARD as MAX_REWARD
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import checked_integer, checked_number

MAX_SIDE = 2048
MAX_WIND = 100
MAX_GUSTS = 8
KEY_COLOURS = ("red", "green", "blue", "yellow")

XY: TypeAlias = tuple[int, int]
"""A cell as people see it: (1, 1) is at the bottom left."""

UP, RIGHT, DOWN, LEFT, STAY, UP_RIGHT, DOWN_RIGHT, DOWN_LEFT, UP_LEFT = range(9)
"""The directions in which the robot can mean to go, or really go."""
ACTIONS = ("up", "right", "down", "left")
"""Those of a world that names none. They are also the sides of a cell."""
DIRECTION_NAMES = (*ACTIONS, "stay", "up-right", "down-right", "down-left", "up-left")
KING_ACTIONS = (*ACTIONS, *DIRECTION_NAMES[UP_RIGHT:])
DIRECTION_ARROWS = "".join(ARROW_OF[name] for name in DIRECTION_NAMES)
ARROWS = DIRECTION_ARROWS[:STAY]
DX = (0, 1, 0, -1, 0, 1, 1, -1, -1)
DY = (1, 0, -1, 0, 0, 1, -1, -1, 1)

FLOOR, START, PORTAL, TERMINAL, CLIFF, WALL = range(6)
"""Kinds of cell. The robot chooses an action below TERMINAL, and can stand below CLIFF."""
_ITEMS = ("coin", "key", "door", "ghost")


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
    wind: Any = (0, 0)
    """A push (dx, dy), or several, of which one is drawn at each step. `gusts` lists them."""
    barred: tuple[str, ...] = ()
    """The sides through which nothing leaves."""
    coin: float | None = None
    """Paid once in an episode."""
    key: str | None = None
    door: str | None = None
    ghost: float | None = None
    """A ghost begins here, and this is the reward for meeting it."""

    def __post_init__(self) -> None:
        flags = {key: getattr(self, key) for key in ("wall", "terminal", "cliff", "start")}
        for key, flag in flags.items():
            if not isinstance(flag, bool):
                raise GridlabError(f"{key} must be true or false, not {flag!r:.40}.")
        kinds = [key for key, flag in flags.items() if flag]
        kinds += [key for key in ("portal", *_ITEMS) if getattr(self, key) is not None]
        if len(kinds) > 1:
            raise GridlabError(f"A cell cannot be both {kinds[0]} and {kinds[1]}. Keep one.")
        if self.portal is not None:
            self._keep("portal", checked_pair("portal", self.portal, 1, MAX_SIDE))
        for key in ("reward", "coin", "ghost"):
            if (reward := getattr(self, key)) is not None:
                self._keep(key, checked_number(key, reward, -MAX_REWARD, MAX_REWARD))
        for colour in (self.key, self.door):
            if colour is not None and colour not in KEY_COLOURS:
                raise unknown("colour", colour, KEY_COLOURS)
        if self.barred != ():
            self._keep("barred", _checked_sides(self.barred))
        if self.noise is not None:
            self._keep("noise", checked_number("noise", self.noise, 0, 1))
        self._keep("wind", _checked_wind(self.wind))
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
    def gusts(self) -> tuple[tuple[int, int], ...]:
        return self.wind if isinstance(self.wind[0], tuple) else (self.wind,)

    @property
    def has_item(self) -> bool:
        """Whether a coin, key, door or ghost is here. Its `kind` is then FLOOR."""
        return (self.coin, self.key, self.door, self.ghost) != (None, None, None, None)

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


def _checked_sides(sides: object) -> tuple[str, ...]:
    sides = [sides] if isinstance(sides, str) else sides
    if not isinstance(sides, list | tuple | set | frozenset):
        raise GridlabError(f'barred lists sides, like ["up", "left"], not {sides!r:.40}.')
    for side in sides:
        if side not in ACTIONS:
            raise unknown("side", side, ACTIONS)
    return tuple(side for side in ACTIONS if side in sides)


def _checked_wind(wind: Any) -> object:
    if not (isinstance(wind, list | tuple) and wind and isinstance(wind[0], list | tuple)):
        return checked_pair("wind", wind, -MAX_WIND, MAX_WIND)
    if len(wind) > MAX_GUSTS:
        raise GridlabError(f"wind can list up to {MAX_GUSTS} pushes, not {len(wind):,}.")
    gusts = tuple(checked_pair("wind", push, -MAX_WIND, MAX_WIND) for push in wind)
    return gusts if len(set(gusts)) > 1 else gusts[0]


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
