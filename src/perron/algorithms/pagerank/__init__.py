"""PageRank by power iteration, with a bound on its true error."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from perron.algorithms.pagerank import sql
from perron.algorithms.pagerank.bound import ErrorBound
from perron.algorithms.pagerank.parameters import Parameters
from perron.algorithms.pagerank.parameters import check_parameters as check_parameters
from perron.algorithms.pagerank.walk import Convention, Walk
from perron.engines.sql import Scope as Scope
from perron.graph.base import id_list
from perron.graph.graph import Graph, data_of
from perron.graph.tables.graph import TableGraph as TableGraph
from perron.model.errors import InputError
from perron.run.loop import run
from perron.run.result import Result
from perron.run.rows import Order
from perron.run.steps import Algorithm, Deferred, Plan
from perron.run.steps import Rounds as Rounds
from perron.run.steps import State as State

ALGORITHM = Algorithm("pagerank", ("id", "pagerank"), Order("pagerank"))


def pagerank(
    graph: Graph,
    *,
    damping: float = 0.85,
    iterations: int | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    convention: Convention = "standard",
    personalize: Sequence[Any] | None = None,
) -> Result:
    """Rank vertices by how often a random walk visits them.

    Args:
        graph: Its weights count if it was read with `weight=`.
        damping: The chance of following an edge and not jumping, from 0 to below 1.
        iterations: Run exactly this many. Otherwise run until the tolerance is proven.
        tolerance: The largest L1 error, as a share of the total rank; 1e-6 by default.
        max_iterations: Give up on the tolerance here; by default, where it is sure to be met.
        convention: "standard" (LDBC, NetworkX) sums to 1 and spreads the rank of sinks; "classic"
            starts each vertex at 1 and loses that rank; "graphx" rescales classic to sum to N.
        personalize: Ids of the vertices that the walk starts from and jumps to.

    Returns:
        The columns `id` and `pagerank`. The record holds `error_bound`, and under `findings` the
        number of top places that the bound proves.

    Raises:
        InputError: A parameter is out of range, or an id is not in the graph.

    >>> ranks = pagerank(Graph({"src": ["a", "b"], "dst": ["b", "c"]}))
    >>> ranks.top(2)["id"].to_pylist()
    ['c', 'b']

    L. Page, S. Brin, R. Motwani and T. Winograd, The PageRank Citation Ranking, 1999.
    """
    parameters = Parameters(damping, iterations, tolerance, max_iterations, convention).settled()
    data = data_of(graph)
    chosen = (
        None if personalize is None else sorted(data.numbers(id_list(personalize), "--personalize"))
    )
    if chosen == []:
        raise InputError("personalize is empty. Give at least one id, or None.")
    walk = Walk(parameters.damping, convention, data.vertex_count, chosen)
    bound = ErrorBound(walk, parameters.tolerance)
    return run(
        graph,
        Plan(
            ALGORITHM,
            parameters._asdict() | {"personalize": chosen and data.ids_of(chosen)},
            kernel=Deferred(f"{__name__}.kernel", walk, iterations is None),
            steps=partial(sql.steps, walk),
            block_steps=Deferred(f"{__name__}.blocks", walk),
            limit=parameters.limit,
            stop_at_limit=parameters.stop_at_limit,
            judge=bound.judge,
            conclude=bound.conclude,
        ),
    )
