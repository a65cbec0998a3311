"""The graph folder: vertices.parquet, edges.parquet and graph.json."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from perron.engines.storage import Storage
from perron.graph.backend import Backend
from perron.graph.base import GraphData
from perron.graph.tables import NUMBER, TableGraph
from perron.model.errors import InputError
from perron.model.files import StrPath, is_url
from perron.model.record import RunRecord, parse_versioned

if TYPE_CHECKING:
    from perron.graph.arrays import ArrayGraph

FOLDER_VERSION = 1
MANIFEST, VERTICES, EDGES = "graph.json", "vertices.parquet", "edges.parquet"
_ROW_GROUP = 1 << 20


def read_manifest(storage: Storage, folder: str) -> dict[str, Any] | None:
    """The content of graph.json, if this is a graph folder."""
    if is_url(folder) and not storage.reaches_urls:
        return None
    names = storage.names(folder) or []
    if MANIFEST not in names and not {VERTICES, EDGES} <= set(names):
        return None
    if missing := {MANIFEST, VERTICES, EDGES} - set(names):
        raise InputError(
            f"{folder} is not a whole graph folder: it lacks {min(missing)}. Build it again, or "
            f"give {EDGES} as INPUT and {VERTICES} as --vertices."
        )
    path = f"{folder}/{MANIFEST}"
    required = ("directed", "vertices", "edges")
    text = storage.read(path) or b""
    manifest = parse_versioned(text, path, "graph folder", FOLDER_VERSION, required)
    if not isinstance(manifest["directed"], bool):
        raise InputError(f"In {path}, 'directed' is neither true nor false. Correct it.")
    return manifest


def check_replaceable(storage: Storage, folder: str) -> None:
    """Only an earlier graph folder, with nothing else in it, may be written over."""
    others = {name for name in storage.names(folder) or [] if not name.endswith(".crc")}
    if others and others != {MANIFEST, VERTICES, EDGES}:
        raise InputError(f"{folder} holds files that are not a graph's. Choose a new folder.")


def write_tables(graph: GraphData, backend: Backend, folder: StrPath) -> None:
    backend.storage.make_folder(str(folder))
    if isinstance(graph, TableGraph):
        engine = graph.db.engine
        engine.write_parquet(vertices_sql(graph), f"{folder}/{VERTICES}")
        engine.write_parquet(edges_sql(graph), f"{folder}/{EDGES}")
        return
    from perron.engines.parquet import write_batches
    from perron.graph.arrays import ArrayGraph

    assert isinstance(graph, ArrayGraph)
    write_batches(graph.vertex_table.to_reader(), f"{folder}/{VERTICES}")
    schema = next(edge_parts(graph)).schema
    batches = (batch for part in edge_parts(graph) for batch in part.combine_chunks().to_batches())
    write_batches(pa.RecordBatchReader.from_batches(schema, batches), f"{folder}/{EDGES}")


def write_manifest(graph: GraphData, storage: Storage, folder: StrPath, build: RunRecord) -> None:
    manifest = {
        "version": FOLDER_VERSION,
        "directed": graph.directed,
        "vertices": graph.vertex_count,
        "edges": graph.edge_count,
        "build": build,
    }
    storage.write(f"{folder}/{MANIFEST}", json.dumps(manifest, indent=1, default=str).encode())


def vertices_sql(graph: TableGraph) -> str:
    columns = map(graph.db.dialect.quote, ["id", *graph.vertex_attributes])
    return f"SELECT {', '.join(columns)} FROM {graph.vertex_table}"


def edges_sql(graph: TableGraph) -> str:
    """The edges with their real ids."""
    vertices, quote = graph.vertex_table, graph.db.dialect.quote
    attributes = "".join(f", e.{quote(name)}" for name in graph.attributes(graph.edge_table))
    return f"""
        SELECT {graph.db.engine.small(s=vertices, d=vertices)} s.id AS src, d.id AS dst{attributes}
        FROM {graph.edge_table} e
        JOIN {vertices} s ON e.src = s.{NUMBER} JOIN {vertices} d ON e.dst = d.{NUMBER}
    """


def edge_parts(graph: "ArrayGraph") -> Iterator[pa.Table]:
    for start in range(0, max(graph.edge_count, 1), _ROW_GROUP):
        part = graph.edge_table.slice(start, _ROW_GROUP)
        for at, end in enumerate(("src", "dst")):
            part = part.set_column(at, end, graph.ids.take(part[end]))
        yield part
