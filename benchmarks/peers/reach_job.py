"""What the peers for components and distances share: one reading serves several timed answers.

Arguments: FILE 0 RECORD LANDMARK [weighted]. An answer is two numbers: the count of components and
the largest's size, or the count of vertices reached and the farthest's distance.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers import Job


class Reach(Job):
    def __init__(self) -> None:
        super().__init__()
        self._answers: dict[str, list[float]] = {}

    def read(self) -> tuple[Any, Any, Any, int, int]:
        """Sources, destinations, weights or None, the count of vertices, and the landmark."""
        import polars as pl

        landmark, *weighted = self.extras
        schema = {"src": pl.Int32, "dst": pl.Int32} | dict.fromkeys(weighted, pl.Float64)
        edges = pl.read_csv(
            self.path, separator="\t", has_header=False, schema=schema, quote_char=None
        )
        sources, destinations, weights, *_ = *(column.to_numpy() for column in edges), None
        is_used = np.zeros(max(sources.max(), destinations.max()) + 1, bool)
        is_used[sources] = is_used[destinations] = True
        number = np.cumsum(is_used, dtype=np.int32) - 1
        numbered = number[sources], number[destinations]
        self.end_phase("load")
        return *numbered, weights, int(number[-1]) + 1, int(number[int(landmark)])

    def answer(self, question: str, count: float, extreme: float) -> None:
        """Ends the phase that turns the kernel's output into the answer."""
        self._answers[question] = [float(count), float(extreme)]
        self.end_phase(f"{question} answer")

    def components(self, question: str, sizes: Sequence[int]) -> None:
        self.answer(question, len(sizes), np.max(sizes))

    def distances(self, question: str, lengths: Any) -> None:
        reached = np.asarray(lengths)[np.asarray(lengths) < 1e300]
        self.answer(question, len(reached), reached.max())

    def save(self) -> None:
        record = {"phases": self._phases, "answers": self._answers}
        Path(self._record).write_text(json.dumps(record))
