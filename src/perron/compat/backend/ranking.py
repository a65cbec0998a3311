"""PageRank on Perron's tiles, with NetworkX's vectors and NetworkX's stopping rule."""

# ruff: noqa: N803 (G is NetworkX's name for the argument)

from collections.abc import Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np

from perron.algorithms.pagerank.kernel import divisors_of, transitions
from perron.compat.backend.snapshot import Snapshot, new_threads
from perron.compat.backend.views import is_view
from perron.graph.arrays.graph import Arcs
from perron.graph.arrays.tiles import Tiles
from perron.model.arrays import Array
from perron.model.errors import InputError

Shares = Mapping[Any, float] | None


def pagerank(
    G: Snapshot,
    alpha: float = 0.85,
    personalization: Shares = None,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Shares = None,
    weight: Hashable = "weight",
    dangling: Shares = None,
) -> dict[Any, float]:
    """Stops once a step moves the ranks by less than N * tol in all, which bounds no error."""
    if not (size := len(G.nodes)):
        return {}
    tiles, divisors = G.view(_transitions, weight)
    ranks, jumps = _vector(G, nstart), _vector(G, personalization)
    if not jumps.sum():
        raise ZeroDivisionError
    ranks, jumps = ranks / ranks.sum(), jumps / jumps.sum()
    from_sinks = jumps if dangling is None else (given := _vector(G, dangling)) / given.sum()
    sinks, divisors, threads = np.flatnonzero(divisors == 0), np.maximum(divisors, 1), new_threads()
    for _ in range(max_iter):
        last, incoming = ranks, ranks[sinks].sum() * from_sinks
        tiles.add_product(last / divisors, incoming, threads)
        ranks = alpha * incoming + (1 - alpha) * jumps
        if np.abs(ranks - last).sum() < size * tol:
            return G.by_node(ranks)
    raise nx.PowerIterationFailedConvergence(max_iter)


def _transitions(G: Snapshot, weight: Hashable) -> tuple[Tiles, Array]:
    if (weights := G.weights(weight)) is not None:
        weights = weights.astype(float)
    if is_view(G.original):
        # An undirected view of a digraph can weigh an edge's two ways apart. The first counts.
        graph = G.as_graph(G.edges(weights), G.original.is_directed())
    else:
        graph = G.as_graph(Arcs(G.src, G.dst, weights))
    try:
        return graph.view(transitions), divisors_of(graph)
    except InputError as error:
        raise NotImplementedError(str(error)) from error


def _vector(G: Snapshot, shares: Shares) -> Array:
    if shares is None:
        return np.ones(len(G.nodes))
    return np.array([shares.get(node, 0) for node in G.nodes], float)
