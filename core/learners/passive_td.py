"""Temporal-difference learning, TD(λ) (Sutton 1988; Russell and Norvig 3rd ed., section 21.2.3)."""

from typing import Any, NamedTuple

from gridlab.core.learners.machinery.credit.n_step import (
    N,
    RecentSteps,
    is_due,
    n_step_arithmetic,
    new_recent_steps,
    remember,
    take_oldest,
)
from gridlab.core.learners.machinery.credit.traces import Traces, mark, new_traces, traced_step_size
from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.learner import Learner, discount, step_size, visits
from gridlab.core.learners.machinery.options import ALPHA, LAMBDA, PASSIVE, POLICY, TRACES
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper


class Memory(NamedTuple):
    u: Floats
    traces: Traces
    recent: RecentSteps


@helper
def td_zero(learner: Learner, memory: Any, step: Experience) -> Terms:
    """Move U(s) toward the reward plus the utility of the next state."""
    u, s, r, s_next = memory.u, step.s, step.r, step.s_next
    before, onward, alpha = u[s], u[s_next], step_size(learner, visits(learner, s))
    target = r + discount(learner, r, onward) * onward
    u[s] += alpha * (target - u[s])
    return Terms(before, onward, target, alpha, u[s], 0, UNDECIDED)


@helper
def td_lambda(learner: Learner, memory: Any, step: Experience) -> Terms:
    """The same error also moves the utilities of earlier states, each by its trace."""
    u, traces, s, r, s_next = memory.u, memory.traces, step.s, step.r, step.s_next
    before, onward = u[s], u[s_next]
    target = r + discount(learner, r, onward) * onward
    delta = target - u[s]
    alpha, traced = 0.0, mark(learner, traces, s, 0, step.first)
    for i in range(traced):
        earlier = traces.s[i]
        alpha = traced_step_size(learner, visits(learner, earlier), traces.e[i])
        u[earlier] += alpha * delta
    return Terms(before, onward, target, alpha, u[s], traced - 1, UNDECIDED)


@helper
def n_step_td(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Move the utility of the state n steps back toward the n rewards since, plus U(s′)."""
    u, recent = memory.u, memory.recent
    terms = Terms(0.0, 0.0, 0.0, 0.0, 0.0, -1, UNDECIDED)
    remember(recent, step)
    while is_due(recent, step):
        onward = u[step.s_next]
        s, _, g = take_oldest(learner, recent, onward)
        before, alpha = u[s], step_size(learner, visits(learner, s))
        u[s] += alpha * (g - u[s])
        terms = Terms(before, onward, g, alpha, u[s], terms.others + 1, UNDECIDED)
    return terms


def td_arithmetic(told: Arithmetic) -> tuple[str, ...]:
    moved = told.move_toward_target(told.u_name)
    return told.target("U(s′)"), moved, *told.others("along the traces")


class PassiveTd(PassiveRun):
    @property
    def update(self) -> Any:
        if self.settings["n"] > 1:
            return n_step_td
        return td_lambda if self.settings["lam"] else td_zero

    def _new_memory(self) -> Memory:
        traces, recent = new_traces(self.settings), new_recent_steps(self.settings)
        return Memory(self._initial_u(), traces, recent)

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        if self.memory.recent.n > 1:
            return n_step_arithmetic(told, self.memory.recent, of_action=False)
        return td_arithmetic(told)


PASSIVE_TD = Method(
    "passive-td",
    "Passive TD",
    "passive",
    "Follows a fixed policy, and after each step nudges a cell's utility to agree with the next.",
    "U(s) ← U(s) + α [r + γ U(s′) − U(s)]",
    (POLICY, ALPHA, N, LAMBDA, TRACES, *PASSIVE),
    PassiveTd,
)
