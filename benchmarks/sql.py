"""The transactions example, from text to both reports, beside the same script on bare DuckDB."""

import sys
from math import isclose

from benchmarks.harness import ROOT, Answer, Figure, Program, Run
from benchmarks.inputs import Generated

SCRIPT = str(ROOT / "examples" / "sql" / "transactions.sql")
# The file is a word of its own to the harness, and part of one to Perron.
_OURS = 'exec "$0" -m perron sql --file "$1" --table "transactions=$2" --format csv'


def _numbers(run: Run) -> list[float]:
    lines = (line for line in run.output.splitlines() if line[:1].isdigit())
    return [float(cell) for line in lines for cell in line.split(",")]


def difference(first: Run, second: Run) -> str | None:
    one, other = _numbers(first), _numbers(second)
    is_same = len(one) == len(other) > 0 and all(map(isclose, one, other))
    return None if is_same else "the reports differ"


def against_duckdb(file: Generated) -> list[Figure]:
    answer = Answer(f"reports on {file}", difference)
    command = ("sh", "-c", _OURS, sys.executable, SCRIPT, file)
    ours = Program(f"Perron, sql, {file}", command, answer=answer)
    peer = (sys.executable, "-m", "benchmarks.peers.sql_duckdb", SCRIPT, file)
    table, view = (
        Program(f"DuckDB, as a {kind}, {file}", (*peer, kind), "duckdb", answer)
        for kind in ("table", "view")
    )
    return [
        Figure(
            "Speed against bare DuckDB, the faster of a table and a view",
            (ours, table, view),
            lambda perron, *bare: min(run.seconds for run in bare) / perron.seconds,
            at_least=1 / 1.5,
        )
    ]


ROWS = {"5M": against_duckdb(Generated("transactions", 5_000_000, ".csv"))}
