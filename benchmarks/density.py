"""Points to the top 50 cells, beside DuckDB only reading the numbers."""

import sys

from benchmarks.harness import PERRON, RECORD, Answer, Figure, Program, Run, speed_up
from benchmarks.inputs import Generated


def difference(first: Run, second: Run) -> str | None:
    one, other = (run.record["findings"]["points"] for run in (first, second))
    return None if one == other else f"{one} points against {other}"


def against_reading(file: Generated) -> list[Figure]:
    answer = Answer(f"points in {file}", difference)
    command = (*PERRON, "density", file, f"--record={RECORD}")
    ours = Program(f"Perron, density, {file}", command, answer=answer)
    command = (sys.executable, "-m", "benchmarks.peers.density_read", file, RECORD)
    reading = Program(f"DuckDB, reading only, {file}", command, "duckdb", answer)
    return [speed_up("Speed against DuckDB only reading the numbers", ours, reading, 1 / 2)]


ROWS = {
    "100MB": against_reading(Generated("points", 10_200_000, ".txt")),
    "1GB": against_reading(Generated("points", 102_000_000, ".txt")),
}
