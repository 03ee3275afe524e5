"""The default way to explore: now and then, a *tour* heads for whatever has been tried least.

Random actions seldom get far from where the learner likes to be, so it settles for the first reward
that it finds. A tour is led by a second table, learned as if every step cost 1 and no reward
existed (the action penalty of Koenig and Simmons 1993). Whatever has been done often comes to look
costly, and so does the way there. It knows nothing of the world, and leaves the learner's own
estimates free of optimism.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.exploration.choice import (
    greedy,
    max_value,
    without_missing_actions,
)
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper
from gridlab.core.support.rng import Rng, below

NEVER = 1 << 62
"""In place of the steps until a tour, for a learner that takes none."""
_ALPHA = 0.5
"""At 1 a slip misleads a tour as much as a wall, and at 0.2 it lingers. Both cross ice slowly."""
_SHORTEST = 12
"""Steps that a tour may take while nothing is known: a few cells' worth of actions."""
_FADING = 4
"""Tours grow rare once this many times their steps pass the square of the actions known. The square
keeps them up in a large world, where both the ways and the returns are long."""
_EPSILON = 0.1
"""Between tours, at first. It falls as they grow rare."""
_PATIENCE = 4
"""A learner that could have tried every action so many times, and has not arrived, is circling."""

SCHEDULE = np.dtype(
    [
        ("touring", "?"),
        ("left", "i8"),  # steps until a tour begins or ends
        ("length", "i8"),  # of the latest tour
        ("steps", "i8"),  # of all tours
        ("known", "i8"),  # how many actions they have tried, in all states
        ("epsilon", "f8"),
        ("idle", "i8"),  # the learner's own steps since it last ended an episode, if it ever has
        ("circling", "i8"),  # 1 if those are too many for it to be going anywhere
    ],
    align=True,
)


class Tours(NamedTuple):
    novelty: Floats
    """(states, actions): 0 for what no tour has tried, and lower the better it is known."""
    schedule: NDArray[Any]
    """One SCHEDULE record."""


def new_tours(action_counts: Ints, n_actions: int) -> Tours:
    schedule = np.array([(True, _SHORTEST, _SHORTEST, 0, 0, _EPSILON, -NEVER, 0)], SCHEDULE)
    novelty = np.zeros((len(action_counts), n_actions))
    return Tours(without_missing_actions(novelty, action_counts), schedule)


@helper
def tour_action(tours: Tours, rng: Rng, s: int) -> int:
    return greedy(tours.novelty[s], rng)


@helper
def note_tour_step(tours: Tours, s: int, a: int, s_next: int) -> None:
    """After an ending, `s_next` is where the next episode begins: well known, so best avoided."""
    novelty = tours.novelty
    tours.schedule[0]["known"] += novelty[s, a] == 0
    novelty[s, a] += _ALPHA * (-1 + max_value(novelty[s_next]) - novelty[s, a])


@helper
def next_phase(tours: Tours, rng: Rng, touring: bool) -> int:
    """The steps of a tour that begins, or else of the pause after one, which is no shorter."""
    schedule = tours.schedule[0]
    reach = _SHORTEST + schedule["known"]
    if touring:
        schedule["circling"] = int(schedule["idle"] > _PATIENCE * reach)
        schedule["length"] = 1 + below(rng, reach)
        return int(schedule["length"])
    schedule["steps"] += schedule["length"]
    rarity = 1 + _FADING * schedule["steps"] / (float(reach) * reach)
    schedule["epsilon"] = _EPSILON / rarity
    pause = int(schedule["length"] * rarity)
    schedule["idle"] += pause
    return pause
