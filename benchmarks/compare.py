"""Two files of scores to their movers and Kendall's tau, beside pandas and SciPy."""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.harness import DATA, PERRON, RECORD, Answer, Figure, Program, Run
from benchmarks.inputs import read_through


@dataclass(frozen=True)
class Scores:
    """Skewed scores, best first. Each day adds its own noise, and lacks one id in a hundred."""

    rows: int
    day: int

    def provide(self, small: bool) -> Path:
        rows = 100_000 if small else self.rows
        if not (path := DATA / f"scores-{rows / 1e6:g}M-day{self.day}.csv").exists():
            DATA.mkdir(exist_ok=True)
            today = np.random.default_rng(self.day)
            scores = np.random.default_rng(0).pareto(1.5, rows) * today.lognormal(0, 0.2, rows)
            table = pa.table({"id": np.arange(rows), "pagerank": scores})
            kept = table.filter(today.random(rows) > 0.01)
            csv.write_csv(kept.sort_by([("pagerank", "descending")]), path)
        return read_through(path)


def difference(first: Run, second: Run) -> str | None:
    one, other = (run.record["findings"]["kendall_tau"] for run in (first, second))
    movers = [[row["id"] for row in run.record["top"]] for run in (first, second)]
    if abs(one - other) > 1e-9:
        return f"tau {one} against {other}"
    return None if movers[0] == movers[1] else "other movers"


def against_pandas(rows: int) -> list[Figure]:
    size, files = f"{rows / 1e6:g}M scores", (Scores(rows, 1), Scores(rows, 2))
    answer = Answer(f"movers among {size}", difference)
    command = (*PERRON, "compare", *files, f"--record={RECORD}")
    ours = Program(f"Perron, compare, {size}", command, answer=answer)
    script = (sys.executable, "-m", "benchmarks.peers.compare_pandas", *files, RECORD)
    theirs = Program(f"pandas + SciPy, compare, {size}", script, "scipy", answer)
    label = "Speed over pandas + SciPy"
    return [Figure(label, (theirs, ours), lambda a, b: a.seconds / b.seconds, at_least=1)]


ROWS = {"4M": against_pandas(4_000_000)}
