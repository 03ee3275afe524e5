"""A Markov decision process as flat tables: all that an algorithm knows of a problem.

The *nodes* are the states, then `end`, then any *chance nodes*. A chance node is a draw within a
step, such as where a fall leads or how a ghost moves. It has one action, takes no time, and leads
only to nodes before it. Drawing one thing after another keeps their outcomes from multiplying.

Nodes whose actions do the same, as seen from where they stand, share a *pattern*. So a large grid
costs four bytes a cell, and any other MDP memory in proportion to its outcomes. A *row* is one
action of a pattern:

    for k in outcomes(mdp, row_of(mdp, s, a)):
        mdp.chance[k], mdp.reward[k], successor(mdp, s, k)
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlab.core.support.arrays import Bytes, Floats, Ints, Mask
from gridlab.core.support.kernels import helper, unsigned

MAX_STATES = 1 << 22
MAX_REWARD = 1e12

CHOOSES, EXITS, ENDED, ABSENT, CHANCE = range(5)
"""The roles of nodes. EXITS: a terminal whose one action pays and leads to `end`. ENDED: it has no
action, and is worth 0. ABSENT: a number that no state has, such as a wall's; nothing leads there.
"""


class Mdp(NamedTuple):
    gamma: float
    n_states: int
    n_actions: int
    """The most that any state has. A state's own are numbered from 0."""
    width: int
    """On a grid, how far apart the states of neighbouring rows are; else 0. Only speed needs it."""
    starts: NDArray[np.int32]
    start_chances: Floats

    pattern: NDArray[np.int32]
    """By node."""
    role: Bytes
    """By pattern."""
    first_row: NDArray[np.int64]
    """By pattern, and one more."""
    first_outcome: NDArray[np.int64]
    """By row, and one more."""

    chance: Floats
    """By outcome, as are the rest. Above 0; a row's sum to 1. Two may lead to the same node."""
    offset: NDArray[np.int32]
    relative: Mask
    """Whether the next node is `offset` from this one, or is `offset` itself."""
    reward: Floats
    """What the outcome pays when it is drawn."""
    mean_reward: Floats
    """For backups: `reward`, plus what chance nodes can be expected to add in the same step. It
    is 0 for a chance node's own outcomes, whose utility is just the mean of theirs."""
    label: Bytes
    """What the layout calls the outcome, such as the way that the robot really went."""


@helper
def end(mdp: Mdp) -> int:
    """The node that follows an exit."""
    return mdp.n_states


@helper
def action_count(mdp: Mdp, s: int) -> int:
    pattern = unsigned(mdp.pattern[unsigned(s)])
    return int(mdp.first_row[pattern + unsigned(1)] - mdp.first_row[pattern])


@helper
def row_of(mdp: Mdp, s: int, a: int) -> int:
    return int(mdp.first_row[unsigned(mdp.pattern[unsigned(s)])]) + a


@helper
def outcomes(mdp: Mdp, row: int) -> range:
    first = mdp.first_outcome
    return range(unsigned(first[unsigned(row)]), unsigned(first[unsigned(row + 1)]))


@helper
def successor(mdp: Mdp, s: int, k: int) -> int:
    """The node to which outcome `k` leads from `s`."""
    return int(mdp.offset[unsigned(k)]) + s * int(mdp.relative[unsigned(k)])


def roles(mdp: Mdp, nodes: Ints | None = None) -> Bytes:
    """The role of each of `nodes`, by default of every state."""
    return mdp.role.take(_patterns(mdp, nodes))


def action_counts(mdp: Mdp, nodes: Ints | None = None) -> Ints:
    return np.diff(mdp.first_row).take(_patterns(mdp, nodes))


def _patterns(mdp: Mdp, nodes: Ints | None) -> Ints:
    return mdp.pattern[: mdp.n_states] if nodes is None else mdp.pattern.take(nodes)


class Outcomes(NamedTuple):
    """Some actions' outcomes, written out in order."""

    source: Ints
    """Which of the actions each belongs to."""
    k: Ints
    successor: Ints


def outcomes_of(mdp: Mdp, nodes: Ints, actions: Ints | int = 0) -> Outcomes:
    """For code that works on arrays. Each of `nodes` must have its action."""
    rows = mdp.first_row[mdp.pattern[nodes]] + actions
    first = mdp.first_outcome[rows]
    counts = mdp.first_outcome[rows + 1] - first
    source = np.repeat(np.arange(len(rows)), counts)
    k = np.arange(len(source)) + (first - np.cumsum(counts) + counts)[source]
    return Outcomes(source, k, mdp.offset[k] + nodes[source] * mdp.relative[k])


def past_chance_nodes(mdp: Mdp, nodes: Ints, chances: Floats) -> tuple[Ints, Floats]:
    """The states, or the end, that a distribution over nodes leads to in no time."""
    while True:
        nodes, which = np.unique(nodes, return_inverse=True)
        chances = np.asarray(np.bincount(which, chances), np.float64)
        drawn = nodes > mdp.n_states
        if not drawn.any():
            return nodes, chances
        source, k, onward = outcomes_of(mdp, nodes[drawn])
        nodes = np.append(nodes[~drawn], onward)
        chances = np.append(chances[~drawn], chances[drawn][source] * mdp.chance[k])
