"""NetworkX's answers for a sample, and graphs of the shapes that searches find hard."""

import random
from dataclasses import replace
from fractions import Fraction

import networkx as nx

from tests.graphs import Sample


def in_networkx(sample):
    """Without loops, with the cheapest of repeats, and with costs that add exactly."""
    graph = nx.DiGraph() if sample.directed else nx.Graph()
    graph.add_nodes_from(sample.vertices)
    for u, v, cost in sorted(sample.edges, key=lambda edge: -edge[2]):
        if u != v:
            graph.add_edge(u, v, w=Fraction(str(cost)) if sample.weighted else 1)
    return graph


def from_networkx(graph, costs=None):
    rng, graph = random.Random(0), nx.convert_node_labels_to_integers(graph)
    edges = [(u, v, rng.choice(costs or [1.0])) for u, v in graph.edges()]
    return Sample(list(graph), edges, graph.is_directed(), bool(costs))


def with_tenths(sample):
    """Costs above zero, whose sums tie only up to rounding."""
    rng = random.Random(len(sample.edges))
    costs = [0.1, 0.2, 0.3, 0.4]
    return replace(sample, edges=[(u, v, rng.choice(costs)) for u, v, _ in sample.edges])


def by_edge(result):
    return {(row["src"], row["dst"]): row["betweenness"] for row in result.to_arrow().to_pylist()}


def worst_error(found, exact):
    assert found.keys() == exact.keys()
    return max(abs(found[key] - exact[key]) for key in exact)
