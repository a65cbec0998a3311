"""Read each side of a comparison, and settle which of its columns count."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.engines.sql import Scope
from perron.graph.foreign import is_from
from perron.io.backend import is_result, is_spark_frame
from perron.io.keywords import LayoutKeywords, paths_of
from perron.io.options import ReadOptions
from perron.io.table.load import Column, load_table
from perron.model.arrays import is_text, one_chunk
from perron.model.errors import InputError
from perron.model.files import StrPath, with_home
from perron.model.record import TOP_ROWS, RunRecord
from perron.model.text import listed, name_among, quoted
from perron.reports.runs import whole_record
from perron.run.job import Job

_ID_NAMES = ("id", "node", "vertex", "nodeid", "node_id", "vertex_id")
LABEL_NAMES = {"cluster", "community", "component", "group", "label", "partition"}
LABEL_NAMES |= {"componentnumber", "modularity_class", "strongcompnum"}  # Gephi's
_TYPED = (".arrow", ".feather", ".orc", ".parquet")
_HEAD_BYTES = 512


class CompareOptions(LayoutKeywords, total=False):
    skip_bad_rows: bool
    threads: int | None
    temp_dir: StrPath | None


@dataclass
class Side:
    letter: str
    name: str
    rows: pa.Table
    id: str
    record: RunRecord | None
    files: list[str] = field(default_factory=list)
    is_cut: bool = False  # its rows are only those that a record keeps
    column: str = ""
    blanks: int = 0

    @property
    def ids(self) -> pa.Array:
        return _decoded(self.rows[self.id])

    @property
    def values(self) -> pa.Array:
        return _decoded(self.rows[self.column])

    @property
    def others(self) -> list[str]:
        """Its columns besides the ids. Those before them, such as a row index, come last."""
        names = self.rows.column_names
        at = names.index(self.id)
        return [*names[at + 1 :], *names[:at]]


def read_side(
    letter: str,
    source: Any,
    record: Any,
    id: str | None,
    labels: bool | None,
    job: Job,
    layout: ReadOptions,
) -> Side:
    paths = paths_of(source)
    name, files, is_cut = (PurePath(paths[0]).name if paths else "a table"), paths, False
    own, is_untyped = None, False
    if is_result(source):
        own, rows = source.record, source.to_arrow()
        name, files = f"the result of {own['algorithm']}", source._files
    elif _is_record(source):
        own = whole_record(with_home(source) if paths else source)
        name, rows = (name if paths else "a run record"), _rows_of(own, name)
        is_cut = len(rows) == TOP_ROWS != own["graph"]["vertices"]
    else:
        rows, files = _read(_as_table(source), job, layout)
        is_untyped = bool(paths) and not files[0].endswith(_TYPED)
    if record is not None:
        own, files = whole_record(record), [*files, *paths_of(record)]
    names = rows.column_names
    if len(names) < 2:
        raise InputError(f"{letter}, {name}, has only {listed(names)}. It needs ids and values.")
    usual = next(filter(None, (name_among(known, names) for known in _ID_NAMES)), names[0])
    found = usual if id is None else _named(id, names, "--id", name)
    if is_untyped:
        rows = _with_names_as_written(rows, found, labels, source, job, layout)
    return Side(letter, name, rows, found, own, files, is_cut)


def _as_table(source: Any) -> Any:
    """NetworkX answers with a dict by id, and pandas often with a Series."""
    if is_from(source, "pandas", "Series") and source.index.nlevels == 1:
        name = "value" if source.name in (None, "id") else str(source.name)
        return source.rename(name).rename_axis("id").reset_index()
    if isinstance(source, Mapping) and all(v is None or np.isscalar(v) for v in source.values()):
        return {"id": list(source), "value": list(source.values())}
    return source.toPandas() if is_spark_frame(source) else source


def _read(
    source: Any, job: Job, layout: ReadOptions, columns: list[Column] | None = None
) -> tuple[pa.Table, list[str]]:
    with Scope(job.db.engine) as db:
        loaded = load_table(job.backend, db, source, layout, columns=columns, in_place=True)
        return db.engine.fetch(f"SELECT * FROM {loaded.table}"), loaded.names


def _with_names_as_written(
    rows: pa.Table, id: str, labels: bool | None, source: Any, job: Job, layout: ReadOptions
) -> pa.Table:
    """Ids and labels such as 1.10 or 2020-1-5 were taken for quantities."""
    places = [
        at
        for at, each in enumerate(rows.schema)
        if each.name == id or (each.name.casefold() in LABEL_NAMES if labels is None else labels)
        if not (pa.types.is_integer(each.type) or is_text(each.type) or each.type.num_fields)
    ]
    if not places:
        return rows
    columns = [Column(f"c{at}", given=at + 1) for at in places]
    for at, text in zip(places, _read(source, job, layout, columns)[0].columns, strict=True):
        if rows.column_names[at] != id:
            text = pc.if_else(pc.is_null(rows[at], nan_is_null=True), None, text)
        if not pc.all(pc.ends_with(text, ".0")).as_py():  # as pandas writes integers with a gap
            rows = rows.set_column(at, rows.column_names[at], text)
    return rows


def _is_record(source: Any) -> bool:
    """A result in JSON is an array, or lines that have no such keys."""
    if isinstance(source, dict):
        return {"version", "algorithm", "phases"} <= source.keys()
    if isinstance(source, str | os.PathLike) and (path := Path(with_home(source))).is_file():
        with suppress(OSError), path.open("rb") as file:  # the table's reader has the message
            head = file.read(_HEAD_BYTES).lstrip()
            return head[:1] == b"{" and b'"version"' in head and b'"algorithm"' in head
    return False


def _rows_of(record: RunRecord, name: str) -> pa.Table:
    with suppress(pa.ArrowException, OverflowError):
        if record["top"]:
            return pa.Table.from_pylist(record["top"])
    raise InputError(f"The record {name} has no rows to compare. Give the result's file.")


def _named(given: str, names: list[str], option: str, place: str) -> str:
    if (name := name_among(given, names)) is not None:
        return name
    if given.isdecimal() and 1 <= int(given) <= len(names):
        return names[int(given) - 1]
    raise InputError(
        f"{option} {quoted(given)} is not a column of {place}, which has {listed(names)}."
    )


def take_columns(sides: list[Side], given: list[str | None]) -> None:
    """Settle what is compared, and leave out the rows that lack it."""
    names = given if given[0] is not None else _usual_columns(sides)
    for side, name in zip(sides, names, strict=True):
        side.column = _named(str(name), side.rows.column_names, "--column", side.name)
        if side.column == side.id or side.values.type.num_fields or side.ids.type.num_fields:
            raise InputError(
                f"{quoted(side.column)} of {side.name} cannot be compared by {quoted(side.id)}. "
                "Name a plain value with --column, and the ids with --id."
            )
        if side.ids.null_count:
            raise InputError(f"{side.name} has a row with no id. Correct it, or give --id.")
        blank = pc.is_null(side.values, nan_is_null=True)
        if blanks := pc.sum(blank).as_py():
            side.rows, side.blanks = side.rows.filter(pc.invert(blank)), blanks


def _usual_columns(sides: list[Side]) -> list[str | None]:
    a, b = (side.others for side in sides)
    for first in (a[0], b[0]):
        first = "degree" if first == "in_degree" and "degree" in a else first  # as `degrees` orders
        if name_among(first, a) and name_among(first, b):
            return [first, first]
    if len(a) == len(b) == 1:
        return [a[0], b[0]]
    raise InputError(
        f"{sides[0].name} has {listed(a)}, and {sides[1].name} has {listed(b)}. "
        "Say which to compare with --column, naming one for each if they differ."
    )


def _decoded(column: pa.ChunkedArray) -> pa.Array:
    values = one_chunk(column)
    return values.dictionary_decode() if pa.types.is_dictionary(values.type) else values
