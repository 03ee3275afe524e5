"""Prioritized sweeping (Moore and Atkeson 1993; Sutton and Barto, section 8.4).

Each update averages over the model's outcomes, as the book suggests for worlds with noise.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlab.core.learners.dyna_q import PLANNING_STEPS
from gridlab.core.learners.machinery.active import ActiveRun
from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.exploration.choice import max_value
from gridlab.core.learners.machinery.learner import Learner
from gridlab.core.learners.machinery.models.model import NONE, EstimatedModel, look_ahead, observe
from gridlab.core.learners.machinery.models.modelling import ModellingRun
from gridlab.core.learners.machinery.models.priority_queue import (
    PriorityQueue,
    new_queue,
    promote,
    take_first,
)
from gridlab.core.learners.machinery.options import ACTIVE, EXPLORING
from gridlab.core.learners.machinery.update import Arithmetic, figure, term
from gridlab.core.mdp.backup import highest
from gridlab.core.mdp.method import MORE_TABULAR, Method
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper
from gridlab.core.support.numbers import counted

_THRESHOLD = 1e-5
"""The book's θ, but as a share of the value, so that a far goal's faint values spread too."""


class Memory(NamedTuple):
    q: Floats
    u: Floats
    """max Q(s, ·)"""
    planning_steps: int
    model: EstimatedModel
    queue: PriorityQueue
    """Of pairs, numbered s × actions + a."""

    def is_sound(self, action_counts: Ints) -> bool:
        return bool(self.model.counts.flat[self.queue.states[1 : self.queue.size[0] + 1]].all())


@helper
def _prioritize(learner: Learner, memory: Memory, s: int, a: int) -> float:
    """Queue (s, a) by how far an update would move it. Returns that update's target."""
    target = look_ahead(learner, memory.model, memory.u, s, a)
    priority = abs(target - memory.q[s, a])
    if priority > _THRESHOLD * abs(target) + 1e-300:  # below that, numbers are slow to multiply
        promote(memory.queue, s * memory.q.shape[1] + a, priority)
    return target


@helper
def prioritized_sweeping(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Update the most urgent pairs, and after each, queue those that lead to its state."""
    q, u, model, queue = memory.q, memory.u, memory.model, memory.queue
    before, onward, updates = q[step.s, step.a], u[step.s_next], 0
    observe(model, step)
    target = _prioritize(learner, memory, step.s, step.a)
    while queue.size[0] and updates < memory.planning_steps:
        s, a = divmod(take_first(queue), q.shape[1])
        q[s, a] = look_ahead(learner, model, u, s, a)
        was, u[s] = u[s], max_value(q[s])
        i = model.way_in[s] if u[s] != was else NONE
        while i != NONE:
            outcome = model.outcomes[i]
            _prioritize(learner, memory, int(outcome["s"]), int(outcome["a"]))
            i = outcome["other_way_in"]
        updates += 1
    return Terms(before, onward, target, 1.0, q[step.s, step.a], updates, UNDECIDED)


class PrioritizedSweeping(ModellingRun, ActiveRun):
    update = staticmethod(prioritized_sweeping)

    @property
    def step_cost(self) -> int:
        return 10 * int(self.settings["planning_steps"])

    def _new_memory(self) -> Memory:
        q, planning_steps = self._initial_q(), self.settings["planning_steps"]
        return Memory(q, highest(q), planning_steps, self._new_model(), new_queue(q.size))

    def priorities_at(self, states: Ints) -> Floats:
        queue, n = self.memory.queue, self.mdp.n_actions
        places = queue.places[states[..., None] * n + np.arange(n)]
        return highest(np.where(places > 0, queue.priorities[places], 0.0))

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        before, _, target, _, after, updates, _ = told.terms
        gap = f"|{figure(target)} − {term(before)}| = {figure(abs(target - before))}"
        made = (
            f"{counted(updates, 'update')} from the queue, with {self.memory.queue.size[0]:,} left"
        )
        return f"priority = |target − Q| = {gap}", f"{made}; {told.q_name} = {figure(after)}"


PRIORITIZED_SWEEPING = Method(
    "prioritized-sweeping",
    "Prioritized sweeping",
    "active",
    "Plans backwards from whatever surprised it most, in place of replaying steps at random.",
    "Q(s,a) ← Σ P(s′|s,a) [r + γ max Q(s′,·)], for the n pairs that this would change most",
    (
        replace(PLANNING_STEPS, default=5, low=1, help="How many updates follow each real step."),
        *EXPLORING,
        *ACTIVE,
    ),
    PrioritizedSweeping,
    MORE_TABULAR,
)
