"""What passes between the episode loop and an update rule."""

from typing import NamedTuple

from gridlab.core.support.kernels import helper

EXIT = 0
"""The number of a terminal's one action."""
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
    """The step does not carry on from the one before, which must get no credit for it."""
    last: bool
    """The next step will be a `first`: the episode is over, or a tour chooses the next action."""
    touring: bool
    """A tour chose the action, not the learner."""
    given: bool
    """The user supplied the step."""
    a_next: int
    """The next action of a given episode; otherwise UNDECIDED."""


class Terms(NamedTuple):
    """The numbers in an update of the estimate for (s, a), from which its arithmetic is shown."""

    before: float
    onward: float
    """The value that the rule put on the next state."""
    target: float
    alpha: float
    after: float
    others: int
    """How many further updates it made: along traces, from a model, or over an episode."""
    a_next: int
    """The next action, if the rule had to choose it; otherwise UNDECIDED."""


@helper
def no_update() -> Terms:
    return Terms(0.0, 0.0, 0.0, 0.0, 0.0, 0, UNDECIDED)


@helper
def with_others(terms: Terms, others: int) -> Terms:
    before, onward, target, alpha, after, _, a_next = terms
    return Terms(before, onward, target, alpha, after, others, a_next)
