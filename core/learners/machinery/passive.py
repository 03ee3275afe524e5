"""What the runs that follow a fixed policy have in common."""

import numpy as np

from gridlab.core.learners.machinery.row import Row
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.support.arrays import Bytes, Floats, Ints
from gridlab.core.support.settings import Settings
from gridlab.core.world.legacy_policy import ALL_ARROWS, Policy, PolicyLike, as_arrows
from gridlab.core.world.move import direction_between
from gridlab.core.world.world import World, carry_over


class PassiveRun(LearnerRun):
    """Shows a table of U, under the arrows of the policy."""

    def __init__(self, world: World, method: str, settings: Settings) -> None:
        super().__init__(world, method, settings)
        self._follow(as_arrows(world, settings["policy"]))

    def _follow(self, arrows: Bytes) -> None:
        self._policy = Policy(arrows)
        self.learner = self.learner._replace(arrows=arrows.ravel())

    @property
    def followed(self) -> Policy:
        return self._policy

    def change_world(self, world: World, policy: PolicyLike | None = None) -> None:
        """A named policy keeps its meaning; any other keeps its arrows, and is random elsewhere."""
        if policy is None and isinstance(self.settings["policy"], str):
            policy = self.settings["policy"]
        elif policy is None:
            kept = carry_over(self._policy.arrows, np.zeros(world.shape, np.uint8))
            policy = Policy(np.where(kept, kept, ALL_ARROWS))
        arrows = as_arrows(world, policy)
        super().change_world(world)
        self._follow(arrows)

    def _unnamed_action(self, row: Row) -> int:
        """The policy's action; among several, the one that points the way the robot went."""
        arrows = self.learner.arrows[self.world.index(row.s)]
        actions = [a for a in range(4) if arrows >> a & 1]
        went = direction_between(row.s, row.s_next or row.s)
        return went if went in actions else actions[0]

    def _utilities(self, cells: Ints) -> Floats:
        return self.learner.u.take(cells)

    def q_at(self, cells: Ints) -> None:
        return None

    def arrows_at(self, cells: Ints) -> Bytes:
        return self.learner.arrows.take(cells)
