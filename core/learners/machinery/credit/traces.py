"""Eligibility traces, as a short list of the recent estimates that still deserve credit."""

from typing import NamedTuple

import numpy as np

from gridlab.core.learners.machinery.arrays import are_actions, within
from gridlab.core.learners.machinery.experience import Experience
from gridlab.core.learners.machinery.learner import DECAYS, Learner, step_size
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper
from gridlab.core.support.settings import Settings

FAINT = 1e-8
"""A trace is dropped once it has faded to this."""
LONGEST = 2000
"""The oldest trace makes way beyond this many, which only happens with γλ above 0.99."""


class Traces(NamedTuple):
    """Oldest first, so that the latest step is the last."""

    lam: float
    replacing: bool
    s: Ints
    a: Ints
    e: Floats
    size: Ints
    """(1,)"""

    def is_sound(self, action_counts: Ints) -> bool:
        used = slice(self.size[0])
        fits = within(self.size, 0, LONGEST + 1)
        return fits and are_actions(self.s[used], self.a[used], action_counts)


def new_traces(settings: Settings) -> Traces:
    """For a method with the settings LAMBDA and TRACES."""
    s, a = np.zeros((2, LONGEST), np.uint32)
    replacing = settings["traces"] == "replacing"
    return Traces(settings["lam"], replacing, s, a, np.zeros(LONGEST), np.zeros(1, np.int64))


@helper
def mark(learner: Learner, traces: Traces, s: int, a: int, afresh: bool) -> int:
    """Fade every trace by γλ and raise that of (s, a). Returns how many there are."""
    size = 0 if afresh else traces.size[0]
    kept, raised = 0, 1.0
    for i in range(size):
        e = traces.e[i] * learner.settings.gamma * traces.lam
        if traces.s[i] == s and traces.a[i] == a:
            raised += 0.0 if traces.replacing else e
        elif e > FAINT and size - i < LONGEST:
            traces.s[kept], traces.a[kept], traces.e[kept] = traces.s[i], traces.a[i], e
            kept += 1
    traces.s[kept], traces.a[kept], traces.e[kept] = s, a, raised
    traces.size[0] = kept + 1
    return kept + 1


@helper
def traced_step_size(learner: Learner, n: int, e: float) -> float:
    """α e. The schedule begins at α = 1, where a trace above 1 would overshoot and diverge."""
    share = step_size(learner, n) * e
    return min(share, 1.0) if learner.settings.alpha == DECAYS else share


@helper
def follow_traces(
    learner: Learner, traces: Traces, q: Floats, step: Experience, delta: float, afresh: bool
) -> tuple[float, int]:
    """Mark the step, and add α e δ to each Q. Returns its own α e, and the traces' number."""
    alpha, traced = 0.0, mark(learner, traces, step.s, step.a, afresh)
    for i in range(traced):
        earlier = traces.s[i], traces.a[i]
        alpha = traced_step_size(learner, learner.tries[earlier], traces.e[i])
        q[earlier] += alpha * delta
    return alpha, traced
