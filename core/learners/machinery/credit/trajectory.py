"""The steps of the episode under way, for methods that learn from whole returns."""

from abc import abstractmethod
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.learners.machinery.arrays import are_actions, within
from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.learner import Learner, discount
from gridlab.core.learners.machinery.options import MAX_STEPS, SEED, STARTS
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.state_remapping import StateRemapping
from gridlab.core.learners.machinery.update import Arithmetic, figure
from gridlab.core.support.arrays import Floats, Ints, grown
from gridlab.core.support.kernels import helper

SHOWN = 12
"""How many of an episode's updates are kept to be shown."""
_LONGEST = 5 * 10**7
"""The steps of an episode that is held whole: 0.8 GB of them."""
WHOLE_EPISODES = (STARTS, replace(MAX_STEPS, high=_LONGEST), SEED)
"""In place of the settings `EPISODES`."""

VISIT = np.dtype([("s", "u4"), ("a", "u4"), ("counts", "?"), ("g", "f8")])
"""`g` is the step's reward until the episode is over, and then the return from there."""


class Trajectory(NamedTuple):
    first_visit: bool
    """Whether only the first visit in an episode counts."""
    visits: NDArray[Any]
    clock: Ints
    """(2,): how many of `visits` are in use, and the number of the episode."""
    seen_in: Ints
    """(states, actions): the number of the last episode to come by."""
    samples: Ints
    """(states, actions): how many returns each estimate has learned from."""
    shown: Floats
    """(SHOWN, 3): the estimate before, α and the estimate after, for the earliest visits."""

    def is_sound(self, action_counts: Ints) -> bool:
        used = self.visits[: self.clock[0]]
        fits = within(self.clock[0], 0, len(self.visits) + 1)
        return fits and are_actions(used["s"], used["a"], action_counts)


@helper
def record(trajectory: Trajectory, step: Experience, a: int) -> None:
    """Add a step, filed under (s, `a`)."""
    clock = trajectory.clock
    if step.first:
        clock[0], clock[1] = 0, clock[1] + 1
    visit = trajectory.visits[clock[0]]
    repeated = trajectory.seen_in[step.s, a] == clock[1]
    visit["s"], visit["a"], visit["g"] = step.s, a, step.r
    visit["counts"] = not (trajectory.first_visit and repeated)
    trajectory.seen_in[step.s, a] = clock[1]
    clock[0] += 1


@helper
def add_up_returns(learner: Learner, trajectory: Trajectory, onward: float) -> int:
    """Turn rewards into returns, with `onward` for what was cut off. Gives the episode's length."""
    g, length = onward, int(trajectory.clock[0])
    for t in range(length - 1, -1, -1):
        r = trajectory.visits[t]["g"]
        g = r + discount(learner, r, g) * g
        trajectory.visits[t]["g"] = g
    return length


@helper
def note(trajectory: Trajectory, t: int, before: float, alpha: float, after: float) -> None:
    if t < SHOWN:
        trajectory.shown[t, 0], trajectory.shown[t, 1] = before, alpha
        trajectory.shown[t, 2] = after


@helper
def summary(trajectory: Trajectory, onward: float, updates: int) -> Terms:
    """The update of the episode's first step, standing for all of them."""
    shown, g = trajectory.shown, trajectory.visits[0]["g"]
    return Terms(shown[0, 0], onward, g, shown[0, 1], shown[0, 2], updates - 1, UNDECIDED)


class ReturnsRun(LearnerRun):
    """Its memory has a `Trajectory` in the field `episode`."""

    alpha_halved = 1.0  # 1/n, which makes an estimate the plain mean of its returns
    growing = ("episode.visits",)
    steps_a_call = 1 << 16  # each needs room for a visit
    longest_episode = _LONGEST

    @abstractmethod
    def _estimate_name(self, told: Arithmetic) -> str: ...

    def _new_trajectory(self, columns: int) -> Trajectory:
        seen_in, samples = np.zeros((2, len(self.learner.tries), columns), np.int64)
        first_visit, clock = self.settings.get("visits") == "first", np.zeros(2, np.int64)
        visits, shown = np.zeros(0, VISIT), np.zeros((SHOWN, 3))
        return Trajectory(first_visit, visits, clock, seen_in, samples, shown)

    def _make_room(self, steps: int) -> None:
        episode = self.memory.episode
        visits = grown(episode.visits, episode.clock[0], steps)
        self.memory = self.memory._replace(episode=episode._replace(visits=visits))

    def _carry_memory(self, old: Any, remapping: StateRemapping) -> None:
        super()._carry_memory(old, remapping)
        remapping.carry_counts(old.episode.samples, self.memory.episode.samples)

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        now, episode, terms = self.rollout.now, self.memory.episode, told.terms
        if not now["first"]:
            return ("Noted. Nothing is updated until the episode is over.",)
        lines = []
        visits = episode.visits[: min(episode.clock[0], SHOWN)].tolist()
        for (s, a, counts, g), (before, alpha, after) in zip(visits, episode.shown, strict=False):
            if counts:
                made = terms._replace(before=before, target=g, alpha=alpha, after=after)
                one = replace(told, step=told.step._replace(s=s, a=a), terms=made)
                lines.append(f"G = {figure(g)}: {one.move_toward_target(self._estimate_name(one))}")
        why = "Cut short" if now["over"] else "A tour chooses the next action"
        cut = f"{why}, so the estimate {figure(terms.onward)} stands for the rest."
        rest = replace(told, terms=terms._replace(others=terms.others + 1 - len(lines)))
        return (*([] if told.step.ended else [cut]), *lines, *rest.others("later in the episode"))
