"""Splits an MDP into stages that can be settled one after another, such as a layer for each coin.

The nodes are taken in *groups*: a board of a grid, or a run of a list. A stage is a strongly
connected component of the graph of groups, which is far smaller than that of the nodes. Only speed
depends on this.
"""

import numpy as np

from gridlab.core.exact.general.components import components
from gridlab.core.exact.general.graph import Numbers, build_graph
from gridlab.core.mdp.tables import Mdp, successor
from gridlab.core.support.arrays import Ints
from gridlab.core.support.kernels import helper, kernel, unsigned
from gridlab.core.support.work import Work

_MOST_LINKS = 32
"""Groups that lead to more others than this, on average, are taken to be all one stage."""


def find_stages(mdp: Mdp, size: int) -> Work[Numbers | None]:
    """The stage of each group of `size` nodes, of which the lowest comes first; None if all one."""
    count = -(-(len(mdp.pattern) - 1) // size)
    if mdp.n_states <= size:
        return None
    first, linked = np.zeros(count + 1, np.int32), np.empty(_MOST_LINKS * count, np.int32)
    seen = np.full(len(mdp.role), -1, np.int32), np.full(count, -1, np.int32)
    if not _link_groups(mdp, size, first, linked, *seen):
        return None
    # Numbered backwards, boards become stages from the last to the first. A block that straddles
    # two is then done with soon; in any other order, it would wake all that lead to it once more.
    groups, targets = np.arange(count, dtype=np.int32), count - 1 - linked[: first[-1]][::-1]
    graph = yield from build_graph(count, groups, first[-1] - first[::-1], targets)
    stage = (yield from components(graph, np.ones(count, bool)))[::-1]
    return stage if stage.any() else None


@helper
def without_end(mdp: Mdp, node: int) -> int:
    """A number for the node by which a grid's chance nodes line up as its states do."""
    return node - (node > mdp.n_states)


@kernel
def _link_groups(
    mdp: Mdp, size: int, first: Numbers, linked: Numbers, pattern_seen: Ints, group_seen: Ints
) -> bool:
    """List where each group leads, by one node of each pattern. Say whether there was room."""
    count = 0
    for group in range(len(group_seen)):
        for number in range(group * size, min((group + 1) * size, len(mdp.pattern) - 1)):
            s = number + (number >= mdp.n_states)
            p = mdp.pattern[unsigned(s)]
            if pattern_seen[p] == group:
                continue
            pattern_seen[p] = group
            for k in range(
                mdp.first_outcome[mdp.first_row[p]], mdp.first_outcome[mdp.first_row[p + 1]]
            ):
                to = successor(mdp, s, k)
                if to == mdp.n_states or 0 <= without_end(mdp, to) - group * size < size:
                    continue
                other = without_end(mdp, to) // size
                if group_seen[other] != group:
                    if count == len(linked):
                        return False
                    linked[count], group_seen[other], count = other, group, count + 1
        first[group + 1] = count
    return True
