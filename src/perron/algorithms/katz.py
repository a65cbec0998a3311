"""Katz centrality: x = 1 + alpha * sum_in(x), with a bound on its true error.

If a step moves no value of a positive x by more than e < 1, then the sums converge and every value
is within e times the exact one, because (I - alpha * A) has an inverse with no negative entry.
Scaling to length 1 makes that 2e / (1 - e).
"""

import math
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from perron.algorithms.spectral import MOST_ITERATIONS, ending, stopping_rule, strengths, unit
from perron.graph.graph import Graph
from perron.model.arrays import Array
from perron.model.errors import InputError
from perron.primitives.sums import Edges
from perron.run.loop import run
from perron.run.proof import prove, rounded_up
from perron.run.result import Result
from perron.run.rows import Rows
from perron.run.steps import Algorithm, Findings, Order, Plan, Round, Rounds, State

ALGORITHM = Algorithm("katz", ("id", "katz"), Order("katz"))
_USUAL_ALPHA = 0.1
_PATIENCE, _GROWN = 50, 1e12  # sums that still grow by then, or to this, are looked into


def katz(
    graph: Graph,
    *,
    alpha: float | None = None,
    tolerance: float = 1e-6,
    max_iterations: int = MOST_ITERATIONS,
) -> Result:
    """Score each vertex by the walks that end at it, a walk of k edges counting alpha^k.

    Args:
        graph: A weight is a strength, and repeated edges add.
        alpha: Below 1 / the largest eigenvalue. By default 0.1, as in NetworkX, unless that is
            over nine tenths of the limit; then half the limit.
        tolerance: The largest error of a score, as a share of that score.
        max_iterations: Give up on the tolerance here, with a warning.

    Returns:
        The columns `id` and `katz`, of length 1. The record holds `error_bound`, and under
        `findings` the `alpha` and the number of top places that the bound proves.

    Raises:
        InputError: A parameter is out of range. If it is `alpha`, the message gives the limit.

    >>> katz(Graph({"src": ["a", "b"], "dst": ["b", "c"]})).top(1)["id"].to_pylist()
    ['c']

    L. Katz, A New Status Index Derived from Sociometric Analysis, 1953.
    """
    rule = check_parameters(alpha, tolerance, max_iterations)
    body = partial(_steps, alpha, tolerance)
    limit = rule["max_iterations"]
    return run(graph, Plan(ALGORITHM, rule, over_edges=body, limit=limit, conclude=_conclude))


def check_parameters(alpha: float | None, tolerance: float, max_iterations: int) -> dict[str, Any]:
    if alpha is not None and not 0 <= alpha < math.inf:
        raise InputError(f"--alpha must be a number from 0 up, not {alpha}.")
    return {"alpha": alpha} | stopping_rule(tolerance, max_iterations)


def _steps(given: float | None, tolerance: float, edges: Edges, state: State | None) -> Rounds:
    alpha = state["alpha"] if state else _safe_alpha(edges) if given is None else float(given)
    x, moved = (state["x"], state["moved"]) if state else (np.ones(edges.vertex_count), 1.0)
    for steps in count():
        largest = float(x.max(initial=0))
        if not largest < _GROWN or (steps == _PATIENCE and moved >= 1):
            _refuse_if_too_large(alpha, edges, is_hopeless=not largest < _GROWN)
        e = moved + (2 * edges.most_terms + 8) * 2.0**-52 * largest  # with the sums' rounding
        bound = 2 * e / (1 - e) + len(x) * 2.0**-52 if e < 1 else None
        yield Round(
            partial(_answer, x),
            {"x": x, "alpha": alpha, "moved": moved},
            max_change=moved,
            details={"alpha": alpha, "error_bound": bound},
            stop="converged" if bound is not None and bound <= tolerance else None,
        )
        before, x = x, 1 + alpha * edges.sum_in(x)
        moved = float(np.abs(x - before).max(initial=0))


def _answer(x: Array) -> dict[str, Array]:
    return {"katz": unit(x)}


def _eigenvalue_at_most(edges: Edges, enough: float, gain: float) -> float:
    """No eigenvalue exceeds the most that a product multiplies a positive vector by (Collatz)."""
    x, (image, bound) = np.ones(edges.vertex_count), strengths(edges)
    stalls = 0
    for _ in range(200):
        if bound <= enough or stalls == 3:
            break
        x = np.maximum(image / image.max() + x / (4 * x.max()), 1e-100)
        x /= x.max()
        image = edges.sum_in(x)
        before, bound = bound, min(bound, float((image / x).max()))
        stalls = stalls + 1 if bound > before * (1 - gain) else 0
    return bound


def _safe_alpha(edges: Edges) -> float:
    enough = 0.9 / _USUAL_ALPHA
    bound = _eigenvalue_at_most(edges, enough, gain=0.02)
    return _USUAL_ALPHA if bound <= enough else float(f"{0.5 / bound:.2g}")


def _refuse_if_too_large(alpha: float, edges: Edges, is_hopeless: bool) -> None:
    limit = 1 / _eigenvalue_at_most(edges, 0, gain=1e-5)
    if alpha >= limit or is_hopeless:
        digit = 10.0 ** (math.floor(math.log10(limit := min(limit, alpha))) - 2)
        largest = (math.ceil(limit / digit - 1e-6) - 1) * digit
        raise InputError(
            f"Katz's sums keep growing at --alpha {alpha:g}. The largest that is sure to work on "
            f"this graph is {largest:.3g}; a smaller one is quicker."
        )


def _conclude(rows: Rows, last: Round, iterations: int) -> Findings:
    alpha, bound = last.details["alpha"], last.details["error_bound"]
    measure, proven, places = "its error has no bound yet", 0, "That proves no place."
    if bound is not None:
        measure = f"the error bound is {rounded_up(bound)} of each score"
        top = rows.read(ALGORITHM.order, 1).read_all()["katz"].to_pylist()
        proven, places = prove(rows, "katz", bound * max(top, default=0))
    opening = ending(f"Katz with alpha {alpha:g}", last, iterations, measure)
    return Findings({"alpha": alpha, "proven_places": proven}, [opening, places], bound)
