"""Triangles, cores and communities, from text to the answer and as kernels alone.

SciPy has none of the three. The peers' label propagation updates in place and in random order, so
their communities differ from Perron's and are not compared; each runs until its own rule stops it.
"""

import sys
from dataclasses import replace
from functools import partial
from math import isclose

from benchmarks.harness import PERRON, RECORD, Answer, Figure, Input, Program, Run, speed_up
from benchmarks.inputs import RMAT_1M, RMAT_5M, RMAT_69M, Rmat
from benchmarks.pagerank import bytes_an_edge
from benchmarks.peers import SPARK_CORES, SPARK_MEMORY
from benchmarks.reach import Shape, seconds

RMAT_10M = Rmat(20, 10_000_000)
ALGORITHMS = ("triangles", "cores", "communities")
_PEERS = {"networkit": "NetworKit", "igraph": "igraph"}


def difference(first: Run, second: Run) -> str | None:
    one, other = first.record["findings"], second.record["findings"]
    is_same = all(isclose(one[k], other[k], rel_tol=1e-12) for k in one.keys() & other.keys())
    return None if is_same else f"{one} against {other}"


def _answer(algorithm: str, file: Input) -> Answer | None:
    return None if algorithm == "communities" else Answer(f"{algorithm} {file}", difference)


def ours(algorithm: str, file: Input, *options: str, name: str = "Perron") -> Program:
    command = (*PERRON, algorithm, file, *options, f"--record={RECORD}")
    return Program(f"{name}, {algorithm}, {file}", command, answer=_answer(algorithm, file))


def peer(name: str, key: str, algorithm: str, file: Input, rounds: int | None = None) -> Program:
    module = f"benchmarks.peers.structure_{key}"
    command = (sys.executable, "-m", module, file, "0", RECORD, algorithm)
    answer = _answer(algorithm, file)
    return Program(f"{name}, {algorithm}, {file}", command, key, answer, rounds, warm_up=False)


def kernel_speed(algorithm: str, perron: Run, theirs: Run) -> float:
    """Building the graph counts on neither side, but ordering it for triangles does on both."""
    phases = ("prepare", "iterate") if algorithm == "triangles" else ("iterate",)
    return seconds(theirs, "iterate") / seconds(perron, *phases)


def against_peers(algorithm: str, graph: Rmat) -> list[Figure]:
    perron, figures = ours(algorithm, graph), []
    for key, name in _PEERS.items():
        theirs = peer(name, key, algorithm, graph, rounds=1 if key == "igraph" else None)
        bar = 2 if (algorithm, key) == ("triangles", "networkit") else 1
        kernel = partial(kernel_speed, algorithm)
        figures += [
            speed_up(f"Speed against {name}, whole", perron, theirs, 2),
            Figure(f"Speed against {name}, kernel", (perron, theirs), kernel, at_least=bar),
        ]
    return figures


def memory(algorithm: str, graph: Rmat) -> Figure:
    label = f"Peak memory an edge, {algorithm}"
    return Figure(label, (ours(algorithm, graph),), bytes_an_edge, " B", at_most=32)


def against_rmat(algorithm: str, shape: Shape) -> Figure:
    """A million edges in the worst shape, beside as many in the usual one."""
    programs = ours(algorithm, shape), ours(algorithm, RMAT_1M)
    label = f"Speed against that on R-MAT, {algorithm}"
    return speed_up(label, *programs, 1 / 2)


on_spark = ours(
    "triangles",
    RMAT_5M,
    "--engine=spark",
    f"--master=local[{SPARK_CORES}]",
    f"--conf=spark.driver.memory={SPARK_MEMORY}",
    name="Perron on Spark",
)
graphx = peer("GraphX", "graphx", "triangles", RMAT_5M)

ROWS = {
    **{f"10M.{algorithm}": against_peers(algorithm, RMAT_10M) for algorithm in ALGORITHMS},
    "69M.cores": against_peers("cores", RMAT_69M),
    "69M.memory": [memory(algorithm, RMAT_69M) for algorithm in ALGORITHMS],
    **{
        kind: [against_rmat(algorithm, Shape(kind)) for algorithm in ALGORITHMS]
        for kind in ("path", "star")
    },
    "graphx": [
        speed_up("Speed against GraphX, whole", replace(on_spark, warm_up=False), graphx, 1)
    ],
}
