"""Degrees. The graph caches them for every algorithm, so both bodies only hand them over."""

from typing import TYPE_CHECKING

from perron.engines.sql import Scope
from perron.graph.graph import Graph
from perron.graph.tables.graph import TableGraph
from perron.run.loop import run
from perron.run.result import Result
from perron.run.rows import Order
from perron.run.steps import Algorithm, Plan, Round, Rounds, State

if TYPE_CHECKING:
    from perron.graph.arrays.graph import ArrayGraph

ALGORITHM = Algorithm("degrees", ("id", "in_degree", "out_degree", "degree"), Order("degree"))


def degrees(graph: Graph) -> Result:
    """Count each vertex's edges; repeats and loops count, and weights do not.

    Returns the columns `id`, `in_degree`, `out_degree` and `degree`, which is their sum. In an
    undirected graph all three are the number of edges at the vertex.

    >>> degrees(Graph({"src": [1, 2], "dst": [2, 3]})).top(1).to_pylist()
    [{'id': 2, 'in_degree': 1, 'out_degree': 1, 'degree': 2}]
    """
    return run(graph, Plan(ALGORITHM, {}, kernel=_kernel, steps=_steps))


def _kernel(graph: "ArrayGraph", state: State | None) -> Rounds:
    columns = graph.degrees.columns
    yield Round(lambda: columns, stop="done")


def _steps(graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    counts = graph.degrees
    yield Round(lambda: f"SELECT * FROM {counts}", stop="done")
