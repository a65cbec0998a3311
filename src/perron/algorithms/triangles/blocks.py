"""The triangle kernel on Spark's executors.

Turning the edges takes linear time, and counting far more. So while the edges fit, the driver turns
them and broadcasts the rows, and each partition counts the triangles that start in its share.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from perron.algorithms.triangles import sql
from perron.algorithms.triangles.kernel import Upward, count, turn_upward
from perron.engines.native.threads import Threads
from perron.engines.spark.engine import SparkEngine
from perron.engines.sql import Scope
from perron.graph.arrays import Arcs
from perron.graph.placement import SparkPlacement
from perron.graph.tables import TableGraph
from perron.model.arrays import to_numpy
from perron.model.text import size
from perron.run.steps import Round, Rounds, State

BROADCAST_BYTES = 256 << 20
CONNECT_BYTES = 32 << 20  # may travel inside a Spark Connect request


def steps(directed: bool, graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    engine, placement = db.engine, graph.placement
    assert isinstance(engine, SparkEngine)
    assert isinstance(placement, SparkPlacement)
    needed = 5 * graph.edge_count + 28 * graph.vertex_count
    if state or needed > (CONNECT_BYTES if engine.is_connect else BROADCAST_BYTES):
        yield from sql.steps(directed, graph, db, state)
        return
    upward, parts = _collected(graph, engine), engine.partitions
    shares = [upward.tasks()[part::parts] for part in range(parts)]
    placement.report_blocks(
        f"the graph ({size(needed)}) is broadcast, and each partition counts from some of its rows",
        [sum(int(upward.offsets[b] - upward.offsets[a]) for a, b in share) for share in shares],
        copies=parts * int(np.count_nonzero(upward.degrees)),
    )
    yield Round(lambda: "")
    with ExitStack() as sent:
        arrays = [sent.enter_context(engine.broadcast(array)) for array in upward]
        frame = engine.spark.range(0, parts, 1, parts).mapInArrow(
            partial(_count_share, arrays, shares, directed),
            "v long, degree long, n long, links long",
        )
        found = db.own(engine.checkpoint(frame))
    counts = db.view(f"""
        SELECT v, MAX(degree) AS degree, SUM(n) AS n, SUM(links) AS links
        FROM (SELECT * FROM {found} UNION ALL SELECT v, 0, 0, 0 FROM {graph.vertices}) GROUP BY v
    """)
    yield sql.round_of(counts, 1, 1)


def _collected(graph: TableGraph, engine: SparkEngine) -> Upward:
    rows = engine.fetch(f"SELECT INT(src) AS src, INT(dst) AS dst FROM {graph.edge_table}")
    src, dst = (np.require(to_numpy(column), requirements="W") for column in rows.columns)
    vertices = graph.vertex_count
    degrees = np.bincount(src, minlength=vertices) + np.bincount(dst, minlength=vertices)
    return turn_upward(Arcs(src, dst, None), degrees, Threads(1))


def _count_share(
    arrays: Sequence[Any],
    shares: list[list[tuple[int, int]]],
    directed: bool,
    batches: Iterator[pa.RecordBatch],
) -> Iterator[pa.RecordBatch]:
    upward = Upward(*(array.value for array in arrays))
    tasks = [task for batch in batches for part in batch["id"].to_pylist() for task in shares[part]]
    corners, links = count(upward, tasks, directed, Threads(1))
    vertices = np.flatnonzero(corners[upward.ranks])
    at = upward.ranks[vertices]
    yield pa.record_batch(
        {"v": vertices, "degree": upward.degrees[at], "n": corners[at], "links": links[at]}
    )
