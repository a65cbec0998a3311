"""What the peers for triangles, cores and communities share. Arguments: FILE 0 RECORD ALGORITHM."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers import Job


class Structure(Job):
    def __init__(self) -> None:
        super().__init__()
        self.algorithm = self.extras.pop()

    def read(self) -> tuple[Any, Any, int]:
        """Both ends of each edge, and the count of vertices. Only communities keep repeats."""
        import polars as pl

        from benchmarks.peers.numbering import numbered_edges

        self.extras = ["plain"]
        a, b, ids = numbered_edges(self)
        if self.algorithm != "communities":  # Polars does this faster than either library
            packed = np.minimum(a, b).astype(np.int64) << 32 | np.maximum(a, b)
            pairs = pl.Series(packed[a != b]).sort().unique(maintain_order=True).to_numpy()
            a, b = pairs >> 32, pairs & 0xFFFFFFFF
        self.end_phase("load")
        return a, b, len(ids)

    def triangles(self, clustering: Any, a: Any, b: Any) -> None:
        """Both libraries give coefficients, from which the counts follow."""
        shares = np.array(clustering)
        degrees = np.bincount(a, minlength=len(shares)) + np.bincount(b, minlength=len(shares))
        corners = np.rint(shares * degrees * (degrees - 1) / 2).sum()
        self.save(triangles=int(corners) // 3, mean_clustering=shares.mean())

    def cores(self, numbers: Any) -> None:
        sizes = np.bincount(np.array(numbers, np.int64))
        self.save(deepest_core=len(sizes) - 1, deepest_core_vertices=int(sizes[-1]))

    def save(self, **findings: float) -> None:
        Path(self._record).write_text(json.dumps({"phases": self._phases, "findings": findings}))
