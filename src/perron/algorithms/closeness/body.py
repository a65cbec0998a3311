"""Search from a sample if that is asked for and is quicker, or else from every vertex."""

import math
from collections.abc import Generator

import numpy as np

from perron.algorithms.closeness.sums import (
    DISTANCES,
    EXACT_COLUMNS,
    INVERSES,
    REACHED_BY,
    SAMPLED_COLUMNS,
    Network,
    from_sources,
    lanes_for,
    to_targets,
)
from perron.algorithms.searches import Accuracy, rounding
from perron.algorithms.searches.tasks import Searches, Task, shuffled
from perron.graph.arrays.csr import cheapest, cheapest_incoming
from perron.graph.arrays.graph import ArrayGraph
from perron.model.arrays import Array
from perron.model.errors import InputError
from perron.primitives.workers import Workers
from perron.run.steps import Round, Rounds, State

_GROWTH = 1.5  # of the sample, from one look to the next


def steps(accuracy: Accuracy, graph: ArrayGraph, workers: Workers, state: State | None) -> Rounds:
    ahead, behind = graph.view(cheapest), graph.view(cheapest_incoming)
    lanes, size = lanes_for(ahead, behind), graph.vertex_count
    sources = shuffled(np.flatnonzero(np.diff(ahead.offsets)), lanes)
    network = Network(ahead, behind, sources, lanes, EXACT_COLUMNS)
    if accuracy.error is not None and len(sources) and not state:
        is_done = yield from _sampled(accuracy, network, graph, workers)
        if is_done:
            return
    total = -(-len(sources) // lanes)
    searches = Searches(from_sources, network, total, workers)
    sums = yield from searches.summed(np.zeros((size, EXACT_COLUMNS)), accuracy.remedy(), state)
    scores = _scores(sums, size - 1, size - 1)
    bound = rounding(size) * float(scores["closeness"].max(initial=0))
    details = {"exact": True, "searches": len(sources), "error_bound": bound}
    yield Round(lambda: scores, details=details, stop="done", progress=(total, total))


def _sampled(
    accuracy: Accuracy, network: Network, graph: ArrayGraph, workers: Workers
) -> Generator[Round, None, bool]:
    """Returns False, with no answer, once the sample would be over half of the sources."""
    from perron.algorithms.closeness.intervals import Intervals, fewest_samples

    assert accuracy.error is not None
    size, lanes, affordable = graph.vertex_count, network.lanes, len(network.vertices) // 2
    if (wanted := fewest_samples(accuracy.error, size, next(accuracy.risks()))) > affordable:
        return False
    sources = np.random.default_rng(accuracy.seed).integers(size, size=affordable + lanes)
    network = network._replace(vertices=sources, columns=SAMPLED_COLUMNS)
    searches = Searches(from_sources, network, math.ceil(wanted / lanes), workers)
    intervals, sums, first = Intervals(graph, accuracy.error), np.zeros((size, SAMPLED_COLUMNS)), 0
    yield Round(dict)
    for risk in accuracy.risks():
        if wanted > affordable:
            return False
        for done, part in searches.parts(first, end := math.ceil(wanted / lanes)):
            sums += part
            if searches.is_round_over():
                yield Round(dict, progress=(done, end))
        first, samples = end, end * lanes
        draws = samples - np.bincount(sources[:samples], minlength=size)  # of other vertices
        scores = _scores(sums, draws, size - 1)
        loose, bound = intervals.check(sums, draws, scores["closeness"], risk)
        # A search back from a vertex costs in proportion to how many reach it. By hops it would
        # be one lane of 64, and the few that reach it cannot lift a vertex out of the error.
        work, wanted = (sums[loose, REACHED_BY] + 1) / samples, samples * _GROWTH
        if not len(loose) or (network.ahead.weights is not None and work.sum() < wanted - samples):
            break
    if len(loose):
        cuts = np.flatnonzero(np.diff(np.cumsum(work) // searches.items_a_task, prepend=-1))
        tasks = list(map(Task, cuts.tolist(), [*cuts[1:].tolist(), len(loose)]))
        share = workers.send(network._replace(vertices=loose))
        for task, (_, part) in zip(tasks, share(to_targets, tasks), strict=True):
            for name, values in _scores(part, size - 1, size - 1).items():
                scores[name][loose[task.first : task.end]] = values
            if searches.is_round_over():
                yield Round(dict, progress=(task.end, len(loose)))
    bound += rounding(size) * float(scores["closeness"].max())
    details = {"exact": False, "samples": samples, "searches": len(loose), "error_bound": bound}
    yield Round(lambda: scores, details=details, stop="converged", progress=(1, 1))
    return True


def _scores(sums: Array, draws: Array | int, others: int) -> dict[str, Array]:
    """From each vertex's sums over `draws` sources that stand for all its `others`."""
    reached_by, distances = sums[:, REACHED_BY], sums[:, DISTANCES]
    with np.errstate(all="ignore"):
        closeness = np.where(distances > 0, reached_by / distances * (reached_by / draws), 0)
        harmonic = sums[:, INVERSES] * (others / np.maximum(draws, 1))
    if not all(np.isfinite(values).all() for values in (distances, closeness, harmonic)):
        raise InputError(
            "The distances, or their inverses, add up to more than a float holds. "
            "Scale the weights towards 1."
        )
    return {"closeness": closeness, "harmonic": harmonic}
