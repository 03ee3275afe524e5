"""One pass over all cells, synchronous or in place."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.kernels import helper, kernel, template
from gridlab.core.world.cell import CLIFF, DX, DY, START, STAY, TERMINAL
from gridlab.core.world.legacy_backup import action_values, update_restart
from gridlab.core.world.legacy_mdp import Four, Mdp, mix, restart_state
from gridlab.core.world.world import World

Rule: TypeAlias = Callable[[Four, int], float]
"""A cell's new utility, from its action values and its arrows."""

NOT_PLAIN = 1 << 4


class Route(NamedTuple):
    """How a sweep gets through the cells.

    Most cells are *plain*: each move leads next door or bumps, and pays the same but for the bump.
    Their outcomes need no table, so a synchronous sweep does several in one instruction.
    """

    in_place: bool
    has_cliffs: bool
    width: int
    bump_reward: float
    bumps: Bytes
    """Bit `d` is set if direction `d` bumps; or NOT_PLAIN. Empty for a sweep in place."""
    reward: Floats
    noise: Floats
    others: Ints
    """The cells that are looked up in the tables, in reading order."""
    tables: Mdp
    """The rows of those cells alone, so that they are read from memory in one stream."""


def plan_route(world: World, mdp: Mdp, in_place: bool) -> Route:
    others = mdp.kind < CLIFF
    bumps, reward = np.empty(0, np.uint8), np.empty(0)
    if not in_place:
        bumps, reward = np.full(others.size, NOT_PLAIN, np.uint8), mdp.pays[:, STAY].copy()
        _find_plain_cells(mdp, world.width, world.bump_reward, bumps)
        others &= bumps == NOT_PLAIN
    cells = np.flatnonzero(others).astype(np.uint32)
    has_cliffs = bool((mdp.kind == CLIFF).any())
    lands = mdp.lands.take(cells, axis=0).view(np.uint32)
    tables = mdp._replace(lands=lands, pays=mdp.pays.take(cells, axis=0), noise=mdp.noise[cells])  # type: ignore[arg-type]
    plain = world.width, world.bump_reward, bumps, reward, mdp.noise
    return Route(in_place, has_cliffs, *plain, cells, tables)


@kernel
def _find_plain_cells(mdp: Mdp, width: int, bump_reward: float, bumps: Bytes) -> None:
    for s in range(width, len(bumps) - width):
        plain, bits = mdp.lands[s, STAY] == s, 0
        for d in range(4):
            bumped = mdp.lands[s, d] == s
            plain &= bumped or mdp.lands[s, d] == s + DX[d] - DY[d] * width
            plain &= mdp.pays[s, d] == mdp.pays[s, STAY] + bumped * bump_reward
            bits |= bumped << d
        bumps[s] = bits if plain else NOT_PLAIN


@helper
def _plain_action_values(route: Route, u: Floats, s: int) -> Four:
    """Equal to `action_values`, to the last bit. Unsigned indices spare a test for negatives."""
    at, row, one = np.uint64(s), np.uint64(route.width), np.uint64(1)
    mdp, bumps, r = route.tables, route.bumps[at], route.reward[at]
    bump = r + route.bump_reward + mdp.gamma * u[at]
    up, right = r + mdp.gamma * u[at - row], r + mdp.gamma * u[at + one]
    down, left = r + mdp.gamma * u[at + row], r + mdp.gamma * u[at - one]
    moves = (
        bump if bumps & 1 else up,
        bump if bumps & 2 else right,
        bump if bumps & 4 else down,
        bump if bumps & 8 else left,
    )
    return mix(route.noise[at], mdp.slip, moves, r + mdp.gamma * u[at])


@template
def sweep(rule: Rule, route: Route, arrows: Bytes, u: Floats, u_new: Floats) -> float:
    """Write the `rule` of every cell to `u_new`, and return the largest change.

    For a sweep in place, `u_new` is `u`.
    """
    # Sizes are ordered as their bits are, and only a maximum of integers is vectorised.
    mdp, largest_bits = route.tables, np.int64(0)
    for i in range(len(route.bumps) - 2 * route.width):
        at = np.uint64(i + route.width)
        old, value = u[at], rule(_plain_action_values(route, u, i + route.width), arrows[at])
        value = old if route.bumps[at] == NOT_PLAIN else value
        u_new[at] = value
        largest_bits = max(largest_bits, np.float64(abs(value - old)).view(np.int64))
    residual: float = np.int64(largest_bits).view(np.float64)

    # In place, a fall must see the new utility of a start as soon as there is one.
    follows_starts = route.in_place and route.has_cliffs and len(mdp.starts) > 0
    starts_anywhere = follows_starts and mdp.kind[mdp.starts[0]] != START
    for i in range(len(route.others)):
        s = route.others[i]
        value = rule(action_values(mdp, u, i), arrows[s])
        change = value - u[s]
        u_new[s] = value
        residual = max(residual, abs(change))
        if follows_starts and (mdp.kind[s] < TERMINAL if starts_anywhere else mdp.kind[s] == START):
            u[restart_state(mdp)] += change / len(mdp.starts)
    if route.has_cliffs:
        update_restart(mdp, u_new)
    return residual
