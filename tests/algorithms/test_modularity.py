import warnings

import networkx as nx
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perron
from tests.graphs import column, untidy_graph, untidy_graphs

EDGES = {"src": [1, 2, 3, 3, 4], "dst": [2, 3, 1, 4, 5]}
LABELS = {1: "a", 2: "a", 3: "a", 4: "b", 5: "b"}
SCORE = 4 / 5 - 0.7**2 - 0.3**2


def by_networkx(sample, labels, directed=False, resolution=1):
    graph = nx.MultiDiGraph() if directed and sample.directed else nx.MultiGraph()
    graph.add_nodes_from(sample.vertices)
    graph.add_weighted_edges_from((u, v, w if sample.weighted else 1) for u, v, w in sample.edges)
    if not graph.size("weight"):
        return None
    groups = [{v for v in labels if labels[v] == label} for label in set(labels.values())]
    return nx.community.modularity(graph, groups, resolution=resolution)


@pytest.mark.parametrize("name", ["native", "duckdb"])
@settings(max_examples=20)
@given(untidy_graphs(), st.randoms(use_true_random=False), st.booleans())
def test_any_labelling_scores_as_in_networkx(name, sample, rng, directed):
    graph, labels = sample.graph(engine=name), {v: rng.randrange(3) for v in sample.vertices}
    if (expected := by_networkx(sample, labels, directed, 0.7)) is None:
        with pytest.raises(perron.InputError, match="not defined"):
            perron.modularity(graph, labels)
    else:
        score = perron.modularity(graph, labels, resolution=0.7, directed=directed)
        assert score == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("weighted", [True, False])
def test_label_propagation_states_its_modularity(embedded, directed, weighted):
    sample = untidy_graph(directed=directed, weighted=weighted)
    with warnings.catch_warnings(action="ignore"):
        result = perron.communities(sample.graph(engine=embedded), iterations=2)
    expected = by_networkx(sample, column(result, "label"))
    assert result.record["findings"]["modularity"] == pytest.approx(expected, abs=1e-12)


def test_labels_come_in_many_shapes(embedded):
    columns = {"id": list(LABELS), "side": list(LABELS.values())}
    graph = perron.Graph(EDGES, columns, engine=embedded)
    shapes = [
        LABELS,
        {str(vertex): label for vertex, label in LABELS.items()},
        {1: (0, 1), 2: (0, 1), 3: (0, 1), 4: "x", 5: "x"},
        "side",
        iter([[1, 2, 3], set(), {4, 5}]),
        pd.Series(LABELS),
        pd.DataFrame(columns).astype({"side": "category"}),
        pl.DataFrame(columns),
        pa.table(columns).select(["side", "id"]),
        pd.DataFrame(columns).iloc[[4, 0, 2, 1, 3]],
        pa.table({"id": list(LABELS), "name": list("vwxyz"), "community": columns["side"]}),
        perron.leiden(graph, levels=True),
    ]
    scores = [perron.modularity(graph, each) for each in shapes]
    assert scores == pytest.approx([SCORE] * len(shapes))


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([{1, 2, 3}], "'4' has no label, like 1 other"),
        ({}, "'1' has no label"),
        (LABELS | {2: None}, "'2' has no label"),
        (pa.table({"id": [1, 2, 3, 4, 5], "x": [1, 1, 1, 2, float("nan")]}), "'5' has no label"),
        ([{1, 2, 3}, {3, 4, 5}], "'3' has more than one label"),
        (LABELS | {9: "b"}, "'9' is not a vertex"),
        (pa.table({"id": [1], "name": ["v"], "side": ["a"]}), "any of 'name', 'side'"),
        (pa.table({"id": [1], "component": [1], "community": [1]}), "any of 'component', 'comm"),
        (pa.table({"id": [1]}), "needs two columns"),
        ([0, 0, 0, 1, 1], "'0' is not a set of ids"),
        ("club", "'club' is not a vertex attribute"),
        (7, "The labels cannot be read"),
    ],
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(perron.InputError, match=message):
        perron.modularity(perron.Graph(EDGES), labels)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_the_backend_scores_as_networkx_does(kind):
    sample, graph = untidy_graph(text=True), kind()
    graph.add_nodes_from(sample.vertices)
    graph.add_weighted_edges_from(sample.edges)
    groups = [set(sample.vertices[at::3]) for at in range(3)]
    for options in {}, {"weight": None, "resolution": 2}:
        score = nx.community.modularity(graph, iter(groups), **options, backend="perron")
        assert score == pytest.approx(nx.community.modularity(graph, groups, **options), abs=1e-12)
    with pytest.raises(nx.community.quality.NotAPartition):
        nx.community.modularity(graph, groups[1:], backend="perron")


def test_the_backend_finds_the_cliques_of_a_ring():
    graph = nx.relabel_nodes(nx.ring_of_cliques(6, 5), lambda n: divmod(n, 5))
    cliques = [{(clique, at) for at in range(5)} for clique in range(6)]
    assert nx.community.leiden_communities(graph, seed=1, backend="perron") == cliques
    assert list(nx.community.leiden_partitions(graph, backend="perron"))[-1] == cliques
    assert nx.community.leiden_communities(nx.Graph(), backend="perron") == []
