"""ε-greedy, softmax and optimism. `q` is the row Q(s, ·)."""

import math
from typing import Any

from gridlab.core.learners.machinery.exploration.choice import (
    draw,
    draw_followed,
    greedy,
    max_value,
)
from gridlab.core.learners.machinery.learner import (
    AUTOMATIC,
    DECAYS,
    EPSILON_GREEDY,
    SOFTMAX,
    Learner,
    visits,
)
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper
from gridlab.core.support.rng import below, uniform

_EPSILON, _HALVED = 0.3, 10_000
"""A decaying ε at first, and the visits to a state after which it is half that."""


@helper
def exploration_rate(learner: Learner, s: int) -> float:
    """ε."""
    exploration = learner.settings.exploration
    if exploration.kind == AUTOMATIC:
        return float(learner.tours.schedule[0]["epsilon"])
    if exploration.epsilon <= DECAYS:
        return _EPSILON * _HALVED / (_HALVED + visits(learner, s))
    return exploration.epsilon


@helper
def epsilon_greedy(learner: Learner, q: Floats, s: int) -> int:
    if uniform(learner.rng) < exploration_rate(learner, s):
        return below(learner.rng, learner.action_counts[s])
    return greedy(q, learner.rng)


@helper
def softmax(preferences: Floats, temperature: float, chances: Floats) -> Floats:
    """`chances`, filled in proportion to exp(preference / τ)."""
    best, total = max_value(preferences), 0.0
    for a in range(len(preferences)):
        chances[a] = math.exp((preferences[a] - best) / temperature)  # ≤ 1, so it cannot overflow
        total += chances[a]
    for a in range(len(preferences)):
        chances[a] /= total
    return chances


@helper
def optimistic_values(learner: Learner, q: Floats, s: int, f: Floats) -> Floats:
    """`f`, filled with the book's f(u, n): R⁺ until an action has been tried Nₑ times."""
    exploration = learner.settings.exploration
    for a in range(len(q)):
        is_new = learner.tries[s, a] < exploration.n_e and a < learner.action_counts[s]
        f[a] = exploration.r_plus if is_new else q[a]
    return f


@helper
def explore(learner: Learner, q: Floats, s: int) -> int:
    """An action for `s`, by the learner's kind of exploration."""
    exploration = learner.settings.exploration
    if exploration.kind <= EPSILON_GREEDY:
        return epsilon_greedy(learner, q, s)
    if exploration.kind == SOFTMAX:
        return draw(softmax(q, exploration.temperature, learner.scratch), learner.rng)
    return greedy(optimistic_values(learner, q, s, learner.scratch), learner.rng)


@helper
def expected_value(learner: Learner, q: Floats, s: int) -> float:
    """The mean of Q(s, a) over the actions that `explore` would choose."""
    exploration, count, total = learner.settings.exploration, learner.action_counts[s], 0.0
    if count <= 1:
        return float(q[0])
    if exploration.kind <= EPSILON_GREEDY:
        for a in range(len(q)):
            total += q[a] if a < count else 0.0
        epsilon = exploration_rate(learner, s)
        return float((1 - epsilon) * max_value(q) + epsilon / count * total)
    if exploration.kind == SOFTMAX:
        chances = softmax(q, exploration.temperature, learner.scratch)
        for a in range(count):
            total += chances[a] * q[a]
        return total
    f = optimistic_values(learner, q, s, learner.scratch)
    best, ties = max_value(f), 0
    for a in range(count):
        if f[a] == best:
            total, ties = total + q[a], ties + 1
    return total / ties


@helper
def by_q(learner: Learner, memory: Any, s: int) -> int:
    """The choice of a learner that acts on its `memory.q`."""
    return explore(learner, memory.q[s], s)


@helper
def by_policy(learner: Learner, memory: Any, s: int) -> int:
    """The choice of a learner that follows a policy."""
    assert learner.policy.bounds.shape[1] == learner.tries.shape[1]  # lets the compiler unroll
    return draw_followed(learner.policy, learner.rng, s)
