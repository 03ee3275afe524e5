"""What passes between the episode loop and an update rule."""

from typing import NamedTuple

from gridlab.core.support.kernels import helper

EXIT = 0
"""The column that holds a terminal's one action."""
UNDECIDED = -1
"""In place of an action that has not been chosen yet."""


class Experience(NamedTuple):
    """All that a learner is told about a step."""

    s: int
    a: int
    r: float
    s_next: int
    ended: bool
    """The episode really ended. `s_next` is then worth 0 in every table."""
    first: bool
    """The step does not carry on from the one before."""
    last: bool
    """The episode ended or was cut short."""
    given: bool
    """The user supplied the step."""
    a_next: int
    """The next action of a given episode; otherwise UNDECIDED."""


class Change(NamedTuple):
    """What an update rule did to the estimate of (s, a)."""

    before: float
    onward: float
    """The value that it put on the next cell."""
    target: float
    alpha: float
    after: float
    others: int
    """How many further updates it made: along traces, from a model, or over an episode."""
    a_next: int
    """The next action, if the rule had to choose it; otherwise UNDECIDED."""


@helper
def no_change() -> Change:
    return Change(0.0, 0.0, 0.0, 0.0, 0.0, 0, UNDECIDED)


@helper
def with_others(change: Change, others: int) -> Change:
    before, onward, target, alpha, after, _, a_next = change
    return Change(before, onward, target, alpha, after, others, a_next)
