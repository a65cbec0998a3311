"""Betweenness, closeness and harmonic centrality on Perron's searches."""

# ruff: noqa: N803 (G is NetworkX's name for the argument)

from collections.abc import Callable, Hashable, Iterable
from typing import Any

import networkx as nx
import numpy as np

from perron.algorithms.betweenness.brandes import credit
from perron.algorithms.betweenness.exact import Core
from perron.algorithms.betweenness.scored import Scored
from perron.algorithms.betweenness.ties import ties_of
from perron.algorithms.closeness import sums
from perron.algorithms.searches.tasks import Searches, Task, shuffled
from perron.compat.backend.snapshot import Snapshot, new_threads
from perron.compat.backend.views import is_view
from perron.graph.arrays.csr import Arcs, Csr, cheapest, cheapest_incoming
from perron.model.arrays import Array
from perron.model.errors import InputError
from perron.primitives.workers import Sent, Workers

_EXACT = 2**53  # floats hold every whole number up to here


def betweenness_centrality(
    G: Snapshot,
    k: int | None = None,
    normalized: bool = True,
    weight: Hashable = None,
    endpoints: bool = False,
    seed: Any = None,
) -> dict[Any, float]:
    size = len(G.nodes)
    scores, _, sources = _betweenness(G, None if k == size else k, weight, seed, edges=False)
    if sources is not None and size > 2:
        others = np.full(size, float(len(sources)))  # a source is not between itself and anything
        others[sources] -= 1
        scores *= (size - 1) / np.where(others, others, np.nan)
    return G.by_node(scores * _scale(G, normalized, (size - 1) * (size - 2)))


def edge_betweenness_centrality(
    G: Snapshot,
    k: int | None = None,
    normalized: bool = True,
    weight: Hashable = None,
    seed: Any = None,
) -> dict[Any, float]:
    size, edges = len(G.nodes), list(G.original.edges())
    scores, scored, sources = _betweenness(G, k, weight, seed, edges=True)
    src, dst = np.array([G.numbers[end] for edge in edges for end in edge], int).reshape(-1, 2).T
    values, real = np.zeros(len(edges)), src != dst
    values[real] = scores[scored.places(src[real], dst[real])]
    if sources is not None:
        values *= size / len(sources)
    values *= _scale(G, normalized, size * (size - 1))
    return dict(zip(edges, values.tolist(), strict=True))


def closeness_centrality(
    G: Snapshot, u: Any = None, distance: Hashable = None, wf_improved: bool = True
) -> dict[Any, float] | float:
    ahead, behind = G.view(_rows, distance)
    if u is None:
        rows = _sums(ahead, behind, np.arange(len(G.nodes)))
    elif u not in G.original:
        raise nx.NodeNotFound(f"Source {u} is not in G")
    else:
        if behind.weights is None:
            behind = behind._replace(weights=np.ones(len(behind.neighbours)))
        network = sums.Network(ahead, behind, np.array([G.numbers[u]]), 1, sums.EXACT_COLUMNS)
        _, rows = sums.to_targets(network, Task(0, 1))
    reached_by, total = rows[:, sums.REACHED_BY], rows[:, sums.DISTANCES]
    scores = reached_by / np.where(total > 0, total, np.inf)
    if wf_improved:
        scores *= reached_by / max(len(G.nodes) - 1, 1)
    return G.by_node(scores) if u is None else float(scores[0])


def harmonic_centrality(
    G: Snapshot,
    nbunch: Iterable[Any] | None = None,
    distance: Hashable = None,
    sources: Iterable[Any] | None = None,
) -> dict[Any, float]:
    wanted, starts = (set(G.original.nbunch_iter(nodes)) for nodes in (nbunch, sources))
    numbers = np.array(sorted(map(G.numbers.__getitem__, starts)), int)
    scores = G.by_node(_sums(*G.view(_rows, distance), numbers)[:, sums.INVERSES])
    return {node: scores[node] or 0 for node in wanted}


def _betweenness(
    G: Snapshot, k: int | None, weight: Hashable, seed: Any, edges: bool
) -> tuple[Array, Scored, Array | None]:
    """Shares of all pairs, and the sampled sources. As in NetworkX, only equal floats tie."""
    rows, directed = G.view(_rows, weight)[0], G.original.is_directed()
    ties, scored, size = ties_of(rows.weights), Scored(rows, directed, edges), len(G.nodes)
    if not ties.cheapest:
        raise NotImplementedError("Betweenness cannot count paths with an edge of weight 0.")
    if k == 0:
        raise NotImplementedError("There is no estimate from 0 sources.")
    sources = None if k is None else np.array(seed.sample(range(size), k))
    # Peeling would add fractions in another order, and so round them in another way.
    starts = np.arange(size) if sources is None and ties.tolerance else sources
    core = Core(scored, ties._replace(tolerance=0.0), new_threads(), starts)
    try:
        scores = core.scores(_total(credit, core.network, len(core.network.sources)))
    except InputError as error:
        raise NotImplementedError(str(error)) from error
    return scores, scored, sources


def _scale(G: Snapshot, normalized: bool, pairs: int) -> float:
    return 1 if normalized else pairs / (1 if G.original.is_directed() else 2)


def _sums(ahead: Csr, behind: Csr, sources: Array) -> Array:
    lanes = sums.lanes_for(ahead, behind)
    network = sums.Network(ahead, behind, shuffled(sources, lanes), lanes, sums.EXACT_COLUMNS)
    return _total(sums.from_sources, network, -(-len(sources) // lanes))


def _total(work: Callable[[Sent, Task], tuple[int, Array]], network: Sent, items: int) -> Array:
    parts = Searches(work, network, items, Workers(new_threads())).parts(0, items)
    return sum((part for _, part in parts), work(network, Task(0, 0))[1])


def _rows(G: Snapshot, weight: Hashable) -> tuple[Csr, Csr]:
    if (costs := G.weights(weight)) is not None:
        if costs.dtype.kind == "f" and costs.dtype != float:
            raise NotImplementedError(f"Sums of {costs.dtype} round in their own way.")
        if costs.dtype.kind != "f" and costs.sum(dtype=float) >= _EXACT:
            raise NotImplementedError("A whole length may be more than a float holds exactly.")
        costs = costs.astype(float)
    graph = G.as_graph(Arcs(G.src, G.dst, costs))
    ahead = graph.view(cheapest)
    if not (G.original.is_directed() or is_view(G.original)):
        return ahead, ahead
    behind = graph.view(cheapest_incoming)
    if not G.original.is_directed() and np.any(ahead.weights != behind.weights):
        raise NotImplementedError("This undirected view weighs an edge's two ways apart.")
    return ahead, behind
