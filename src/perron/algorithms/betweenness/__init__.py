"""Betweenness: the share of all shortest paths that pass through a vertex, or along an edge."""

from perron.algorithms.searches import Accuracy, conclude
from perron.graph.graph import Graph, data_of, warn_of_summed_costs
from perron.model.text import counted
from perron.run.loop import run
from perron.run.result import Result
from perron.run.rows import Order, Rows
from perron.run.steps import Algorithm, Deferred, Findings, Plan, Round

ALGORITHM = Algorithm("betweenness", ("id", "betweenness"), Order("betweenness"))
_OF_EDGES = Algorithm(
    "betweenness", ("src", "dst", "betweenness"), ALGORITHM.order, ("src", "dst"), is_score=False
)


def betweenness(
    graph: Graph,
    *,
    edges: bool = False,
    error: float | None = None,
    confidence: float = 0.9,
    seed: int = 0,
) -> Result:
    """Find the brokers: the vertices that shortest paths between the others pass through.

    Args:
        graph: If it was read with `weight=`, a path costs the sum of its weights; otherwise its
            number of edges. Loops are ignored, and of repeated edges the cheapest counts, once.
        edges: Score the edges instead.
        error: Sample paths until every score is within this of the exact one. By default the
            answer is exact, which takes a search from every vertex.
        confidence: The least chance that all scores are within `error` at once.
        seed: Chooses the sample.

    Returns:
        The columns `id` and `betweenness`, from 0 to 1 as in NetworkX; for edges, `src`, `dst` and
        `betweenness`. The record holds the `error_bound`, and `proven_places` under `findings`.

    Raises:
        InputError: An argument is out of range; or a cost is zero, or lost in rounding.

    >>> graph = Graph({"src": ["a", "b"], "dst": ["b", "c"]}, directed=False)
    >>> betweenness(graph).to_arrow().to_pydict()
    {'id': ['b', 'a', 'c'], 'betweenness': [1.0, 0.0, 0.0]}

    L. Freeman, A Set of Measures of Centrality Based on Betweenness, 1977.
    """
    accuracy, data = Accuracy(error, confidence, seed), data_of(graph)
    warn_of_summed_costs(graph)

    def findings(rows: Rows, last: Round, rounds: int) -> Findings:
        paths = counted(last.details.get("samples", 0), "sampled path")
        promise = f"every score is within {error} of the exact one, from {paths}"
        return conclude("betweenness", promise, accuracy, data, rows, last)

    plan = Plan(
        _OF_EDGES if edges else ALGORITHM,
        {"edges": bool(edges), "weight": data.weight} | accuracy.parameters(),
        over_sources=Deferred(f"{__name__}.body", accuracy, bool(edges), data.ids_of),
        conclude=findings,
    )
    return run(graph, plan)
