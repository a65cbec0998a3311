"""How far sampled closeness can be from the exact one.

Closeness is f / m: the share of the others that reach a vertex, over their mean distance. Those
two, and the mean of 1 / distance, each get an empirical Bernstein interval. It is narrow where the
sample varies little, but needs a sure limit on one distance: a far-off tail may never be drawn.

A. Maurer and M. Pontil, Empirical Bernstein Bounds and Sample Variance Penalization, 2009.
"""

import math

import numpy as np

from perron.algorithms.closeness.longest import longest_into
from perron.algorithms.closeness.sums import (
    DISTANCES,
    INVERSE_SQUARES,
    INVERSES,
    REACHED_BY,
    SQUARES,
)
from perron.graph.arrays.csr import cheapest_incoming
from perron.graph.arrays.graph import ArrayGraph
from perron.model.arrays import Array


def fewest_samples(error: float, vertices: int, risk: float) -> float:
    """Twice what it takes even where nothing varies."""
    return 2 * 7 * _surprise(vertices, risk) / (3 * error)


class Intervals:
    def __init__(self, graph: ArrayGraph, error: float) -> None:
        offsets, _, costs = graph.view(cheapest_incoming)
        self._error, self._is_by_costs = error, costs is not None
        self._open = np.flatnonzero(np.diff(offsets))  # with no edge in, both scores are 0
        self._longest = longest_into(graph)[self._open]
        self._shortest = 1.0 if costs is None else np.minimum.reduceat(costs, offsets[self._open])

    def check(self, sums: Array, draws: Array, scores: Array, risk: float) -> tuple[Array, float]:
        """The vertices that may be off by too much, and the largest error of the others."""
        surprise, shortest, longest = _surprise(len(sums), risk), self._shortest, self._longest
        sums, draws, scores = sums[self._open], draws[self._open], scores[self._open]
        hits = sums[:, REACHED_BY]

        def interval(count: Array, total: Array, squares: Array, span: Array | float) -> Array:
            """Its middle and its radius."""
            variance = np.maximum(squares - total * total / count, 0) / (count - 1)
            radius = np.sqrt(2 * variance * surprise / count) + 7 * span * surprise / (
                3 * count - 3
            )
            return np.array([total / count, np.where(count > 1, radius, np.inf)])

        with np.errstate(all="ignore"):  # what overflows, or divides by zero, ends up as loose
            share, share_off = interval(draws, hits, hits, 1.0)
            mean, mean_off = interval(
                hits, sums[:, DISTANCES], sums[:, SQUARES], longest - shortest
            )
            _, inverse_off = interval(
                draws, sums[:, INVERSES], sums[:, INVERSE_SQUARES], 1 / shortest
            )
            low = np.fmax(share - share_off, 0) / np.fmin(mean + mean_off, longest)
            high = np.fmin(share + share_off, 1) / np.fmax(mean - mean_off, shortest)
            off = np.maximum(high - scores, scores - low)
            scale = low[np.isfinite(low) & (mean > 0)].max(initial=0) if self._is_by_costs else 1
            is_near = (off <= self._error * scale) & (inverse_off * shortest <= self._error)
        return self._open[~is_near], float(off[is_near].max(initial=0))


def _surprise(vertices: int, risk: float) -> float:
    """Each vertex has three intervals, each with two sides, each of which can fail in two ways."""
    return math.log(12 * vertices / risk)
