"""The cells of a grid as a graph, for questions about its map and not its rules."""

import numpy as np

from gridlab.core.support.arrays import Floats, Ints, Mask


def neighbours(rows: int, columns: int) -> tuple[Ints, Ints]:
    """Each pair of flat cells that share a side."""
    nodes = np.arange(rows * columns, dtype=np.int32).reshape(rows, columns)
    tails = np.concatenate([nodes[:, :-1].ravel(), nodes[:-1].ravel()])
    return tails, np.concatenate([nodes[:, 1:].ravel(), nodes[1:].ravel()])


def steps_from(free: Mask, sources: list[int], nearest: bool = False) -> Floats:
    """Over `free` cells, to every flat cell: from each of `sources`, or from the `nearest`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import dijkstra

    if not sources:
        return np.full(free.size, np.inf)
    tails, heads = neighbours(*free.shape)
    joined = free.flat[tails] & free.flat[heads]
    graph = coo_array((np.ones(joined.sum()), (tails[joined], heads[joined])), (free.size,) * 2)
    return np.asarray(dijkstra(graph, directed=False, indices=sources, min_only=nearest))
