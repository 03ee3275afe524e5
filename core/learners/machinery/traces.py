"""Eligibility traces, as a short list of the recent estimates that still deserve credit."""

from typing import NamedTuple

import numpy as np

from gridlab.core.learners.machinery.schedules import step_size
from gridlab.core.learners.machinery.tables import DECAYS, Knobs
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper

FAINT = 1e-8
"""A trace is dropped once it has faded to this."""
LONGEST = 2000
"""The oldest trace makes way beyond this many, which only happens with γλ above 0.99."""


class Traces(NamedTuple):
    """Oldest first, so that the latest step is the last."""

    s: Ints
    a: Ints
    e: Floats
    size: Ints
    """(1,)"""


def new_traces() -> Traces:
    s, a = np.zeros((2, LONGEST), np.int64)
    return Traces(s, a, np.zeros(LONGEST), np.zeros(1, np.int64))


@helper
def mark(traces: Traces, knobs: Knobs, s: int, a: int, afresh: bool) -> int:
    """Fade every trace by γλ and raise that of (s, a). Returns how many there are."""
    size = 0 if afresh else traces.size[0]
    kept, raised = 0, 1.0
    for i in range(size):
        e = traces.e[i] * knobs.gamma * knobs.lam
        if traces.s[i] == s and traces.a[i] == a:
            raised += 0.0 if knobs.replacing else e
        elif e > FAINT and size - i < LONGEST:
            traces.s[kept], traces.a[kept], traces.e[kept] = traces.s[i], traces.a[i], e
            kept += 1
    traces.s[kept], traces.a[kept], traces.e[kept] = s, a, raised
    traces.size[0] = kept + 1
    return kept + 1


@helper
def traced_step_size(knobs: Knobs, n: int, e: float) -> float:
    """α e. The schedule begins at α = 1, where a trace above 1 would overshoot and diverge."""
    share = step_size(knobs, n) * e
    return min(share, 1.0) if knobs.alpha == DECAYS else share
