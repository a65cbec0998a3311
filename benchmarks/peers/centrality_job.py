"""What the peers for centralities share. Arguments: FILE 0 RECORD COMMAND, and Perron's options."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.peers import Job
from benchmarks.peers.numbering import numbered_edges, top


class Centrality(Job):
    def __init__(self) -> None:
        super().__init__()
        (self.algorithm, *options), self.extras = self.extras, ["plain"]
        self.options = dict(option.removeprefix("--").partition("=")[::2] for option in options)

    def read(self, simple: bool = False) -> tuple[Any, Any, int]:
        """Both ends of each edge, and the count of vertices. `simple` keeps each pair once."""
        a, b, self._ids = numbered_edges(self)
        if simple:
            a, b = np.minimum(a, b), np.maximum(a, b)
            packed = a.astype(np.int64) << 32 | b
            pairs = pl.Series(packed[a != b]).sort().unique(maintain_order=True).to_numpy()
            a, b = pairs >> 32, pairs & 0xFFFFFFFF
        self.end_phase("load")
        return a, b, len(self._ids)

    def show(self, scores: Any, column: str = "") -> None:
        self.end_phase("iterate")
        rows = top(self._ids, np.asarray(scores, float))
        print(json.dumps([{"id": v, column or self.algorithm: score} for v, score in rows]))
        Path(self._record).write_text(json.dumps({"phases": self._phases}))
