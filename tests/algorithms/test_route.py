"""Routes, and the tree of `distances --previous` that they lie in."""

import json
import random
from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perron
from perron.algorithms.distances import sql, tree
from perron.algorithms.route import kernel
from perron.graph.tables.graph import TableGraph
from tests.algorithms.reaching import chain, in_networkx
from tests.graphs import Sample, untidy_graphs


def expected_tree(sample, landmark, backwards=False):
    """{vertex: (distance, previous)}, by the manual's rule."""
    graph = in_networkx(sample).reverse() if backwards else in_networkx(sample)
    far = nx.single_source_dijkstra_path_length(graph, landmark)
    arcs = graph.edges(far, data="weight")
    tight = sorted(((u, v) for u, v, w in arcs if far[u] + w == far[v]), reverse=True)
    previous = {v: u for u, v in tight if far[u] < far[v]} | {landmark: None}
    while len(previous) < len(far):
        previous |= {v: u for u, v in tight if u in previous and v not in previous}
    return {v: (far[v], previous[v]) for v in far}


def expected_route(sample, source, target):
    found, way = expected_tree(sample, source), []
    while target in found:
        way.insert(0, (target, found[target][0]))
        target = found[target][1]
    return [{"step": at, "id": v, "distance": far} for at, (v, far) in enumerate(way)]


def assert_trees(sample, landmarks, way, **options):
    result = perron.distances(sample.graph(**options), previous=True, **{way: landmarks})
    rows = result.to_arrow().to_pylist()
    assert list(rows[0]) == ["id", "landmark", "distance", "previous"]
    for landmark in landmarks:
        found = {r["id"]: (r["distance"], r["previous"]) for r in rows if r["landmark"] == landmark}
        assert found == expected_tree(sample, landmark, way == "targets")
    return result


def mesh(side, costs, seed=1, directed=False):
    """With these costs, sums round differently in each order, and ties abound."""
    rng = random.Random(seed)
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(side, side))
    ids = rng.sample(range(side * side), side * side)
    edges = [(ids[u], ids[v], rng.choice(costs)) for u, v in grid.to_directed().edges]
    return Sample(ids, edges[:: 1 if directed else 2], directed, weighted=True)


@settings(max_examples=10)
@given(sample=untidy_graphs(), data=st.data())
def test_untidy_graphs(embedded, sample, data):
    source, target = (data.draw(st.sampled_from(sample.vertices)) for _ in range(2))
    found = perron.route(sample.graph(engine=embedded), source, target).to_arrow().to_pylist()
    assert found == expected_route(sample, source, target)
    assert_trees(sample, {source, target}, "sources", engine=embedded)


@pytest.mark.parametrize("costs", [(0.1, 0.2, 0.3), (0.0, 0.0, 1e-17, 1.0), (1.0,)])
@pytest.mark.parametrize("directed", [False, True])
def test_ties_and_rounding_do_not_depend_on_where_the_searches_meet(monkeypatch, costs, directed):
    monkeypatch.setattr(kernel, "_TURN", 2)
    monkeypatch.setattr(kernel, "_ARCS_A_ROUND", 200)
    monkeypatch.setattr(tree, "_ROWS_A_CALL", 7)
    sample = mesh(14, costs, directed=directed)
    graph = sample.graph()
    for source, target in pairwise(range(25)):
        found = perron.route(graph, source, target).to_arrow().to_pylist()
        assert found == expected_route(sample, source, target)
    assert_trees(sample, [0, 1], "targets")


def test_every_engine(engine):
    """To take the smallest neighbour would hang a and b from each other."""
    edges = [("z", "é", 2.0), ("z", "b", 2.0), ("b", "a", 0.0), ("é", "a", 0.0), ("a", "a", 0.0)]
    sample = Sample([*"abzéq"], [*edges, ("z", "b", 9.0)], directed=False, weighted=True)
    found = perron.route(sample.graph(engine=engine), "z", "a").to_arrow().to_pylist()
    assert found == expected_route(sample, "z", "a")
    assert [row["id"] for row in found] == ["z", "b", "a"]
    assert_trees(sample, ["z", "q"], "sources", engine=engine)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_route_through_edges_that_do_not_fit(monkeypatch, weighted):
    monkeypatch.setattr(TableGraph, "has_room_for_topology", lambda _: False)
    sample = mesh(5, (0.0, 0.1, 0.2, 5.0), directed=True)
    sample.weighted, sample.vertices = weighted, [*sample.vertices, 25]
    graph = sample.graph(engine="duckdb")
    for target in (0, 3, 11, 25):
        result = perron.route(graph, 0, target)
        assert result.to_arrow().to_pylist() == expected_route(sample, 0, target)
        assert "topology" not in result.record


@pytest.mark.parametrize("name", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def test_the_kernel_finishes_a_long_thin_graph(request, monkeypatch, name):
    if name == "spark":
        request.getfixturevalue("spark")
    monkeypatch.setattr(sql, "PATIENCE", 1)
    monkeypatch.setattr(sql, "_ROWS_A_LOAD", 300)
    sample = Sample(list(range(500)), [(v, v + 1, v % 2) for v in range(499)], weighted=True)
    result = assert_trees(sample, [100, 300, 499], "targets", engine=name)
    steps = [done["details"].get("step") for done in result.record["iterations"]]
    assert steps == [None, "kernel"]


def test_a_long_thin_graph_that_does_not_fit_says_so_early(monkeypatch):
    monkeypatch.setattr(TableGraph, "has_room_for_topology", lambda _: False)
    monkeypatch.setattr(sql, "PATIENCE", 2)
    monkeypatch.setattr(sql, "_ROUNDS_WORTH_A_WARNING", 10)
    with pytest.warns(perron.PerronWarning, match="3 rounds.* 16 more rounds") as warnings:
        assert len(perron.distances(chain(range(20), engine="duckdb"), sources=[0])) == 20
    assert len(warnings) == 1


def test_rows_past_the_memory_limit_are_refused_early():
    graph = chain(range(20_000), memory_limit="20MB")
    assert len(perron.distances(graph, sources=range(5))) == 99_990
    with pytest.raises(perron.InputError, match=r"100 landmarks give about 1,99.*engine='duckdb'"):
        perron.distances(graph, sources=range(100))


def test_duckdb_streams_rows_past_the_memory_limit():
    star = {"src": [0] * 20_000, "dst": range(1, 20_001)}
    graph = perron.Graph(star, directed=False, engine="duckdb", memory_limit="100MB")
    result = perron.distances(graph, sources=range(50))
    assert len(result) == 50 * 20_001
    assert [done["details"] for done in result.record["iterations"]] == [{"step": "kernel"}]


def test_the_command(cli, write, embedded):
    edges = write("e.csv", "src,dst,km,by\na,b,1,bus\nb,c,2.5,bus\na,c,2,air\nd,a,1,bus\n")
    towns = write("v.csv", "id,town\na,Aarau\nb,Bern\nc,Chur\n")
    command = ("route", edges, "--engine", embedded, "--weight", "km", "--from", "a", "--to")
    more = (
        "--edge-where",
        "`by` = 'bus'",
        "--vertices",
        towns,
        "--show",
        "town",
        "--format",
        "csv",
    )
    done = cli(*command, "c", *more, "--record", "r.json", "--report", "r.html")
    rows = ["step,id,distance,town", "0,a,0.0,Aarau", "1,b,1.0,Bern", "2,c,3.5,Chur"]
    assert done.out.splitlines() == rows
    assert "The route from 'a' to 'c' takes 2 edges, at a cost of 3.5." in done.err
    assert json.loads(edges.with_name("r.json").read_text())["findings"]["distance"] == 3.5
    none = cli(*command, "d", "--format", "json", "--report", "r.html")
    assert none.json() == []
    assert "There is no route from 'a' to 'd'." in none.err
    twice = write("twice.csv", "src,dst,km\na,b,1\na,b,2\n")
    assert "--merge min" in cli("route", twice, *command[2:], "b", "--dedupe").err
    cli(*command, "z").assert_refused("--to 'z' is not a vertex")


def test_a_sum_too_large_is_not_taken_for_no_route():
    sample = Sample([1, 2, 3], [(1, 2, 1e308), (2, 3, 1e308)], weighted=True)
    with pytest.raises(perron.InputError, match="more than a float holds"):
        perron.route(sample.graph(), 1, 3)
