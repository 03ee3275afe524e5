"""Value iteration (Bellman 1957; Russell and Norvig, section 17.2; Sutton and Barto, 4.4)."""

import numpy as np

from gridlab.core.mdp.backup import action_value
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.policy import Policy, PolicyTable
from gridlab.core.mdp.tables import Mdp, action_count
from gridlab.core.planners.machinery.operators import Operators, Steps, Swept
from gridlab.core.planners.machinery.options import SWEEPING, TOLERANCE
from gridlab.core.planners.machinery.sweeping import Order, sweep
from gridlab.core.planners.machinery.textbook import textbook
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper, kernel


@helper
def bellman_update(mdp: Mdp, u: Floats, s: int, policy: object) -> float:
    """U(s) ← maxₐ Q(s, a), where Q(s, a) = Σ P(s′|s,a) [r + γ U(s′)]."""
    best = -np.inf
    for a in range(action_count(mdp, s)):
        best = max(best, action_value(mdp, u, s, a))
    return best


@kernel
def value_sweep(mdp: Mdp, order: Order, policy: PolicyTable, u: Floats, u_new: Floats) -> float:
    return sweep(bellman_update, mdp, order, policy, u, u_new)


def value_iteration(operators: Operators, u: Floats, policy: Policy | None) -> Steps:
    """Repeat the update in every state. The run stops it once δ, the largest change, is small."""
    while True:
        u, delta = operators.sweep(value_sweep, u, standard=True)
        yield Swept(u, delta)


VALUE_ITERATION = Method(
    name="value-iteration",
    title="Value iteration",
    kind="planner",
    sentence="Sweeps the grid again and again, giving each cell the value of its best action.",
    rule="U(s) ← maxₐ Σ P(s′|s,a) [r + γ U(s′)]",
    settings=(*SWEEPING, TOLERANCE),
    build=textbook(value_iteration),
)
