import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import perron
from perron.algorithms.closeness import sums
from perron.algorithms.closeness.longest import longest_into
from perron.graph.graph import data_of
from tests.algorithms.centrality import from_networkx, in_networkx
from tests.graphs import Sample, column, untidy_graph, untidy_graphs


def assert_exact(sample, **options):
    result, graph = perron.closeness(sample.graph(**options)), in_networkx(sample)
    distance = "w" if sample.weighted else None
    for name, peer in (
        ("closeness", nx.closeness_centrality),
        ("harmonic", nx.harmonic_centrality),
    ):
        exact = {v: float(score) for v, score in peer(graph, distance=distance).items()}
        assert column(result, name) == pytest.approx(exact, rel=1e-13, abs=0)
    return result


def by_number(result):
    table = result.to_arrow().sort_by("id")
    return table["closeness"].to_numpy(), table["harmonic"].to_numpy() / (len(table) - 1)


def with_a_tail(size, directed, costs=None):
    """A small world, a path that leads into it, and some pairs apart from both."""
    graph = nx.gnm_random_graph(size, 3 * size, seed=1, directed=directed)
    nx.add_path(graph, [*range(size, size + 8), 0])
    graph.add_edges_from((v, v + 1) for v in range(size + 10, size + 30, 2))
    return from_networkx(graph, costs)


@given(untidy_graphs())
def test_it_matches_networkx(sample):
    assert_exact(sample)


@pytest.mark.parametrize("directed", [True, False])
def test_several_batches_that_push_and_pull(directed):
    assert_exact(with_a_tail(150, directed))


def test_a_large_deep_graph_gets_narrower_batches(monkeypatch):
    widths, lanes_for = [], sums.lanes_for
    monkeypatch.setattr(sums, "_MOST_STEPS", 10_000)
    monkeypatch.setattr(
        "perron.algorithms.closeness.body.lanes_for",
        lambda *rows: widths.append(lanes_for(*rows)) or widths[-1],
    )
    assert_exact(from_networkx(nx.cycle_graph(101)))
    assert_exact(from_networkx(nx.star_graph(100)))
    assert widths == [6, 64]


def test_every_engine_gives_the_same_bits(engine):
    sample = untidy_graph(text=True)
    assert assert_exact(sample, engine=engine).to_arrow() == assert_exact(sample).to_arrow()


def test_a_sample_is_the_same_on_every_engine_and_thread_count(engine):
    sample = with_a_tail(2000, directed=True, costs=[1.0, 1.5])
    here, there = (
        perron.closeness(sample.graph(**options), error=0.5)
        for options in (
            {"threads": 5},
            {"threads": 1} if engine == "native" else {"engine": engine},
        )
    )
    assert not here.record["findings"]["exact"]
    assert here.to_arrow() == there.to_arrow()


def test_no_vertices(embedded):
    for error in (None, 0.1):
        assert not len(perron.closeness(Sample([], []).graph(engine=embedded), error=error))


@pytest.mark.parametrize("cost", [1e308, 1e-320])
def test_sums_that_overflow_are_refused(cost):
    sample = Sample([1, 2, 3], [(1, 2, cost), (2, 3, cost)], weighted=True)
    with pytest.raises(perron.InputError, match="more than a float holds"):
        perron.closeness(sample.graph())


@given(untidy_graphs())
def test_no_shortest_path_passes_the_limit_that_sampling_relies_on(sample):
    longest = dict(zip(sorted(sample.vertices), longest_into(data_of(sample.graph())), strict=True))
    for _, lengths in nx.all_pairs_dijkstra_path_length(in_networkx(sample), weight="w"):
        assert all(length <= longest[v] for v, length in lengths.items())


@pytest.mark.parametrize("directed", [True, False])
def test_the_promised_error_holds_over_100_seeds(directed):
    graph, error, kept = with_a_tail(2500, directed).graph(), 0.2, 0
    closeness, harmonic = by_number(perron.closeness(graph))
    for seed in range(100):
        result = perron.closeness(graph, error=error, seed=seed)
        found, bound = by_number(result), result.record["error_bound"]
        assert abs(found[0] - closeness).max() > 0 and bound <= error
        kept += abs(found[0] - closeness).max() <= bound and abs(found[1] - harmonic).max() <= error
    assert kept >= 90
    assert np.median(abs(found[0] - closeness)) < 0.01


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_by_costs_the_error_is_a_share_of_the_highest_score(unit):
    sample = with_a_tail(2000, directed=False, costs=[unit, 1.5 * unit])
    sample.edges.append((2010, 2011, unit / 100))  # a close pair that a sample would miss
    closeness, harmonic = by_number(perron.closeness(sample.graph()))
    result = perron.closeness(sample.graph(), error=0.5)
    found, facts = by_number(result), result.record["findings"]
    assert facts["samples"] < 1000 and facts["searches"] >= 2
    assert abs(found[0] - closeness).max() <= result.record["error_bound"] <= 0.5 * closeness.max()
    assert found[0][2010] == closeness[2010] and found[1][2010] == harmonic[2010]
    assert "0.5 of the highest" in result.record["summary"][0]


def test_the_command(cli, write):
    write("roads.csv", "from,to,km\na,b,2\nb,c,0\nx,y,4\n")
    rows = cli("closeness", "roads.csv", "--weight", "km", "--top", 1, "--format=json").json()
    assert rows == [{"id": "c", "closeness": 0.5, "harmonic": 0.5}]
    said = cli("closeness", "roads.csv", "--error", 0.1, "--by", "harmonic").out
    assert "quicker than sampling; rounding moves no closeness by" in said
    assert "By closeness, that proves" in said
