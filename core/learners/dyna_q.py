"""Dyna-Q (Sutton 1990; Sutton and Barto, section 8.2).

The book's model keeps the last outcome of each action, which suits only worlds without noise. This
one keeps every outcome with its count, which comes to the same thing in those worlds.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlab.core.learners.machinery.experience import Change, Experience, with_others
from gridlab.core.learners.machinery.exploration import by_q
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.model import Model, imagine, new_model, observe
from gridlab.core.learners.machinery.modelling import ModellingRun
from gridlab.core.learners.machinery.options import ALPHA, COMMON, EXPLORING, PLANNING_STEPS
from gridlab.core.learners.machinery.schedules import step_size
from gridlab.core.learners.machinery.state_remapping import Relocation
from gridlab.core.learners.machinery.tables import Learner
from gridlab.core.learners.machinery.update import others_line
from gridlab.core.learners.q_learning import q_arithmetic, q_update
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Ints
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.support.rng import below
from gridlab.core.world.move import Move


class Memory(NamedTuple):
    model: Model
    tried: Ints
    """Each (s, a) in the model, as 4 s + a."""
    size: Ints
    """(1,): how many of `tried` are in use."""
    updates: Ints
    """(states, 4): real and replayed, which is what α decays with."""


@helper
def _learn(learner: Learner, memory: Memory, s: int, a: int, r: float, s_next: int) -> Change:
    memory.updates[s, a] += 1
    return q_update(learner, s, a, r, s_next, step_size(learner.knobs, memory.updates[s, a]))


@helper
def dyna_q(learner: Learner, memory: Memory, step: Experience) -> Change:
    """Learn from the real step, add it to the model, then learn from steps drawn from the model."""
    change = _learn(learner, memory, step.s, step.a, step.r, step.s_next)
    if memory.model.counts[step.s, step.a] == 0:
        memory.tried[memory.size[0]] = 4 * step.s + step.a
        memory.size[0] += 1
    observe(memory.model, step)
    for _ in range(learner.knobs.planning_steps):
        s, a = divmod(memory.tried[below(learner.rng, memory.size[0])], 4)
        r, s_next = imagine(memory.model, learner.rng, s, a)
        _learn(learner, memory, s, a, r, s_next)
    return with_others(change, learner.knobs.planning_steps)


@kernel
def _loop(course: Course, learner: Learner, memory: Memory, limits: Limits) -> Progress:
    return episode_loop(by_q, dyna_q, course, learner, memory, limits)


class DynaQ(ModellingRun):
    loop = _loop

    def _new_memory(self) -> Memory:
        updates = np.zeros(self.learner.q.shape, np.int64)
        tried, size = np.zeros(updates.size, np.int64), np.zeros(1, np.int64)
        return Memory(new_model(len(updates)), tried, size, updates)

    def _carry_memory(self, relocation: Relocation) -> None:
        updates = self.memory.updates
        super()._carry_memory(relocation)
        relocation.carry_counts(updates, self.memory.updates)
        tried = np.flatnonzero(self.memory.model.counts)
        self.memory.tried[: len(tried)], self.memory.size[0] = tried, len(tried)

    def _arithmetic(self, move: Move, change: Change) -> tuple[str, ...]:
        return (
            *q_arithmetic(move, change, self.world.discount),
            *others_line(change, "on steps replayed from the model"),
        )


DYNA_Q = Method(
    "dyna-q",
    "Dyna-Q",
    "active",
    "Q-learning that also replays remembered steps, so that one success spreads a long way.",
    "Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)], on the real step and n replayed ones",
    (PLANNING_STEPS, replace(ALPHA, advanced=True), *EXPLORING, *COMMON),
    DynaQ,
)
