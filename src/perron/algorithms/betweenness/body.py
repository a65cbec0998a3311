"""Check the costs, then sample if that is asked for and is quicker, or else search everywhere."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from perron.algorithms.betweenness import exact, sampled
from perron.algorithms.betweenness.scored import Scored
from perron.algorithms.betweenness.ties import ties_of
from perron.algorithms.searches import Accuracy
from perron.graph.arrays.csr import Csr, cheapest
from perron.graph.arrays.graph import ArrayGraph
from perron.model.errors import InputError
from perron.model.text import quoted
from perron.primitives.workers import Workers
from perron.run.steps import Rounds, State

Names = Callable[[Sequence[int]], list[Any]]


def steps(
    accuracy: Accuracy,
    edges: bool,
    ids_of: Names,
    graph: ArrayGraph,
    workers: Workers,
    state: State | None,
) -> Rounds:
    rows = graph.view(cheapest)
    _refuse_free_arcs(rows, ids_of)
    scored, ties = Scored(rows, graph.directed, edges), ties_of(rows.weights)
    if accuracy.error is not None and graph.vertex_count > 2 and not state:
        is_done = yield from sampled.steps(accuracy, scored, ties, graph, workers)
        if is_done:
            return
    core = exact.Core(scored, ties, graph.threads)
    yield from exact.steps(core, accuracy.remedy(), workers, state)


def _refuse_free_arcs(rows: Csr, ids_of: Names) -> None:
    if rows.weights is None or rows.weights.all():
        return
    arc = int(rows.weights.argmin())
    row = int(np.searchsorted(rows.offsets, arc, "right")) - 1
    src, dst = ids_of([row, int(rows.neighbours[arc])])
    raise InputError(
        f"The edge from {quoted(src)} to {quoted(dst)} has a cost of zero, and betweenness cannot "
        "count paths that take free detours. Give every edge a cost above 0, or leave out --weight."
    )
