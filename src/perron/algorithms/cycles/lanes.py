"""Run every lane of the search for a while, count the rows, and go on."""

from typing import TYPE_CHECKING

import numpy as np

from perron.algorithms.cycles.arrange import in_order, rings_of
from perron.algorithms.cycles.kernel import Lane, search
from perron.graph.arrays.graph import ArrayGraph
from perron.model.errors import InputError
from perron.primitives.workers import Workers
from perron.run.steps import Round, Rounds, State

if TYPE_CHECKING:
    from perron.algorithms.cycles.rising import TimedEdges

# Lanes a worker, and arcs a lane between pauses. A thread must soon notice Ctrl-C; on Spark,
# a pause costs a job.
_PACE = {"threads": (8, 1 << 21), "executors": (1, 1 << 29)}
_ROWS_A_PAUSE = 1 << 21
_FEWER = "Lower --max-length, or keep fewer edges with --edge-where or --rising."


def steps(
    longest: int,
    max_rows: int,
    rows_that_fit: int,
    timed: "TimedEdges | None",
    graph: ArrayGraph,
    workers: Workers,
    state: State | None,
) -> Rounds:
    src, dst, times = timed() if timed else (graph.edges.src, graph.edges.dst, None)
    rings, ranked = rings_of(graph, src, dst, times)
    del src, dst, times
    share, size = workers.send(rings), len(ranked)
    lanes_each, work = _PACE[workers.place]
    stride, most = lanes_each * workers.count, min(max_rows, rows_that_fit)
    room = min(most // stride + 1, _ROWS_A_PAUSE)
    lane = Lane(0, stride, min(longest, size), graph.directed, work, room, np.empty(0, np.int64))
    lanes = [lane._replace(start=start) for start in range(min(stride, size))]
    found, rows = [ranked[:0]], 0
    copies = 2 if timed and not graph.directed else 1  # a ring may be found rising both ways round
    yield Round(dict)
    while lanes:
        paused, cycles = [], 0
        for vertices, rest in share(search, lanes):
            found.append(vertices)
            rows, cycles = rows + len(vertices), cycles + int(np.count_nonzero(vertices < 0))
            _check(rows // copies, max_rows, rows_that_fit)
            paused.append(rest)
        lanes = [lane for lane in paused if lane.start < size]
        left = sum(len(range(lane.start, size, stride)) for lane in lanes)
        yield Round(dict, change=cycles, progress=(size - left, size))
    found = [np.concatenate(found)]
    answer = in_order(found.pop(), ranked, graph.directed)
    _check(len(answer["v"]), max_rows, rows_that_fit)
    lengths, counts = np.unique(np.bincount(answer["cycle"]), return_counts=True)
    tally = [{"length": int(n), "cycles": int(c)} for n, c in zip(lengths, counts, strict=True)]
    yield Round(lambda: answer, details={"lengths": tally}, stop="done", progress=(1, 1))


def _check(rows: int, max_rows: int, rows_that_fit: int) -> None:
    if rows > min(max_rows, rows_that_fit):
        limit = (
            f"the {max_rows:,} rows of --max-rows"
            if max_rows <= rows_that_fit
            else f"the {rows_that_fit:,} rows that fit in memory (see --memory-limit)"
        )
        raise InputError(f"The cycles need more than {limit}, at a row a vertex. {_FEWER}")
