"""Graphs of the shapes that are worst for joins and for rounds."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.harness import DATA
from benchmarks.inputs import read_through


@dataclass(frozen=True)
class Shape:
    kind: str  # star (both ways), path, or grid (rightwards and downwards)
    edges: int

    def __str__(self) -> str:
        return f"{self.kind}-{self.edges}"

    def provide(self, small: bool) -> Path:
        shape = replace(self, edges=min(self.edges, 2_000)) if small else self
        if not (path := DATA / f"{shape}.txt").exists():
            DATA.mkdir(exist_ok=True)
            np.savetxt(path, shape.pairs(), "%d")
        return read_through(path)

    def pairs(self) -> np.ndarray:
        if self.kind == "star":
            spokes = np.outer(np.arange(1, self.edges // 2 + 1), [0, 1])
            return np.vstack([spokes, spokes[:, ::-1]])
        if self.kind == "path":
            return np.arange(self.edges)[:, None] + [0, 1]
        side = math.isqrt(self.edges // 2)
        cells = np.arange(side * side).reshape(side, side)
        rightwards, downwards = cells[:, :-1].reshape(-1, 1), cells[:-1].reshape(-1, 1)
        return np.vstack([np.add(rightwards, [0, 1]), np.add(downwards, [0, side])])
