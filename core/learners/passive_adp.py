"""Passive adaptive dynamic programming (Russell and Norvig 3rd ed., section 21.2.2)."""

from dataclasses import replace

from gridlab.core.learners.machinery.adp_run import AdpRun
from gridlab.core.learners.machinery.experience import Change, Experience
from gridlab.core.learners.machinery.exploration import by_policy
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.model import Model
from gridlab.core.learners.machinery.options import BACKUPS, COMMON, POLICY
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.learners.machinery.sweeping import Sweeper, spread, sweep
from gridlab.core.learners.machinery.tables import Learner
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper, kernel


@helper
def utility_of_policy(learner: Learner, model: Model, s: int) -> float:
    """Q(s, π(s)); where several actions have been taken, their mean by how often."""
    total = times = 0.0
    for a in range(4):
        if model.counts[s, a] > 0:
            total += model.counts[s, a] * learner.q[s, a]
            times += model.counts[s, a]
    return total / times if times > 0 else float(learner.u[s])


@helper
def passive_adp(learner: Learner, sweeper: Sweeper, step: Experience) -> Change:
    """Count the step into the model, and evaluate the policy in that model."""
    return sweep(utility_of_policy, learner, sweeper, step)


@kernel
def _loop(course: Course, learner: Learner, sweeper: Sweeper, limits: Limits) -> Progress:
    return episode_loop(by_policy, passive_adp, course, learner, sweeper, limits)


@kernel
def _settle(learner: Learner, sweeper: Sweeper, allowance: int, threshold: float) -> int:
    return spread(utility_of_policy, learner, sweeper, allowance, threshold)


class PassiveAdp(PassiveRun, AdpRun):
    loop = _loop
    settle = _settle


PASSIVE_ADP = Method(
    "passive-adp",
    "Passive ADP",
    "passive",
    "Follows a fixed policy, counts where its moves lead, and solves that estimated model.",
    "P(s′|s,a) = N(s,a,s′) / N(s,a);  U(s) = Σ P(s′|s,π(s)) [r + γ U(s′)]",
    (POLICY, replace(BACKUPS, default=30), *COMMON),
    PassiveAdp,
)
