"""One search a round, from each landmark in turn; threads take a landmark each."""

from collections.abc import Callable
from functools import partial

import numpy as np

from perron.algorithms.distances.costs import cheapest_first
from perron.algorithms.distances.hops import breadth_first
from perron.graph.arrays.csr import incoming, outgoing
from perron.graph.arrays.graph import ArrayGraph
from perron.model.arrays import Array
from perron.run.steps import Round, Rounds, State

# Sorting the arcs by their other end costs as much as looking back saves in this many searches.
_LANDMARKS_TO_LOOK_BACK = 8


def steps(landmarks: list[int], backwards: bool, graph: ArrayGraph, state: State | None) -> Rounds:
    search = _search(graph, backwards, len(landmarks))
    found = dict(state or {})

    def answer() -> dict[str, Array]:
        vertices = [found[f"v{landmark}"] for landmark in landmarks]
        return {
            "v": np.concatenate(vertices),
            "landmark": np.repeat(np.array(landmarks, np.int32), [len(v) for v in vertices]),
            "distance": np.concatenate([found[f"distance{landmark}"] for landmark in landmarks]),
        }

    yield Round(answer, found)
    left = [landmark for landmark in landmarks if f"v{landmark}" not in found]
    for landmark, reached in zip(left, graph.threads.stream(search, left), strict=True):
        found[f"v{landmark}"], found[f"distance{landmark}"] = reached
        yield Round(answer, found, len(reached[0]), stop="done" if landmark == left[-1] else None)


def _search(
    graph: ArrayGraph, backwards: bool, searches: int
) -> Callable[[int], tuple[Array, Array]]:
    """From a landmark to the vertices that it reaches, and their distances."""
    ahead, behind = (incoming, outgoing) if backwards else (outgoing, incoming)
    offsets, neighbours, weights = graph.view(ahead)
    if weights is not None:
        return partial(cheapest_first, offsets, neighbours, weights)
    if graph.directed and searches < _LANDMARKS_TO_LOOK_BACK:
        return partial(breadth_first, offsets, neighbours, offsets[:0], neighbours[:0])
    return partial(breadth_first, offsets, neighbours, *graph.view(behind)[:2])
