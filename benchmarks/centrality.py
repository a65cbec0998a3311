"""Betweenness, closeness, eigenvector, Katz and HITS, from text to the top 100.

Exact runs are on undirected, connected graphs, where every library means the same by closeness.
"""

import json
import sys
from dataclasses import dataclass, replace
from functools import partial
from math import isclose
from pathlib import Path

import numpy as np

from benchmarks.harness import DATA, PERRON, RECORD, Answer, Figure, Input, Program, Run, speed_up
from benchmarks.inputs import read_through
from benchmarks.peers import TOP
from benchmarks.structure import RMAT_10M

ERROR = 0.01
TOLERANCE = 1e-6
ALPHA = 0.0005  # about half of the largest that works on RMAT_10M
_PEERS = {
    "igraph": "igraph",
    "networkit": "NetworKit",
    "rustworkx": "rustworkx",
    "scipy": "Polars + SciPy",
}
_EXACT_BARS = {"betweenness": 6, "closeness": 20}  # against igraph; 3 against the others


@dataclass(frozen=True)
class Simple:
    """Exactly so many vertices and distinct edges. A ring joins them, so no tree peels off."""

    is_skewed: bool
    vertices: int = 20_000
    edges: int = 200_000

    def __str__(self) -> str:
        return f"{'skewed' if self.is_skewed else 'even'}-{self.vertices}-{self.edges}"

    def provide(self, small: bool) -> Path:
        graph = replace(self, vertices=1000, edges=10_000) if small else self
        if not (path := DATA / f"{graph}.txt").exists():
            size, random = graph.vertices, np.random.default_rng(0)
            drawn = random.random((2 * graph.edges, 2)) ** (1 + self.is_skewed) * size
            ring = np.column_stack([np.arange(size), np.roll(np.arange(size), 1)])
            pairs = np.sort(random.permutation(size)[np.vstack([ring, drawn.astype(int)])])
            distinct = dict.fromkeys(f"{u}\t{v}\n" for u, v in pairs.tolist() if u != v)
            DATA.mkdir(exist_ok=True)
            path.write_text("".join(list(distinct)[: graph.edges]))
        return read_through(path)


def difference(column: str, first: Run, second: Run, **tolerance: float) -> str | None:
    """Place by place and id by id, so that only scores that are close may swap."""
    one, other = (
        {str(row["id"]): row[column] for row in json.loads(run.output)} for run in (first, second)
    )
    if not len(one) == len(other) == TOP:
        return f"{len(one)} vertices against {len(other)}"
    for (vertex, score), in_place in zip(one.items(), other.values(), strict=True):
        for theirs in (in_place, other.get(vertex, min(other.values()))):
            if not isclose(score, theirs, **tolerance):
                return f"vertex {vertex} has {score} against {theirs}"
    return None


def against(
    bars: dict[str, float], algorithm: str, file: Input, *options: str, **tolerance: float
) -> list[Figure]:
    question = " ".join([algorithm, *options]) + f", {file}"
    column = "authority" if algorithm == "hits" else algorithm
    answer = Answer(question, partial(difference, column, **tolerance))
    output = (f"--top={TOP}", "--format=json", f"--record={RECORD}")
    command = (*PERRON, algorithm, file, *options, *output)
    ours, figures = Program(f"Perron, {question}", command, answer=answer), []
    for key, bar in bars.items():
        module, rounds = f"benchmarks.peers.centrality_{key}", None if key == "scipy" else 1
        command = (sys.executable, "-m", module, file, "0", RECORD, algorithm, *options)
        theirs = Program(f"{_PEERS[key]}, {question}", command, key, answer, rounds, warm_up=False)
        figures.append(speed_up(f"Speed against {_PEERS[key]}", ours, theirs, bar))
    return figures


def exact(algorithm: str, graph: Simple) -> list[Figure]:
    bars = {"igraph": _EXACT_BARS[algorithm], "networkit": 3, "rustworkx": 3}
    return against(bars, algorithm, graph, "--undirected", rel_tol=1e-9)


def sampled() -> list[Figure]:
    """Undirected, since NetworKit's KADABRA refuses a directed graph."""
    options = ("--undirected", f"--error={ERROR}", "--confidence=0.9")
    return against({"networkit": 2}, "betweenness", RMAT_10M, *options, abs_tol=2 * ERROR)


def spectral(algorithm: str, *options: str) -> list[Figure]:
    options = (f"--tolerance={TOLERANCE}", *options)
    return against({"scipy": 3}, algorithm, RMAT_10M, *options, rel_tol=1e-3)


ROWS = {
    **{
        f"{algorithm}.{shape}": exact(algorithm, Simple(shape == "skewed"))
        for algorithm in _EXACT_BARS
        for shape in ("even", "skewed")
    },
    "sampled": sampled(),
    "eigenvector": spectral("eigenvector"),
    "katz": spectral("katz", f"--alpha={ALPHA}"),
    "hits": spectral("hits"),
}
