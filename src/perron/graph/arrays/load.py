"""Read a graph into memory."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.engines.native.growing import Growing
from perron.engines.native.threads import Threads
from perron.graph.arrays.encoding import IdEncoder, check_vertex_count
from perron.graph.arrays.graph import Arcs, ArrayGraph
from perron.graph.recipe import Recipe
from perron.io.inputs import Input
from perron.io.text.values import cast_attribute
from perron.model.arrays import Array, one_chunk, to_numpy
from perron.model.errors import InputError
from perron.model.text import size

# Measured on PageRank: the edges and their tiles; the ids and the vectors.
_BYTES_PER_ARC, _BYTES_PER_WEIGHT, _BYTES_PER_VERTEX = 16, 24, 64


def load_arrays(recipe: Recipe, threads: Threads, memory: int) -> tuple[ArrayGraph, int]:
    """The graph, and its number of edges before any were merged."""
    edges, numbered = recipe.edges, recipe.edges.numbered_vertices or 0
    check_vertex_count(numbered)
    _check_memory(recipe, edges.expected_rows(), numbered, memory)
    encoder = IdEncoder(edges.expected_rows(), threads)

    def read(source: Input) -> dict[str, pa.ChunkedArray]:
        """Hand the ids to the encoder, and return the attributes."""
        parts: dict[str, list[pa.Array]] = {name: [] for name in source.attributes}
        rows, weights = 0, Growing(source.expected_rows() * bool(source.weight), np.float64)
        for name in source.ids:
            encoder.add(name, pa.array([], pa.int64()))
        for batch in source.batches(threads):
            for name in source.ids:
                encoder.add(name, batch.columns[name])
            if batch.lone is not None:
                encoder.add("lone", batch.lone)
            for name, chunks in parts.items():
                if name == source.weight and len(batch):
                    weights.extend(to_numpy(batch.columns[name]))
                    continue
                absent = pa.nulls(0 if name in batch.columns else len(batch), _raw(source, name))
                chunks.append(batch.columns.get(name, absent))
            rows += len(batch)
            _check_memory(recipe, rows, numbered, memory)
        if source.weight:
            parts[source.weight] = [pa.array(weights.values)]
        columns = {name: pa.chunked_array(parts[name], _raw(source, name)) for name in parts}
        return {
            name: columns[name] if source.columns[name] else cast_attribute(columns[name], kind)
            for name, kind in source.final_types().items()
        }

    attributes = read(edges)
    listed = read(recipe.vertices) if recipe.vertices else {}
    encoder.add("lone", pa.array(np.arange(1, numbered + 1)))
    ids, numbers = encoder.finish(edges.columns["src"])
    _check_memory(recipe, len(numbers["src"]), len(ids), memory)

    vertex_table = _vertex_table(recipe, ids, numbers.get("id"), listed)
    src, dst = numbers["src"], numbers["dst"]
    if recipe.merges:
        src, dst, attributes = _merge(recipe, src, dst, attributes)
    weights = None
    if edges.weight:
        attributes[edges.weight] = one_chunk(attributes[edges.weight])
        weights = to_numpy(attributes[edges.weight])
        if recipe.dedupe and np.isinf(weights.max(initial=0)):
            at = weights.argmax()
            raise recipe.weights_overflow(*ids.take([src[at], dst[at]]).to_pylist())
    edge_table = pa.table({"src": pa.array(src), "dst": pa.array(dst)} | attributes)
    graph = ArrayGraph(
        vertex_table, edge_table, Arcs(src, dst, weights), recipe.directed, edges.weight, threads
    )
    return graph, len(numbers["src"])


def _raw(source: Input, column: str) -> pa.DataType:
    return source.columns[column] or pa.string()


def _check_memory(recipe: Recipe, edges: int, vertices: int, memory: int) -> None:
    per_edge = _BYTES_PER_ARC + _BYTES_PER_WEIGHT * len(recipe.edges.attributes)
    copies = 1 + (not recipe.directed) + recipe.dedupe
    if (needed := edges * per_edge * copies + vertices * _BYTES_PER_VERTEX) > memory:
        shape = f"about {edges:,} edges" + (f" and {vertices:,} vertices" if vertices else "")
        raise InputError(
            f"{recipe.edges.names[0]} has {shape}, which need about {size(needed)} of memory, and "
            f"{size(memory)} is available. Use --engine duckdb, which spills to disk."
        )


def _vertex_table(
    recipe: Recipe, ids: pa.Array, listed: Array | None, attributes: dict[str, pa.ChunkedArray]
) -> pa.Table:
    if listed is None:
        return pa.table({"id": ids})
    repeated = np.bincount(listed, minlength=len(ids)) > 1
    if repeated.any():
        raise recipe.repeated_vertex(ids[int(repeated.argmax())].as_py())
    rows = np.full(len(ids), -1)
    rows[listed] = np.arange(len(listed))
    order = pa.array(rows, mask=rows < 0)
    return pa.table({"id": ids} | {name: column.take(order) for name, column in attributes.items()})


def _merge(
    recipe: Recipe, src: Array, dst: Array, attributes: dict[str, pa.ChunkedArray]
) -> tuple[Array, Array, dict[str, pa.Array]]:
    """Make repeated edges one; or, for an adjacency list, only an entry and its mirror."""
    low, high = (src, dst) if recipe.directed else (np.minimum(src, dst), np.maximum(src, dst))
    keys = low.astype(np.int64) << 32 | high
    order = np.argsort(keys, kind="stable") if attributes or not recipe.dedupe else None
    keys = np.sort(keys) if order is None else keys[order]
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    sizes, keys = np.diff(starts, append=len(keys)), keys[starts]
    if not recipe.dedupe:
        forward = np.add.reduceat((src <= dst)[order].astype(np.int64), starts)
        keys = np.repeat(keys, np.maximum(forward, sizes - forward))
    merged = {}
    for name, column in attributes.items():
        values = one_chunk(column.take(order))
        if name == recipe.edges.weight:
            with np.errstate(over="ignore"):  # the caller names the edge
                merged[name] = pa.array(np.add.reduceat(to_numpy(values), starts))
            continue
        # Any other attribute is kept where all of the merged rows agree on it.
        first, agreed = values.take(starts), sizes == 1
        if not values.type.num_fields:
            firsts = first.take(np.repeat(np.arange(len(starts)), sizes))
            same = pc.equal(values, firsts)
            if pa.types.is_floating(values.type):  # as in SQL, NaN agrees with NaN
                same = pc.or_(same, pc.and_(pc.is_nan(values), pc.is_nan(firsts)))
            agreed |= np.logical_and.reduceat(to_numpy(pc.fill_null(same, False)), starts)
        merged[name] = first.take(pa.array(np.arange(len(starts)), mask=~agreed))
    return (keys >> 32).astype(np.int32), keys.astype(np.int32), merged
