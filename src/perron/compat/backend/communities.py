"""Leiden's communities, which NetworkX leaves to backends, and modularity."""

# ruff: noqa: N803 (G is NetworkX's name for the argument)

from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from random import Random
from typing import Any, cast

import networkx as nx
import numpy as np

from perron.algorithms.leiden import arrays, checked
from perron.algorithms.leiden.search import Outcome
from perron.algorithms.modularity.kernel import sums_of
from perron.compat.backend.snapshot import Snapshot
from perron.graph.arrays.graph import ArrayGraph
from perron.model.arrays import Array


def leiden_communities(
    G: Snapshot,
    weight: Hashable = "weight",
    resolution: float = 1,
    max_level: int | None = None,
    seed: Random | None = None,
) -> list[set[Any]]:
    if max_level is not None and max_level <= 0:
        raise ValueError("max_level argument must be a positive integer or None")
    levels = _levels(G, weight, resolution, seed, finer=max_level is not None)
    return _sets(G, levels[:max_level][-1])


def leiden_partitions(
    G: Snapshot, weight: Hashable = "weight", resolution: float = 1, seed: Random | None = None
) -> Iterator[list[set[Any]]]:
    return (_sets(G, labels) for labels in _levels(G, weight, resolution, seed, finer=True))


def modularity(
    G: Snapshot, communities: Iterable[Any], weight: Hashable = "weight", resolution: float = 1
) -> float:
    graph = _weighted(G, weight)  # it may decline, and NetworkX then needs `communities` unread
    groups = list(communities)
    numbers = [[G.numbers[node] for node in group if node in G.numbers] for group in groups]
    labels = np.full(len(G.nodes), -1, np.int32)
    for members in filter(None, numbers):
        labels[members] = members[0]
    if sum(map(len, groups)) != len(labels) or (labels < 0).any():
        raise nx.community.quality.NotAPartition(G.original, groups)
    if (score := sums_of(graph, labels, graph.directed).modularity(resolution)) is None:
        raise ZeroDivisionError("division by zero")
    return score


def _weighted(G: Snapshot, weight: Hashable) -> ArrayGraph:
    weights = G.weights(weight)
    edges = G.edges(None if weights is None else weights.astype(np.float64))
    return G.as_graph(edges, G.original.is_directed())


def _levels(
    G: Snapshot, weight: Hashable, resolution: float, seed: Random | None, finer: bool
) -> list[Array]:
    """From the finest, or alone, up to the communities."""
    settings = checked(resolution, seed.randint(0, 2**31) if seed else 0, finer)
    last = cast(Outcome, deque(arrays.steps(settings, _weighted(G, weight), None), 1)[0])
    columns = cast(dict[str, Array], last.answer())
    names = [level["level"] for level in last.levels]
    return [columns[name] for name in names[: names.index("community") + 1] if name in columns]


def _sets(G: Snapshot, labels: Array) -> list[set[Any]]:
    """In the order of their first nodes."""
    groups: dict[int, set[Any]] = {}
    for node, label in zip(G.nodes, labels.tolist(), strict=True):
        groups.setdefault(label, set()).add(node)
    return list(groups.values())
