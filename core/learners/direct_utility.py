"""Direct utility estimation (Widrow and Hoff 1960; Russell and Norvig 3rd ed., section 21.2.1)."""

from typing import NamedTuple

from gridlab.core.learners.machinery.credit.trajectory import (
    WHOLE_EPISODES,
    ReturnsRun,
    Trajectory,
    add_up_returns,
    note,
    record,
    summary,
)
from gridlab.core.learners.machinery.episodes.loop import Budget, Environment, episode_loop
from gridlab.core.learners.machinery.experience import Experience, Terms, no_update
from gridlab.core.learners.machinery.exploration.strategies import by_policy
from gridlab.core.learners.machinery.learner import Learner, step_size
from gridlab.core.learners.machinery.options import INITIAL, MEAN_ALPHA, POLICY, VISITS
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.policy import PolicyTable
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper, kernel


class Memory(NamedTuple):
    u: Floats
    episode: Trajectory
    policy: PolicyTable


@helper
def direct_utility(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Once an episode is over, average into U(s) the return that followed each visit to s."""
    u, episode = memory.u, memory.episode
    record(episode, step, 0)
    if not step.last:
        return no_update()
    onward, updates = u[step.s_next], 0
    for t in range(add_up_returns(learner, episode, onward)):
        visit = episode.visits[t]
        if visit["counts"]:
            s, g = visit["s"], visit["g"]
            episode.samples[s, 0] += 1
            before, alpha = u[s], step_size(learner, episode.samples[s, 0])
            u[s] += alpha * (g - u[s])
            note(episode, t, before, alpha, u[s])
            updates += 1
    return summary(episode, onward, updates)


@kernel
def _loop(environment: Environment, learner: Learner, memory: Memory, budget: Budget) -> None:
    episode_loop(by_policy, direct_utility, environment, learner, memory, budget)


class DirectUtility(ReturnsRun, PassiveRun):
    loop = _loop

    def _new_memory(self) -> Memory:
        return Memory(self._initial_u(), self._new_trajectory(1), self._policy_table())

    def _estimate_name(self, told: Arithmetic) -> str:
        return told.u_name


DIRECT_UTILITY = Method(
    "direct-utility",
    "Direct utility estimation",
    "passive",
    "Follows a fixed policy, and averages the returns that have followed each cell.",
    "U(s) ← mean of the returns G that followed s",
    (POLICY, VISITS, MEAN_ALPHA, INITIAL, *WHOLE_EPISODES),
    DirectUtility,
)
