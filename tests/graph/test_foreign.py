"""What Graph takes besides tables."""

import duckdb
import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy import sparse

import perron

TRIPLES = [(0, 1, 2.0), (1, 2, 0.5), (2, 0, 4.0), (2, 1, 1.0)]
NAMES = ["src", "dst", "weight"]


def edges_of(graph):
    return sorted(tuple(row.values()) for row in graph.edges().to_pylist())


def network():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(TRIPLES)
    return graph


@pytest.mark.parametrize(
    "make",
    [
        lambda: TRIPLES,
        lambda: iter(TRIPLES),
        lambda: [dict(zip(NAMES, row, strict=True)) for row in TRIPLES],
        lambda: np.array(TRIPLES),
        lambda: np.array(TRIPLES, [("src", int), ("dst", int), ("weight", float)]),
        lambda: nx.to_scipy_sparse_array(network()),
        lambda: sparse.csc_matrix(nx.to_numpy_array(network())),
        lambda: pl.LazyFrame(TRIPLES, NAMES, orient="row"),
        lambda: duckdb.from_arrow(pl.DataFrame(TRIPLES, NAMES, orient="row").to_arrow()),
        lambda: perron.sql("SELECT * FROM e", tables={"e": perron.Graph(TRIPLES).edges()}),
        lambda: network().edges(data=True),
        network,
    ],
)
def test_each_gives_the_same_graph(make):
    graph = perron.Graph(make(), weight="weight")
    assert repr(edges_of(graph)) == repr(TRIPLES)  # the ids are integers still
    assert (graph.vertex_count, graph.directed, graph.edge_weight(2, 0)) == (3, True, 4.0)


def test_pairs_and_lists_of_ids(embedded):
    graph = perron.Graph([("a", "b")], ["z"], engine=embedded).add_edges([("b", "c")])
    assert graph.vertices()["id"].to_pylist() == ["a", "b", "c", "z"]
    assert edges_of(perron.Graph(np.array([[2**60 + 1, 1]]), engine=embedded)) == [(2**60 + 1, 1)]
    assert perron.Graph([], engine=embedded).vertex_count == 0


def test_a_matrix_keeps_its_empty_rows_and_counts_mirrors_once():
    matrix = sparse.csr_array([[7, 3, 0], [3, 0, 0], [0, 0, 0]])
    graph = perron.Graph(matrix, directed=False, weight="weight")
    assert graph.edge_count == 2
    assert (graph.to_scipy() != matrix).nnz == 0
    sides = perron.Graph(sparse.csr_array([[0, 5]]), bipartite=True)
    assert sides.vertices()["id"].to_pylist() == ["column:0", "column:1", "row:0"]
    assert edges_of(sides) == [("row:0", "column:1", 5)]


def test_igraph_by_name_or_number():
    igraph = pytest.importorskip("igraph")
    given = igraph.Graph(3, [(0, 1)], edge_attrs={"km": [5]})
    assert (edges_of(graph := perron.Graph(given)), graph.directed) == ([(0, 1, 5)], False)
    given.vs["name"], given.vs["age"] = ["b", "c", "a"], [1, 2, 3]
    graph = perron.Graph(given)
    assert graph.vertices().to_pydict() == {"id": ["a", "b", "c"], "age": [3, 1, 2]}
    assert edges_of(graph) == [("b", "c", 5)]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([(1, 2), (1, 2, 3)], "does not fit"),
        (["ab", "cd"], "perron.read takes files"),
        ([(1, "1")], "do not fit one column"),
        (np.eye(4), "adjacency matrix"),
        (sparse.csr_array((2, 3)), "give bipartite=True"),
    ],
)
def test_what_is_no_list_of_edges_is_refused(given, words):
    with pytest.raises(perron.InputError, match=words):
        perron.Graph(given)


def test_what_would_be_misread_gets_a_message():
    with pytest.warns(perron.PerronWarning, match="square array was read as 3 edges"):
        perron.Graph(np.array([[0, 1, 1], [0, 0, 1], [1, 0, 0]]))
    with pytest.raises(perron.InputError, match="degrees has no 'src' and 'dst'"):
        perron.Graph(perron.degrees(perron.Graph(TRIPLES)))
    with pytest.raises(perron.InputError, match=r"not networkx\.DiGraph.*perron\.Graph\("):
        perron.pagerank(network())
    with pytest.raises(perron.InputError, match=r"not str.*perron\.read"):
        perron.pagerank("edges.csv")


def test_a_result_of_spark_stays_there(spark):
    table = spark.createDataFrame(TRIPLES, NAMES)
    graph = perron.Graph(perron.sql("SELECT * FROM e", tables={"e": table}, engine="spark"))
    assert sorted(map(tuple, graph.edges().collect())) == TRIPLES


@pytest.mark.parametrize(
    "edges",
    [
        {"a": {"b": {}}, "b": {"c": {}}},
        {"a": {"b"}, "b": {"c"}},
        {1: [2], 2: [3]},
        {"src": {0: "a"}, "dst": {0: "b"}},  # as pandas' to_dict gives
    ],
)
def test_a_dict_that_holds_no_columns_is_refused(edges):
    with pytest.raises(perron.InputError, match="a list for each column"):
        perron.Graph(edges)


def test_lists_of_neighbours_are_not_silently_columns():
    with pytest.warns(perron.PerronWarning, match="read as columns"):
        perron.Graph({"a": ["b", "c"], "b": ["c", "a"]})
