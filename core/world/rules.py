"""The rules of the robot's step. Nothing else knows them: all that plans or learns reads tables.

A cell is a row and a column here, and `situation` has a bit for each coin and key that is taken.
"""

import numpy as np

from gridlab.core.support.kernels import helper, kernel, unsigned
from gridlab.core.world.cell import (
    CLIFF,
    DOWN,
    DOWN_LEFT,
    DOWN_RIGHT,
    DX,
    DY,
    LEFT,
    PORTAL,
    RIGHT,
    STAY,
    UP,
    UP_LEFT,
    UP_RIGHT,
    WALL,
)
from gridlab.core.world.terrain import Terrain

WAYS = 5
"""How a move can go: as meant, veering left, veering right, backwards or nowhere."""
_CLOCKWISE = (UP, UP_RIGHT, RIGHT, DOWN_RIGHT, DOWN, DOWN_LEFT, LEFT, UP_LEFT)
_BEARING = tuple(0 if d == STAY else _CLOCKWISE.index(d) for d in range(len(DX)))


@helper
def tile_at(terrain: Terrain, row: int, column: int) -> int:
    return np.uint32(terrain.tiles[unsigned(row), unsigned(column)])  # type: ignore[return-value]


@helper
def slip(terrain: Terrain, tile: int, meant: int, way: int) -> tuple[float, int]:
    """The chance that a move goes this `way`, and the direction that it then takes."""
    noise = 0.0 if meant == STAY else terrain.noise[tile]
    if way == 0:
        return 1.0 - noise, meant
    veer = 1 if terrain.diagonals else 2  # in eighths of a turn
    turn = (0, -veer, veer, 4, 0)[way]
    direction = STAY if way == WAYS - 1 else _CLOCKWISE[(_BEARING[meant] + turn) & 7]
    return noise * terrain.slip[way - 1], direction


@helper
def is_open(terrain: Terrain, tile: int, situation: int) -> bool:
    """Whether it is neither a wall nor a locked door."""
    key = terrain.extras.door[terrain.extra[tile]]
    return bool(terrain.kind[tile] != WALL and situation & key == key)


@helper
def _can_cross(terrain: Terrain, row: int, column: int, side: int, situation: int) -> bool:
    if terrain.extras.barred[terrain.extra[tile_at(terrain, row, column)]] >> side & 1:
        return False
    height, width = terrain.tiles.shape
    row, column = row - DY[side], column + DX[side]
    inside = 0 <= row < height and 0 <= column < width
    return inside and is_open(terrain, tile_at(terrain, row, column), situation)


@helper
def _can_move(terrain: Terrain, row: int, column: int, direction: int, situation: int) -> bool:
    """A diagonal move needs one of the two ways round the corner to be free."""
    if direction <= STAY:
        return direction == STAY or _can_cross(terrain, row, column, direction, situation)
    sides = (UP if DY[direction] > 0 else DOWN), (RIGHT if DX[direction] > 0 else LEFT)
    for i in range(2):
        first, then = sides[i], sides[1 - i]
        if _can_cross(terrain, row, column, first, situation) and _can_cross(
            terrain, row - DY[first], column + DX[first], then, situation
        ):
            return True
    return False


@helper
def travel(
    terrain: Terrain, row: int, column: int, direction: int, gust: int, situation: int
) -> tuple[bool, int, int]:
    """Whether a move bumps, and the row and column where it comes to rest."""
    tile, extras = tile_at(terrain, row, column), terrain.extras
    extra = terrain.extra[tile]
    if terrain.kind[tile] == PORTAL:
        return False, len(terrain.tiles) - extras.portal[extra, 1], extras.portal[extra, 0] - 1
    moved = _can_move(terrain, row, column, direction, situation)
    row, column = row - moved * DY[direction], column + moved * DX[direction]
    for axis in range(2):
        push = extras.gusts[extra, gust, axis]
        side = ((LEFT, RIGHT), (DOWN, UP))[axis][int(push > 0)]
        for _ in range(abs(push)):
            if not _can_cross(terrain, row, column, side, situation):
                break
            row, column = row - DY[side], column + DX[side]
    return not moved, row, column


@helper
def pay(terrain: Terrain, origin: int, rest: int, bumped: bool) -> float:
    """The reward of a move between these tiles, without any coin or ghost."""
    reward = terrain.reward[origin] if terrain.has_exit else 0.0
    if terrain.kind[rest] == CLIFF or not terrain.has_exit:
        reward += terrain.reward[rest]
    return float(reward + bumped * terrain.bump_reward)


@helper
def _item(terrain: Terrain, row: int, column: int) -> int:
    """The bit of the coin or key that lies on a cell; else 0."""
    extras, extra = terrain.extras, terrain.extra[tile_at(terrain, row, column)]
    item = int(extras.key[extra])
    if extras.has_coin[extra]:
        for bit, cell in enumerate(terrain.coins):
            item |= int(cell == row * terrain.tiles.shape[1] + column) << bit
    return item


@helper
def take(terrain: Terrain, row: int, column: int, situation: int) -> tuple[int, float]:
    """The situation once the robot has taken what lies on a cell, and what that pays."""
    new = _item(terrain, row, column) & ~situation
    coin = terrain.extras.coin[terrain.extra[tile_at(terrain, row, column)]]
    return situation | new, coin if new else 0.0


@helper
def reach(terrain: Terrain, tile: int) -> tuple[int, int, int, int]:
    """How many cells up, right, down and left can matter to a step from a tile.

    Cells with the same tiles so far around them are taken to have the same steps, wherever those
    tiles' `bits_that_matter` agree, unless they stand on one that `is_unique`. A new rule that
    looks at anything else must say so here.
    """
    up = right = down = left = 0
    extra = terrain.extra[tile]
    for gust in range(terrain.extras.n_gusts[extra]):
        dx, dy = terrain.extras.gusts[extra, gust, 0], terrain.extras.gusts[extra, gust, 1]
        up, right, down, left = max(up, dy), max(right, dx), max(down, -dy), max(left, -dx)
    return up + 1, right + 1, down + 1, left + 1


@helper
def is_unique(terrain: Terrain, tile: int) -> bool:
    """Whether a step from a tile depends on which cell it is on."""
    return bool(terrain.kind[tile] == PORTAL)


@helper
def bits_that_matter(terrain: Terrain, row: int, column: int) -> int:
    """Those of the situation that decide what a cell does."""
    tile = tile_at(terrain, row, column)
    if terrain.kind[tile] == CLIFF:
        return -1
    return int(terrain.extras.door[terrain.extra[tile]] | _item(terrain, row, column))


@kernel
def retrace(
    terrain: Terrain, row: int, column: int, direction: int, gust: int, situation: int
) -> tuple[bool, int, int]:
    """`travel`, for telling the story of a step."""
    return travel(terrain, row, column, direction, gust, situation)
