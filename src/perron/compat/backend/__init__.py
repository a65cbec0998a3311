"""The NetworkX backend. NetworkX's dispatcher looks up everything here by name.

Each function gives what NetworkX's own gives, in the same order, and raises what that raises.
`can_run` declines by the arguments. What only the edges reveal, such as a negative weight, is
declined by NotImplementedError, which the dispatcher takes the same way.
"""

import inspect
from collections.abc import Hashable, Mapping
from typing import Any

from perron.compat.backend.communities import leiden_communities, leiden_partitions, modularity
from perron.compat.backend.components import (
    connected_components,
    is_connected,
    is_strongly_connected,
    is_weakly_connected,
    node_connected_component,
    number_connected_components,
    number_strongly_connected_components,
    number_weakly_connected_components,
    strongly_connected_components,
    weakly_connected_components,
)
from perron.compat.backend.paths import (
    single_source_dijkstra_path_length,
    single_source_shortest_path_length,
)
from perron.compat.backend.ranking import pagerank
from perron.compat.backend.searches import (
    betweenness_centrality,
    closeness_centrality,
    edge_betweenness_centrality,
    harmonic_centrality,
)
from perron.compat.backend.snapshot import Snapshot
from perron.compat.backend.spectral import eigenvector_centrality, hits, katz_centrality
from perron.compat.backend.structure import average_clustering, clustering, core_number, triangles
from perron.compat.backend.views import forget_if_changed

__all__ = [
    "average_clustering",
    "betweenness_centrality",
    "closeness_centrality",
    "clustering",
    "connected_components",
    "core_number",
    "edge_betweenness_centrality",
    "eigenvector_centrality",
    "harmonic_centrality",
    "hits",
    "is_connected",
    "is_strongly_connected",
    "is_weakly_connected",
    "katz_centrality",
    "leiden_communities",
    "leiden_partitions",
    "modularity",
    "node_connected_component",
    "number_connected_components",
    "number_strongly_connected_components",
    "number_weakly_connected_components",
    "pagerank",
    "single_source_dijkstra_path_length",
    "single_source_shortest_path_length",
    "strongly_connected_components",
    "triangles",
    "weakly_connected_components",
]

_FEWEST_NODES = 1000
# NetworkX's own versions of the others pass over the edges once at most, as converting does.
_WORTH_CONVERTING = {
    "average_clustering",
    "betweenness_centrality",
    "closeness_centrality",
    "clustering",
    "core_number",
    "edge_betweenness_centrality",
    "eigenvector_centrality",
    "harmonic_centrality",
    "hits",
    "katz_centrality",
    "number_strongly_connected_components",
    "pagerank",
    "single_source_dijkstra_path_length",
    "strongly_connected_components",
    "triangles",
}


def convert_from_nx(
    graph: Any, *, edge_attrs: Mapping[Hashable, Any] | None = None, **_: Any
) -> Snapshot:
    return Snapshot(graph, edge_attrs or {})


def convert_to_nx(result: Any, **_: Any) -> Any:
    return result.original if isinstance(result, Snapshot) else result


def can_run(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> bool | str:
    """True, or the reason why not."""
    given = _given(name, args, kwargs)
    forget_if_changed(given["G"])  # no other hook always comes before NetworkX reads its cache
    weight = given.get("weight", given.get("distance"))
    if callable(weight):
        return "a weight function cannot be compiled"
    if name.endswith("clustering") and weight is not None:
        return "weighted clustering is not implemented"
    if given.get("endpoints"):
        return "betweenness with endpoints is not implemented"
    if name == "edge_betweenness_centrality" and given["G"].is_multigraph():
        return "the betweenness of parallel edges is not implemented"
    return True


def should_run(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> bool | str:
    """Asked when the backend is in `backend_priority`, and the call does not name it."""
    given = _given(name, args, kwargs)
    if name.startswith("leiden"):  # NetworkX has none of its own
        return True
    if any(given.get(part) is not None for part in ("nodes", "cutoff", "u", "nbunch")):
        return "NetworkX looks at only a part of the graph"
    if len(given["G"]) < _FEWEST_NODES:
        return "the graph is small"
    cache = getattr(given["G"], "__networkx_cache__", None) or {}
    is_converted = any(cache.get("backends", {}).get("perron", {}).values())
    return name in _WORTH_CONVERTING or is_converted or "converting costs as much as the answer"


def _given(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    return dict(zip(inspect.signature(globals()[name]).parameters, args, strict=False), **kwargs)
