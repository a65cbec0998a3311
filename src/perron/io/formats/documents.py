"""GraphML and GML, which NetworkX parses: one document holds the vertices and the edges."""

import io
import re
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from perron.io.columns import free_name
from perron.io.options import VERTEX_COLUMNS, InputFormat, ReadOptions, Wanted
from perron.io.sources import LocalFile
from perron.io.text.values import as_integers
from perron.io.typed import TypedInput, table_part
from perron.model.errors import InputError, import_extra

# NetworkX takes a document's structure on trust, and so meets a bad one as any of these.
_MALFORMED = (SyntaxError, ValueError, KeyError, TypeError, AttributeError)


def read_document(
    file: LocalFile, kind: InputFormat, wanted: Wanted, options: ReadOptions
) -> tuple[TypedInput, TypedInput]:
    """The edges and the vertices."""
    networkx = import_extra("networkx", "networkx", f"Reading {kind}")
    # An XML document names its own encoding.
    with file.open(None if kind == "graphml" else options.transcoded_from) as opened:
        data = opened[0].read()
    try:
        if kind == "graphml":
            # NetworkX would merge edges that share an id, unless each has a key of its own.
            graph = networkx.read_graphml(
                io.BytesIO(data), edge_key_type=lambda _: object(), force_multigraph=True
            )
        else:
            # NetworkX refuses a repeated edge unless the file declares that it has some.
            text = re.sub(r"(?m)^\s*multigraph\s+\d", "", data.decode("utf-8-sig"))
            text = re.sub(r"\bgraph\s*\[", "graph [ multigraph 1 ", text, count=1)
            graph = networkx.parse_gml(text, label=None)
    except UnicodeDecodeError as error:
        raise InputError(f"{file.name} is not UTF-8 text. Give its --encoding.") from error
    except (networkx.NetworkXError, *_MALFORMED) as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"{file.name} is not valid {kind}: {cause}. Export it again.") from error

    ids = _column(list(graph))
    if kind == "graphml" and (numbers := as_integers(ids)) is not None:
        ids = numbers
    edge_table, vertex_table = tables_of(graph, ids, graph.graph.get("edge_default", {}))
    edge_input = TypedInput([table_part(edge_table, file.name)], wanted, options)
    edge_input.directed = graph.is_directed()
    return edge_input, TypedInput([table_part(vertex_table, file.name)], VERTEX_COLUMNS, options)


def tables_of(graph: Any, ids: pa.Array, defaults: dict[str, Any]) -> tuple[pa.Table, pa.Table]:
    """A NetworkX graph's edges and vertices, given its nodes' ids and its edges' defaults."""
    place = {node: at for at, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    ends = {
        name: ids.take(pa.array([place[edge[side]] for edge in edges], pa.int64()))
        for side, name in enumerate(("src", "dst"))
    }
    return (
        _table(ends, (data for *_, data in edges), defaults),
        _table({"id": ids}, graph.nodes.values(), graph.graph.get("node_default", {})),
    )


def _table(
    ids: dict[str, pa.Array], records: Iterable[dict[str, Any]], defaults: dict[str, Any]
) -> pa.Table:
    rows = [defaults | record for record in records]
    columns = dict(ids)
    reserved = {*ids, "source", "target", "from", "to", "destination"}
    for key in dict.fromkeys(key for row in rows for key in row):
        name = free_name(str(key), reserved | set(columns))
        columns[name] = _column([row.get(key) for row in rows])
    return pa.table(columns)


def _column(values: list[Any]) -> pa.Array:
    try:
        column = pa.array(values, None if values else pa.string())
        if not _has_empty_struct(column.type):
            return column
    except (pa.ArrowException, OverflowError):
        pass
    return pa.array([None if value is None else str(value) for value in values])


def _has_empty_struct(kind: pa.DataType) -> bool:
    """Arrow's type for `{}`, which no engine can store."""
    inner = (kind.field(at).type for at in range(kind.num_fields))
    return kind == pa.struct([]) or any(map(_has_empty_struct, inner))
