"""`personalize` with shares, and stopping by the largest change."""

from collections import Counter
from types import MappingProxyType

import networkx as nx
import pandas as pd
import pytest

import perron
from perron.algorithms.pagerank import kernel
from tests.algorithms.exact import exact_ranks
from tests.graphs import Sample, column

SAMPLE = Sample([10, 20, 30, 40], [(10, 20, 1.0), (20, 30, 1.0), (30, 10, 1.0), (30, 40, 1.0)])
SHARES = {10: 3, 20: 0, 40: 1}


def ranks(personalize, graph=None):
    return column(perron.pagerank(graph or SAMPLE.graph(), personalize=personalize), "pagerank")


def test_shares_are_taken_as_networkx_takes_them():
    network = nx.DiGraph([edge[:2] for edge in SAMPLE.edges])
    expected = nx.pagerank(network, personalization=SHARES, tol=1e-12, max_iter=1000)
    for shares in (
        MappingProxyType(SHARES),
        Counter(SHARES),
        {10: 1.5e308, 40: 0.5e308},
        pd.Series(SHARES),
        pd.Series(SHARES, name="visits") / 4,
        pd.Series([10, 40, 10, 10]).value_counts(),
        pd.Series([1, 2, 1], [10, 10, 40]),
    ):
        assert ranks(shares) == pytest.approx(expected, abs=1e-6)


def test_a_column_of_ids_and_a_dict_used_as_a_set_are_still_ids():
    table = pd.DataFrame({"id": [10, 20, 40]})
    for ids in (table["id"][table["id"] != 20], pd.Series(["10", "40"]), dict.fromkeys([10, 40])):
        assert ranks(ids) == ranks([10, 40])


def test_a_series_that_could_be_either_says_how_it_was_read():
    cycle = perron.Graph({"src": [0, 1, 2], "dst": [1, 2, 0]})
    with pytest.warns(perron.PerronWarning, match="read as ids"):
        assert ranks(pd.Series([2, 1]), cycle) == ranks([1, 2], cycle)
    with pytest.warns(perron.PerronWarning, match="read as shares"):
        assert ranks(pd.Series({1: 1, 2: 0}), cycle) == ranks([1], cycle)


@pytest.mark.parametrize(
    ("shares", "words"),
    [
        ({10: -1, 20: 2}, "share -1"),
        ({10: float("nan")}, "share nan"),
        ({10: 1, 20: "much"}, "share 'much'"),
        ({10: 0}, "only shares of 0"),
        ({10: 1, 99: 1}, "99.* is not a vertex"),
        (pd.Series([10, 99]), "99.* is not a vertex"),
        (pd.Series({10: 0.5, 99: 0.5}), "99.* is not a vertex"),
    ],
)
def test_bad_shares_are_refused(shares, words):
    with pytest.raises(perron.InputError, match=words):
        ranks(shares)


def test_extrapolation_keeps_the_shares(monkeypatch):
    ring = Sample(
        list(range(40)), [(v, (v + step) % 40, 1.0) for v in range(40) for step in (1, -1)]
    )
    plain = perron.pagerank(ring.graph(), personalize={0: 1, 7: 5}).record
    monkeypatch.setattr(kernel, "_FEWEST_EDGES", 0)
    result = perron.pagerank(ring.graph(), personalize={0: 1, 7: 5})
    found, exact = column(result, "pagerank"), exact_ranks(ring, personalize={0: 1, 7: 5})
    assert sum(abs(found[v] - exact[v]) for v in exact) <= result.record["error_bound"]
    assert len(result.record["iterations"]) < len(plain["iterations"])


@pytest.mark.spark
@pytest.mark.parametrize("body", ["steps", "broadcast", "exchange"])
def test_shares_and_max_change_on_each_of_sparks_bodies(spark, monkeypatch, body):
    from perron.algorithms.pagerank import blocks

    monkeypatch.setattr(blocks, "fits_driver", lambda *_: body != "exchange")
    graph = SAMPLE.graph(spark=spark, partitioning="source" if body == "steps" else "blocks")
    result = perron.pagerank(graph, personalize=SHARES, damping=0.3, max_change=0.1)
    exact = exact_ranks(SAMPLE, 0.3, personalize=SHARES, iterations=2)
    assert column(result, "pagerank") == pytest.approx(exact, rel=1e-12)


def test_the_command_stops_by_the_largest_change(cli, write):
    write("e.csv", "1,2\n2,3\n3,1\n3,4\n")
    said = cli("pagerank", "e.csv", "--max-change", "0.01").out
    assert "until no rank moved by 0.01; the error bound is" in said
    with pytest.warns(perron.PerronWarning, match="Raise max_change="):
        cut = perron.pagerank(SAMPLE.graph(), max_change=1e-9, max_iterations=2)
    assert cut.record["stop"] == "max_iterations"
    cli("pagerank", "e.csv", "--max-change", "0").assert_refused("above 0")
    cli("pagerank", "e.csv", "--max-change", "1", "--tolerance", "1").assert_refused("only one")
