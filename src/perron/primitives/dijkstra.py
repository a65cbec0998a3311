"""Dijkstra's search, in bands that keep its heap small.

A heap of millions misses the cache at every level, and hides which vertex comes next. So when the
heap overflows, the nearest waiting vertices are sorted into a *band*, whose rows can be fetched
ahead. The heap then holds only what gets a cost inside the band; anything dearer just waits.

Rounding never turns a larger sum into a smaller one, so the costs have the same bits as those of
Bellman-Ford in SQL.
"""

from typing import Any

import numpy as np

from perron.engines.native.compiler import helper, kernel
from perron.engines.native.intrinsics import prefetch
from perron.graph.arrays.csr import Csr
from perron.model.arrays import Array
from perron.primitives.heap import rise, sink

U = np.uint32
L = np.uint64
# Choosing a band reads every vertex, so a band and the heap hold a fixed share of them.
_BANDS, _SMALLEST_BAND = 32, 1 << 12
_SAMPLED = 61  # one vertex in so many tells where a band should end
_AHEAD = 4


class Dijkstra:
    """Searches, one at a time, that share their buffers."""

    def __init__(self, rows: Csr) -> None:
        assert rows.weights is not None
        size, self._rows = len(rows.offsets) - 1, (rows.offsets, rows.neighbours, rows.weights)
        self._costs, self._settled = np.empty(size), np.empty(size, bool)
        self._found, room = np.empty(size + 1, U), max(size // _BANDS, _SMALLEST_BAND)
        self._heap = np.empty(room), np.empty(room, U)

    def __call__(self, start: int) -> tuple[Array, Array]:
        """The vertices reached, and their costs."""
        costs, settled, place = self._costs, self._settled, len(self._heap[0]) // _SAMPLED
        costs.fill(np.nan)  # not infinity, which is the cost of a sum that overflows
        settled.fill(False)
        costs[start] = 0.0
        while True:
            sample = costs[::_SAMPLED][~settled[::_SAMPLED]]
            is_crowded = np.count_nonzero(~np.isnan(sample)) > place
            limit = float(np.partition(sample, place)[place]) if is_crowded else np.inf
            band = self._found[: _waiting(costs, settled, limit, self._found)]
            if not len(band):
                reached = np.flatnonzero(settled)
                return reached.astype(np.int32), costs[reached]
            keys = costs[band]
            order = np.argsort(keys)
            _search(*self._rows, band[order], keys[order], limit, costs, settled, *self._heap)


@kernel
def _waiting(costs: Array, settled: Array, limit: float, found: Array) -> int:
    count = 0
    for v in range(len(costs)):
        found[L(count)] = v
        count += (costs[v] <= limit) & ~settled[v]
    return count


@kernel
def _search(
    offsets: Array,
    neighbours: Array,
    weights: Array,
    band: Array,
    band_keys: Array,
    limit: float,
    costs: Array,
    settled: Array,
    keys: Array,
    heap: Array,
) -> None:
    """Settle every vertex that costs at most `limit`, or stop once the heap has overflowed."""
    at, count, last, has_overflowed = 0, 0, len(band) - 1, False
    while (at <= last or count) and not has_overflowed:
        if at > last or (count and keys[0] < band_keys[at]):
            u, so_far = heap[0], keys[0]
            count -= 1
            sink(keys, heap, count)
            _fetch_row(offsets, neighbours, weights, heap[0])
        else:
            u, so_far = band[at], band_keys[at]
            at += 1
            prefetch(offsets, band[min(at + 3 * _AHEAD, last)])
            _fetch_row(offsets, neighbours, weights, band[min(at + 2 * _AHEAD, last)])
            soon = band[min(at + _AHEAD, last)]
            for arc in range(offsets[soon], min(offsets[soon + 1], offsets[soon] + 4 * _AHEAD)):
                prefetch(costs, neighbours[L(arc)])
        if settled[u]:  # by a cheaper entry
            continue
        settled[u], end = True, offsets[u + 1]
        for arc in range(offsets[u], end):
            prefetch(costs, neighbours[L(min(arc + 4 * _AHEAD, end - 1))])
            v, cost = U(neighbours[L(arc)]), so_far + weights[L(arc)]
            if not cost >= costs[v]:
                costs[v] = cost
                if cost <= limit:
                    has_overflowed = count == len(heap)
                    if not has_overflowed:
                        rise(keys, heap, count, v, cost)
                        count += 1


@helper
def _fetch_row(offsets: Array, neighbours: Array, weights: Array, v: Any) -> None:
    prefetch(neighbours, offsets[v])
    prefetch(neighbours, offsets[v] + 15)
    prefetch(weights, offsets[v])
    prefetch(weights, offsets[v] + 8)
