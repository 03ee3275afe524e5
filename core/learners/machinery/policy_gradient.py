"""What the learners that move a policy's chances directly have in common."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gridlab.core.learners.machinery.exploration.choice import draw, without_missing_actions
from gridlab.core.learners.machinery.exploration.strategies import softmax
from gridlab.core.learners.machinery.learner import Learner
from gridlab.core.learners.machinery.options import ALPHA
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.state_remapping import StateRemapping
from gridlab.core.mdp.backup import greedy_arrows, highest
from gridlab.core.mdp.policy import Arrows
from gridlab.core.mdp.tables import CHOOSES, MAX_REWARD, roles
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper
from gridlab.core.support.settings import Number

CRITIC_ALPHA = replace(ALPHA, label="Utilities' rate α", advanced=True)
BETA = Number(
    "beta",
    "Policy's rate β",
    "How far the preferences move. A number is held constant, and must suit the size of the "
    "rewards; otherwise it is fitted to the size of each state's recent errors.",
    None,
    low=0,
    high=MAX_REWARD,
    slider=(1e-4, 1),
    logarithmic=True,
    unset="automatic",
)
_USUAL_STEP = 0.05
"""How far the automatic β moves a preference, for an error of the usual size."""
_FORGETTING = 0.01
"""The weight of the latest error in a state's mean square."""
_WIDEST = 12.0
"""Under the automatic β no preference falls further than this behind, so that after a change of
luck or of world an action is still tried about once in 100,000 times."""


class Actor(NamedTuple):
    """π(a|s) is in proportion to exp h(s, a)."""

    h: Floats
    beta: float
    """If it is negative: minus the step for an error of the usual size."""
    errors: Floats
    """(states, 2): the mean square of the recent errors, and the weight that they have so far."""


@helper
def by_preference(learner: Learner, memory: Any, s: int) -> int:
    return draw(softmax(memory.actor.h[s], 1.0, learner.scratch), learner.rng)


@helper
def ascend(learner: Learner, actor: Actor, s: int, a: int, delta: float, share: float) -> None:
    """h(s, ·) ← h(s, ·) + β δ ∇ ln π(a|s), where that gradient is 1 − π for `a` and else −π.

    The automatic β takes only a `share` of its step.
    """
    h, beta = actor.h[s], actor.beta
    pi = softmax(h, 1.0, learner.scratch)
    if actor.beta < 0:
        errors = actor.errors[s]
        errors[0] += _FORGETTING * share * (delta * delta - errors[0])
        errors[1] += _FORGETTING * share * (1.0 - errors[1])
        beta = -beta * share / math.sqrt(errors[0] / errors[1] + 1e-300)
    highest_h = -math.inf
    for b in range(learner.action_counts[s]):
        h[b] += beta * delta * ((1.0 if b == a else 0.0) - pi[b])
        highest_h = max(highest_h, h[b])
    for b in range(learner.action_counts[s] if actor.beta < 0 else 0):
        h[b] = max(h[b], highest_h - _WIDEST)


class PolicyGradientRun(LearnerRun):
    """Its memory has the utilities in `u`, and an `Actor` in `actor`."""

    choose = staticmethod(by_preference)
    step_cost = 5
    divergence = "the steps overshoot. Lower α or β"

    def _new_actor(self) -> Actor:
        h = without_missing_actions(np.zeros(self.learner.tries.shape), self.learner.action_counts)
        beta = self.settings["beta"]
        return Actor(h, -_USUAL_STEP if beta is None else beta, np.zeros((len(h), 2)))

    def _carry_memory(self, old: Any, remapping: StateRemapping) -> None:
        """Preferences are softened, as counts are wound back, so that it can change its mind."""
        super()._carry_memory(old, remapping)
        h = old.actor.h - highest(old.actor.h)[:, None]
        remapping.carry(
            np.where(np.isfinite(h), np.maximum(h, -_WIDEST / 3), h), self.memory.actor.h
        )

    def chances_at(self, states: Ints) -> Floats:
        h = self.memory.actor.h[states]
        odds = np.exp(h - highest(h)[..., None])
        odds[roles(self.mdp, states) != CHOOSES] = np.nan
        chances: Floats = odds / odds.sum(axis=-1, keepdims=True)
        return chances

    def arrows_at(self, states: Ints) -> Arrows:
        return greedy_arrows(self.chances_at(states))

    def _chance_line(self, s: int, a: int) -> tuple[str, ...]:
        layout, chance = self.world.layout, self.chances_at(np.array([s]))[0, a]
        if np.isnan(chance):
            return ()
        return (f"π({layout.action_names(s)[a]} | {layout.show(s)}) is now {chance:.4f}",)
