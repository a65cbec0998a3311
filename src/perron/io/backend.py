"""An engine's way to find files, take them in and measure work."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import pyarrow as pa

from perron.engines import machine
from perron.engines.meter import Meter
from perron.engines.native.threads import Threads
from perron.engines.settings import Settings
from perron.engines.sql import Scope, SqlEngine, Table
from perron.engines.storage import Storage
from perron.io.formats import FORMATS
from perron.io.formats.catalog import format_of, graph_format_of, open_local, open_text
from perron.io.inputs import Input
from perron.io.options import ReadOptions, Wanted
from perron.io.request import Request
from perron.io.sources import LocalFile, Source, has_copy, local_files
from perron.io.staging import Summary, stage, stream
from perron.io.typed import TypedInput, TypedPart, table_part
from perron.model.errors import InputError
from perron.model.record import Cluster, Phase


@dataclass
class Found:
    """What some inputs stand for."""

    names: list[str]
    files: Sequence[Source] = ()
    kind: str = ""  # the files' format
    parts: Sequence[TypedPart] = ()  # if they bring their own types

    def local_files(self) -> list[LocalFile]:
        if url := next((f.name for f in self.files if not isinstance(f, LocalFile)), None):
            what = "pipes" if has_copy(self.files) else f"{self.kind} files"
            raise InputError(f"The driver reads {what}. Download {url} first.")
        return cast(list[LocalFile], self.files)


class Backend:
    """The embedded engines. Each imports its libraries only when it is used."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.threads = Threads(settings.threads or machine.cores())
        limit = settings.memory_limit
        self.memory_limit = None if limit is None else machine.parse_size(limit)
        self.meter, self.storage = Meter(), Storage()
        self.start: list[Phase] = []
        self.holds_graph = False  # in this process's memory

    @cached_property
    def sql(self) -> SqlEngine:
        from perron.engines.duckdb import DuckEngine

        # A copy of what fits in memory is not worth compressing into a file.
        in_memory = self.holds_graph and self.memory_limit is None
        return DuckEngine(self.threads.count, self.memory_limit, self.settings.temp_dir, in_memory)

    def cluster(self) -> Cluster | None:
        return None

    def write_parts(self, sql: str, path: str) -> None:
        """Write a query's rows as Parquet, whole or not at all."""
        with self.storage.replacing(path) as draft:
            self.sql.write_parquet(sql, draft)

    def readable(self, source: Any) -> Any:
        """A Result as a data frame for this engine, and any other source as it is."""
        # Result belongs to a higher layer, so it is known by its methods.
        if not all(hasattr(type(source), method) for method in ("to_arrow", "to_spark")):
            return source
        stays = self.settings.engine == source.record["engine"] == "spark"
        return source.to_spark() if stays else source.to_arrow()

    def find_files(self, inputs: Sequence[str], scratch: ExitStack) -> Sequence[Source]:
        return local_files(inputs, scratch, self.settings.temp_dir)

    def find(
        self, inputs: Sequence[str], options: ReadOptions, scratch: ExitStack, is_graph: bool
    ) -> Found:
        files = self.find_files(inputs, scratch)
        found = Found([file.name for file in files], files, format_of(files, options))
        if found.kind == "json" and not is_graph:  # the table reader tells arrays from lines
            found.kind = "jsonl"
        if FORMATS[found.kind].read == "table":
            found.parts = self._parts(found, options, is_graph)
        return found

    def _parts(self, found: Found, options: ReadOptions, is_graph: bool) -> list[TypedPart]:
        return [FORMATS[found.kind].module.part(file, options) for file in found.local_files()]

    def frame_part(self, frame: Any, name: str) -> TypedPart:
        if is_spark_frame(frame):
            raise InputError(f"{name.capitalize()} is a Spark DataFrame. Give engine='spark'.")
        return table_part(frame, name)

    def open_files(
        self, inputs: Sequence[str], wanted: Wanted, options: ReadOptions, scratch: ExitStack
    ) -> tuple[Input, Input | None]:
        """The table, and the vertices if the format holds those too."""
        found = self.find(inputs, options, scratch, is_graph=True)
        found.kind = graph_format_of(found.files, found.kind, wanted, options)
        table: Input
        vertices = None
        if found.parts:
            table = TypedInput(found.parts, wanted, options)
        elif FORMATS[found.kind].read == "lines":
            table = open_text(found.files, found.kind, wanted, options)
        else:
            table, vertices = open_local(found.local_files(), found.kind, wanted, options)
        table.names, table.format = found.names, table.format or found.kind
        return table, vertices

    def open_frame(self, frame: Any, name: str, wanted: Wanted, options: ReadOptions) -> Input:
        if type(frame).__module__.startswith("pandas"):
            from perron.io.formats.matrix import frame_input

            if matrix := frame_input(frame, name, wanted, options):
                return matrix
        return TypedInput([self.frame_part(frame, name)], wanted, options)

    def stage(self, source: Input, db: Scope) -> Table:
        """Put edges or vertices into the SQL engine."""
        return stage(source, db, self.threads)

    def stage_table(
        self, source: Input, db: Scope, summarise: Summary | None = None, hold: bool = False
    ) -> Table:
        """Put any other table into it, in order; `load_table` explains the last two arguments."""
        return stream(source, db, self.threads, summarise, hold)

    def keep(self, sql: str, db: Scope) -> Table:
        """Store rows in their order."""
        with self._in_order(db):
            return db.store(sql)

    def view(self, found: Found, db: Scope) -> Table:
        """Every column of typed input, with the types that the engine gives it."""
        if found.kind != "parquet":
            (part,) = found.parts
            rows = pa.Table.from_batches(part.read(list(range(len(part.schema)))), part.schema)
            with self._in_order(db):
                return db.load(rows.rename_columns([*Request().pick(part.schema.names, part.name)]))
        duckdb: Any = db.engine
        files = found.local_files()
        view = db.own(duckdb.view_parquet([file.path for file in files]))
        return self.keep(f"SELECT * FROM {view}", db) if has_copy(files) else view

    def _in_order(self, db: Scope) -> AbstractContextManager[None]:
        return cast(
            AbstractContextManager[None], getattr(db.engine, "keeping_order", nullcontext)()
        )


def is_spark_frame(frame: Any) -> bool:
    return type(frame).__module__.startswith("pyspark.sql")
