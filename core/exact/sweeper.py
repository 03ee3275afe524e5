"""A world's tiles with their queue: sweeps them until they settle, and reads them."""

import math

import numpy as np

from gridlab.core.exact import lanes
from gridlab.core.exact.certificate import Horizon
from gridlab.core.exact.falls import Falls
from gridlab.core.exact.leaps import leap
from gridlab.core.exact.packing import pack, source_of
from gridlab.core.exact.reading import ROOM, read
from gridlab.core.exact.survey import FINDINGS, survey
from gridlab.core.exact.sweeps import empty_queue, relax, waiting, wake
from gridlab.core.exact.tiles import (
    COLUMNS,
    GIVEN,
    LIVE,
    LOST,
    MASKS,
    ROWS,
    STRIPS,
    Rules,
    empty_tiles,
    slots_of,
    tiles_of,
)
from gridlab.core.exact.work import Tables, Work
from gridlab.core.mdp.snapshot import View
from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask, parts
from gridlab.core.world.legacy_mdp import Terrain
from gridlab.core.world.world import World

_PACKED = 2048
_SWEPT = 40_000
"""Tiles laid out or surveyed, and sweeps of a tile, between pauses."""
_ROUND = 500
"""What a move of the utility after a fall costs, in sweeps of a tile."""
_FIRST_LEAP, _REST = 80, 16
"""Sweeps of each waiting tile before the first leap, and between leaps."""
EVERY_TILE = slice(None)


class Sweeper:
    def __init__(self, world: World, terrain: Terrain, arrows: Bytes, rules: Rules) -> None:
        lanes.install()
        self.world, self.source, self.rules = world, source_of(world, terrain, arrows), rules
        self.tiles = empty_tiles(*world.shape)
        self.count: int = self.tiles.facts.shape[1]
        self.queue = empty_queue(self.count)
        self.falls = Falls(world, self.tiles)
        self.spent = 0
        """Sweeps of a tile so far."""
        self.tie = 0.0
        """Actions this close to the best are read as tied with it."""
        self.on_floor = 0.0
        """What the utility of a cell on the floor is read as."""
        self.trap: int | None = None
        """A cell with no way out, if searches of the graph found any."""
        self._findings = np.empty((FINDINGS, self.count))
        self._next_leap = math.inf
        self._was_waiting = np.zeros(self.count, bool)

    def lay_out(self, lost: Mask | None = None) -> Work[None]:
        """Fill in the tiles. The `lost` cells are worth −∞, and are not swept."""
        for part in parts(self.count, _PACKED):
            numbers = np.arange(part.start, part.stop)
            pack(self.source, self.tiles, self.rules, numbers, True)
            yield "laying out the world"
        if lost is not None:
            self.lose(np.flatnonzero(lost))
        self.falls = Falls(self.world, self.tiles)
        self.falls.hold(self.falls.found())
        self.wake(EVERY_TILE, self.rules.start)

    def lose(self, cells: Ints) -> None:
        row, column = np.divmod(cells, self.world.width)
        strip = self.tiles_of(cells) * STRIPS + 2 * (row % ROWS) + column % 2
        lane = (1 << column % COLUMNS // 2).astype(np.uint8)
        np.bitwise_and.at(self.tiles.masks, MASKS * strip + LIVE, ~lane)
        self.tiles.u[self.slots(cells)] = LOST

    def wake(self, numbers: Ints | list[int] | slice, news: float = 0.0) -> None:
        wake(self.queue, numbers, news)
        self._next_leap = self.spent + _FIRST_LEAP * waiting(self.queue) + 2000

    def slots(self, cells: Ints) -> Ints:
        return slots_of(self.tiles, cells, self.world.width)

    def tiles_of(self, cells: Ints) -> Ints:
        return tiles_of(self.tiles, cells, self.world.width)

    def cells_of(self, tile: int) -> Ints:
        top, left = tile // self.tiles.across * ROWS, tile % self.tiles.across * COLUMNS
        return View(top, left, top + ROWS, left + COLUMNS).cells(self.world).ravel()

    def horizon(self) -> Horizon:
        step, last_step, exit_, _ = self.tiles.facts.max(axis=1).tolist()
        # With no step at all, any cost is a true bound.
        return Horizon(1 - self.rules.gamma, max(0.0, -max(step, -1e12)), last_step + exit_)

    def settle(self, threshold: float, limit: float, leaps: bool = True) -> Work[bool]:
        """Sweep until nothing changes by `threshold`. Give up when `spent` reaches `limit`."""
        while self.spent < limit:
            if not waiting(self.queue):
                if (news := self.falls.move(self.rules, threshold)) is None:
                    return True
                self.spent += _ROUND
                self.wake(self.falls.watchers, news)
            if not leaps:
                self._next_leap = math.inf
            elif self.spent >= self._next_leap:
                yield from self._leap(threshold)
            budget = math.ceil(max(1, min(_SWEPT, min(limit, self._next_leap) - self.spent)))
            self.spent += 1 + relax(self.tiles, self.rules, self.queue, threshold, budget)
            yield "sweeping where utilities still change"
        return False

    def _leap(self, threshold: float) -> Work[None]:
        was_waiting, self._was_waiting = self._was_waiting, self.queue.news > LOST
        # While the news travels, there is nothing steady to leap over.
        if np.count_nonzero(was_waiting & self._was_waiting) > 0.8 * np.count_nonzero(
            self._was_waiting
        ):
            # Without a discount, a robot that may linger gives up a false hope only step by step.
            free = self.rules.gamma < 1 or self.rules.choice == GIVEN
            most = math.inf if free else 100 * self.horizon().cost
            self.spent += yield from leap(self.tiles, self.rules, self.queue, threshold, most)
        self._next_leap = self.spent + _REST * (waiting(self.queue) + 8)

    def survey(self) -> Work[Floats]:
        """The findings (FINDINGS, tiles), brought up to date."""
        stale = np.flatnonzero(self.queue.stale)
        for part in parts(len(stale), 4 * _PACKED):
            numbers = stale[part]
            survey(self.tiles, self.rules, numbers, self._findings)
            self.queue.stale[numbers] = False
            yield "checking the answer"
        return self._findings

    def read(self, cells: Ints | None = None) -> Tables:
        n = self.world.tiles.size if cells is None else len(cells)
        tables = Tables(np.empty(n), np.empty((n, 4)), np.empty(n, np.uint8), np.empty(n, np.int64))
        chosen = np.array([] if cells is None else cells, np.int64)
        source, room = self.source, np.empty(ROOM)
        read(
            source.terrain,
            source.policy,
            self.tiles,
            self.rules,
            self.tie,
            self.on_floor,
            chosen,
            room,
            *tables,
        )
        return tables
