"""HITS: the authorities are the dominant eigenvector of sum_in(sum_out(x))."""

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
from perron.primitives.sums import Edges
from perron.run.loop import run
from perron.run.result import Result
from perron.run.rows import Rows
from perron.run.steps import Algorithm, Findings, Order, Round, Rounds, State

ALGORITHM = Algorithm("hits", ("id", "authority", "hub"), Order("authority"))


def hits(graph: Graph, *, tolerance: float = 1e-8, max_iterations: int = MOST_ITERATIONS) -> Result:
    """Score authorities, which good hubs point to, and hubs, which point to good authorities.

    Args:
        graph: A weight is a strength, and repeated edges add.
        tolerance: The largest residual.
        max_iterations: Give up on the tolerance here, with a warning.

    Returns:
        The columns `id`, `authority` and `hub`, which each sum to 1. The record's `findings` hold
        the `residual`.

    >>> hits(Graph({"src": ["a", "b"], "dst": ["c", "c"]})).top(1).to_pylist()
    [{'id': 'c', 'authority': 1.0, 'hub': 0.0}]

    J. Kleinberg, Authoritative Sources in a Hyperlinked Environment, 1999.
    """
    rule = stopping_rule(tolerance, max_iterations)
    return run(graph, plan_of(graph, ALGORITHM, rule, partial(_steps, tolerance), _conclude))


def _steps(tolerance: float, edges: Edges, state: State | None) -> Rounds:
    incoming, scale = strengths(edges)
    scale = scale or 1

    def product(authorities: Array) -> Array:
        return edges.sum_in(edges.sum_out(authorities) / scale) / scale

    def answer(authorities: Array) -> dict[str, Array]:
        return {
            "authority": _shares(authorities),
            "hub": _shares(edges.sum_out(authorities) / scale),
        }

    return dominant(product, incoming / scale, 0, tolerance, answer, state)


def _shares(values: Array) -> Array:
    """With no edge, all are equal."""
    return values / values.sum() if values.any() else np.ones(len(values)) / max(len(values), 1)


def _conclude(rows: Rows, last: Round, iterations: int) -> Findings:
    sentences = about_residual("HITS", last, iterations)
    if not last.details["eigenvalue"]:
        sentences = ["No edge has any weight, so all scores are equal."]
    return Findings({"residual": last.details["residual"]}, sentences)
