"""NetworkX's views, such as subgraphs, whose cached conversions it does not keep up to date."""

from typing import Any

import networkx as nx

_STAMP = "perron"


def is_view(graph: Any) -> bool:
    """NetworkX documents `_graph` as the graph under a view."""
    return nx.is_frozen(graph) and hasattr(graph, "_graph")


def forget_if_changed(graph: Any) -> None:
    """Clear a view's cache if that of the graph under it has been cleared since the last call."""
    if not is_view(graph) or (cache := graph.__networkx_cache__) is None:
        return
    while is_view(graph):
        graph = graph._graph
    under = graph.__networkx_cache__
    stamp = object() if under is None else under.setdefault(_STAMP, object())
    if cache.get(_STAMP) is not stamp:
        cache.clear()
        cache[_STAMP] = stamp
