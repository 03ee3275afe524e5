"""Recognises tables that the tiles can stand for exactly, and declines all others.

The tiles hold four actions, each of which really goes up, right, down, left or nowhere, with the
chances that `mix` gives. A *stencil* says where each of those five ways leads and what it pays.
Every outcome of every pattern is checked against its stencil, so the tiles know no rule of the
world, and their residuals are those of the tables.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.exact.grid.tiles import DIRECTIONS, LIVE, ODD, STAY, UNEVEN, SlipShares, mix
from gridlab.core.exact.rounding import EPSILON
from gridlab.core.exact.sweeps.base import EXIT, SIZE, STEP, nothing_paid
from gridlab.core.mdp.tables import CHOOSES, EXITS, Mdp, outcomes
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, kernel

NOISE = DIRECTIONS
ABSOLUTE = 1 << 32
"""Added to a target that is a node's number, and not an offset."""
MISMATCH = 6 * EPSILON
"""The share by which a chance in the tiles may differ from the table's, through rounding."""
_NONE, _SEVERAL = -1, -2
_UNSET = -ABSOLUTE


class Stencils(NamedTuple):
    marks: Ints
    """By pattern: a bit in the byte of each of a strip's first eight masks that it belongs in."""
    targets: Ints
    """(patterns, 5)"""
    numbers: Floats
    """(patterns, 6): what each way pays, and the noise. With no choice, staying pays U."""
    most: Floats
    """As `Sweeps.most`. The steps of odd cells count only once they are laid out."""
    slip: SlipShares
    restart: int
    """The chance node if there is one, or else the one state that falls lead to; or negative."""


def find_stencils(mdp: Mdp) -> Stencils | None:
    chance_nodes, count = len(mdp.pattern) - mdp.n_states - 1, len(mdp.role)
    if not mdp.width or mdp.n_states % mdp.width or mdp.n_actions != 4 or chance_nodes > 1:
        return None
    marks, targets = np.zeros(count, np.int64), np.full((count, DIRECTIONS), _UNSET)
    tables = marks, targets, np.zeros((count, NOISE + 1)), nothing_paid()
    slip = np.zeros(4)
    fits, restart = _recognise(mdp, *tables, slip, np.empty((4, DIRECTIONS)))
    if chance_nodes:
        restart = mdp.n_states + 1
    left, right, back, stay = slip.tolist()
    shares = None if left == right and not back + stay else (left, right, back, stay)
    return Stencils(*tables, shares, restart) if fits else None


@kernel
def _recognise(
    mdp: Mdp,
    marks: Ints,
    targets: Ints,
    numbers: Floats,
    most: Floats,
    slip: Floats,
    chances: Floats,
) -> tuple[bool, int]:
    restart = _NONE
    for p, role in enumerate(mdp.role):
        row, to, pays = mdp.first_row[p], targets[p], numbers[p]
        if role == EXITS:
            for k in outcomes(mdp, row):
                pays[STAY] += mdp.chance[k] * mdp.mean_reward[k]
            most[EXIT] = max(most[EXIT], pays[STAY])
        if role != CHOOSES:
            continue
        if mdp.first_row[p + 1] - row != 4 or not _read_ways(mdp, row, to, pays, chances):
            return False, restart
        if not _fit_noise(chances, slip, pays):
            return False, restart
        _fill_unused(to, pays, mdp.width)
        marks[p] = _marks(to, pays, mdp.width, most)
        for target in to:
            if ABSOLUTE <= target < ABSOLUTE + mdp.n_states:
                restart = target - ABSOLUTE if restart in (_NONE, target - ABSOLUTE) else _SEVERAL
    return True, restart


@helper
def _read_ways(mdp: Mdp, first_row: int, to: Ints, pays: Floats, chances: Floats) -> bool:
    """Sort outcomes into ways by their labels. Say if each way has one target and one reward."""
    chances[:] = 0.0
    for a in range(4):
        for k in outcomes(mdp, first_row + a):
            d, target = mdp.label[k], mdp.offset[k] + ABSOLUTE * (not mdp.relative[k])
            if d >= DIRECTIONS:
                return False
            if to[d] != _UNSET and (to[d] != target or pays[d] != mdp.mean_reward[k]):
                return False
            to[d], pays[d] = target, mdp.mean_reward[k]
            chances[a, d] += mdp.chance[k]
    return True


@helper
def _fit_noise(chances: Floats, slip: Floats, pays: Floats) -> bool:
    """Take the noise from the first action, and the slip from the first pattern that has noise.

    Say whether `mix` then gives every action's chances.
    """
    ahead, right, back, left, stay = chances[0]
    astray = (left + right) + (back + stay)
    noise = pays[NOISE] = 1.0 - ahead if ahead < 0.5 else astray
    if astray and not slip[0] + slip[1] + slip[2] + slip[3]:
        for i, chance in enumerate((left, right, back, stay)):
            slip[i] = chance / astray
    fits = True
    for d in range(DIRECTIONS):
        way = 1.0 * (d == 0), 1.0 * (d == 1), 1.0 * (d == 2), 1.0 * (d == 3)
        mixed = mix(noise, (slip[0], slip[1], slip[2], slip[3]), way, 1.0 * (d == STAY))
        for a in range(4):
            fits &= abs(mixed[a] - chances[a, d]) <= MISMATCH * chances[a, d]
    return fits


@helper
def next_door(d: int, width: int) -> int:
    return (-width, 1, width, -1)[d]


@helper
def _fill_unused(to: Ints, pays: Floats, width: int) -> None:
    """A way that has no chance can be anything. It is cheapest if staying is like a bump."""
    if to[STAY] == _UNSET:
        to[STAY], pays[STAY], most = 0, pays[0], 2
        for bump in (0, to[0], to[1], to[2], to[3]):
            # The ways that end where a bump does, or one cell on from there.
            agree = 0
            for d in range(4):
                agree += to[d] - bump in (0, next_door(d, width))
            if agree > most and abs(bump) < ABSOLUTE // 2:
                to[STAY], most = bump, agree
    for d in range(4):
        if to[d] == _UNSET:
            to[d], pays[d] = to[STAY], pays[STAY]


@helper
def _marks(to: Ints, pays: Floats, width: int, most: Floats) -> int:
    moves, odd, uneven, highest = 0, to[STAY] != 0, False, pays[STAY]
    for d in range(4):
        moves |= (to[d] == next_door(d, width)) << 8 * d
        odd |= to[d] not in (0, next_door(d, width))
        uneven |= pays[d] != pays[STAY]
        highest, most[SIZE] = max(highest, pays[d]), max(most[SIZE], abs(pays[d]), abs(pays[STAY]))
    # Such a reward may be for ending, which only a look at the target can tell.
    odd |= uneven and highest >= 0
    if not odd:
        most[STEP] = max(most[STEP], highest)
    return (1 << 8 * ODD if odd else moves) | 1 << 8 * LIVE | uneven << 8 * UNEVEN
