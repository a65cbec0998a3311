"""How Spark takes in a general table: the executors parse it, unless it is small."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import pyarrow.parquet

from perron.engines.sql import Table
from perron.io.backend import is_spark_frame
from perron.io.batch import staged_schema
from perron.io.options import ReadOptions
from perron.io.request import Request
from perron.io.sources import LocalFile, Source
from perron.io.spark.files import parquet_frame, stage_text
from perron.io.table.inputs import TableInput
from perron.io.table.spark_rows import FrameTable
from perron.io.table.staging import Stager, Summary
from perron.io.text.input import TextInput

DRIVER_BYTES = 1 << 20  # up to here, starting Python on the executors takes longer than reading


class SparkStager(Stager):
    def keep(self, sql: str) -> Table:
        return self.db.place(sql, by=())

    def load(self, rows: pa.Table) -> Table:
        return self.db.load(rows)

    def view(self, source: Any) -> Table:
        if not isinstance(source, list) and not is_spark_frame(source):
            return self.load_frame(source)
        if isinstance(source, list) and _has_copy(source):
            return self.load(pyarrow.parquet.read_table([file.path for file in source]))
        return self.db.own(self.engine.name(self._frame(source)))

    def open_typed(self, source: Any, request: Request, options: ReadOptions) -> TableInput:
        if not isinstance(source, list):
            return FrameTable(source, ["the table"], request, options)
        if _driver_reads(source):
            return super().open_typed(source, request, options)
        return FrameTable(self._frame(source), [file.name for file in source], request, options)

    def _frame(self, source: Any) -> Any:
        if is_spark_frame(source):
            return source
        with self.engine.working():
            return parquet_frame(source, self.engine)

    def hold(self, source: TableInput) -> Table:
        return self.stage(source, None)

    def stage(self, source: TableInput, summarise: Summary | None) -> Table:
        db, earlier = self.db, list(self.db)
        cells = list(map(db.dialect.quote, source.columns))
        with self.engine.working():
            if isinstance(source, FrameTable):
                staged = source.stage(db, self.engine)
            elif isinstance(source, TextInput) and not _driver_reads([f for f, _ in source.parts]):
                staged = stage_text(source, db, self.engine)
            else:
                schema = staged_schema(source.columns, ())
                rows = pa.Table.from_batches(self.batches(source), schema).combine_chunks()
                staged, cells = db.load(rows), schema.names
            table = db.view(self.select(source, cells, staged))
            table.rows = source.account.total.counts["rows"]
            if summarise:
                table = db.store(summarise(table))
                db.keep_only([*earlier, table])
        return table


def _has_copy(files: Sequence[Source]) -> bool:
    return any(isinstance(file, LocalFile) and file.is_copy for file in files)


def _driver_reads(files: Sequence[Source]) -> bool:
    local = [file for file in files if isinstance(file, LocalFile)]
    is_small = sum(file.path.stat().st_size for file in local) <= DRIVER_BYTES
    return len(local) == len(files) and (is_small or _has_copy(local))
