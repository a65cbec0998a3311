import pytest

import perron
from perron.engines.duckdb import DuckEngine
from perron.query.paths import search
from tests.query.brute import bag, path_rows, small_graph


def check_paths(small, graph, first, last):
    def spelt(vertex):
        return f"id = {vertex!r}"

    lengths = set()
    for from_where, is_first, edge_where, may_follow in [
        (spelt(first), lambda v: v["id"] == first, None, lambda e: True),
        ("age = 1", lambda v: v["age"] == 1, "km % 4 != 1", lambda e: e["km"] % 4 != 1),
    ]:
        found = perron.paths(
            graph, from_where=from_where, to_where=spelt(last), edge_where=edge_where
        )
        expected = path_rows(small, is_first, lambda v: v["id"] == last, may_follow)
        rows = found.to_arrow().to_pylist()
        assert bag(rows) == bag(expected)
        assert [list(row) for row in rows] == [list(row) for row in expected]
        assert found.record["findings"]["paths"] == len(expected)
        lengths.add(found.record["findings"]["length"])
    return lengths


@pytest.mark.parametrize("rounds_in_sql", [1, 12])
def test_random_graphs_match_brute_force(monkeypatch, rounds_in_sql):
    monkeypatch.setattr(search, "ROUNDS_IN_SQL", rounds_in_sql)
    lengths = set()
    for seed in range(8):
        small = small_graph(seed, vertices=11, edges=19)
        graph, ids = small.graph(), [vertex["id"] for vertex in small.vertices]
        lengths |= check_paths(small, graph, ids[1], ids[7]) | check_paths(small, graph, *ids[2:4])
    assert lengths >= {None, 0, 1, 2, 3}


@pytest.mark.spark
def test_spark_matches_brute_force(spark, monkeypatch):
    monkeypatch.setattr(search, "ROUNDS_IN_SQL", 1)
    small = small_graph(3, vertices=11, edges=19)
    assert check_paths(small, small.graph(spark=spark), -10, 50) - {None, 0, 1}


def diamonds(count):
    """2^count shortest paths from 0 to 3 * count, and edges back that a visited set must ignore."""
    pairs = [
        (3 * n + u, 3 * n + v) for n in range(count) for u, v in [(0, 1), (0, 2), (1, 3), (2, 3)]
    ]
    return perron.Graph(
        dict(zip(("src", "dst"), zip(*pairs, strict=True), strict=True)), directed=False
    )


def test_a_long_path_is_whole_and_takes_no_query_for_each_edge(monkeypatch):
    stored, store = [], DuckEngine.store
    monkeypatch.setattr(DuckEngine, "store", lambda *a: stored.append(a) or store(*a))
    graph = perron.Graph({"src": list(range(70)), "dst": list(range(1, 71))}, directed=False)
    found = perron.paths(graph, from_where="id = 70", to_where="id = 0")
    (row,) = found.to_arrow().to_pylist()
    assert [part["id"] for part in row.values() if "id" in part] == list(range(70, -1, -1))
    assert [step["change"] for step in found.record["iterations"]] == [1] * 70
    assert len(stored) < 50


def test_paths_are_counted_before_they_are_listed():
    graph = diamonds(25)
    assert len(perron.paths(graph, from_where="id = 0", to_where="id = 15")) == 2**5
    with pytest.raises(perron.InputError, match="more than 10,000,000 shortest paths of 50 edges"):
        perron.paths(graph, from_where="id = 0", to_where="id = 75")


def test_the_command_says_why_there_is_no_path(cli, write):
    write("e.csv", "src,dst,kind\na,b,road\nb,c,road\na,c,air\n")

    def run(first, last, *more):
        return cli("paths", "e.csv", "--from-where", first, "--to-where", last, *more)

    by_road = ("id = 'a'", "id = 'c'", "--edge-where", "kind = 'road'")
    (row,) = run(*by_road, "--format", "csv").csv()
    assert [row[name] for name in ("from.id", "e0.kind", "v1.id", "to.id")] == [
        "a",
        "road",
        "b",
        "c",
    ]
    assert run(*by_road, "--max-length", 2).out.startswith("Found 1 shortest path of 2 edges.")
    assert run(*by_road, "--max-length", 1).out.startswith("There is no path of at most 1 edge.")
    assert run("id = 'c'", "id = 'a'").out.startswith("There is no path.")
    assert run("id = 'a'", "id = 'z'").out.startswith("No vertex meets --to-where.")
    assert run("id = 'z'", "true").out.startswith("No vertex meets --from-where.")
    detour = run("id = 'a'", "id = 'c'", "--edge-where", "src.id = 'b' OR edge.dst = 'b'")
    assert "of 2 edges" in detour.out
    run("name = 'a'", "true").assert_refused("--from-where", "'name'", "'id'")
    run("true", "true", "--max-length", -1).assert_refused("--max-length")
