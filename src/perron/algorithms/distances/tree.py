"""Given the distances from a vertex, the one tree of shortest paths that every engine picks.

An arc is *tight* if it leads to a vertex at exactly that vertex's distance. A vertex hangs from the
smallest nearer vertex with a tight arc to it. Free arcs join vertices that are equally far, and
picking among those by id could close a ring. So a vertex that has only such arcs hangs from the
smallest that is the fewest free arcs away from one which hangs already.
"""

from typing import Any

import numpy as np

from perron.engines.native.compiler import helper, kernel
from perron.graph.arrays.csr import Csr
from perron.model.arrays import Array

U = np.uint32
L = np.uint64
NO_VERTEX = -1
_ROWS_A_CALL = 1 << 18


def previous_of(rows: Csr, start: int, vertices: Array, costs: Array) -> Array:
    """For each vertex of the graph; right for those whose tight arcs all come from `vertices`.

    `costs` has a cell for each vertex, NaN if it is out of reach.
    """
    arcs = plain(rows)
    previous = np.full(len(costs), NO_VERTEX, np.int32)
    has_free_arc = np.zeros(len(vertices), bool)
    for at in range(0, len(vertices), _ROWS_A_CALL):
        some = slice(at, at + _ROWS_A_CALL)
        _hang_from_nearer(*arcs, vertices[some], costs, previous, has_free_arc[some])
    if has_free_arc.any():
        previous[start] = start
        hung = vertices[has_free_arc & (previous[vertices] != NO_VERTEX)]
        queue, levels = np.empty(len(costs), np.int32), np.zeros(len(costs), np.int32)
        queue[: len(hung)], at, end = hung, 0, len(hung)
        while at < end:
            at, end = _hang_from_equals(*arcs, costs, previous, queue, levels, at, end)
        previous[start] = NO_VERTEX
    return previous


def plain(rows: Csr) -> tuple[Array, Array, Array]:
    """For kernels, which count hops where there are no weights."""
    return rows.offsets, rows.neighbours, np.empty(0) if rows.weights is None else rows.weights


@helper
def cost_of(weights: Array, arc: Any) -> float:
    return float(weights[L(arc)]) if len(weights) else 1.0


@kernel
def _hang_from_nearer(
    offsets: Array,
    neighbours: Array,
    weights: Array,
    vertices: Array,
    costs: Array,
    previous: Array,
    has_free_arc: Array,
) -> None:
    for at in range(len(vertices)):
        u = U(vertices[at])
        for arc in range(offsets[u], offsets[u + 1]):
            v = U(neighbours[L(arc)])
            if costs[u] + cost_of(weights, arc) == costs[v]:
                if costs[u] == costs[v]:
                    has_free_arc[at] = True
                elif u < U(previous[v]):  # unsigned, NO_VERTEX is the largest
                    previous[v] = u


@kernel
def _hang_from_equals(
    offsets: Array,
    neighbours: Array,
    weights: Array,
    costs: Array,
    previous: Array,
    queue: Array,
    levels: Array,
    at: int,
    end: int,
) -> tuple[int, int]:
    """A part of a breadth-first search along the free arcs."""
    pause = at + _ROWS_A_CALL
    while at < min(end, pause):
        u = queue[at]
        at += 1
        for arc in range(offsets[u], offsets[u + 1]):
            v = neighbours[L(arc)]
            if costs[u] + cost_of(weights, arc) == costs[v] == costs[u]:
                if previous[v] == NO_VERTEX:
                    previous[v], levels[v], queue[end] = u, levels[u] + 1, v
                    end += 1
                elif levels[v] == levels[u] + 1:
                    previous[v] = min(previous[v], u)
    return at, end
