from collections import defaultdict
from itertools import pairwise, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import perron
from perron.algorithms.cycles import lanes
from tests.algorithms.reaching import chain
from tests.graphs import Sample, untidy_graph, untidy_graphs
from tests.support import ROOT

TRANSFERS = ROOT / "examples" / "data" / "transfers.csv"


def expected(sample, longest, rising=False):
    times = defaultdict(set)
    for u, v, time in sample.edges:
        times[u, v].add(time)
        if not sample.directed:
            times[v, u].add(time)

    def rises(ring):
        choices = product(*(times[arc] for arc in pairwise([*ring, ring[0]])))
        return any(sum(a >= b for a, b in pairwise([*c, c[0]])) == 1 for c in choices)

    found = set()
    for ring in nx.simple_cycles(nx.DiGraph(list(times)), longest):
        if len(ring) >= (2 if sample.directed else 3) and (not rising or rises(ring)):
            first, *rest = ring[ring.index(min(ring)) :] + ring[: ring.index(min(ring))]
            found.add((first, *(rest if sample.directed else min(rest, rest[::-1]))))
    return [(at, *row) for at, ring in enumerate(sorted(found)) for row in enumerate(ring)]


def rows(result):
    table = result.to_arrow()
    assert table.column_names == ["cycle", "step", "id"]
    return [tuple(row.values()) for row in table.to_pylist()]


@settings(max_examples=15)
@given(sample=untidy_graphs(), longest=st.integers(2, 7), rising=st.sampled_from([None, "w"]))
def test_untidy_graphs(embedded, sample, longest, rising):
    found = perron.cycles(sample.graph(engine=embedded), max_length=longest, rising=rising)
    assert rows(found) == expected(sample, longest, rising)


@pytest.mark.parametrize("rising", [None, "w"])
@pytest.mark.parametrize(("directed", "longest"), [(True, 7), (False, 5)])
def test_a_search_goes_on_from_any_pause(monkeypatch, directed, longest, rising):
    monkeypatch.setitem(lanes._PACE, "threads", (3, 5))
    edges = np.random.default_rng(4).integers(0, (12, 12, 30), (50, 3)).tolist()
    sample = Sample(list(range(12)), edges, directed)
    found = perron.cycles(sample.graph(threads=1), max_length=longest, rising=rising)
    assert len(found.record["iterations"]) > 20
    assert rows(found) == expected(sample, longest, rising) != []


def test_every_engine(engine):
    sample = untidy_graph(size=24, text=True)
    found = perron.cycles(sample.graph(engine=engine), max_length=5, rising="w")
    assert rows(found) == expected(sample, 5, rising=True) != []


def test_a_hub_and_a_long_ring_are_searched_once():
    leaves = np.arange(100_000)
    hub = np.full_like(leaves, len(leaves))
    star = perron.Graph({"src": np.append(leaves, hub), "dst": np.append(hub, leaves)})
    ring = perron.Graph({"src": leaves, "dst": np.roll(leaves, -1), "t": np.roll(leaves, 777)})
    for found, length, count in (
        (perron.cycles(star, max_length=5), 2, 100_000),
        (perron.cycles(ring, max_length=10**9, rising="t"), 100_000, 1),
    ):
        assert found.record["findings"]["lengths"] == [{"length": length, "cycles": count}]
        assert len(found.record["iterations"]) <= 3


def test_too_many_rows_are_refused_before_they_are_all_found():
    src, dst = np.indices((200, 200)).reshape(2, -1)
    with pytest.raises(perron.InputError, match="more than the 1,000 rows of max_rows="):
        perron.cycles(perron.Graph({"src": src, "dst": dst}), max_length=9, max_rows=1000)
    with pytest.raises(perron.InputError, match="rows that fit in memory"):
        perron.cycles(perron.Graph({"src": src, "dst": dst}, memory_limit="20MB"), max_length=9)
    assert len(perron.cycles(chain("abca"), max_length=3, max_rows=3)) == 3


def test_the_command_on_times_as_a_bank_writes_them(cli, embedded):
    command = ("cycles", TRANSFERS, "--engine", embedded, "--max-length", 4)
    assert "Found 3 cycles of 2 to 4 vertices: 1 of length 2, 2 of length 3." in cli(*command).out
    rising = cli(*command, "--rising", "at", "--format", "csv", "--report", "r.html").csv()
    assert [row["id"] for row in rising] == ["ada", "bo", "cy", "dee", "eli"]
    large = cli(*command, "--rising", "at", "--edge-where", "amount > 5000", "--format", "csv")
    assert [row["id"] for row in large.csv()] == ["ada", "bo", "cy"]
    cli(*command, "--rising", "when").assert_refused("'when'", "'at', 'amount'")
    cli(*command, "--max-length", 1).assert_refused("--max-length")


def test_rising_needs_times_or_numbers():
    graph = perron.Graph({"src": [1, 2], "dst": [2, 1], "t": [1.0, np.nan], "by": ["air", "sea"]})
    with pytest.warns(perron.PerronWarning, match="left out 1 edge with no 't'"):
        assert len(perron.cycles(graph, max_length=2, rising="t")) == 0
    with pytest.raises(perron.InputError, match="'air' is not a time"):
        perron.cycles(graph, max_length=2, rising="by")
