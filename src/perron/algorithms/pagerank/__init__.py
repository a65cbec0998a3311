"""PageRank by power iteration, with a bound on its true error."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from perron.algorithms.pagerank import sql
from perron.algorithms.pagerank.bound import ErrorBound, enough_iterations
from perron.algorithms.pagerank.walk import Convention, Walk
from perron.engines.settings import check_choice
from perron.engines.sql import Scope
from perron.graph.base import id_list
from perron.graph.graph import Graph, data_of
from perron.graph.tables import TableGraph
from perron.model.errors import InputError
from perron.run.loop import run
from perron.run.result import Result
from perron.run.rows import Order
from perron.run.steps import Algorithm, Rounds, State

if TYPE_CHECKING:
    from perron.graph.arrays import ArrayGraph

DEFAULT_TOLERANCE = 1e-6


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
    check_parameters(damping, iterations, tolerance, max_iterations, convention)
    data = data_of(graph)
    damping, tolerance = float(damping), tolerance and float(tolerance)
    chosen = (
        None if personalize is None else sorted(data.numbers(id_list(personalize), "--personalize"))
    )
    if chosen == []:
        raise InputError("personalize is empty. Give at least one id, or None.")
    if iterations is None:
        tolerance = tolerance or DEFAULT_TOLERANCE
        max_iterations = max_iterations or enough_iterations(damping, tolerance)
    walk = Walk(damping, convention, data.vertex_count, chosen)
    bound = ErrorBound(walk, tolerance)
    return run(
        graph,
        Algorithm(
            "pagerank",
            {
                "damping": damping,
                "iterations": iterations,
                "tolerance": tolerance,
                "max_iterations": max_iterations,
                "convention": convention,
                "personalize": chosen and data.ids_of(chosen),
            },
            kernel=partial(_kernel, walk, iterations is None),
            steps=partial(sql.steps, walk),
            block_steps=partial(_block_steps, walk),
            order=Order("pagerank"),
            limit=max_iterations if iterations is None else iterations,
            stop_at_limit="max_iterations" if iterations is None else "iterations",
            judge=bound.judge,
            conclude=bound.conclude,
        ),
    )


def check_parameters(
    damping: float,
    iterations: int | None,
    tolerance: float | None,
    max_iterations: int | None,
    convention: str,
) -> None:
    check_choice("--convention", convention, Convention)
    if not 0 <= damping < 1:
        raise InputError(f"--damping must be at least 0 and below 1, not {damping}.")
    if iterations is not None and (tolerance is not None or max_iterations is not None):
        raise InputError(
            "--iterations runs exactly that many, so it cannot go with --tolerance or "
            "--max-iterations. Give one or the other."
        )
    if tolerance is not None and not 0 < tolerance < float("inf"):
        raise InputError(f"--tolerance must be a number above 0, not {tolerance}.")
    for option, count, least in (
        ("--iterations", iterations, 0),
        ("--max-iterations", max_iterations, 1),
    ):
        if count is not None and not (count >= least and count % 1 == 0):
            raise InputError(f"{option} must be a whole number from {least} up, not {count}.")


def _kernel(walk: Walk, to_tolerance: bool, graph: "ArrayGraph", state: State | None) -> Rounds:
    from perron.algorithms.pagerank.kernel import steps

    return steps(walk, to_tolerance, graph, state)


def _block_steps(walk: Walk, graph: TableGraph, db: Scope, state: State | None) -> Rounds:
    from perron.algorithms.pagerank.blocks import steps

    return steps(walk, graph, db, state)
