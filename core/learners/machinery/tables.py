"""What every learner keeps: its estimates, its counts and its settings."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.experience import EXIT
from gridlab.core.support.arrays import Bytes, Floats
from gridlab.core.support.kernels import helper
from gridlab.core.support.rng import Rng
from gridlab.core.world.cell import CLIFF, TERMINAL
from gridlab.core.world.world import World

DECAYS = -1.0
"""In place of an α or ε that follows its schedule."""
EPSILON_GREEDY, SOFTMAX, OPTIMISTIC = range(3)


class Knobs(NamedTuple):
    """The settings as kernels read them. A method ignores those that it does not offer."""

    gamma: float
    idle_gamma: float
    """The discount that an estimated model puts on a step that pays nothing."""
    alpha: float
    exploration: int
    epsilon: float
    temperature: float
    r_plus: float
    n_e: int
    lam: float
    replacing: bool
    first_visit: bool
    planning_steps: int
    backups: int


class Learner(NamedTuple):
    """Tables are indexed by state. Nothing here comes from the world's transitions or rewards."""

    q: Floats
    """(states, 4). A terminal's only action is EXIT; its other three are −∞."""
    u: Floats
    """(states,)"""
    tries: NDArray[np.int64]
    """(states, 4): N(s, a), the step being learned from included."""
    arrows: Bytes
    """(cells,): the policy that a passive learner follows."""
    knobs: Knobs
    rng: Rng


def initial_estimates(world: World, initial: float) -> tuple[Floats, Floats]:
    """Q and U before any experience."""
    kinds = world.kinds.ravel()
    q, u = np.zeros((kinds.size + 2, 4)), np.zeros(kinds.size + 2)
    if initial:
        estimated = kinds < (CLIFF if world.reward_timing == "state" else TERMINAL)
        q[:-2][estimated] = u[:-2][estimated] = initial
    q[np.flatnonzero(kinds == TERMINAL), EXIT + 1 :] = -np.inf
    return q, u


@helper
def best_value(q: Floats, s: int) -> float:
    """max over a of Q(s, a)."""
    return float(max(max(q[s, 0], q[s, 1]), max(q[s, 2], q[s, 3])))


@helper
def visits(learner: Learner, s: int) -> int:
    """N(s)."""
    tries = learner.tries
    return int(tries[s, 0] + tries[s, 1] + tries[s, 2] + tries[s, 3])


@helper
def is_exit(q: Floats, s: int) -> bool:
    """Whether the only action in `s` is to exit."""
    return bool(q[s, EXIT + 1] == -np.inf)
