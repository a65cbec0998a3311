"""What the tests of components, distances and personalised rankings share."""

from itertools import pairwise

import networkx as nx

import perron
from tests.support import DATA

LDBC = DATA / "graphalytics"


def in_networkx(sample):
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(sample.vertices)
    graph.add_weighted_edges_from(sample.arcs())
    return graph


def chain(vertices, **options):
    sources, targets = zip(*pairwise(vertices), strict=True)
    return perron.Graph({"src": list(sources), "dst": list(targets)}, **options)


def ldbc_example(kind, **options):
    stem = LDBC / "example" / f"example-{kind}"
    return perron.read(f"{stem}.e", vertices=f"{stem}.v", directed=kind == "directed", **options)


def ldbc_answer(name):
    lines = (LDBC / name).read_text().splitlines()
    return {int(vertex): float(value) for vertex, value in map(str.split, lines)}
