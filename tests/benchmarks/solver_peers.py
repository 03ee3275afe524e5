"""QuantEcon's `DiscreteDP` and mdpsolver on a Gridlab world. Building their models is not timed."""

import multiprocessing
from itertools import pairwise
from typing import NamedTuple

import mdpsolver
import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse
from timing import fastest, timed

from gridlab.core.world.cell import CLIFF
from gridlab.core.world.legacy_mdp import build_mdp

QUANTECON = (("mpi", 20), ("mpi", 100), ("mpi", 5), ("vi", 0), ("pi", 0))
"""The method, and the evaluation sweeps between improvements."""
MDPSOLVER = (("mpi", "standard"), ("mpi", "gs"), ("vi", "gs"), ("vi", "standard"), ("pi", "gs"))


class Problem(NamedTuple):
    """A state for each cell that can be stood on, and a last one for the end."""

    cells: np.ndarray
    rewards: np.ndarray
    """(states × 4,)"""
    chances: sparse.csr_matrix
    """(states × 4, states)"""
    discount: float
    start: np.ndarray
    """The utilities that Gridlab begins from. They suit the peers far better than their own."""


class Timing(NamedTuple):
    seconds: float
    utilities: np.ndarray | None
    """None if the time ran out."""
    setting: tuple


def problem_of(world):
    mdp = build_mdp(world)
    cells = np.flatnonzero(mdp.kind < CLIFF)
    n, all_cells = len(cells), len(mdp.kind)
    left, right, back, stay = mdp.slip
    noise = mdp.noise[cells, None, None]
    slips = np.array([[*np.roll([0, right, back, left], a), stay] for a in range(4)])
    chances = noise * slips + (1 - noise) * np.eye(4, 5)
    rewards = np.append((chances * mdp.pays[cells, None]).sum(axis=2), np.zeros(4))
    pairs, lands = np.arange(4 * n).repeat(5), mdp.lands[cells].repeat(4, axis=0).ravel()
    moves = sparse.csr_matrix(
        (
            np.append(chances, np.ones(4)),
            (np.append(pairs, 4 * n + np.arange(4)), np.append(lands, [all_cells + 1] * 4)),
        ),
        (4 * n + 4, all_cells + 2),
    )
    # Renumber the states, and spread a fall over the starts.
    starts = np.searchsorted(cells, mdp.starts)
    states = sparse.csr_matrix(
        (
            np.append(np.ones(n + 1), np.full(len(starts), 1 / len(starts))),
            (
                np.concatenate([cells, [all_cells + 1], np.full(len(starts), all_cells)]),
                np.append(np.arange(n + 1), starts),
            ),
        ),
        (all_cells + 2, n + 1),
    )
    start = np.append(np.full(n, world.living_reward / (1 - world.discount)), 0.0)
    return Problem(cells, rewards, (moves @ states).sorted_indices(), world.discount, start)


def quantecon_model(problem):
    states, actions = np.divmod(np.arange(len(problem.rewards)), 4)
    return DiscreteDP(problem.rewards, problem.chances, problem.discount, states, actions)


def quantecon_solver(problem, error):
    """A function from a setting to its time and utilities, which are right to within `error`."""
    model = quantecon_model(problem)

    def solve(method, k):
        # Its utilities are within half of epsilon.
        return fastest(lambda: model.solve(method, problem.start, 2 * error, 10**7, k).v, 0.1)

    return solve


def mdpsolver_solver(problem, error):
    edges = problem.chances.indptr.tolist()

    def nested(flat):
        rows = [flat[begin:end] for begin, end in pairwise(edges)]
        return [rows[i : i + 4] for i in range(0, len(rows), 4)]

    model = mdpsolver.model()
    model.mdp(
        discount=problem.discount,
        rewards=problem.rewards.reshape(-1, 4).tolist(),
        tranMatProbs=nested(problem.chances.data.tolist()),
        tranMatColumns=nested(problem.chances.indices.tolist()),
    )

    def solve(algorithm, update):
        options = {"initValueVector": problem.start.tolist(), "makeFinalCheck": False}
        seconds, _ = timed(lambda: model.solve(algorithm, 2 * error, update, **options))
        return seconds, np.array(model.getValueVector())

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
