"""What a comparison measures at each checkpoint, and what comes of one of its runs."""

from typing import Literal, NamedTuple

import numpy as np

from gridlab.core.mdp.backup import utilities_of
from gridlab.core.mdp.policy import all_arrows, arrows_of, first_actions, pack_arrows
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Result, StateValues
from gridlab.core.support.arrays import Floats, Ints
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


class Reading(NamedTuple):
    """A run's estimates and policy, by state. Neither means anything where there is no state."""

    utilities: Floats
    choices: Ints | Floats
    """An action, or else the chance of each action along a last axis."""

    def result(self, world: Problem) -> Result:
        mdp, allowed = world.mdp, all_arrows(world.mdp)
        if self.choices.ndim > 1:
            arrows, chances = pack_arrows(self.choices > 0) & allowed, self.choices.astype(float)
        else:
            arrows, chances = arrows_of(self.choices.astype(int), mdp.n_actions) & allowed, None
        utilities = utilities_of(mdp, self.utilities, np.arange(mdp.n_states))
        values = StateValues(utilities, first_actions(arrows), arrows, None, chances)
        return Result(world=world, method="", settings={}, by_state=values)


class Trial(NamedTuple):
    variant: int
    seed: int
    values: Floats
    """(measures, checkpoints)"""
    first_rms: float
    """Before any learning."""
    steps: int
    cuts: int
    seconds: float
    """Spent learning, without the measuring."""
    notice: str
    final: Reading | None
    """In the last world. None if it was not kept."""

    def last(self, measure: str) -> float:
        return float(self.values[list(MEASURES).index(measure), -1])


class Failure(NamedTuple):
    """What ended a variant, such as a fault in a user's agent. The other variants go on."""

    variant: int
    seed: int
    message: str

    @property
    def brief(self) -> str:
        """One line: of a traceback the last, and where it happened."""
        lines = self.message.strip().splitlines()
        places = [line.partition('", ')[2] for line in lines if line.lstrip().startswith('File "')]
        where = f" ({places[-1]})" if places else ""
        if not lines[0].startswith(("Traceback", "File", " ")):
            return lines[0].removesuffix(" It was here:") + where
        return next(line for line in lines[1:] if line[:1].strip()) + where
