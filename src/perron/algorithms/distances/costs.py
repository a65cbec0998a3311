"""Dijkstra's search, on a heap with four children a node.

A vertex is in the heap at most once, so memory does not grow with the arcs. Rounding never turns
a larger sum into a smaller one, so the costs have the same bits as those of Bellman-Ford in SQL.
"""

from typing import Any

import numpy as np

from perron.engines.native.compiler import helper, kernel
from perron.engines.native.intrinsics import prefetch
from perron.model.arrays import Array

U = np.uint32
L = np.uint64


def cheapest_first(
    offsets: Array, neighbours: Array, weights: Array, start: int
) -> tuple[Array, Array]:
    """The vertices reached, and their costs."""
    size = len(offsets) - 1
    costs = np.full(size, np.nan)  # not infinity, which is the cost of a sum that overflows
    keys, (heap, places) = np.empty(size), np.empty((2, size), U)
    _search(offsets, neighbours, weights, start, costs, keys, heap, places)
    reached = np.flatnonzero(~np.isnan(costs))
    return reached.astype(np.int32), costs[reached]


@kernel
def _search(
    offsets: Array,
    neighbours: Array,
    weights: Array,
    start: int,
    costs: Array,
    keys: Array,
    heap: Array,
    places: Array,
) -> None:
    """heap[places[v]] is v, and keys[places[v]] its cost."""
    costs[start], keys[0], heap[0], count = 0.0, 0.0, start, 1
    while count:
        u, so_far = heap[0], keys[0]
        count -= 1
        _sink(keys, heap, places, count)
        prefetch(neighbours, offsets[heap[0]])  # most likely the next to be settled
        prefetch(weights, offsets[heap[0]])
        for arc in range(offsets[u], offsets[u + 1]):
            v, cost = U(neighbours[L(arc)]), so_far + weights[L(arc)]
            if not cost >= costs[v]:
                is_new = np.isnan(costs[v])
                costs[v] = cost
                _rise(keys, heap, places, count if is_new else np.int64(places[v]), v, cost)
                count += is_new


@helper
def _rise(keys: Array, heap: Array, places: Array, at: Any, v: Any, key: float) -> None:
    while at:
        parent = (at - 1) >> 2
        if keys[L(parent)] <= key:
            break
        _put(keys, heap, places, at, heap[L(parent)], keys[L(parent)])
        at = parent
    _put(keys, heap, places, at, v, key)


@helper
def _sink(keys: Array, heap: Array, places: Array, count: int) -> None:
    """Fill the root's place with the entry just past the heap's end."""
    v, key, at = heap[count], keys[count], 0
    while 4 * at + 1 < count:
        first = 4 * at + 1
        least, least_key = first, keys[L(first)]
        for child in range(first + 1, min(first + 4, count)):
            if keys[L(child)] < least_key:
                least, least_key = child, keys[L(child)]
        if least_key >= key:
            break
        _put(keys, heap, places, at, heap[L(least)], least_key)
        at = least
    _put(keys, heap, places, at, v, key)


@helper
def _put(keys: Array, heap: Array, places: Array, at: Any, v: Any, key: float) -> None:
    keys[L(at)], heap[L(at)], places[v] = key, v, at
