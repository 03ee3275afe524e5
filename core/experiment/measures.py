"""What a comparison measures at each checkpoint."""

from typing import Literal, NamedTuple

from gridlab.core.support.errors import unknown


class Quantity(NamedTuple):
    field: str
    """The name of its array, in Python and in JSON."""
    kind: Literal["mean", "total", "now"]
    """A mean over the episodes since the checkpoint before; a total since the run began; or a
    property of the policy and the estimates as they stand."""
    title: str
    label: str
    brief: str


MEASURES = {
    "return": Quantity("returns", "mean", "Mean return", "return", "return"),
    "undiscounted": Quantity(
        "undiscounted_returns",
        "mean",
        "Mean undiscounted return",
        "sum of rewards",
        "sum of rewards",
    ),
    "length": Quantity("lengths", "mean", "Mean steps per episode", "steps", "steps"),
    "cumulative": Quantity(
        "cumulative_rewards", "total", "Cumulative reward", "reward so far", "reward"
    ),
    "episodes": Quantity("episodes", "total", "Episodes finished", "episodes so far", "episodes"),
    "score": Quantity("scores", "now", "Score of the policy", "score", "score"),
    "loss": Quantity("losses", "now", "Policy loss", "utility lost at the start", "loss"),
    "error": Quantity("errors", "now", "Error of the estimate", "error at the start", "error"),
    "rms": Quantity("rms_errors", "now", "RMS error over all states", "RMS error", "RMS error"),
}
"""In the order of the rows of a `Trial`'s values."""


def find_measure(name: str) -> Quantity:
    if not isinstance(name, str) or name not in MEASURES:
        raise unknown("measure", name, MEASURES)
    return MEASURES[name]
