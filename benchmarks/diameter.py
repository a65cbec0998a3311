"""Work on long paths and grids, where a round for each step would not scale."""

from benchmarks.harness import PERRON, Program, speed_up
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


ROWS = {
    **{
        f"strong.{kind}": [
            speed_up(
                "DuckDB, 2M edges against 200,000", large, strong(kind, 200_000), at_least=1 / 10
            ),
            speed_up("DuckDB against native, 2M edges", large, strong(kind, 2_000_000, "native")),
        ]
        for kind in ("path", "grid")
        for large in [strong(kind, 2_000_000)]
    },
    "paths": [
        speed_up(
            "A path of 300 hops against one of 30",
            path(300, 1_000),
            path(30, 1_000),
            at_least=1 / 10,
        ),
        speed_up("300 hops among 2M edges against 1,000", path(300, 2_000_000), path(300, 1_000)),
    ],
}
