"""Policies: a distribution over each state's actions.

*Arrows* are the compact case. Bit `a` is set for each action among which the choice is even.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.tables import CHOOSES, Mdp, action_counts, roles
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.errors import GridlabError, unknown

Arrows: TypeAlias = NDArray[Any]
"""Of `arrow_type`."""

_FEW_ACTIONS = 9
"""Up to so many, every set of arrows can be listed beforehand."""


@dataclass(frozen=True, eq=False)
class Policy:
    """Arrays are in the shape of a result's, or have an entry for every state."""

    arrows: Arrows
    """The actions that may be taken."""
    chances: Floats | None = None
    """(…, actions). None if the choice among the arrows is even."""

    @classmethod
    def from_chances(cls, chances: ArrayLike) -> Policy:
        """From the chance of each action. Where there is nothing to choose, they can be nan."""
        chances = np.nan_to_num(np.asarray(chances, np.float64))
        return cls(pack_arrows(chances > 0), chances)

    def table(self, n_actions: int) -> PolicyTable:
        """For kernels. The policy must have been through `checked_policy`."""
        if self.chances is not None:
            chances = self.chances.copy()
            chances[self.arrows == 0, 0] = 1.0
            return PolicyTable(np.arange(len(chances), dtype=np.int32), chances)
        if n_actions <= _FEW_ACTIONS:
            return PolicyTable(self.arrows.astype(np.int32), _all_even_chances(n_actions))
        distinct, row = np.unique(self.arrows, return_inverse=True)
        return PolicyTable(row.astype(np.int32), _even_chances(distinct, n_actions))


class PolicyTable(NamedTuple):
    """π(a|s) is `chances[row[s], a]`. A state with no choice has 1 for its action 0."""

    row: NDArray[np.int32]
    chances: Floats


@runtime_checkable
class HasPolicy(Protocol):
    """A result."""

    def whole_policy(self) -> Policy: ...


PolicyLike: TypeAlias = Policy | HasPolicy | str | Mapping[Any, Any] | ArrayLike
"""Also "best", "random", an action's name, an array of actions, or a dict of states' actions."""


def _even_chances(arrows: Arrows, n_actions: int) -> Floats:
    taken = unpack_arrows(arrows, n_actions)
    taken[arrows == 0, 0] = True
    chances: Floats = taken / taken.sum(axis=1, keepdims=True)
    return chances


@cache
def _all_even_chances(n_actions: int) -> Floats:
    return _even_chances(np.arange(1 << n_actions), n_actions)


def arrow_type(n_actions: int) -> np.dtype[Any]:
    """The smallest unsigned integer with a bit for each action; Python's own beyond 64."""
    return np.min_scalar_type((1 << n_actions) - 1)


def _bits(n_actions: int) -> Arrows:
    return np.array([1 << a for a in range(n_actions)], arrow_type(n_actions))


def pack_arrows(taken: Mask) -> Arrows:
    """From a flag for each action, along the last axis."""
    bits = _bits(taken.shape[-1])
    return np.asarray(taken @ bits, bits.dtype)


def unpack_arrows(arrows: Arrows, n_actions: int) -> Mask:
    bits = _bits(n_actions)
    return np.asarray(np.asarray(arrows).astype(bits.dtype)[..., None] & bits != 0)


def first_actions(arrows: Arrows) -> Ints:
    """The first action among each state's arrows, or -1 where there is none."""
    up_to_first = np.bitwise_count(arrows ^ (arrows - 1))
    return np.asarray(up_to_first * (arrows != 0), np.int64) - 1


def arrows_of(actions: Ints, n_actions: int) -> Arrows:
    """One arrow a state, and none where the action is -1."""
    bits = _bits(n_actions)
    return np.array([*bits, 0], bits.dtype).take(actions)


def all_arrows(mdp: Mdp, states: Ints | None = None) -> Arrows:
    """Every action that can be chosen in each of `states`, by default in every state."""
    every = np.array([(1 << n) - 1 for n in range(mdp.n_actions + 1)], arrow_type(mdp.n_actions))
    arrows: Arrows = every[action_counts(mdp, states) * (roles(mdp, states) == CHOOSES)]
    return arrows


def named_policies(problem: Problem) -> tuple[str, ...]:
    return ("best", "random", *problem.layout.actions)


def checked_policy(problem: Problem, policy: PolicyLike) -> Policy:
    """A policy for every state, with arrows wherever there is a choice and nowhere else.

    Arrows for the board alone hold in every situation. "best" is for `exact.policies.as_policy`.
    """
    mdp, layout = problem.mdp, problem.layout
    given, allowed = _as_policy(problem, policy), all_arrows(mdp)
    arrows = layout.spread(np.asarray(given.arrows), mdp.n_states, "The policy is") * (allowed != 0)
    for s in np.flatnonzero((allowed != 0) & (arrows == 0))[:1]:
        raise GridlabError(
            f"The policy has no action for {layout.show(s)}, where the robot needs one. "
            "Is it for another world?"
        )
    fitted = arrows.astype(allowed.dtype) & allowed
    for s in np.flatnonzero(fitted != arrows)[:1]:
        raise GridlabError(
            f"The policy has an action for {layout.show(s)} that does not exist there. "
            f"Choose from: {', '.join(layout.action_names(s))}."
        )
    if given.chances is None:
        return Policy(fitted)
    if given.chances.shape != (*given.arrows.shape, mdp.n_actions):
        raise GridlabError(f"The policy needs {mdp.n_actions} chances a {layout.noun}.")
    chances = np.resize(given.chances, (mdp.n_states, mdp.n_actions)) * (fitted != 0)[:, None]
    sums = chances.sum(axis=1) + (fitted == 0)
    # Loose enough for chances that were printed to three decimals.
    for s in np.flatnonzero(~(np.abs(sums - 1) < 5e-3) | (chances < 0).any(axis=1))[:1]:
        raise GridlabError(f"The policy's chances in {layout.show(s)} are not shares of 1.")
    return Policy(fitted, chances / sums[:, None])


def _as_policy(problem: Problem, policy: PolicyLike) -> Policy:
    mdp, layout = problem.mdp, problem.layout
    if isinstance(policy, Policy):
        return policy
    if isinstance(policy, HasPolicy):
        return policy.whole_policy()
    if isinstance(policy, str):
        if policy == "random":
            return Policy(all_arrows(mdp))
        if policy not in layout.actions:
            raise unknown("policy", policy, named_policies(problem))
        return Policy(arrows_of(layout.action_numbers(policy), mdp.n_actions))
    if isinstance(policy, Mapping):
        actions = np.full(mdp.n_states, -1)
        for name, action in policy.items():
            actions[layout.state(name)] = layout.action(layout.state(name), action)
        return Policy(arrows_of(actions, mdp.n_actions))
    return _from_array(problem, policy)


def _from_array(problem: Problem, policy: ArrayLike) -> Policy:
    n, layout = problem.mdp.n_actions, problem.layout
    try:
        values = np.asarray(policy)
    except ValueError:
        values = np.empty(())
    if values.dtype.kind in "iuf" and values.shape == (*layout.shape, n):
        return Policy.from_chances(values)
    if (
        values.ndim not in (1, len(layout.shape))
        or values.dtype.kind not in "iuf"
        or not np.isin(values, range(-1, n)).all()
    ):
        numbers = ", ".join(f"{a} {name}" for a, name in enumerate(layout.actions[:9]))
        form = "rows of actions, top row first" if len(layout.shape) == 2 else "a list of actions"
        raise GridlabError(
            f"A policy is {form} ({numbers}, -1 none), "
            f"or one of: {', '.join(named_policies(problem)[:11])}."
        )
    return Policy(arrows_of(values.astype(np.int64), n))
