"""Linear Q-learning (Russell and Norvig 3rd ed., section 21.4)."""

from dataclasses import replace
from typing import NamedTuple

from gridlab.core.learners.machinery.active import ActiveRun
from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.exploration.choice import max_value
from gridlab.core.learners.machinery.exploration.strategies import epsilon_greedy
from gridlab.core.learners.machinery.learner import Exploration, Hyperparameters, Learner, discount
from gridlab.core.learners.machinery.linear import (
    FEATURES,
    LINEAR_ALPHA,
    Approximator,
    LinearRun,
    estimate,
    move_weights,
)
from gridlab.core.learners.machinery.options import EPISODES, INITIAL
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import GENERALISING, Method
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper
from gridlab.core.support.settings import Number

EPSILON = Number("epsilon", "Exploration ε", "The chance of a random action.", 0.1, low=0, high=1)


class Memory(NamedTuple):
    theta: Floats
    f: Approximator


@helper
def _action_values(memory: Memory, s: int, q: Floats) -> Floats:
    """`q`, filled with Q(s, ·)."""
    for a in range(len(q)):
        q[a] = estimate(memory.f, memory.theta, s, a)
    return q


@helper
def _choose(learner: Learner, memory: Memory, s: int) -> int:
    return epsilon_greedy(learner, _action_values(memory, s, learner.scratch), s)


@helper
def linear_q(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Move each weight by Q-learning's error, times its feature of the state and action."""
    theta, f = memory
    before = estimate(f, theta, step.s, step.a)
    onward = 0.0 if step.ended else max_value(_action_values(memory, step.s_next, learner.scratch))
    target = step.r + discount(learner, step.r, onward) * onward
    alpha, after = move_weights(learner, f, theta, step.s, step.a, target - before)
    return Terms(before, onward, target, alpha, after, 0, UNDECIDED)


class LinearQ(LinearRun, ActiveRun):
    choose = staticmethod(_choose)
    update = staticmethod(linear_q)

    def _new_memory(self) -> Memory:
        return Memory(*self._new_approximator(self._initial_q(), by_action=True))

    def _hyperparameters(self) -> Hyperparameters:
        """No tours: they keep a count for every state, which is what features do without."""
        exploration = Exploration(epsilon=self.settings["epsilon"])
        return LearnerRun._hyperparameters(self)._replace(exploration=exploration)

    def _action_values(self, states: Ints) -> Floats:
        return self._estimates(states)

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        return told.target("max Q(s′,·)"), *self._weight_lines(told, told.q_name, told.step.a)


LINEAR_Q = Method(
    "linear-q",
    "Linear Q-learning",
    "active",
    "Q-learning with a few weights in place of a table: quick, but only as good as its features.",
    "Q(s,a) = Σ θᵢ fᵢ(s,a)\nθᵢ ← θᵢ + α [r + γ max Q(s′,·) − Q(s,a)] fᵢ(s,a)",
    (replace(FEATURES, default="automatic"), LINEAR_ALPHA, EPSILON, INITIAL, *EPISODES),
    LinearQ,
    GENERALISING,
)
