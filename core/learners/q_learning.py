"""Q-learning (Watkins 1989; Sutton and Barto, section 6.5)."""

from gridlab.core.learners.machinery.active import ActiveRun, QTable
from gridlab.core.learners.machinery.episodes.loop import Budget, Environment, episode_loop
from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.exploration.choice import max_value
from gridlab.core.learners.machinery.exploration.strategies import by_q
from gridlab.core.learners.machinery.learner import Learner, discount, step_size
from gridlab.core.learners.machinery.options import ACTIVE, ALPHA, EXPLORING
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import Method
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper, kernel


@helper
def q_update(
    learner: Learner, q: Floats, s: int, a: int, r: float, s_next: int, alpha: float
) -> Terms:
    """Move Q(s, a) toward the reward plus the best value of the next state."""
    before, onward = q[s, a], max_value(q[s_next])
    target = r + discount(learner, r) * onward
    q[s, a] += alpha * (target - q[s, a])
    return Terms(before, onward, target, alpha, q[s, a], 0, UNDECIDED)


@helper
def q_learning(learner: Learner, memory: QTable, step: Experience) -> Terms:
    alpha = step_size(learner, learner.tries[step.s, step.a])
    return q_update(learner, memory.q, step.s, step.a, step.r, step.s_next, alpha)


def q_arithmetic(told: Arithmetic) -> tuple[str, ...]:
    return told.target("max Q(s′,·)"), told.move_toward_target(told.q_name)


@kernel
def _loop(environment: Environment, learner: Learner, memory: QTable, budget: Budget) -> None:
    episode_loop(by_q, q_learning, environment, learner, memory, budget)


class QLearning(ActiveRun):
    loop = _loop

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        return q_arithmetic(told)


Q_LEARNING = Method(
    "q-learning",
    "Q-learning",
    "active",
    "Learns the value of the best action from each step, whatever it does next.",
    "Q(s,a) ← Q(s,a) + α [r + γ max Q(s′,·) − Q(s,a)]",
    (ALPHA, *EXPLORING, *ACTIVE),
    QLearning,
)
