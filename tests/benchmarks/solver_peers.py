"""QuantEcon, mdpsolver and Storm on a Gridlab problem. Building their models is not timed."""

import multiprocessing
from itertools import pairwise
from typing import NamedTuple

import mdpsolver
import numpy as np
import stormpy
from quantecon.markov import DiscreteDP
from scipy import sparse
from timing import fastest, timed

from gridlab.core.exact.sweeps.rules import usual_reward
from gridlab.core.mdp.tables import action_counts, outcomes_of

QUANTECON = (("mpi", 20), ("mpi", 100), ("mpi", 5), ("vi", 0), ("pi", 0))
"""The method, and the evaluation sweeps between improvements."""
MDPSOLVER = (("mpi", "standard"), ("mpi", "gs"), ("vi", "gs"), ("vi", "standard"), ("pi", "gs"))


class Problem(NamedTuple):
    """The states that have actions, and a last one for the end."""

    cells: np.ndarray
    rewards: np.ndarray
    """(states × actions,)"""
    chances: sparse.csr_matrix
    """(states × actions, states)"""
    discount: float
    start: np.ndarray
    """The utilities that Gridlab begins from. They suit the peers far better than their own."""

    @property
    def n_actions(self):
        return len(self.rewards) // len(self.start)


class Timing(NamedTuple):
    seconds: float
    utilities: np.ndarray | None
    """None if the time ran out."""
    setting: tuple


def problem_of(world):
    """A state with fewer actions than others repeats its last. Chance nodes are multiplied out."""
    mdp, nodes = world.mdp, np.arange(len(world.mdp.pattern))
    counts = action_counts(mdp, nodes)
    cells = np.flatnonzero(counts[: mdp.n_states])
    n, draws = len(cells), np.flatnonzero(counts * (nodes > mdp.n_states))
    actions = np.minimum(np.arange(mdp.n_actions), counts[cells, None] - 1).ravel()
    pair, k, to = outcomes_of(mdp, cells.repeat(mdp.n_actions), actions)
    rewards = np.bincount(pair, mdp.chance[k] * mdp.mean_reward[k], (n + 1) * mdp.n_actions)
    last = np.arange(len(actions), len(rewards))
    entries = np.append(pair, last), np.append(to, [mdp.n_states] * len(last))
    chances = np.append(mdp.chance[k], np.ones(len(last)))
    chances = sparse.csr_matrix((chances, entries), (len(rewards), len(nodes)))
    draw, k, to = outcomes_of(mdp, draws)
    onward = sparse.csr_matrix((mdp.chance[k], (draws[draw], to)), (len(nodes), len(nodes)))
    onward += sparse.diags(1.0 * (nodes <= mdp.n_states))
    while chances.indices.max() > mdp.n_states:
        chances = chances @ onward
    numbers = np.full(len(nodes), n)
    numbers[cells] = np.arange(n)
    chances = chances @ sparse.csr_matrix((np.ones(len(nodes)), (nodes, numbers)))
    usual = usual_reward(mdp) / (1 - world.discount) if world.discount < 1 else 0.0
    start = np.append(np.full(n, usual), 0.0)
    return Problem(cells, rewards, chances.sorted_indices(), world.discount, start)


def quantecon_model(problem):
    states, actions = np.divmod(np.arange(len(problem.rewards)), problem.n_actions)
    return DiscreteDP(problem.rewards, problem.chances, problem.discount, states, actions)


def quantecon_solver(problem, error):
    """A function from a setting to its time and utilities, which are right to within `error`."""
    model = quantecon_model(problem)

    def solve(method, k):
        # Its utilities are within half of epsilon.
        return fastest(lambda: model.solve(method, problem.start, 2 * error, 10**7, k).v, 0.1)

    return solve


def mdpsolver_solver(problem, error):
    edges, n = problem.chances.indptr.tolist(), problem.n_actions

    def nested(flat):
        rows = [flat[begin:end] for begin, end in pairwise(edges)]
        return [rows[i : i + n] for i in range(0, len(rows), n)]

    model = mdpsolver.model()
    model.mdp(
        discount=problem.discount,
        rewards=problem.rewards.reshape(-1, n).tolist(),
        tranMatProbs=nested(problem.chances.data.tolist()),
        tranMatColumns=nested(problem.chances.indices.tolist()),
    )

    def solve(algorithm, update):
        options = {"initValueVector": problem.start.tolist(), "makeFinalCheck": False}
        seconds, _ = timed(lambda: model.solve(algorithm, 2 * error, update, **options))
        return seconds, np.array(model.getValueVector())

    return solve


def storm_solver(problem):
    """For discount 1. Storm needs costs, so each ending costs what it pays less than the best."""
    models, entries, n = stormpy.models, problem.chances.tocoo(), len(problem.start)
    ends = problem.chances[:, -1].toarray().ravel()
    most = (problem.rewards[ends > 0] / ends[ends > 0]).max()
    builder = stormpy.datastructures.SparseMatrixBuilder[float](
        *entries.shape, entries.nnz, has_custom_row_grouping=True, row_groups=n
    )
    groups = range(0, len(ends), problem.n_actions)
    builder.add_next_values(
        entries.row.tolist(), entries.col.tolist(), entries.data.tolist(), groups
    )
    labels = models.StateLabeling(n)
    for label, s in (("init", 0), ("end", n - 1)):
        labels.add_label(label)
        labels.add_label_to_state(label, s)
    costs = models.SparseRewardModel[float](None, (most * ends - problem.rewards).clip(0).tolist())
    model = models.SparseMdp[float](
        models.SparseModelComponents[float](builder.build(), labels, {"cost": costs})
    )
    formula = stormpy.parse_property('Rmin=? [F "end"]')

    def solve():
        # Its default is a method that proves its answer, as ours does.
        seconds, found = timed(lambda: stormpy.model_checking(model, formula))
        return seconds, most - np.array([found.get_value(s) for s in range(n)])

    return solve


def race(solve, settings, limit):
    """The fastest of `settings`. Each runs in a process of its own until it can no longer win."""
    best, forking = Timing(limit, None, settings[0]), multiprocessing.get_context("fork")
    for setting in settings:
        ours, theirs = forking.Pipe(duplex=False)
        process = forking.Process(target=_report, args=(theirs, solve, setting))
        process.start()
        theirs.close()
        if ours.poll(best.seconds + 0.15):
            seconds, utilities = ours.recv()
            if seconds < best.seconds or best.utilities is None:
                best = Timing(seconds, utilities[:-1], setting)
        process.kill()
        process.join()
    return best


def _report(pipe, solve, setting):
    pipe.send(solve(*setting))
