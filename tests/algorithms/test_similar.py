import math
from fractions import Fraction
from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perron
from perron.algorithms.similar import overlap, push, question, sql
from tests.graphs import untidy_graph, untidy_graphs
from tests.run.interruptions import interrupt

pytestmark = pytest.mark.filterwarnings("ignore::perron.PerronWarning")
MEASURES = ["jaccard", "cosine", "adamic-adar", "common"]
VIEWS = "viewer,film\n7,1\n7,2\n8,1\n8,2\n8,3\n9,2\n9,3\n9,4\n1,7\nann,Up\n"


def network(sample, direction="both"):
    graph = nx.DiGraph()
    graph.add_nodes_from(sample.vertices)
    arcs = [(u, v) for u, v, _ in sample.arcs() if u != v]
    graph.add_edges_from(
        arcs * (direction != "in") + [a[::-1] for a in arcs] * (direction != "out")
    )
    return graph


def by_brute_force(sample, measure, per_vertex, direction, unlinked, max_degree=None, of=None):
    graph, rows = network(sample, direction), {}
    sets = {v: {w for w in graph[v] if graph.in_degree(w) <= (max_degree or 99)} for v in graph}
    score = {
        "jaccard": lambda a, b: len(a & b) / len(a | b),
        "cosine": lambda a, b: math.sqrt(Fraction(len(a & b) ** 2, len(a) * len(b))),
        "adamic-adar": lambda a, b: math.fsum(1 / math.log(graph.in_degree(w)) for w in a & b),
        "common": lambda a, b: len(a & b),
    }[measure]
    for u in of or graph:
        others = [v for v in graph if v != u and sets[u] & sets[v]]
        scores = {v: score(sets[u], sets[v]) for v in others if not (unlinked and v in graph[u])}
        best = sorted(scores, key=lambda v: (-round(scores[v], 8), v))[:per_vertex]
        rows |= {(u, v): scores[v] for v in best}
    return rows


def pairs(result):
    return {(row["id"], row["other"]): row["similarity"] for row in result.to_arrow().to_pylist()}


def check(sample, graph, **asked):
    result = perron.similar(graph, **asked)
    assert pairs(result) == pytest.approx(by_brute_force(sample, **asked), rel=1e-10)
    return result


@given(
    untidy_graphs(),
    st.fixed_dictionaries(
        {
            "measure": st.sampled_from(MEASURES),
            "per_vertex": st.sampled_from([1, 2, 3, 10**20]),
            "direction": st.sampled_from(["both", "out", "in"]),
            "unlinked": st.booleans(),
            "max_degree": st.sampled_from([None, 3]),
        }
    ),
)
def test_untidy_graphs_match_brute_force(sample, asked):
    check(sample, sample.graph(), **asked)


def test_every_engine_gives_the_same_rows_and_findings(engine):
    sample = untidy_graph(text=True)
    graph, native = sample.graph(engine=engine), sample.graph()
    for measure, direction, unlinked, max_degree, of in [
        ("jaccard", "both", False, 8, None),
        ("cosine", "out", True, None, None),
        ("adamic-adar", "in", False, None, None),
        ("common", "both", True, None, sample.vertices[5:9]),
    ]:
        asked = {"measure": measure, "direction": direction, "unlinked": unlinked}
        asked |= {"per_vertex": 3, "max_degree": max_degree, "of": of}
        result, expected = check(sample, graph, **asked), perron.similar(native, **asked)
        assert result.to_arrow().to_pylist() == expected.to_arrow().to_pylist()
        assert result.record["findings"] == expected.record["findings"]


def test_networkx_agrees():
    sample = untidy_graph()
    simple = network(sample).to_undirected()
    for measure, peer in ("jaccard", nx.jaccard_coefficient), ("adamic-adar", nx.adamic_adar_index):
        found = pairs(perron.similar(sample.graph(), measure=measure))
        assert len(found) > 300
        assert found == pytest.approx({(u, v): value for u, v, value in peer(simple, found)})


def test_many_short_rounds_give_the_same_rows(embedded, monkeypatch):
    monkeypatch.setattr(overlap, "STEPS_A_TASK", 500)
    monkeypatch.setattr(sql, "STEPS_A_SLICE", 90)
    sample, asked = untidy_graph(), {"per_vertex": 4, "direction": "both", "unlinked": False}
    result = check(sample, sample.graph(engine=embedded, threads=3), measure="jaccard", **asked)
    assert len(result.record["iterations"]) > 16


def check_ranks(sample, result, direction, per_vertex, unlinked, sources):
    graph, found, bound = network(sample, direction), pairs(result), result.record["error_bound"]
    place, is_symmetric = {v: at for at, v in enumerate(graph)}, direction == "both"
    for u in sources:
        walk = nx.google_matrix(graph, 0.85, {u: 1})
        exact = np.linalg.solve(np.eye(len(graph)) - walk.T + 1, np.ones(len(graph)))
        others = nx.descendants(graph, u) - {u, *(graph[u] if unlinked else ())}
        best = {v: rank for (id, v), rank in found.items() if id == u}
        assert set(best) <= others and len(best) == min(per_vertex, len(others))
        for v in others:
            by_degree = result.record["findings"]["tolerance"] * len(graph[v]) + 1e-12
            low = exact[place[v]] - best.get(v, min(best.values()))
            assert low <= (min(bound, by_degree) if is_symmetric else bound)
            assert v not in best or low > -1e-12


@given(
    untidy_graphs(),
    st.sampled_from(["both", "out", "in"]),
    st.sampled_from([0.3, 1e-2, 1e-9]),
    st.booleans(),
)
@settings(max_examples=40)
def test_pushed_ranks_keep_their_stated_error(sample, direction, tolerance, unlinked):
    asked = {"direction": direction, "per_vertex": 3, "unlinked": unlinked}
    result = perron.similar(sample.graph(), measure="pagerank", tolerance=tolerance, **asked)
    check_ranks(sample, result, sources=sample.vertices, **asked)
    assert result.record["error_bound"] <= 40 * tolerance


def test_a_push_is_the_same_on_every_engine_and_in_short_spells(engine, monkeypatch):
    sample, asked = untidy_graph(), {"direction": "both", "per_vertex": 5, "unlinked": True}
    expected = perron.similar(sample.graph(), measure="pagerank", **asked)
    monkeypatch.setattr(push, "STEPS_A_TASK", 200)
    result = perron.similar(sample.graph(engine=engine), measure="pagerank", **asked)
    check_ranks(sample, result, sources=sample.vertices[::7], **asked)
    assert pairs(result) == pairs(expected)
    assert result.record["error_bound"] < 1e-5


def test_a_recommender_gives_unseen_films_only(engine, cli, write):
    write("views.csv", VIEWS)
    given = f"similar views.csv --bipartite --format csv --engine {engine}".split()
    asked = ["--of", "viewer:7", "--side", "Film", "--unlinked", "--measure", "pagerank"]
    assert [row["other"] for row in cli(*given, *asked).csv()] == ["film:3", "film:4"]
    rows = cli(*given, "--of-side", "viewer", "--per-vertex", 1).csv()
    assert [(row["id"][-1], row["other"][-1]) for row in rows] == [*zip("789", "878", strict=True)]


def test_a_hub_is_named_first_and_can_be_left_out(embedded, cli, write, monkeypatch):
    monkeypatch.setattr(question, "LONG_SECONDS", 1e-6)
    write("star.csv", "src,dst\na,b\nb,c\n" + "".join(f"v{n},hub\n" for n in range(300)))
    given = ["similar", "star.csv", "--engine", embedded, "--format", "csv", "--threads", 1]
    said = cli(*given).err
    assert all(text in said for text in ("'hub' is a neighbour of 300", "90,004", "--max-degree"))
    outcome = cli(*given, "--max-degree", 299, "--report", "run.html")
    assert [(row["id"], row["other"]) for row in outcome.csv()] == [("a", "c"), ("c", "a")]
    assert "Left out 1 neighbour" in outcome.err and "'hub'" not in outcome.err


@pytest.mark.parametrize("measure", ["jaccard", "pagerank"])
def test_rows_past_the_memory_limit_are_refused(measure):
    graph = perron.Graph({"src": np.arange(1, 1001), "dst": [0] * 1000}, memory_limit="20MB")
    with pytest.raises(perron.InputError, match=r"fit in memory.*per_vertex="):
        perron.similar(graph, measure=measure, per_vertex=1000)


@pytest.mark.parametrize("measure", ["jaccard", "pagerank"])
def test_no_vertices_or_no_sources_give_no_rows(embedded, measure):
    graph = perron.Graph({"src": [1, 3], "dst": [2, 2]}, engine=embedded)
    assert len(perron.similar(graph.subgraph(vertices="id > 5"), measure=measure)) == 0
    assert len(perron.similar(graph, of=[], measure=measure)) == 0


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ("--per-vertex 0", "--per-vertex"),
        ("--max-degree 1", "--max-degree"),
        ("--tolerance 1e-3", "is exact"),
        ("--measure pagerank --tolerance 0", "--tolerance"),
        ("--measure pagerank --max-degree 5", "Leave out --max-degree"),
        ("--side film", "--bipartite"),
        ("--bipartite --side actor", "'film', 'viewer'"),
        ("--of 99", "not a vertex"),
    ],
)
def test_bad_options_are_refused(cli, write, given, words):
    cli("similar", write("views.csv", VIEWS), *given.split()).assert_refused(words)


@pytest.mark.parametrize("measure", MEASURES)
def test_cheap_and_dear_sources_among_many_vertices_match_sql(measure):
    src, dst = (np.random.default_rng(2).random((2, 3000)) ** [[1], [3]] * 2000).astype(int)
    native, joined = (
        perron.similar(perron.Graph({"a": src, "b": dst}, engine=engine), measure=measure)
        for engine in ("native", "duckdb")
    )
    assert native.to_arrow().to_pydict() == joined.to_arrow().to_pydict()


@pytest.mark.parametrize("measure", ["jaccard", "pagerank"])
def test_an_interrupted_run_carries_on(embedded, measure, tmp_path, monkeypatch):
    monkeypatch.setattr(overlap, "STEPS_A_TASK", 1)
    monkeypatch.setattr(sql, "STEPS_A_SLICE", 400)
    monkeypatch.setattr(push, "_ROUND_SECONDS", 0)
    monkeypatch.setattr(overlap, "Round", lambda *a, progress, **k: push.Round(*a, **k))
    similar, graph = partial(perron.similar, measure=measure), untidy_graph().graph
    interrupt(similar, graph(engine=embedded, checkpoint_dir=tmp_path), after=2)
    result = similar(graph(engine=embedded, checkpoint_dir=tmp_path, resume=True))
    assert result.record["resumed_after"] == 2
    assert pairs(result) == pairs(similar(graph()))
