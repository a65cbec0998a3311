"""Personalised PageRank for many sources at once."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from perron.algorithms.pagerank.bound import ErrorBound
from perron.algorithms.pagerank.parameters import Parameters
from perron.algorithms.pagerank.walk import Convention, Walk
from perron.algorithms.personalized import sql
from perron.algorithms.personalized.walks import Walks
from perron.engines import machine
from perron.graph.base import id_list
from perron.graph.graph import Graph, data_of
from perron.model.errors import InputError
from perron.model.text import counted, size
from perron.run.loop import run
from perron.run.result import Result
from perron.run.rows import Order
from perron.run.steps import Algorithm, Plan, Rounds, State

if TYPE_CHECKING:
    from perron.graph.arrays.graph import ArrayGraph

_BYTES_PER_RANK = 64  # three floats while iterating; more to put the rows in order

ALGORITHM = Algorithm(
    "personalized_pagerank",
    ("id", "source", "pagerank"),
    Order("pagerank"),
    vertex_columns=("source",),
    is_score=False,
)


def personalized_pagerank(
    graph: Graph,
    sources: Sequence[Any],
    *,
    damping: float = 0.85,
    iterations: int | None = None,
    tolerance: float | None = None,
    max_iterations: int | None = None,
    convention: Convention = "standard",
) -> Result:
    """Rank the vertices from each source's point of view, in one pass over the edges an iteration.

    Each ranking is that of `pagerank(graph, personalize=[source])`, whose other parameters these
    are. The run goes on until every ranking is within the tolerance.

    Returns:
        The columns `id`, `source` and `pagerank`, highest rank first. A rank of 0 has no row. The
        record's `error_bound` holds for each ranking.

    Raises:
        InputError: A parameter is out of range, a source is not in the graph, or the rankings do
            not fit the native engine's memory.

    >>> graph = Graph({"src": ["a", "b"], "dst": ["b", "c"]})
    >>> rows = personalized_pagerank(graph, ["b", "c"]).to_arrow().to_pylist()
    >>> [(row["source"], row["id"], round(row["pagerank"], 2)) for row in rows]
    [('c', 'c', 1.0), ('b', 'b', 0.54), ('b', 'c', 0.46)]
    """
    parameters = Parameters(damping, iterations, tolerance, max_iterations, convention).settled()
    data, given = data_of(graph), id_list(sources)
    if not given:
        raise InputError("sources is empty. Give at least one id.")
    chosen = sorted(data.numbers(given, "The source"))
    walk = Walk(parameters.damping, convention, data.vertex_count, [0])
    walks = Walks(chosen, ErrorBound(walk, parameters.tolerance))
    return run(
        graph,
        Plan(
            ALGORITHM,
            {"sources": data.ids_of(chosen)} | parameters._asdict(),
            kernel=partial(_kernel, walks, graph._backend.memory_limit),
            steps=partial(sql.steps, walks),
            limit=parameters.limit,
            stop_at_limit=parameters.stop_at_limit,
            judge=walks.judge,
            conclude=walks.conclude,
        ),
    )


def _kernel(walks: Walks, limit: int | None, graph: "ArrayGraph", state: State | None) -> Rounds:
    need = _BYTES_PER_RANK * graph.vertex_count * len(walks.sources)
    if need > (room := limit or machine.free_memory()):
        raise InputError(
            f"{counted(len(walks.sources), 'ranking')} of {graph.vertex_count:,} vertices may need "
            f"{size(need)}, and there is room for {size(room)}. Give fewer sources at a time, or "
            "use engine='duckdb'."
        )
    from perron.algorithms.personalized.kernel import steps

    return steps(walks, graph, state)
