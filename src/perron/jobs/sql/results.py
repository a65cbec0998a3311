"""A query's rows as a `Result`."""

import pyarrow as pa

from perron.engines.sql import Table
from perron.io import writers
from perron.run.job import Job, TableResult
from perron.run.result import Result


class QueryResult(TableResult):
    def __init__(self, job: Job, table: Table) -> None:
        super().__init__(job, table, "", (), ())
        self.earlier: list[Result] = []  # of the script's other queries

    def _read_for_text(self, as_json: bool = False) -> pa.RecordBatchReader:
        if not as_json:
            return super()._read_for_text()
        rows = writers.with_text(self._read(), self._long_integers())
        schema = pa.schema(
            field.with_type(pa.float64()) if pa.types.is_decimal(field.type) else field
            for field in rows.schema
        )
        return pa.RecordBatchReader.from_batches(schema, (batch.cast(schema) for batch in rows))

    def _long_integers(self) -> list[str]:
        """The columns whose digits a JSON number would lose."""
        db, limit = self._job.db, writers.EXACT_IN_JSON
        names = [
            field.name
            for field in db.engine.schema(self._table)
            if field.type in (pa.int64(), pa.uint64()) or pa.types.is_decimal(field.type)
        ]
        if not names:
            return []
        counts = (
            f"COUNT(CASE WHEN {column} > {limit} OR {column} < -{limit} THEN 1 END) AS n{at}"
            for at, column in enumerate(map(db.dialect.quote, names))
        )
        found = db.row(f"SELECT {', '.join(counts)} FROM {self._table}").values()
        return [name for name, count in zip(names, found, strict=True) if count]

    def _first_rows(self) -> tuple[list[str], list[dict[str, object]], str]:
        rows = self.top(10).to_pylist()
        return self._columns, rows, f"{len(rows)} of {len(self):,} rows"
