"""Breadth-first search that picks its direction level by level.

A small frontier looks ahead along its arcs. A large one is found sooner from the other side: each
unseen vertex looks back, and stops at the first seen one. That is chosen only where it cannot cost
more than _LOOK_BACK_GAIN times as much, so the search is linear on any graph.

S. Beamer, K. Asanović and D. Patterson, Direction-Optimizing Breadth-First Search, 2012.
"""

import numpy as np

from perron.engines.native.compiler import helper, kernel
from perron.engines.native.intrinsics import prefetch, trailing_zeros
from perron.graph.arrays.csr import Csr
from perron.model.arrays import Array

U = np.uint32
L = np.uint64
_LOOK_BACK_GAIN = 14
_AHEAD = 8


class BreadthFirst:
    """Searches, one at a time, that share their buffers. With `behind` they may look back."""

    def __init__(self, ahead: Csr, behind: Csr | None = None) -> None:
        size = len(ahead.offsets) - 1
        back = behind[:2] if behind else (ahead.offsets[:0], ahead.neighbours[:0])
        self._rows = (ahead.offsets, ahead.neighbours, back[0], back[1])
        self._seen, self._spare = np.zeros((2, (size >> 6) + 1), L)  # bits stay in the cache
        self._queue, self._hops = np.empty((2, size), np.int32)

    def __call__(self, start: int) -> tuple[Array, Array]:
        """The vertices reached, nearest first, and their hops."""
        self._seen.fill(0)
        count = _search(*self._rows, start, self._seen, self._spare, self._queue, self._hops)
        return self._queue[:count].copy(), self._hops[:count].copy()


@kernel
def _search(
    offsets: Array,
    neighbours: Array,
    back_offsets: Array,
    back_neighbours: Array,
    start: int,
    seen: Array,
    spare: Array,
    queue: Array,
    hops: Array,
) -> int:
    queue[0], first, end, level, arcs_left = start, 0, 1, 0, len(neighbours)
    _see(seen, start)
    while first < end:
        if end - first > len(seen):
            _put_in_order(queue, first, end, spare)
        frontier_arcs = 0
        for at in range(first, end):
            hops[at] = level
            frontier_arcs += offsets[U(queue[at] + 1)] - offsets[U(queue[at])]
        if len(back_offsets) and _LOOK_BACK_GAIN * frontier_arcs > arcs_left + len(queue):
            following = _look_back(back_offsets, back_neighbours, seen, queue, end)
        else:
            following = _look_ahead(offsets, neighbours, seen, queue, first, end)
        first, end, level, arcs_left = end, following, level + 1, arcs_left - frontier_arcs
    return end


@helper
def _put_in_order(queue: Array, first: int, end: int, bits: Array) -> None:
    """Sort a large frontier, so that its arcs are read in one sweep. `bits` is left all 0."""
    for at in range(first, end):
        _see(bits, queue[at])
    place = first
    for word in range(len(bits)):
        while bits[word]:
            queue[place] = (word << 6) + trailing_zeros(bits[word])
            bits[word] &= bits[word] - L(1)
            place += 1


@helper
def _look_ahead(
    offsets: Array, neighbours: Array, seen: Array, queue: Array, first: int, end: int
) -> int:
    count = end
    for at in range(first, end):
        prefetch(offsets, queue[min(at + 2 * _AHEAD, end - 1)])
        prefetch(neighbours, offsets[U(queue[min(at + _AHEAD, end - 1)])])
        for arc in range(offsets[U(queue[at])], offsets[U(queue[at] + 1)]):
            v = neighbours[L(arc)]
            if not _is_seen(seen, v):
                _see(seen, v)
                queue[count] = v
                count += 1
    return count


@helper
def _look_back(offsets: Array, neighbours: Array, seen: Array, queue: Array, end: int) -> int:
    """A seen vertex with an unseen successor can only be in the frontier."""
    count = end
    for v in range(len(offsets) - 1):
        if not _is_seen(seen, v):
            for arc in range(offsets[v], offsets[v + 1]):
                if _is_seen(seen, neighbours[L(arc)]):
                    queue[count] = v
                    count += 1
                    break
    for at in range(end, count):
        _see(seen, queue[at])
    return count


@helper
def _is_seen(seen: Array, v: int) -> bool:
    return bool(seen[U(v >> 6)] >> L(v & 63) & L(1))


@helper
def _see(seen: Array, v: int) -> None:
    seen[U(v >> 6)] |= L(1) << L(v & 63)
