"""The tables that a query is given: files, graph folders, text, and objects in memory."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from perron.graph import folder
from perron.graph.graph import Graph
from perron.io.options import ReadOptions
from perron.io.table.load import LoadedTable, load_lines, load_table
from perron.model.errors import InputError, warn
from perron.model.text import listed, name_among, quoted
from perron.run.job import Job

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def load_all(
    job: Job,
    tables: Mapping[str, Any],
    lines: Mapping[str, Any],
    columns: Mapping[str, Sequence[str]],
    options: ReadOptions,
) -> dict[str, LoadedTable]:
    sources = [part for name, given in tables.items() for part in _parts(job, name, given, options)]
    names = [*(name for name, *_ in sources), *lines]
    for at, name in enumerate(names):
        if not _NAME.fullmatch(name):
            raise InputError(f"{quoted(name)} cannot name a table. Use letters, digits and _.")
        if name.lower() in map(str.lower, names[:at]):
            raise InputError(f"Two tables are called {quoted(name)}. Give each its own name.")
    if strays := columns.keys() - {name for name, *_ in sources}:
        raise InputError(
            f"Columns are named for {listed(sorted(strays))}, which is no file's table."
        )
    backend, db = job.backend, job.db
    loaded = {
        name: load_table(backend, db, source, reading, names=columns.get(name), in_place=True)
        for name, source, reading in sources
    }
    for name, table in loaded.items():
        _warn_of_twins(name, db.engine.schema(table.table).names)
    return loaded | {name: load_lines(backend, db, paths, options) for name, paths in lines.items()}


def _warn_of_twins(table: str, columns: list[str]) -> None:
    for column in columns:
        spelt = column.rpartition("_")[0]
        first = next((other for other in columns if other.lower() == spelt.lower()), spelt)
        if first != spelt and name_among(spelt, columns) == column:
            warn(
                f"SQL ignores letter case, so in {table} both {quoted(first)} and {quoted(spelt)} "
                f"mean the first. The second is called {column}."
            )


def _parts(
    job: Job, name: str, given: Any, options: ReadOptions
) -> Iterator[tuple[str, Any, ReadOptions]]:
    """A graph is two tables."""
    if isinstance(given, Graph):
        yield f"{name}_vertices", given.vertices(), options
        yield f"{name}_edges", given.edges(), options
    elif isinstance(given, str | os.PathLike) and folder.read_manifest(
        job.backend.storage_of(path := os.fspath(given)), path
    ):
        yield f"{name}_vertices", f"{path}/{folder.VERTICES}", ReadOptions()
        yield f"{name}_edges", f"{path}/{folder.EDGES}", ReadOptions()
    else:
        yield name, job.backend.readable(given), options
