"""Put an input into a SQL engine, as a table with its final types.

A batch's ids are integers or text, and which it is for the whole input is known only at the end.
So untyped ids are staged in two columns, of which each row fills one.
"""

from collections.abc import Iterator

import pyarrow as pa

from perron.engines.dialect import Dialect
from perron.engines.native.threads import Threads
from perron.engines.sql import Scope, Table
from perron.io.batch import staged_rows, staged_schema
from perron.io.inputs import Input
from perron.io.text.values import MISSING
from perron.model.arrays import gathered

_INSERT_BYTES = 16 << 20


def stage(source: Input, db: Scope, threads: Threads) -> Table:
    """A view with the input's columns. A row with no dst only declares a vertex."""
    from perron.engines.duckdb import DuckEngine

    assert isinstance(db.engine, DuckEngine)
    table = db.load(staged_schema(source.columns, source.ids).empty_table())
    for rows in gathered(_staged(source, threads), _INSERT_BYTES, lambda batch: batch.nbytes):
        db.engine.append(table, rows)
    return typed_view(source, db, table)


def stage_in_one_piece(source: Input, db: Scope, threads: Threads) -> Table:
    """For Spark, when only the driver can read the input."""
    schema = staged_schema(source.columns, source.ids)
    return typed_view(source, db, db.load(pa.Table.from_batches(_staged(source, threads), schema)))


def _staged(source: Input, threads: Threads) -> Iterator[pa.RecordBatch]:
    for batch in source.batches(threads):
        yield from staged_rows(batch, source.columns, source.ids)


def typed_view(source: Input, db: Scope, staged: Table) -> Table:
    """Give staged rows their names and final types."""
    types = source.final_types()
    columns = []
    open_ids = {at: name for at, name in enumerate(source.ids) if source.columns[name] is None}
    counts = ", ".join(f"COUNT(text{at}) AS {name}" for at, name in open_ids.items())
    texts = db.row(f"SELECT {counts} FROM {staged}") if counts else {}
    for at, (name, declared) in enumerate(source.columns.items()):
        value = f"c{at}"
        if declared is None and name not in source.ids:
            value = _cast(value, types[name], db.dialect)
        elif texts.get(name):
            value = f"COALESCE(text{at}, CAST({value} AS STRING))"
        columns.append(f"{value} AS {db.dialect.quote(name)}")
    return db.view(f"SELECT {', '.join(columns)} FROM {staged}")


def _cast(text: str, kind: pa.DataType, dialect: Dialect) -> str:
    if kind == pa.string():
        return text
    return f"""
        CASE WHEN LOWER({text}) NOT IN ({", ".join(map(dialect.text, MISSING))})
        THEN CAST(REPLACE({text}, ',', '.') AS {dialect.type_name(kind)}) END"""
