"""The latest n steps, whose estimates wait for their returns (Sutton and Barto, chapter 7)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlab.core.learners.machinery.arrays import are_actions, within
from gridlab.core.learners.machinery.experience import Experience
from gridlab.core.learners.machinery.learner import Learner, discount
from gridlab.core.learners.machinery.update import Arithmetic, figure
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.errors import GridlabError
from gridlab.core.support.kernels import helper
from gridlab.core.support.numbers import counted
from gridlab.core.support.settings import Number, Settings

N = Number(
    "n",
    "Steps n",
    "How many real rewards go into each target before an estimate stands for the rest.",
    1,
    advanced=True,
    low=1,
    high=1024,
    whole=True,
    slider=(1, 32),
)


class RecentSteps(NamedTuple):
    """Oldest first."""

    n: int
    s: Ints
    a: Ints
    r: Floats
    size: Ints
    """(1,)"""
    updated: Ints
    """The s and a of the latest update, and how many rewards its return had."""

    def is_sound(self, action_counts: Ints) -> bool:
        used = slice(self.size[0])
        fits = within(self.size, 0, len(self.s)) and within(self.updated[0], 0, len(action_counts))
        return fits and are_actions(self.s[used], self.a[used], action_counts)


def new_recent_steps(settings: Settings) -> RecentSteps:
    if settings["n"] > 1 and settings["lam"]:
        raise GridlabError("n and λ are two ways to look further ahead. Set n to 1, or λ to 0.")
    s, a = np.zeros((2, int(N.high)), np.int32)
    return RecentSteps(settings["n"], s, a, np.zeros(len(s)), np.zeros(1, int), np.zeros(3, int))


@helper
def remember(recent: RecentSteps, step: Experience) -> None:
    size = 0 if step.first else recent.size[0]
    recent.s[size], recent.a[size], recent.r[size] = step.s, step.a, step.r
    recent.size[0] = size + 1


@helper
def is_due(recent: RecentSteps, step: Experience) -> bool:
    """Whether the oldest step has its n rewards, or all that it will get."""
    return bool(recent.size[0] >= (1 if step.last else recent.n))


@helper
def take_oldest(learner: Learner, recent: RecentSteps, onward: float) -> tuple[int, int, float]:
    """Its s, a and return G = r₁ + γ r₂ + … + γⁿ `onward`."""
    g, size, s, a = onward, int(recent.size[0]), int(recent.s[0]), int(recent.a[0])
    for i in range(size - 1, -1, -1):
        g = recent.r[i] + discount(learner, recent.r[i], g) * g
    for i in range(1, size):
        recent.s[i - 1], recent.a[i - 1], recent.r[i - 1] = recent.s[i], recent.a[i], recent.r[i]
    recent.size[0], recent.updated[0], recent.updated[1], recent.updated[2] = size - 1, s, a, size
    return s, a, g


def n_step_arithmetic(told: Arithmetic, recent: RecentSteps, of_action: bool) -> tuple[str, ...]:
    """`told.terms.others` is −1 if nothing was due."""
    if told.terms.others < 0:
        return (f"Noted. The first update waits for {recent.n} rewards.",)
    s, a, rewards = recent.updated.tolist()
    rest = "" if told.step.ended else f", and then the estimate {figure(told.terms.onward)}"
    earlier = replace(told, step=told.step._replace(s=s, a=a))
    return (
        f"G = {figure(told.terms.target)}: {counted(rewards, 'reward')}, discounted{rest}",
        earlier.move_toward_target(earlier.q_name if of_action else earlier.u_name),
        *told.others("for the steps before it"),
    )
