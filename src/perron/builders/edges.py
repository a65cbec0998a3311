"""Store a graph as a graph folder, and as adjacency lists if asked."""

import csv
import itertools
import os
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from perron.graph import folder
from perron.graph.graph import Graph, data_of
from perron.graph.tables import NUMBER
from perron.model.errors import InputError
from perron.model.files import StrPath, replacing
from perron.model.record import RunRecord
from perron.model.text import quoted
from perron.run.records import new_record
from perron.run.writers import tuples


def build_edges(graph: Graph, output: StrPath, *, adjacency: StrPath | None = None) -> RunRecord:
    """Write a graph folder, which `read` and every command open, whole or not at all.

    `adjacency` names a file that also gets one line for each vertex: its id and its neighbours',
    separated by tabs. Returns the record of the build, which is also in the folder's graph.json.
    """
    data, backend, target = data_of(graph), graph._backend, os.fspath(output)
    for path in filter(None, (target, adjacency)):
        backend.storage.check_target(path, graph._files)
    if adjacency and Path(adjacency).resolve().is_relative_to(Path(target).resolve()):
        raise InputError(f"--adjacency {adjacency} is inside the graph folder. Put it elsewhere.")
    folder.check_replaceable(backend.storage, target)
    record = new_record(graph, "build edges", {"weight": data.weight})
    record["summary"] = [f"Stored {graph._describe()}."]
    with ExitStack() as drafts:
        draft = drafts.enter_context(backend.storage.replacing(target))
        with backend.meter.measure("write") as reading:
            folder.write_tables(data, backend, draft)
            record["graph"]["degree_distribution"] = data.degree_distribution()
            if adjacency:
                _write_adjacency(graph, drafts.enter_context(replacing(adjacency)))
        record["phases"].append(reading.phase("write"))
        folder.write_manifest(data, backend.storage, draft, record)
    return record


def _write_adjacency(graph: Graph, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        # Quoted text keeps its spaces, and cannot be taken for a comment.
        writer = csv.writer(file, delimiter="\t", lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
        plain = csv.writer(file, delimiter="\t", lineterminator="\n")
        for vertex, pairs in itertools.groupby(_arcs_in_order(graph), key=lambda pair: pair[0]):
            line = [vertex, *(neighbour for _, neighbour in pairs if neighbour is not None)]
            texts = [] if isinstance(vertex, int) else list(map(str, line))
            if broken := [text for text in texts if "\n" in text or "\r" in text]:
                raise InputError(
                    f"The id {quoted(broken[0])} holds a line break, which an adjacency list "
                    "cannot. Leave out --adjacency."
                )
            (plain if all(map(str.isalnum, texts)) else writer).writerow(texts or line)


def _arcs_in_order(graph: Graph) -> Iterator[tuple[Any, ...]]:
    """Each arc's two ids, and each sink's id with None."""
    data = graph._as_tables()
    vertices = data.vertex_table
    for batch in data.db.engine.stream(f"""
        SELECT s.id AS src, d.id AS dst
        FROM {vertices} s LEFT JOIN {data.arcs} a ON a.src = s.{NUMBER}
        LEFT JOIN {vertices} d ON a.dst = d.{NUMBER} ORDER BY s.{NUMBER}, a.dst
    """):
        yield from tuples(batch)
