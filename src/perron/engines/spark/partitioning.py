"""Ways to lay arcs out over partitions.

    source        destination   grid          random, canonical
    0 0 0 0       0 1 2 3       0 1 0 1       by a hash of both ends; canonical puts
    1 1 1 1       0 1 2 3       2 3 2 3       u -> v and v -> u together
    2 2 2 2       0 1 2 3       0 1 0 1
    3 3 3 3       0 1 2 3       2 3 2 3       (rows are sources, columns destinations)

On a grid of R x C partitions, a vertex's arcs lie in at most R + C - 1 of them.
"""

import math
from typing import Any

from perron.engines.spark.engine import SparkEngine

_KEYS = {
    "source": ["src"],
    "destination": ["dst"],
    "random": ["src", "dst"],
    "canonical": ["LEAST(src, dst)", "GREATEST(src, dst)"],
}


def partitioned(engine: SparkEngine, arcs: Any, strategy: str) -> Any:
    count = engine.partitions
    if strategy == "none":
        return arcs
    if strategy == "grid":
        rows, columns = grid_shape(count)
        cell = f"PMOD(HASH(src), {rows}) * {columns} + PMOD(HASH(dst, 1), {columns})"
        return arcs.repartition(count, engine.expr(exact_key(engine, cell, count)))
    return arcs.repartition(count, *map(engine.expr, _KEYS[strategy]))


def grid_shape(count: int) -> tuple[int, int]:
    """The squarest grid of exactly `count` cells."""
    columns = max(d for d in range(1, math.isqrt(count) + 1) if count % d == 0)
    return count // columns, columns


def exact_keys(engine: SparkEngine, count: int) -> list[int]:
    """For each of `count` partitions, a key that Spark's hash sends there.

    Hashing the numbers 0 to count - 1 themselves would leave a third of the partitions empty.
    """
    keys = engine.fetch(f"""
        SELECT PMOD(HASH(id), {count}) AS part, MIN(id) AS key FROM RANGE({64 * count}) GROUP BY 1
    """)
    return list(keys.sort_by("part")["key"].to_pylist())


def exact_key(engine: SparkEngine, partition: str, count: int) -> str:
    return lookup(exact_keys(engine, count), partition)


def lookup(values: list[int], index: str) -> str:
    return f"ARRAY({', '.join(f'{value}L' for value in values)})[CAST({index} AS INT)]"
