"""MDPs that other programs hold: as arrays, or in a Gymnasium environment."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy import sparse

from gridlab.core.mdp.table import ENDS, Table
from gridlab.core.support.arrays import Floats
from gridlab.core.support.errors import GridlabError

_SHAPES = (
    "P must be (A, S, S), dense or a sparse matrix for each action, and R (S, A) or (A, S, S)."
)


def from_arrays(P: Any, R: Any, discount: float = Table.discount, **settings: Any) -> Table:
    """States and actions are named by their numbers. `settings` are as for `Table.replace`.

    A state lacks an action whose row of `P` is all zero, or whose reward is -inf.
    """
    try:
        chances = [sparse.coo_array(matrix, dtype=np.float64) for matrix in P]
        n = chances[0].shape[0]
        if any(matrix.shape != (n, n) for matrix in chances):
            raise GridlabError(f"{_SHAPES} Here P[0] is {chances[0].shape}.")
        s, s_next = (np.concatenate([matrix.coords[i] for matrix in chances]) for i in (0, 1))
        a = np.repeat(np.arange(len(chances)), [matrix.nnz for matrix in chances])
        p, r = np.concatenate([matrix.data for matrix in chances]), _rewards(R, chances)
    except GridlabError:
        raise
    except (TypeError, ValueError, IndexError):
        raise GridlabError(_SHAPES) from None
    kept = (p != 0) & (r != -np.inf)
    columns = (column[kept] for column in (s, a, s_next, p, r))
    settings = {"name": "Arrays", "starts": int(s[kept].min(initial=n))} | settings
    return Table.from_outcomes(
        range(n), range(len(chances)), *columns, discount=discount, **settings
    )


def _rewards(R: Any, chances: list[Any]) -> Floats:
    """One for each entry of `chances`."""
    n, n_actions = chances[0].shape[0], len(chances)
    if sparse.issparse(R) and R.ndim == 2:
        R = R.toarray()
    if len(shape := np.shape(R[0])) == 2 and shape == (n, n):
        matrices = (sparse.csr_array(m) if sparse.issparse(m) else np.asarray(m) for m in R)
        parts = [r[p.coords] for p, r in zip(chances, matrices, strict=True) if p.nnz]
    else:
        R = np.asarray(R, np.float64)
        if R.shape not in ((n,), (n, n_actions)):
            raise GridlabError(f"{_SHAPES} Here S is {n}, A is {n_actions} and R is {R.shape}.")
        by_action = np.broadcast_to(R.reshape(n, -1), (n, n_actions))
        parts = [by_action[p.row, a] for a, p in enumerate(chances)]
    return np.concatenate([np.zeros(0), *parts])


def from_gymnasium(env: Any, discount: float = Table.discount, **settings: Any) -> Table:
    """From the table `P[s][a]` of (probability, next state, reward, terminated).

    An outcome that is terminated ends the episode, whatever its next state. Episodes begin as the
    environment's `initial_state_distrib` says. `settings` are as for `Table.replace`.
    """
    inner = getattr(env, "unwrapped", env)
    if not hasattr(inner, "P"):
        raise GridlabError(
            f"{inner!r:.60} has no table P of its outcomes. Give an environment that has, such as "
            'gymnasium.make("FrozenLake-v1").'
        )
    try:
        states = {name: s for s, (name, _) in enumerate(_entries(inner.P))}
        actions: dict[Any, int] = {}
        rows = [
            (s, actions.setdefault(action, len(actions)), ENDS if ended else states[to], p, r)
            for s, (_, choices) in enumerate(_entries(inner.P))
            for action, outcomes in _entries(choices)
            for p, to, r, ended in outcomes
        ]
        columns = np.array(rows, np.float64).reshape(-1, 5).T
    except (TypeError, ValueError, KeyError):
        raise GridlabError(
            "P[s][a] must list outcomes (probability, next state, reward, terminated), "
            "whose next states are in P."
        ) from None
    usual: dict[str, Any] = {
        "name": getattr(getattr(env, "spec", None), "id", type(inner).__name__)
    }
    if (weights := getattr(inner, "initial_state_distrib", None)) is not None:
        usual["starts"] = {s: float(weight) for s, weight in _entries(weights) if weight}
    return Table.from_outcomes(
        [*states], [*actions], *columns, discount=discount, **usual | settings
    )


def _entries(table: Any) -> Iterable[tuple[Any, Any]]:
    return table.items() if isinstance(table, Mapping) else enumerate(table)
