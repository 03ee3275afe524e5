"""One-step actor-critic (Barto, Sutton and Anderson 1983; Sutton and Barto, section 13.5).

The book weighs the actor's step by γᵗ. That is left out, or far cells would never learn.
"""

from typing import NamedTuple

from gridlab.core.learners.machinery.experience import UNDECIDED, Experience, Terms
from gridlab.core.learners.machinery.learner import Learner, discount, step_size, visits
from gridlab.core.learners.machinery.options import EPISODES, INITIAL
from gridlab.core.learners.machinery.policy_gradient import (
    BETA,
    CRITIC_ALPHA,
    Actor,
    PolicyGradientRun,
    ascend,
)
from gridlab.core.learners.machinery.update import Arithmetic
from gridlab.core.mdp.method import POLICY_SEARCH, Method
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper


class Memory(NamedTuple):
    u: Floats
    actor: Actor


@helper
def actor_critic(learner: Learner, memory: Memory, step: Experience) -> Terms:
    """The critic's TD error moves its own utility, and makes the action more or less likely."""
    u, s, r = memory.u, step.s, step.r
    before, onward = u[s], u[step.s_next]
    target = r + discount(learner, r, onward) * onward
    delta, alpha = target - u[s], step_size(learner, visits(learner, s))
    u[s] += alpha * delta
    ascend(learner, memory.actor, s, step.a, delta, 1.0)
    return Terms(before, onward, target, alpha, u[s], 0, UNDECIDED)


class ActorCritic(PolicyGradientRun):
    update = staticmethod(actor_critic)

    def _new_memory(self) -> Memory:
        return Memory(self._initial_u(), self._new_actor())

    def _arithmetic(self, told: Arithmetic) -> tuple[str, ...]:
        moved = told.move_toward_target(told.u_name)
        return told.target("U(s′)"), moved, *self._chance_line(told.step.s, told.step.a)


ACTOR_CRITIC = Method(
    "actor-critic",
    "Actor-critic",
    "active",
    "After each step, makes its action likelier if things went better than it expected.",
    "δ = r + γ U(s′) − U(s)\nU(s) ← U(s) + α δ\nh(s,·) ← h(s,·) + β δ ∇ln π(a|s)",
    (BETA, CRITIC_ALPHA, INITIAL, *EPISODES),
    ActorCritic,
    POLICY_SEARCH,
)
