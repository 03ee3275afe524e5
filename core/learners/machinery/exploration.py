"""How a learner chooses its actions."""

import math
from itertools import permutations

import numpy as np

from gridlab.core.learners.machinery.experience import EXIT
from gridlab.core.learners.machinery.schedules import exploration_rate, explores
from gridlab.core.learners.machinery.tables import (
    EPSILON_GREEDY,
    SOFTMAX,
    Learner,
    best_value,
    is_exit,
    visits,
)
from gridlab.core.support.kernels import helper
from gridlab.core.support.rng import Rng, below, uniform, uniform_and_below
from gridlab.core.world.legacy_mdp import Four

_ORDERS = np.array(list(permutations(range(4))), np.uint8)
# Twelve tickets share out evenly among one, two, three or four arrows.
_TICKETS = np.column_stack(
    [np.resize([a for a in range(4) if arrows >> a & 1] or [EXIT], 12) for arrows in range(16)]
).astype(np.uint8)


@helper
def pick(arrows: int, rng: Rng) -> int:
    """One of the actions whose bits are set, evenly; EXIT if there is none."""
    return int(_TICKETS[below(rng, 12), arrows])


@helper
def best_arrows(values: Four) -> int:
    """A bit for each action that ties for the highest value."""
    up, right, down, left = values
    best = max(max(up, right), max(down, left))
    return (up == best) | (right == best) << 1 | (down == best) << 2 | (left == best) << 3


@helper
def action_values(learner: Learner, s: int) -> Four:
    q = learner.q
    return q[s, 0], q[s, 1], q[s, 2], q[s, 3]


@helper
def optimistic_values(learner: Learner, s: int) -> Four:
    """Russell and Norvig's f(u, n): R⁺ until an action has been tried Nₑ times."""
    q, tries, r_plus, n_e = learner.q, learner.tries, learner.knobs.r_plus, learner.knobs.n_e
    return (
        r_plus if tries[s, 0] < n_e else q[s, 0],
        r_plus if tries[s, 1] < n_e else q[s, 1],
        r_plus if tries[s, 2] < n_e else q[s, 2],
        r_plus if tries[s, 3] < n_e else q[s, 3],
    )


@helper
def _softmax_weight(learner: Learner, s: int, a: int) -> float:
    """Measured from the best action, so that it cannot overflow."""
    return math.exp((learner.q[s, a] - best_value(learner.q, s)) / learner.knobs.temperature)


@helper
def _epsilon_greedy(learner: Learner, s: int) -> int:
    """Shuffle the actions. The first is then a random one, and the first best breaks any tie."""
    draw, order = uniform_and_below(learner.rng, len(_ORDERS))
    q, shuffled = learner.q[s], _ORDERS[order]
    a, b, c, d = shuffled[0], shuffled[1], shuffled[2], shuffled[3]
    one, other = (b if q[b] > q[a] else a), (d if q[d] > q[c] else c)
    greedy = other if max(q[c], q[d]) > max(q[a], q[b]) else one
    return int(a if explores(learner.knobs, visits(learner, s), draw) else greedy)


@helper
def explore(learner: Learner, s: int) -> int:
    """An action for `s`, by the learner's kind of exploration. Ties are broken at random."""
    knobs, rng = learner.knobs, learner.rng
    if is_exit(learner.q, s):
        return EXIT
    if knobs.exploration == EPSILON_GREEDY:
        return _epsilon_greedy(learner, s)
    if knobs.exploration == SOFTMAX:
        chosen, total = 0, 0.0
        for a in range(4):
            weight = _softmax_weight(learner, s, a)
            total += weight
            if uniform(rng) * total < weight:
                chosen = a
        return chosen
    return pick(best_arrows(optimistic_values(learner, s)), rng)


@helper
def expected_value(learner: Learner, s: int) -> float:
    """The mean of Q(s, a) over the actions that `explore` would choose."""
    q, knobs = learner.q, learner.knobs
    if is_exit(q, s):
        return float(q[s, EXIT])
    if knobs.exploration == EPSILON_GREEDY:
        epsilon = exploration_rate(knobs, visits(learner, s))
        mean: float = (q[s, 0] + q[s, 1] + q[s, 2] + q[s, 3]) / 4
        return (1 - epsilon) * best_value(q, s) + epsilon * mean
    hopeful = best_arrows(optimistic_values(learner, s))
    value = total = 0.0
    for a in range(4):
        weight = (
            _softmax_weight(learner, s, a) if knobs.exploration == SOFTMAX else hopeful >> a & 1
        )
        value += weight * q[s, a]
        total += weight
    return value / total


@helper
def by_q(learner: Learner, memory: object, s: int) -> int:
    """The choice of a learner that acts on its Q."""
    return explore(learner, s)


@helper
def by_policy(learner: Learner, memory: object, s: int) -> int:
    """The choice of a learner that follows a fixed policy."""
    return pick(learner.arrows[s], learner.rng)
