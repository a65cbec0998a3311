"""Bring a table graph's edges into this process, for a kernel to run on."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from perron.engines.native.memory import allocate
from perron.model.arrays import to_numpy
from perron.model.errors import InputError
from perron.model.text import counted, size

if TYPE_CHECKING:
    from perron.graph.arrays.graph import ArrayGraph
    from perron.graph.tables.graph import TableGraph

# The edges, their rows in both directions, and a kernel's arrays.
_BYTES_PER_ARC, _BYTES_PER_WEIGHT, _BYTES_PER_VERTEX = 24, 32, 64
_EDGES_A_QUERY = 8_000_000  # far below what Spark lets one job bring to the driver


def size_of(graph: "TableGraph") -> int:
    arcs = graph.edge_count * (1 if graph.directed else 2)
    per_arc = _BYTES_PER_ARC + _BYTES_PER_WEIGHT * bool(graph.weight)
    return arcs * per_arc + graph.vertex_count * _BYTES_PER_VERTEX


def fetch(graph: "TableGraph") -> "ArrayGraph":
    """The edges are sorted, so that sums over them do not depend on how the engine holds them."""
    from perron.graph.arrays.graph import Arcs, ArrayGraph

    engine, count = graph.db.engine, graph.edge_count
    if (need := size_of(graph)) > (room := engine.room()):
        remedy = f"Give --memory-limit {size(2.02 * need).replace(' ', '')}, or work"
        raise InputError(
            f"This algorithm holds the graph's {counted(count, 'edge')} in one process, which "
            f"needs about {size(need)}, and there is room for {size(room)}. "
            f"{remedy if engine.memory_limit else 'Work'} on a part of the graph."
        )
    src, dst, at = allocate(count, np.int32), allocate(count, np.int32), 0
    weights = allocate(count) if graph.weight else None
    w = f", {engine.dialect.quote(graph.weight)} AS w" if graph.weight else ""
    parts = -(-count // min(_EDGES_A_QUERY, max(room // 64, 1)))
    for low, high in pairwise(graph.vertex_count * n // max(parts, 1) for n in range(parts + 1)):
        part = engine.fetch(f"""
            SELECT CAST(src AS BIGINT) * {1 << 32} + dst AS ends{w} FROM {graph.edge_table}
            WHERE src >= {low} AND src < {high}
        """)
        span, at = slice(at, at + len(part)), at + len(part)
        if weights is None:
            ends = np.sort(to_numpy(part["ends"]))
        else:
            part = part.sort_by([("ends", "ascending"), ("w", "ascending")])
            ends, weights[span] = to_numpy(part["ends"]), to_numpy(part["w"])
        src[span], dst[span] = ends >> 32, ends & 0xFFFFFFFF
    columns = {"src": src, "dst": dst} | ({graph.weight: weights} if graph.weight else {})
    vertices = pa.table({"id": np.arange(graph.vertex_count)})
    edges = Arcs(src, dst, weights)
    return ArrayGraph(
        vertices, pa.table(columns), edges, graph.directed, graph.weight, engine.threads
    )
