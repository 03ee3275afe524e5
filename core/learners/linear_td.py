"""Linear TD(0) (Russell and Norvig 3rd ed., section 21.4; Sutton and Barto, section 9.4)."""

from typing import NamedTuple

from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.learner import Learner, discount
from gridlab.core.learners.machinery.linear import (
    FEATURES,
    LINEAR_ALPHA,
    Approximator,
    LinearRun,
    estimate,
    move_weights,
)
from gridlab.core.learners.machinery.options import PASSIVE, POLICY
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import GENERALISING, Method
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper


class Memory(NamedTuple):
    theta: Floats
    f: Approximator


@helper
def linear_td(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """Move each weight by the TD error, times its feature of the state."""
    theta, f = memory.theta, memory.f
    before = estimate(f, theta, step.s, 0)
    onward = 0.0 if step.ended else estimate(f, theta, step.s_next, 0)
    target = step.r + discount(learner, step.r, onward) * onward
    alpha, after = move_weights(learner, f, theta, step.s, 0, target - before)
    return Terms(before, onward, target, alpha, after, 0, UNDECIDED)


class LinearTd(LinearRun, PassiveRun):
    update = staticmethod(linear_td)

    def _new_memory(self) -> Memory:
        theta, f = self._new_approximator(self._initial_u()[:, None].copy(), by_action=False)
        return Memory(theta, f)

    def _utilities(self, states: Ints) -> Floats:
        return self._estimates(states)[..., 0]

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        return told.target("U(s′)"), *self._weight_lines(told, told.u_name, 0)


LINEAR_TD = Method(
    "linear-td",
    "Linear TD",
    "passive",
    "Follows a fixed policy, and fits a few weights, so one cell's lesson reaches its likes.",
    "U(s) = Σ θᵢ fᵢ(s)\nθᵢ ← θᵢ + α [r + γ U(s′) − U(s)] fᵢ(s)",
    (POLICY, FEATURES, LINEAR_ALPHA, *PASSIVE),
    LinearTd,
    GENERALISING,
)
