"""A world: a rectangle of cells and the rules that hold in it. Edits return new worlds."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import Mdp
from gridlab.core.support.arrays import Bytes, Ints, Mask
from gridlab.core.support.display import view
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.support.numbers import checked_integer, checked_number
from gridlab.core.support.printing import printable
from gridlab.core.world.cell import (
    ACTIONS,
    DIRECTION_NAMES,
    KING_ACTIONS,
    MAX_REWARD,
    MAX_SIDE,
    XY,
    Cell,
    show_cell,
)
from gridlab.core.world.layout import GridLayout
from gridlab.core.world.terrain import Dynamics

TIMINGS = ("state", "entry")
RULES = ("discount", "noise", "slip", "living_reward", "bump_reward", "reward_timing", "actions")


class Slip(NamedTuple):
    """Weights that share the noise among the four ways a move can go wrong."""

    left: float = 1.0
    right: float = 1.0
    back: float = 0.0
    stay: float = 0.0


@dataclass(frozen=True, eq=False, repr=False)
class World(Problem):
    """`tiles` holds, top row first, an index into `palette` for every cell.

    The engine names a cell by its place `s` in the flattened `tiles`, and people name it (x, y).
    """

    tiles: NDArray[np.int32]
    palette: tuple[Cell, ...]
    name: str = "Untitled"
    description: str = ""
    discount: float = 0.95
    noise: float = 0.2
    slip: Slip = Slip()  # noqa: RUF009 (a tuple is immutable)
    living_reward: float = -0.04
    bump_reward: float = 0.0
    reward_timing: str = "state"
    actions: tuple[str, ...] = ACTIONS
    """An action's number is its place here."""
    rules: ClassVar[tuple[str, ...]] = RULES

    def __post_init__(self) -> None:
        object.__setattr__(self, "palette", tuple(self.palette))
        object.__setattr__(self, "tiles", tiles := _checked_tiles(self.tiles, self.palette))
        for key in ("name", "description"):
            if not isinstance(getattr(self, key), str):
                raise GridlabError(f"{key} must be text in quotes, not {getattr(self, key)!r:.40}.")
        for key, low, high in (
            ("discount", 0, 1),
            ("noise", 0, 1),
            ("living_reward", -MAX_REWARD, MAX_REWARD),
            ("bump_reward", -MAX_REWARD, MAX_REWARD),
        ):
            object.__setattr__(self, key, checked_number(key, getattr(self, key), low, high))
        object.__setattr__(self, "slip", _checked_slip(self.slip))
        object.__setattr__(self, "actions", _checked_actions(self.actions))
        if self.reward_timing not in TIMINGS:
            raise unknown("reward_timing", self.reward_timing, TIMINGS)
        for tile in _broken_portals(tiles, self.palette):
            here = show_cell(self.xy(int(np.argmax(tiles == tile))))
            target = self.palette[tile].portal or (0, 0)
            fault = f"off the {self.size_text} grid"
            if self.contains(target):
                fault = "a wall" if self[target].wall else "a door"
            raise GridlabError(
                f"The portal at {here} leads to {show_cell(target)}, which is {fault}. "
                "Give it another target."
            )

    @classmethod
    def blank(cls, width: int, height: int, **rules: Any) -> World:
        """A world of plain floor."""
        width, height = check_size(width, height)
        return cls(np.zeros((height, width), np.int32), (Cell(),)).replace(**rules)

    @property
    def width(self) -> int:
        return int(self.tiles.shape[1])

    @property
    def height(self) -> int:
        return int(self.tiles.shape[0])

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def size_text(self) -> str:
        return f"{self.width}×{self.height}"

    def contains(self, at: XY) -> bool:
        return 1 <= at[0] <= self.width and 1 <= at[1] <= self.height

    def index(self, at: XY) -> int:
        """The place of (x, y) in flattened arrays."""
        return self.layout.index(at)

    def xy(self, s: int) -> XY:
        """The cell of a flat place, or of the robot in a state."""
        return self.layout.xy(s)

    def __getitem__(self, at: XY) -> Cell:
        return self.palette[int(self.tiles.flat[self.index(at)])]

    def layer(self, value: Callable[[Cell], object], dtype: DTypeLike) -> NDArray[Any]:
        """`value` of every cell, as an array (height, width)."""
        return self.layout.layer(value, dtype)

    @property
    def kinds(self) -> Bytes:
        return self.layout.kinds

    @property
    def starts(self) -> NDArray[np.int32]:
        return self.layout.starts

    @property
    def directions(self) -> tuple[int, ...]:
        """The direction of each action."""
        return tuple(map(DIRECTION_NAMES.index, self.actions))

    @cached_property
    def layout(self) -> GridLayout:
        left, right, back, stay = (weight / sum(self.slip) for weight in self.slip)
        dynamics = Dynamics(
            self.directions,
            self.noise,
            (left, right, back, stay),
            self.living_reward,
            self.bump_reward,
            self.reward_timing == "state",
        )
        return GridLayout(self.tiles, self.palette, dynamics)

    @property
    def mdp(self) -> Mdp:
        """Raises if the world has too many states."""
        return self.layout.tables()._replace(gamma=self.discount)

    def replace(self, **changes: Any) -> World:
        """This world with other rules, or another name or description."""
        allowed = ("name", "description", *RULES)
        for key in changes.keys() - set(allowed):
            raise unknown("world setting", key, allowed)
        world = dataclasses.replace(self, **changes)
        if changes.keys() <= {"name", "description", "discount"}:  # the tables are the same
            object.__setattr__(world, "layout", self.layout)
        return world

    def paint(self, where: XY | Iterable[XY] | Mask, cell: Cell | Callable[[Cell], Cell]) -> World:
        """Put `cell` at one (x, y), at several, or wherever a mask (height, width) is true.

        A function in place of `cell` gets each old cell and returns the new one. A portal whose
        target becomes a wall or door turns into floor.
        """
        places = self._places(where)
        tiles = self.tiles.copy()
        numbers = {old: tile for tile, old in enumerate(self.palette)}
        palette = list(self.palette)
        before = tiles.ravel()[places]
        repaint = np.zeros(len(palette), np.int32)
        for tile in np.flatnonzero(np.bincount(before)):
            new = cell(palette[tile]) if callable(cell) else cell
            if not isinstance(new, Cell):
                raise GridlabError(f"Paint with a gridlab.Cell, not {new!r:.40}.")
            if new not in numbers:
                numbers[new] = len(palette)
                palette.append(new)
            repaint[tile] = numbers[new]
        tiles.ravel()[places] = repaint[before]
        return self._retiled(tiles, palette)

    def resize(self, width: int, height: int) -> World:
        """Crop, or add floor, at the top and right, so that every cell keeps its (x, y).

        A portal whose target is cropped away becomes floor.
        """
        width, height = check_size(width, height)
        palette = [*self.palette] if Cell() in self.palette else [*self.palette, Cell()]
        tiles = np.full((height, width), palette.index(Cell()), np.int32)
        return self._retiled(carry_over(self.tiles, tiles), palette)

    def _places(self, where: XY | Iterable[XY] | Mask) -> Ints:
        if isinstance(where, np.ndarray) and where.dtype == bool:
            if where.shape != self.shape:
                raise GridlabError(
                    f"The mask has shape {where.shape}; the world's is {self.shape}."
                )
            return np.flatnonzero(where)
        if not isinstance(where, Iterable):
            raise GridlabError(f"Name a cell as (x, y), not {where!r:.40}.")
        cells: list[Any] = list(where)
        several = not cells or isinstance(cells[0], Iterable)
        return np.array([self.index(at) for at in (cells if several else [tuple(cells)])], np.int64)

    def _retiled(self, tiles: NDArray[np.int32], palette: list[Cell]) -> World:
        for tile in _broken_portals(tiles, palette):
            # A new portal with a bad target is the caller's mistake, which the constructor reports.
            if tile < len(self.palette) and (self.tiles == tile).any():
                palette[tile] = dataclasses.replace(palette[tile], portal=None)
        tiles.flags.writeable = False  # which spares a copy
        return dataclasses.replace(self, tiles=tiles, palette=tuple(palette))

    def __reduce__(self) -> tuple[type[World], tuple[object, ...]]:
        """A copy is built anew, so that its arrays too are read-only, as the kernels expect."""
        return World, tuple(getattr(self, field.name) for field in dataclasses.fields(self))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, World):
            return NotImplemented
        labels = (self.name, self.description) == (other.name, other.description)
        return labels and self.same_problem(other)

    def same_problem(self, other: Problem) -> bool:
        if not isinstance(other, World):
            return False
        if self.shape != other.shape or any(getattr(self, r) != getattr(other, r) for r in RULES):
            return False
        if self.tiles is other.tiles and self.palette == other.palette:
            return True
        numbers = {cell: n for n, cell in enumerate((*self.palette, *other.palette))}
        mine, theirs = (np.array([numbers[cell] for cell in w.palette]) for w in (self, other))
        return all(
            np.array_equal(mine.take(self.tiles[rows]), theirs.take(other.tiles[rows]))
            for rows in self.layout.bands()
        )

    def __repr__(self) -> str:
        return printable(f"<World {self.name!r}, {self.size_text}, discount {self.discount:g}>")

    def __str__(self) -> str:
        """The world as its file."""
        return printable(view("world_text", self))

    def _repr_svg_(self) -> str:
        """The picture that a notebook shows."""
        return view("world_svg", self)  # type: ignore[no-any-return]


def check_size(width: object, height: object) -> tuple[int, int]:
    return (
        checked_integer("A world's width", width, 1, MAX_SIDE),
        checked_integer("A world's height", height, 1, MAX_SIDE),
    )


def carry_over(old: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
    """Copy into `new` the cells that it shares with `old`, bottom left corners together."""
    rows, columns = min(old.shape[0], new.shape[0]), min(old.shape[1], new.shape[1])
    new[-rows:, :columns] = old[-rows:, :columns]
    return new


def checked_world(world: object) -> World:
    if not isinstance(world, World):
        raise GridlabError(f"Give a World, such as gridlab.load('4x3'), not {world!r:.40}.")
    return world


def _checked_tiles(given: object, palette: tuple[Cell, ...]) -> NDArray[np.int32]:
    """An array that nothing can change. A world's own is shared, and a caller's is copied."""
    try:
        tiles = np.asarray(given)
    except ValueError:
        tiles = np.empty(0)
    if tiles.ndim != 2 or tiles.dtype.kind not in "biu":
        raise GridlabError("tiles must be rows of whole numbers, top row first, all as long.")
    check_size(*tiles.shape[::-1])
    if tiles.min() < 0 or tiles.max() >= len(palette) or set(map(type, palette)) != {Cell}:
        raise GridlabError("Each tile must be the place, from 0, of a gridlab.Cell in the palette.")
    shared = tiles.base is None and not tiles.flags.writeable
    tiles = tiles.astype(np.int32, order="C", copy=not shared)
    tiles.flags.writeable = False
    return tiles


def _broken_portals(tiles: NDArray[np.int32], palette: tuple[Cell, ...] | list[Cell]) -> list[int]:
    """The tiles in use that are portals to a wall or door, or off the grid."""
    height, width = tiles.shape
    broken = []
    for tile, cell in enumerate(palette):
        if cell.portal:
            x, y = cell.portal
            target = palette[tiles[height - y, x - 1]] if x <= width and y <= height else None
            if target is None or target.wall or target.door:
                broken.append(tile)
    if not broken:
        return []
    uses = np.bincount(tiles.ravel(), minlength=len(palette))
    return [tile for tile in broken if uses[tile]]


def _checked_actions(actions: object) -> tuple[str, ...]:
    """A list of names, where "king" stands for eight."""
    names = [actions] if isinstance(actions, str) else actions
    if not isinstance(names, list | tuple) or not names:
        raise GridlabError(f'actions lists moves, like ["left", "right"], not {actions!r:.40}.')
    checked: list[str] = []
    for name in names:
        if name != "king" and name not in DIRECTION_NAMES:
            raise unknown("action", name, (*KING_ACTIONS, "stay", "king"))
        for action in KING_ACTIONS if name == "king" else [name]:
            if action in checked:
                raise GridlabError(f"actions has {action} twice. List each action once.")
            checked.append(action)
    return tuple(checked)


def _checked_slip(slip: object) -> Slip:
    if isinstance(slip, dict):
        for key in slip.keys() - set(Slip._fields):
            raise unknown("slip direction", key, Slip._fields)
        slip = Slip(**slip)
    if not isinstance(slip, tuple | list) or len(slip) != len(Slip._fields):
        raise GridlabError(
            f"slip must give weights for left, right, back and stay, not {slip!r:.40}."
        )
    weights = Slip(
        *(checked_number(f"slip.{k}", w, 0, 1e9) for k, w in zip(Slip._fields, slip, strict=True))
    )
    if not any(weights):
        raise GridlabError("slip needs a weight above 0. For moves that never slip, set noise = 0.")
    return weights
