"""Many robots on one policy, a step at a time, to show that one policy gives many paths."""

import numpy as np

from gridlab.core.learners.machinery.exploration import pick
from gridlab.core.learners.machinery.options import SEED
from gridlab.core.learners.machinery.walk import playable_mdp
from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask
from gridlab.core.support.kernels import kernel
from gridlab.core.support.numbers import checked_integer
from gridlab.core.support.rng import Rng, new_rng
from gridlab.core.world.legacy_mdp import Mdp, end_state, sample_step
from gridlab.core.world.legacy_policy import PolicyLike, as_arrows
from gridlab.core.world.world import World

MAX_ROBOTS = 1_000_000


class Crowd:
    """Each robot runs one episode. A step replaces the arrays, so earlier ones can be kept."""

    def __init__(self, world: World, policy: PolicyLike, robots: int, seed: int = 0) -> None:
        robots = checked_integer("robots", robots, 1, MAX_ROBOTS)
        self.world = world
        self._mdp = playable_mdp(world)
        self._arrows = as_arrows(world, policy).ravel()
        self._rng = new_rng(int(SEED.check(seed) or 0))
        self.steps = 0
        self.cells: Ints = np.random.default_rng(self._rng).choice(world.starts, robots)
        """Flat indices. A robot whose episode has ended stays on its terminal."""
        self.ended: Mask = np.zeros(robots, bool)
        self.returns: Floats = np.zeros(robots)
        """Discounted, so far."""

    @property
    def done(self) -> bool:
        """Whether every episode has ended, or the step limit has cut the rest short."""
        return self.steps >= self.world.step_limit or bool(self.ended.all())

    def step(self) -> None:
        if self.done:
            return
        robots = self.cells.copy(), self.ended.copy(), self.returns.copy()
        _step(self._mdp, self._arrows, self._rng, self.world.discount**self.steps, *robots)
        self.cells, self.ended, self.returns = robots
        self.steps += 1


@kernel
def _step(
    mdp: Mdp, arrows: Bytes, rng: Rng, weight: float, cells: Ints, ended: Mask, returns: Floats
) -> None:
    for robot in range(len(cells)):
        if not ended[robot]:
            s = cells[robot]
            _, r, s_next, ended[robot] = sample_step(mdp, rng, s, pick(arrows[s], rng))
            returns[robot] += weight * r
            if s_next != end_state(mdp):
                cells[robot] = s_next
