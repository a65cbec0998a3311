"""Results whose columns are vertices and edges, as structs."""

from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa

from perron.engines.sql import SqlEngine, Table
from perron.expressions import sort_key, types
from perron.run.job import Job
from perron.run.result import Result, has_long_integer_ids


def struct_result(job: Job, table: Table, vertices: Sequence[str]) -> Result:
    assert job.graph is not None
    engine = job.db.engine
    edges = [name for name in engine.schema(table).names if name not in vertices]
    ids = [f"{name}.id" for name in vertices]
    ids += [f"{name}.{end}" for name in edges for end in ("src", "dst")]
    order = struct_order(engine, table, vertices)
    return job.result(table, order, long_ids=ids * has_long_integer_ids(job.graph))


def struct_order(engine: SqlEngine, table: Table, vertices: Sequence[str]) -> str:
    """By the ids of the `vertices` columns, then by the others, which are edges or walks."""
    edges = [column for column in engine.schema(table) if column.name not in vertices]
    ids = (f"{engine.dialect.quote(name)}.id" for name in vertices)
    return ", ".join([*ids, *sort_keys(engine, edges)])


def sort_keys(engine: SqlEngine, columns: Iterable[pa.Field], prefix: str = "") -> Iterator[str]:
    """ORDER BY terms that put rows in one order on every engine."""
    for column in columns:
        sql = prefix + engine.dialect.quote(column.name)
        if pa.types.is_struct(column.type):
            yield from sort_keys(engine, column.type, f"{sql}.")
        elif not types.holds_maps(column.type):  # Spark cannot order maps
            yield f"{sort_key(engine, sql, column.type)} NULLS LAST"
