"""One search a round, from each landmark in turn; threads take a landmark each."""

from collections.abc import Callable
from functools import partial

import numpy as np

from perron.engines.native.scratch import Scratch
from perron.graph.arrays.csr import incoming, outgoing
from perron.graph.arrays.graph import ArrayGraph
from perron.model.arrays import Array
from perron.primitives.breadth_first import BreadthFirst
from perron.primitives.dijkstra import Dijkstra
from perron.run.steps import Round, Rounds, State

# Sorting the arcs by their other end costs as much as looking back saves in this many searches.
_LANDMARKS_TO_LOOK_BACK = 8


def steps(landmarks: list[int], backwards: bool, graph: ArrayGraph, state: State | None) -> Rounds:
    searcher = _searcher(graph, backwards, len(landmarks))
    searches = Scratch(searcher, graph.threads, graph.vertex_count, graph.edge_count)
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
    results = searches.stream(lambda landmark, search: search(landmark), left)
    for landmark, reached in zip(left, results, strict=True):
        found[f"v{landmark}"], found[f"distance{landmark}"] = reached
        yield Round(answer, found, len(reached[0]), stop="done" if landmark == left[-1] else None)


def _searcher(
    graph: ArrayGraph, backwards: bool, searches: int
) -> Callable[[], BreadthFirst | Dijkstra]:
    ahead, behind = (incoming, outgoing) if backwards else (outgoing, incoming)
    if graph.weight:
        return partial(Dijkstra, graph.view(ahead))
    looks_back = not graph.directed or searches >= _LANDMARKS_TO_LOOK_BACK
    return partial(BreadthFirst, graph.view(ahead), graph.view(behind) if looks_back else None)
