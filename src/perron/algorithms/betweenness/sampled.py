"""Sample shortest paths until every score is known well enough.

A score is the chance p that a random path holds the vertex. After t paths with the share q, the
chance that t * KL(q, p) > ln(1 / risk) is at most `risk` on each side (Chernoff). A large p needs
the most paths, so those get most of the risk: a pilot sample, which then counts no more, ranks the
vertices, and rank r gets a part in proportion to 1 / r. The pilot also says when first to look.
"""

import math
from collections.abc import Generator

import numpy as np

from perron.algorithms.betweenness.paths import Network, draw
from perron.algorithms.betweenness.scored import Scored
from perron.algorithms.betweenness.ties import Ties
from perron.algorithms.betweenness.trees import peel
from perron.algorithms.searches import Accuracy
from perron.algorithms.searches.tasks import Searches, Task
from perron.graph.arrays.csr import cheapest_incoming
from perron.graph.arrays.graph import ArrayGraph
from perron.model.arrays import Array
from perron.primitives.workers import Workers
from perron.run.steps import Round

_PILOT_HITS, _LONGEST_PILOT = 10, 20_000  # a score as large as the error is hit so often
_MARGIN = 1.1  # more than seems needed, since a second look has less risk to spend
_GROWTH = 1.3  # fixed: the bound holds only at sizes that the sample itself did not choose
_SMALLEST_ERROR = 1e-12
_HEAP_FACTOR, _FEW_PATHS = 8, 16


def steps(
    accuracy: Accuracy, scored: Scored, ties: Ties, graph: ArrayGraph, workers: Workers
) -> Generator[Round, None, bool]:
    """Returns False, with no answer, once an exact run seems quicker."""
    assert accuracy.error is not None
    size, ahead, behind = scored.vertices, scored.rows, graph.view(cheapest_incoming)
    scale = size * (size - 1) / scored.pairs
    error = max(accuracy.error, _SMALLEST_ERROR) / scale
    offsets, ends = (ahead.offsets, behind.offsets), (ahead.neighbours, behind.neighbours)
    costs = None
    if ahead.weights is not None and behind.weights is not None:
        costs = ahead.weights, behind.weights
    network = Network(offsets, ends, costs, ties, int(accuracy.seed), scored.edges)
    pilot = min(math.ceil(_PILOT_HITS / error), _LONGEST_PILOT)
    searches = Searches(draw, network, pilot, workers)
    affordable = _price_of_exact(network, graph.directed, pilot)

    def add(hits: Array, first: int, end: int) -> Generator[Round, None, None]:
        for done, part in searches.parts(first, end):
            np.add.at(hits, scored.places(*np.divmod(part, size)) if scored.edges else part, 1)
            if searches.is_round_over():
                yield Round(dict, progress=(done, end))

    yield Round(dict)
    if pilot > affordable or not scored.count:
        return False
    yield from add(hits := np.zeros(scored.count, np.int64), 0, pilot)
    rule = Rule(hits, error)
    wanted = math.ceil(_MARGIN * rule.samples_needed(hits, pilot, next(accuracy.risks())))
    samples, hits = 0, np.zeros_like(hits)
    for risk in accuracy.risks():
        if wanted > affordable:
            return False
        yield from add(hits, pilot + samples, pilot + wanted)
        samples, wanted = wanted, math.ceil(_GROWTH * wanted)
        if rule.samples_needed(hits, samples, risk) <= samples:
            break
    scores = np.minimum(hits * (scale / samples), 1)
    details = {"exact": False, "samples": samples, "error_bound": float(accuracy.error)}
    yield Round(lambda: scored.answer(scores), details=details, stop="converged", progress=(1, 1))
    return True


def _price_of_exact(network: Network, directed: bool, pilot: int) -> int:
    """About how many paths can be drawn in the time of an exact run."""
    offsets, ends = network.offsets[0], network.ends[0]
    sources = len(offsets) - 1
    steps_a_search = (sources + len(ends)) * (1 if network.costs is None else _HEAP_FACTOR)
    paths, _ = draw(network, Task(0, pilot, steps_a_search))
    if paths < _FEW_PATHS:  # as in a long, thin graph, which may be mostly trees
        sources = int(np.count_nonzero(peel(offsets, ends, directed).parents < 0))
    return sources * paths


class Rule:
    """How many paths it takes to put every chance within `error`."""

    def __init__(self, pilot_hits: Array, error: float) -> None:
        self._error, count = error, len(pilot_hits)
        seen = np.flatnonzero(pilot_hits)
        self._ranks = np.full(count, count)
        self._ranks[seen[np.argsort(-pilot_hits[seen], kind="stable")]] = 1 + np.arange(len(seen))
        self._parts = 2 * (1 + math.log(count))  # two sides, and at least the sum of 1 / r

    def samples_needed(self, hits: Array, samples: int, risk: float) -> float:
        seen = np.flatnonzero(hits)
        # One last entry stands for all that were never hit.
        shares, ranks = np.append(hits[seen] / samples, 0), np.append(self._ranks[seen], len(hits))
        nearest = np.minimum(_divergence(shares, self._error), _divergence(1 - shares, self._error))
        return float((np.log(ranks * self._parts / risk) / nearest).max())


def _divergence(q: Array, error: float) -> Array:
    """Kullback and Leibler's, of the chance q from q + error; infinite if that is no chance."""
    with np.errstate(all="ignore"):
        hit, missed = -q * np.log1p(error / q), (q - 1) * np.log1p(-error / (1 - q))
    return np.where(q + error < 1, np.where(q > 0, hit, 0) + missed, np.inf)
