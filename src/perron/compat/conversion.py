"""Whole graphs, with their attributes, from NetworkX and back."""

from collections.abc import Iterator
from typing import Any, Unpack

import numpy as np
import pyarrow as pa

from perron.graph.graph import Graph, GraphOptions, data_of
from perron.model.arrays import to_numpy
from perron.model.errors import InputError, import_extra


def from_networkx(graph: Any, **options: Unpack[GraphOptions]) -> Graph:
    """Copy a NetworkX graph of any class, with its isolated nodes and its attributes.

    Args:
        graph: Its nodes become the ids, so they must be all integers, all strings, or all of one
            other type that a column holds.
        options: Those of `Graph`. Weights count only with `weight=`; an edge without that
            attribute then weighs 1, as in NetworkX.

    Raises:
        InputError: The nodes cannot be ids, or no edge has the attribute given as `weight`.

    >>> import networkx as nx
    >>> from_networkx(nx.path_graph(3))
    <Graph: 3 vertices, 2 edges, undirected, on native>
    """
    if not isinstance(graph, import_extra("networkx", "networkx", "from_networkx").Graph):
        raise InputError(f"from_networkx takes a NetworkX graph, not {type(graph).__name__}.")
    return Graph(graph, **options)


def to_networkx(graph: Graph) -> Any:
    """Copy a graph, from any engine, into this process as a NetworkX graph.

    Returns:
        A DiGraph or a Graph; or, so that nothing is lost where an edge repeats, a MultiDiGraph or
        a MultiGraph. Nodes are in the order of their ids. Attributes keep their names, and null
        ones are left out.

    >>> list(to_networkx(Graph({"src": ["a"], "dst": ["b"], "km": [3]})).edges(data=True))
    [('a', 'b', {'km': 3})]
    """
    nx = import_extra("networkx", "networkx", "to_networkx")
    vertices, edges = data_of(graph).numbered_rows()
    src, dst = (to_numpy(edges[end]).astype(np.uint64) for end in ("src", "dst"))
    low, high = (src, dst) if graph.directed else (np.minimum(src, dst), np.maximum(src, dst))
    has_repeats = not np.diff(np.sort(low * np.uint64(len(vertices)) + high)).all()
    classes = (nx.DiGraph, nx.MultiDiGraph) if graph.directed else (nx.Graph, nx.MultiGraph)
    copy, nodes = classes[has_repeats](), vertices["id"].to_pylist()
    copy.add_nodes_from(zip(nodes, _attributes(vertices, 1), strict=True))
    ends = (map(nodes.__getitem__, numbers.tolist()) for numbers in (src, dst))
    copy.add_edges_from(zip(*ends, _attributes(edges, 2), strict=True))
    return copy


def _attributes(table: pa.Table, first: int) -> Iterator[dict[str, Any]]:
    for row in table.select(range(first, table.num_columns)).to_pylist():
        yield {name: value for name, value in row.items() if value is not None}
