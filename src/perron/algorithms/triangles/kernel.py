"""Triangles by marking: mark the ends of a vertex's upward edges, then follow theirs.

Vertices are renumbered by rising degree. Upward edges mostly end at the few hubs, whose marks and
rows then lie together and stay in the cache.
"""

from functools import reduce
from operator import iadd
from typing import NamedTuple

import numpy as np

from perron.engines.native.compiler import kernel
from perron.engines.native.memory import allocate
from perron.engines.native.scratch import Scratch
from perron.engines.native.threads import Threads
from perron.graph.arrays.csr import Csr, one_way
from perron.graph.arrays.graph import Arcs, ArrayGraph
from perron.model.arrays import Array
from perron.run.steps import Round, Rounds, State

U = np.uint32
L = np.uint64
_UP, _DOWN = 1, 2


class Upward(NamedTuple):
    """The simple graph, with each edge in the row of its lower end."""

    ranks: Array  # each vertex's new number, which all the rest use
    offsets: Array
    ends: Array  # a row stops here, short of the next offset by its repeats
    above: Array
    ways: Array  # for each entry: 2 if there are arcs in both directions, else 1
    degrees: Array

    def tasks(self) -> list[tuple[int, int]]:
        """Ranges of rows, the slowest first."""
        return Csr(self.offsets, self.above, None).tasks()[::-1]


def steps(directed: bool, graph: ArrayGraph, state: State | None) -> Rounds:
    upward = turn_upward(graph.edges, graph.degrees.total, graph.threads)
    columns: dict[str, Array] = {}
    yield Round(lambda: columns)
    corners, links = count(upward, upward.tasks(), directed, graph.threads)
    pairs = np.maximum(upward.degrees * (upward.degrees - 1), 1)
    columns.update(triangles=corners[upward.ranks], clustering=(links / pairs)[upward.ranks])
    yield Round(lambda: columns, stop="done")


def count(
    upward: Upward, tasks: list[tuple[int, int]], directed: bool, threads: Threads
) -> tuple[Array, Array]:
    """Of the triangles that start in these rows: each vertex's count, and the arcs that face it."""
    size, rows = len(upward.ranks), (upward.offsets, upward.ends, upward.above)

    def tallies() -> tuple[Array, Array, Array]:
        return np.zeros(size, U), np.zeros(size, np.int64), np.zeros(size * directed, np.int64)

    def work(task: tuple[int, int], arrays: tuple[Array, Array, Array]) -> None:
        marks, corners, links = arrays
        _count(*rows, *task, marks, corners)
        if directed:
            _count_links(*rows, upward.ways, *task, marks, links)

    scratch = Scratch(tallies, threads, size, len(upward.above))
    scratch.map(work, tasks)
    _, corners, links = (reduce(iadd, parts) for parts in zip(*scratch.sets, strict=True))
    return corners, links if directed else 2 * corners


def turn_upward(edges: Arcs, degrees: Array, threads: Threads) -> Upward:
    """`degrees` may count loops and repeats: the bound on a row's length then counts them too."""
    size, ranks, (src, dst, _) = len(degrees), _ranks(degrees), edges
    low, high = allocate(len(src), src.dtype), allocate(len(dst), dst.dtype)
    threads.map(lambda s: _turn(src[s], dst[s], ranks, low[s], high[s]), threads.slices(len(src)))
    offsets, above, _ = rows = one_way(Arcs(low, high, None), size, threads)
    ends, ways = np.empty(size, np.int64), allocate(len(src), np.uint8)
    scratch = Scratch(
        lambda: (np.zeros(size, np.uint8), np.zeros(size, U)), threads, size, len(src)
    )
    scratch.map(lambda task, own: _merge(offsets, above, *task, *own, ends, ways), rows.tasks())
    degrees = sum((downward for _, downward in scratch.sets), ends - offsets[:-1])
    return Upward(ranks, offsets, ends, above, ways, degrees)


def _ranks(degrees: Array) -> Array:
    ranks = np.empty(len(degrees), np.int32)
    small = degrees.max(initial=0) < 1 << 16  # NumPy sorts 16-bit keys by radix
    order = np.argsort(degrees.astype(np.uint16) if small else degrees, kind="stable")
    ranks[order] = np.arange(len(degrees), dtype=np.int32)
    return ranks


@kernel
def _turn(src: Array, dst: Array, ranks: Array, low: Array, high: Array) -> None:
    """An edge that had to be turned has its upper end's bits inverted."""
    for i in range(len(src)):
        u, v = ranks[U(src[i])], ranks[U(dst[i])]
        low[i], high[i] = min(u, v), v if u <= v else ~u


@kernel
def _merge(
    offsets: Array,
    above: Array,
    first: int,
    end: int,
    seen: Array,
    downward: Array,
    ends: Array,
    ways: Array,
) -> None:
    """Drop these rows' loops and repeats, and count the edges that reach each upper end."""
    for u in range(first, end):
        at = offsets[u]
        for entry in above[offsets[u] : offsets[u + 1]]:
            v = U(max(entry, ~entry))
            above[L(at)] = v
            at += (seen[v] == 0) & (v != u)
            seen[v] |= _DOWN if entry < 0 else _UP
        ends[u], seen[u] = at, 0
        for i in range(offsets[u], at):
            v = U(above[i])
            ways[i], seen[v] = 1 + (seen[v] == _UP | _DOWN), 0
            downward[v] += 1


@kernel
def _count(
    offsets: Array, ends: Array, above: Array, first: int, end: int, marks: Array, corners: Array
) -> None:
    """A mark starts at 1 and counts its hits, so that the inner loop needs no branch."""
    for u in range(first, end):
        row = above[offsets[u] : ends[u]]
        if len(row) < 2:
            continue
        for v in row:
            marks[U(v)] = 1
        for v in row:
            closed = 0
            for i in range(L(offsets[U(v)]), L(ends[U(v)])):
                w = U(above[i])
                hit = marks[w] != 0
                marks[w] += hit
                closed += hit
            corners[u] += closed
            corners[U(v)] += closed
        for v in row:
            corners[U(v)] += marks[U(v)] - 1
            marks[U(v)] = 0


@kernel
def _count_links(
    offsets: Array,
    ends: Array,
    above: Array,
    ways: Array,
    first: int,
    end: int,
    marks: Array,
    links: Array,
) -> None:
    """Each corner of a triangle gets the arcs of the side that faces it."""
    for u in range(first, end):
        for at in range(offsets[u], ends[u]):
            marks[U(above[at])] = ways[at]
        for at in range(offsets[u], ends[u]):
            v, facing_u, facing_v = U(above[at]), 0, 0
            for i in range(L(offsets[v]), L(ends[v])):
                w = U(above[i])
                hit = marks[w] != 0
                facing_u += hit * ways[i]
                facing_v += int(marks[w])
                links[w] += hit * ways[at]
            links[u] += facing_u
            links[v] += facing_v
        for at in range(offsets[u], ends[u]):
            marks[U(above[at])] = 0
