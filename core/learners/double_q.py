"""Double Q-learning (van Hasselt 2010; Sutton and Barto, section 6.7)."""

from typing import NamedTuple

import numpy as np

from gridlab.core.learners.machinery.active import ActiveRun
from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.exploration.choice import greedy
from gridlab.core.learners.machinery.learner import Learner, discount, step_size
from gridlab.core.learners.machinery.options import ACTIVE, ALPHA, EXPLORING
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import MORE_TABULAR, Method
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper
from gridlab.core.support.rng import below


class Memory(NamedTuple):
    q: Floats
    """The mean of the two tables, which the robot acts on."""
    tables: Floats
    """(states, 2, actions)"""
    updates: Ints
    """The same shape: what each α decays with."""
    latest: Ints
    """(1,): which table was updated last."""


@helper
def double_q(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """A coin picks a table. That chooses the best next action, and the other gives its worth."""
    s, a, r, s_next, tables = step.s, step.a, step.r, step.s_next, memory.tables
    one = memory.latest[0] = below(learner.rng, 2)
    best = greedy(tables[s_next, one], learner.rng)
    before, onward = tables[s, one, a], tables[s_next, 1 - one, best]
    target = r + discount(learner, r, onward) * onward
    memory.updates[s, one, a] += 1
    alpha = step_size(learner, memory.updates[s, one, a])
    tables[s, one, a] += alpha * (target - before)
    memory.q[s, a] = (tables[s, 0, a] + tables[s, 1, a]) / 2
    return Terms(before, onward, target, alpha, tables[s, one, a], 0, UNDECIDED)


class DoubleQ(ActiveRun):
    update = staticmethod(double_q)
    slower_if_free = 1.0  # noise makes its estimates too low, and it has no luck to forget

    def _new_memory(self) -> Memory:
        q = self._initial_q()
        tables = np.stack([q, q], axis=1)
        return Memory(q, tables, np.zeros(tables.shape, np.int64), np.zeros(1, np.int64))

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        one, other = ("Q₂", "Q₁") if self.memory.latest[0] else ("Q₁", "Q₂")
        onward = f"{other}(s′, argmax {one}(s′,·))"
        return told.target(onward), told.move_toward_target(one + told.q_name[1:])


DOUBLE_Q = Method(
    "double-q",
    "Double Q-learning",
    "active",
    "Keeps two tables, each checking the other's best action, so that luck is not taken for worth.",
    "Q₁(s,a) ← Q₁(s,a) + α [r + γ Q₂(s′, argmax Q₁(s′,·)) − Q₁(s,a)], or the other way round",
    (ALPHA, *EXPLORING, *ACTIVE),
    DoubleQ,
    MORE_TABULAR,
)
