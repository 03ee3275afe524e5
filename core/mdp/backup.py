"""The Bellman backup and the greedy choice.

`u` has a utility for every node. The helpers are for compiled loops; the plain functions take
states in an array of any shape.
"""

import numpy as np

from gridlab.core.mdp.policy import Arrows, pack_arrows
from gridlab.core.mdp.tables import (
    ABSENT,
    CHOOSES,
    Mdp,
    action_count,
    end,
    outcomes,
    roles,
    row_of,
    successor,
)
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, kernel, unsigned


@helper
def action_value(mdp: Mdp, u: Floats, s: int, a: int) -> float:
    """Q(s, a) = Σ P(s′|s,a) [r + γ U(s′)]"""
    q = 0.0
    for k in outcomes(mdp, row_of(mdp, s, a)):
        q += mdp.chance[k] * (mdp.mean_reward[k] + mdp.gamma * u[unsigned(successor(mdp, s, k))])
    return q


@helper
def best_value(mdp: Mdp, u: Floats, s: int) -> float:
    """maxₐ Q(s, a), or 0 where there is no action."""
    count = action_count(mdp, s)
    best = -np.inf if count else 0.0
    for a in range(count):
        best = max(best, action_value(mdp, u, s, a))
    return best


@helper
def chance_value(mdp: Mdp, u: Floats, node: int) -> float:
    """The mean utility of a chance node's outcomes."""
    value = 0.0
    if action_count(mdp, node):
        for k in outcomes(mdp, row_of(mdp, node, 0)):
            value += mdp.chance[k] * u[unsigned(successor(mdp, node, k))]
    return value


@kernel
def _update_chance_nodes(mdp: Mdp, u: Floats) -> None:
    for node in range(end(mdp) + 1, len(u)):
        u[node] = chance_value(mdp, u, node)


def update_chance_nodes(mdp: Mdp, u: Floats) -> None:
    """Bring their utilities into line with those of the states."""
    if len(u) > mdp.n_states + 1:
        _update_chance_nodes(mdp, u)


@kernel
def _fill_q(mdp: Mdp, u: Floats, states: Ints, q: Floats) -> None:
    for i, s in enumerate(states):
        if mdp.role[mdp.pattern[s]] == CHOOSES:
            for a in range(action_count(mdp, s)):
                q[i, a] = action_value(mdp, u, s, a)


def q_of(mdp: Mdp, u: Floats, states: Ints) -> Floats:
    """Q (…, actions), nan for an action that cannot be chosen.

    `u` may hold ±∞. An action that can lead to both gets nan too.
    """
    q = np.full((np.size(states), mdp.n_actions), np.nan)
    _fill_q(mdp, u, np.array(states, np.int64).ravel(), q)
    return q.reshape(*np.shape(states), mdp.n_actions)


def highest(q: Floats) -> Floats:
    """maxₐ, passing over nan. Several times faster than reducing so short an axis."""
    best = q[..., 0].copy()
    for a in range(1, q.shape[-1]):
        np.fmax(best, q[..., a], out=best)
    return best


def greedy_arrows(q: Floats, tie: float = 1e-12) -> Arrows:
    """The actions within `tie` × max(1, |Q|) of the best; none where `q` is nan."""
    best = highest(q)
    margin = tie * np.where(np.isfinite(best), np.maximum(1.0, np.abs(best)), 0.0)
    return pack_arrows(q >= (best - margin)[..., None])


def utilities_of(mdp: Mdp, u: Floats, states: Ints) -> Floats:
    """As people see them: nan where there is no state, as on a wall."""
    return np.where(roles(mdp, states) == ABSENT, np.nan, u[states])


def node_values(mdp: Mdp, utilities: Floats) -> Floats:
    """`u` from a utility for each state, such as a result's."""
    u = np.zeros(len(mdp.pattern))
    np.copyto(u[: mdp.n_states], utilities, where=roles(mdp) != ABSENT)
    update_chance_nodes(mdp, u)
    return u
