"""Declared columns of a DataFrame, checked on the executors by the embedded engines' own code."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import pyarrow as pa
from pyspark.sql.pandas.types import from_arrow_schema

from perron.engines.spark.engine import SparkEngine
from perron.engines.spark.frames import arrow_schema
from perron.engines.spark.shipping import self_contained
from perron.engines.sql import Scope, Table
from perron.io.batch import Columns, Tally, staged_rows, staged_schema
from perron.io.options import ReadOptions
from perron.io.request import Request
from perron.io.spark.text import parse_report
from perron.io.staging import typed_view
from perron.io.table.inputs import TypedReader, TypedTable
from perron.io.typed import TypedPart


class FrameTable(TypedTable):
    def __init__(
        self, frame: Any, names: list[str], request: Request, options: ReadOptions
    ) -> None:
        schema = arrow_schema(frame)
        super().__init__([TypedPart(names[0], schema, 0, lambda _: ())], request, options)
        self.names = names
        self._frame = frame.toDF(*(f"c{at}" for at in range(len(schema))))

    def stage(self, db: Scope, engine: SparkEngine) -> Table:
        picks = self.parts[0][1]
        schema = staged_schema(self.columns, ()).append(pa.field("tally", pa.string()))
        read = partial(_read, TypedReader(list(picks), self.readings), self.columns, schema)
        with engine.working():
            cells = self._frame.selectExpr(
                *(f"c{at}" for at in picks.values()), "SPARK_PARTITION_ID() AS part"
            )
            rows = cells.mapInArrow(self_contained(read), from_arrow_schema(schema))
            staged = db.own(engine.cache(rows))
        reports = db.rows(f"SELECT tally FROM {staged} WHERE tally IS NOT NULL")
        total = Tally()
        for *_, tally in sorted((parse_report(r["tally"]) for r in reports), key=lambda r: r[1]):
            total.extend(tally)
        place = self.names[0] + " and the files after it" * (len(self.names) > 1)
        self.account.add(place, total, "row")
        engine.size_for(staged.rows)
        return typed_view(self, db, db.view(f"SELECT * FROM {staged} WHERE tally IS NULL"))


def _read(
    reader: TypedReader, columns: Columns, schema: pa.Schema, batches: Iterator[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    tally, part = Tally(), 0
    for stored in filter(len, batches):
        part, batch = stored["part"][0].as_py(), reader.read(stored.drop_columns("part"))
        tally.extend(batch.tally)
        for rows in staged_rows(batch, columns, ()):
            yield pa.record_batch([*rows.columns, pa.nulls(len(rows), pa.string())], schema)
    yield pa.RecordBatch.from_pylist([{"tally": json.dumps(["", part, vars(tally)])}], schema)
