"""The scores and losses of many policies at once.

A comparison measures thousands of policies, most of which reach few states. The exact solver would
spend longer setting each one up than the learner took to find it. So the parts that they reach are
laid side by side, as one Markov chain, and that is solved once. Where states are tangled, as among
ghosts, eliminating them would take cubic time, and each policy goes to the solver by itself.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.analysis.quality import shortfall
from gridlab.core.analysis.score import Scorer, scorer_for
from gridlab.core.exact.general.elimination import totals
from gridlab.core.exact.general.gains import find_fates
from gridlab.core.exact.general.graph import Numbers
from gridlab.core.exact.general.moves import MdpGraph, map_moves
from gridlab.core.exact.general.node_sweeps import is_tangled
from gridlab.core.exact.general.options import Options
from gridlab.core.exact.general.ordering import find_places
from gridlab.core.exact.solver import sweeps_for
from gridlab.core.exact.task import DEFAULT_TOLERANCE, Task
from gridlab.core.mdp.policy import Policy, all_arrows, pack_arrows
from gridlab.core.mdp.problem import Problem
from gridlab.core.mdp.results import Solution
from gridlab.core.mdp.tables import (
    Mdp,
    action_count,
    action_counts,
    end,
    outcomes,
    outcomes_of,
    roles,
    row_of,
    successor,
)
from gridlab.core.planners.auto import start_exact
from gridlab.core.planners.machinery.run import solution_of
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, kernel
from gridlab.core.support.work import Work

_FEW_STATES = 500
"""So many are eliminated in about the time that it takes to set up one sweep, however tangled."""


class Policies(NamedTuple):
    """π(a|s) of policy `n` is `chances[rows[n, s], a]`, as in a `PolicyTable`."""

    rows: NDArray[np.int32]
    chances: Floats


class Optimum(NamedTuple):
    """What the policies in one world are measured against."""

    best: Solution
    scorer: Scorer

    def measure(self, policies: Policies) -> Work[tuple[Floats, Floats]]:
        """The score of each, and how much less than the best policy it earns from the start."""
        mdp = self.best.world.mdp
        apart = mdp.n_states > _FEW_STATES and is_tangled(mdp)
        scores, utilities = yield from (self._one_by_one if apart else self._together)(policies)
        # Start by start, since one that is infinite would hide the losses of the others.
        best = self.best.by_state.utilities[mdp.starts]
        return scores, shortfall(best, utilities, 2 * DEFAULT_TOLERANCE) @ mdp.start_chances

    def _together(self, policies: Policies) -> Work[tuple[Floats, Floats]]:
        """The score of each, and its utility at each start."""
        mdp, scorer = self.best.world.mdp, self.scorer
        chain, node, k, onward, which = _side_by_side(mdp, policies)
        model = yield from map_moves(chain)
        options = yield from model.options(model.moves)
        pay = chain.chance * scorer.pay(node, k, onward)
        rewards = np.column_stack([np.add.reduceat(pay, chain.first_outcome[:-1]), options.reward])
        places = yield from find_places(model.graph)
        sums = yield from totals(options, rewards, model.leak(1 - scorer.discount), places)
        starts = chain.starts.reshape(-1, len(mdp.starts))
        earned, utilities = sums[starts, 0], sums[starts, 1]
        if mdp.gamma == 1:
            utilities = (yield from _undiscounted(model, options, places))[starts]
        return scorer.scores(earned @ mdp.start_chances)[which], utilities[which]

    def _one_by_one(self, policies: Policies) -> Work[tuple[Floats, Floats]]:
        problem, scores, utilities = self.best.world, [], []
        allowed = all_arrows(problem.mdp)
        for rows in policies.rows:
            chances = policies.chances[rows]
            is_certain = chances.max(axis=1).min() == 1
            policy = Policy(pack_arrows(chances > 0) & allowed, None if is_certain else chances)
            scores.append((yield from self.scorer.score(policy)))
            evaluation = yield from solution_of(start_exact(problem, policy=policy))
            utilities.append(evaluation.by_state.utilities[problem.mdp.starts])
        return np.array(scores), np.array(utilities)


def _undiscounted(model: MdpGraph, options: Options, places: Numbers) -> Work[Floats]:
    """By node. Sweeps would be slow, since a poor policy can take very long to end."""
    fates = yield from find_fates(model, partial(sweeps_for, Task(model.mdp, None)))
    # A loop that pays nothing is as good as an ending.
    finite = options.where(fates.moves & ~fates.free.moves if fates.free else fates.moves)
    sums = yield from totals(finite, finite.reward[:, None], model.leak(0.0), places)
    return np.where(fates.limit == 0, sums[:, 0], fates.limit)


def optimum_of(problem: Problem) -> Work[Optimum]:
    best = yield from solution_of(start_exact(problem))
    return Optimum(best, (yield from scorer_for(problem, best)))


class _Chains(NamedTuple):
    chain: Mdp
    """Its `starts` are those of each part in turn."""
    node: Ints
    k: Ints
    successor: Ints
    """These three say what each of its outcomes is in the MDP that it came from."""
    which: Ints
    """The part of each policy. One that goes just where the one before does shares its part."""


def _side_by_side(mdp: Mdp, policies: Policies) -> _Chains:
    count, size = len(policies.rows), len(mdp.pattern)
    reached, leader = np.empty(count * size, np.int64), np.empty(count, np.int64)
    reached = reached[: _list_reached(mdp, policies, np.full(size, -1), reached, leader)]
    is_state = reached % size < end(mdp)
    n_states = int(np.count_nonzero(is_state))
    places = np.concatenate([reached[is_state], [end(mdp)], np.sort(reached[~is_state])])
    policy, node = np.divmod(places, size)
    number = np.empty((count, size), np.int32)
    number[policy, node], number[:, end(mdp)] = np.arange(len(places)), n_states

    acts, chances = action_counts(mdp, node) > 0, np.zeros((len(node), mdp.n_actions))
    chances[:n_states] = policies.chances[policies.rows[policy[:n_states], node[:n_states]]]
    chances[n_states:, 0] = 1.0
    owner, action = np.nonzero(chances * acts[:, None])
    source, k, onward = outcomes_of(mdp, node[owner], action)
    chance, owner = chances[owner, action][source] * mdp.chance[k], owner[source]
    leaders, which = np.unique(leader, return_inverse=True)
    chain = mdp._replace(
        n_states=n_states,
        n_actions=1,
        width=0,
        starts=number[leaders[:, None], mdp.starts].ravel(),
        start_chances=np.tile(mdp.start_chances / len(leaders), len(leaders)),
        pattern=np.arange(len(node), dtype=np.int32),
        role=roles(mdp, node),
        first_row=np.append(0, np.cumsum(acts)),
        first_outcome=np.append(0, np.cumsum(np.bincount(owner, minlength=len(node))[acts])),
        chance=chance,
        offset=number[policy[owner], onward],
        relative=np.zeros(len(k), bool),
        reward=mdp.reward[k],
        mean_reward=mdp.mean_reward[k],
        label=mdp.label[k],
    )
    return _Chains(chain, node[owner], k, onward, which)


@kernel
def _list_reached(mdp: Mdp, policies: Policies, seen_by: Ints, reached: Ints, leader: Ints) -> int:
    """List `policy × nodes + node` for all that each policy reaches, and return their number."""
    rows, size, first, count = policies.rows, len(seen_by), 0, 0
    for n in range(len(rows)):
        leader[n] = leader[n - 1] if n else 0
        same = n > 0
        for i in range(first, count):
            s = reached[i] - leader[n] * size
            same = same and (s > end(mdp) or rows[n, s] == rows[n - 1, s])
        if same:
            continue
        leader[n], first, seen_by[end(mdp)] = n, count, n
        for start in mdp.starts:
            count = _visit(seen_by, reached, count, n, int(start))
        i = first
        while i < count:
            s, i = reached[i] - n * size, i + 1
            for a in range(action_count(mdp, s)):
                if s > end(mdp) or policies.chances[rows[n, s], a] > 0:
                    for k in outcomes(mdp, row_of(mdp, s, a)):
                        count = _visit(seen_by, reached, count, n, successor(mdp, s, k))
    return count


@helper
def _visit(seen_by: Ints, reached: Ints, count: int, n: int, node: int) -> int:
    if seen_by[node] == n:
        return count
    seen_by[node], reached[count] = n, n * len(seen_by) + node
    return count + 1
