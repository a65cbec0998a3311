"""Each user's best items among those that they have not rated.

Spark's `recommendForAllUsers` cannot leave out rated items, and SQL would sort every pair. So the
items' vectors go to the users as one matrix.
"""

from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa

from perron.engines.dialect import SPARK
from perron.engines.sql import Table
from perron.jobs.learn.dataset import Dataset
from perron.jobs.learn.factors import Factors

_SCORES_AT_ONCE = 1 << 22
_SCHEMA = pa.schema({"u": pa.int64(), "rank": pa.int64(), "i": pa.int64(), "prediction": "double"})

Batches = Iterator[pa.RecordBatch]


def best_items(
    data: Dataset, factors: Factors, rated: Table, count: int, only: str | None = None
) -> Table:
    """(u, rank, i, prediction). `rated` has u and i, and `only` is a query for a few users."""
    db, engine = data.db, data.db.engine
    items = engine.fetch(f"SELECT * FROM {factors.items} ORDER BY v")
    matrix = np.column_stack([column.to_numpy() for column in items.columns]).astype(np.float64)
    users = f"""
        SELECT u, seen, {", ".join(factors.columns())} FROM {factors.users} JOIN (
            SELECT u, ARRAY_AGG(i) AS seen FROM {rated}
            WHERE {f"u IN ({only})" if only else "TRUE"} GROUP BY u
        ) ON u = v
    """
    if db.dialect is SPARK and not only:
        with data.spark.broadcast(matrix) as sent:
            schema = "u BIGINT, rank BIGINT, i BIGINT, prediction DOUBLE"
            ranked = data.spark.spark.sql(users).mapInArrow(_ranker(sent, count), schema)
            return db.own(data.spark.checkpoint(ranked))
    batches = _ranker(SimpleNamespace(value=matrix), count)(engine.stream(users))
    return db.load(pa.Table.from_batches(batches, _SCHEMA))


def _ranker(items: Any, count: int) -> Callable[[Batches], Batches]:
    """The function travels by value, so it uses nothing of Perron. Ties go by item number."""

    def rank(batches: Batches) -> Batches:
        numbers, vectors = items.value[:, 0].astype(np.int64), items.value[:, 1:].T
        step, most = max(1, _SCORES_AT_ONCE // len(numbers)), min(count, len(numbers))
        for users in (b.slice(at, step) for b in batches for at in range(0, len(b), step)):
            scores = np.column_stack([column.to_numpy() for column in users.columns[2:]]) @ vectors
            lists = users.column(1)
            seen = lists.flatten().to_numpy()
            raters = np.repeat(np.arange(len(users)), lists.value_lengths().to_numpy())
            places = np.searchsorted(numbers, seen).clip(max=len(numbers) - 1)
            is_known = numbers[places] == seen
            scores[raters[is_known], places[is_known]] = -np.inf
            cut = np.partition(scores, -most)[:, -most].clip(min=np.finfo(float).min)
            row, item = np.nonzero(scores >= cut[:, None])
            item = item[np.lexsort((-scores[row, item], row))]
            ranks = np.arange(len(row)) - np.searchsorted(row, row) + 1
            row, item, ranks = (values[ranks <= most] for values in (row, item, ranks))
            columns = [users.column(0).take(row), ranks, numbers[item], scores[row, item]]
            yield pa.record_batch(columns, schema=_SCHEMA)

    return rank
