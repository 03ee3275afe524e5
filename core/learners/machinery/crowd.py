"""Many robots on one policy, a step at a time, to show that one policy gives many paths."""

import numpy as np

from gridlab.core.exact.policies import as_policy
from gridlab.core.learners.machinery.episodes.rollout import playable_mdp
from gridlab.core.learners.machinery.episodes.step_limit import nodes_that_can_end, step_limit
from gridlab.core.learners.machinery.exploration.choice import (
    FollowedPolicy,
    draw_followed,
    followed_policy,
)
from gridlab.core.learners.machinery.options import SEED
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.problem import Problem, checked_problem
from gridlab.core.mdp.sampling import Sampler, sample_step, sampler_of
from gridlab.core.support.arrays import Floats, Ints, Mask
from gridlab.core.support.kernels import kernel
from gridlab.core.support.numbers import checked_integer
from gridlab.core.support.rng import Rng, new_rng

MAX_ROBOTS = 1_000_000


class Crowd:
    """Each robot runs one episode. A step replaces the arrays, so earlier ones can be kept."""

    def __init__(self, world: Problem, policy: PolicyLike, robots: int, seed: int = 0) -> None:
        robots = checked_integer("robots", robots, 1, MAX_ROBOTS)
        self.world = world
        self._mdp = mdp = playable_mdp(checked_problem(world))
        self._policy = as_policy(world, policy)
        self._sampler, self._table = (
            sampler_of(world),
            followed_policy(self._policy.table(mdp.n_actions)),
        )
        self._limit = step_limit(mdp, None, may_stay=False)
        self._rng = new_rng(int(SEED.check(seed) or 0))
        self.steps = 0
        starts = np.random.default_rng(self._rng).choice(mdp.starts, robots, p=mdp.start_chances)
        self.states: Ints = starts
        """A robot whose episode has ended stays on its terminal."""
        self.ended: Mask = np.zeros(robots, bool)
        self.cut: Mask = np.zeros(robots, bool)
        """Those that the step limit has stopped."""
        self.returns: Floats = np.zeros(robots)
        """Discounted, so far."""

    @property
    def cells(self) -> Ints:
        """Where the robots are drawn, as flat indices."""
        return self.world.layout.places(self.states)

    @property
    def cuts(self) -> int:
        return int(np.count_nonzero(self.cut))

    @property
    def done(self) -> bool:
        """Whether every episode has ended or been cut short."""
        return bool((self.ended | self.cut).all())

    def step(self) -> None:
        walking = np.flatnonzero(~(self.ended | self.cut))
        if not len(walking):
            return
        states, ended, returns = self.states.copy(), self.ended.copy(), self.returns.copy()
        weight = self._mdp.gamma**self.steps
        _step(self._sampler, self._table, self._rng, weight, walking, states, ended, returns)
        self.states, self.ended, self.returns = states, ended, returns
        self.steps += 1
        if self.steps == self._limit.soonest:
            self._can_end = nodes_that_can_end(self._mdp, self._policy)
        if self.steps >= self._limit.soonest:
            hopeless = ~self._can_end[self.states] | (self.steps >= self._limit.latest)
            self.cut = ~self.ended & hopeless


@kernel
def _step(
    sampler: Sampler,
    policy: FollowedPolicy,
    rng: Rng,
    weight: float,
    walking: Ints,
    states: Ints,
    ended: Mask,
    returns: Floats,
) -> None:
    for robot in walking:
        s = states[robot]
        a = draw_followed(policy, rng, s)
        _, r, s_next, ended[robot] = sample_step(sampler, rng, s, a)
        returns[robot] += weight * r
        if s_next < sampler.n_states:
            states[robot] = s_next
