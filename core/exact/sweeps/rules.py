"""What a sweep does besides Bellman's backup, and which changes it takes notice of."""

import math
from typing import NamedTuple, TypeVar

import numpy as np

from gridlab.core.mdp.tables import CHOOSES, Mdp, action_count, outcomes, row_of
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper, kernel

LOST = -1e300
"""Stands for −∞, which a chance of 0 would turn into nan."""
RISKS_LOSS = -1e200
"""A value below this has some chance of `LOST` in it."""
SLACK = 8.0
"""Utilities within so many of the changes that sweeps ignore may differ only through that."""
NEVER = 1e-30
"""Stands for no chance of leaving a state, so that its number of tries is huge but finite."""
SAMPLE = 128
"""States enough for a median, and few enough to take no time."""

Number = TypeVar("Number", float, Floats)


class SweepRules(NamedTuple):
    gamma: float
    start: float
    """The utility that states begin with."""
    toll: float = 0.0
    """What a usual step costs, at discount 1. Only the order of the sweeps depends on it."""
    floor: float = LOST / 4
    """The price of giving up: no utility falls below it."""
    ceiling: float = -LOST
    bonus: float = 0.0
    """Added to the reward of every step."""


def rules_for(mdp: Mdp, usual: float) -> SweepRules:
    """States begin with what it is worth to earn the `usual` reward for ever."""
    if mdp.gamma < 1:
        return SweepRules(mdp.gamma, usual / (1 - mdp.gamma))
    # Deeper than a slow walk through every state, or many falls. If not, the sweeps give up.
    depth = 16 * mdp.n_states * abs(usual) + 1024 * largest_reward(mdp) + 1e-100
    floor = -(2.0 ** math.ceil(math.log2(depth)))
    return SweepRules(1.0, floor, abs(usual), floor)


def largest_reward(mdp: Mdp) -> float:
    return float(np.abs(mdp.mean_reward).max(initial=0.0))


def usual_reward(mdp: Mdp) -> float:
    """The median, over a sample of the states, of the most that an action is expected to pay."""
    rewards = np.empty(2 * SAMPLE)
    rewards = np.sort(rewards[: _sample_rewards(mdp, rewards)])
    return float(rewards[len(rewards) // 2]) if len(rewards) else 0.0


@kernel
def _sample_rewards(mdp: Mdp, rewards: Floats) -> int:
    count = 0
    for s in range(0, mdp.n_states, (mdp.n_states // SAMPLE + 1) | 1):
        if mdp.role[mdp.pattern[s]] == CHOOSES:
            rewards[count], count = -np.inf, count + 1
            for a in range(action_count(mdp, s)):
                rewards[count - 1] = max(rewards[count - 1], _expected_reward(mdp, s, a))
    return count


@helper
def _expected_reward(mdp: Mdp, s: int, a: int) -> float:
    """With no rounding if every outcome pays the same."""
    row = row_of(mdp, s, a)
    reward = first = float(mdp.mean_reward[mdp.first_outcome[row]])
    for k in outcomes(mdp, row):
        reward += mdp.chance[k] * (mdp.mean_reward[k] - first)
    return reward


@helper
def resolution(rules: SweepRules, threshold: float, u: Number, rounding: float) -> Number:
    """The least change that counts, in utilities near `u`.

    Far from every goal, utilities hardly differ from where they began. Following such differences
    to some three digits gains no accuracy that was asked for, but gives those states their arrows.
    """
    height = 1e3 * abs(u - rules.start) + 1e-200  # or sweeps would go on into slow subnormals
    return threshold * (height / (1.0 + height)) + rounding * abs(u)
