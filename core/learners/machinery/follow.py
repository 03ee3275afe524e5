"""A robot that runs a policy and learns nothing."""

from typing import NamedTuple

from gridlab.core.learners.machinery.experience import Experience, Terms, no_update
from gridlab.core.learners.machinery.learner import Learner
from gridlab.core.learners.machinery.options import EPISODES, POLICY
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.method import Method
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.arrays import Floats
from gridlab.core.support.kernels import helper


class Memory(NamedTuple):
    u: Floats


@helper
def _learn_nothing(learner: Learner, memory: Memory, step: Experience) -> Terms:
    return no_update()


class Follower(PassiveRun):
    update = staticmethod(_learn_nothing)

    def _new_memory(self) -> Memory:
        return Memory(self._initial_u())


_FOLLOW = Method("follow", "Follow a policy", "passive", "", "", (POLICY, *EPISODES), Follower)


def follow(world: Problem, policy: PolicyLike, seed: int = 0) -> LearnerRun:
    """A run of `policy`. Its episodes and visits are of interest; its utilities stay at 0."""
    return _FOLLOW.start(world, {"policy": policy, "seed": seed})
