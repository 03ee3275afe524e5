"""The scores and losses of many policies at once.

A comparison measures thousands of policies, most of which reach few states. The exact solver would
spend longer setting each one up than the learner took to find it. So the parts that they reach are
eliminated together, in an order that is found once for the world. The solver is left with the few
that are too tangled for that, as among ghosts, or that both gain and lose for ever.
"""

from typing import NamedTuple

import numpy as np

from gridlab.core.analysis.quality import shortfall
from gridlab.core.analysis.score import Scorer, scorer_for
from gridlab.core.exact.chain import follow
from gridlab.core.exact.general.components import components
from gridlab.core.exact.general.elimination import Ordering, ordering_of, totals
from gridlab.core.exact.general.graph import Graph, Numbers, can_reach
from gridlab.core.exact.general.moves import map_moves
from gridlab.core.exact.general.node_sweeps import is_tangled
from gridlab.core.exact.general.options import Options
from gridlab.core.exact.policies import as_policy
from gridlab.core.exact.rounding import EPSILON
from gridlab.core.exact.task import DEFAULT_TOLERANCE
from gridlab.core.experiment.policy_chains import Chain, Policies, chain_of
from gridlab.core.mdp.policy import Policy, all_arrows, pack_arrows
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Solution
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery.run import solution_of
from gridlab.core.support.arrays import Floats, Mask
from gridlab.core.support.work import Work

_LARGEST_TANGLE = 600
"""A component of so many states is eliminated in about the time that the solver takes to sweep."""
_ORDERED_STATES = 10_000
"""Among more tangled states than this, finding an order takes longer than it saves."""
_ROUNDING = 4 * EPSILON
"""As in the solver, an expected reward that is only this share of its terms counts as 0."""


class Optimum(NamedTuple):
    """What the policies in one world are measured against."""

    best: Solution
    scorer: Scorer
    rank: Numbers
    """Each node's turn to be eliminated."""

    def measure(self, policies: Policies) -> Work[tuple[Floats, Floats]]:
        """The score of each, and how much less than the best policy it earns from the start."""
        mdp, (rows, chances) = self.best.world.mdp, policies
        scores, utilities = np.empty(len(rows)), np.empty((len(rows), len(mdp.starts)))
        done = 0
        while done < len(rows):
            chain = chain_of(mdp, Policies(rows[done:], chances))
            earned, utility = yield from self._by_elimination(chain)
            some = slice(done, done + len(chain.starts))
            scores[some] = self.scorer.scores(earned[chain.starts] @ mdp.start_chances)
            utilities[some], done = utility[chain.starts], some.stop
        for n in np.flatnonzero(np.isnan(utilities).any(axis=1)):
            scores[n], utilities[n] = yield from self._by_solver(chances[rows[n]])
        # Start by start, since one that is infinite would hide the losses of the others.
        best = self.best.by_state.utilities[mdp.starts]
        return scores, shortfall(best, utilities, 2 * DEFAULT_TOLERANCE) @ mdp.start_chances

    def _by_elimination(self, chain: Chain) -> Work[tuple[Floats, Floats]]:
        """By node, the earnings, and the utility or nan."""
        mdp, m = self.best.world.mdp, len(chain.origin)
        options, pay = self._options(chain)
        graph, is_state = (yield from options.graph(m)), chain.origin < mdp.n_states
        component = yield from components(graph, np.ones(m, bool))
        is_large = np.bincount(component, is_state) > (_LARGEST_TANGLE if is_tangled(mdp) else m)
        tangled = yield from _leading_to(graph, is_large.take(component))
        order = np.argsort(component * np.int64(len(self.rank)) + self.rank.take(chain.origin))
        acts = np.diff(chain.first_outcome) > 0
        ordering = Ordering(order[(acts & ~tangled).take(order)], component)
        rewards = np.column_stack([pay, options.reward])
        leak = is_state * (1 - self.scorer.discount)
        earned, utility = (yield from totals(options, rewards, leak, ordering)).T
        if mdp.gamma == 1:
            utility = yield from _undiscounted(options, graph, ordering)
        return earned, np.where(tangled, np.nan, utility)

    def _options(self, chain: Chain) -> tuple[Options, Floats]:
        """One for each node, and what it adds to the earnings."""
        _, origin, first, successor, chance, k = chain
        own = np.arange(len(origin), dtype=np.int32)
        source, paid = np.repeat(own, np.diff(first)), self.best.world.mdp.mean_reward.take(k)
        pay = self.scorer.pay(origin.take(source), k, origin.take(successor))
        sums = [np.bincount(source, chance * each, len(own)) for each in (pay, paid, abs(paid))]
        pay, reward, size = np.array(sums, np.float64)
        return Options(own, own, reward, size, first, successor, chance), pay

    def _by_solver(self, chances: Floats) -> Work[tuple[float, Floats]]:
        """The score, and the utility at each start."""
        problem, is_certain = self.best.world, chances.max(axis=1).min() == 1
        arrows = pack_arrows(chances > 0) & all_arrows(problem.mdp)
        policy = Policy(arrows, None if is_certain else chances)
        evaluation = yield from solution_of(start_exact(problem, policy=policy))
        score = yield from self.scorer.score(policy)
        return score, evaluation.by_state.utilities[problem.mdp.starts]


def _undiscounted(chain: Options, graph: Graph, ordering: Ordering) -> Work[Floats]:
    """By node; nan if it may come to endless loops with rewards of both signs."""
    order, component = ordering
    source, endless = chain.by_outcome(component), np.ones(len(component), bool)
    endless[source[source != component.take(chain.successor)]] = False
    endless = endless.take(component)
    gains = yield from _leading_to(graph, endless & (chain.reward > _ROUNDING * chain.size))
    loses = yield from _leading_to(graph, endless & (chain.reward < -_ROUNDING * chain.size))
    # A loop that pays nothing is as good as an ending.
    finite = Ordering(order[~(endless | gains | loses).take(order)], component)
    sums = yield from totals(chain, chain.reward[:, None], np.zeros(len(component)), finite)
    return np.select([gains & loses, gains, loses], [np.nan, np.inf, -np.inf], sums[:, 0])


def _leading_to(graph: Graph, nodes: Mask) -> Work[Mask]:
    return can_reach(graph, np.ones(len(nodes), bool), nodes)


def optimum_of(problem: Problem) -> Work[Optimum]:
    best, mdp = (yield from solution_of(start_exact(problem))), problem.mdp
    rank = np.arange(len(mdp.pattern), dtype=np.int32)
    if mdp.n_states <= _ORDERED_STATES or not is_tangled(mdp):
        # The random policy takes every step that any policy does.
        model = yield from map_moves(follow(mdp, as_policy(problem, "random")))
        chain = yield from model.options(model.moves)
        order = (yield from ordering_of(chain, len(rank))).rows
        rank[chain.owner[order]] = np.arange(len(order))
    return Optimum(best, (yield from scorer_for(problem, best)), rank)
