"""What gets a score, vertices or edges, and on which scale."""

from functools import cached_property

import numpy as np

from perron.engines.native.memory import kept
from perron.graph.arrays.csr import Csr
from perron.model.arrays import Array


class Scored:
    """`rows` rise, and have no loop or repeat. An undirected edge has its smaller end first."""

    def __init__(self, rows: Csr, directed: bool, edges: bool) -> None:
        self.rows, self.directed, self.edges = rows, directed, edges
        self.vertices = size = len(rows.offsets) - 1
        self.count = len(rows.neighbours) // (1 if directed else 2) if edges else size
        # A vertex can lie only between the others.
        self.pairs = max((size - 1) * (size if edges else size - 2), 1)

    def places(self, src: Array, dst: Array) -> Array:
        """Where these arcs' edges are among the scores."""
        if not self.directed:
            src, dst = np.minimum(src, dst), np.maximum(src, dst)
        return np.searchsorted(self._keys, src.astype(np.int64) * self.vertices + dst)

    def answer(self, scores: Array) -> dict[str, Array]:
        if not self.edges:
            return {"betweenness": scores}
        src, dst = np.divmod(self._keys, max(self.vertices, 1))
        return {"v": src, "dst": dst, "betweenness": scores}

    @cached_property
    def _keys(self) -> Array:
        src, dst = owners(self.rows.offsets), self.rows.neighbours
        keys = src.astype(np.int64) * self.vertices + dst
        return kept(keys if self.directed else keys[src < dst])


def owners(offsets: Array) -> Array:
    """The row that each arc is in."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))
