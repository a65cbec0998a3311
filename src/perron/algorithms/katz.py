"""Katz centrality: the sum of the terms 1, alpha * sum_in(1), ..., with a bound on its true error.

If no value of a term exceeds e < 1, then the sums converge, and all later terms add at most e times
the exact score. Nothing is negative, so rounding too costs each value only a share of itself.
The same holds one step after any positive guess that the step moves by at most e.
Scaling to length 1 makes e into 2e / (1 - e).
"""

import math
from functools import partial
from typing import Any

import numpy as np

from perron.algorithms.spectral import (
    MOST_ITERATIONS,
    dot,
    ending,
    plan_of,
    stopping_rule,
    strengths,
    unit,
)
from perron.graph.graph import Graph
from perron.model.arrays import Array
from perron.model.errors import InputError
from perron.primitives.sums import Edges
from perron.run.loop import run
from perron.run.proof import prove, rounded_up
from perron.run.result import Result
from perron.run.rows import Rows
from perron.run.steps import Algorithm, Findings, Order, Round, Rounds, State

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
        alpha: Below 1 / the largest eigenvalue. By default 0.1, as in NetworkX, if that is sure
            to be under nine tenths of the limit; or else half of what is sure to work.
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
    return run(graph, plan_of(graph, ALGORITHM, rule, partial(_steps, alpha, tolerance), _conclude))


def check_parameters(alpha: float | None, tolerance: float, max_iterations: int) -> dict[str, Any]:
    if alpha is not None and not 0 <= alpha < math.inf:
        raise InputError(f"--alpha must be a number from 0 up, not {alpha}.")
    return {"alpha": alpha} | stopping_rule(tolerance, max_iterations)


def _steps(given: float | None, tolerance: float, edges: Edges, state: State | None) -> Rounds:
    alpha = state["alpha"] if state else _safe_alpha(edges) if given is None else float(given)
    x, term = (state["x"], state["term"]) if state else (np.ones(edges.vertex_count),) * 2
    steps, is_checked = state["steps"] if state else 0, False
    before = None  # the term before
    while True:
        moved, largest = float(term.max(initial=0)), float(x.max(initial=0))
        if not is_checked and (largest >= _GROWN or (steps >= _PATIENCE and moved >= 1)):
            _refuse_if_too_large(alpha, edges)
            is_checked = True
        if math.isinf(largest):
            raise InputError(
                f"Katz's sums are more than a float holds at --alpha {alpha:g}. Give a smaller one."
            )
        rounding = steps * (edges.most_terms + 4) * 2.0**-52
        left, rest = min((moved, 0.0), _geometric_rest(before, term, rounding))
        e = left + (1 + left) * (rounding + 2.0**-51 * bool(rest))
        bound = 2 * e / (1 - e) + (len(x) + 2) * 2.0**-52 if e < 1 else None
        yield Round(
            partial(_answer, x, rest, term),
            {"x": x, "term": term, "alpha": alpha, "steps": steps},
            max_change=moved,
            details={"alpha": alpha, "error_bound": bound},
            stop="converged" if bound is not None and bound <= tolerance else None,
        )
        with np.errstate(over="ignore"):
            before, term = term, alpha * edges.sum_in(term)
            x, steps = x + term, steps + 1


def _geometric_rest(before: Array | None, term: Array, rounding: float) -> tuple[float, float]:
    """If each term is about q times the last, those to come add up to q / (1 - q) of this one.

    Returns the most that a step to that guess moves a value, and the factor.
    """
    if before is None or not 0 < (q := dot(before, term) / (dot(before, before) or 1)) < 1:
        return math.inf, 0.0
    off = float(np.abs(term - q * before).max()) + (rounding + 2.0**-51) * (
        term.max() + before.max()
    )
    return float(off / (1 - q)), q / (1 - q)


def _answer(x: Array, rest: float, term: Array) -> dict[str, Array]:
    x = x + rest * term
    return {"katz": unit(x / x.max(initial=1))}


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


def _refuse_if_too_large(alpha: float, edges: Edges) -> None:
    from perron.primitives.acyclic import is_acyclic

    if is_acyclic(edges):  # every walk ends, so any alpha works
        return
    if alpha >= (limit := 1 / _eigenvalue_at_most(edges, 0, gain=1e-5)):
        digit = 10.0 ** (math.floor(math.log10(limit)) - 2)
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
