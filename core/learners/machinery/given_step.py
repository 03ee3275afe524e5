"""One experience that the user supplies, in the numbers of a problem's states and actions."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GivenStep:
    s: int
    a: int | None
    """None for the exit from a terminal, and in a list of states, which names no actions."""
    r: float | None
    """None in a list of states that gives no rewards: the step pays what the problem would."""
    s_next: int | None
    """None if the step ends the episode without leading to a state, as an exit does."""
    a_next: int | None = None
    """The action that follows, which SARSA needs."""
    cut: bool = False
    """Whether the episode stops here although it has not ended."""
