"""A world as flat arrays: the only place that knows the rules of a step.

Planning and sampling share these tables. States are the places of the flattened grid, followed by
two that have no cell: *restart*, where a fall leads, and *end*. So arrays of utilities have
`n_states(mdp)` entries, with the mean over the starts at restart and 0 at the end.
"""

from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.support.rng import Rng, below, uniform
from gridlab.core.world.cell import CLIFF, DX, DY, PORTAL, STAY, TERMINAL, WALL
from gridlab.core.world.world import World

DIRECTIONS = 5

Four: TypeAlias = tuple[float, float, float, float]
"""A number for each action, or for each way to slip."""
T = TypeVar("T", float, Floats)


class Mdp(NamedTuple):
    kind: Bytes
    """(cells,)"""
    lands: NDArray[np.int32]
    """(cells, 5): the next state if the move really goes up, right, down, left or nowhere."""
    pays: Floats
    """(cells, 5): the reward of that outcome."""
    noise: Floats
    """(cells,): the chance of not moving as meant."""
    slip: Four
    """The shares of the noise that go left, right, back and nowhere. They sum to 1."""
    starts: NDArray[np.int32]
    gamma: float
    has_exit: bool
    """Whether a terminal has a last step of its own, rather than ending the episode on entry."""


class Terrain(NamedTuple):
    """A world's cells in a form that kernels can read. Tables are indexed by tile."""

    tiles: NDArray[np.int32]
    kind: Bytes
    reward: Floats
    noise: Floats
    """0 where noise means nothing."""
    wind: Ints
    portal: Ints
    bump_reward: float
    has_exit: bool


def terrain_of(world: World) -> Terrain:
    cells = world.palette
    kind = np.array([c.kind for c in cells], np.uint8)
    return Terrain(
        world.tiles,
        kind,
        np.array([world.living_reward if c.reward is None else c.reward for c in cells]),
        np.array([world.noise if c.noise is None else c.noise for c in cells]) * (kind < PORTAL),
        np.array([c.wind for c in cells]),
        np.array([c.portal or (0, 0) for c in cells]),
        world.bump_reward,
        world.reward_timing == "state",
    )


def odd_tiles(world: World, terrain: Terrain) -> tuple[Mask, Mask]:
    """Whether a tile makes odd the moves from it, and those into it.

    Every other move is *plain*: it leads next door or bumps, and pays the reward of the cell left,
    and the bump's.
    """
    carries = (terrain.kind == PORTAL) | terrain.wind.any(axis=1)
    pays_on_entry = (terrain.reward != world.living_reward) & (not terrain.has_exit)
    return carries | pays_on_entry, (terrain.kind == CLIFF) | pays_on_entry


def slip_shares(world: World) -> Four:
    left, right, back, stay = (weight / sum(world.slip) for weight in world.slip)
    return left, right, back, stay


def build_mdp(world: World, only_row: int | None = None) -> Mdp:
    """With `only_row`, `lands`, `pays` and `noise` hold that row alone, indexed by column."""
    n = world.tiles.size if only_row is None else world.width
    terrain = terrain_of(world)
    mdp = Mdp(
        kind=world.kinds.ravel(),
        lands=np.empty((n, DIRECTIONS), np.int32),
        pays=np.empty((n, DIRECTIONS)),
        noise=np.empty(n),
        slip=slip_shares(world),
        starts=world.starts,
        gamma=world.discount,
        has_exit=terrain.has_exit,
    )
    _tabulate(terrain, only_row or 0, mdp.lands, mdp.pays, mdp.noise)
    return mdp


def n_states(mdp: Mdp) -> int:
    return len(mdp.kind) + 2


@helper
def restart_state(mdp: Mdp) -> int:
    return len(mdp.kind)


@helper
def end_state(mdp: Mdp) -> int:
    return len(mdp.kind) + 1


@helper
def tile_at(terrain: Terrain, row: int, column: int) -> int:
    # Unsigned indices spare Numba its checks for negative ones.
    return np.uint32(terrain.tiles[np.uint64(row), np.uint64(column)])  # type: ignore[return-value]


@helper
def _is_open(terrain: Terrain, row: int, column: int) -> bool:
    height, width = terrain.tiles.shape
    inside = 0 <= row < height and 0 <= column < width
    return bool(inside and terrain.kind[tile_at(terrain, row, column)] != WALL)


@helper
def _travel(terrain: Terrain, row: int, column: int, direction: int) -> tuple[bool, int, int]:
    """Whether a move bumps, and the row and column where it comes to rest."""
    tile = tile_at(terrain, row, column)
    if terrain.kind[tile] == PORTAL:
        return False, len(terrain.tiles) - terrain.portal[tile, 1], terrain.portal[tile, 0] - 1
    moved = _is_open(terrain, row - DY[direction], column + DX[direction])
    row, column = row - moved * DY[direction], column + moved * DX[direction]
    wind_x, wind_y = terrain.wind[tile, 0], terrain.wind[tile, 1]
    while wind_x != 0 and _is_open(terrain, row, column + np.sign(wind_x)):
        column += np.sign(wind_x)
        wind_x -= np.sign(wind_x)
    while wind_y != 0 and _is_open(terrain, row - np.sign(wind_y), column):
        row -= np.sign(wind_y)
        wind_y -= np.sign(wind_y)
    return not moved, row, column


@kernel
def travel(terrain: Terrain, s: int, direction: int) -> tuple[bool, int]:
    """Whether a move bumps, and the cell where it comes to rest (the cliff itself, on a fall)."""
    width = terrain.tiles.shape[1]
    bumped, row, column = _travel(terrain, s // width, s % width, direction)
    return bumped, row * width + column


@helper
def outcome(terrain: Terrain, row: int, column: int, direction: int) -> tuple[int, float]:
    """The next state and the reward, if the move from a cell really goes in `direction`."""
    tile, restart = tile_at(terrain, row, column), terrain.tiles.size
    pays = terrain.reward[tile] if terrain.has_exit and terrain.kind[tile] <= TERMINAL else 0.0
    if terrain.kind[tile] >= TERMINAL:
        return restart + 1, pays
    bumped, row, column = _travel(terrain, row, column, direction)
    rest = tile_at(terrain, row, column)
    fell = terrain.kind[rest] == CLIFF
    if fell or not terrain.has_exit:
        pays += terrain.reward[rest]
    lands = restart if fell else row * terrain.tiles.shape[1] + column
    return lands, pays + bumped * terrain.bump_reward


@kernel
def _tabulate(terrain: Terrain, top: int, lands: Ints, pays: Floats, noise: Floats) -> None:
    width = terrain.tiles.shape[1]
    for row in range(top, top + len(noise) // width):
        for column in range(width):
            s = np.uint64((row - top) * width + column)
            noise[s] = terrain.noise[tile_at(terrain, row, column)]
            for direction in range(DIRECTIONS):
                lands[s, direction], pays[s, direction] = outcome(terrain, row, column, direction)


@helper
def mix(noise: T, slip: Four, moves: tuple[T, T, T, T], still: T) -> tuple[T, T, T, T]:
    """Each action's value, from the values of really going each way and of staying put."""
    up, right, down, left = moves
    ahead, to_left, to_right = 1.0 - noise, noise * slip[0], noise * slip[1]
    if slip[0] == slip[1]:
        q_up = q_down = to_left * (right + left)
        q_right = q_left = to_left * (down + up)
    else:
        q_up, q_down = to_right * right + to_left * left, to_right * left + to_left * right
        q_right, q_left = to_right * down + to_left * up, to_right * up + to_left * down
    q_up, q_right = q_up + ahead * up, q_right + ahead * right
    q_down, q_left = q_down + ahead * down, q_left + ahead * left
    if slip[2] + slip[3]:
        back, stay = noise * slip[2], noise * slip[3] * still
        q_up, q_down = q_up + (back * down + stay), q_down + (back * up + stay)
        q_right, q_left = q_right + (back * left + stay), q_left + (back * right + stay)
    return q_up, q_right, q_down, q_left


@helper
def chance(mdp: Mdp, s: int, a: int, direction: int) -> float:
    """The probability that action `a` in `s` really goes in `direction`."""
    left, right, back, stay = mdp.slip
    noise: float = mdp.noise[s]
    if direction == STAY:
        return noise * stay
    return (1.0 - noise, noise * right, noise * back, noise * left)[(direction - a) & 3]


@helper
def sample_start(mdp: Mdp, rng: Rng) -> int:
    return int(mdp.starts[below(rng, len(mdp.starts))])


@helper
def sample_step(mdp: Mdp, rng: Rng, s: int, a: int) -> tuple[int, float, int, bool]:
    """Take action `a` in `s`: the real direction, reward, next state and whether it has ended.

    After a fall the next state is the start that was drawn; after an exit it is `end_state`.
    """
    direction = a
    noise = mdp.noise[s]
    if noise > 0.0:
        left, right, back, stay = mdp.slip
        draw = uniform(rng)
        # Arithmetic in place of branches, which the processor could only guess at.
        sideways = draw < noise * (left + right)
        direction = (a + sideways + 2 * (draw < noise * left)) & 3
        if back + stay > 0.0 and not sideways and draw < noise:
            direction = (a + 2) & 3 if draw < noise * (1.0 - stay) else STAY
    s_next = int(mdp.lands[s, direction])
    if s_next == restart_state(mdp):
        s_next = sample_start(mdp, rng)
    ended = s_next == end_state(mdp) or (not mdp.has_exit and mdp.kind[s_next] == TERMINAL)
    return direction, mdp.pays[s, direction], s_next, ended
