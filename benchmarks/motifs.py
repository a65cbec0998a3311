"""A triangle motif beside the DuckDB join that one would write by hand."""

import sys

from benchmarks.harness import RECORD, Answer, Figure, Program, Run, iteration
from benchmarks.inputs import Existing

WIKI_VOTE = Existing("../shared/data/snap/wiki-Vote.txt", "It is SNAP's wiki-Vote graph.")
_SAME = Answer(
    "triangle motif", lambda a, b: None if a.output == b.output else "the matches differ"
)


def program(name: str, who: str) -> Program:
    command = (sys.executable, "-m", "benchmarks.peers.motif_job", WIKI_VOTE, "0", RECORD, who)
    return Program(f"{name}, triangle motif", command, None if who == "perron" else who, _SAME)


def first_query(run: Run) -> float:
    """For Perron this includes starting DuckDB, and copying the graph to it."""
    return run.record["iterations"][0]["seconds"]


both = program("Perron", "perron"), program("DuckDB by hand", "duckdb")

ROWS = {
    "triangle": [
        Figure(
            "Query time over the hand-written join's",
            both,
            lambda ours, theirs: iteration(ours) / iteration(theirs),
            at_most=1.5,
        ),
        Figure(
            "The same for a graph's first query",
            both,
            lambda ours, theirs: first_query(ours) / first_query(theirs),
        ),
    ]
}
