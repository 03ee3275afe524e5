"""Direct utility estimation (Widrow and Hoff 1960; Russell and Norvig 3rd ed., section 21.2.1)."""

from gridlab.core.learners.machinery.experience import Change, Experience, no_change
from gridlab.core.learners.machinery.exploration import by_policy
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.options import COMMON_TO_RETURNS, MEAN_ALPHA, POLICY, VISITS
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.learners.machinery.schedules import mean_step_size
from gridlab.core.learners.machinery.tables import Learner
from gridlab.core.learners.machinery.trajectory import (
    ReturnsRun,
    Trajectory,
    add_up_returns,
    note,
    record,
    summary,
)
from gridlab.core.learners.machinery.update import u_name
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.cell import XY


@helper
def direct_utility(learner: Learner, episode: Trajectory, step: Experience) -> Change:
    """Once an episode is over, average into U(s) the return that followed each visit to s."""
    u, knobs = learner.u, learner.knobs
    record(episode, knobs, step, 0)
    if not step.last:
        return no_change()
    onward, updates = u[step.s_next], 0
    for t in range(add_up_returns(episode, knobs.gamma, onward)):
        visit = episode.visits[t]
        if visit["counts"]:
            s, g = visit["s"], visit["g"]
            episode.samples[s, 0] += 1
            before, alpha = u[s], mean_step_size(knobs, episode.samples[s, 0])
            u[s] += alpha * (g - u[s])
            note(episode, t, before, alpha, u[s])
            updates += 1
    return summary(episode, onward, updates)


@kernel
def _loop(course: Course, learner: Learner, episode: Trajectory, limits: Limits) -> Progress:
    return episode_loop(by_policy, direct_utility, course, learner, episode, limits)


class DirectUtility(PassiveRun, ReturnsRun):
    loop = _loop

    def _name(self, at: XY, a: int | None) -> str:
        return u_name(at)


DIRECT_UTILITY = Method(
    "direct-utility",
    "Direct utility estimation",
    "passive",
    "Follows a fixed policy, and averages the returns that have followed each cell.",
    "U(s) ← mean of the returns G that followed s",
    (POLICY, VISITS, MEAN_ALPHA, *COMMON_TO_RETURNS),
    DirectUtility,
)
