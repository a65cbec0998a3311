"""A NetworkX graph's adjacency as arrays. Nodes are numbered, and rows kept, in the graph's order.

NetworkX caches this on the graph, until the graph changes.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from itertools import chain
from operator import methodcaller
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from perron.compat.backend.views import is_view
from perron.engines import machine
from perron.engines.native.threads import Threads
from perron.graph.arrays.graph import Arcs, ArrayGraph
from perron.model.arrays import Array
from perron.run.steps import Rounds

View = TypeVar("View")


class Snapshot:
    """An undirected edge is an arc in each direction, but a loop is one. Parallel edges repeat."""

    __networkx_backend__ = "perron"

    def __init__(self, graph: Any, attributes: Mapping[Hashable, Any]) -> None:
        """`attributes` are the edge attributes to keep, with their defaults."""
        self.original, self.nodes = graph, list(graph)
        self.numbers = dict(zip(self.nodes, range(len(self.nodes)), strict=True))
        rows = list(map(dict(graph.adjacency()).__getitem__, self.nodes))
        if graph.is_multigraph() and is_view(graph):
            rows = list(map(dict, rows))  # a filtered row's len() counts hidden neighbours too
        self.offsets = _offsets(rows)
        self.dst = np.fromiter(
            map(self.numbers.__getitem__, chain.from_iterable(rows)), np.int32, self.offsets[-1]
        )
        if graph.is_multigraph():
            rows = list(_values(rows))  # the parallel edges of each entry
            parallel = _offsets(rows)
            self.offsets, self.dst = parallel[self.offsets], np.repeat(self.dst, np.diff(parallel))
        self.src = np.repeat(np.arange(len(self.nodes), dtype=np.int32), np.diff(self.offsets))
        self._attributes: dict[Hashable, Any] = {
            key: [edge.get(key, default) for edge in _values(rows)]
            for key, default in attributes.items()
            if default != 1 or any(_values(rows))
        }
        self._views: dict[Hashable, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """A pickle or deep copy of the graph gets None here, which NetworkX takes as not cached."""
        return type(None), ()

    def view(self, build: Callable[..., View], *arguments: Hashable) -> View:
        """`build(self, *arguments)`, computed once."""
        if (build, arguments) not in self._views:
            self._views[build, arguments] = build(self, *arguments)
        view: View = self._views[build, arguments]
        return view

    def weights(self, key: Hashable) -> Array | None:
        """In the type that holds them all; None if every arc weighs 1."""
        if key not in self._attributes:
            return None
        with suppress(ValueError):
            weights = self._attributes[key] = np.asarray(self._attributes[key])
            is_numeric = weights.ndim == 1 and weights.dtype.kind in "biuf"
            if is_numeric and (np.isfinite(weights) & (weights >= 0)).all():
                return weights
        raise NotImplementedError(f"Not every {key!r} is a finite int or float from 0 up.")

    def edges(self, weights: Array | None = None) -> Arcs:
        """The arcs, with an undirected edge in one direction only."""
        if self.original.is_directed():
            return Arcs(self.src, self.dst, weights)
        forward = self.src <= self.dst
        return Arcs(
            self.src[forward], self.dst[forward], None if weights is None else weights[forward]
        )

    def as_graph(self, arcs: Arcs, directed: bool = True) -> ArrayGraph:
        """Some arcs as a graph for Perron's kernels."""
        vertices = pa.table({"id": np.arange(len(self.nodes))})
        edges = pa.table({"src": arcs.src, "dst": arcs.dst})
        return ArrayGraph(vertices, edges, arcs, directed, None, new_threads())

    def by_node(self, values: Array) -> dict[Any, Any]:
        return dict(zip(self.nodes, values.tolist(), strict=True))

    def nodes_at(self, numbers: Array) -> list[Any]:
        return list(map(self.nodes.__getitem__, numbers.tolist()))


def new_threads() -> Threads:
    """For one call: a pool that outlived it would hang in a forked process."""
    return Threads(machine.cores())


def last_answer(rounds: Rounds, column: str) -> Array:
    answer = deque(rounds, 1)[0].answer()
    assert not isinstance(answer, str)
    return answer[column]


def _offsets(rows: list[Mapping[Any, Any]]) -> Array:
    return np.fromiter(chain([0], map(len, rows)), np.int64, len(rows) + 1).cumsum()


def _values(rows: list[Mapping[Any, Any]]) -> Iterable[Any]:
    return chain.from_iterable(map(methodcaller("values"), rows))
