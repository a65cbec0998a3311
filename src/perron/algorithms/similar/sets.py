"""What both kernels' bodies share: the sets of neighbours, the sources, and the growing answer."""

from typing import NamedTuple

import numpy as np

from perron.algorithms.row_limit import BYTES_PER_ROW
from perron.algorithms.similar.question import Question
from perron.algorithms.similar.sides import mask_of
from perron.engines.native.growing import Growing
from perron.graph.arrays import csr
from perron.graph.arrays.csr import Csr
from perron.graph.arrays.graph import ArrayGraph
from perron.graph.base import GraphData
from perron.model.arrays import Array
from perron.model.errors import InputError
from perron.model.text import size
from perron.run.steps import State

_BYTES_PER_EDGE = 24  # while the sets are sorted


class Part(NamedTuple):
    v: Array
    other: Array
    similarity: Array


def _either_way(graph: ArrayGraph) -> Csr:
    return csr.transposed(csr.simple(graph), graph.threads)


def sets_of(graph: ArrayGraph, direction: str, turned: bool = False) -> Csr:
    """Each vertex's neighbours; or `turned`, the vertices that it is a neighbour of.

    Rows rise, so they are the same on every engine.
    """
    if direction == "both" or not graph.directed:
        return graph.view(_either_way)
    rows = graph.view(csr.cheapest if (direction == "out") != turned else csr.cheapest_incoming)
    return rows._replace(weights=None)


def sources_of(question: Question, data: GraphData, sets: Csr) -> Array:
    chosen = mask_of(data, question.of_side) & (np.diff(sets.offsets) > 0)
    if question.of is not None:
        chosen &= np.bincount(np.array(question.of, int), minlength=len(chosen)) > 0
    return np.flatnonzero(chosen)


def check_scratch(question: Question, graph: ArrayGraph, per_vertex: int) -> None:
    byte_count = graph.vertex_count * per_vertex + graph.edge_count * _BYTES_PER_EDGE
    if byte_count > (room := question.room * BYTES_PER_ROW):
        raise InputError(
            f"Comparing vertices needs about {size(byte_count)} beside the graph, and there is "
            f"room for {size(room)}. Give fewer --threads, or more memory."
        )


class Found:
    """The rows so far."""

    def __init__(self, question: Question, most: int, state: State | None) -> None:
        kinds = np.int32, np.int32, np.float64
        self._question, expected = question, min(most, question.room, 1 << 26)
        self._columns = [Growing(expected, kind) for kind in kinds]
        if state:
            self.add(Part(*(state[name] for name in Part._fields)))

    def add(self, part: Part) -> None:
        if len(self._columns[0].values) + len(part.v) > self._question.room:
            raise self._question.too_many_rows()
        for column, values in zip(self._columns, part, strict=True):
            column.extend(values)

    def columns(self) -> dict[str, Array]:
        return dict(zip(Part._fields, (column.values for column in self._columns), strict=True))
