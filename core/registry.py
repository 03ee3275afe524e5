"""Every method, in the order in which it is offered. A new method adds a line here."""

from gridlab.core.learners.active_adp import ACTIVE_ADP
from gridlab.core.learners.active_td import ACTIVE_TD
from gridlab.core.learners.actor_critic import ACTOR_CRITIC
from gridlab.core.learners.direct_utility import DIRECT_UTILITY
from gridlab.core.learners.double_q import DOUBLE_Q
from gridlab.core.learners.dyna_q import DYNA_Q
from gridlab.core.learners.expected_sarsa import EXPECTED_SARSA
from gridlab.core.learners.linear_q import LINEAR_Q
from gridlab.core.learners.linear_td import LINEAR_TD
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.monte_carlo import MONTE_CARLO
from gridlab.core.learners.passive_adp import PASSIVE_ADP
from gridlab.core.learners.passive_td import PASSIVE_TD
from gridlab.core.learners.prioritized_sweeping import PRIORITIZED_SWEEPING
from gridlab.core.learners.q_learning import Q_LEARNING
from gridlab.core.learners.reinforce import REINFORCE
from gridlab.core.learners.sarsa import SARSA
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.run import Run
from gridlab.core.planners.auto import AUTO
from gridlab.core.planners.machinery.run import PlannerRun
from gridlab.core.planners.modified_policy_iteration import MODIFIED_POLICY_ITERATION
from gridlab.core.planners.policy_evaluation import POLICY_EVALUATION
from gridlab.core.planners.policy_iteration import POLICY_ITERATION
from gridlab.core.planners.value_iteration import VALUE_ITERATION
from gridlab.core.support.errors import unknown

PLANNERS: dict[str, Method[PlannerRun]] = {
    method.name: method
    for method in (
        AUTO,
        VALUE_ITERATION,
        POLICY_ITERATION,
        MODIFIED_POLICY_ITERATION,
        POLICY_EVALUATION,
    )
}

LEARNERS: dict[str, Method[LearnerRun]] = {
    method.name: method
    for method in (
        DIRECT_UTILITY,
        PASSIVE_ADP,
        PASSIVE_TD,
        Q_LEARNING,
        SARSA,
        EXPECTED_SARSA,
        ACTIVE_TD,
        ACTIVE_ADP,
        MONTE_CARLO,
        DYNA_Q,
        DOUBLE_Q,
        PRIORITIZED_SWEEPING,
        LINEAR_TD,
        LINEAR_Q,
        REINFORCE,
        ACTOR_CRITIC,
    )
}

METHODS: dict[str, Method[Run]] = {**PLANNERS, **LEARNERS}


def find_method(name: str) -> Method[Run]:
    if name not in METHODS:
        raise unknown("method", name, METHODS)
    return METHODS[name]
