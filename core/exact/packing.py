"""Fills tiles in from a world, all at first and a few after an edit."""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.jumps import pack_odd
from gridlab.core.exact.lanes import LANES, choose, filled, load, magnitude, maximum, store, top
from gridlab.core.exact.tiles import (
    BEST,
    COLUMNS,
    EXIT,
    GIVEN,
    LAST_STEP,
    LAYERS,
    LEAVES,
    LIVE,
    LOST,
    MASKS,
    ODD,
    SIZE,
    STEP,
    STRIPS,
    UNEVEN,
    Rules,
    Tiles,
    best,
    by_action,
    corner_of,
    first_slot,
    load_four,
    mask,
    times,
    total,
)
from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.cell import STAY, TERMINAL, WALL
from gridlab.core.world.legacy_mdp import Terrain, odd_tiles, tile_at
from gridlab.core.world.world import World

_OPEN, _ACTS, _ODD_FROM, _ODD_INTO = 0, 12, 24, 36
"""Where each mark's bits begin. A strip has ten of each: its lanes, and one on either side."""
_ROUND_DOWN = 1 - 2e-7
"""Tries are kept in single precision, and must not carry a utility past its mark."""


class Source(NamedTuple):
    """What tiles are filled from."""

    terrain: Terrain
    policy: Bytes
    """Flat arrows; empty if none is given."""
    marks: Ints
    """For each of the world's own tiles, a bit for each mark."""
    rewards: Floats
    """For each of them, what a plain step from it pays, or its utility if there is no step."""


def source_of(world: World, terrain: Terrain, policy: Bytes) -> Source:
    flags = terrain.kind != WALL, terrain.kind < TERMINAL, *odd_tiles(world, terrain)
    marks = np.dot((1 << _OPEN, 1 << _ACTS, 1 << _ODD_FROM, 1 << _ODD_INTO), flags)
    rewards = terrain.reward * (terrain.kind < TERMINAL + terrain.has_exit)
    return Source(terrain, policy, marks, rewards)


def pack(source: Source, tiles: Tiles, rules: Rules, numbers: Ints, fresh: bool) -> None:
    """Lay out the tiles `numbers`. Unless they are `fresh`, swept cells keep their utilities.

    Most worlds need only some of the kernels, and so never wait for the rest to compile.
    """
    terrain, policy, marks, rewards = source
    room = np.empty(STRIPS + 4, np.int64)
    if _pack_plain(terrain, marks, rewards, tiles, numbers, rules.start, fresh, room):
        pack_odd(terrain, tiles, numbers)
    if rules.choice != BEST:
        _mark_arrows(policy, terrain.tiles.shape[1], tiles, numbers)
    _count_tries(tiles, rules, numbers)


@kernel
def _pack_plain(
    terrain: Terrain,
    marks: Ints,
    rewards: Floats,
    tiles: Tiles,
    numbers: Ints,
    start: float,
    fresh: bool,
    nearby: Ints,
) -> bool:
    """Lay out the plain cells, and mark the rest as odd. Say if there are any."""
    any_odd, zero, nothing = False, filled(0.0), filled(LOST)
    for tile in numbers:
        _copy_cells(terrain, marks, rewards, tiles, tile, nearby)
        step, exit_, size = nothing, zero, zero
        for part in range(STRIPS):
            strip, at = tile * STRIPS + part, first_slot(tiles, tile) + part * tiles.half
            kept = 0 if fresh else mask(tiles, strip, LIVE)
            live, odd = _mask_strip(tiles, strip, nearby)
            reward, plain = load(tiles.cells, 2 * LANES * strip), live & ~odd
            store(tiles.u, at, choose(live, choose(kept, load(tiles.u, at), filled(start)), reward))
            bumped, free = reward + terrain.bump_reward, 255
            for d in range(4):
                free &= mask(tiles, strip, d)
            bumps = plain & ~free if terrain.bump_reward else 0
            tiles.masks[np.uint64(MASKS * strip + UNEVEN)] = bumps != 0
            for d in range(4 if bumps else 0):
                pay = choose(mask(tiles, strip, d), reward, bumped)
                store(tiles.pays, LANES * (4 * strip + d), pay)
            step = best((step, step, choose(plain, reward, step), choose(bumps, bumped, step)))
            size = maximum(size, magnitude(choose(plain, reward, zero)))
            size = maximum(size, magnitude(choose(bumps, bumped, zero)))
            exit_, any_odd = maximum(exit_, choose(live, zero, reward)), any_odd | (odd != 0)
        tiles.facts[STEP, tile], tiles.facts[LAST_STEP, tile] = top(step), 0.0
        tiles.facts[EXIT, tile], tiles.facts[SIZE, tile] = top(exit_), top(size)
    return any_odd


@helper
def _copy_cells(
    terrain: Terrain, marks: Ints, rewards: Floats, tiles: Tiles, tile: int, nearby: Ints
) -> None:
    """Copy a tile's rewards and noise. `nearby` gets the marks of its strips, and a row beyond."""
    height, width = terrain.tiles.shape
    first_row, left = corner_of(tiles, tile)
    for part in range(-2, STRIPS + 2):
        row, first, found = first_row + (part >> 1), left + (part & 1), 0
        lanes = min(LANES, width - first + 1 >> 1) if 0 <= row < height else 0
        if 0 <= part < STRIPS:
            place = 2 * LANES * (tile * STRIPS + part)
            store(tiles.cells, place, filled(0.0))
            store(tiles.cells, place + LANES, filled(0.0))
            for lane in range(lanes):
                cell = tile_at(terrain, row, first + 2 * lane)
                found |= marks[cell] << lane + 1
                tiles.cells[np.uint64(place + lane)] = rewards[cell]
                tiles.cells[np.uint64(place + LANES + lane)] = terrain.noise[cell]
            beyond, bit = (left - 1, 0) if part & 1 else (left + COLUMNS, LANES + 1)
            if row < height and 0 <= beyond < width:
                found |= marks[tile_at(terrain, row, beyond)] << bit
        else:
            for lane in range(lanes):
                found |= marks[tile_at(terrain, row, first + 2 * lane)] << lane + 1
        nearby[np.uint64(part + 2)] = found


@helper
def _mask_strip(tiles: Tiles, strip: int, nearby: Ints) -> tuple[int, int]:
    """Set the masks as if odd cells never moved. Return the live lanes and the odd ones."""
    own, first = strip % STRIPS + 2, MASKS * strip
    here, beside = nearby[np.uint64(own)] >> 1, nearby[np.uint64(own ^ 1)] >> (own & 1)
    around = nearby[np.uint64(own - 2)] >> 1, beside >> 1, nearby[np.uint64(own + 2)] >> 1, beside
    live = here >> _ACTS & 255
    odd = live & (here >> _ODD_FROM | (around[0] | around[1] | around[2] | around[3]) >> _ODD_INTO)
    for d in range(4):
        moves = around[d] >> _OPEN & ~odd
        tiles.masks[np.uint64(first + d)] = tiles.masks[np.uint64(first + LEAVES + d)] = moves
    tiles.masks[np.uint64(first + LIVE)], tiles.masks[np.uint64(first + ODD)] = live, odd
    tiles.masks[np.uint64(first + LAYERS)] = tiles.masks[np.uint64(first + LEAVES + STAY)] = 0
    return live, odd


@kernel
def _mark_arrows(policy: Bytes, width: int, tiles: Tiles, numbers: Ints) -> None:
    """Put in `tries` 1 for each action that may be taken, and 0 for the rest."""
    for tile in numbers:
        first_row, left = corner_of(tiles, tile)
        for strip in range(tile * STRIPS, (tile + 1) * STRIPS):
            first = (first_row + (strip % STRIPS >> 1)) * width + left + (strip & 1)
            for lane in range(LANES):
                arrows = policy[min(first + 2 * lane, len(policy) - 1)]
                for a in range(4):
                    tiles.tries[np.uint64(LANES * (4 * strip + a) + lane)] = arrows >> a & 1


@kernel
def _count_tries(tiles: Tiles, rules: Rules, numbers: Ints) -> None:
    one, stays = filled(1.0), filled(1.0 - rules.gamma + 1e-30)
    for tile in numbers:
        for strip in range(tile * STRIPS, (tile + 1) * STRIPS):
            moves = (
                choose(mask(tiles, strip, LEAVES), one, stays),
                choose(mask(tiles, strip, LEAVES + 1), one, stays),
                choose(mask(tiles, strip, LEAVES + 2), one, stays),
                choose(mask(tiles, strip, LEAVES + 3), one, stays),
            )
            still, place = choose(mask(tiles, strip, LEAVES + STAY), one, stays), 4 * LANES * strip
            # The chance that a try is the last, by leaving the cell or through the discount.
            last = by_action(tiles, rules, strip, moves, still)
            taken = (one, one, one, one) if rules.choice == BEST else load_four(tiles.tries, place)
            if rules.choice == GIVEN:
                overall = total(times(taken, last)) + 1e-200
                last = overall, overall, overall, overall
            for a in range(4):
                store(tiles.tries, place + a * LANES, _ROUND_DOWN * taken[a] / last[a])
