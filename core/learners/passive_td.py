"""Temporal-difference learning, TD(λ) (Sutton 1988; Russell and Norvig 3rd ed., section 21.2.3)."""

from gridlab.core.learners.machinery.experience import UNDECIDED, Change, Experience
from gridlab.core.learners.machinery.exploration import by_policy
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.options import ALPHA, COMMON, LAMBDA, POLICY, TRACES
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.learners.machinery.tables import Learner, visits
from gridlab.core.learners.machinery.traces import Traces, mark, new_traces, traced_step_size
from gridlab.core.learners.machinery.update import others_line, step_line, target_line, u_name
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.move import Move


@helper
def td_update(learner: Learner, traces: Traces, step: Experience) -> Change:
    """Move U(s) toward the reward plus the utility of the next cell, and earlier cells with it."""
    u, knobs, s, r, s_next = learner.u, learner.knobs, step.s, step.r, step.s_next
    before, onward = u[s], u[s_next]
    target = r + knobs.gamma * onward
    delta = target - u[s]
    alpha, traced = 0.0, mark(traces, knobs, s, 0, step.first)
    for i in range(traced):
        earlier = traces.s[i]
        alpha = traced_step_size(knobs, visits(learner, earlier), traces.e[i])
        u[earlier] += alpha * delta
    return Change(before, onward, target, alpha, u[s], traced - 1, UNDECIDED)


def td_arithmetic(move: Move, change: Change, gamma: float) -> tuple[str, ...]:
    return (
        target_line(move, change, gamma, "U(s′)"),
        step_line(u_name(move.origin), change),
        *others_line(change, "along the traces"),
    )


@kernel
def _loop(course: Course, learner: Learner, traces: Traces, limits: Limits) -> Progress:
    return episode_loop(by_policy, td_update, course, learner, traces, limits)


class PassiveTd(PassiveRun):
    loop = _loop

    def _new_memory(self) -> Traces:
        return new_traces()

    def _arithmetic(self, move: Move, change: Change) -> tuple[str, ...]:
        return td_arithmetic(move, change, self.world.discount)


PASSIVE_TD = Method(
    "passive-td",
    "Passive TD",
    "passive",
    "Follows a fixed policy, and after each step nudges a cell's utility to agree with the next.",
    "U(s) ← U(s) + α [r + γ U(s′) − U(s)]",
    (POLICY, ALPHA, LAMBDA, TRACES, *COMMON),
    PassiveTd,
)
