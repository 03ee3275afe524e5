"""SARSA(λ) (Rummery and Niranjan 1994; Sutton and Barto, sections 6.4, 7.2 and 12.7)."""

from typing import Any, NamedTuple

from gridlab.core.learners.machinery.active import ActiveRun
from gridlab.core.learners.machinery.credit.n_step import (
    N,
    RecentSteps,
    is_due,
    n_step_arithmetic,
    new_recent_steps,
    remember,
    take_oldest,
)
from gridlab.core.learners.machinery.credit.traces import Traces, follow_traces, new_traces
from gridlab.core.learners.machinery.experience import EXIT, UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.exploration.choice import greedy
from gridlab.core.learners.machinery.exploration.strategies import explore
from gridlab.core.learners.machinery.learner import Learner, discount, step_size
from gridlab.core.learners.machinery.options import ACTIVE, ALPHA, EXPLORING, LAMBDA, TRACES
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper, unsigned


class Memory(NamedTuple):
    q: Floats
    traces: Traces
    recent: RecentSteps


@helper
def next_action(learner: Learner, q: Floats, step: Experience) -> int:
    """a′. If a person or a tour then takes another, it is the one that the learner meant to."""
    if step.ended:
        return EXIT
    if not step.given:
        return explore(learner, q[step.s_next], step.s_next)
    if step.a_next != UNDECIDED:
        return step.a_next
    # Given steps that stop short get an answer that does not depend on the seed.
    return greedy(q[step.s_next], learner.rng)


@helper
def sarsa(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Move Q(s, a) toward the reward plus the value of the action that is really taken next."""
    q, s, a, r, s_next = memory.q, step.s, step.a, step.r, step.s_next
    a_next, alpha = next_action(learner, q, step), step_size(learner, learner.tries[s, a])
    before, onward = q[s, a], q[s_next, unsigned(a_next)]
    target = r + discount(learner, r, onward) * onward
    q[s, a] += alpha * (target - q[s, a])
    return Terms(before, onward, target, alpha, q[s, a], 0, a_next)


@helper
def sarsa_lambda(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """The same error also moves the values of earlier actions, each by its trace."""
    q, s, a, r, a_next = memory.q, step.s, step.a, step.r, next_action(learner, memory.q, step)
    before, onward = q[s, a], q[step.s_next, a_next]
    target = r + discount(learner, r, onward) * onward
    alpha, traced = follow_traces(learner, memory.traces, q, step, target - before, step.first)
    return Terms(before, onward, target, alpha, q[s, a], traced - 1, a_next)


@helper
def n_step_sarsa(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Move the value of the action n steps back toward the n rewards since, plus Q(s′, a′)."""
    q, recent, a_next = memory.q, memory.recent, next_action(learner, memory.q, step)
    terms = Terms(0.0, 0.0, 0.0, 0.0, 0.0, -1, a_next)
    remember(recent, step)
    while is_due(recent, step):
        onward = q[step.s_next, a_next]
        s, a, g = take_oldest(learner, recent, onward)
        before, alpha = q[s, a], step_size(learner, learner.tries[s, a])
        q[s, a] += alpha * (g - q[s, a])
        terms = Terms(before, onward, g, alpha, q[s, a], terms.others + 1, a_next)
    return terms


class Sarsa(ActiveRun):
    chases_luck = True

    @property
    def update(self) -> Any:
        if self.settings["n"] > 1:
            return n_step_sarsa
        return sarsa_lambda if self.settings["lam"] else sarsa

    def _new_memory(self) -> Memory:
        return Memory(self._initial_q(), new_traces(self.settings), new_recent_steps(self.settings))

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        if self.memory.recent.n > 1:
            return n_step_arithmetic(told, self.memory.recent, of_action=True)
        a_next = "" if told.step.ended else told.action(told.step.s_next, told.terms.a_next)
        return (
            told.target(f"Q(s′, {a_next})"),
            told.move_toward_target(told.q_name),
            *told.others("along the traces"),
        )


SARSA = Method(
    "sarsa",
    "SARSA",
    "active",
    "Learns the value of what it really does, exploration included, so it keeps clear of danger.",
    "Q(s,a) ← Q(s,a) + α [r + γ Q(s′,a′) − Q(s,a)]",
    (ALPHA, *EXPLORING, N, LAMBDA, TRACES, *ACTIVE),
    Sarsa,
)
