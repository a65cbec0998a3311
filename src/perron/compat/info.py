"""What NetworkX lists and documents about the backend. It must stay free of heavy imports."""

from typing import Any

_UNWEIGHTED = "Weighted clustering is declined."
_NOTES = {
    "pagerank": "Negative weights are declined.",
    "eigenvector_centrality": "Negative weights are declined.",
    "katz_centrality": "Negative weights are declined.",
    "hits": "Negative weights are declined.",
    "betweenness_centrality": "Endpoints, and weights of 0 or less, are declined.",
    "edge_betweenness_centrality": "Multigraphs, and weights of 0 or less, are declined.",
    "closeness_centrality": "Negative weights and weight functions are declined.",
    "harmonic_centrality": "Negative weights and weight functions are declined.",
    "connected_components": "",
    "number_connected_components": "",
    "is_connected": "",
    "node_connected_component": "",
    "weakly_connected_components": "",
    "number_weakly_connected_components": "",
    "is_weakly_connected": "",
    "strongly_connected_components": "",
    "number_strongly_connected_components": "",
    "is_strongly_connected": "",
    "triangles": "",
    "clustering": _UNWEIGHTED,
    "average_clustering": _UNWEIGHTED,
    "core_number": "",
    "leiden_communities": "Negative weights are declined.",
    "leiden_partitions": "Negative weights are declined.",
    "modularity": "Negative weights are declined.",
    "single_source_shortest_path_length": "",
    "single_source_dijkstra_path_length": "Negative weights and weight functions are declined.",
}


def backend_info() -> dict[str, Any]:
    return {
        "backend_name": "perron",
        "project": "Perron",
        "package": "perron",
        "short_summary": "Compiled kernels on one machine.",
        "functions": {name: {"additional_docs": note} for name, note in _NOTES.items()},
    }
