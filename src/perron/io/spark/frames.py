"""Typed input that stays on Spark: a DataFrame, or Parquet files. Its rows are checked in SQL."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from perron.engines.dialect import SPARK
from perron.engines.native.threads import Threads
from perron.engines.spark.engine import SparkEngine
from perron.engines.spark.frames import arrow_schema
from perron.engines.sql import Scope, Table
from perron.io.batch import Batch
from perron.io.columns import HEAD_ROWS
from perron.io.inputs import Input
from perron.io.options import ReadOptions, Wanted
from perron.io.typed import pick_typed
from perron.model.errors import InputError, warn
from perron.model.text import counted, quoted


class FrameInput(Input):
    def __init__(self, frame: Any, names: list[str], wanted: Wanted, options: ReadOptions) -> None:
        super().__init__(names, wanted, options)
        schema = arrow_schema(frame)
        picks = pick_typed(schema, wanted, names[0], peek=lambda: frame.take(HEAD_ROWS))
        self.picks = {names[0]: picks}
        self.weight, self.unused_weight = picks.weight_name, picks.unused_weight
        self.columns = {name: schema.types[at] for name, at in picks.all.items()}
        self.columns |= dict.fromkeys(picks.weight, pa.float64())
        values = {name: f"c{at}" for name, at in picks.all.items()}
        values |= {name: f"TRY_CAST({values[name]} AS DOUBLE)" for name in picks.weight}
        self._frame = frame.toDF(*(f"c{at}" for at in range(len(schema)))).selectExpr(
            *(f"{value} AS {SPARK.quote(name)}" for name, value in values.items())
        )

    def expected_rows(self) -> int:
        return int(self._frame.count())

    def batches(self, threads: Threads) -> Iterator[Batch]:
        raise NotImplementedError("A Spark DataFrame is never read by the driver.")

    def stage(self, db: Scope, engine: SparkEngine) -> Table:
        # Cached, since the caller's DataFrame may be costly or differ from one run to the next.
        table = db.own(engine.cache(self._frame))
        engine.size_for(table.rows)
        cases = (f"WHEN {test} THEN {SPARK.text(cause)}" for test, cause in self._faults())
        fault, example = f"CASE {' '.join(cases)} END", f"TO_JSON(STRUCT({', '.join(self.ids)}))"
        found = db.rows(f"""
            SELECT fault, COUNT(*) AS n, MIN(example) AS example FROM (
                SELECT {fault} AS fault, {example} AS example FROM {table})
            WHERE fault IS NOT NULL GROUP BY fault
        """)
        found.sort(key=lambda row: row["fault"])  # ORDER BY would cost a job that samples
        skipped = sum(row["n"] for row in found)
        if found:
            cause = f"in the row {quoted(found[0]['example'], 120)}, {found[0]['fault']}"
            if not self.options.skip_bad_rows:
                raise InputError(
                    f"{self.names[0]}: {cause}. Correct it; --skip-bad-rows skips such rows."
                )
            warn(f"Skipped {counted(skipped, 'bad row')} of {self.names[0]}: {cause}.")
        total = self.account.total
        total.lines = table.rows
        total.counts |= {"rows": table.rows - skipped, "skipped": skipped}
        return db.view(f"SELECT * FROM {table} WHERE {fault} IS NULL") if found else table

    def _faults(self) -> Iterator[tuple[str, str]]:
        for name in self.ids:
            kind = self.columns[name]
            blank = f" OR ISNAN({name})" if pa.types.is_floating(kind) else ""
            blank = f" OR {name} = ''" if kind == pa.string() else blank
            yield f"{name} IS NULL{blank}", f"the {name} cell is blank"
        if self.weight:
            weight = SPARK.quote(self.weight)
            yield f"{weight} IS NULL OR ISNAN({weight})", "the weight is missing or not a number"
            yield f"ABS({weight}) = DOUBLE('inf')", "the weight is not finite"
            yield f"{weight} < 0", "the weight is negative"
