import networkx as nx
import pytest

import perron
from tests.graphs import column


def described(graph):
    ends = tuple if graph.is_directed() else sorted
    edges = [(ends(edge), sorted(data.items())) for *edge, data in graph.edges(data=True)]
    return type(graph), dict(graph.nodes(data=True)), sorted(edges)


def sample(kind):
    graph = kind()
    graph.add_node("alone", age=3, city="日本")
    graph.add_edges_from([("é", "007", {"km": 2.5}), ("7", "7", {"key": "x"}), ("007", "7")])
    graph.add_edge("007", "é", km=4.0)
    if graph.is_multigraph():
        graph.add_edge("é", "007", km=1.0)
    return graph


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_there_and_back(embedded, kind):
    copy = perron.to_networkx(perron.from_networkx(sample(kind), engine=embedded))
    assert described(copy) == described(sample(kind))
    assert list(copy) == sorted(copy)


@pytest.mark.spark
def test_there_and_back_on_spark(spark):
    graph = sample(nx.MultiDiGraph)
    assert described(perron.to_networkx(perron.from_networkx(graph, spark=spark))) == described(
        graph
    )


@pytest.mark.parametrize("size", [0, 2])
def test_no_edges(size):
    graph = nx.empty_graph(size)
    assert described(perron.to_networkx(perron.from_networkx(graph, weight="w"))) == described(
        graph
    )


@pytest.mark.parametrize("weight", [None, "km"])
def test_weights_count_when_asked_for_and_default_to_one(weight):
    graph = sample(nx.MultiGraph)
    ranks = perron.pagerank(perron.from_networkx(graph, weight=weight), tolerance=1e-10)
    expected = nx.pagerank(graph, weight=weight, tol=1e-13, max_iter=500)
    assert column(ranks, "pagerank") == pytest.approx(expected)


def test_attributes_cannot_take_the_place_of_ids():
    graph = nx.DiGraph([(1, 2, {"source": "web", "dst": 9, 5: True})])
    graph.nodes[1]["id"] = "one"
    copy = perron.to_networkx(perron.from_networkx(graph))
    assert list(copy.edges(data=True)) == [(1, 2, {"source_2": "web", "dst_2": 9, "5": True})]
    assert copy.nodes[1] == {"id_2": "one"}


@pytest.mark.parametrize("nodes", [(1, "1"), ((0, 0), (0, 1)), (2**70, 1), (b"a", "a"), (len, 1)])
def test_nodes_that_cannot_be_ids(nodes):
    with pytest.raises(perron.InputError, match="relabel_nodes"):
        perron.from_networkx(nx.Graph([nodes]))


def test_bad_arguments():
    with pytest.raises(perron.InputError, match="no column 'kms'"):
        perron.from_networkx(sample(nx.Graph), weight="kms")
    with pytest.raises(perron.InputError, match="to_directed"):
        perron.from_networkx(sample(nx.Graph), directed=True)
    with pytest.raises(perron.InputError, match="not dict"):
        perron.from_networkx({})


@pytest.mark.parametrize("value", [{}, [{}], {"inner": {}}])
def test_an_attribute_with_an_empty_dict_becomes_text(embedded, value):
    graph = perron.from_networkx(nx.DiGraph([(1, 2, {"extra": value})]), engine=embedded)
    assert perron.to_networkx(graph).edges[1, 2] == {"extra": str(value)}
