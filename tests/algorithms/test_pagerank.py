import json

import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st

import perron
from tests.algorithms.exact import exact_ranks
from tests.algorithms.structure import ldbc_case
from tests.graphs import Sample, column, untidy_graph, untidy_graphs
from tests.support import DATA, SHARED

CONVENTIONS = ["standard", "classic", "graphx"]
CASES_FILE = SHARED / "cases" / "pagerank.json"
CASES = json.loads(CASES_FILE.read_text()) if CASES_FILE.exists() else [{"name": "missing"}]


@st.composite
def problems(draw):
    sample = draw(untidy_graphs())
    chosen = st.lists(st.sampled_from(sample.vertices), min_size=1, max_size=3)
    chosen |= st.dictionaries(st.sampled_from(sample.vertices), st.floats(1e-9, 1e9), min_size=1)
    return sample, {
        "damping": draw(st.sampled_from([0.0, 0.3, 0.85, 0.97])),
        "convention": draw(st.sampled_from(CONVENTIONS)),
        "personalize": draw(st.none() | chosen),
    }


stopping_rules = st.one_of(
    st.builds(dict, iterations=st.sampled_from([0, 1, 2, 7, 40, 1500])),
    st.builds(dict, tolerance=st.sampled_from([0.1, 1e-3, 1e-6, 1e-10])),
    st.builds(dict, max_change=st.sampled_from([0.1, 1e-4, 1e-11])),
)


@settings(max_examples=300)
@given(problems(), stopping_rules)
def test_the_error_bound_and_the_proven_places_are_true(problem, rule):
    sample, parameters = problem
    result = perron.pagerank(sample.graph(), **parameters, **rule)
    ranks, exact = column(result, "pagerank"), exact_ranks(sample, **parameters)
    error = sum(abs(ranks[vertex] - exact[vertex]) for vertex in exact) / sum(exact.values())
    assert error <= result.record["error_bound"]
    if "tolerance" in rule:
        assert result.record["stop"] == "converged"
        assert result.record["error_bound"] <= rule["tolerance"]
    if "max_change" in rule:
        *earlier, last = (step["max_change"] for step in result.record["iterations"])
        assert last < rule["max_change"] <= min(earlier, default=1)
    proven = result.record["findings"]["proven_places"]
    assert list(ranks)[:proven] == sorted(exact, key=exact.get, reverse=True)[:proven]


@settings(max_examples=25)
@given(problem=problems(), iterations=st.integers(0, 4))
def test_each_step_is_the_textbook_step(embedded, problem, iterations):
    sample, parameters = problem
    result = perron.pagerank(sample.graph(engine=embedded), iterations=iterations, **parameters)
    exact = exact_ranks(sample, iterations=iterations, **parameters)
    assert column(result, "pagerank") == pytest.approx(exact, rel=1e-12, abs=1e-15)
    assert len(result.record["iterations"]) == iterations


@pytest.mark.reference
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_shared_cases(cli, write, engine, case):
    for name, text in case["files"].items():
        write(name, text)
    outcome = cli("pagerank", *case["args"], "--engine", engine, "--format", "csv")
    if "error_mentions" in case:
        outcome.assert_refused(*case["error_mentions"])
    else:
        ranks = {row["id"]: float(row["pagerank"]) for row in outcome.csv()}
        assert ranks == pytest.approx(case["pagerank"], abs=2e-6)


@pytest.mark.reference
@pytest.mark.parametrize(("name", "iterations"), [("dir", 14), ("directed", 2), ("undirected", 2)])
def test_ldbc_validation(engine, name, iterations):
    graph, answers = ldbc_case(name, "pr", engine)
    ranks = column(perron.pagerank(graph, iterations=iterations), "pagerank")
    assert ranks == pytest.approx(answers, rel=1e-4)


@pytest.mark.reference
def test_graphx_example(embedded):
    graph = perron.read(DATA / "graphx" / "followers.txt", engine=embedded)
    known = {1: 1.4596, 2: 1.3908, 7: 1.2980, 3: 0.9999, 6: 0.7017, 4: 0.1501}
    assert column(perron.pagerank(graph, convention="graphx"), "pagerank") == pytest.approx(
        known, abs=1e-3
    )


def test_a_few_edges_among_many_isolated_vertices(embedded):
    sample = Sample(list(range(2000)), [(0, 1, 1.0), (1, 2, 1.0)])
    top = perron.pagerank(sample.graph(engine=embedded)).top(4).to_pydict()
    assert top["id"] == [2, 1, 0, 3]
    assert top["pagerank"][:3] == pytest.approx([0.00128469, 0.00092388, 0.00049940], abs=1e-8)


@pytest.mark.parametrize("weight", [None, "w"])
def test_many_tiles_give_the_same_bits_on_any_number_of_threads(weight):
    rng, size = np.random.default_rng(5), 70_000
    src, dst = (rng.random((2, 900_000)) ** 3 * size).astype(np.int64)
    weights = rng.random(len(src)) if weight else np.ones(len(src))
    edges, vertices = pa.table({"src": src, "dst": dst, "w": weights}), {"id": np.arange(size)}
    answers = [
        perron.pagerank(perron.Graph(edges, vertices, weight=weight, threads=count), iterations=5)
        .top(size, by="id")["pagerank"]
        .to_numpy()
        for count in (1, 2, 3, 8)
    ]
    assert len({answer.tobytes() for answer in answers}) == 1

    outflow = np.bincount(src, weights, size)
    matrix = scipy.sparse.csr_array((weights / outflow[src], (dst, src)), (size, size))
    ranks = np.full(size, 1 / size)
    for _ in range(5):
        ranks = 0.85 * (matrix @ ranks) + (0.15 + 0.85 * ranks[outflow == 0].sum()) / size
    np.testing.assert_allclose(answers[0], ranks, rtol=1e-11)


@pytest.mark.parametrize("scale", [1e-310, 1e300])
def test_only_the_ratios_of_weights_matter(embedded, scale):
    sample = untidy_graph(weighted=True)
    scaled = Sample(sample.vertices, [(u, v, w * scale) for u, v, w in sample.edges], weighted=True)
    ranks = column(perron.pagerank(scaled.graph(engine=embedded), iterations=3), "pagerank")
    assert ranks == pytest.approx(exact_ranks(sample, iterations=3))


def test_weights_that_overflow_are_refused(embedded):
    sample = Sample([1, 2], [(1, 2, 1e308), (1, 1, 1e308)], weighted=True)
    with pytest.raises(perron.InputError, match="Scale them down"):
        perron.pagerank(sample.graph(engine=embedded))


def test_the_empty_graph_has_no_ranks(engine):
    result = perron.pagerank(Sample([], []).graph(engine=engine))
    assert result.to_arrow().to_pydict() == {"id": [], "pagerank": []}


def test_ties_go_by_id_and_end_the_proof(embedded):
    star = Sample(["hub", "b", "é", "Z"], [(leaf, "hub", 1.0) for leaf in ("b", "é", "Z")])
    result = perron.pagerank(star.graph(engine=embedded))
    assert result.top(3)["id"].to_pylist() == ["hub", "Z", "b"]
    assert result.record["findings"] == {"proven_places": 1}


@pytest.mark.parametrize(
    ("rule", "remedy"),
    [
        ({"max_iterations": 2}, "Raise max_iterations="),
        ({"tolerance": 1e-18}, "raise tolerance="),
    ],
)
def test_says_when_it_did_not_converge(rule, remedy):
    with pytest.warns(perron.PerronWarning, match=remedy):
        record = perron.pagerank(untidy_graph().graph(), **rule).record
    assert record["stop"] == "max_iterations"


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"damping": 1}, "^damping"),
        ({"damping": float("nan")}, "^damping"),
        ({"iterations": -1}, "^iterations"),
        ({"iterations": 2.5}, "^iterations"),
        ({"max_iterations": "9"}, "^max_iterations"),
        ({"iterations": 3, "tolerance": 0.1}, "one or the other"),
        ({"tolerance": 0}, "^tolerance"),
        ({"convention": "spark"}, "'graphx'"),
        ({"personalize": []}, "at least one"),
        ({"personalize": ["01"]}, "'01' is not a vertex"),
    ],
)
def test_bad_parameters(parameters, cause):
    with pytest.raises(perron.InputError, match=cause):
        perron.pagerank(Sample([1, 2], [(1, 2, 1.0)]).graph(), **parameters)


@pytest.mark.parametrize("directed", [True, False])
def test_degrees_that_were_counted_on_the_tiles(directed):
    src, dst = (np.random.default_rng(6).random((2, 50_000)) ** 2 * 600_000).astype(np.int64)
    ranked, fresh = (
        perron.Graph({"src": src, "dst": dst}, {"id": np.arange(600_000)}, directed=directed)
        for _ in range(2)
    )
    perron.pagerank(ranked, iterations=0)
    assert perron.degrees(ranked).top(60_000).equals(perron.degrees(fresh).top(60_000))


def test_numpy_arguments_count_as_the_numbers_they_hold():
    graph = perron.Graph({"src": [1, 2], "dst": [2, 3]})
    given = perron.pagerank(graph, personalize=np.int64(1), damping=np.float32(0.5))
    assert column(given, "pagerank") == pytest.approx({1: 4 / 7, 2: 2 / 7, 3: 1 / 7}, abs=2e-6)
