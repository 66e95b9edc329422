"""Distances and components of a directed graph with edges `tails -> heads`, sorted by tail."""

import numpy as np

from lesson_lib._internal.sparse import MOST_DENSE, has_scipy
from lesson_lib._internal.storage import Flags, Floats, Integers, Matrix

SMALL = 512  # nodes: up to here plain searches are quick, and SciPy is not needed


def distances(tails: Integers, heads: Integers, targets: Flags) -> Floats:
    """The fewest edges from each node to a target; infinite where there is no path."""
    n = len(targets)
    distance = np.where(targets, 0, np.inf)
    if _is_for_scipy(n) and targets.any():
        from scipy.sparse.csgraph import dijkstra

        backwards = _adjacency(tails, heads, n).T.tocsr()
        return dijkstra(backwards, indices=np.flatnonzero(targets), unweighted=True, min_only=True)
    frontier, steps = targets, 0
    while frontier.any():
        steps += 1
        distance[tails[frontier[heads] & np.isinf(distance[tails])]] = steps
        frontier = distance == steps
    return distance


def components(tails: Integers, heads: Integers, n: int) -> Integers:
    """A label for each node, shared by the nodes that can all reach one another."""
    if _is_for_scipy(n):
        from scipy.sparse.csgraph import connected_components

        graph = _adjacency(tails, heads, n)
        graph.sum_duplicates()  # SciPy's search assumes that no edge is repeated
        return connected_components(graph, connection="strong")[1]
    # Warshall's algorithm, with eight nodes to a byte: whatever reaches k reaches all that k does.
    edges = np.eye(n, dtype=bool)
    edges[tails, heads] = True
    packed = np.packbits(edges, axis=1)
    for k in range(n):
        packed[(packed[:, k // 8] & (128 >> k % 8)) > 0] |= packed[k]
    reaches = np.unpackbits(packed, axis=1, count=n)
    return (reaches & reaches.T).argmax(axis=1)


def _is_for_scipy(n: int) -> bool:
    return n > SMALL and (n > MOST_DENSE or has_scipy())


def _adjacency(tails: Integers, heads: Integers, n: int) -> Matrix:
    from scipy.sparse import csr_array

    starts = np.searchsorted(tails, np.arange(n + 1, dtype=tails.dtype)).astype(np.int32)
    return csr_array((np.ones(len(heads)), heads.astype(np.int32), starts), shape=(n, n))
