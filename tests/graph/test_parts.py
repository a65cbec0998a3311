"""Parts of a graph, against NetworkX."""

from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import perron
from tests.graphs import untidy_graph

SAMPLE = untidy_graph(text=True, weighted=True)
WHOLE = nx.MultiDiGraph()
WHOLE.add_nodes_from(SAMPLE.vertices)
WHOLE.add_weighted_edges_from(SAMPLE.edges, "w")


def assert_holds(graph, vertices):
    copy = perron.to_networkx(graph)
    assert set(copy) == set(vertices)
    assert Counter(copy.edges(data="w")) == Counter(WHOLE.subgraph(vertices).edges(data="w"))


def test_ego_component_and_chosen_ids(engine):
    graph, centre = SAMPLE.graph(engine=engine), SAMPLE.vertices[20]
    assert_holds(graph.ego(centre, hops=2), nx.ego_graph(WHOLE, centre, 2, undirected=True))
    assert_holds(graph.largest_component(), max(nx.weakly_connected_components(WHOLE), key=len))
    assert_holds(graph.subgraph(SAMPLE.vertices[5:30]), SAMPLE.vertices[5:30])
    merged = perron.to_networkx(graph.to_undirected(merge="max"))
    assert {frozenset(ends): w for *ends, w in merged.edges(data="w")} == {
        frozenset(ends): w for *ends, w in sorted(SAMPLE.edges, key=lambda edge: edge[2])
    }


def test_ego_by_direction_and_from_several(embedded):
    graph, (centre, start) = SAMPLE.graph(engine=embedded), SAMPLE.vertices[39:41]
    assert_holds(graph.ego(centre, 2, direction="out"), nx.ego_graph(WHOLE, centre, 2))
    assert_holds(graph.ego(centre, 2, direction="in"), nx.ego_graph(WHOLE.reverse(), centre, 2))
    assert_holds(graph.ego(start, 10**9), SAMPLE.vertices[40:-3])
    assert_holds(graph.ego([centre, start], 0), [centre, start])
    assert graph.to_undirected().ego(SAMPLE.vertices[45], direction="in").vertex_count == 3
    with pytest.raises(perron.InputError, match="'nobody' is not a vertex"):
        graph.ego("nobody")
    with pytest.raises(perron.InputError, match="hops must be a whole number"):
        graph.ego(centre, -1)


def test_the_largest_strong_component_ties_and_no_vertices(embedded):
    strong = max(nx.strongly_connected_components(WHOLE), key=len)
    assert_holds(SAMPLE.graph(engine=embedded).largest_component(strong=True), strong)
    tied = perron.Graph({"src": [8, 9], "dst": [7, 1]}, engine=embedded)
    assert tied.largest_component().vertices()["id"].to_pylist() == [1, 9]
    assert tied.subgraph([]).largest_component().vertex_count == 0


def test_ids_come_in_many_containers():
    graph = perron.Graph({"src": [1, 2, 3], "dst": [2, 3, 2], "km": [5, 50, 7]})
    top = perron.degrees(graph).top(2)
    for ids in ({2, 3}, np.array([3, 2, 2]), pd.Series([2, 3]), top, top["id"], top.to_pandas()):
        assert graph.subgraph(ids, edges="km > 10").edges().to_pylist() == [
            {"src": 2, "dst": 3, "km": 50}
        ]
    with pytest.raises(perron.InputError, match="'True' is not a vertex"):
        graph.subgraph([True, False, True])


def test_to_undirected_is_reading_without_direction(embedded):
    plain = untidy_graph(weighted=True, directed=False).graph(engine=embedded)
    made = untidy_graph(weighted=True).graph(engine=embedded).to_undirected()
    assert perron.degrees(made).to_arrow() == perron.degrees(plain).to_arrow()
    assert perron.degrees(made).record["graph"]["directed"] is False


def test_the_flag_says_what_it_left_out(cli, write, embedded):
    write("e.csv", "src,dst\na,b\nc,b\nx,y\n")
    options = ["--engine", embedded, "--checkpoint-dir", "saved", "--format", "csv"]
    outcome = cli("pagerank", "e.csv", "--largest-component", *options)
    assert [row["id"] for row in outcome.csv()] == ["b", "a", "c"]
    assert "after leaving out 2 vertices and 1 edge of smaller components" in outcome.err


def test_a_score_that_replaces_an_attribute_says_so():
    graph = perron.Graph({"src": ["a"], "dst": ["b"]}, {"id": ["a", "b"], "Label": ["Ann", "Bo"]})
    with pytest.warns(perron.PerronWarning, match="communities replaces the graph's 'Label'"):
        graph.with_attributes(perron.communities(graph))
