"""For algorithms that count edges, whatever their weights."""

from perron.graph.graph import Graph, data_of
from perron.model.errors import warn
from perron.model.text import quoted


def warn_if_weighted(graph: Graph, algorithm: str) -> None:
    if weight := data_of(graph).weight:
        warn(f"{algorithm} counts every edge alike, so the weights in {quoted(weight)} are unused.")
