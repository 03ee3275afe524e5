"""What can change on the board within an episode: what has been taken, and where the ghosts are.

Each combination is a *situation*, numbered from 0 for how an episode begins. Its low bits say
which coins and keys have been taken, and then comes a digit for the place of each ghost.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.mdp.tables import MAX_STATES
from gridlab.core.support.arrays import Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.numbers import counted
from gridlab.core.world.cell import DX, DY, KEY_COLOURS, START, XY, Cell

MAX_GHOSTS = 8
MAX_NODES = 1 << 26
"""Walls take up numbers too, and each ghost a chance node for every number."""
_MOST_PLACES = math.isqrt(MAX_STATES)
"""The robot can be wherever a ghost can, so one with more places is past the limit by itself."""
_MANY_COINS = 15
"""So many are seldom painted by hand."""
_DOTS_AS_FLOOR = (
    " If the coins are the dots of a Pac-Man layout, open it again with dots as floor (in Python,"
    ' signs={".": "floor"}), and paint a goal.'
)


class Situation(NamedTuple):
    coins: tuple[XY, ...] = ()
    """The coins that have been taken, in reading order."""
    keys: tuple[str, ...] = ()
    """The colours carried."""
    ghosts: tuple[XY, ...] = ()
    """Where each ghost is, in the reading order of their homes."""


class State(NamedTuple):
    """How users know a state of a world that has more than one situation."""

    x: int
    y: int
    coins: tuple[XY, ...] = ()
    keys: tuple[str, ...] = ()
    ghosts: tuple[XY, ...] = ()


class Ghost(NamedTuple):
    reward: float
    cells: list[int]
    """The flat cell of each place that it can wander to, its home first."""
    moves: list[list[int]]
    """For each place, those that it can be in a step later."""


class Situations:
    def __init__(self, tiles: NDArray[np.int32], palette: Sequence[Cell]) -> None:
        self._tiles, self._palette = tiles, palette
        items = {tile: cell for tile, cell in enumerate(palette) if cell.has_item}

        def cells_with(wanted: Callable[[Cell], bool]) -> Ints:
            found = [tile for tile, cell in items.items() if wanted(cell)]
            return np.flatnonzero(np.isin(tiles, found)) if found else np.zeros(0, np.int64)

        self.coins = cells_with(lambda cell: cell.coin is not None)
        """Their flat cells. Coin `i` has bit `i`, and the keys follow."""
        key_tiles = set(tiles.take(cells_with(lambda cell: cell.key is not None)).tolist())
        colours = {palette[tile].key for tile in key_tiles}
        self.keys = tuple(colour for colour in KEY_COLOURS if colour in colours)
        self.homes = cells_with(lambda cell: cell.ghost is not None)
        self.ghosts = [self._wander(home) for home in self.homes[:MAX_GHOSTS].tolist()]
        self.bits = len(self.coins) + len(self.keys)
        self.strides = [1 << self.bits]
        """What a step in each ghost's place adds to the number."""
        for ghost in self.ghosts:
            self.strides.append(self.strides[-1] * len(ghost.cells))
        self.count = self.strides.pop()

    def _wander(self, home: int) -> Ghost:
        """A ghost goes to a neighbour that is floor and no door, or stays if there is none."""
        (height, width), palette, tiles = self._tiles.shape, self._palette, self._tiles
        cells, places, moves = [home], {home: 0}, []
        for here in cells:
            row, column = divmod(here, width)
            barred, onward = palette[tiles[row, column]].barred, []
            for side, dx, dy in zip(("up", "right", "down", "left"), DX, DY, strict=False):
                if side not in barred and 0 <= row - dy < height and 0 <= column + dx < width:
                    cell, there = palette[tiles[row - dy, column + dx]], here - dy * width + dx
                    if cell.kind <= START and not cell.door:
                        if there not in places:
                            places[there] = len(cells)
                            cells.append(there)
                        onward.append(places[there])
            moves.append(onward or [places[here]])
            if len(cells) > _MOST_PLACES:
                break
        return Ghost(palette[tiles.item(home)].ghost or 0.0, cells, moves)

    def refusal(self, open_cells: int) -> str:
        """Why there are too many states, and what to remove; or nothing."""
        if len(self.homes) > MAX_GHOSTS:
            return f"A world can have {MAX_GHOSTS} ghosts, and this one has {len(self.homes):,}."
        states = self.count * open_cells
        nodes = self.count * self._tiles.size * (1 + len(self.ghosts))
        if states <= MAX_STATES and nodes <= MAX_NODES:
            return ""
        excess = max(-(-states // MAX_STATES), -(-nodes // MAX_NODES))
        remedies = []
        if (spare := (excess - 1).bit_length()) <= self.bits:
            what = "coin" if spare <= len(self.coins) else "coin or key"
            remedies.append(
                f"remove {counted(spare, what).replace('coin or keys', 'coins or keys')}"
            )
        if self.ghosts:
            remedies.append("remove a ghost or wall it in")
        remedy = ", ".join([*remedies, "or make the world smaller"]).removeprefix("or ")
        dots = _DOTS_AS_FLOOR if len(self.coins) >= _MANY_COINS else ""
        limit = f"{MAX_STATES:,}" if states > MAX_STATES else "lower where so much is wall"
        return (
            f"This world would have {self.show_states(open_cells)} states, and the limit is "
            f"{limit}. Each coin or key doubles them, and a ghost multiplies them by the cells "
            f"that it can reach. {remedy.capitalize()}.{dots}"
        )

    def show_states(self, open_cells: int) -> str:
        """Their number, however large."""
        states = self.count * open_cells
        more = "over " * any(len(ghost.cells) > _MOST_PLACES for ghost in self.ghosts)
        if states < 10**15:
            return f"{more}{states:,}"
        return f"{more or 'about '}10^{math.floor(math.log10(states)):,}"

    def ghost_cells(self, number: int) -> list[int]:
        pairs = zip(self.ghosts, self.strides, strict=True)
        return [ghost.cells[number // stride % len(ghost.cells)] for ghost, stride in pairs]

    def describe(self, number: int, xy: Callable[[int], XY]) -> Situation:
        coins = enumerate(self.coins[: number.bit_length()].tolist())
        keys = enumerate(self.keys, len(self.coins))
        return Situation(
            tuple(xy(cell) for bit, cell in coins if number >> bit & 1),
            tuple(colour for bit, colour in keys if number >> bit & 1),
            tuple(map(xy, self.ghost_cells(number))),
        )

    def number(self, situation: Situation, index: Callable[[XY], int]) -> int:
        """With no ghosts listed, they are at home."""
        things: list[object] = [*self.coins.tolist(), *self.keys]
        number = 0
        names: list[XY | str] = [*situation.coins, *situation.keys]
        for name in names:
            thing = name if isinstance(name, str) else index(name)
            if thing not in things:
                what = f"{name} key" if isinstance(name, str) else f"coin at {tuple(name)}"
                raise GridlabError(f"This world has no {what}.")
            number |= 1 << things.index(thing)
        if len(situation.ghosts) not in (0, len(self.ghosts)):
            raise GridlabError(f"This world has {counted(len(self.ghosts), 'ghost')}.")
        for at, ghost, stride in zip(situation.ghosts, self.ghosts, self.strides, strict=False):
            if index(at) not in ghost.cells:
                raise GridlabError(f"That ghost can never get to {tuple(at)}.")
            number += stride * ghost.cells.index(index(at))
        return number

    def remap(self, old: "Situations", cells: Ints) -> Ints:
        """For each situation of `old`, the one like it here, or -1. `cells` maps old to new."""
        was, now = np.arange(old.count), np.zeros(old.count, np.int64)
        things = [*self.coins.tolist(), *self.keys]
        for bit, thing in enumerate([*cells[old.coins].tolist(), *old.keys]):
            if thing in things:
                now |= (was >> bit & 1) << things.index(thing)
        homes, lost = self.homes.tolist(), np.zeros(old.count, bool)
        for ghost, stride in zip(old.ghosts, old.strides, strict=True):
            if (home := int(cells[ghost.cells[0]])) in homes:
                i = homes.index(home)
                places = {cell: place for place, cell in enumerate(self.ghosts[i].cells)}
                moved = np.array([places.get(cell, -1) for cell in cells[ghost.cells].tolist()])
                place = moved[was // stride % len(moved)]
                now, lost = now + place * self.strides[i], lost | (place < 0)
        return np.where(lost, -1, now)
