"""Work on long paths and grids, where a round for each step would not scale."""

from benchmarks.harness import PERRON, Figure, Program
from benchmarks.shapes import Shape


def strong(kind: str, edges: int, engine: str = "duckdb") -> Program:
    shape = Shape(kind, edges)
    command = (*PERRON, "components", shape, "--strong", "--engine", engine)
    return Program(f"Perron, strong components of {shape} on {engine}", command)


def path(hops: int, edges: int) -> Program:
    ends = ("--from-where", "id = 0", "--to-where", f"id = {hops}")
    return Program(
        f"Perron, {hops} hops of {edges:,}", (*PERRON, "paths", Shape("path", edges), *ends)
    )


def ratio(label: str, *programs: Program, at_most: float | None = None) -> Figure:
    return Figure(label, programs, lambda one, other: one.seconds / other.seconds, at_most=at_most)


ROWS = {
    **{
        f"strong.{kind}": [
            ratio("DuckDB, 2M edges over 200,000", large, strong(kind, 200_000), at_most=10),
            ratio("DuckDB over native, 2M edges", large, strong(kind, 2_000_000, "native")),
        ]
        for kind in ("path", "grid")
        for large in [strong(kind, 2_000_000)]
    },
    "paths": [
        ratio("A path of 300 hops over one of 30", path(300, 1_000), path(30, 1_000), at_most=10),
        ratio("300 hops among 2M edges over 1,000", path(300, 2_000_000), path(300, 1_000)),
    ],
}
