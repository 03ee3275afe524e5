"""Passive adaptive dynamic programming (Russell and Norvig 3rd ed., section 21.2.2)."""

import numpy as np

from gridlab.core.learners.machinery.episodes.loop import Budget, Environment, episode_loop
from gridlab.core.learners.machinery.experience import (
    Experience,
    Terms,
)
from gridlab.core.learners.machinery.exploration.strategies import (
    by_policy,
)
from gridlab.core.learners.machinery.learner import (
    Learner,
)
from gridlab.core.learners.machinery.models.adp_run import AdpRun
from gridlab.core.learners.machinery.models.sweeping import AdpMemory, spread, sweep
from gridlab.core.learners.machinery.options import (
    BACKUPS,
    PASSIVE,
    POLICY,
)
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper, kernel


@helper
def utility_of_policy(learner: Learner, memory: AdpMemory, s: int) -> float:
    """Q(s, π(s)); where several actions have been taken, their mean by how often."""
    counts, total, times = memory.model.counts[s], 0.0, 0.0
    for a in range(memory.q.shape[1]):
        total += counts[a] * memory.q[s, a]
        times += counts[a]
    return total / times if times > 0 else float(memory.u[s])


@helper
def passive_adp(learner: Learner, memory: AdpMemory, step: Experience) -> Terms:
    """Count the step into the model, and evaluate the policy in that model."""
    return sweep(utility_of_policy, learner, memory, step)


@kernel
def _loop(environment: Environment, learner: Learner, memory: AdpMemory, budget: Budget) -> None:
    episode_loop(by_policy, passive_adp, environment, learner, memory, budget)


@kernel
def _settle(learner: Learner, memory: AdpMemory, allowance: int, threshold: float) -> int:
    return spread(utility_of_policy, learner, memory, allowance, threshold)


class PassiveAdp(AdpRun, PassiveRun):
    loop = _loop
    settle = _settle

    def _new_memory(self) -> AdpMemory:
        return self._adp_memory(np.zeros(self.learner.tries.shape), self._policy_table())


PASSIVE_ADP = Method(
    "passive-adp",
    "Passive ADP",
    "passive",
    "Follows a fixed policy, counts where its moves lead, and solves that estimated model.",
    "P(s′|s,a) = N(s,a,s′) / N(s,a);  U(s) = Σ P(s′|s,π(s)) [r + γ U(s′)]",
    (POLICY, BACKUPS, *PASSIVE),
    PassiveAdp,
)
