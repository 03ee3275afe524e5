"""The Markov chain that following a policy leaves: an MDP with one action in each state."""

import numpy as np

from gridlab.core.mdp.policy import Policy
from gridlab.core.mdp.tables import Mdp, action_count, outcomes, row_of
from gridlab.core.support.arrays import Floats, Ints
from gridlab.core.support.kernels import helper, kernel

_LOOK_BACK = 16
"""Like outcomes are merged if they are this close, as those of a grid's actions are."""


def follow(mdp: Mdp, policy: Policy) -> Mdp:
    """`policy` must have been through `checked_policy`. Every node keeps its number."""
    row, chances = policy.table(mdp.n_actions)
    chances = np.concatenate([chances, np.eye(1, chances.shape[1])])
    row = np.pad(row, (0, len(mdp.pattern) - len(row)), constant_values=len(chances) - 1)
    kinds, pattern = np.unique(mdp.pattern * np.int64(len(chances)) + row, return_inverse=True)
    examples = np.empty(len(kinds), np.int64)
    examples[pattern] = np.arange(len(pattern))
    old = mdp.pattern[examples]
    acts, most = (
        np.diff(mdp.first_row)[old] > 0,
        np.diff(mdp.first_outcome[mdp.first_row])[old].sum(),
    )
    first, source, chance = np.zeros(acts.sum() + 1, np.int64), np.empty(most, int), np.empty(most)
    _mix(mdp, examples[acts], row, chances, first, source, chance)
    source = source[: first[-1]]
    return mdp._replace(
        n_actions=1,
        pattern=pattern.astype(np.int32),
        role=mdp.role[old],
        first_row=np.append(0, np.cumsum(acts)),
        first_outcome=first,
        chance=chance[: first[-1]],
        offset=mdp.offset[source],
        relative=mdp.relative[source],
        reward=mdp.reward[source],
        mean_reward=mdp.mean_reward[source],
        label=mdp.label[source],
    )


@kernel
def _mix(
    mdp: Mdp, nodes: Ints, row: Ints, chances: Floats, first: Ints, source: Ints, chance: Floats
) -> None:
    """List the outcomes of the actions that each node may take, and their overall chances."""
    count = 0
    for i, s in enumerate(nodes):
        for a in range(action_count(mdp, s)):
            for k in outcomes(mdp, row_of(mdp, s, a)):
                source[count], chance[count] = k, 0.0
                like = max(first[i], count - _LOOK_BACK)
                while like < count and not _alike(mdp, source[like], source[count]):
                    like += 1
                chance[like] += chances[row[s], a] * mdp.chance[k]
                count += chance[count] > 0
        first[i + 1] = count


@helper
def _alike(mdp: Mdp, j: int, k: int) -> bool:
    leads_alike = mdp.offset[j] == mdp.offset[k] and mdp.relative[j] == mdp.relative[k]
    pays_alike = mdp.reward[j] == mdp.reward[k] and mdp.mean_reward[j] == mdp.mean_reward[k]
    return bool(leads_alike and pays_alike)
