"""Closeness: how near the other vertices are, by the mean distance and by the harmonic sum."""

from perron.algorithms.searches import Accuracy, conclude
from perron.graph.graph import Graph, data_of, warn_of_summed_costs
from perron.model.text import counted
from perron.run.loop import run
from perron.run.result import Result
from perron.run.rows import Order, Rows
from perron.run.steps import Algorithm, Deferred, Findings, Plan, Round

ALGORITHM = Algorithm("closeness", ("id", "closeness", "harmonic"), Order("closeness"))


def closeness(
    graph: Graph, *, error: float | None = None, confidence: float = 0.9, seed: int = 0
) -> Result:
    """Find the vertices that the others reach soonest.

    Args:
        graph: If it was read with `weight=`, a path costs the sum of its weights; otherwise its
            number of edges.
        error: Sample sources until `closeness`, and `harmonic` over the number of other vertices,
            are within this of the exact ones. By costs, it is a share of the highest closeness,
            and of 1 over the vertex's cheapest edge in. By default the answer is exact.
        confidence: The least chance that all scores are within `error` at once.
        seed: Chooses the sample.

    Returns:
        The columns `id`, `closeness` and `harmonic`, as in NetworkX: the share of the others that
        reach the vertex, over their mean distance; and the sum of 1 over each distance above 0.
        The record holds the `error_bound` of `closeness`, and `proven_places` under `findings`.

    Raises:
        InputError: An argument is out of range, or a score is more than a float holds.

    >>> graph = Graph({"src": ["a", "b"], "dst": ["b", "c"]})
    >>> closeness(graph).to_arrow()["harmonic"].to_pylist()
    [1.5, 1.0, 0.0]

    S. Wasserman and K. Faust, Social Network Analysis, 1994.
    """
    accuracy, data = Accuracy(error, confidence, seed), data_of(graph)
    warn_of_summed_costs(graph)

    def findings(rows: Rows, last: Round, rounds: int) -> Findings:
        sources = counted(last.details.get("samples", 0), "sampled source")
        harmonic = f"harmonic / {data.vertex_count - 1:,}"
        promise = f"every closeness and every {harmonic} is within {error} of the exact one"
        if data.weight:
            promise = (
                f"every closeness is off by at most {error} of the highest, and every {harmonic} "
                f"by {error} over the cost of the vertex's cheapest edge in"
            )
        return conclude("closeness", f"{promise}, from {sources}", accuracy, data, rows, last)

    plan = Plan(
        ALGORITHM,
        {"weight": data.weight} | accuracy.parameters(),
        over_sources=Deferred(f"{__name__}.body", accuracy),
        conclude=findings,
    )
    return run(graph, plan)
