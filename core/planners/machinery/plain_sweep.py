"""An accelerator for synchronous sweeps of a large grid.

Most of its cells are *plain*: each move leads next door or bumps, and pays accordingly. They
need no look-up in the tables, so the processor backs up several with each instruction. The *odd*
ones, such as terminals and those with wind, look up just the five ways that a move can go.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridlab.core.exact.grid.stencils import ABSOLUTE, NOISE, Stencils, find_stencils
from gridlab.core.exact.grid.tiles import DIRECTIONS, STAY, mix
from gridlab.core.mdp.policy import Arrows
from gridlab.core.mdp.tables import CHOOSES, EXITS, Mdp, roles
from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask
from gridlab.core.support.kernels import helper, kernel, unsigned

NOT_PLAIN = 1 << 4
_FEWEST = 1024
"""Fewer states are swept in microseconds anyway."""
_Value = Callable[[tuple[float, ...], Arrows, int], float]
"""A state's utility from its Q-values."""


class PlainCells(NamedTuple):
    width: int
    gamma: float
    pattern: Ints
    stencils: Stencils
    odd: Ints
    bumps: Bytes
    """By state: bit `d` is set if direction `d` bumps; or NOT_PLAIN."""
    reward: Floats
    bump_reward: Floats
    noise: Floats


def plain_cells(mdp: Mdp, left_out: Mask) -> PlainCells | None:
    stencils = find_stencils(mdp) if mdp.n_states >= _FEWEST else None
    if stencils is None:
        return None
    to, pays = stencils.targets, stencils.numbers[:, :DIRECTIONS]
    bumps = to[:, :STAY] == 0
    moved, bumped = (pays[np.arange(len(pays)), way.argmax(axis=1)] for way in (~bumps, bumps))
    plain = (pays[:, :STAY] == np.where(bumps, bumped[:, None], moved[:, None])).all(axis=1)
    plain &= mdp.role == CHOOSES
    if stencils.slip and stencils.slip[3]:
        plain &= (to[:, STAY] == 0) & (pays[:, STAY] == moved)
    plain &= (bumps | (to[:, :STAY] == (-mdp.width, 1, mdp.width, -1))).all(axis=1)
    by_pattern = np.where(plain, bumps @ (1, 2, 4, 8), NOT_PLAIN).astype(np.uint8)
    pattern = mdp.pattern[: mdp.n_states]
    marks = by_pattern.take(pattern)
    # The kernel reads all four neighbours before it chooses, which the outer rows do not have.
    marks[left_out] = marks[: mdp.width] = marks[-mdp.width :] = NOT_PLAIN
    numbers = (column.take(pattern) for column in (moved, bumped, stencils.numbers[:, NOISE]))
    odd = np.flatnonzero((marks == NOT_PLAIN) & (roles(mdp) <= EXITS) & ~left_out)
    return PlainCells(mdp.width, mdp.gamma, pattern, stencils, odd, marks, *numbers)


@kernel
def plain_sweep(cells: PlainCells, arrows: Arrows, u: Floats, u_new: Floats) -> float:
    """Value iteration's sweep or, unless `arrows` is empty, policy evaluation's."""
    # Each gets a loop of its own. Only AVX-512 can vectorise one that may or may not read arrows.
    if len(arrows):
        return _sweep(_mean, cells, arrows, u, u_new)
    return _sweep(_best, cells, arrows, u, u_new)


@helper
def _sweep(value_of: _Value, cells: PlainCells, arrows: Arrows, u: Floats, u_new: Floats) -> float:
    # Sizes are ordered as their bits are, and only a maximum of integers is vectorised.
    delta = np.int64(0)
    for i in range(len(cells.bumps) - 2 * cells.width):
        s = unsigned(i + cells.width)
        q, old = _action_values(cells, u, s), u[s]
        value = value_of(q, arrows, s)
        u_new[s] = value = old if cells.bumps[s] == NOT_PLAIN else value
        delta = max(delta, np.float64(abs(value - old)).view(np.int64))
    for s in cells.odd:
        u_new[unsigned(s)] = value = _odd_value(value_of, cells, arrows, u, s)
        delta = max(delta, np.float64(abs(value - u[unsigned(s)])).view(np.int64))
    return float(np.int64(delta).view(np.float64))


@helper
def _action_values(cells: PlainCells, u: Floats, s: int) -> tuple[float, ...]:
    row, one, bumps, r = unsigned(cells.width), unsigned(1), cells.bumps[s], cells.reward[s]
    gamma = cells.gamma
    still, bump = r + gamma * u[s], cells.bump_reward[s] + gamma * u[s]
    up, right = r + gamma * u[s - row], r + gamma * u[s + one]
    down, left = r + gamma * u[s + row], r + gamma * u[s - one]
    up, right = bump if bumps & 1 else up, bump if bumps & 2 else right
    down, left = bump if bumps & 4 else down, bump if bumps & 8 else left
    return mix(cells.noise[s], cells.stencils.slip, (up, right, down, left), still)


@helper
def _odd_value(value_of: _Value, cells: PlainCells, arrows: Arrows, u: Floats, s: int) -> float:
    p, stencils = unsigned(cells.pattern[unsigned(s)]), cells.stencils
    if not stencils.marks[p]:  # an exit
        return float(stencils.numbers[p, STAY])

    def going(d: int) -> float:
        target = stencils.targets[p, d]
        to = target - ABSOLUTE if target >= ABSOLUTE else s + target
        return float(stencils.numbers[p, d] + cells.gamma * u[unsigned(to)])

    moves = going(0), going(1), going(2), going(3)
    q = mix(stencils.numbers[p, NOISE], stencils.slip, moves, going(STAY))
    return value_of(q, arrows, unsigned(s))


@helper
def _best(q: tuple[float, ...], arrows: Arrows, s: int) -> float:
    return max(max(q[0], q[1]), max(q[2], q[3]))


@helper
def _mean(q: tuple[float, ...], arrows: Arrows, s: int) -> float:
    total, count = 0.0, 0
    for a in range(4):
        if arrows[s] >> a & 1:
            total, count = total + q[a], count + 1
    return total / max(count, 1)
