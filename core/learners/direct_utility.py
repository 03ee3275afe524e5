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
from gridlab.core.learners.machinery.experience import Experience, Terms, no_update
from gridlab.core.learners.machinery.learner import Learner, step_size
from gridlab.core.learners.machinery.options import INITIAL, MEAN_ALPHA, POLICY, VISITS
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper


class Memory(NamedTuple):
    u: Floats
    episode: Trajectory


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


class DirectUtility(ReturnsRun, PassiveRun):
    update = staticmethod(direct_utility)

    def _new_memory(self) -> Memory:
        return Memory(self._initial_u(), self._new_trajectory(1))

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
