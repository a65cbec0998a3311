"""Other libraries' graphs and Python's own containers, as the tables that a Graph is made from.

They are known by their classes' names, so that none of those libraries is imported.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import Any

import numpy as np
import pyarrow as pa

from perron.io.backend import is_result
from perron.io.formats.documents import column, free_names, tables_of
from perron.model.arrays import Array
from perron.model.errors import InputError, warn
from perron.model.text import listed, quoted

Options = dict[str, Any]
_SAMPLE = 1000


def is_from(given: Any, package: str, name: str = "") -> bool:
    """Whether its class, or one that this inherits from, is of a package."""
    return any(
        f"{kind.__module__}.".startswith(f"{package}.") and name in ("", kind.__name__)
        for kind in type(given).__mro__
    )


def as_tables(edges: Any, vertices: Any, options: Options) -> tuple[Any, Any]:
    """The edges and the vertices. What a graph says of its direction goes into `options`."""
    if is_from(edges, "scipy.sparse"):
        unpack = _of_sparse
    elif is_from(edges, "networkx", "Graph"):
        unpack = _of_networkx
    elif is_from(edges, "igraph", "Graph"):
        unpack = _of_igraph
    else:
        if is_result(edges):
            edges = _of_result(edges, options)
        return edge_table(edges), None if vertices is None else vertex_table(vertices)
    if vertices is not None:
        raise InputError(
            "That graph has vertices of its own. To give them attributes, use with_attributes."
        )
    return unpack(edges, options)


def edge_table(given: Any) -> Any:
    """A table as it is; else rows of (src, dst), then a weight or a dict of attributes."""
    if isinstance(given, np.ndarray) and given.dtype.kind in "iufb":
        return _of_numbers(np.asarray(given))
    if isinstance(given, Mapping):
        _check_columns(given)
    if (rows := _rows_of(given)) is None:
        return _collected(given)
    if rows and all(isinstance(row, Mapping) for row in rows):
        return _with_records({}, rows)
    width = len(rows[0]) if rows and _is_row(rows[0]) else 2
    for row in rows:
        if not _is_row(row) or len(row) != width or width not in (2, 3):
            raise InputError(
                f"The edge {quoted(row)} does not fit. Give every edge as (src, dst), or every one "
                "with a weight or a dict after those; perron.read takes files."
            )
    ids = _ids([end for row in rows for end in row[:2]], "Give all as text, or all as integers.")
    ends = {"src": ids[0::2], "dst": ids[1::2]}
    if rows and hasattr(rows[0], "_fields"):
        return dict(zip(rows[0]._fields, [*ends.values(), [r[-1] for r in rows]], strict=False))
    thirds = [row[2] for row in rows] if width == 3 else []
    return _with_records(ends, [x if isinstance(x, Mapping) else {"weight": x} for x in thirds])


def vertex_table(given: Any) -> Any:
    """A table as it is; else ids, or a dict for each vertex."""
    if (rows := _rows_of(given)) is None:
        return _collected(given)
    if rows and all(isinstance(row, Mapping) for row in rows):
        return _with_records({}, rows)
    return {"id": _ids(rows, "Give all as text, or all as integers.")}


def _check_columns(given: Mapping[Any, Any]) -> None:
    """A dict holds columns. Arrow would take each vertex's neighbours for one, without a word."""
    remedy = "For each vertex's neighbours, give [(u, v) for u in edges for v in edges[u]]."
    is_nested = all(isinstance(values, Mapping | set | frozenset) for values in given.values())
    for name, values in given.items():
        if is_nested or not isinstance(name, str | bytes):
            raise InputError(
                "A dict of edges holds a list for each column's name, and this one has a "
                f"{type(values).__name__} for the {type(name).__name__} {quoted(name)}. {remedy}"
            )
    if given.keys() >= {"src", "dst"}:
        return
    lists = [values[:_SAMPLE] for values in given.values() if isinstance(values, list | tuple)]
    if ids := [v for values in lists[:2] for v in values if isinstance(v, str) and v in given]:
        warn(f"The dict was read as columns, though the name {quoted(ids[0])} is a value. {remedy}")


def _rows_of(given: Any) -> list[Any] | None:
    if isinstance(given, np.ndarray):
        return None if given.dtype.names else list(given.tolist())
    is_view = is_from(given, "networkx.classes.reportviews")
    is_rows = is_view or isinstance(given, list | tuple | range | Set) or hasattr(given, "__next__")
    return list(given) if is_rows and not hasattr(given, "__arrow_c_stream__") else None


def _is_row(row: Any) -> bool:
    return isinstance(row, list | tuple | np.ndarray)


def _collected(table: Any) -> Any:
    if isinstance(table, np.ndarray):
        return {name: table[name] for name in table.dtype.names or ()}
    return table.collect() if is_from(table, "polars", "LazyFrame") else table


def _with_records(ids: dict[str, pa.Array], records: Sequence[Mapping[Any, Any]]) -> pa.Table:
    keys = dict.fromkeys(key for record in records for key in record)
    return _with_columns(ids, {key: [record.get(key) for record in records] for key in keys})


def _with_columns(ids: dict[str, pa.Array], columns: Mapping[Any, list[Any]]) -> pa.Table:
    names = free_names(map(str, columns), list(ids))
    return pa.table(ids | dict(zip(names, map(column, columns.values()), strict=True)))


def _ids(nodes: Iterable[Any], remedy: str) -> pa.Array:
    nodes = list(nodes)
    try:
        ids = pa.array(nodes, None if nodes else pa.int64())
        if not ids.type.num_fields and ids.to_pylist() == nodes:
            return ids
    except (pa.ArrowException, OverflowError, UnicodeError):
        pass
    kinds = listed(sorted({type(node).__name__ for node in nodes}))
    raise InputError(f"The nodes ({kinds}) do not fit one column of ids. {remedy}")


def _of_numbers(rows: Array) -> dict[str, Array]:
    matrix = "For an adjacency matrix, give scipy.sparse.csr_array(matrix)."
    if rows.ndim != 2 or rows.shape[1] not in (2, 3) or rows.dtype == bool:
        raise InputError(
            f"An array of shape {rows.shape} and type {rows.dtype} is not a row of (src, dst) or "
            f"(src, dst, weight) for each edge. Transpose two long rows. {matrix}"
        )
    if len(rows) == rows.shape[1] and not rows.diagonal().any():
        warn(f"The square array was read as {len(rows)} edges, one in each row. {matrix}")
    ends = rows[:, :2]
    if ends.dtype.kind == "f" and (np.abs(ends) <= 2**53).all() and not (ends % 1).any():
        ends = ends.astype(np.int64)  # only the weights made them floats
    return dict(zip(("src", "dst", "weight"), [*ends.T, *rows.T[2:]], strict=False))


def _of_sparse(matrix: Any, /, options: Options) -> tuple[Any, Any]:
    """Each stored entry is an edge from its row to its column."""
    is_two_sided, shape = options.get("bipartite"), matrix.shape
    if len(shape) != 2 or not (is_two_sided or shape[0] == shape[1]):
        raise InputError(
            f"A matrix of shape {shape} is not square. "
            "If its rows and columns are two kinds of thing, give --bipartite."
        )
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()
    src, dst = entries.row.astype(np.int64), entries.col.astype(np.int64)
    values = entries.data.astype(float) if entries.dtype == bool else entries.data
    if is_two_sided:
        sides = zip(("row", "column"), shape, strict=True)
        ids = pa.array([f"{side}:{at}" for side, n in sides for at in range(n)], pa.string())
        return {"row": src, "column": dst, "weight": values}, {"id": ids}
    is_mirrored = options.get("directed") is False and not (entries != entries.T).nnz
    kept = src <= dst if is_mirrored else slice(None)
    return {"src": src[kept], "dst": dst[kept], "weight": values[kept]}, {"id": np.arange(shape[0])}


def _of_networkx(graph: Any, /, options: Options) -> tuple[Any, Any]:
    _take_direction(graph, options)
    defaults, weight = dict(graph.graph.get("edge_default", {})), options.get("weight")
    # A name that no edge has is more likely a slip, which Graph then reports.
    if isinstance(weight, str) and any(weight in data for *_, data in graph.edges(data=True)):
        defaults.setdefault(weight, 1)
    remedy = (
        "Rename them with nx.relabel_nodes(graph, str), "
        "or call NetworkX with backend='perron', which takes any."
    )
    edges, vertices = tables_of(graph, _ids(graph, remedy), defaults)
    if isinstance(weight, str) and not len(edges):
        edges = edges.append_column(weight, pa.array([], pa.float64()))
    return edges, vertices


def _of_igraph(graph: Any, /, options: Options) -> tuple[Any, Any]:
    """The ids are the vertices' names, or else their numbers."""
    _take_direction(graph, options)
    of_vertices = {name: graph.vs[name] for name in graph.vertex_attributes()}
    ids = _ids(of_vertices.pop("name", range(graph.vcount())), "Make every name a str.")
    pairs = np.array(graph.get_edgelist(), np.int64).reshape(-1, 2)
    ends = {"src": ids.take(pairs[:, 0]), "dst": ids.take(pairs[:, 1])}
    of_edges = {name: graph.es[name] for name in graph.edge_attributes()}
    return _with_columns(ends, of_edges), _with_columns({"id": ids}, of_vertices)


def _take_direction(graph: Any, options: Options) -> None:
    if options.get("directed") is None:
        options["directed"] = graph.is_directed()
    elif options["directed"] and not graph.is_directed():
        raise InputError("An undirected graph's edges have no direction. Give graph.to_directed().")


def _of_result(result: Any, options: Options) -> Any:
    """Its first two columns may be an id and a score, so they are not taken for want of others."""
    names = result._column_names()
    if options.get("src") is None and not {"src", "dst"} <= set(names):
        raise InputError(
            f"The result of {result.record['algorithm']} has no 'src' and 'dst', but "
            f"{listed(names)}. Name the ends of the edges with --src and --dst."
        )
    stays = result.record["engine"] == "spark" == (options.get("engine") or "spark")
    return result.to_spark() if stays else result.to_arrow()
