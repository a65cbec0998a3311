"""Eigenvector centrality: the dominant eigenvector of sum_in(x)."""

from functools import partial

import numpy as np

from perron.algorithms.spectral import (
    MOST_ITERATIONS,
    about_residual,
    dominant,
    plan_of,
    stopping_rule,
    strengths,
)
from perron.graph.graph import Graph
from perron.model.arrays import Array
from perron.model.errors import InputError
from perron.model.text import counted
from perron.primitives.sums import Edges
from perron.run.loop import run
from perron.run.result import Result
from perron.run.rows import Rows
from perron.run.steps import Algorithm, Findings, Order, Round, Rounds, State

ALGORITHM = Algorithm("eigenvector", ("id", "eigenvector"), Order("eigenvector"))
_SHIFT = 0.125  # without one, the scores of a bipartite graph swing between its sides
_NEGLIGIBLE = 1e-3  # of the score that each would have if all were equal


def eigenvector(
    graph: Graph, *, tolerance: float = 1e-8, max_iterations: int = MOST_ITERATIONS
) -> Result:
    """Score each vertex in proportion to the scores of the vertices that point to it.

    Only the part of the graph with the largest eigenvalue, and what it reaches, scores above 0.

    Args:
        graph: A weight is a strength, and repeated edges add.
        tolerance: The largest residual.
        max_iterations: Give up on the tolerance here, with a warning.

    Returns:
        The columns `id` and `eigenvector`, of length 1. The record's `findings` hold the
        `eigenvalue`, the `residual`, and how many scores are `negligible`.

    Raises:
        InputError: The graph has no cycle, and so no answer. `katz` has one.

    >>> star = Graph({"src": ["a", "b"], "dst": ["c", "c"]}, directed=False)
    >>> round(eigenvector(star).record["findings"]["eigenvalue"] ** 2, 6)
    2.0

    P. Bonacich, Power and Centrality: A Family of Measures, 1987.
    """
    rule = stopping_rule(tolerance, max_iterations)
    return run(graph, plan_of(graph, ALGORITHM, rule, partial(_steps, tolerance), _conclude))


def _steps(tolerance: float, edges: Edges, state: State | None) -> Rounds:
    from perron.primitives.acyclic import is_acyclic

    if edges.vertex_count and is_acyclic(edges):
        remedy = "Use katz, or give --undirected" if edges.directed else "Use katz"
        raise InputError(
            "The graph has no cycle of edges that weigh anything, so eigenvector centrality has "
            f"no answer. {remedy}."
        )
    scale = strengths(edges)[1] or 1
    start = np.ones(edges.vertex_count)
    # A loose tolerance, or a large graph, must not make ordinary scores pass for nothing.
    negligible = min(10 * tolerance, _NEGLIGIBLE / max(edges.vertex_count, 1) ** 0.5)

    def product(x: Array) -> Array:
        return edges.sum_in(x) / scale

    for done in dominant(product, start, _SHIFT, tolerance, lambda x: {"eigenvector": x}, state):
        done.details["eigenvalue"] *= scale
        done.details["negligible"] = int(np.count_nonzero(done.state["x"] < negligible))
        yield done


def _conclude(rows: Rows, last: Round, iterations: int) -> Findings:
    facts = {name: last.details[name] for name in ("eigenvalue", "residual", "negligible")}
    sentences = about_residual("Eigenvector centrality", last, iterations)
    if facts["negligible"]:
        sentences.append(
            f"{counted(facts['negligible'], 'score is', 'scores are')} about 0: cut off, or far, "
            "from the graph's strongest part. katz tells such vertices apart."
        )
    return Findings(facts, sentences)
