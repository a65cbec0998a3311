"""A triangle motif beside the DuckDB join that one would write by hand, and round a hub."""

import sys

from benchmarks.harness import PERRON, RECORD, Answer, Figure, Program, Run, iteration, whole
from benchmarks.inputs import Existing
from benchmarks.peers.motif_job import PATTERN
from benchmarks.shapes import Shape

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


def on_a_star(leaves: int, *command: str) -> Program:
    return Program(
        f"Perron {command[0]}, {leaves:,} leaves", (*PERRON, *command, Shape("star", 2 * leaves))
    )


star = on_a_star(100_000, "find", PATTERN)

ROWS = {
    "triangle": [
        Figure(
            "Speed of a query against the hand-written join",
            both,
            lambda ours, theirs: iteration(theirs) / iteration(ours),
            at_least=1 / 1.5,
        ),
        Figure(
            "The same for a graph's first query",
            both,
            lambda ours, theirs: first_query(theirs) / first_query(ours),
        ),
    ],
    "star": [
        Figure("A two-way star of 100,000 leaves, whole command", (star,), whole, "s", at_most=5),
        Figure(
            "Speed against `perron triangles`",
            (star, on_a_star(100_000, "triangles")),
            lambda ours, theirs: theirs.seconds / ours.seconds,
        ),
        Figure(
            "Speed with ten times the leaves",
            (on_a_star(1_000_000, "find", PATTERN), star),
            lambda large, small: small.seconds / large.seconds,
            at_least=1 / 10,
        ),
    ],
}
