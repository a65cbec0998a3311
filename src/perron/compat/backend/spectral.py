"""Eigenvector and Katz centrality and HITS on Perron's tiles, with NetworkX's stopping rules."""

# ruff: noqa: N803 (G is NetworkX's name for the argument)

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np

from perron.compat.backend.snapshot import Snapshot, new_threads
from perron.compat.backend.views import is_view
from perron.graph.arrays.csr import Arcs
from perron.graph.arrays.tiles import Tiles
from perron.model.arrays import Array
from perron.primitives.sums import weighted_tiles

Values = Mapping[Any, float]


def eigenvector_centrality(
    G: Snapshot,
    max_iter: int = 100,
    tol: float = 1e-6,
    nstart: Values | None = None,
    weight: Hashable = None,
) -> dict[Any, float]:
    if not G.nodes:
        raise nx.NetworkXPointlessConcept("cannot compute centrality for the null graph")
    if nstart is not None and not any(nstart.values()):
        raise nx.NetworkXError("initial vector cannot have all zero values")
    sum_in, start = _product(G, weight or None), _vector(G, nstart, 1)

    def step(last: Array) -> Array:
        scores = last + sum_in(last)
        return np.asarray(scores / (np.linalg.norm(scores) or 1))

    return _by_node(G, _converge(step, start * (1 / float(start.sum())), max_iter, tol), nstart)


def katz_centrality(
    G: Snapshot,
    alpha: float = 0.1,
    beta: float | Values = 1.0,
    max_iter: int = 1000,
    tol: float = 1e-6,
    nstart: Values | None = None,
    normalized: bool = True,
    weight: Hashable = None,
) -> dict[Any, float]:
    if not G.nodes:
        return {}
    given: Any = beta
    try:
        base = _vector(G, None, float(given))
    except (TypeError, ValueError, AttributeError) as error:
        if set(given) != set(G.nodes):
            raise nx.NetworkXError("beta dictionary must have a value for every node") from error
        base = _vector(G, given, 0)
    sum_in = _product(G, weight)
    scores = _converge(lambda x: alpha * sum_in(x) + base, _vector(G, nstart, 0), max_iter, tol)
    return _by_node(G, scores / (np.linalg.norm(scores) or 1) if normalized else scores, nstart)


def hits(
    G: Snapshot,
    max_iter: int = 100,
    tol: float = 1e-8,
    nstart: Values | None = None,
    normalized: bool = True,
) -> tuple[dict[Any, float], dict[Any, float]]:
    """With SciPy's solver, as in NetworkX, since `max_iter` and `tol` are that solver's."""
    from scipy.sparse import linalg

    if not (size := len(G.nodes)):
        return {}, {}
    if max_iter <= 0:
        raise nx.PowerIterationFailedConvergence(max_iter)
    if is_view(G.original) and not G.original.is_directed() and G.weights("weight") is not None:
        raise NotImplementedError("An undirected view may weigh an edge's two ways apart.")
    sum_in, sum_out = _product(G, "weight"), _product(G, "weight", reverse=True)
    matrix = linalg.LinearOperator((size, size), sum_out, sum_in, dtype=float)
    start = np.ones(size) if nstart is None else np.array(list(nstart.values()))
    try:
        authorities = linalg.svds(matrix, k=1, v0=start, maxiter=max_iter, tol=tol)[2].ravel()
    except linalg.ArpackNoConvergence as error:
        raise nx.PowerIterationFailedConvergence(max_iter) from error
    hubs = sum_out(authorities)
    if normalized:
        hubs, authorities = hubs / hubs.sum(), authorities / authorities.sum()
    return G.by_node(hubs), G.by_node(authorities)


def _converge(step: Callable[[Array], Array], scores: Array, max_iter: int, tol: float) -> Array:
    with np.errstate(all="ignore"):  # what overflows does not converge
        for _ in range(max_iter):
            last, scores = scores, step(scores)
            if np.abs(scores - last).sum() < len(scores) * tol:
                return scores
    raise nx.PowerIterationFailedConvergence(max_iter)


def _product(G: Snapshot, weight: Hashable, reverse: bool = False) -> Callable[[Array], Array]:
    tiles, threads = G.view(_tiles, weight), new_threads()

    def product(values: Array) -> Array:
        sums = np.zeros(len(G.nodes))
        tiles.add_product(np.ascontiguousarray(values, float).ravel(), sums, threads, reverse)
        return sums

    return product


def _tiles(G: Snapshot, weight: Hashable) -> Tiles:
    weights = None if (given := G.weights(weight)) is None else given.astype(float)
    return weighted_tiles(G.as_graph(Arcs(G.src, G.dst, weights)))


def _vector(G: Snapshot, values: Values | None, default: float) -> Array:
    if values is None:
        return np.full(len(G.nodes), float(default))
    if set(values) != set(G.nodes):
        raise NotImplementedError("nstart must have a value for every node, and no other.")
    return np.array([values[node] for node in G.nodes], float)


def _by_node(G: Snapshot, scores: Array, order: Values | None) -> dict[Any, float]:
    by_node = G.by_node(scores)
    return by_node if order is None else {node: by_node[node] for node in order}
