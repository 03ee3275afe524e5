"""The Bellman backup and the greedy choice, which all planners share.

`u` always has `n_states(mdp)` entries. The helpers are for compiled loops; the plain functions
take flat cell indices of any shape, as the `_at` methods of a run do.
"""

import numpy as np

from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.cell import CLIFF, DOWN, LEFT, RIGHT, STAY, TERMINAL, UP
from gridlab.core.world.legacy_mdp import (
    DIRECTIONS,
    Four,
    Mdp,
    chance,
    mix,
    n_states,
    restart_state,
)


@helper
def outcome_value(mdp: Mdp, u: Floats, s: int, direction: int) -> float:
    """r + γ U(s′) if the move from `s` really goes in `direction`."""
    value: float = mdp.pays[s, direction] + mdp.gamma * u[mdp.lands[s, direction]]
    return value


@helper
def action_values(mdp: Mdp, u: Floats, s: int) -> Four:
    """Q(s, a) = Σ p · (r + γ U(s′)) for each action. `u` must be finite."""
    up, right = outcome_value(mdp, u, s, UP), outcome_value(mdp, u, s, RIGHT)
    down, left = outcome_value(mdp, u, s, DOWN), outcome_value(mdp, u, s, LEFT)
    still = outcome_value(mdp, u, s, STAY) if mdp.slip[3] else 0.0
    return mix(mdp.noise[s], mdp.slip, (up, right, down, left), still)


@helper
def largest(q: Four) -> float:
    return max(max(q[0], q[1]), max(q[2], q[3]))


@helper
def mean_over(q: Four, arrows: int) -> float:
    """The value of choosing evenly among `arrows`; with none, as on a terminal, that of any."""
    total, count = 0.0, 0
    for a in range(4):
        if arrows >> a & 1:
            total, count = total + q[a], count + 1
    return total / count if count else q[0]


@helper
def update_restart(mdp: Mdp, u: Floats) -> None:
    """Make the utility after a fall the mean over the starts."""
    total = 0.0
    for s in mdp.starts:
        total += u[s]
    u[restart_state(mdp)] = total / max(len(mdp.starts), 1)


@kernel
def _fill_q(mdp: Mdp, u: Floats, cells: Ints, q: Floats) -> None:
    for i, s in enumerate(cells):
        for a in range(4):
            total = 0.0
            for direction in range(DIRECTIONS):
                p = chance(mdp, s, a, direction)
                if p > 0.0:
                    total += p * outcome_value(mdp, u, s, direction)
            q[i, a] = total if mdp.kind[s] < TERMINAL else np.nan


def q_of(mdp: Mdp, u: Floats, cells: Ints) -> Floats:
    """Q (..., 4), nan where the robot does not act.

    `u` may hold ±∞. An action that can lead to both gets nan.
    """
    q = np.empty((np.size(cells), 4))
    _fill_q(mdp, u, np.array(cells, np.int64).ravel(), q)
    return q.reshape(*np.shape(cells), 4)


@kernel
def _fill_chances(mdp: Mdp, cells: Ints, arrows: Bytes, chances: Floats) -> None:
    for i, s in enumerate(cells):
        for d in range(DIRECTIONS):
            up, right = chance(mdp, s, UP, d), chance(mdp, s, RIGHT, d)
            down, left = chance(mdp, s, DOWN, d), chance(mdp, s, LEFT, d)
            chances[i, d] = mean_over((up, right, down, left), arrows[i])


def chances_of(mdp: Mdp, cells: Ints, arrows: Ints | int) -> Floats:
    """(cells, 5): the chance of really going each way, when choosing evenly among `arrows`."""
    chances = np.empty((len(cells), DIRECTIONS))
    _fill_chances(mdp, np.array(cells, np.int64), np.full(len(cells), arrows, np.uint8), chances)
    return chances


def greedy_arrows(q: Floats, tie: float = 1e-12) -> Bytes:
    """The actions within `tie` × max(1, |Q|) of the best; none where `q` is nan."""
    best = np.fmax(np.fmax(q[..., 0], q[..., 1]), np.fmax(q[..., 2], q[..., 3]))
    margin = tie * np.where(np.isfinite(best), np.maximum(1.0, np.abs(best)), 0.0)
    ties = q >= (best - margin)[..., None]
    return np.packbits(ties, axis=-1, bitorder="little")[..., 0]


def utilities_of(mdp: Mdp, u: Floats, cells: Ints) -> Floats:
    """The utilities of `cells` as people see them: nan on walls and cliffs."""
    return np.where(mdp.kind[cells] < CLIFF, u[cells], np.nan)


def state_values(mdp: Mdp, utilities: Floats) -> Floats:
    """`u` for utilities (height, width), such as those of a result."""
    u = np.zeros(n_states(mdp))
    np.copyto(u[:-2], utilities.ravel(), where=mdp.kind < CLIFF)
    if len(mdp.starts):
        with np.errstate(invalid="ignore"):
            u[-2] = u[mdp.starts].mean()
    return u
