"""What every update rule can count on. Its estimates and its own settings are in its *memory*."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.exploration.choice import FollowedPolicy
from gridlab.core.learners.machinery.exploration.tours import Tours
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper
from gridlab.core.support.rng import Rng

DECAYS = -1.0
"""In place of an α or ε that follows its schedule."""
AUTOMATIC, EPSILON_GREEDY, SOFTMAX, OPTIMISTIC = range(4)
_BIAS = 0.02
"""The highest of many noisy estimates is above the truth, by up to about this share at each step.
The noise, and so the bias, fades as the prize becomes certain."""


class Exploration(NamedTuple):
    kind: int = EPSILON_GREEDY
    epsilon: float = DECAYS
    temperature: float = 1.0
    r_plus: float = 0.0
    n_e: int = 0


class Hyperparameters(NamedTuple):
    gamma: float
    free_gamma: float
    """The discount on a step that pays nothing."""
    alpha: float
    alpha_halved: float
    """A decaying α has fallen to about a half after this many updates."""
    exploration: Exploration
    negligible: float = 0.0
    """The largest reward or cost that counts as nothing."""
    drain: float = 0.0
    """How much lower `free_gamma` is while the learner goes round in circles."""
    prize: float = 0.0
    """If not 0, `free_gamma` is also lower the further a value falls short of this."""


class Learner(NamedTuple):
    """Nothing here comes from the world's transitions or rewards. Arrays have a row for `end`."""

    settings: Hyperparameters
    tries: NDArray[np.int64]
    """(states, actions): N(s, a), the step being learned from included."""
    action_counts: NDArray[np.int32]
    """By state."""
    tours: Tours
    policy: FollowedPolicy
    """Of these two, an active learner uses the first and a passive one the second."""
    scratch: Floats
    """(actions,): room to work out a choice."""
    rng: Rng


@helper
def steady_discount(learner: Learner, r: float) -> float:
    """γ for a step that paid `r`, unless the learner is circling."""
    settings = learner.settings
    return settings.gamma if abs(r) > settings.negligible else settings.free_gamma


@helper
def discount(learner: Learner, r: float, onward: float) -> float:
    """γ for a step that paid `r`, and led to the value `onward`."""
    settings = learner.settings
    if abs(r) > settings.negligible:
        return settings.gamma
    gamma = float(settings.free_gamma - settings.drain * learner.tours.schedule[0]["circling"])
    if settings.prize:
        gamma -= _BIAS * min(max(1 - onward / settings.prize, 0.0), 1.0)
    return gamma


@helper
def step_size(learner: Learner, n: int) -> float:
    """α for the `n`th update of an estimate: constant, or such as the book's 60 / (59 + n).

    It goes by the estimate's own count, so that a corner found late is still learned quickly.
    """
    alpha, halved = learner.settings.alpha, learner.settings.alpha_halved
    return halved / (halved - 1 + n) if alpha <= DECAYS else alpha


@helper
def visits(learner: Learner, s: int) -> int:
    """N(s)."""
    total = 0.0  # whole numbers would be added as a vector, which waits for the latest count
    for a in range(learner.tries.shape[1]):
        total += learner.tries[s, a]
    return int(total)
