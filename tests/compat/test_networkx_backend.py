"""The backend against NetworkX itself: values, their types, their order, and exceptions."""

import copy
import inspect
import logging
import pickle
import re
import subprocess
import sys
from collections.abc import Iterator
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from perron.compat import backend
from perron.compat.info import backend_info

pytestmark = pytest.mark.filterwarnings("ignore:Note. conversions", "ignore::RuntimeWarning")

NODES = [0, 1, -7, 2**70, "a", "1", "", (1, 2), (), frozenset("x"), 2.5, len]
CLASSES = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]
PLAIN = [name for name in backend.__all__ if not re.search("path|^node|centrality|hits", name)]
VIEWS = [
    lambda graph: graph.subgraph(NODES[2:]),
    lambda graph: graph.subgraph(NODES[:4]),  # so few that NetworkX lists them in a set's order
    lambda graph: graph.edge_subgraph(list(graph.edges)[::2]),
    lambda graph: nx.restricted_view(graph, NODES[:1], list(graph.edges)[::3]),
    lambda graph: graph.to_undirected(as_view=True),
    lambda graph: graph.reverse(copy=False) if graph.is_directed() else graph.to_directed(True),
]


@st.composite
def graphs(draw):
    graph = draw(st.sampled_from(CLASSES))()
    graph.add_nodes_from(draw(st.permutations(NODES))[: draw(st.integers(0, len(NODES)))])
    if graph:
        weights = draw(st.sampled_from([[0, 1, 2, 5], [0.0, 0.1, 0.2, 0.3, 1.5]]))
        data = st.just({}) | st.fixed_dictionaries({"weight": st.sampled_from(weights)})
        end = st.sampled_from(list(graph))
        graph.add_edges_from(draw(st.lists(st.tuples(end, end, data), min_size=9, max_size=40)))
        if draw(st.booleans()):
            graph.remove_edges_from(list(nx.selfloop_edges(graph)))
    for view in draw(st.lists(st.sampled_from(VIEWS), max_size=2)):
        graph = view(graph)
    return graph


def outcome(name, *args, **kwargs):
    try:
        result = getattr(nx, name)(*args, **kwargs)
    except (nx.NetworkXException, ZeroDivisionError, KeyError, AttributeError) as error:
        return type(error)
    return list(result) if isinstance(result, Iterator) else result


def assert_same(name, *args, **kwargs):
    ours, theirs = (outcome(name, *args, backend=b, **kwargs) for b in ("perron", "networkx"))
    assert type(ours) is type(theirs)
    is_ranking = re.search("pagerank|centrality", name) and isinstance(theirs, dict | float)
    assert ours == (pytest.approx(theirs, rel=1e-12, nan_ok=True) if is_ranking else theirs), name
    if isinstance(ours, dict):
        assert list(ours) == list(theirs)
        if "dijkstra" not in name:  # among float weights, NetworkX leaves a sum of ints an int
            assert list(map(type, ours.values())) == list(map(type, theirs.values()))


@settings(max_examples=100)
@given(graphs())
def test_whole_graph_functions(graph):
    for name in PLAIN:
        assert_same(name, graph)


@settings(max_examples=100)
@given(
    graphs(),
    st.sampled_from(NODES),
    st.lists(st.sampled_from(NODES)),
    st.sampled_from([None, None, -1, 0, 0.3, 1, 1.5, 2, float("inf"), float("nan")]),
)
def test_functions_of_some_nodes(graph, node, nodes, cutoff):
    assert_same("node_connected_component", graph, node)
    assert_same("single_source_shortest_path_length", graph, node, cutoff)
    for weight in ("weight", None):
        assert_same("single_source_dijkstra_path_length", graph, node, cutoff, weight)
    for some in (node, nodes):
        assert_same("triangles", graph, some)
        assert_same("clustering", graph, some)
    assert_same("average_clustering", graph, nodes, count_zeros=False)


SHARES = st.none() | st.dictionaries(st.sampled_from(NODES), st.sampled_from([0, 1, 0.5, 7]))


@settings(max_examples=100)
@given(
    graphs(),
    st.fixed_dictionaries(
        {},
        optional={
            "alpha": st.sampled_from([0, 0.5, 1]),
            "max_iter": st.sampled_from([0, 3, 1000]),
            "tol": st.sampled_from([0.0123, 1e-10]),
            "weight": st.sampled_from([None, "absent"]),
            **dict.fromkeys(["personalization", "nstart", "dangling"], SHARES),
        },
    ),
)
def test_pagerank_stops_at_the_same_step(graph, arguments):
    assert_same("pagerank", graph, **arguments)


@given(graphs(), st.sampled_from([None, "weight"]), st.booleans(), st.sampled_from([None, 1, 3]))
def test_centralities(graph, weight, flag, k):
    if not graph.is_directed() and hasattr(graph, "_graph"):
        weight = None  # a view may weigh an edge's two ways apart, which is declined
    some = list(graph)[1:5]
    for node in (None, NODES[3]):
        assert_same("closeness_centrality", graph, node, weight, flag)
    assert_same("harmonic_centrality", graph, some if flag else None, weight, k and some[:k])
    start = k and {node: at % k for at, node in enumerate(reversed(list(graph)))}
    assert_same("eigenvector_centrality", graph, 30, 1e-3, start, weight)
    assert_same("katz_centrality", graph, 0.2, start or 2, 30, 1e-3, start, flag, weight)
    if weight and any(cost == 0 for *_, cost in graph.edges(data=weight)):
        weight = None
    for name in ["betweenness_centrality", "edge_betweenness_centrality"]:
        if "edge" not in name or not graph.is_multigraph():
            assert_same(name, graph, (k and min(k, len(graph))) or None, flag, weight, seed=1)


def test_betweenness_keeps_networkx_s_rounding_and_declines_free_edges():
    graph = nx.Graph()
    graph.add_weighted_edges_from([(1, 2, 0.1), (2, 3, 0.2), (1, 3, 0.3), (0, 1, 0.7), (3, 4, 0.6)])
    assert_same("betweenness_centrality", graph, weight="weight")
    graph.add_edge(4, 5, weight=0)
    for arguments in ({"weight": "weight"}, {"endpoints": True}):
        with pytest.raises(NotImplementedError):
            nx.betweenness_centrality(graph, backend="perron", **arguments)


def test_hits():
    graph = nx.MultiDiGraph(nx.gnm_random_graph(40, 150, seed=1, directed=True))
    graph.add_weighted_edges_from([(1, 2, 3.5), (1, 2, 1), (4, 4, 2)])
    for seen in (graph, graph.to_undirected()):
        for ours, theirs in zip(nx.hits(seen, backend="perron"), nx.hits(seen), strict=True):
            assert ours == pytest.approx(theirs, abs=1e-9)


def test_a_graph_of_several_blocks():
    rng = np.random.default_rng(3)
    graph = nx.DiGraph()
    ends = (rng.random((2, 40_000)) ** 2 * 20_000).astype(int).tolist()
    graph.add_weighted_edges_from(zip(*ends, rng.integers(1, 4, 40_000).tolist(), strict=True))
    for name in ("pagerank", "strongly_connected_components", "weakly_connected_components"):
        assert_same(name, graph)
    assert_same("single_source_shortest_path_length", graph, 0)
    assert_same("single_source_dijkstra_path_length", graph, 0)


def test_whole_weights_give_whole_lengths():
    graph = nx.Graph([(1, 2, {"weight": 3}), (2, 3)])
    lengths = nx.single_source_dijkstra_path_length(graph, 1, backend="perron")
    assert repr(lengths) == "{1: 0, 2: 3, 3: 4}"


@pytest.mark.parametrize(
    "weight", [-1, None, "3", Fraction(1, 3), [1, 2], float("nan"), 2**53 + 1, 2**70]
)
def test_weights_that_a_float_would_change_are_declined(weight):
    graph = nx.DiGraph([(1, 2, {"weight": weight}), (2, 3)])
    with pytest.raises(NotImplementedError):
        nx.single_source_dijkstra_path_length(graph, 1, backend="perron")
    assert nx.is_weakly_connected(graph, backend="perron")


def test_a_declined_call_goes_to_networkx():
    graph = nx.path_graph(1000)
    graph.add_edge(0, 2, weight=Fraction(1, 3))
    assert "function" in backend.can_run("pagerank", (graph,), {"weight": len})
    assert "weighted" in backend.can_run("clustering", (graph, None, "weight"), {})
    with nx.config.backend_priority(algos=["perron"]):
        assert nx.single_source_dijkstra_path_length(graph, 0)[2] == Fraction(1, 3)


def test_by_priority_it_runs_only_where_it_gains(caplog):
    def is_used(function, *args):
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "networkx"):
            function(*args)
        return f"Using backend 'perron' for call to '{function.__name__}'" in caplog.text

    graph = nx.path_graph(1000)
    with nx.config.backend_priority(algos=["perron"]):
        assert not is_used(nx.pagerank, nx.path_graph(5))
        assert not is_used(nx.triangles, graph, 3)
        assert not is_used(nx.is_connected, graph)
        assert is_used(nx.pagerank, graph)
        assert is_used(nx.is_connected, graph)


def test_a_converted_graph_can_be_changed_copied_and_pickled():
    graph = nx.DiGraph([(1, 2, {"weight": 3, "km": 9}), (1, 3), (3, 1)])
    assert_same("pagerank", graph)
    assert_same("pagerank", graph, weight="km")
    assert b"compat" not in pickle.dumps(graph)
    for other in (pickle.loads(pickle.dumps(graph)), copy.deepcopy(graph)):
        other[1][2]["weight"] = 0.1
        assert_same("pagerank", other)
    graph.add_edge(2, 4)
    assert_same("pagerank", graph)


@pytest.mark.parametrize("kind", CLASSES)
@pytest.mark.parametrize("view", VIEWS)
def test_a_view_follows_the_graph_under_it(kind, view):
    graph = kind()
    graph.add_weighted_edges_from([(1, -7, 1), (-7, 1, 9), (-7, 2**70, 2), (2**70, "a", 3)])
    graph.add_weighted_edges_from([(1, 2**70, 4), ("a", -7, 5), (0, 1, 6)])
    seen = view(graph)
    for _ in range(2):
        assert_same("pagerank", seen)
        graph.remove_node(next(iter(seen)))


def test_an_unchanged_view_is_converted_once():
    view = nx.path_graph(4).subgraph([0, 1])
    nx.is_connected(view, backend="perron")
    with pytest.warns(UserWarning, match="cached graph is being used"):
        nx.is_connected(view, backend="perron")


@pytest.mark.parametrize("name", backend.__all__)
def test_arguments_are_those_of_networkx(name):
    original = getattr(nx, name, None) or getattr(nx.community, name)
    ours, theirs = (
        [(p.name, p.default) for p in inspect.signature(f).parameters.values()]
        for f in (getattr(backend, name), inspect.unwrap(original))
    )
    assert ours == theirs


def test_the_info_lists_every_function():
    assert sorted(backend_info()["functions"]) == backend.__all__
    assert "perron" in nx.pagerank.backends


def test_importing_networkx_imports_nothing_heavy():
    script = "import sys, networkx; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-Werror", "-c", script], text=True).split()
    assert "perron.compat.info" in modules
    assert not {"duckdb", "numba", "numpy", "pyarrow", "perron.compat.backend"} & set(modules)
