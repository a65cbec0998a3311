"""An engine's way to find files, take them in and measure work."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import Any

from perron.engines import machine
from perron.engines.meter import Meter
from perron.engines.native.threads import Threads
from perron.engines.settings import Settings
from perron.engines.sql import Scope, SqlEngine, Table
from perron.engines.storage import Storage
from perron.io.formats.catalog import format_of, open_local
from perron.io.inputs import Input
from perron.io.options import ReadOptions, Wanted
from perron.io.sources import LocalFile, Source, local_files
from perron.io.staging import stage
from perron.io.typed import TypedInput, table_part
from perron.model.errors import InputError
from perron.model.record import Cluster, Phase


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

    def open_files(
        self, inputs: Sequence[str], wanted: Wanted, options: ReadOptions, scratch: ExitStack
    ) -> tuple[Input, Input | None]:
        """The table, and the vertices if the format holds those too."""
        sources = self.find_files(inputs, scratch)
        table, vertices = self._open(sources, wanted, options)
        table.format = table.format or format_of(sources, options)
        return table, vertices

    def _open(
        self, sources: Sequence[Source], wanted: Wanted, options: ReadOptions
    ) -> tuple[Input, Input | None]:
        """For this process to read."""
        files = [source for source in sources if isinstance(source, LocalFile)]
        return open_local(files, wanted, options)

    def open_frame(self, frame: Any, name: str, wanted: Wanted, options: ReadOptions) -> Input:
        if is_spark_frame(frame):
            raise InputError(f"{name.capitalize()} is a Spark DataFrame. Give engine='spark'.")
        return TypedInput([table_part(frame, name)], wanted, options)

    def stage(self, source: Input, db: Scope) -> Table:
        """Put an input into the SQL engine."""
        return stage(source, db, self.threads)


def is_spark_frame(frame: Any) -> bool:
    return type(frame).__module__.startswith("pyspark.sql")
