import gc
from decimal import Decimal

import pyarrow as pa
import pytest

import perron
from tests.graphs import column, untidy_graph

VERTICES = {"id": ["a", "b", "c", "d", "z"], "age": [30, 40, None, 20, 50]}
EDGES = {"src": [*"aabcdd"], "dst": [*"bbcadb"], "km": [1.0, 2.0, 4.0, 8.0, 16.0, 32.0]}


def rows(table):
    """Sorted tuples, from an Arrow table or a DataFrame."""
    table = table if isinstance(table, pa.Table) else table.toArrow()
    return sorted(zip(*table.to_pydict().values(), strict=True), key=repr)


@pytest.fixture
def graph(embedded):
    return perron.Graph(EDGES, VERTICES, weight="km", engine=embedded)


def test_tables_come_back_with_their_attributes(graph):
    assert graph.vertices().to_pydict() == VERTICES
    assert rows(graph.edges()) == rows(pa.table(EDGES))
    triplets = graph.triplets().to_pylist()
    assert len(triplets) == 6
    assert {
        "src": {"id": "b", "age": 40},
        "edge": {"src": "b", "dst": "c", "km": 4.0},
        "dst": {"id": "c", "age": None},
    } in triplets


def test_look_ups(graph):
    assert [graph.has_vertex(given) for given in ("z", "Z", 1, None)] == [True, False, False, False]
    assert [graph.neighbors("b", way) for way in ("out", "in", "both")] == [
        ["c"],
        [*"ad"],
        [*"acd"],
    ]
    assert (graph.neighbors("z"), graph.neighbors("d")) == ([], ["b", "d"])
    assert [graph.edge_weight(*ends) for ends in ("ab", "ba", "dd")] == [3.0, None, 16.0]
    with pytest.raises(perron.InputError, match="'q' is not a vertex"):
        graph.edge_weight("a", "q")
    with pytest.raises(perron.InputError, match="'out', 'in', 'both'"):
        graph.neighbors("a", "up")


@pytest.mark.parametrize(("directed", "weighted"), [(True, True), (False, True), (False, False)])
def test_the_matrix_sums_the_arcs(embedded, directed, weighted):
    sample = untidy_graph(text=True, directed=directed, weighted=weighted)
    graph = sample.graph(engine=embedded)
    ids = graph.vertices()["id"].to_pylist()
    expected = [[0.0] * len(ids) for _ in ids]
    for u, v, weight in sample.arcs():
        expected[ids.index(u)][ids.index(v)] += weight
    assert graph.to_scipy().toarray().tolist() == expected
    for u, v, _ in sample.arcs()[::40]:
        assert graph.edge_weight(u, v) == expected[ids.index(u)][ids.index(v)]


def test_subgraphs(graph):
    adults = graph.subgraph(vertices="age >= 30")
    assert rows(adults.vertices()) == [("a", 30), ("b", 40), ("z", 50)]
    assert rows(adults.edges()) == [("a", "b", 1.0), ("a", "b", 2.0)]
    assert rows(adults.drop_isolated().vertices()) == [("a", 30), ("b", 40)]
    upwards = graph.subgraph(edges="src.age < dst.age AND km > 1")
    assert (upwards.vertex_count, rows(upwards.edges())) == (5, [("a", "b", 2.0), ("d", "b", 32.0)])
    loop = graph.subgraph(vertices="id != 'b'", edges="edge.src = 'd'").drop_isolated()
    assert (rows(loop.edges()), loop.vertex_count) == ([("d", "d", 16.0)], 1)
    nothing = graph.subgraph(vertices="false")
    assert (nothing.vertex_count, nothing.edge_count, len(perron.degrees(nothing))) == (0, 0, 0)
    assert (graph.vertex_count, graph.edge_count) == (5, 6)
    with pytest.raises(perron.InputError, match=r"'kms'.*'km'"):
        graph.subgraph(edges="kms > 1")


def test_results_join_back(graph):
    ranked = graph.with_attributes(perron.degrees(graph))
    assert rows(ranked.subgraph(vertices="in_degree = 3").vertices()) == [("b", 40, 3, 1, 4)]
    renamed = graph.with_attributes({"id": ["q", "b"], "AGE": ["old", "young"]}).vertices()
    assert renamed.to_pydict() == {"id": VERTICES["id"], "AGE": [None, "young", None, None, None]}
    with pytest.raises(perron.InputError, match="'a' more than once"):
        graph.with_attributes({"id": ["a", "a"], "x": [1, 2]})


def test_additions(graph):
    grown = graph.add_vertices({"id": ["B"], "age": [0.5], "city": ["Bern"]}).add_edges(
        {"to": ["B", "b"], "from": ["A", "a"], "km": [7, 9], "by": ["air", None]}
    )
    assert rows(grown.vertices())[:3] == [("A", None, None), ("B", 0.5, "Bern"), ("a", 30, None)]
    assert rows(grown.edges())[:2] == [("A", "B", 7.0, "air"), ("a", "b", 1.0, None)]
    assert (grown.edge_weight("a", "b"), grown.edge_count, graph.edge_count) == (12, 8, 6)
    for change, words in [
        (lambda: graph.add_vertices({"id": ["q", "c"]}), "already has the vertex 'c'"),
        (lambda: graph.add_vertices({"id": ["q"], "age": ["old"]}), "age"),
        (lambda: graph.add_vertices({"id": ["q"], "Age": [1]}), "another case"),
        (lambda: graph.add_edges({"src": ["a"], "dst": ["b"]}), "no column 'km'"),
        (lambda: graph.add_edges({"src": ["a"], "dst": ["b"], "km": [-1]}), "negative"),
    ]:
        with pytest.raises(perron.InputError, match=words):
            change()


def test_added_attributes_widen_alike(engine):
    old = {"n": [2**24 + 1], "long": [2**53 + 1], "fee": [Decimal("1.5")], "ns": [[1]]}
    new = {"n": pa.array([0.5], pa.float32()), "long": [0.5], "fee": [100], "ns": [[0.5]]}
    graph = perron.Graph({"src": [1], "dst": [2]} | old, engine=engine)
    assert rows(graph.add_edges({"src": [2], "dst": [1]} | new).edges()) == [
        (1, 2, 2**24 + 1, 2**53, 1.5, [1.0]),
        (2, 1, 0.5, 0.5, 100, [0.5]),
    ]
    emptied = graph.subgraph(vertices="false").add_edges({"src": ["a"], "dst": ["b"]})
    assert rows(emptied.subgraph(edges="size(ns) IS NULL").edges()) == [("a", "b", *[None] * 4)]


@pytest.mark.parametrize(("old", "new"), [("é", b"e"), ({"a": 1}, {"b": 1}), ([1], ["a"])])
def test_other_clashes_of_types_are_refused(embedded, old, new):
    graph = perron.Graph({"src": [1], "dst": [2], "x": [old]}, engine=embedded)
    with pytest.raises(perron.InputError, match="The new column 'x' holds"):
        graph.add_edges({"src": [2], "dst": [1], "x": [new]})


def test_ids_keep_their_meaning_when_rows_are_added(embedded):
    narrow = pa.array([1, 2], pa.int32())
    graph = perron.Graph({"src": narrow, "dst": narrow}, engine=embedded)
    assert graph.add_edges({"src": [2], "dst": [2**40]}).neighbors(2) == [2, 2**40]
    assert graph.with_attributes({"id": [2], "x": [5]}).vertices()["x"].to_pylist() == [None, 5]
    with pytest.raises(perron.InputError, match="of type int32"):
        graph.add_edges({"src": ["1"], "dst": ["x"]})
    empty = perron.Graph({"src": [], "dst": []}, engine=embedded)
    assert rows(empty.add_edges({"src": ["x"], "dst": ["y"]}).edges()) == [("x", "y")]
    text = perron.Graph({"src": ["7"], "dst": ["007"]}, engine=embedded)
    assert rows(text.with_attributes({"id": [7], "x": [5]}).vertices()) == [("007", None), ("7", 5)]


def test_a_derived_graph_ranks_like_one_built_afresh(engine):
    sample = untidy_graph(weighted=True)
    extra = {"src": [1000, 1], "dst": [1, -1000], "w": [2.0, 3.0]}
    derived = sample.graph(engine=engine).add_edges(extra).reverse()
    derived = derived.subgraph(vertices="id % 5 != 1 OR id = 1", edges="w > 0").drop_isolated()
    derived = derived.with_attributes(perron.degrees(derived)).reverse()
    gc.collect()  # the graphs that it came from are gone, unless it needs them
    edges = [
        edge
        for edge in [*sample.edges, *zip(*extra.values(), strict=True)]
        if edge[2] and all(end < 2 or end % 5 != 1 for end in edge[:2])
    ]
    sample.edges, sample.vertices = edges, []
    fresh = sample.graph()
    ranks, expected = (perron.pagerank(each, iterations=2) for each in (derived, fresh))
    assert column(ranks, "pagerank") == pytest.approx(column(expected, "pagerank"))
    assert (ranks.record["engine"], ranks.record["graph"]["edges"]) == (engine, len(edges))
    assert type(derived._data).__name__ == ("ArrayGraph" if engine == "native" else "TableGraph")
    assert rows(derived.edges()) == rows(fresh.edges())
    assert len(rows(derived.triplets())) == len(edges)
    assert {row[0]: row[1] for row in rows(derived.vertices())} == column(
        perron.degrees(fresh), "out_degree"
    )
    assert (derived.neighbors(1), derived.edge_weight(1000, 1)) == (fresh.neighbors(1), 2.0)
