"""Routes across a mesh, and short cycles, each on a graph that is already loaded."""

import sys
from dataclasses import dataclass
from functools import partial
from math import isclose
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import DATA, RECORD, Answer, Figure, Input, Program, Run, speed_up
from benchmarks.inputs import read_through
from benchmarks.reach import seconds


@dataclass(frozen=True)
class Seeded:
    """A square mesh with random costs, or six random arcs a vertex. Ids count from 0."""

    kind: str
    vertices: int

    def provide(self, small: bool) -> Path:
        count = 2500 if small else self.vertices
        if not (path := DATA / f"{self.kind}-{count}.parquet").exists():
            DATA.mkdir(exist_ok=True)
            rng, ids = np.random.default_rng(0), np.arange(count)
            if self.kind == "mesh":
                grid = ids.reshape(round(count**0.5), -1)
                src, dst = np.append(grid[:, :-1], grid[:-1]), np.append(grid[:, 1:], grid[1:])
            else:
                src, dst = np.divmod(np.unique(rng.integers(0, count**2, 6 * count)), count)
                src, dst = src[src != dst], dst[src != dst]
            pq.write_table(pa.table({"src": src, "dst": dst, "cost": rng.random(len(src))}), path)
        return read_through(path)


def difference(first: Run, second: Run) -> str | None:
    one, other = first.record["answer"], second.record["answer"]
    is_same = len(one) == len(other) and all(map(isclose, one, other))
    return None if is_same else f"{one} against {other}"


def figures(question: str, file: Input, peers: dict[str, str], bar: float) -> list[Figure]:
    def program(key: str, name: str) -> Program:
        command = (sys.executable, "-m", f"benchmarks.peers.{question}_job", file, "0", RECORD, key)
        peer = None if key == "perron" else key
        return Program(f"{name}, {question}", command, peer, Answer(question, difference))

    ours, search = program("perron", "Perron"), partial(_seconds_of, question)
    return [
        speed_up(f"Speed against {name}, once loaded", ours, program(key, name), bar, search)
        for key, name in peers.items()
    ]


def _seconds_of(phase: str, run: Run) -> float:
    return seconds(run, phase)


ROWS = {
    "route": figures(
        "route", Seeded("mesh", 4_000_000), {"networkit": "NetworKit", "igraph": "igraph"}, 2
    ),
    "cycles": figures("cycles", Seeded("random", 60_000), {"igraph": "igraph"}, 5),
}
