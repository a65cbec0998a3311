"""What the tests of components, distances and personalised rankings share."""

from itertools import pairwise

import networkx as nx
import pytest

import perron
from perron.run.checkpoints import Checkpoints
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


def resumed(algorithm, make_graph, folder, after):
    """The result of a run that is interrupted once it has saved round `after`, and continued."""
    offer = Checkpoints.offer

    def offer_and_stop(self, done):
        if len(self._record["iterations"]) == after:
            offer(self, done)
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Checkpoints, "offer", offer_and_stop)
        algorithm(make_graph(checkpoint_dir=folder))
    result = algorithm(make_graph(checkpoint_dir=folder, resume=True))
    assert result.record["resumed_after"] == after
    return result
