"""Cycles round hubs, and patterns with very many matches."""

import random
import re
import warnings

import numpy as np
import pytest

import perron
from perron.query.motifs import survey
from tests.query.brute import Chain, Link, bag, motif_rows, small_graph

LEAVES = np.arange(1, 300_001)  # 10^11 pairs, which no test could wait for
HUB = np.zeros_like(LEAVES)


@pytest.fixture
def everything_is_a_hub(monkeypatch):
    monkeypatch.setattr(survey, "MANY_PAIRS", -1)
    monkeypatch.setattr(survey, "SKEW", 0)


def random_cycle(rng, size):
    """With perhaps a negated stretch, a chord, a tail, or a walk for two of its edges."""
    stops, names = [*"abcde"[1:size], "a"], iter("fghijklm")

    def link(to, may_be_named=True, lengths=None):
        name = next(names) if may_be_named and rng.random() < 0.5 else ""
        return Link(name, rng.choice([">", "<", "", ""]), lengths, to)

    kind = rng.choice(["plain", "negated", "chord", "tail", "walk"])
    if kind == "negated":
        absent = Chain(stops[-3], [link("", False), link("a", False)], True)
        return [Chain("a", [link(to) for to in stops[:-2]], False), absent]
    if kind == "walk":
        return [Chain("a", [*map(link, stops[:-2]), link("a", lengths=(1, 2))], False)]
    further = {"chord": [Chain("a", [link("c")], False)], "tail": [Chain("b", [link("")], False)]}
    return [Chain("a", [link(to) for to in stops], False), *further.get(kind, [])]


def check_cycles(seed, sizes, **options):
    small, rng, matches = small_graph(seed, edges=7), random.Random(seed), 0
    graph = small.graph(**options)
    for size in sizes:
        chains, where = random_cycle(rng, size), rng.choice([None, "b.age >= 1"])
        rows = [r for r in motif_rows(small, chains) if not where or (r["b"]["age"] or 0) >= 1]
        found = perron.find(graph, "; ".join(map(str, chains)), where=where)
        assert bag(found.to_arrow().to_pylist()) == bag(rows), found.record["parameters"]
        matches += len(rows)
    assert matches


@pytest.mark.parametrize("seed", range(4))
def test_cycles_round_hubs_match_brute_force(everything_is_a_hub, seed):
    check_cycles(seed, [3, 3, 3, 4, 4, 5])


@pytest.mark.spark
def test_spark_closes_counts_and_cuts_alike(everything_is_a_hub, monkeypatch, spark):
    small, pattern = small_graph(1), "(a)-[e]->(b)-[]->(c)-[]->(a); (x)"
    expected = perron.find(small.graph(), pattern, where="a.age < 9").to_arrow()
    monkeypatch.setattr(survey, "MANY_MATCHES", 0)
    with pytest.warns(perron.PerronWarning, match="up to"):
        found = perron.find(small.graph(spark=spark), pattern, where="a.age < 9", top=2)
    assert found.to_arrow().to_pylist() == expected.to_pylist()[:2]
    assert found.record["findings"]["matches"] == len(expected) > 2


@pytest.fixture(scope="module")
def star():
    """Both ways between the hub and each leaf, and one edge between two leaves."""
    return perron.Graph({"src": np.r_[HUB, LEAVES, 1], "dst": np.r_[LEAVES, HUB, 2]})


@pytest.mark.parametrize(
    ("pattern", "where", "count"),
    [
        ("(a)-[]->(b)-[]->(c)-[]->(a)", None, 3),
        ("(a)-[]->(b)-[]->(c); (a)-[]->(c)", "a.id = 0", 1),
        ("(a)-[e]-(b)-[]-(c)-[]-(a)", "a.id < b.id AND b.id < c.id", 4),
        ("(a)<-[]->(b)<-[]->(c)-[]->(a)", None, 1),
        ("(a)-[]->(b)-[]->(c)-[]->(d)-[]->(a)", "a.id <> c.id AND b.id <> d.id", 0),
        ("(a)-[]->(b); !(b)-[]->()-[]->(a)", None, 2 * len(LEAVES) - 2),
    ],
)
def test_a_hubs_pairs_are_never_listed(star, pattern, where, count):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert len(perron.find(star, pattern, where=where)) == count


@pytest.mark.parametrize(
    ("pattern", "where"),
    [
        ("(a)-[]-(b)-[e]-(c); (b)-[]-(); (x)", "(x.age < 3 AND e.km > 0) AND a.id <> b.id"),
        ("(a)-[*2..3]-(b); (c)-[]->(d)", None),
        ("(a)-[]-(b)-[]-(c)-[]->(d)-[]-(a)-[]-(); (c)-[]-()", "a.age >= 0"),
    ],
)
def test_the_warning_has_the_number_of_matches(monkeypatch, pattern, where):
    graph = small_graph(1).graph()
    count = len(perron.find(graph, pattern, where=where))
    monkeypatch.setattr(survey, "MANY_MATCHES", 0)
    with pytest.warns(perron.PerronWarning, match=f"up to {count:,} matches.*top="):
        perron.find(graph, pattern, where=where)


@pytest.mark.parametrize("pattern", ["(a)-[]->(b)-[]->(c)", "(a)-[*4]->(a)"])
def test_the_warning_comes_before_the_work(star, pattern):
    with warnings.catch_warnings(), pytest.raises(perron.PerronWarning) as caught:
        warnings.simplefilter("error")
        perron.find(star, pattern)
    size = int(re.search(r"up to ([\d,]+)", str(caught.value))[1].replace(",", ""))
    assert len(LEAVES) ** 2 < size < 2.1 * len(LEAVES) ** 2


def test_top_stores_only_its_rows(cli, write, monkeypatch):
    from perron.engines.duckdb import DuckEngine

    stored, store = [], DuckEngine.store
    monkeypatch.setattr(DuckEngine, "store", lambda *a: stored.append(store(*a)) or stored[-1])
    write("e.csv", "src,dst\n" + "".join(f"{leaf},0\n" for leaf in range(1, 201)))
    done = cli("find", "(a)-[]->()<-[]-(b)", "e.csv", "--top", "2", "--format", "csv")
    assert done.csv() == [{"a.id": "1", "b.id": "1"}, {"a.id": "1", "b.id": "2"}]
    assert "Found 40,000 matches." in done.err
    assert 0 < max(table.rows for table in stored) <= 201
