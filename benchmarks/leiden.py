"""Leiden's communities: their modularity beside igraph's, and the time from text to the answer.

The peers count repeated edges and loops as Perron does, so all maximise the same number.
"""

import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.harness import DATA, PERRON, RECORD, Figure, Input, Program, Run, speed_up
from benchmarks.inputs import RMAT_5M, RMAT_69M, Existing, Rmat, read_through
from benchmarks.pagerank import bytes_an_edge
from benchmarks.peers import SPARK_CORES, SPARK_MEMORY
from benchmarks.structure import RMAT_10M


def _written(name: str, src: np.ndarray, dst: np.ndarray, *weights: np.ndarray) -> Path:
    DATA.mkdir(exist_ok=True)
    table = pa.table({str(at): column for at, column in enumerate([src, dst, *weights])})
    path, draft = DATA / f"{name}.txt", DATA / f"{name}.part"
    csv.write_csv(table, draft, csv.WriteOptions(include_header=False, delimiter="\t"))
    return draft.replace(path)


@dataclass(frozen=True)
class Planted:
    """Ten edges a vertex. Groups have 20 vertices or more, by a power law, and shuffled ids."""

    vertices: int
    mixing: float = 0.3  # the share of edges whose far end is drawn from the whole graph

    def __str__(self) -> str:
        return f"planted-{self.vertices / 1e5:g}M-mixing{self.mixing}"

    def provide(self, small: bool) -> Path:
        graph = replace(self, vertices=2000) if small else self
        if (path := DATA / f"{graph}.txt").exists():
            return read_through(path)
        rng, count = np.random.default_rng(1), graph.vertices
        sizes = np.minimum(20 / (1 - rng.random(count // 20)), count // 50).astype(int)
        bounds = np.unique(np.minimum(np.cumsum([0, *sizes, count]), count))
        src = rng.integers(0, count, 10 * count)
        group = np.searchsorted(bounds, src, side="right")
        near, far = rng.integers(bounds[group - 1], bounds[group]), rng.integers(0, count, len(src))
        dst, ids = np.where(rng.random(len(src)) < self.mixing, far, near), rng.permutation(count)
        return _written(str(graph), ids[src], ids[dst])


@dataclass(frozen=True)
class Mesh:
    side: int

    def __str__(self) -> str:
        return f"mesh-{self.side}x{self.side}"

    def provide(self, small: bool) -> Path:
        mesh = Mesh(50) if small else self
        if (path := DATA / f"{mesh}.txt").exists():
            return read_through(path)
        ids = np.arange(mesh.side**2).reshape(mesh.side, -1)
        return _written(str(mesh), np.append(ids[:, :-1], ids[:-1]), np.append(ids[:, 1:], ids[1:]))


@dataclass(frozen=True)
class Public:
    """A file of ../shared/data as numbered edges, which every program reads alike."""

    path: str
    options: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return Path(self.path).name.split(".")[0] + "-weighted" * ("weight" in dict(self.options))

    def provide(self, small: bool) -> Path:
        import perron

        source = Existing(f"../shared/data/{self.path}").provide(small)
        edges = perron.read(source, **dict(self.options))._data.edges
        return _written(str(self), *(column for column in edges if column is not None))


def _weight(file: Input) -> tuple[str, ...]:
    return ("--weight=3",) * str(file).endswith("-weighted")


def ours(file: Input, *options: str, name: str = "Perron", start=PERRON) -> Program:
    command = (*start, "leiden", file, *_weight(file), *options, f"--record={RECORD}")
    return Program(f"{name}, leiden, {file}", command)


def in_sql(file: Input) -> Program:
    start = (sys.executable, "-m", "benchmarks.peers.leiden_sql")
    program = ours(file, "--engine=duckdb", name="Perron in SQL alone", start=start)
    return replace(program, most_rounds=1, warm_up=False)


def peer(name: str, file: Input, runs: int = 1) -> Program:
    key = name.lower()
    command = (sys.executable, "-m", f"benchmarks.peers.leiden_{key}", file, str(runs), RECORD)
    label = f"{name}, {file}" + f", {runs} runs" * (runs > 1)
    return Program(label, command, key, most_rounds=1 if key == "igraph" else None, warm_up=False)


def thousandths_above(perron: Run, theirs: Run) -> float:
    return 1000 * (
        perron.record["findings"]["modularity"] - theirs.record["findings"]["modularity"]
    )


def above(label: str, perron: Program, theirs: Program, at_least: float | None = None) -> Figure:
    return Figure(label, (perron, theirs), thousandths_above, " thousandths", at_least=at_least)


def quality(file: Input, perron: Program, at_least: float) -> Figure:
    label = f"Modularity above igraph's median, {file}"
    return above(label, replace(perron, most_rounds=1), peer("igraph", file, runs=5), at_least)


def against_peers(file: Input, over_igraph=None, over_networkit=None) -> list[Figure]:
    perron, igraph, networkit = ours(file), peer("igraph", file), peer("NetworKit", file)
    return [
        speed_up("Speed against igraph's Leiden", perron, igraph, over_igraph),
        speed_up("Speed against NetworKit's Louvain", perron, networkit, over_networkit),
        above("Modularity above igraph's", perron, igraph),
        above("Modularity above NetworKit's", perron, networkit),
    ]


def memory(graph: Rmat) -> Figure:
    return Figure("Peak memory an edge", (ours(graph),), bytes_an_edge, " B", at_most=40)


JUDGED: list[Input] = [
    Public("formats/karate.mtx"),
    Public("formats/marvel-unimodal-edges.csv"),
    Public("formats/marvel-unimodal-edges.csv", (("weight", "Weight"),)),
    Public("formats/quakers-network.graphml"),
    Public("formats/routes.dat", (("src", "3"), ("dst", "5"))),
    Public("formats/west0067.mtx"),
    Public("snap/ca-GrQc.txt"),
    Public("snap/email-Eu-core.txt.gz"),
    Public("snap/wiki-Vote.txt"),
    Mesh(300),
    Planted(20_000),
    Planted(20_000, mixing=0.6),
]
on_spark = ours(
    RMAT_5M,
    "--engine=spark",
    f"--master=local[{SPARK_CORES}]",
    f"--conf=spark.driver.memory={SPARK_MEMORY}",
    name="Perron on Spark",
)
graphx = Program(
    f"GraphX, 10 steps of label propagation, {RMAT_5M}",
    (sys.executable, "-m", "benchmarks.peers.leiden_graphx", RMAT_5M, "10", RECORD),
    "graphx",
    most_rounds=1,
    warm_up=False,
)

ROWS = {
    "quality.native": [quality(file, ours(file), -2) for file in JUDGED],
    "quality.sql": [quality(file, in_sql(file), -10) for file in JUDGED],
    "planted": against_peers(Planted(1_000_000), 8, 3),
    "rmat": against_peers(RMAT_10M),
    "mesh": against_peers(Mesh(1500)),
    "69M.memory": [memory(RMAT_69M)],
    "graphx": [
        speed_up("Speed against GraphX, whole", replace(on_spark, warm_up=False), graphx, 1)
    ],
}
