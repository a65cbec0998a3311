"""Modularity: the share of the weight that lies inside communities, less what chance would put."""

from typing import Any

import numpy as np
import pyarrow as pa

from perron.algorithms.modularity import sql
from perron.algorithms.modularity.labels import numbered
from perron.algorithms.modularity.sums import check_resolution
from perron.engines.sql import Scope
from perron.graph.graph import Graph, data_of
from perron.graph.tables.graph import TableGraph
from perron.model.errors import InputError


def modularity(
    graph: Graph, labels: Any, *, resolution: float = 1.0, directed: bool = False
) -> float:
    """Score any division of the vertices, as NetworkX does. Higher is better, and 1 is the limit.

    Weights are strengths, and repeated edges add.

    Args:
        graph: Any graph with an edge of positive weight.
        labels: One label for each vertex: a result of `leiden`, `communities` or `components`, a
            dict from id to label, a table of ids and labels, a list of sets of ids, or the name of
            a vertex attribute.
        resolution: Multiplies the share that chance would put inside.
        directed: In a directed graph, expect edges from out-degrees to in-degrees. By default
            direction is ignored, as in `leiden`.

    Raises:
        InputError: A vertex has no label or two, an id is unknown, the resolution is negative or
            not finite, or no edge has any weight.

    >>> modularity(Graph({"src": ["a", "x"], "dst": ["b", "y"]}), [{"a", "b"}, {"x", "y"}])
    0.5

    M. Newman and M. Girvan, Finding and Evaluating Community Structure in Networks, 2004.
    E. Leicht and M. Newman, Community Structure in Directed Networks, 2008.
    """
    resolution = check_resolution(resolution)
    data: Any = data_of(graph)
    numbers, directed = numbered(data, labels), bool(directed and data.directed)
    if isinstance(data, TableGraph):
        with Scope(data.db.engine) as db:
            rows = pa.table({"v": np.arange(len(numbers)), "c": numbers.astype(np.int64)})
            sums = sql.sums_of(data, data.placement.load(db, rows), directed)
    else:
        from perron.algorithms.modularity.kernel import sums_of

        sums = sums_of(data, numbers, directed)
    if (score := sums.modularity(resolution)) is None:
        raise InputError("No edge of the graph has any weight, so modularity is not defined.")
    return score
