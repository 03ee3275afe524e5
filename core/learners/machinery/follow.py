"""A robot that runs a policy and learns nothing."""

from gridlab.core.learners.machinery.experience import Change, Experience, no_change
from gridlab.core.learners.machinery.exploration import by_policy
from gridlab.core.learners.machinery.loop import Course, Limits, Progress, episode_loop
from gridlab.core.learners.machinery.options import EPISODES, POLICY
from gridlab.core.learners.machinery.passive import PassiveRun
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.learners.machinery.tables import Learner
from gridlab.core.mdp.method import Method
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.world.legacy_policy import PolicyLike
from gridlab.core.world.move import Move
from gridlab.core.world.world import World


@helper
def _learn_nothing(learner: Learner, memory: object, step: Experience) -> Change:
    return no_change()


@kernel
def walk_only(course: Course, learner: Learner, memory: object, limits: Limits) -> Progress:
    return episode_loop(by_policy, _learn_nothing, course, learner, memory, limits)


class Follower(PassiveRun):
    loop = walk_only

    def _arithmetic(self, move: Move, change: Change) -> tuple[str, ...]:
        return ()


_FOLLOW = Method("follow", "Follow a policy", "passive", "", "", (POLICY, *EPISODES), Follower)


def follow(world: World, policy: PolicyLike, seed: int = 0) -> LearnerRun:
    """A run of `policy`. Its episodes and visits are of interest; its utilities stay at 0."""
    return _FOLLOW.start(world, {"policy": policy, "seed": seed})
