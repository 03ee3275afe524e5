"""The steps of the episode under way, for methods that learn from whole returns."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.experience import UNDECIDED, Change, Experience
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.state_remapping import Relocation
from gridlab.core.learners.machinery.tables import Knobs
from gridlab.core.learners.machinery.update import figure, others_line, step_line
from gridlab.core.support.arrays import Floats, Ints, grown
from gridlab.core.support.kernels import helper
from gridlab.core.world.cell import XY
from gridlab.core.world.move import Move

SHOWN = 12
"""How many of an episode's updates are kept to be shown."""

VISIT = np.dtype([("s", "i4"), ("a", "i2"), ("counts", "?"), ("g", "f8")], align=True)
"""`g` is the step's reward until the episode is over, and then the return from there."""


class Trajectory(NamedTuple):
    visits: NDArray[Any]
    clock: Ints
    """(2,): how many of `visits` are in use, and the number of the episode."""
    seen_in: Ints
    """(states, 4): the number of the last episode to come by."""
    samples: Ints
    """(states, 4): how many returns each estimate has learned from."""
    shown: Floats
    """(SHOWN, 3): the estimate before, α and the estimate after, for the earliest visits."""


@helper
def record(trajectory: Trajectory, knobs: Knobs, step: Experience, a: int) -> None:
    """Add a step, filed under (s, `a`)."""
    clock = trajectory.clock
    if step.first:
        clock[0], clock[1] = 0, clock[1] + 1
    visit = trajectory.visits[clock[0]]
    repeated = trajectory.seen_in[step.s, a] == clock[1]
    visit["s"], visit["a"], visit["g"] = step.s, a, step.r
    visit["counts"] = not (knobs.first_visit and repeated)
    trajectory.seen_in[step.s, a] = clock[1]
    clock[0] += 1


@helper
def add_up_returns(trajectory: Trajectory, gamma: float, onward: float) -> int:
    """Turn rewards into returns, with `onward` for what was cut off. Gives the episode's length."""
    g, length = onward, int(trajectory.clock[0])
    for t in range(length - 1, -1, -1):
        g = trajectory.visits[t]["g"] + gamma * g
        trajectory.visits[t]["g"] = g
    return length


@helper
def note(trajectory: Trajectory, t: int, before: float, alpha: float, after: float) -> None:
    if t < SHOWN:
        trajectory.shown[t, 0], trajectory.shown[t, 1] = before, alpha
        trajectory.shown[t, 2] = after


@helper
def summary(trajectory: Trajectory, onward: float, updates: int) -> Change:
    """The update of the episode's first step, standing for all of them."""
    shown, g = trajectory.shown, trajectory.visits[0]["g"]
    return Change(shown[0, 0], onward, g, shown[0, 1], shown[0, 2], updates - 1, UNDECIDED)


class ReturnsRun(LearnerRun):
    """A run whose memory is a `Trajectory`."""

    @abstractmethod
    def _name(self, at: XY, a: int | None) -> str:
        """What the estimate for a visit is called."""

    def _new_memory(self) -> Trajectory:
        seen_in, samples = np.zeros((2, *self.learner.q.shape), np.int64)
        clock = np.zeros(2, np.int64)
        return Trajectory(np.zeros(0, VISIT), clock, seen_in, samples, np.zeros((SHOWN, 3)))

    def _make_room(self, steps: int) -> None:
        visits = grown(self.memory.visits, self.memory.clock[0], steps)
        self.memory = self.memory._replace(visits=visits)

    def _carry_memory(self, relocation: Relocation) -> None:
        samples = self.memory.samples
        super()._carry_memory(relocation)
        relocation.carry_counts(samples, self.memory.samples)

    def _arithmetic(self, move: Move, change: Change) -> tuple[str, ...]:
        if not self._walk.now["last"]:
            return ("Noted. Nothing is updated until the episode is over.",)
        lines = []
        visits = self.memory.visits[: min(self.memory.clock[0], SHOWN)].tolist()
        for (s, a, counts, g), (before, alpha, after) in zip(
            visits, self.memory.shown, strict=False
        ):
            if counts:
                at = self.world.xy(s)
                made = change._replace(before=before, target=g, alpha=alpha, after=after)
                name = self._name(at, None if self.world[at].terminal else a)
                lines.append(f"G = {figure(g)}: {step_line(name, made)}")
        cut = f"Cut short, so the estimate {figure(change.onward)} stands for the rest."
        rest = change._replace(others=change.others + 1 - len(lines))
        return (*([] if move.ended else [cut]), *lines, *others_line(rest, "later in the episode"))
