"""What the runs that follow a fixed policy have in common."""

import numpy as np

from gridlab.core.exact.policies import as_policy
from gridlab.core.learners.machinery.episodes.given_step import GivenStep, ways
from gridlab.core.learners.machinery.episodes.rollout import playable_mdp
from gridlab.core.learners.machinery.exploration.strategies import by_policy
from gridlab.core.learners.machinery.run import LearnerRun
from gridlab.core.mdp.policy import Arrows, Policy, PolicyLike, all_arrows
from gridlab.core.mdp.problem import Problem
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.settings import Settings


class PassiveRun(LearnerRun):
    """Shows its `memory.u`, under the arrows of the policy."""

    choose = staticmethod(by_policy)
    has_checkpoints = True

    def __init__(self, world: Problem, method: str, settings: Settings) -> None:
        playable_mdp(world)
        self._followed = as_policy(world, settings["policy"])
        super().__init__(world, method, settings)

    @property
    def followed(self) -> Policy:
        return self._followed

    def change_world(self, world: Problem, policy: PolicyLike | None = None) -> None:
        """A named policy keeps its meaning; another keeps its choices, and is random elsewhere."""
        playable_mdp(world)
        if policy is None:
            named = self.settings["policy"]
            is_named = isinstance(named, str) and named in ("best", "random", *world.layout.actions)
            policy = named if is_named else self._carried_policy(world)
        self._followed = as_policy(world, policy)
        if world.same_problem(self.world):
            self.learner = self.learner._replace(policy=self._followed_policy())
        super().change_world(world)

    def _carried_policy(self, world: Problem) -> Policy:
        states, old = world.layout.remap(self.world.layout)[:-1], self._followed
        kept, arrows = states >= 0, all_arrows(world.mdp)
        arrows[states[kept]] = old.arrows[kept]
        if old.chances is None or not kept.any():
            return Policy(arrows)
        even = Policy(arrows).table(world.mdp.n_actions)
        chances = even.chances[even.row]
        chances[states[kept]] = old.chances[kept]
        return Policy(arrows, chances)

    def _unnamed_action(self, step: GivenStep) -> int:
        """The policy's action; among several, the one likeliest to lead where the robot went."""
        mdp, policy = self.mdp, self.learner.policy
        s_next = mdp.n_states if step.s_next is None else step.s_next
        bounds = policy.bounds[policy.row[step.s], : self.learner.action_counts[step.s]]
        chances = np.diff(bounds, prepend=0)
        leads_there = [sum(p for p, _ in ways(mdp, step.s, a, s_next)) for a in range(len(chances))]
        return int(np.lexsort((-chances, -chances * leads_there))[0])

    def arrows_at(self, states: Ints) -> Arrows:
        return self._followed.arrows.take(states)

    def chances_at(self, states: Ints) -> Floats | None:
        chances = self._followed.chances
        return None if chances is None else chances.take(states, axis=0)
