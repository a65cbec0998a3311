from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perron
from perron.algorithms.personalized import personalized_pagerank
from tests.algorithms.reaching import chain, in_networkx
from tests.graphs import column, untidy_graph, untidy_graphs
from tests.run.interruptions import resumed


def rankings(result):
    found = {}
    for row in result.to_arrow().to_pylist():
        found.setdefault(row["source"], {})[row["id"]] = row["pagerank"]
    return found


def alone(graph, source, **options):
    ranks = column(perron.pagerank(graph, personalize=[source], **options), "pagerank")
    return {vertex: rank for vertex, rank in ranks.items() if rank}


@settings(max_examples=15)
@given(sample=untidy_graphs(), data=st.data())
def test_each_ranking_is_within_its_bound_of_networkx(embedded, sample, data):
    sources = data.draw(st.lists(st.sampled_from(sample.vertices), min_size=1))
    result = personalized_pagerank(sample.graph(engine=embedded), sources, damping=0.4)
    found, bound = rankings(result), result.record["error_bound"]
    assert (set(found), result.record["stop"]) == (set(sources), "converged")
    assert bound <= 1e-6
    for source, ranks in found.items():
        exact = nx.pagerank(in_networkx(sample), 0.4, {source: 1}, tol=1e-15)
        assert sum(abs(ranks.get(v, 0) - rank) for v, rank in exact.items()) <= bound + 1e-13


def check_against_single_runs(engine, weighted, **options):
    sample = untidy_graph(text=True, weighted=weighted)
    sources = [sample.vertices[at] for at in (7, 9, 42, -1)]  # hub, loop, on the path, isolated
    found = rankings(personalized_pagerank(sample.graph(engine=engine), sources, **options))
    assert found == {v: pytest.approx(alone(sample.graph(), v, **options), 1e-12) for v in sources}


@pytest.mark.parametrize("convention", ["standard", "classic", "graphx"])
@pytest.mark.parametrize("iterations", [0, 5])
def test_equals_a_run_for_each_source(embedded, convention, iterations):
    check_against_single_runs(embedded, False, convention=convention, iterations=iterations)


def test_weights_on_every_engine(engine):
    check_against_single_runs(engine, True, iterations=3)


@pytest.mark.parametrize("threads", [1, 3])
def test_has_the_bits_of_single_runs_across_tiles(threads):
    src, dst = np.random.default_rng(2).integers(0, 20_000, (2, 90_000))
    graph, sources = perron.Graph({"src": src, "dst": dst}, threads=threads), src[:5].tolist()
    found = rankings(personalized_pagerank(graph, sources, iterations=9))
    assert found == {source: alone(graph, source, iterations=9) for source in sources}


def test_the_slowest_ranking_decides(embedded):
    graph = perron.Graph({"src": list("abx"), "dst": list("bax")}, engine=embedded)
    assert len(personalized_pagerank(graph, "x").record["iterations"]) == 1
    with pytest.warns(perron.PerronWarning, match="did not converge in 3 iterations"):
        result = personalized_pagerank(graph, ["a", "x"], max_iterations=3)
    assert result.record["stop"] == "max_iterations"


def test_resumes(embedded, tmp_path):
    sample = untidy_graph()
    rank = partial(personalized_pagerank, sources=sample.vertices[6:9], iterations=5)
    found = rankings(resumed(rank, partial(sample.graph, engine=embedded), tmp_path, after=3))
    whole = rankings(rank(sample.graph()))
    assert found == {source: pytest.approx(ranks, 1e-12) for source, ranks in whole.items()}


@pytest.mark.parametrize(
    ("sources", "options", "words"),
    [
        ([], {}, "sources is empty"),
        (["q"], {}, "The source 'q' is not a vertex"),
        (["a"], {"damping": 1}, "^damping"),
    ],
)
def test_bad_parameters(sources, options, words):
    with pytest.raises(perron.InputError, match=words):
        personalized_pagerank(chain("ab"), sources, **options)


def test_too_many_rankings_for_the_memory_are_refused():
    with pytest.raises(perron.InputError, match="2,000 rankings of 2,000 vertices may need"):
        personalized_pagerank(chain(range(2000), memory_limit="200MB"), range(2000))
