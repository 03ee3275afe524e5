"""Q-learning (Watkins 1989; Sutton and Barto, section 6.5)."""

from gridlab.core.learners.machinery.experience import UNDECIDED, Change, Experience
from gridlab.core.learners.machinery.exploration import by_q
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.options import ALPHA, COMMON, EXPLORING
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.schedules import step_size
from gridlab.core.learners.machinery.tables import Learner, best_value
from gridlab.core.learners.machinery.update import q_name, step_line, target_line
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.move import Move


@helper
def q_update(learner: Learner, s: int, a: int, r: float, s_next: int, alpha: float) -> Change:
    """Move Q(s, a) toward the reward plus the best value of the next cell."""
    q, gamma = learner.q, learner.knobs.gamma
    before, onward = q[s, a], best_value(q, s_next)
    target = r + gamma * onward
    q[s, a] += alpha * (target - q[s, a])
    return Change(before, onward, target, alpha, q[s, a], 0, UNDECIDED)


@helper
def q_learning(learner: Learner, memory: object, step: Experience) -> Change:
    alpha = step_size(learner.knobs, learner.tries[step.s, step.a])
    return q_update(learner, step.s, step.a, step.r, step.s_next, alpha)


def q_arithmetic(move: Move, change: Change, gamma: float) -> tuple[str, ...]:
    return (
        target_line(move, change, gamma, "max Q(s′,·)"),
        step_line(q_name(move.origin, move.action), change),
    )


@kernel
def _loop(course: Course, learner: Learner, memory: object, limits: Limits) -> Progress:
    return episode_loop(by_q, q_learning, course, learner, memory, limits)


class QLearning(LearnerRun):
    loop = _loop

    def _arithmetic(self, move: Move, change: Change) -> tuple[str, ...]:
        return q_arithmetic(move, change, self.world.discount)


Q_LEARNING = Method(
    "q-learning",
    "Q-learning",
    "active",
    "Learns the value of the best action from each step, whatever it does next.",
    "Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)]",
    (ALPHA, *EXPLORING, *COMMON),
    QLearning,
)
