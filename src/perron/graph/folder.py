"""The graph folder: vertices.parquet, edges.parquet and graph.json."""

import json
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from perron.engines.storage import Storage
from perron.graph.base import GraphData
from perron.io.backend import Backend
from perron.io.inputs import Input
from perron.io.options import VERTEX_COLUMNS, ReadOptions, Wanted
from perron.model.errors import InputError
from perron.model.files import StrPath, is_url
from perron.model.record import RunRecord, parse_versioned
from perron.model.text import counted

FOLDER_VERSION = 1
MANIFEST, VERTICES, EDGES = "graph.json", "vertices.parquet", "edges.parquet"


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
            f"give {EDGES} as INPUT and {VERTICES} as --vertices, with --undirected if the "
            "graph is."
        )
    path = f"{folder}/{MANIFEST}"
    required = ("directed", "vertices", "edges")
    text = storage.read(path) or b""
    manifest = parse_versioned(text, path, "graph folder", FOLDER_VERSION, required)
    if not isinstance(manifest["directed"], bool):
        raise InputError(f"In {path}, 'directed' is neither true nor false. Correct it.")
    return manifest


def open_tables(
    backend: Backend,
    folder: str,
    manifest: dict[str, Any],
    wanted: Wanted,
    options: ReadOptions,
    scratch: ExitStack,
) -> tuple[Input, Input]:
    """The edges and the vertices."""
    stored = ReadOptions("parquet", skip_bad_rows=options.skip_bad_rows)

    def open_table(name: str, columns: Wanted, count: int) -> Input:
        table, _ = backend.open_files([f"{folder}/{name}"], columns, stored, scratch)
        if (rows := table.expected_rows()) != count:
            raise InputError(
                f"{table.names[0]} has {counted(rows, 'row')}, but {MANIFEST} says {count}. "
                "Copy or build the folder again."
            )
        return table

    # The stored names win over an attribute that is called 'source' or 'to'.
    ends = tuple(replace(role, given=role.given or role.name) for role in wanted.ids)
    edges = open_table(EDGES, replace(wanted, ids=ends), manifest["edges"])
    edges.directed = manifest["directed"]
    match manifest:
        case {"build": {"findings": {"show": list(names)}}}:
            edges.labels = names
    return edges, open_table(VERTICES, VERTEX_COLUMNS, manifest["vertices"])


def check_replaceable(storage: Storage, folder: str) -> None:
    """Only an earlier graph folder, with nothing else in it, may be written over."""
    others = {name for name in storage.names(folder) or [] if not name.endswith(".crc")}
    if others and others != {MANIFEST, VERTICES, EDGES}:
        raise InputError(f"{folder} holds files that are not a graph's. Choose a new folder.")


def write_tables(graph: GraphData, backend: Backend, folder: StrPath) -> None:
    backend.storage.make_folder(str(folder))
    graph.write_parquet(f"{folder}/{VERTICES}", f"{folder}/{EDGES}")


def write_manifest(graph: GraphData, storage: Storage, folder: StrPath, build: RunRecord) -> None:
    manifest = {
        "version": FOLDER_VERSION,
        "directed": graph.directed,
        "vertices": graph.vertex_count,
        "edges": graph.edge_count,
        "build": build,
    }
    storage.write(f"{folder}/{MANIFEST}", json.dumps(manifest, indent=1, default=str).encode())
