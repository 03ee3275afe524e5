"""REINFORCE with a baseline (Williams 1992; Sutton and Barto, section 13.4).

The book weighs the policy's step by γᵗ. That is left out, or far cells would never learn.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.learners.machinery.credit.trajectory import (
    WHOLE_EPISODES,
    ReturnsRun,
    Trajectory,
    add_up_returns,
    note,
    record,
    summary,
)
from gridlab.core.learners.machinery.experience import Experience, Terms, no_update
from gridlab.core.learners.machinery.learner import Learner, step_size
from gridlab.core.learners.machinery.options import INITIAL
from gridlab.core.learners.machinery.policy_gradient import (
    BETA,
    CRITIC_ALPHA,
    Actor,
    PolicyGradientRun,
    ascend,
)
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import POLICY_SEARCH, Method
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper


class Memory(NamedTuple):
    u: Floats
    """The baseline."""
    actor: Actor
    episode: Trajectory
    repeats: Ints
    """By state: its visits in the episode. The automatic β shares one step among them, since
    their returns all tell of the same luck."""


@helper
def reinforce(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Once an episode is over, make each action likelier if its return beat the baseline."""
    u, actor, episode, repeats = memory
    record(episode, step, step.a)
    if not step.last:
        return no_update()
    onward = u[step.s_next]
    length = add_up_returns(learner, episode, onward)
    for t in range(length):
        repeats[episode.visits[t]["s"]] += 1
    for t in range(length):
        visit = episode.visits[t]
        s, share = visit["s"], 1.0 / repeats[visit["s"]]
        before, delta = u[s], visit["g"] - u[s]
        episode.samples[s, 0] += 1
        alpha = step_size(learner, episode.samples[s, 0])
        u[s] += alpha * delta
        ascend(learner, actor, s, visit["a"], delta, share)
        note(episode, t, before, alpha, u[s])
    for t in range(length):
        repeats[episode.visits[t]["s"]] = 0
    return summary(episode, onward, length)


class Reinforce(PolicyGradientRun, ReturnsRun):
    update = staticmethod(reinforce)
    alpha_halved = 10.0  # a plain mean would never forget the returns of early, poor policies

    def _new_memory(self) -> Memory:
        u, episode = self._initial_u(), self._new_trajectory(self.mdp.n_actions)
        return Memory(u, self._new_actor(), episode, np.zeros(len(u), np.int64))

    def _estimate_name(self, told: Arithmetic) -> str:
        return told.u_name

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        lines = super()._arithmetic(told)
        if not self.rollout.now["first"]:
            return lines
        s, a, *_ = self.memory.episode.visits[0].tolist()
        return lines[0], *self._chance_line(s, a), *lines[1:]


REINFORCE = Method(
    "reinforce",
    "REINFORCE",
    "active",
    "Plays each episode to its end, then makes likelier the actions that did better than usual.",
    "δ = G − U(s)\nU(s) ← U(s) + α δ\nh(s,·) ← h(s,·) + β δ ∇ln π(a|s)",
    (BETA, CRITIC_ALPHA, INITIAL, *WHOLE_EPISODES),
    Reinforce,
    POLICY_SEARCH,
)
