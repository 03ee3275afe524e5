"""On-policy Monte Carlo control (Sutton and Barto, section 5.4)."""

from dataclasses import replace

from gridlab.core.learners.machinery.experience import Change, Experience, no_change
from gridlab.core.learners.machinery.exploration import by_q
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.options import COMMON_TO_RETURNS, EXPLORING, MEAN_ALPHA, VISITS
from gridlab.core.learners.machinery.schedules import mean_step_size
from gridlab.core.learners.machinery.tables import Learner, best_value
from gridlab.core.learners.machinery.trajectory import (
    ReturnsRun,
    Trajectory,
    add_up_returns,
    note,
    record,
    summary,
)
from gridlab.core.learners.machinery.update import q_name
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.cell import XY


@helper
def monte_carlo(learner: Learner, episode: Trajectory, step: Experience) -> Change:
    """Once an episode is over, move each Q(s, a) in it toward the return that followed."""
    q, knobs = learner.q, learner.knobs
    record(episode, knobs, step, step.a)
    if not step.last:
        return no_change()
    onward, updates = best_value(q, step.s_next), 0
    for t in range(add_up_returns(episode, knobs.gamma, onward)):
        visit = episode.visits[t]
        if visit["counts"]:
            s, a, g = visit["s"], visit["a"], visit["g"]
            episode.samples[s, a] += 1
            before, alpha = q[s, a], mean_step_size(knobs, episode.samples[s, a])
            q[s, a] += alpha * (g - q[s, a])
            note(episode, t, before, alpha, q[s, a])
            updates += 1
    return summary(episode, onward, updates)


@kernel
def _loop(course: Course, learner: Learner, episode: Trajectory, limits: Limits) -> Progress:
    return episode_loop(by_q, monte_carlo, course, learner, episode, limits)


class MonteCarlo(ReturnsRun):
    loop = _loop

    def _name(self, at: XY, a: int | None) -> str:
        return q_name(at, a)


MONTE_CARLO = Method(
    "monte-carlo",
    "Monte Carlo control",
    "active",
    "Plays each episode to its end, then credits every action with the return that followed.",
    "Q(s,a) ← Q(s,a) + α [G − Q(s,a)]",
    (replace(VISITS, default="first"), MEAN_ALPHA, *EXPLORING, *COMMON_TO_RETURNS),
    MonteCarlo,
)
