"""SARSA(λ) (Rummery and Niranjan 1994; Sutton and Barto, sections 6.4 and 12.7)."""

from gridlab.core.learners.machinery.experience import EXIT, UNDECIDED, Change, Experience
from gridlab.core.learners.machinery.exploration import (
    action_values,
    best_arrows,
    by_q,
    explore,
    pick,
)
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.options import ALPHA, COMMON, EXPLORING, LAMBDA, TRACES
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.schedules import step_size
from gridlab.core.learners.machinery.tables import Learner
from gridlab.core.learners.machinery.traces import Traces, mark, new_traces, traced_step_size
from gridlab.core.learners.machinery.update import (
    others_line,
    q_name,
    show_action,
    step_line,
    target_line,
)
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.move import Move


@helper
def _next_action(learner: Learner, step: Experience) -> int:
    if step.ended:
        return EXIT
    if not step.given:
        return explore(learner, step.s_next)
    if step.a_next != UNDECIDED:
        return step.a_next
    # Given rows that stop short get an answer that does not depend on the seed.
    return pick(best_arrows(action_values(learner, step.s_next)), learner.rng)


@helper
def sarsa(learner: Learner, traces: Traces, step: Experience) -> Change:
    """Move Q(s, a) toward the reward plus the value of the action that is really taken next."""
    q, tries, knobs = learner.q, learner.tries, learner.knobs
    s, a, r, s_next, a_next = step.s, step.a, step.r, step.s_next, _next_action(learner, step)
    before, onward = q[s, a], q[s_next, a_next]
    target = r + knobs.gamma * onward
    delta = target - q[s, a]
    alpha, traced = step_size(knobs, tries[s, a]), 1
    if knobs.lam == 0:
        q[s, a] += alpha * delta
    else:
        traced = mark(traces, knobs, s, a, step.first)
        for i in range(traced):
            earlier = traces.s[i], traces.a[i]
            alpha = traced_step_size(knobs, tries[earlier], traces.e[i])
            q[earlier] += alpha * delta
    return Change(before, onward, target, alpha, q[s, a], traced - 1, a_next)


@kernel
def _loop(course: Course, learner: Learner, traces: Traces, limits: Limits) -> Progress:
    return episode_loop(by_q, sarsa, course, learner, traces, limits)


class Sarsa(LearnerRun):
    loop = _loop

    def _new_memory(self) -> Traces:
        return new_traces()

    def _arithmetic(self, move: Move, change: Change) -> tuple[str, ...]:
        a_next = show_action(None if self.world[move.arrived].terminal else change.a_next)
        return (
            target_line(move, change, self.world.discount, f"Q(s′, {a_next})"),
            step_line(q_name(move.origin, move.action), change),
            *others_line(change, "along the traces"),
        )


SARSA = Method(
    "sarsa",
    "SARSA",
    "active",
    "Learns the value of what it really does, exploration included, so it keeps clear of danger.",
    "Q(s,a) ← Q(s,a) + α [r + γ Q(s′,a′) − Q(s,a)]",
    (ALPHA, *EXPLORING, LAMBDA, TRACES, *COMMON),
    Sarsa,
)
