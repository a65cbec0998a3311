"""The same job with other tools: `python -m benchmarks.peers.NAME FILE ITERATIONS RECORD [...]`.

Each prints its top 100 as Perron's `--format json` does, and writes its timings in the shape of
Perron's run record. None imports Perron.
"""

import json
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

DAMPING = 0.85
TOP = 100
SPARK_CORES = 2
SPARK_MEMORY = "8g"  # the driver's, for Perron too


class Job:
    def __init__(self) -> None:
        self.path, iterations, self._record, *self.extras = sys.argv[1:]
        self.iterations = int(iterations)
        self.iteration_seconds: list[float] = []
        self._phases: list[dict[str, Any]] = []
        self._mark = time.perf_counter()

    def end_phase(self, name: str) -> None:
        start, self._mark = self._mark, time.perf_counter()
        self._phases.append({"name": name, "seconds": self._mark - start})

    def finish(self, top: Iterable[tuple[Any, float]]) -> None:
        print(json.dumps([{"id": str(vertex), "pagerank": float(rank)} for vertex, rank in top]))
        self.save_with(iterations=[{"seconds": seconds} for seconds in self.iteration_seconds])

    def save_with(self, **facts: Any) -> None:
        Path(self._record).write_text(json.dumps({"phases": self._phases, **facts}))
