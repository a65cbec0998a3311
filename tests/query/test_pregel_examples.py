import runpy
import sys

import networkx as nx
import pytest

import perron
from tests.algorithms.exact import exact_ranks
from tests.graphs import column, untidy_graph
from tests.support import ROOT

EXAMPLES = ROOT / "examples" / "pregel"
SAMPLE = untidy_graph(size=18, weighted=True)
USERS = [{"id": v, "name": f"user {v * 7 % 19}", "age": v % 4} for v in SAMPLE.vertices]
NAME = {user["id"]: user["name"] for user in USERS}


def example(name):
    return runpy.run_path(EXAMPLES / f"{name}.py")[name]


def people(engine, **options):
    edges = dict(
        zip(("src", "dst", "cost"), map(list, zip(*SAMPLE.edges, strict=True)), strict=True)
    )
    users = {key: [user[key] for user in USERS] for key in USERS[0]}
    return perron.Graph(edges, users, engine=engine, **options)


def test_pagerank(engine):
    sample = untidy_graph(text=True)
    result = example("pagerank")(sample.graph(engine=engine), tolerance=0.02)
    exact = exact_ranks(sample, iterations=len(result.record["iterations"]))
    assert column(result, "rank") == pytest.approx(exact, rel=1e-12)
    assert result.record["stop"] == "condition"
    assert exact == pytest.approx(exact_ranks(sample), abs=0.02)


def test_oldest_follower(embedded):
    expected = {}
    for user in sorted(USERS, key=lambda user: (-user["age"], user["name"])):
        for src, dst, _ in SAMPLE.edges:
            if src == user["id"]:
                expected.setdefault(dst, {"name": user["name"], "age": user["age"]})
    assert column(example("oldest_follower")(people(embedded)), "oldest") == expected


def test_shortest_paths(engine):
    peer, start = nx.MultiDiGraph(), SAMPLE.edges[0][0]
    peer.add_weighted_edges_from(SAMPLE.edges)
    found = column(example("shortest_paths")(people(engine, weight="cost"), start), "best")
    reached = {vertex: best for vertex, best in found.items() if best}
    costs = {vertex: best["cost"] for vertex, best in reached.items()}
    assert costs == nx.single_source_dijkstra_path_length(peer, start)
    for vertex, best in reached.items():
        assert (best["route"][0], best["route"][-1]) == (start, vertex)
        assert nx.path_weight(peer, best["route"], "weight") == best["cost"]


def test_degrees_of_separation(engine):
    peer = nx.Graph(edge[:2] for edge in SAMPLE.edges)
    peer.add_nodes_from(SAMPLE.vertices)
    found = column(example("degrees_of_separation")(people(engine, directed=False), 2), "circle")
    for user in peer:
        near = nx.single_source_shortest_path_length(peer, user, cutoff=2)
        assert found[user] == [
            {
                "id": other,
                "hops": hops,
                "names": min(
                    [NAME[v] for v in way] for way in nx.all_shortest_paths(peer, user, other)
                ),
            }
            for hops, other in sorted((hops, other) for other, hops in near.items() if hops)
        ]


@pytest.mark.parametrize(
    ("script", "arguments", "shown"),
    [
        ("pagerank", "edges.csv", "[{'id': 3, 'rank': 0.47441"),
        ("oldest_follower", "edges.csv users.csv", "Bo"),
        ("shortest_paths", "edges.csv 1", "[1, 2, 3]"),
        ("degrees_of_separation", "edges.csv users.csv 2", "1\t3\t2\tAl > Bo > Cy"),
    ],
)
def test_as_scripts(script, arguments, shown, write, tmp_path, monkeypatch, capsys):
    write("edges.csv", "src,dst,cost\n1,2,1.5\n2,3,2\n")
    write("users.csv", "id,name,age\n1,Al,30\n2,Bo,9\n3,Cy,50\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [script, *arguments.split()])
    runpy.run_path(EXAMPLES / f"{script}.py", run_name="__main__")
    assert shown in capsys.readouterr().out
