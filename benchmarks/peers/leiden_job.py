"""What the peers for Leiden share. Arguments: FILE RUNS RECORD."""

import json
import statistics
from pathlib import Path
from typing import Any

from benchmarks.peers import Job


class Communities(Job):
    def read(self) -> tuple[Any, Any, Any, int]:
        """Both ends of each edge, the weights if there is a third column, and the vertex count."""
        import numpy as np
        import polars as pl

        a, b, *weights = (
            column.to_numpy() for column in pl.read_csv(self.path, separator="\t", has_header=False)
        )
        is_used = np.zeros(max(a.max(), b.max()) + 1, bool)
        is_used[a] = is_used[b] = True
        number = np.cumsum(is_used) - 1
        self.end_phase("load")
        return number[a], number[b], weights[0].tolist() if weights else None, int(number[-1]) + 1

    def save(self, scores: list[float]) -> None:
        self.end_phase("iterate")
        findings = {"modularity": statistics.median(scores)} if scores else {}
        Path(self._record).write_text(json.dumps({"phases": self._phases, "findings": findings}))
