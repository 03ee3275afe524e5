"""Names the states of a world, and places them on its board."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gridlab.core.mdp.problem import GIVEN, Features, Landing, Layout, Step
from gridlab.core.mdp.tables import CHOOSES, Mdp, roles
from gridlab.core.support.arrays import Bytes, Ints, parts
from gridlab.core.support.errors import GridlabError
from gridlab.core.world.cell import (
    CLIFF,
    DIRECTION_NAMES,
    DX,
    DY,
    PORTAL,
    START,
    STAY,
    TERMINAL,
    XY,
    Cell,
    checked_pair,
    show_cell,
)
from gridlab.core.world.features import grid_features
from gridlab.core.world.move import Move, direction_between
from gridlab.core.world.rules import retrace
from gridlab.core.world.situations import Situation, Situations, State
from gridlab.core.world.tabulate import GUST_LABEL, tabulate
from gridlab.core.world.terrain import Dynamics, Terrain, terrain_of


class GridLayout(Layout):
    """State = situation × cells + flat cell, where cells are counted in reading order.

    All but `tables`, `remap` and `move` is quick, also for a world with too many states.
    """

    noun = "cell"
    shape: tuple[int, int]

    def __init__(
        self, tiles: NDArray[np.int32], palette: Sequence[Cell], dynamics: Dynamics
    ) -> None:
        self._tiles, self._palette, self._dynamics = tiles, palette, dynamics
        self.shape = tiles.shape
        self.directions = dynamics.directions
        self.actions = tuple(DIRECTION_NAMES[direction] for direction in dynamics.directions)

    def layer(self, value: Callable[[Cell], object], dtype: DTypeLike) -> NDArray[Any]:
        table = np.array([value(cell) for cell in self._palette], dtype)
        layer = np.empty(self.shape + table.shape[1:], table.dtype)
        for rows in self.bands():
            table.take(self._tiles[rows], axis=0, out=layer[rows], mode="clip")
        return layer

    def bands(self) -> list[slice]:
        """A few rows at a time: `take` widens its indices, which is quick only within the cache."""
        return parts(self.shape[0], 1 + (1 << 15) // self.shape[1])

    @cached_property
    def kinds(self) -> Bytes:
        kinds = self.layer(lambda cell: cell.kind, np.uint8)
        kinds.flags.writeable = False
        return kinds

    @cached_property
    def starts(self) -> NDArray[np.int32]:
        """Where an episode can begin: the start cells or, with none, any free cell."""
        marked = self.kinds == START if any(cell.start for cell in self._palette) else np.False_
        if not marked.any():
            marked = self.layer(lambda cell: cell.kind < TERMINAL and not cell.has_item, bool)
        return np.flatnonzero(marked).astype(np.int32)

    @cached_property
    def situations(self) -> Situations:
        return Situations(self._tiles, self._palette)

    @cached_property
    def open_cells(self) -> int:
        return int(np.count_nonzero(self.kinds < CLIFF))

    @property
    def states_text(self) -> str:
        """How many states there are: the cells that can be stood on, in every situation."""
        return self.situations.show_states(self.open_cells)

    @property
    def refusal(self) -> str:
        """Why no method can run here, or nothing."""
        situations = self.situations
        return situations.refusal(self.open_cells) if situations.bits or situations.ghosts else ""

    @cached_property
    def _terrain(self) -> Terrain:
        if self.refusal:
            raise GridlabError(self.refusal)
        return terrain_of(self._tiles, self._palette, self._dynamics, self.situations)

    @lru_cache(maxsize=4)  # noqa: B019 (an undo stack holds too many worlds for each to keep its own)
    def tables(self) -> Mdp:
        return tabulate(self._terrain, self.situations, self.starts)

    def index(self, at: XY) -> int:
        """The flat cell of (x, y)."""
        (x, y), (height, width) = checked_pair("a cell", at, -(10**9), 10**9), self.shape
        if not (1 <= x <= width and 1 <= y <= height):
            raise GridlabError(
                f"{show_cell((x, y))} is off the {width}×{height} grid. Cells run from (1,1) at "
                f"the bottom left to {show_cell((width, height))}."
            )
        return (height - y) * width + x - 1

    def xy(self, s: int) -> XY:
        """Where the robot is in a state."""
        height, width = self.shape
        row, column = divmod(int(s) % (height * width), width)
        return column + 1, height - row

    def situation(self, number: int) -> Situation:
        return self.situations.describe(int(number), self.xy)

    def situation_number(self, situation: Situation) -> int:
        return self.situations.number(situation, self.index)

    def state(self, name: Any) -> int:
        """From a `State`, or from a cell as an episode begins."""
        if isinstance(name, tuple | list) and len(name) == len(State._fields):
            x, y, *rest = name
            return self.situation_number(Situation(*rest)) * self.size + self.index((x, y))
        return self.index(name)

    def name(self, s: int) -> XY | State:
        if self.situations.count == 1:
            return self.xy(s)
        return State._make(self.xy(s) + self.situation(s // self.size))

    def show(self, s: int) -> str:
        if s >= self.size and s >= self.situations.count * self.size:
            return "end"
        coins, keys, ghosts = self.situation(s // self.size)
        parts = [f"took {' '.join(map(show_cell, coins))}"] if coins else []
        parts += [f"{colour} key" for colour in keys] + [f"ghost {show_cell(g)}" for g in ghosts]
        return show_cell(self.xy(s)) + (f" [{', '.join(parts)}]" if parts else "")

    def action_names(self, s: int) -> tuple[str, ...]:
        kind = self.kinds.flat[s % self.size]
        if kind == TERMINAL and self._dynamics.has_exit:
            return ("exit",)
        return self.actions if kind < TERMINAL else ()

    def action_numbers(self, name: str) -> Ints:
        return np.where(roles(self.tables()) == CHOOSES, self.actions.index(name), -1)

    def landing(self, s: int, a: int, label: int, s_next: int) -> Landing:
        move = self.move(Step(s, a, label, 0.0, s_next, False))
        return Landing(move.direction, move.rested, move.bumped, move.fell)

    def note(self, s: int) -> str:
        cell, now = self._palette[self._tiles.item(s % self.size)], self.situation(s // self.size)
        if cell.wall or cell.cliff:
            return f"The robot never stands on a {'wall' if cell.wall else 'cliff'}."
        if cell.door and cell.door not in now.keys:
            return f"This door is a wall until the robot has the {cell.door} key."
        if self.xy(s) in now.ghosts:
            return "Meeting a ghost ends the episode, so nothing is left to earn there."
        if cell.terminal and self._dynamics.has_exit:
            return "A terminal has one last step, which pays its reward and ends the episode."
        if cell.terminal:
            return "Entering a terminal ends the episode, so nothing is left to earn there."
        if cell.portal:
            return f"Every action on this portal leads to {show_cell(cell.portal)}."
        return ""

    def features(self, kind: str) -> Features:
        return grid_features(self, kind, self._terrain.reward.take(self._tiles.ravel()))

    def place_name(self, place: int) -> XY:
        return self.xy(place)

    def places(self, nodes: Ints) -> Ints:
        n = self.situations.count * self.size
        on_a_board = (nodes != n) & (nodes <= n * (1 + len(self.situations.ghosts)))
        return np.where(on_a_board, (nodes - (nodes > n)) % self.size, -1)

    def remap(self, old: Layout) -> Ints:
        """Each cell keeps its (x, y), unless the robot can do other things there."""
        assert isinstance(old, GridLayout)
        before, after = old.tables(), self.tables()
        rows, columns = map(min, old.shape, self.shape)
        cells = np.full(old.shape, -1, np.int32)
        if old.actions == self.actions:
            here = np.arange(self.size, dtype=np.int32).reshape(self.shape)
            cells[-rows:, :columns] = here[-rows:, :columns]
        flat = cells.ravel()
        situations = self.situations.remap(old.situations, flat).astype(np.int32)[:, None]
        states = np.where((situations < 0) | (flat < 0), -1, situations * self.size + flat).ravel()
        states[roles(before) != roles(after)[states]] = -1
        return np.append(states, np.int32(after.n_states))

    def move(self, step: Step) -> Move:
        situation, cell = divmod(int(step.s), self.size)
        origin, directions = self.xy(cell), self.directions
        has_next = step.s_next < self.situations.count * self.size
        arrived = self.xy(step.s_next) if has_next else origin
        later = int(step.s_next) // self.size if has_next else situation
        move = Move(
            *(origin, None, STAY, False, origin, origin, arrived, step.r, step.ended),
            directions=directions,
            situations=(situation, later),
            before=self.situation(situation),
            after=self.situation(later),
        )
        kind, meant = self.kinds.flat[cell], directions[step.a]
        if kind == TERMINAL:
            return move
        if step.label == GIVEN:
            went = direction_between(origin, arrived) if has_next else meant
            if went is None or (went > STAY and max(directions) <= STAY):
                return move.by(step.a, meant, rested=arrived, teleported=True)
            bumped = went == STAY != meant
            return move.by(step.a, meant if bumped else went, bumped, arrived, arrived)
        gust, direction = divmod(int(step.label), GUST_LABEL)
        row, column = divmod(cell, self.shape[1])
        bumped, row, column = retrace(self._terrain, row, column, direction, gust, situation)
        stayed = bumped or kind == PORTAL
        stepped = origin if stayed else (origin[0] + DX[direction], origin[1] + DY[direction])
        rested, fell = (column + 1, self.shape[0] - row), self.kinds[row, column] == CLIFF
        return move.by(step.a, direction, bumped, stepped, rested, kind == PORTAL, fell)
