"""Passive adaptive dynamic programming (Russell and Norvig 3rd ed., section 21.2.2)."""

import numpy as np

from gridlab.core.learners.machinery.experience import Experience, Terms
from gridlab.core.learners.machinery.learner import Learner
from gridlab.core.learners.machinery.models.adp_run import AdpRun
from gridlab.core.learners.machinery.models.sweeping import AdpMemory, sweep
from gridlab.core.learners.machinery.options import BACKUPS, PASSIVE, POLICY
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper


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


class PassiveAdp(AdpRun, PassiveRun):
    update = staticmethod(passive_adp)
    utility = staticmethod(utility_of_policy)

    def _new_memory(self) -> AdpMemory:
        return self._adp_memory(np.zeros(self.learner.tries.shape))


PASSIVE_ADP = Method(
    "passive-adp",
    "Passive ADP",
    "passive",
    "Follows a fixed policy, counts where its moves lead, and solves that estimated model.",
    "P(s′|s,a) = N(s,a,s′) / N(s,a)\nU(s) = Σ P(s′|s,π(s)) [r + γ U(s′)]",
    (POLICY, BACKUPS, *PASSIVE),
    PassiveAdp,
)
