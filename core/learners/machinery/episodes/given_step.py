"""One experience that the user supplies, in the numbers of a problem's states and actions."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gridlab.core.mdp.tables import EXITS, Mdp, action_counts, outcomes_of


@dataclass(frozen=True)
class GivenStep:
    s: int
    a: int | None
    """None for the exit from a terminal, and in a list of states, which names no actions."""
    r: float | None
    """None in a list of states that gives no rewards: the step pays what the problem would."""
    s_next: int | None
    """None if the step ends the episode without leading to a state, as an exit does."""
    a_next: int | None = None
    """The action that follows, which SARSA needs."""
    cut: bool = False
    """Whether the episode stops here although it has not ended."""


def ways(mdp: Mdp, node: int, a: int, s_next: int) -> Iterator[tuple[float, float]]:
    """The chance and the reward of each way in which an action can lead to `s_next`."""
    _, outcomes, successors = outcomes_of(mdp, np.array([node]), a)
    for k, successor in zip(outcomes, successors, strict=True):
        if successor == s_next:
            yield mdp.chance[k], mdp.reward[k]
        elif successor > mdp.n_states:
            for chance, reward in ways(mdp, successor, 0, s_next):
                yield mdp.chance[k] * chance, mdp.reward[k] + reward


def usual_reward(mdp: Mdp, s: int, a: int, s_next: int) -> float:
    """What the problem pays for getting from `s` to `s_next`, or would if that could be done."""
    counts = action_counts(mdp, np.array([s]))
    for action in (a, *range(counts[0])):
        for _, reward in sorted(ways(mdp, s, action, s_next), reverse=True):
            return float(reward)
    # Where terminals pay on exit, a reward goes with the state that is left; else with the next.
    leaving = mdp.reward[outcomes_of(mdp, np.full(counts[0], s), np.arange(counts[0])).k]
    if EXITS in mdp.role:
        return float(np.median(leaving))
    nodes, actions = np.nonzero(np.arange(mdp.n_actions) < action_counts(mdp)[:, None])
    source, k, successor = outcomes_of(mdp, nodes, actions)
    arriving = mdp.reward[k[(successor == s_next) & (nodes[source] != s_next)]]
    return float(np.median(arriving if len(arriving) else leaving))
