"""A world's cells and rules as arrays that kernels can read."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask
from gridlab.core.world.cell import ACTIONS, MAX_GUSTS, PORTAL, STAY, Cell
from gridlab.core.world.situations import Situations

NO_KEY = 1 << 40
"""A bit that no situation has, for a door whose key is not in the world."""


class Dynamics(NamedTuple):
    """The rules that hold all over a world."""

    directions: tuple[int, ...]
    noise: float
    slip: tuple[float, float, float, float]
    """The shares of the noise that go left, right, back and nowhere. They sum to 1."""
    living_reward: float
    bump_reward: float
    has_exit: bool
    """Whether a terminal has a last step of its own, rather than ending the episode on entry."""


class Extras(NamedTuple):
    """What few tiles have. Row 0 is for all the rest."""

    portal: Ints
    gusts: Ints
    """(extras, MAX_GUSTS, 2)"""
    n_gusts: Ints
    barred: Ints
    """A bit for each side."""
    door: Ints
    """The bit of the situation that opens it; 0 if it is no door."""
    key: Ints
    """The bit that it sets."""
    has_coin: Mask
    coin: Floats


class Terrain(NamedTuple):
    tiles: NDArray[np.int32]
    kind: Bytes
    """By tile, as are the next three."""
    reward: Floats
    noise: Floats
    """0 where noise means nothing."""
    extra: Ints
    """The tile's row of `extras`."""
    extras: Extras
    coins: Ints
    """The flat cell of each coin, in the order of their bits."""
    directions: Ints
    diagonals: bool
    slip: tuple[float, float, float, float]
    bump_reward: float
    has_exit: bool


def terrain_of(
    tiles: NDArray[np.int32], palette: Sequence[Cell], dynamics: Dynamics, situations: Situations
) -> Terrain:
    kind = np.array([cell.kind for cell in palette], np.uint8)
    rewards = [dynamics.living_reward if c.reward is None else c.reward for c in palette]
    noises = [dynamics.noise if c.noise is None else c.noise for c in palette]
    special = [
        tile for tile, c in enumerate(palette) if c.portal or c.barred or c.has_item or any(c.wind)
    ]
    extra = np.zeros(len(palette), np.int64)
    extra[special] = range(1, len(special) + 1)
    return Terrain(
        tiles,
        kind,
        np.array(rewards),
        np.array(noises) * (kind < PORTAL),
        extra,
        _extras(
            [_FLOOR, *(palette[tile] for tile in special)], situations.keys, len(situations.coins)
        )
        if special
        else _NO_EXTRAS,
        situations.coins,
        np.array(dynamics.directions),
        max(dynamics.directions) > STAY,
        dynamics.slip,
        dynamics.bump_reward,
        dynamics.has_exit,
    )


_FLOOR = Cell()


def _extras(cells: list[Cell], keys: tuple[str, ...], coins: int) -> Extras:
    bits = {colour: 1 << bit for bit, colour in enumerate(keys, coins)}
    winds = [cell.gusts if cell.kind < PORTAL else _FLOOR.gusts for cell in cells]
    gusts = np.zeros((len(cells), MAX_GUSTS, 2), np.int64)
    for row, wind in enumerate(winds):
        gusts[row, : len(wind)] = wind
    return Extras(
        portal=np.array([cell.portal or (0, 0) for cell in cells]),
        gusts=gusts,
        n_gusts=np.array([len(wind) for wind in winds]),
        barred=np.array([sum(1 << ACTIONS.index(side) for side in c.barred) for c in cells]),
        door=np.array([bits.get(c.door, NO_KEY) if c.door else 0 for c in cells]),
        key=np.array([bits.get(c.key, 0) if c.key else 0 for c in cells]),
        has_coin=np.array([cell.coin is not None for cell in cells]),
        coin=np.array([cell.coin or 0.0 for cell in cells]),
    )


_NO_EXTRAS = _extras([_FLOOR], (), 0)
