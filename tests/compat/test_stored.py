"""What the first release stored opens, whole. The files in v1/ are never rewritten."""

import json
import shutil
from pathlib import Path

import networkx as nx
import pytest

import perron
from tests.graphs import column

V1 = Path(__file__).with_name("v1")
FOLLOWS = [
    ("007", "7", 2.5, "friend"),
    ("7", "zoë", 1.0, None),
    ("zoë", "007", 4.0, "colleague"),
    ("zoë", "7", 0.5, "friend"),
]
AGES = {"007": 41, "7": None, "alone": 19, "zoë": 28}


@pytest.mark.parametrize("folder", ["graph", "graph-from-spark"])
def test_a_graph_folder_opens_whole(folder, embedded):
    graph = perron.read(V1 / folder, weight="likes", engine=embedded)
    expected = nx.DiGraph()
    expected.add_nodes_from(
        (name, {} if age is None else {"age": age}) for name, age in AGES.items()
    )
    for src, dst, likes, kind in FOLLOWS:
        expected.add_edge(src, dst, likes=likes, **({"kind": kind} if kind else {}))
    stored = perron.to_networkx(graph)
    assert dict(stored.nodes(data=True)) == dict(expected.nodes(data=True))
    assert sorted(stored.edges(data=True)) == sorted(expected.edges(data=True))
    exact = nx.pagerank(expected, weight="likes", tol=1e-12, max_iter=1000)
    assert column(perron.pagerank(graph), "pagerank") == pytest.approx(exact, abs=2e-6)


@pytest.mark.parametrize("names", [["run"], ["run-on-spark"], ["run", "run-on-spark"]])
def test_run_records_become_a_report(names, cli):
    assert cli("report", *(V1 / f"{name}.json" for name in names), "-o", "page.html").status == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert "zoë" in page
    assert ("blocks" in page) == ("run-on-spark" in names)


def with_next_version(path):
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"version": 2}))


def test_a_newer_version_is_refused(cli):
    with_next_version(Path(shutil.copytree(V1 / "graph", "graph"), "graph.json"))
    with_next_version(Path(shutil.copy(V1 / "run.json", "run.json")))
    cli("degrees", "graph").assert_refused("version 2", "Upgrade Perron")
    cli("report", "run.json", "-o", "page.html").assert_refused("version 2", "Upgrade Perron")
