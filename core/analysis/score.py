"""How well a policy has learned, from 0 to 1: the one measure that gauges and comparisons use.

    score = 1 − (what it earns less than the best policy) / (what is at stake), or 0 if that is less

What is at stake is the smaller of two sums. One is the size of all that the best policy collects
and pays in an episode, so that on a cliff it is no feat to beat a robot that keeps falling. The
other is the best policy's lead over a random one, so that where all policies earn nearly the same,
wandering still scores 0.

At discount 1 a step counts a little less than the one before, so that a remote chance of circling
for ever costs little rather than ∞.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.analysis.occupancy import Flows, flows
from gridlab.core.exact.policies import as_policy
from gridlab.core.mdp.policy import PolicyLike
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Solution
from gridlab.core.mdp.tables import ENDED, Mdp, roles
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery.run import solution_of
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.work import OnSlice, Work, complete

LEARNED = 0.98
"""The score from which a policy counts as having learned."""
_PATIENCE = 100
"""At discount 1, what counts is about this many times the length of the best policy's episode."""
_LONGEST = 1e9
"""An episode of the best policy that is longer than this never ends."""
_ROUNDING = 1e-11


class Scorer(NamedTuple):
    problem: Problem
    discount: float
    """Below 1."""
    usual: float
    """What most steps pay. Earnings are measured from being paid this for ever, or else a far
    goal would be lost in rounding."""
    best: float = 0.0
    stake: float = 0.0

    def score(self, policy: PolicyLike) -> Work[float]:
        earned = self._earnings((yield from self._flows(policy)))[0] if self.stake else 0.0
        return float(self.scores(np.array(earned)))

    def scores(self, earned: Floats) -> Floats:
        """Of policies whose discounted `pay` comes to `earned`."""
        if not self.stake:
            return np.ones_like(earned)  # every policy is as good as the best
        return np.clip(1 - (self.best - earned) / self.stake, 0.0, 1.0)

    def pay(self, node: Ints, k: Ints, successor: Ints) -> Floats:
        """What outcome `k` of each node adds to the earnings."""
        mdp = self.problem.mdp
        is_step = node < mdp.n_states
        ends = (roles(mdp, successor) == ENDED) * np.where(is_step, self.discount, 1.0)
        pay: Floats = is_step * (mdp.mean_reward[k] - self.usual)
        pay -= ends * self.usual / (1 - self.discount)
        return pay

    def _flows(self, policy: PolicyLike) -> Work[Flows]:
        return flows(self.problem.mdp, as_policy(self.problem, policy), self.discount)

    def _earnings(self, found: Flows) -> tuple[float, float]:
        """The sum, and that of the sizes of its terms."""
        pay = self.pay(found.node, found.k, found.successor)
        return float(found.times @ pay), float(found.times @ np.abs(pay))


def scorer_for(problem: Problem, best: Solution | None = None) -> Work[Scorer]:
    """Pass `best` if the problem is solved already."""
    mdp, discount = problem.mdp, problem.discount
    best = best or (yield from solution_of(start_exact(problem)))
    if discount == 1:
        found = yield from flows(mdp, as_policy(problem, best), 1 - 1 / _LONGEST)
        length = float(found.times[found.node < mdp.n_states].sum())
        # A robot that takes longer than a random walk over all states is dawdling, or never ends.
        discount = 1 - 1 / (_PATIENCE * max(min(length, 10 * mdp.n_states), 1))
        best = yield from solution_of(start_exact(problem.replace(discount=discount)))
    scorer = Scorer(problem, discount, _usual_reward(mdp))
    found = yield from scorer._flows(best)
    earned, _ = scorer._earnings(found)
    size = float(found.times @ np.abs(mdp.reward[found.k]))
    at_random, its_size = scorer._earnings((yield from scorer._flows("random")))
    lead = earned - at_random
    if lead <= _ROUNDING * its_size:
        return scorer
    return scorer._replace(best=earned, stake=min(size, lead) or lead)


def policy_score(
    problem: Problem,
    policy: PolicyLike,
    best: Solution | None = None,
    on_slice: OnSlice | None = None,
) -> float:
    """From 0, for a policy that is no better than wandering, to 1 for a best one."""
    return complete(complete(scorer_for(problem, best), on_slice).score(policy), on_slice)


def _usual_reward(mdp: Mdp) -> float:
    """The commonest reward of the states' first outcomes."""
    states = np.flatnonzero(roles(mdp) < ENDED)
    first = mdp.first_outcome[mdp.first_row[mdp.pattern[states[:: len(states) // 1000 + 1]]]]
    rewards, counts = np.unique(mdp.mean_reward[first], return_counts=True)
    return float(rewards[counts.argmax()]) if len(rewards) else 0.0
