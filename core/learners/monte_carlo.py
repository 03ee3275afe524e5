"""On-policy Monte Carlo control (Sutton and Barto, section 5.4)."""

from dataclasses import replace
from typing import NamedTuple

from gridlab.core.learners.machinery.active import ActiveRun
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
from gridlab.core.learners.machinery.exploration.choice import max_value
from gridlab.core.learners.machinery.learner import Learner, step_size
from gridlab.core.learners.machinery.options import ACTIVE_INITIAL, EXPLORING, MEAN_ALPHA, VISITS
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper


class Memory(NamedTuple):
    q: Floats
    episode: Trajectory


@helper
def monte_carlo(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Once an episode is over, move each Q(s, a) in it toward the return that followed."""
    q, episode = memory
    record(episode, step, step.a)
    if not step.last:
        return no_update()
    onward, updates = max_value(q[step.s_next]), 0
    for t in range(add_up_returns(learner, episode, onward)):
        visit = episode.visits[t]
        if visit["counts"]:
            s, a, g = visit["s"], visit["a"], visit["g"]
            episode.samples[s, a] += 1
            before, alpha = q[s, a], step_size(learner, episode.samples[s, a])
            q[s, a] += alpha * (g - q[s, a])
            note(episode, t, before, alpha, q[s, a])
            updates += 1
    return summary(episode, onward, updates)


class MonteCarlo(ReturnsRun, ActiveRun):
    update = staticmethod(monte_carlo)
    # The plain mean never forgets the returns of early, poor policies, and 60 keeps too much noise.
    touring_alpha_halved = 10.0

    def _new_memory(self) -> Memory:
        return Memory(self._initial_q(), self._new_trajectory(self.mdp.n_actions))

    def _estimate_name(self, told: Arithmetic) -> str:
        return told.q_name


MONTE_CARLO = Method(
    "monte-carlo",
    "Monte Carlo control",
    "active",
    "Plays each episode to its end, then credits every action with the return that followed.",
    "Q(s,a) ← Q(s,a) + α [G − Q(s,a)]",
    (replace(VISITS, default="first"), MEAN_ALPHA, *EXPLORING, ACTIVE_INITIAL, *WHOLE_EPISODES),
    MonteCarlo,
)
