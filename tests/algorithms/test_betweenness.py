import logging
import math
from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import perron
from perron.algorithms.betweenness import paths, sampled
from perron.algorithms.betweenness.ties import ties_of
from perron.algorithms.searches import tasks
from perron.graph.arrays.csr import cheapest, cheapest_incoming
from perron.graph.graph import data_of
from perron.model import progress
from tests.algorithms.centrality import (
    by_edge,
    from_networkx,
    in_networkx,
    with_tenths,
    worst_error,
)
from tests.graphs import Sample, column, untidy_graph, untidy_graphs
from tests.run.interruptions import interrupt

TENTHS = [0.1, 0.2, 0.3]


def scores(graph, edges=False, **options):
    result = perron.betweenness(graph, edges=edges, **options)
    return by_edge(result) if edges else column(result, "betweenness")


def expected(sample, edges=False):
    graph, weight = in_networkx(sample), "w" if sample.weighted else None
    if not edges:
        return nx.betweenness_centrality(graph, weight=weight)
    found = nx.edge_betweenness_centrality(graph, weight=weight)
    return {edge if sample.directed else tuple(sorted(edge)): x for edge, x in found.items()}


def assert_exact(sample, edges, **options):
    found = scores(sample.graph(**options), edges)
    assert found == pytest.approx(expected(sample, edges), rel=1e-12, abs=0)


@pytest.fixture
def always_sample(monkeypatch):
    """Graphs with a known answer are so small that an exact run would be chosen."""
    monkeypatch.setattr(sampled, "_price_of_exact", lambda *_: math.inf)


@given(untidy_graphs())
def test_it_matches_networkx(sample):
    for edges in (False, True):
        assert_exact(with_tenths(sample), edges)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("edges", [True, False])
def test_levels_found_from_the_unseen_side(directed, edges):
    graph = nx.gnm_random_graph(70, 700, seed=1, directed=directed)
    graph.add_edges_from([*pairwise(range(69, 75)), (71, 80), (90, 91)])
    assert_exact(from_networkx(graph), edges)


@pytest.mark.parametrize(
    ("edges", "error", "kind"),
    [(True, None, {"directed": False, "weighted": True}), (False, 0.05, {"text": True})],
)
def test_every_engine_gives_the_same_bits(engine, edges, error, kind, always_sample):
    sample = with_tenths(untidy_graph(**kind))
    found = scores(sample.graph(engine=engine), edges, error=error)
    assert found == scores(sample.graph(), edges, error=error)
    assert worst_error(found, expected(sample, edges)) < (error or 1e-14)


@pytest.mark.parametrize("costs", [None, TENTHS])
@pytest.mark.parametrize("error", [None, 0.05])
def test_the_rows_are_the_same_at_any_thread_count(costs, error):
    sample = from_networkx(nx.barabasi_albert_graph(1200, 2, seed=1), costs)
    one, many = (perron.betweenness(sample.graph(threads=n), error=error) for n in (1, 5))
    assert one.record["findings"]["exact"] == (error is None)
    assert one.to_arrow() == many.to_arrow()


def test_no_vertices(embedded):
    for options in ({}, {"edges": True}, {"error": 0.1}):
        assert not scores(Sample([], []).graph(engine=embedded), **options)


def test_a_tree_needs_no_search():
    size = 20_001
    result = perron.betweenness(from_networkx(nx.path_graph(size)).graph(), error=0.01)
    assert result.record["findings"]["searches"] == 0
    pairs = (size - 1) * (size - 2) / 2
    assert column(result, "betweenness") == {v: v * (size - 1 - v) / pairs for v in range(size)}


def test_a_mesh_has_more_paths_than_an_integer_holds():
    """A path between two cells holds one vertex fewer than their distance, and none is lost."""
    side, size = 100, 100 * 100
    found = scores(from_networkx(nx.grid_2d_graph(side, side)).graph())
    grid = np.array([found[v] for v in range(size)]).reshape(side, side)
    assert grid.sum() * (size - 2) / size == pytest.approx(2 * side / 3 - 1, rel=1e-12)
    assert grid == pytest.approx(grid.T[::-1], rel=1e-12)


@pytest.mark.parametrize("weighted", [False, True])
def test_diamonds_have_more_paths_than_a_float_holds(weighted):
    """2^1100 paths lead from end to end, and one plain path leads as far away."""
    count, last = 1100, 3300
    arcs = [(v + a, v + b) for v in range(0, last, 3) for a, b in ((0, 1), (0, 2), (1, 3), (2, 3))]
    arcs += pairwise([0, *range(last + 1, last + 1 + 2 * count)])
    size = last + 1 + 2 * count
    graph = Sample(list(range(size)), [(u, v, 0.1) for u, v in arcs], weighted=weighted).graph()
    pairs, found, along = (size - 1) * (size - 2), scores(graph), scores(graph, edges=True)
    for v in (0, 3, 1500, last - 3):
        assert found[v] * pairs == pytest.approx(v * (last - v))
        assert found[v + 1] * pairs == pytest.approx((v + 1) * (last - v - 2) / 2)
        assert along[v, v + 1] * size * (size - 1) == pytest.approx((v + 1) * (last - v) / 2)


def square(*costs):
    return Sample([1, 2, 3], list(zip([1, 2, 1], [2, 3, 3], costs, strict=True)), weighted=True)


@pytest.mark.parametrize(
    ("costs", "share"),
    [((0.1, 0.2, 0.3), 0.5), ((0.1, 0.2, 0.3000001), 1), ((1e13, 1e13, 2e13 - 1), 0)],
)
def test_costs_tie_up_to_rounding_and_no_further(costs, share):
    assert scores(square(*costs).graph())[2] == share / 2


@pytest.mark.parametrize("error", [None, 0.1])
@pytest.mark.parametrize(
    ("costs", "message"),
    [((1.0, 1e-20, 1.0), "1e-20 is lost in rounding"), ((0.0, 1.0, 1.0), "from '1' to '2'")],
)
def test_costs_that_vanish_are_refused(embedded, costs, message, error, always_sample):
    with pytest.raises(perron.InputError, match=message):
        perron.betweenness(square(*costs).graph(engine=embedded), error=error)


def test_costs_that_overflow_are_refused():
    sample = Sample([1, 2, 3], [(1, 2, 1e308), (2, 3, 1e308)], weighted=True)
    with pytest.raises(perron.InputError, match="more than a float holds"):
        perron.betweenness(sample.graph())


@pytest.mark.parametrize("costs", [None, TENTHS])
@pytest.mark.parametrize("directed", [True, False])
def test_every_shortest_path_is_as_likely(costs, directed):
    graph = nx.grid_2d_graph(4, 5)
    graph.add_edges_from([((0, 0), (2, 2)), ((3, 4), "tail"), ("far", "away")])
    sample = from_networkx(nx.DiGraph(list(graph.edges)) if directed else graph, costs)
    data, draws = data_of(sample.graph()), 100_000
    offsets, ends, weights = zip(data.view(cheapest), data.view(cheapest_incoming), strict=True)
    network = paths.Network(offsets, ends, costs and weights, ties_of(weights[0]), 1, True)
    arcs = np.column_stack(np.divmod(paths.draw(network, tasks.Task(0, draws))[1], len(graph)))
    hits = Counter(map(tuple, (arcs if directed else np.sort(arcs)).tolist()))
    exact = expected(sample, edges=True)
    assert set(hits) == {edge for edge, chance in exact.items() if chance}
    for edge, chance in exact.items():
        assert abs(hits[edge] - draws * chance) <= 4 * math.sqrt(draws * chance)


@pytest.mark.parametrize(
    ("graph", "costs", "edges"),
    [
        (nx.barbell_graph(15, 6), None, False),  # scores near 1/2, which vary most
        (nx.cycle_graph(40), None, True),  # all alike, so any may be the one that is off
        (nx.gnm_random_graph(60, 130, seed=2, directed=True), TENTHS, False),
    ],
)
def test_the_promised_error_holds_over_100_seeds(graph, costs, edges, always_sample):
    sample = from_networkx(graph, costs)
    exact, graph = expected(sample, edges), sample.graph()
    runs = (scores(graph, edges, error=0.05, confidence=0.9, seed=seed) for seed in range(100))
    errors = [worst_error(found, exact) for found in runs]
    assert sum(error <= 0.05 for error in errors) >= 90
    assert len(set(errors)) > 50
    assert max(errors) > 0.05 / 3  # nor is the sample far larger than it need be


def test_the_rule_bounds_the_binomial_tails():
    from scipy.stats import binom

    error, risk = 0.02, 0.1
    rule = sampled.Rule(np.array([1]), error)
    for samples in (300, 1500, 4000):
        hits = np.arange(samples + 1)
        stops = np.array([rule.samples_needed(np.array([h]), samples, risk) for h in hits])
        for chance in (0.021, 0.05, 0.3, 0.5, 0.97):
            is_wrong = (stops <= samples) & (abs(hits / samples - chance) > error)
            assert binom.pmf(hits[is_wrong], samples, chance).sum() <= risk
    assert stops.max() <= 4000


def test_a_sample_proves_the_places_that_are_far_apart(always_sample):
    stars = nx.union(nx.wheel_graph(300), nx.wheel_graph(range(300, 450)))
    result = perron.betweenness(from_networkx(stars).graph(), error=0.02)
    assert result.record["error_bound"] == 0.02
    assert result.record["findings"]["proven_places"] == 2
    assert "With 90% confidence, every score is within 0.02" in result.record["summary"][0]


@pytest.mark.parametrize("algorithm", [perron.betweenness, perron.closeness])
def test_a_long_run_says_so_shows_progress_and_resumes(algorithm, monkeypatch, caplog, tmp_path):
    sample, shown = from_networkx(nx.cycle_graph(640)), []
    whole = algorithm(graph := sample.graph())
    assert not caplog.records
    monkeypatch.setattr(tasks, "_LONG_SECONDS", 0)
    monkeypatch.setattr(tasks, "_ROUND_SECONDS", 0)
    token = progress.listener.set(lambda step, *counts: shown.append((*counts, caplog.text)))
    try:
        algorithm(graph)
    finally:
        progress.listener.reset(token)
    (notice,) = (record for record in caplog.records if record.levelno == logging.WARNING)
    assert "--error" in notice.getMessage() and notice.getMessage() in shown[0][2]
    assert 0 < shown[0][0] < shown[1][0] < shown[0][1] == shown[-1][0]
    interrupt(algorithm, sample.graph(checkpoint_dir=tmp_path), after=shown[1][0])
    result = algorithm(sample.graph(checkpoint_dir=tmp_path, resume=True))
    assert result.record["resumed_after"] == 2
    assert result.to_arrow() == whole.to_arrow()


@pytest.mark.parametrize("command", ["betweenness", "closeness"])
def test_summed_repeats_are_doubtful_costs(cli, write, command):
    write("roads.csv", "from,to,km\na,b,2\na,b,3\n")
    assert "--merge min" in cli(command, "roads.csv", "--weight=km", "--dedupe").err


def test_the_command(cli, write):
    write("calls.csv", "from,to,calls\nann,bo,10\nbo,cy,10\nann,cy,1\n")
    as_cost = cli("betweenness", "calls.csv", "--undirected", "--weight", "calls")
    assert "taken as a cost" in as_cost.out and "--weight '1 / calls'" in as_cost.out
    rows = cli("betweenness", "calls.csv", "--undirected", "--weight", "1 / calls", "--format=json")
    assert rows.json()[0] == {"id": "bo", "betweenness": 1.0}
    rows = cli("betweenness", "calls.csv", "--edges", "--top", 1, "--format=json").json()
    assert rows == [{"src": "ann", "dst": "bo", "betweenness": 1 / 6}]


@pytest.mark.parametrize("command", ["betweenness", "closeness"])
@pytest.mark.parametrize(
    "option", ["--error=0", "--error=5", "--error=nan", "--confidence=95", "--seed=-1"]
)
def test_bad_options_are_refused_before_reading(cli, command, option):
    cli(command, "missing.csv", option).assert_refused(option.partition("=")[0])
