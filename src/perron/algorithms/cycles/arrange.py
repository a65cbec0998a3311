"""The arcs as the search wants them, and what it finds as users want it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.algorithms.components.strong_kernel import labels_of
from perron.algorithms.cycles.kernel import Rings
from perron.engines.native.threads import Threads
from perron.graph.arrays.csr import Arcs, one_way
from perron.model.arrays import Array, to_numpy


def rings_of(
    size: int, src: Array, dst: Array, times: Array | None, directed: bool
) -> tuple[Rings, Array]:
    """The arcs inside strong components, and the vertex of each rank. Times are small integers."""
    if directed:
        components = labels_of(*one_way(Arcs(src, dst, None), size, Threads(1))[:2])
        inside = (components[src] == components[dst]) & (src != dst)
    else:
        src, dst = np.concatenate([src, dst]), np.concatenate([dst, src])
        inside, times = src != dst, None if times is None else np.tile(times, 2)
    src, dst = src[inside], dst[inside]
    degrees = np.bincount(src, minlength=size) + np.bincount(dst, minlength=size)
    ranked = np.argsort(-degrees, kind="stable")[: np.count_nonzero(degrees)].astype(np.int32)
    ranks = np.empty(size, np.int32)
    ranks[ranked] = np.arange(len(ranked))
    src, dst = ranks[src], ranks[dst]
    time_offsets, ordered = np.empty(0, np.int64), np.empty(0, np.int32)
    if times is None:
        pairs = _pairs(src, dst)
    else:
        pairs, arcs = np.unique(_packed(src, dst), return_inverse=True)
        time_offsets, ordered = _rows(_pairs(arcs, times[inside]), len(pairs))
    back = _rows(_pairs(dst, src), len(ranked))
    return Rings(*_rows(pairs, len(ranked)), *back, time_offsets, ordered), ranked


def in_order(found: Array, ranked: Array, directed: bool) -> dict[str, Array]:
    """Each cycle once and from its smallest vertex, in the order of their vertices.

    An undirected one goes on to the smaller of that vertex's two neighbours.
    """
    starts = np.flatnonzero(found < 0)
    vertices = ranked[np.where(found < 0, ~found, found)]
    if len(starts):
        vertices = _turned(vertices, starts, directed)
    # As big-endian bytes, cycles sort the way words do.
    offsets = 4 * np.append(starts, len(found))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(vertices.astype(">i4"))]
    words = pa.Array.from_buffers(pa.large_binary(), len(starts), buffers)
    words = words if directed else pc.unique(words)  # a ring may rise both ways round
    words = words.take(pc.sort_indices(words))
    lengths = to_numpy(pc.binary_length(words)) // 4
    cycle = np.repeat(np.arange(len(words), dtype=np.int32), lengths)
    step = np.arange(len(cycle)) - (np.cumsum(lengths) - lengths)[cycle]
    vertices = np.frombuffer(words.buffers()[2] or b"", ">i4", len(cycle)).astype(np.int32)
    return {"cycle": cycle, "step": step.astype(np.int32), "v": vertices}


def _turned(vertices: Array, starts: Array, directed: bool) -> Array:
    lengths = np.diff(starts, append=len(vertices))
    cycle = np.repeat(np.arange(len(starts)), lengths)
    smallest = np.flatnonzero(vertices == np.minimum.reduceat(vertices, starts)[cycle]) - starts
    places = np.arange(len(vertices)) - starts[cycle]
    if not directed:
        after, before = (vertices[starts + (smallest + way) % lengths] for way in (1, -1))
        np.negative(places, out=places, where=(before < after)[cycle])
    places += smallest[cycle]
    places %= lengths[cycle]
    places += starts[cycle]
    turned: Array = vertices[places]
    return turned


def _packed(high: Array, low: Array) -> Array:
    packed: Array = high.astype(np.int64) << 32 | low
    return packed


def _pairs(high: Array, low: Array) -> Array:
    """Sorted, and once each."""
    pairs = _packed(high, low)
    pairs.sort()
    distinct: Array = pairs[np.diff(pairs, prepend=-1) != 0]
    return distinct


def _rows(pairs: Array, count: int) -> tuple[Array, Array]:
    return np.searchsorted(pairs, np.arange(count + 1) << 32), pairs.astype(np.int32)
