"""Q-learning (Watkins 1989; Sutton and Barto, sections 6.5 and 12.10)."""

from typing import Any, NamedTuple

from gridlab.core.learners.machinery.active import ActiveRun
from gridlab.core.learners.machinery.credit.traces import Traces, follow_traces, new_traces
from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.exploration.choice import max_value
from gridlab.core.learners.machinery.learner import Learner, discount, step_size
from gridlab.core.learners.machinery.options import ACTIVE, ALPHA, EXPLORING, LAMBDA, TRACES
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper


class Memory(NamedTuple):
    q: Floats
    traces: Traces


@helper
def q_update(
    learner: Learner, q: Floats, s: int, a: int, r: float, s_next: int, alpha: float
) -> Terms:
    """Move Q(s, a) toward the reward plus the best value of the next state."""
    before, onward = q[s, a], max_value(q[s_next])
    target = r + discount(learner, r, onward) * onward
    q[s, a] += alpha * (target - q[s, a])
    return Terms(before, onward, target, alpha, q[s, a], 0, UNDECIDED)


@helper
def q_learning(learner: Learner, memory: Memory, step: Experience) -> Terms:
    alpha = step_size(learner, learner.tries[step.s, step.a])
    return q_update(learner, memory.q, step.s, step.a, step.r, step.s_next, alpha)


@helper
def watkins(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Q(λ): the same error also moves earlier estimates, back to the last exploring action."""
    (q, traces), s, a, r = memory, step.s, step.a, step.r
    before, onward = q[s, a], max_value(q[step.s_next])
    target = r + discount(learner, r, onward) * onward
    afresh = step.first or q[s, a] < max_value(q[s])
    alpha, traced = follow_traces(learner, traces, q, step, target - before, afresh)
    return Terms(before, onward, target, alpha, q[s, a], traced - 1, UNDECIDED)


def q_arithmetic(told: Arithmetic) -> tuple[str, ...]:
    return told.target("max Q(s′,·)"), told.move_toward_target(told.q_name)


class QLearning(ActiveRun):
    chases_luck = True

    @property
    def update(self) -> Any:
        return watkins if self.settings["lam"] else q_learning

    def _new_memory(self) -> Memory:
        return Memory(self._initial_q(), new_traces(self.settings))

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        return *q_arithmetic(told), *told.others("along the traces")


Q_LEARNING = Method(
    "q-learning",
    "Q-learning",
    "active",
    "Learns the value of the best action from each step, whatever it does next.",
    "Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)]",
    (ALPHA, *EXPLORING, LAMBDA, TRACES, *ACTIVE),
    QLearning,
)
