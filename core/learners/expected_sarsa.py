"""Expected SARSA (van Seijen and others 2009; Sutton and Barto, section 6.6)."""

from gridlab.core.learners.machinery.active import ActiveRun, QTable
from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.exploration.strategies import expected_value
from gridlab.core.learners.machinery.learner import Learner, discount, step_size
from gridlab.core.learners.machinery.options import ACTIVE, ALPHA, EXPLORING
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper


@helper
def expected_sarsa(learner: Learner, memory: QTable, step: Experience) -> Terms:
    """Move Q(s, a) toward the reward plus the mean value of what the robot might do next."""
    q, s, a, r, s_next = memory.q, step.s, step.a, step.r, step.s_next
    alpha = step_size(learner, learner.tries[s, a])
    before, onward = q[s, a], expected_value(learner, q[s_next], s_next)
    target = r + discount(learner, r, onward) * onward
    q[s, a] += alpha * (target - q[s, a])
    return Terms(before, onward, target, alpha, q[s, a], 0, UNDECIDED)


class ExpectedSarsa(ActiveRun):
    update = staticmethod(expected_sarsa)
    chases_luck = True

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        return told.target("Σ π(a′|s′) Q(s′,a′)"), told.move_toward_target(told.q_name)


EXPECTED_SARSA = Method(
    "expected-sarsa",
    "Expected SARSA",
    "active",
    "Like SARSA, but averages over the next action, which takes the luck of it out of the update.",
    "Q(s,a) ← Q(s,a) + α [r + γ Σ π(a′|s′) Q(s′,a′) − Q(s,a)]",
    (ALPHA, *EXPLORING, *ACTIVE),
    ExpectedSarsa,
)
