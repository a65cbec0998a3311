"""DuckDB on a temporary database file, which spills to disk under its memory limit."""

import glob
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from perron.engines.dialect import DUCKDB
from perron.engines.duckdb_database import Database
from perron.engines.native.threads import Threads
from perron.engines.sql import SqlEngine, Table
from perron.model.errors import PerronError
from perron.model.files import StrPath
from perron.model.scratch import check_room

_MEMORY_PER_THREAD = 125_000_000  # DuckDB's own guideline; with less, its operators cannot spill
_BATCH_ROWS = 1 << 17
_DEFAULT_ARRAY_BITS, _MOST_ARRAY_BITS = 12, 21


class DuckEngine(SqlEngine):
    dialect = DUCKDB

    def __init__(
        self,
        threads: int,
        memory_limit: int | None,
        temp_dir: StrPath | None,
        in_memory: bool = False,
    ) -> None:
        """`in_memory` saves compressing tables. It still spills, but more slowly."""
        self.threads, self.memory_limit, self.temp_dir = Threads(threads), memory_limit, temp_dir
        settings: dict[str, Any] = {
            "threads": threads,
            "preserve_insertion_order": False,
            "autoinstall_known_extensions": False,
            "python_enable_replacements": False,
        }
        if memory_limit:
            settings["memory_limit"] = f"{memory_limit}B"
            settings["threads"] = max(1, min(threads, memory_limit // _MEMORY_PER_THREAD))
        self._database = Database(settings, temp_dir, in_memory)
        self._given = threads, memory_limit, temp_dir, in_memory
        self._views: set[str] = set()

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return DuckEngine, self._given

    @contextmanager
    def connection(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection of its own for each query: tables may be freed while another streams."""
        try:
            with self._database.cursor() as cursor:
                cursor.execute("SET enable_progress_bar = false")
                yield cursor
        except (duckdb.Error, RuntimeError) as error:
            if isinstance(error, duckdb.OutOfMemoryException):
                raise PerronError(
                    f"DuckDB ran out of room ({str(error).splitlines()[0]}). "
                    "Raise --memory-limit, or give a --temp-dir with more space."
                ) from error
            if isinstance(error, duckdb.OperationalError | duckdb.FatalException):
                check_room(error, self.temp_dir)
            if isinstance(error, duckdb.IOException):
                raise OSError(str(error)) from error
            if (
                isinstance(error, duckdb.InterruptException | RuntimeError)
                and "interrupted" in str(error).lower()
            ):
                raise KeyboardInterrupt from error
            raise

    def store(self, sql: str) -> Table:
        with self.connection() as cursor:
            return _create(cursor, sql)

    def view(self, sql: str) -> Table:
        table = Table()
        with self.connection() as cursor:
            cursor.execute(f"CREATE VIEW {table} AS {sql}")
        self._views.add(table.name)
        return table

    def place(self, sql: str, by: Sequence[str]) -> Table:
        return self.store(sql)

    def number(self, sql: str, key: str, name: str) -> Table:
        return self.store(
            f"SELECT ROW_NUMBER() OVER (ORDER BY {key}) - 1 AS {name}, * FROM ({sql})"
        )

    def load(self, rows: pa.Table, table: Table | None = None) -> Table:
        with self.connection() as cursor:
            cursor.register("given", rows)
            return _create(cursor, "SELECT * FROM given", table)

    def append(self, table: Table, rows: pa.Table) -> None:
        with self.connection() as cursor:
            cursor.register("given", rows)
            cursor.execute(f"INSERT INTO {table} SELECT * FROM given")
        table.rows += len(rows)

    def store_stream(
        self, schema: pa.Schema, batches: Iterator[pa.RecordBatch], query: Callable[[Table], str]
    ) -> Table:
        """Store the result of a query that reads the batches once, as they come."""
        failures: list[BaseException] = []

        def guarded() -> Iterator[pa.RecordBatch]:
            try:
                yield from batches
            except Exception as error:  # DuckDB would pass on only its text
                failures.append(error)
                raise

        stream = Table()
        with self.connection() as cursor:
            # As a bare C stream, it is not read ahead without limit by PyArrow's scanner.
            reader = pa.RecordBatchReader.from_batches(schema, guarded())
            cursor.register(stream.name, reader.__arrow_c_stream__())
            try:
                return _create(cursor, query(stream))
            except duckdb.Error:
                if failures:
                    raise failures[0] from None
                raise

    @contextmanager
    def keeping_order(self) -> Iterator[None]:
        """Meanwhile, rows are stored and read in the order they came, which takes more memory."""
        with self.connection() as cursor:
            before = cursor.sql("SELECT CURRENT_SETTING('preserve_insertion_order')").fetchall()
            cursor.execute("SET preserve_insertion_order = true")
            try:
                yield
            finally:
                cursor.execute(f"SET preserve_insertion_order = {before[0][0]}")

    def group_in_arrays(self, keys: int, rows: int) -> None:
        """Group by integers below `keys` in a plain array, not a hash table, where that pays.

        Each thread fills an array that cannot spill, so together they must be no longer than the
        `rows` that are grouped.
        """
        bits = (keys + 1).bit_length()
        with self.connection() as cursor:
            threads = cursor.sql("SELECT CURRENT_SETTING('threads')").fetchall()[0][0]
            if _DEFAULT_ARRAY_BITS < bits <= _MOST_ARRAY_BITS and threads << bits <= rows:
                cursor.execute(f"SET GLOBAL perfect_ht_threshold = {bits}")

    def view_arrow(self, rows: pa.Table) -> Table:
        """Query rows where they are. A database in a file cannot hold such a view."""
        view = self.view("SELECT NULL")
        with self.connection() as cursor:
            cursor.from_arrow(rows).create_view(view.name, replace=True)
        return view

    def fetch(self, sql: str) -> pa.Table:
        with self.connection() as cursor:
            return cursor.sql(sql).to_arrow_table()

    def stream(self, sql: str) -> pa.RecordBatchReader:
        def batches() -> Iterator[pa.RecordBatch]:
            with self.connection() as cursor:
                yield from cursor.sql(sql).to_arrow_reader(_BATCH_ROWS)

        schema = self.fetch(f"SELECT * FROM ({sql}) LIMIT 0").schema
        return pa.RecordBatchReader.from_batches(schema, batches())

    def schema(self, table: Table) -> pa.Schema:
        return self.fetch(f"SELECT * FROM {table} LIMIT 0").schema

    def write_parquet(self, sql: str, path: StrPath) -> None:
        from perron.engines.parquet import write_batches

        write_batches(self.stream(sql), path)

    def read_parquet(self, path: str | Path) -> Table:
        return self.store(parquet_query([Path(path)]))

    def drop(self, table: Table) -> None:
        if self._database.is_open:  # one that a full disk has broken goes as a whole
            with suppress(PerronError), self.connection() as cursor:
                cursor.execute(f"DROP {'VIEW' if table.name in self._views else 'TABLE'} {table}")
            self._views.discard(table.name)


def parquet_query(paths: Sequence[Path], columns: str = "*") -> str:
    """DuckDB would take each path for a glob, and a folder such as source=web for a column."""
    files = ", ".join(DUCKDB.text(glob.escape(str(path.absolute()))) for path in paths)
    options = "union_by_name=true, hive_partitioning=false"
    return f"SELECT {columns} FROM read_parquet([{files}], {options})"


def _create(cursor: duckdb.DuckDBPyConnection, sql: str, table: Table | None = None) -> Table:
    table = table or Table()
    table.rows = cursor.execute(f"CREATE TABLE {table} AS {sql}").fetchall()[0][0]
    return table
