"""How each engine takes in a general table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from typing import Any, cast

import pyarrow as pa

from perron.engines import machine
from perron.engines.dialect import SPARK
from perron.engines.sql import Scope, Table
from perron.io.backend import Backend, is_spark_frame
from perron.io.batch import staged_rows, staged_schema
from perron.io.formats import parquet
from perron.io.options import ReadOptions
from perron.io.request import Request
from perron.io.sources import LocalFile
from perron.io.table.inputs import TableInput, TypedTable
from perron.io.text.times import STAMP
from perron.io.typed import table_part
from perron.model.errors import InputError

Summary = Callable[[Table], str]

LEAST_HELD_BYTES = 16 << 20  # below this a copy costs nothing, and gives the planner statistics
_HELD_SHARE = 8  # what is held cannot spill, and DuckDB allows itself 80% of the memory
_DATABASE_FILE = "SELECT path FROM duckdb_databases() WHERE database_name = CURRENT_DATABASE()"


class Stager:
    """DuckDB's way: batches stream from the reader's threads into one query."""

    def __init__(self, backend: Backend, db: Scope) -> None:
        self.backend, self.db = backend, db
        self.engine: Any = db.engine

    def keep(self, sql: str) -> Table:
        """Store rows in their order."""
        with self.engine.keeping_order():
            return self.db.store(sql)

    def view(self, source: Any) -> Table:
        """Parquet files or a data frame, with their own types."""
        if not isinstance(source, list):
            return self.load_frame(source)
        for file in source:
            parquet.part(file, ReadOptions())  # which names a damaged file
        view = self.db.own(self.engine.view_parquet([file.path for file in source]))
        return self.keep(f"SELECT * FROM {view}") if any(file.is_copy for file in source) else view

    def load_frame(self, frame: Any) -> Table:
        part = table_part(_local(frame), "the table")
        rows = pa.Table.from_batches(part.read(list(range(len(part.schema)))), part.schema)
        names = list(Request().pick(rows.column_names, "the table"))
        return self.load(rows.rename_columns(names))

    def load(self, rows: pa.Table) -> Table:
        with self.engine.keeping_order():
            return self.db.load(rows)

    def open_typed(self, source: Any, request: Request, options: ReadOptions) -> TableInput:
        files = cast(list[LocalFile], _local(source))
        return TypedTable([parquet.part(file, options) for file in files], request, options)

    def stage(self, source: TableInput, summarise: Summary | None) -> Table:
        return self._store(source, self.batches(source), summarise)

    def hold(self, source: TableInput) -> Table:
        """Like `stage`, but a large table that memory has ample room for is queried as parsed.

        Copying it into DuckDB would take as long again as parsing it.
        """
        if self.db.value(_DATABASE_FILE):  # which can hold no view of this process's memory
            return self.stage(source, None)
        room = machine.free_memory() // _HELD_SHARE
        batches, held, size = self.batches(source), [], 0
        for batch in batches:
            held.append(batch)
            if (size := size + batch.get_total_buffer_size()) > room:
                break
        if not LEAST_HELD_BYTES <= size <= room:
            return self._store(source, chain(held, batches), None)
        rows = pa.Table.from_batches(held)
        for at, reading in enumerate(source.readings.values()):
            if reading.kind == "timestamp":  # once, not in every query
                rows = rows.set_column(at, rows.column_names[at], rows[at].cast(STAMP))
        staged = self.db.own(self.engine.view_arrow(rows))
        table = self.db.view(self.select(source, rows.column_names, staged))
        table.rows = len(rows)
        return table

    def _store(
        self, source: TableInput, batches: Iterator[pa.RecordBatch], summarise: Summary | None
    ) -> Table:
        schema = staged_schema(source.columns, ())

        def query(staged: Table) -> str:
            typed = self.select(source, schema.names, staged)
            if summarise is None:
                return typed
            return f"WITH {(rows := Table())} AS ({typed}) SELECT * FROM ({summarise(rows)})"

        with nullcontext() if summarise else self.engine.keeping_order():
            return self.db.own(self.engine.store_stream(schema, batches, query))

    def batches(self, source: TableInput) -> Iterator[pa.RecordBatch]:
        for batch in source.batches(self.backend.threads):
            yield from staged_rows(batch, source.columns, ())

    def select(self, source: TableInput, cells: Sequence[str], staged: Table) -> str:
        """Give staged cells their names and final types."""
        dialect = self.db.dialect
        stamp = "TIMESTAMP_NTZ" if dialect is SPARK else "TIMESTAMP"
        values = (
            f"{f'CAST({cell} AS {stamp})' if reading.kind == 'timestamp' else cell} "
            f"AS {dialect.quote(name)}"
            for cell, (name, reading) in zip(cells, source.readings.items(), strict=True)
        )
        return f"SELECT {', '.join(values)} FROM {staged}"


def _local(source: Any) -> Any:
    if is_spark_frame(source):
        raise InputError("The table is a Spark DataFrame. Give engine='spark'.")
    return source


def stager_for(backend: Backend, db: Scope) -> Stager:
    if db.dialect is not SPARK:
        return Stager(backend, db)
    from perron.io.table.spark import SparkStager

    return SparkStager(backend, db)
