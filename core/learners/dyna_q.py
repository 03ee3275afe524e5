"""Dyna-Q (Sutton 1990; Sutton and Barto, section 8.2).

The book's model keeps the last outcome of each action, which suits only worlds without noise. This
one keeps every outcome with its count, which comes to the same thing in those worlds.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlab.core.learners.machinery.active import ActiveRun
from gridlab.core.learners.machinery.arrays import are_actions
from gridlab.core.learners.machinery.episodes.loop import Budget, Environment, episode_loop
from gridlab.core.learners.machinery.experience import (
    Experience,
    Terms,
    with_others,
)
from gridlab.core.learners.machinery.exploration.strategies import (
    by_q,
)
from gridlab.core.learners.machinery.learner import (
    Learner,
    step_size,
)
from gridlab.core.learners.machinery.models.model import EstimatedModel, imagine, observe
from gridlab.core.learners.machinery.models.modelling import ModellingRun
from gridlab.core.learners.machinery.options import (
    ACTIVE,
    ALPHA,
    EXPLORING,
)
from gridlab.core.learners.machinery.state_remapping import StateRemapping
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.learners.q_learning import q_arithmetic, q_update
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.support.rng import below
from gridlab.core.support.settings import Number

PLANNING_STEPS = Number(
    "planning_steps",
    "Planning steps",
    "How many remembered steps are replayed after each real one.",
    10,
    low=0,
    high=10_000,
    whole=True,
    slider=(0, 100),
)


class Memory(NamedTuple):
    q: Floats
    planning_steps: int
    model: EstimatedModel
    tried: Ints
    """(states × actions, 2): each (s, a) in the model."""
    size: Ints
    """(1,): how many of `tried` are in use."""
    updates: Ints
    """(states, actions): real and replayed, which is what α decays with."""

    def is_sound(self, action_counts: Ints) -> bool:
        s, a = self.tried[: self.size[0]].T
        fits = self.size[0] == np.count_nonzero(self.model.counts)
        return fits and are_actions(s, a, action_counts) and bool(self.model.counts[s, a].all())


@helper
def _learn(learner: Learner, memory: Memory, s: int, a: int, r: float, s_next: int) -> Terms:
    memory.updates[s, a] += 1
    return q_update(learner, memory.q, s, a, r, s_next, step_size(learner, memory.updates[s, a]))


@helper
def dyna_q(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Learn from the real step, add it to the model, then learn from steps drawn from the model."""
    model, tried, size = memory.model, memory.tried, memory.size
    terms = _learn(learner, memory, step.s, step.a, step.r, step.s_next)
    if model.counts[step.s, step.a] == 0:
        tried[size[0], 0], tried[size[0], 1] = step.s, step.a
        size[0] += 1
    observe(model, step)
    for _ in range(memory.planning_steps):
        i = below(learner.rng, size[0])
        s, a = tried[i, 0], tried[i, 1]
        r, s_next = imagine(model, learner.rng, s, a)
        _learn(learner, memory, s, a, r, s_next)
    return with_others(terms, memory.planning_steps)


@kernel
def _loop(environment: Environment, learner: Learner, memory: Memory, budget: Budget) -> None:
    episode_loop(by_q, dyna_q, environment, learner, memory, budget)


class DynaQ(ModellingRun, ActiveRun):
    loop = _loop

    @property
    def step_cost(self) -> int:
        return 1 + int(self.settings["planning_steps"])

    def _new_memory(self) -> Memory:
        q, planning_steps = self._initial_q(), self.settings["planning_steps"]
        tried, size = np.zeros((q.size, 2), np.int32), np.zeros(1, np.int64)
        return Memory(
            q, planning_steps, self._new_model(), tried, size, np.zeros(q.shape, np.int64)
        )

    def _carry_memory(self, old: Memory, remapping: StateRemapping) -> None:
        super()._carry_memory(old, remapping)
        remapping.carry_counts(old.updates, self.memory.updates)
        tried = np.argwhere(self.memory.model.counts)
        self.memory.tried[: len(tried)], self.memory.size[0] = tried, len(tried)

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        return *q_arithmetic(told), *told.others("on steps replayed from the model")


DYNA_Q = Method(
    "dyna-q",
    "Dyna-Q",
    "active",
    "Q-learning that also replays remembered steps, so that one success spreads a long way.",
    "Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)], on the real step and n replayed ones",
    (PLANNING_STEPS, replace(ALPHA, advanced=True), *EXPLORING, *ACTIVE),
    DynaQ,
)
