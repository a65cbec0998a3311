"""Every simple cycle up to a length, or only those whose edges follow each other in time."""

from functools import partial

from perron.algorithms.row_limit import rows_that_fit
from perron.graph.graph import Graph, data_of
from perron.model.checks import check_count
from perron.model.errors import InputError
from perron.model.text import counted, quoted
from perron.run.loop import run
from perron.run.result import Result
from perron.run.rows import Order, Rows
from perron.run.steps import Algorithm, Deferred, Findings, Plan, Round

_LENGTHS_TOLD = 8

ALGORITHM = Algorithm(
    "cycles",
    ("cycle", "step", "id"),
    Order("cycle", descending=False, then=("step",)),
    is_score=False,
    repeats_ids=True,
)


def cycles(
    graph: Graph, *, max_length: int, rising: str | None = None, max_rows: int = 10_000_000
) -> Result:
    """List each ring of 2 to `max_length` distinct vertices once (undirected: from 3).

    Args:
        graph: Its weights and loops make no difference, and repeated edges make no second cycle.
        max_length: The most vertices in a cycle.
        rising: An edge attribute of times or numbers. Keep only the rings that can be followed
            all the way round, from some vertex, with each edge's value above the last one's.
        max_rows: Stop with an error as soon as the answer passes this many rows.

    Returns:
        The columns `cycle`, `step` (both from 0) and `id`: a row for each vertex of each cycle,
        from its smallest id. Cycles come in the order of their ids. The record's `findings` hold
        the number of `cycles`, and how many there are of each of the `lengths`.

    Raises:
        InputError: There are too many cycles, or `rising` holds neither times nor numbers.

    >>> graph = Graph({"src": [1, 2, 3, 2], "dst": [2, 3, 1, 1], "day": [5, 6, 4, 5]})
    >>> cycles(graph, max_length=3).to_arrow().to_pydict()
    {'cycle': [0, 0, 1, 1, 1], 'step': [0, 1, 0, 1, 2], 'id': [1, 2, 1, 2, 3]}
    >>> cycles(graph, max_length=3, rising="day").to_arrow()["id"].to_pylist()
    [1, 2, 3]
    """
    shortest = 2 if data_of(graph).directed else 3
    max_length, max_rows = checked_limits(max_length, max_rows)
    timed = None
    if rising is not None:
        from perron.algorithms.cycles.rising import timed_edges

        timed = timed_edges(graph, rising)
    limits = max_length, max_rows, rows_that_fit(graph)
    kind = f"of {shortest} to {max_length:,}" if shortest < max_length else f"of {max_length}"
    kind += " vertices" + f" along which {quoted(rising)} rises" * (rising is not None)
    return run(
        graph,
        Plan(
            ALGORITHM,
            {"max_length": max_length, "rising": rising, "max_rows": max_rows},
            over_sources=Deferred(f"{__name__}.lanes", *limits, timed),
            conclude=partial(_conclude, kind),
        ),
    )


def checked_limits(max_length: int, max_rows: int) -> tuple[int, int]:
    length, rows = (
        check_count("--max-length", max_length, 2),
        check_count("--max-rows", max_rows, 1),
    )
    if length is None or rows is None:
        raise InputError("max_length and max_rows cannot be None. Give whole numbers.")
    return length, rows


def _conclude(kind: str, rows: Rows, last: Round, rounds: int) -> Findings:
    lengths = last.details["lengths"]
    count = sum(entry["cycles"] for entry in lengths)
    sentence = f"Found {counted(count, 'cycle')} {kind}"
    if 0 < len(lengths) <= _LENGTHS_TOLD:
        sentence += ": " + ", ".join(f"{e['cycles']:,} of length {e['length']:,}" for e in lengths)
    return Findings({"cycles": count, "lengths": lengths}, [f"{sentence}."])
