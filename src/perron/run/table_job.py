"""A job that reads one table, such as positions or points."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from perron.engines.settings import EngineName, Settings
from perron.graph.backend import is_spark_frame, start_backend
from perron.graph.graph import _check_names, _fields_of
from perron.graph.table_files import Column, LoadedTable, load_table
from perron.graph.table_staging import Summary
from perron.model.files import StrPath, is_url
from perron.readers.options import InputFormat, ReadOptions
from perron.readers.sources import expand
from perron.run.job import Job


class TableOptions(TypedDict, total=False):
    """The command line's options of the same names; see docs/input.md and docs/spark.md."""

    input_format: InputFormat | None
    delimiter: str | None
    header: bool | None
    skip_rows: int
    comment: str | None
    encoding: str
    skip_bad_rows: bool
    engine: EngineName
    threads: int | None
    memory_limit: str | int | None
    temp_dir: StrPath | None
    spark: Any
    master: str | None
    conf: Mapping[str, str]
    partitions: int | None


class TableJob(Job):
    """`source` is a path, a list of paths or a data frame; a Spark DataFrame stays on Spark."""

    def __init__(
        self, name: str, parameters: dict[str, Any], source: Any, options: TableOptions
    ) -> None:
        _check_names(options, TableOptions)
        if is_spark_frame(source):
            options = {"spark": source.sparkSession, **options}
        if options.get("spark") is not None:
            options = {"engine": "spark", **options}
        self._layout = ReadOptions(**_fields_of(ReadOptions, options))
        given = source if isinstance(source, list | tuple) else [source]
        paths = [os.fspath(path) for path in given if isinstance(path, str | os.PathLike)]
        self._source = paths if paths and len(paths) == len(given) else source
        backend = start_backend(Settings(**_fields_of(Settings, options)))
        super().__init__(backend, name, parameters, paths)
        self.inputs = [str(f) for path in paths for f in ([path] if is_url(path) else expand(path))]

    def load(self, columns: Sequence[Column], summarise: Summary) -> LoadedTable:
        """Read the table through a query, and record what became of its lines."""
        with self.phase("load"):
            loaded = load_table(
                self.backend,
                self.db,
                self._source,
                self._layout,
                columns=columns,
                summarise=summarise,
            )
        self.inputs, self.record["graph"]["loading"] = loaded.names, loaded.loading
        problems = self.record["findings"]["problems"] = {}
        if skipped := loaded.loading.get("skipped"):
            problems["bad_rows"] = {"count": skipped, "examples": loaded.bad_rows}
        return loaded
