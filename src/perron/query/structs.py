"""Results whose columns are vertices and edges, as structs."""

from collections.abc import Iterator, Sequence

import pyarrow as pa

from perron.engines.sql import Table
from perron.run.job import Job
from perron.run.result import Result, has_long_integer_ids


def struct_result(job: Job, table: Table, vertices: Sequence[str]) -> Result:
    """Order by the ids of the `vertices` columns, then by the others, which are edges or walks."""
    assert job.graph is not None
    quote = job.db.dialect.quote
    edges = [column for column in job.db.engine.schema(table) if column.name not in vertices]

    def keys() -> Iterator[str]:
        yield from (f"{quote(name)}.id" for name in vertices)
        for column in edges:
            if pa.types.is_struct(column.type):
                plain = (field.name for field in column.type if not field.type.num_fields)
                yield from (f"{quote(column.name)}.{quote(name)} NULLS LAST" for name in plain)
            elif "map<" not in str(column.type):  # Spark cannot order maps
                yield quote(column.name)

    ids = [f"{name}.id" for name in vertices]
    ids += [f"{column.name}.{end}" for column in edges for end in ("src", "dst")]
    return job.result(table, ", ".join(keys()), long_ids=ids * has_long_integer_ids(job.graph))
