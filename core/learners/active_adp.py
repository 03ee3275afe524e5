"""Active adaptive dynamic programming (Russell and Norvig 3rd ed., section 21.3.1)."""

from dataclasses import replace

from gridlab.core.learners.machinery.adp_run import AdpRun
from gridlab.core.learners.machinery.experience import Change, Experience
from gridlab.core.learners.machinery.exploration import by_q, optimistic_values
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.model import Model
from gridlab.core.learners.machinery.options import BACKUPS, COMMON, EXPLORATION, EXPLORING
from gridlab.core.learners.machinery.sweeping import WORTH_SPREADING, Sweeper, spread, sweep
from gridlab.core.learners.machinery.tables import OPTIMISTIC, Knobs, Learner, best_value, is_exit
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper, kernel

NEARLY_ONE = 1 - 3 * WORTH_SPREADING
"""Undiscounted, a loop that pays nothing keeps up any utility that it once had, and ties with the
way out. Discounting such steps, by just enough for the sweeps to notice, cures both."""


@helper
def utility_of_best(learner: Learner, model: Model, s: int) -> float:
    """max Q(s, ·). Under optimism it is the book's U⁺, which draws the robot to far-off novelty."""
    if learner.knobs.exploration == OPTIMISTIC and not is_exit(learner.q, s):
        return max(optimistic_values(learner, s))
    return best_value(learner.q, s)


@helper
def active_adp(learner: Learner, sweeper: Sweeper, step: Experience) -> Change:
    """Count the step into the model, and solve that model for the best policy."""
    return sweep(utility_of_best, learner, sweeper, step)


@kernel
def _loop(course: Course, learner: Learner, sweeper: Sweeper, limits: Limits) -> Progress:
    return episode_loop(by_q, active_adp, course, learner, sweeper, limits)


@kernel
def _settle(learner: Learner, sweeper: Sweeper, allowance: int, threshold: float) -> int:
    return spread(utility_of_best, learner, sweeper, allowance, threshold)


class ActiveAdp(AdpRun):
    loop = _loop
    settle = _settle

    def _knobs(self) -> Knobs:
        return super()._knobs()._replace(idle_gamma=min(self.world.discount, NEARLY_ONE))


ACTIVE_ADP = Method(
    "active-adp",
    "Active ADP",
    "active",
    "Counts where its moves lead, solves that estimated model, and acts on the solution.",
    "P(s′|s,a) = N(s,a,s′) / N(s,a);  U(s) = max Σ P(s′|s,a) [r + γ U(s′)]",
    (*EXPLORING[:-1], replace(EXPLORATION, advanced=False), BACKUPS, *COMMON),
    ActiveAdp,
)
