import itertools
import json
import random
from functools import partial
from types import SimpleNamespace

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perron
from perron.algorithms.leiden import arrays, network, tables
from tests.graphs import Sample, column, untidy_graph, untidy_graphs
from tests.run.interruptions import resumed
from tests.support import SHARED


def in_networkx(sample):
    graph = nx.MultiGraph()
    graph.add_nodes_from(sample.vertices)
    edges = [(u, v, w if sample.weighted else 1) for u, v, w in sample.edges]
    graph.add_weighted_edges_from(edge for edge in edges if edge[2])
    return graph


def groups_of(labels):
    groups = {}
    for vertex, label in labels.items():
        groups.setdefault(label, set()).add(vertex)
    return groups


def check(sample, result, resolution=1):
    """Every level is connected, well named, nested in the next and has the recorded modularity."""
    graph, findings = in_networkx(sample), result.record["findings"]
    below = [{vertex} for vertex in sample.vertices]
    for level in findings["levels"]:
        labels = column(result, level["level"])
        groups = groups_of(labels)
        assert sorted(labels) == sorted(sample.vertices)
        assert all(name == min(group) for name, group in groups.items())
        assert all(nx.is_connected(graph.subgraph(group)) for group in groups.values())
        assert all(len({labels[vertex] for vertex in group}) == 1 for group in below)
        assert level["groups"] == len(groups)
        below = list(groups.values())
        score = nx.community.modularity(graph, below, "weight", resolution) if graph.edges else None
        is_answer = level["level"] == "community"
        assert level["modularity"] == pytest.approx(score, abs=1e-12 if is_answer else 1e-6)
        if is_answer:
            assert (findings["modularity"], findings["communities"]) == (
                level["modularity"],
                len(groups),
            )
    assert len(below) == nx.number_connected_components(graph)
    for each in findings["largest"]:
        members = graph.subgraph(groups_of(column(result, "community"))[each["community"]])
        best = sorted(members, key=lambda v: (-members.degree(v, "weight"), v))
        assert (each["size"], each["best_connected"]) == (len(members), best[:3])


def planted(groups=12, size=25, edges=2000, mixing=0.3, seed=3):
    """Weights span orders of magnitude, so that a sum of floats would show its order."""
    rng, count = random.Random(seed), groups * size
    starts = [rng.randrange(count) for _ in range(edges)]
    pairs = [
        (u, rng.randrange(count) if rng.random() < mixing else u - u % size + rng.randrange(size))
        for u in starts
    ]
    return Sample(list(range(count)), [(*p, rng.lognormvariate(0, 1)) for p in pairs], True, True)


def shuffled(sample):
    edges = [(v, u, w) for u, v, w in random.Random(1).sample(sample.edges, len(sample.edges))]
    return Sample(sample.vertices[::-1], edges, sample.directed, sample.weighted)


@pytest.fixture
def no_room(monkeypatch):
    monkeypatch.setattr(tables, "KERNEL_BYTES", 0)


@settings(max_examples=40)
@given(untidy_graphs(), st.sampled_from([0, 0.5, 1, 3]))
def test_every_level_is_sound(sample, resolution):
    check(sample, perron.leiden(sample.graph(), resolution=resolution, levels=True), resolution)


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        for at in range(len(rest) + 1):
            yield [*rest[:at], {items[0], *(rest[at] if at < len(rest) else ())}, *rest[at + 1 :]]


@pytest.mark.parametrize("seed", range(4))
def test_a_small_graph_gets_the_best_of_all_partitions(seed):
    sample = planted(groups=1, size=7, edges=11, seed=seed)
    graph = in_networkx(sample)
    best = max(nx.community.modularity(graph, each) for each in partitions(sample.vertices))
    assert perron.leiden(sample.graph()).record["findings"]["modularity"] == pytest.approx(best)


@pytest.mark.parametrize("shared_arcs", [network.SHARED_ARCS, 0], ids=["in turn", "in hands"])
def test_rows_do_not_depend_on_threads_or_order(shared_arcs, monkeypatch):
    monkeypatch.setattr(network, "SHARED_ARCS", shared_arcs)
    monkeypatch.setattr(network, "_ARCS_A_TASK", 500)
    monkeypatch.setattr(arrays, "_ARCS_TO_SPARE", 0)
    sample = planted(mixing=0.7)
    result = perron.leiden(sample.graph(threads=1), levels=True)
    check(sample, result)
    for graph in shuffled(sample).graph(threads=3), sample.graph(engine="duckdb"):
        other = perron.leiden(graph, levels=True)
        assert other.to_arrow() == result.to_arrow()
        assert other.record["findings"] == result.record["findings"]
    assert column(perron.leiden(sample.graph(), seed=1), "community") != column(result, "community")
    peer = nx.community.louvain_communities(graph := in_networkx(sample), seed=0)
    assert result.record["findings"]["modularity"] > nx.community.modularity(graph, peer) - 0.005


def test_large_sparse_groups_do_not_fuse(monkeypatch):
    monkeypatch.setattr(arrays, "_ARCS_TO_SPARE", 0)  # as if the graph were large
    monkeypatch.setattr(network, "_SHORT_ARCS", 1 << 19)
    rng, count = np.random.default_rng(1), 160_000
    sizes = [8000] * 8 + list(np.minimum(20 / (1 - rng.random(count // 20)), 3000).astype(int))
    bounds = np.unique(np.minimum(np.cumsum([0, *sizes, count]), count))
    src = rng.integers(0, count, 10 * count)
    group = np.searchsorted(bounds, src, side="right")
    is_far, far = rng.random(len(src)) < 0.3, rng.integers(0, count, len(src))
    dst = np.where(is_far, far, rng.integers(bounds[group - 1], bounds[group]))
    inside = np.mean(group == np.searchsorted(bounds, dst, side="right"))
    truth = inside - np.sum((np.diff(bounds) / count) ** 2)
    findings = perron.leiden(perron.Graph({"src": src, "dst": dst})).record["findings"]
    assert findings["modularity"] > truth - 0.003


def test_sql_alone_is_sound_and_nearly_as_good(no_room):
    sample = untidy_graph(text=True, weighted=True)
    result = perron.leiden(sample.graph(engine="duckdb"), levels=True)
    check(sample, result)
    findings = result.record["findings"]
    assert {level["found_by"] for level in findings["levels"]} == {"sql"}
    native = perron.leiden(sample.graph()).record["findings"]["modularity"]
    assert findings["modularity"] > native - 0.01


def test_the_kernel_finishes_what_sql_began(monkeypatch):
    monkeypatch.setattr(tables, "KERNEL_BYTES", 40_000)
    sample = planted()
    result = perron.leiden(sample.graph(engine="duckdb", threads=1), levels=True)
    check(sample, result)
    bodies = [level["found_by"] for level in result.record["findings"]["levels"]]
    assert [body for body, _ in itertools.groupby(bodies)] == ["sql", "kernel"]
    assert "too large for the kernel alone" in result.record["summary"][-1]
    other = perron.leiden(shuffled(sample).graph(engine="duckdb", threads=4), levels=True)
    assert other.to_arrow() == result.to_arrow()


def test_spark_gives_the_rows_of_the_other_engines(spark, monkeypatch):
    sample = planted(groups=3, size=6, edges=60, mixing=0.1)
    graph = sample.graph(engine="spark", partitions=2)
    assert perron.leiden(graph).to_arrow() == perron.leiden(sample.graph()).to_arrow()
    # Each query costs Spark seconds. So every step runs once, on one level, and then the kernel.
    arcs = 2 * sum(u != v for u, v, _ in sample.edges)
    monkeypatch.setattr(tables, "KERNEL_BYTES", tables._bytes(arcs, len(sample.vertices)) - 1)
    monkeypatch.setattr(tables.InTables, "passes", 1)
    monkeypatch.setattr(tables.sql, "_MOST_SWEEPS", 1)
    monkeypatch.setattr(tables.sql, "_MOST_REFINEMENTS", 1)
    result, expected = perron.leiden(graph), perron.leiden(sample.graph(engine="duckdb"))
    bodies = [level["found_by"] for level in result.record["findings"]["levels"]]
    assert bodies[:2] == ["sql", "kernel"]
    assert result.record["findings"] == expected.record["findings"]
    assert result.to_arrow() == expected.to_arrow()
    assert perron.modularity(graph, result) == result.record["findings"]["modularity"]


@pytest.mark.parametrize("factor", [1e-320, 1e307])
def test_the_size_of_the_weights_does_not_matter(embedded, factor, no_room):
    edges = [(0, 1, 8), (1, 2, 1), (2, 3, 8), (3, 0, 1)]
    sample = Sample([0, 1, 2, 3], [(u, v, w * factor) for u, v, w in edges], weighted=True)
    result = perron.leiden(sample.graph(engine=embedded))
    assert column(result, "community") == {0: 0, 1: 0, 2: 2, 3: 2}
    assert result.record["findings"]["modularity"] == pytest.approx(16 / 18 - 0.5)


def test_the_resolution_runs_from_components_to_single_vertices():
    graph = untidy_graph().graph()
    components = column(perron.components(graph), "component")
    assert column(perron.leiden(graph, resolution=0), "community") == components
    results = [perron.leiden(graph, resolution=each) for each in (0.3, 1, 4, 1e308)]
    counts = [result.record["findings"]["communities"] for result in results]
    assert counts == sorted(set(counts))
    assert counts[-1] == len(components)


@pytest.mark.parametrize(
    ("sample", "sentence"),
    [
        (Sample([], []), "The graph has no vertices."),
        (Sample([1, 2], []), "The graph has no edges, so each vertex is alone."),
        (Sample([1, 2], [(1, 2, 0.0)], weighted=True), "Every weight is 0, so each"),
    ],
)
def test_without_weight_each_vertex_is_alone(sample, sentence, embedded, no_room):
    result = perron.leiden(sample.graph(engine=embedded), levels=True)
    assert column(result, "community") == {vertex: vertex for vertex in sample.vertices}
    assert sentence in result.record["summary"][0]
    assert result.record["findings"]["modularity"] is None


def test_an_interrupted_run_resumes_to_the_same_rows(embedded, no_room, tmp_path, monkeypatch):
    for module in arrays, tables:  # so that the interruption comes after a pass, not a level
        monkeypatch.setattr(module, "progress", SimpleNamespace(advance=lambda *_: None))
    make_graph = partial(planted(groups=4, size=10, edges=120, mixing=0.8).graph, engine=embedded)
    whole, result = perron.leiden(make_graph()), resumed(perron.leiden, make_graph, tmp_path, 1)
    assert result.to_arrow() == whole.to_arrow()
    assert result.record["findings"] == whole.record["findings"]


def test_the_command_summarises_records_and_reports(cli, write, tmp_path):
    edges = write("e.csv", "src,dst\na,b\nb,c\nc,a\nc,w\nw,x\nw,y\nw,z\nx,y\nx,z\ny,z\n")
    lines = cli("leiden", edges, "--record", "r.json", "--report", "r.html").out.splitlines()
    assert lines[:3] == [
        "Found 2 communities, with modularity 0.355.",
        "Community 'w' has 4 vertices; best connected: 'w', 'x', 'y'.",
        "Community 'a' has 3 vertices; best connected: 'a', 'b', 'c'.",
    ]
    assert [line.split()[1] for line in lines[6:]] == list("wwwwaaa")
    record = json.loads((tmp_path / "r.json").read_text())
    assert record["parameters"] == {"resolution": 1, "seed": 0, "levels": False}
    assert record["iterations"][-1]["details"]["modularity"] == pytest.approx(0.355)
    assert "Modularity of each level" in (tmp_path / "r.html").read_text()
    header = cli("leiden", edges, "--levels", "--format", "csv").out.splitlines()[0]
    assert header.startswith("id,community,")
    assert header.endswith(",coarser_1")


@pytest.mark.parametrize(
    "option", ["--resolution=-1", "--resolution=nan", "--resolution=inf", "--seed=-1"]
)
def test_bad_options_are_refused_before_reading(cli, option):
    outcome = cli("leiden", "missing.csv", option)
    assert outcome.status == 2
    assert f"{option.partition('=')[0]} must be" in outcome.err


def by_igraph(graph):
    """The median modularity of five runs."""
    peer = igraph.Graph(list(zip(*(e.tolist() for e in graph._data.edges[:2]), strict=True)))
    random.seed(0)
    return np.median([peer.community_leiden("modularity").modularity for _ in range(5)])


@pytest.mark.parametrize(
    "edges",
    [
        nx.karate_club_graph().edges,
        nx.convert_node_labels_to_integers(nx.grid_2d_graph(30, 30)).edges,
        [edge[:2] for edge in planted(mixing=0.4).edges],
    ],
    ids=["karate", "mesh", "planted"],
)
def test_kernel_and_sql_get_the_modularity_of_igraph(edges, no_room):
    table = {"src": [u for u, _ in edges], "dst": [v for _, v in edges]}
    peer, graph = by_igraph(perron.Graph(table)), nx.Graph(list(edges))
    for engine, slack in ("native", 0.002), ("duckdb", 0.01):
        result = perron.leiden(perron.Graph(table, engine=engine, threads=1))
        assert result.record["findings"]["modularity"] >= peer - slack
        groups = groups_of(column(result, "community")).values()
        assert all(nx.is_connected(graph.subgraph(group)) for group in groups)


@pytest.mark.reference
@pytest.mark.parametrize("name", ["formats/karate.mtx", "snap/ca-GrQc.txt", "snap/wiki-Vote.txt"])
def test_public_graphs_get_the_modularity_of_igraph(name):
    graph = perron.read(SHARED / "data" / name)
    assert perron.leiden(graph).record["findings"]["modularity"] >= by_igraph(graph) - 0.002
