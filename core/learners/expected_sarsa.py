"""Expected SARSA (van Seijen and others 2009; Sutton and Barto, section 6.6)."""

from gridlab.core.learners.machinery.experience import UNDECIDED, Change, Experience
from gridlab.core.learners.machinery.exploration import by_q, expected_value
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.options import ALPHA, COMMON, EXPLORING
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.schedules import step_size
from gridlab.core.learners.machinery.tables import Learner
from gridlab.core.learners.machinery.update import q_name, step_line, target_line
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.move import Move


@helper
def expected_sarsa(learner: Learner, memory: object, step: Experience) -> Change:
    """Move Q(s, a) toward the reward plus the mean value of what the robot might do next."""
    q, s, a, r, s_next = learner.q, step.s, step.a, step.r, step.s_next
    alpha = step_size(learner.knobs, learner.tries[s, a])
    before, onward = q[s, a], expected_value(learner, s_next)
    target = r + learner.knobs.gamma * onward
    q[s, a] += alpha * (target - q[s, a])
    return Change(before, onward, target, alpha, q[s, a], 0, UNDECIDED)


@kernel
def _loop(course: Course, learner: Learner, memory: object, limits: Limits) -> Progress:
    return episode_loop(by_q, expected_sarsa, course, learner, memory, limits)


class ExpectedSarsa(LearnerRun):
    loop = _loop

    def _arithmetic(self, move: Move, change: Change) -> tuple[str, ...]:
        return (
            target_line(move, change, self.world.discount, "Σ π(a′|s′) Q(s′,a′)"),
            step_line(q_name(move.origin, move.action), change),
        )


EXPECTED_SARSA = Method(
    "expected-sarsa",
    "Expected SARSA",
    "active",
    "Like SARSA, but averages over the next action, which takes the luck of it out of the update.",
    "Q(s,a) ← Q(s,a) + α [r + γ Σ π(a′|s′) Q(s′,a′) − Q(s,a)]",
    (ALPHA, *EXPLORING, *COMMON),
    ExpectedSarsa,
)
