import numpy as np
import pytest
from hypothesis import given

import perron
from perron.graph.arrays.csr import incoming, outgoing, simple
from perron.graph.graph import data_of
from tests.graphs import untidy_graphs


def entries(data, view):
    offsets, neighbours, weights = data.view(view)
    rows = np.repeat(np.arange(data.vertex_count), np.diff(offsets))
    weights = [1.0] * len(rows) if weights is None else weights.tolist()
    return sorted(zip(data.ids_of(rows), data.ids_of(neighbours), weights, strict=True))


@given(untidy_graphs())
def test_views_hold_the_arcs(sample):
    data, arcs = data_of(sample.graph()), sample.arcs()
    assert entries(data, outgoing) == sorted(arcs)
    assert entries(data, incoming) == sorted((v, u, w) for u, v, w in arcs)
    pairs = {pair for u, v, _ in arcs if u != v for pair in [(u, v, 1.0), (v, u, 1.0)]}
    assert entries(data, simple) == sorted(pairs)


@pytest.mark.parametrize("in_order", [False, True])
def test_many_blocks_and_threads_keep_the_order_of_the_input(in_order):
    src, dst = (3000 * np.random.default_rng(1).random((2, 600_000)) ** 2).astype(np.int64)
    src = np.sort(src) if in_order else src
    data = data_of(perron.Graph({"src": src, "dst": dst}, threads=3))
    assert data.vertex_count == 3000
    for view, rows, ends in [(outgoing, src, dst), (incoming, dst, src)]:
        assert (np.diff(data.view(view).offsets) == np.bincount(rows)).all()
        assert (data.view(view).neighbours == ends[np.argsort(rows, kind="stable")]).all()
    offsets, neighbours, _ = data.view(simple)
    found = np.repeat(np.arange(3000), np.diff(offsets)) * 3000 + neighbours
    pairs = np.concatenate([src * 3000 + dst, dst * 3000 + src])[np.tile(src != dst, 2)]
    assert (np.sort(found) == np.unique(pairs)).all()


def test_a_graph_without_vertices():
    data = data_of(perron.Graph({"src": [], "dst": []}))
    assert [entries(data, view) for view in (outgoing, incoming, simple)] == [[], [], []]
