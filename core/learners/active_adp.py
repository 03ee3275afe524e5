"""Active adaptive dynamic programming (Russell and Norvig 3rd ed., section 21.3.1)."""

from dataclasses import replace

from gridlab.core.learners.machinery.active import ActiveRun
from gridlab.core.learners.machinery.experience import Experience, Terms
from gridlab.core.learners.machinery.exploration.choice import max_value
from gridlab.core.learners.machinery.exploration.strategies import optimistic_values
from gridlab.core.learners.machinery.learner import OPTIMISTIC, Hyperparameters, Learner
from gridlab.core.learners.machinery.models.adp_run import AdpRun
from gridlab.core.learners.machinery.models.sweeping import WORTH_SPREADING, AdpMemory, sweep
from gridlab.core.learners.machinery.options import ACTIVE, BACKUPS, EXPLORATION, EXPLORING
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper

NEARLY_ONE = 1 - 3 * WORTH_SPREADING
"""Undiscounted, a loop that pays nothing keeps up any utility that it once had, and ties with the
way out. Discounting such steps, by just enough for the sweeps to notice, cures both."""


@helper
def utility_of_best(learner: Learner, memory: AdpMemory, s: int) -> float:
    """max Q(s, ·). Under optimism it is the book's U⁺, which draws the robot to far-off novelty."""
    if learner.settings.exploration.kind == OPTIMISTIC and learner.action_counts[s] > 1:
        return max_value(optimistic_values(learner, memory.q[s], s, learner.scratch))
    return max_value(memory.q[s])


@helper
def active_adp(learner: Learner, memory: AdpMemory, step: Experience) -> Terms:
    """Count the step into the model, and solve that model for the best policy."""
    return sweep(utility_of_best, learner, memory, step)


class ActiveAdp(AdpRun, ActiveRun):
    update = staticmethod(active_adp)
    utility = staticmethod(utility_of_best)
    has_checkpoints = True

    def _new_memory(self) -> AdpMemory:
        return self._adp_memory(self._initial_q())

    def _hyperparameters(self) -> Hyperparameters:
        usual = super()._hyperparameters()
        if self.rollout.now["given_steps"]:
            return usual
        return usual._replace(free_gamma=min(usual.gamma, NEARLY_ONE))


ACTIVE_ADP = Method(
    "active-adp",
    "Active ADP",
    "active",
    "Counts where its moves lead, solves that estimated model, and acts on the solution.",
    "P(s′|s,a) = N(s,a,s′) / N(s,a)\nU(s) = max Σ P(s′|s,a) [r + γ U(s′)]",
    (*EXPLORING[:-1], replace(EXPLORATION, advanced=False), BACKUPS, *ACTIVE),
    ActiveAdp,
)
