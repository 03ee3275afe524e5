"""Dyna-Q (Sutton 1990; Sutton and Barto, sections 8.2 and 8.3).

The book's model keeps the last outcome of each action, which suits only worlds without noise. By
default this one keeps every outcome with its count, which is the same until such a world changes.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.active import ActiveRun
from gridlab.core.learners.machinery.arrays import are_actions, within
from gridlab.core.learners.machinery.experience import Experience, Terms, with_others
from gridlab.core.learners.machinery.learner import Learner, step_size
from gridlab.core.learners.machinery.models.model import EstimatedModel, imagine, observe
from gridlab.core.learners.machinery.models.modelling import ModellingRun
from gridlab.core.learners.machinery.options import ACTIVE, ALPHA, EXPLORING
from gridlab.core.learners.machinery.state_remapping import StateRemapping
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.learners.q_learning import q_arithmetic, q_update
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, unsigned
from gridlab.core.support.rng import below
from gridlab.core.support.settings import Choice, Number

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
KAPPA = Number(
    "kappa",
    "Bonus κ",
    "Dyna-Q+: a replayed step pays κ √τ more, where τ is the time since it was really tried.",
    0.0,
    advanced=True,
    low=0,
    high=1e6,
    slider=(0, 0.01),
)
MODEL = Choice(
    "model",
    "Model",
    "Replay any outcome that an action has had, by how often, or only its last, as in the book.",
    "counts",
    advanced=True,
    options={"counts": "Every outcome", "last": "The last outcome"},
)
LAST = np.dtype([("s_next", "u4"), ("r", "f8"), ("time", "i8")], align=True)


class Memory(NamedTuple):
    q: Floats
    planning_steps: int
    kappa: float
    replays_last: bool
    last: NDArray[Any]
    """(states, actions): what happened, and when, the last time that each was really tried."""
    clock: Ints
    """(1,): real steps so far."""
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
        fits = fits and within(self.last["s_next"], 0, len(action_counts))
        return fits and are_actions(s, a, action_counts) and bool(self.model.counts[s, a].all())


@helper
def _learn(learner: Learner, memory: Memory, s: int, a: int, r: float, s_next: int) -> Terms:
    memory.updates[s, a] += 1
    return q_update(learner, memory.q, s, a, r, s_next, step_size(learner, memory.updates[s, a]))


@helper
def _replay(learner: Learner, memory: Memory, s: int, a: int) -> tuple[float, int]:
    """r and s′ from the model. An action never tried is taken to stay put and pay nothing."""
    last = memory.last[s, a]
    bonus = memory.kappa * math.sqrt(memory.clock[0] - last["time"]) if memory.kappa else 0.0
    if memory.kappa and memory.model.counts[s, a] == 0:
        return bonus, int(s)
    if memory.replays_last:
        return last["r"] + bonus, int(last["s_next"])
    r, s_next = imagine(memory.model, learner.rng, s, a)
    return r + bonus, int(s_next)


@helper
def dyna_q(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Learn from the real step, add it to the model, then learn from steps drawn from the model."""
    model, tried, size = memory.model, memory.tried, memory.size
    terms = _learn(learner, memory, step.s, step.a, step.r, step.s_next)
    if model.counts[step.s, step.a] == 0:
        tried[size[0], 0], tried[size[0], 1] = step.s, step.a
        size[0] += 1
    observe(model, step)
    memory.clock[0] += 1
    last = memory.last[step.s, step.a]
    last["s_next"], last["r"], last["time"] = step.s_next, step.r, memory.clock[0]
    for _ in range(memory.planning_steps):
        i = unsigned(below(learner.rng, size[0]))
        s, a = tried[i, 0], tried[i, 1]
        if memory.kappa:
            a = below(learner.rng, learner.action_counts[s])
        r, s_next = _replay(learner, memory, s, a)
        _learn(learner, memory, s, a, r, s_next)
    return with_others(terms, memory.planning_steps)


class DynaQ(ModellingRun, ActiveRun):
    update = staticmethod(dyna_q)
    chases_luck = True

    @property
    def step_cost(self) -> int:
        return 1 + int(self.settings["planning_steps"])

    def _new_memory(self) -> Memory:
        q, settings = self._initial_q(), self.settings
        return Memory(
            q,
            settings["planning_steps"],
            settings["kappa"],
            settings["model"] == "last",
            last=np.zeros(q.shape, LAST),
            clock=np.zeros(1, np.int64),
            model=self._new_model(),
            tried=np.zeros((q.size, 2), np.uint32),
            size=np.zeros(1, np.int64),
            updates=np.zeros(q.shape, np.int64),
        )

    def _carry_memory(self, old: Memory, remapping: StateRemapping) -> None:
        super()._carry_memory(old, remapping)
        # Where the old outcome has gone, as under a new wall, the step is remembered as a bump.
        last, states = old.last.copy(), remapping.states
        s_next = states[last["s_next"]]
        last["s_next"] = np.where(s_next < 0, np.maximum(states, 0)[:, None], s_next)
        remapping.carry(last, self.memory.last)
        self.memory.clock[0] = old.clock[0]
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
    (PLANNING_STEPS, KAPPA, MODEL, replace(ALPHA, advanced=True), *EXPLORING, *ACTIVE),
    DynaQ,
)
