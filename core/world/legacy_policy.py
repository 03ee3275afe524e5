"""Policies as arrows: a cell's bit `a` is set if action `a` is one of those it chooses among."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from gridlab.core.mdp.policy import HasPolicy
from gridlab.core.mdp.policy import Policy as Policy
from gridlab.core.mdp.policy import PolicyLike as PolicyLike
from gridlab.core.support.arrays import Bytes, Ints
from gridlab.core.support.errors import GridlabError, unknown
from gridlab.core.world.cell import ACTIONS, TERMINAL, show_cell
from gridlab.core.world.world import World

ALL_ARROWS = 0b1111
NAMED_POLICIES = ("best", "random", *ACTIONS)

_FIRST = np.array([(bits & -bits).bit_length() - 1 for bits in range(16)])


def first_actions(arrows: Bytes) -> Ints:
    """The first action among each cell's arrows, or -1 where there is none."""
    return _FIRST.take(arrows)


def arrows_of(actions: Ints) -> Bytes:
    """One arrow a cell, and none where the action is -1."""
    return np.array([1, 2, 4, 8, 0], np.uint8)[actions]


def as_arrows(world: World, policy: PolicyLike) -> Bytes:
    """Arrows (height, width): at least one wherever the robot acts, and none elsewhere."""
    acts = world.kinds < TERMINAL
    if isinstance(policy, np.ndarray) and policy.shape == (acts.size,):
        policy = policy.reshape(world.shape)
    if isinstance(policy, HasPolicy):
        policy = policy.whole_policy()
    if isinstance(policy, Policy) and policy.arrows.shape == (acts.size,):
        policy = Policy(policy.arrows.reshape(world.shape))
    if isinstance(policy, str):
        arrows = _named(world, policy)
    else:
        arrows = policy.arrows if isinstance(policy, Policy) else _from_actions(policy)  # type: ignore[arg-type]
    if arrows.shape != world.shape:
        raise GridlabError(
            f"The policy is for a {arrows.shape[1]}×{arrows.shape[0]} world, "
            f"but this one is {world.size_text}."
        )
    for s in np.flatnonzero(acts & (arrows == 0))[:1]:
        raise GridlabError(
            f"The policy has no action for {show_cell(world.xy(s))}, where the robot needs one. "
            "Is it for another world?"
        )
    return (arrows * acts).astype(np.uint8)


def _named(world: World, name: str) -> Bytes:
    if name not in NAMED_POLICIES:
        raise unknown("policy", name, NAMED_POLICIES)
    if name == "best":
        from gridlab.core.api import solve  # the planners import this module

        return _from_actions(solve(world).policy)
    bits = ALL_ARROWS if name == "random" else 1 << ACTIONS.index(name)
    return np.full(world.shape, bits, np.uint8)


def _from_actions(policy: ArrayLike) -> Bytes:
    try:
        actions = np.asarray(policy)
    except ValueError:
        actions = np.empty(0)
    if (
        actions.ndim != 2
        or actions.dtype.kind not in "iuf"
        or not np.isin(actions, range(-1, 4)).all()
    ):
        raise GridlabError(
            "A policy is rows of actions, top row first (0 up, 1 right, 2 down, 3 left, -1 none), "
            f"or one of: {', '.join(NAMED_POLICIES)}."
        )
    return arrows_of(actions.astype(np.int8))
