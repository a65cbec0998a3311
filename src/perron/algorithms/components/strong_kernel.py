"""Strong components by one depth-first search, on explicit stacks.

One word a vertex, its mark, says all that an arc into it needs to know: 0 before the search finds
it, then the earliest open vertex that it is known to reach, and at last CLOSED plus its label.
Closed marks are larger than all others, so taking a minimum ignores them with no test.

D. Pearce, A Space-Efficient Algorithm for Finding Strongly Connected Components, 2016.
"""

import numpy as np

from perron.engines.native.compiler import helper, kernel
from perron.graph.arrays import ArrayGraph
from perron.graph.csr import outgoing
from perron.model.arrays import Array
from perron.run.steps import Round, Rounds

U = np.uint32
_CLOSED = 1 << 31


def steps(graph: ArrayGraph) -> Rounds:
    arcs = graph.view(outgoing)
    yield Round(lambda: {"component": np.arange(graph.vertex_count)})
    labels = _search(arcs.offsets, arcs.neighbours)
    yield Round(lambda: {"component": labels}, stop="done")


def label_arcs(src: Array, dst: Array) -> tuple[Array, Array]:
    """The ends of some arcs, whatever their numbers, and the component of each."""
    vertices, ends = np.unique(np.concatenate([src, dst]), return_inverse=True)
    src, dst = np.split(ends.astype(np.int32), 2)
    offsets = np.concatenate([[0], np.cumsum(np.bincount(src, minlength=len(vertices)))])
    return vertices, vertices[_search(offsets, dst[np.argsort(src)])]


@kernel
def _search(offsets: Array, neighbours: Array) -> Array:
    size = len(offsets) - 1
    marks = np.zeros(size, U)
    opened = np.empty(size, U)  # the open vertices, in the order found; marks count from 1 here
    path, next_arcs = np.empty(size, U), np.empty(size, np.int64)  # path: places in `opened`
    for start in range(size):
        if marks[start]:
            continue
        opened[0], marks[start], path[0], next_arcs[0] = start, 1, 0, offsets[start]
        count, depth = 1, 0
        while depth >= 0:
            v = opened[path[depth]]
            arc, end, lowest = next_arcs[depth], offsets[v + 1], marks[v]
            while arc < end:
                mark = marks[U(neighbours[np.uint64(arc)])]
                if not mark:
                    break
                lowest = min(lowest, mark)
                arc += 1
            marks[v] = lowest
            if arc < end:
                next_arcs[depth] = arc  # to read the neighbour's mark on the way back
                found = U(neighbours[arc])
                depth += 1
                opened[count], path[depth], next_arcs[depth] = found, count, offsets[found]
                count += 1
                marks[found] = count
            else:
                if lowest == path[depth] + 1:
                    _close(opened[path[depth] : count], marks)
                    count = path[depth]
                depth -= 1
    marks -= U(_CLOSED)
    return marks.view(np.int32)


@helper
def _close(members: Array, marks: Array) -> None:
    mark = _CLOSED + members.min()
    for v in members:
        marks[v] = mark
