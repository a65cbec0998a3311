"""Personalised PageRank from many sources, each by a local push (Andersen, Chung and Lang, 2006).

A vertex keeps 1 - d of what reaches it, and passes the rest on. What is left unpassed is the whole
error, so no rank is too high, or too low by more than d times all that is left. Where each arc has
its reverse, a vertex's rank is also within the tolerance times its count of neighbours. A source
costs about 1 / ((1 - d) * tolerance) steps at most, however large the graph is.
"""

import math
import time
from typing import NamedTuple

import numpy as np

from perron.algorithms.similar import kernel
from perron.algorithms.similar.question import DAMPING, Question
from perron.algorithms.similar.sets import Found, Part, check_scratch, sets_of, sources_of
from perron.algorithms.similar.sides import mask_of
from perron.graph.arrays.csr import Csr
from perron.graph.arrays.graph import ArrayGraph
from perron.graph.base import GraphData
from perron.model.arrays import Array
from perron.primitives.workers import Workers
from perron.run.steps import Round, Rounds, State

STEPS_A_TASK = 30_000_000
_MOST_SOURCES_A_TASK, _MOST_ROWS_A_TASK = 4096, 1 << 19
_ROUND_SECONDS = 0.25
_BYTES_PER_VERTEX, _BYTES_PER_WORKER = 24, 33
_FINER, _FINEST = 4, 1e-15
_ROUNDING = 1e-12
_USUAL_TOLERANCES = (100, 1e-7), (1000, 1e-6), (100_000, 1e-5), (math.inf, 1e-4)


class _Network(NamedTuple):
    sets: Csr
    allowed: Array
    per_vertex: int
    unlinked: bool
    tolerance: float


def steps(
    question: Question, data: GraphData, graph: ArrayGraph, workers: Workers, state: State | None
) -> Rounds:
    count = graph.vertex_count
    check_scratch(question, graph, _BYTES_PER_VERTEX + _BYTES_PER_WORKER * workers.count)
    sets = sets_of(graph, question.direction)
    sources, per_vertex = sources_of(question, data, sets), min(question.per_vertex or 0, count)
    tolerance = question.tolerance or _usual_tolerance(len(sources))
    allowed = mask_of(data, question.side)
    network = _Network(sets, allowed, per_vertex, question.unlinked, tolerance)
    is_symmetric = question.direction == "both" or not graph.directed
    by_degree = tolerance * int(np.diff(sets.offsets).max(initial=0)) if is_symmetric else 1
    found = Found(question, len(sources) * per_vertex, state)
    done, left = (state["done"], state["left"]) if state else (0, 0.0)

    def so_far() -> Round:
        bound = DAMPING * min(left, by_degree) + _ROUNDING
        return Round(
            found.columns,
            {"done": done, "left": left} | found.columns(),
            details={"tolerance": tolerance, "is_symmetric": is_symmetric, "error_bound": bound},
            stop="done" if done == len(sources) else None,
            progress=(done, len(sources)),
        )

    yield so_far()
    fitting = min(STEPS_A_TASK * (1 - DAMPING) * tolerance, _MOST_ROWS_A_TASK / per_vertex)
    length, shown = int(min(max(fitting, 1), _MOST_SOURCES_A_TASK)), time.perf_counter()
    tasks = (sources[at : at + length] for at in range(done, len(sources), length))
    for part, most_left in workers.send(network)(_best, tasks):
        found.add(part)
        done, left = min(done + length, len(sources)), max(left, most_left)
        if done == len(sources) or time.perf_counter() - shown > _ROUND_SECONDS:
            yield so_far()
            shown = time.perf_counter()


def _usual_tolerance(sources: int) -> float:
    """Few sources can afford close ranks."""
    return next(tolerance for most, tolerance in _USUAL_TOLERANCES if sources <= most)


def _best(network: _Network, sources: Array) -> tuple[Part, float]:
    """The rows, and the most that any source leaves unpassed."""
    (offsets, neighbours, _), allowed, per_vertex, unlinked, tolerance = network
    cells, allowed = np.zeros((len(allowed), 3)), allowed.copy()
    met, queue = np.empty((2, len(allowed)), np.int32)
    others, values = (
        np.empty(per_vertex * len(sources), np.int32),
        np.empty(per_vertex * len(sources)),
    )
    lengths, end, most_left = [], 0, 0.0
    for source in sources.tolist():
        own = neighbours[offsets[source] : offsets[source + 1]]
        barred, rows = own if unlinked else own[:0], slice(end, end + per_vertex)
        allowed[source] = allowed[barred] = False
        cells[source], met[0], cursor = (0, 1, len(own)), source, np.array([1, 0, 0])
        finest = min(tolerance, 0.5 / len(own))  # even a hub passes its rank on
        while True:
            walk = source, offsets, neighbours, DAMPING, finest, cells, met, queue, cursor
            while not kernel.push(*walk, STEPS_A_TASK):
                pass
            held, left, is_whole = kernel.best_ranks(
                met[: cursor[0]], cells, allowed, DAMPING, others[rows], values[rows]
            )
            # Hubs next to a source can hold everything back: go on until there are enough others.
            if held == per_vertex or is_whole or finest < _FINEST:
                break
            finest /= _FINER
        kernel.clear(met[: cursor[0]], cells)
        allowed[source], allowed[barred] = network.allowed[source], network.allowed[barred]
        lengths.append(held)
        end, most_left = end + held, max(most_left, left)
    return Part(np.repeat(sources.astype(np.int32), lengths), others[:end], values[:end]), most_left
