"""What each of a run's policies earns from the start.

A comparison evaluates thousands of policies, most of which reach few cells. The exact solver would
spend longer setting each one up, under the GIL, than the learner took to find it. So a kernel folds
the cells that a policy reaches into its start, and leaves the large and the doubtful to the solver.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridlab.core.analysis.quality import shortfall
from gridlab.core.api import finish
from gridlab.core.planners.auto import start_exact
from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.legacy_mdp import (
    DIRECTIONS,
    Mdp,
    chance,
    end_state,
    n_states,
    restart_state,
)
from gridlab.core.world.legacy_policy import Policy
from gridlab.core.world.world import World

MOST_STATES = 400
NOISE = 2e-6
"""Two utilities, each exact to 1e-6, cannot be told apart within this."""


class _Chain(NamedTuple):
    """The states that a policy reaches, numbered in the order found from the restart state."""

    number: Ints
    """Of each state of the world, or -1."""
    states: Ints
    p: Floats
    """(from, to), discounted."""
    leak: Floats
    """1 less the sum of a row of `p`, kept apart so that nothing is ever subtracted."""
    reward: Floats
    size: Floats
    """The expected |reward|."""


class Judge:
    """`best` holds the best utilities of the world's starts. `check` may raise to cancel."""

    def __init__(self, world: World, mdp: Mdp, best: Floats, check: Callable[..., None]) -> None:
        self._world, self._mdp, self._best, self._check = world, mdp, best, check
        most = min(MOST_STATES, n_states(self._mdp))
        numbers = np.full(n_states(self._mdp), -1), np.empty(most, np.int64)
        self._chain = _Chain(*numbers, np.empty((most, most)), *np.empty((3, most)))
        self._last = b"", math.nan, math.nan

    def __call__(self, policies: Bytes) -> tuple[Floats, Floats]:
        """The start utility and the loss of each row of arrows."""
        earned, losses = np.full((2, len(policies)), np.nan)
        # Where some starts are infinite, only the losses of the others tell policies apart.
        if np.isfinite(self._best).all():
            _start_utilities(self._mdp, policies, self._chain, earned)
            losses = shortfall(self._best.mean(), earned, NOISE)
        for n in np.flatnonzero(np.isnan(earned)):
            earned[n], losses[n] = self._exactly(policies[n])
        return earned, losses

    def _exactly(self, arrows: Bytes) -> tuple[float, float]:
        """Remembers the last policy, since a settled learner keeps to one."""
        if (key := arrows.tobytes()) != self._last[0]:
            world = self._world
            run = start_exact(world, policy=Policy(arrows.reshape(world.shape)))
            exact = finish(run, self._check)
            losses = shortfall(self._best, exact.utilities.take(world.starts), NOISE)
            self._last = key, exact.start_utility, float(losses.mean())
        return self._last[1:]


@kernel
def _start_utilities(mdp: Mdp, policies: Bytes, chain: _Chain, out: Floats) -> None:
    """Leaves `out` as it is where the exact solver is needed."""
    for n in range(len(policies)):
        count, fits = _reach(mdp, policies[n], chain)
        if fits:
            _tabulate(mdp, policies[n], chain, count)
            out[n] = _fold(chain, count)
        for i in range(count):
            chain.number[chain.states[i]] = -1


@helper
def _outcome(mdp: Mdp, arrows: Bytes, s: int, k: int) -> tuple[float, int, float]:
    """The chance, next state and reward of the kth way out of `s`."""
    if s == restart_state(mdp):
        return 1 / len(mdp.starts), int(mdp.starts[k]), 0.0
    total, choices = 0.0, 0
    for a in range(4):
        if arrows[s] >> a & 1 or arrows[s] == 0:
            total, choices = total + chance(mdp, s, a, k), choices + 1
    return total / choices, int(mdp.lands[s, k]), mdp.pays[s, k]


@helper
def _reach(mdp: Mdp, arrows: Bytes, chain: _Chain) -> tuple[int, bool]:
    chain.states[0], chain.number[restart_state(mdp)] = restart_state(mdp), 0
    i, count = 0, 1
    while i < count:
        for k in range(DIRECTIONS if i else len(mdp.starts)):
            p, s_next, _ = _outcome(mdp, arrows, chain.states[i], k)
            if p > 0 and s_next != end_state(mdp) and chain.number[s_next] < 0:
                if count == len(chain.states):
                    return count, False
                chain.states[count], chain.number[s_next] = s_next, count
                count += 1
        i += 1
    return count, True


@helper
def _tabulate(mdp: Mdp, arrows: Bytes, chain: _Chain, count: int) -> None:
    for i in range(count):
        gamma = mdp.gamma if i else 1.0
        chain.leak[i], chain.reward[i], chain.size[i] = 1 - gamma, 0.0, 0.0
        for j in range(count):
            chain.p[i, j] = 0.0
        for k in range(DIRECTIONS if i else len(mdp.starts)):
            p, s_next, r = _outcome(mdp, arrows, chain.states[i], k)
            chain.reward[i] += p * r
            chain.size[i] += p * abs(r)
            if s_next == end_state(mdp):
                chain.leak[i] += gamma * p
            elif p > 0:
                chain.p[i, chain.number[s_next]] += gamma * p


@helper
def _fold(chain: _Chain, count: int) -> float:
    """Substitute each state's equation into those before it, until only the first is left."""
    p, leak, reward, size = chain.p, chain.leak, chain.reward, chain.size
    loses_for_ever, leaves = False, 1.0
    for k in range(count - 1, -1, -1):
        leaves = leak[k]
        for j in range(k):
            leaves += p[k, j]
        if leaves == 0:
            # A loop with no way out, at discount 1, and `reward` is that of one lap.
            if size[k] > 0 and reward[k] > -1e-9 * size[k]:
                return math.nan
            loses_for_ever |= size[k] > 0
            leak[k] = leaves = 1.0
        for i in range(k):
            if p[i, k] > 0:
                share = p[i, k] / leaves
                for j in range(k):
                    p[i, j] += share * p[k, j]
                leak[i] += share * leak[k]
                reward[i] += share * reward[k]
                size[i] += share * size[k]
    if loses_for_ever:
        return -math.inf
    cancels = size[0] > 1e6 * max(leaves, abs(reward[0]))
    return math.nan if cancels else float(reward[0] / leaves)
