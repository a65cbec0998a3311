"""What the tests of triangles, cores, communities and PageRank share."""

import networkx as nx
import numpy as np
import pytest

import perron
from tests.algorithms.reaching import LDBC, ldbc_answer
from tests.graphs import Sample

weights_unused = pytest.mark.filterwarnings("ignore:.*counts every edge alike")


def simple_graph(sample):
    graph = nx.Graph([(u, v) for u, v, _ in sample.edges if u != v])
    graph.add_nodes_from(sample.vertices)
    return graph


def of_pairs(pairs, directed=True):
    return Sample(sorted({v for pair in pairs for v in pair}), [(*p, 1.0) for p in pairs], directed)


def skewed(vertices, edges):
    ends = (vertices * np.random.default_rng(4).random((edges, 2)) ** 3).astype(int)
    return of_pairs(ends.tolist())


def path(length):
    return perron.Graph({"src": np.arange(length - 1), "dst": np.arange(1, length)})


def star(leaves, **options):
    """The hub's id lies among the leaves', so an order by id does not avoid it."""
    others = np.delete(np.arange(leaves + 1), leaves // 2)
    return perron.Graph({"src": np.full(leaves, leaves // 2), "dst": others}, **options)


def ldbc_case(name, algorithm, engine):
    """One of LDBC's validation graphs, and its answers by id."""
    source, answers = f"example/example-{name}-input", f"example/example-{name}-{algorithm.upper()}"
    if name == "dir":
        source, answers = f"{algorithm}/dir-input", f"{algorithm}/dir-output"
    graph = perron.read(
        LDBC / source, input_format="adjacency", directed=name != "undirected", engine=engine
    )
    return graph, ldbc_answer(answers)
