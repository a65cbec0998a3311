"""The graph folder and adjacency lists, written and read again."""

import json

import pandas as pd
import pytest

import perron
from tests.io.checks import exactly, rows_of

EDGES = "a,b,source,w\nx,007,web,1\n007,x,web,2\nx,x,,4\n"
BUILD = ("build", "edges", "e.csv", "--src", "a", "--dst", "b", "-o", "g")


@pytest.fixture
def built(cli, write, tmp_path):
    write("e.csv", EDGES)
    assert cli(*BUILD).status == 0
    return tmp_path / "g"


@pytest.mark.parametrize("reader", ["native", "duckdb"])
def test_round_trip(embedded, reader, cli, write, tmp_path):
    write("e.csv", EDGES)
    write("v.csv", "id,age\nz,3\n")
    options = ("--vertices", "v.csv", "--undirected", "--dedupe", "--weight", "w")
    assert cli(*BUILD, *options, "--engine", embedded).status == 0
    graph = perron.read(tmp_path / "g", weight="w", engine=reader)
    vertices, edges = rows_of(graph)
    assert not graph.directed
    assert vertices == [("007", None), ("x", None), ("z", 3)]
    assert exactly(edges) == exactly([("007", "x", 3.0, "web"), ("x", "x", 4.0, None)])
    assert list(pd.read_parquet(tmp_path / "g/edges.parquet")) == ["src", "dst", "w", "source"]
    manifest = json.loads((tmp_path / "g/graph.json").read_text())
    assert manifest.pop("build")["graph"]["loading"]["merged"] == 1
    assert manifest == {"version": 1, "directed": False, "vertices": 3, "edges": 2}


def test_a_graph_of_nothing(embedded, tmp_path):
    perron.build_edges(perron.Graph({"src": [], "dst": []}, engine=embedded), tmp_path / "g")
    assert rows_of(perron.read(tmp_path / "g", engine=embedded)) == ([], [])


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(
    "ids",
    [[-1, 2, 30, 4], ["a", "é", "007", "7"], ["#a", "b c", 'q"', "1,2"], ["a:", " %", "\t", "[1]"]],
)
def test_adjacency_round_trip(ids, directed, embedded, tmp_path):
    a, b, c, _ = ids
    edges = {"src": [a, a, a, b, c], "dst": [b, b, a, a, b]}
    graph = perron.Graph(edges, {"id": ids}, directed=directed, engine=embedded)
    perron.build_edges(graph, tmp_path / "g", adjacency=tmp_path / "g.adj")
    vertices, found = rows_of(perron.read(tmp_path / "g.adj", directed=directed, engine=embedded))
    ends = tuple if directed else sorted
    assert [row[0] for row in vertices] == sorted(ids)
    assert sorted(map(ends, found)) == sorted(map(ends, zip(*edges.values(), strict=True)))


def test_a_failed_build_leaves_the_old_folder(built, cli, write):
    before = {path.name: path.read_bytes() for path in built.iterdir()}
    write("e.csv", 'a,b\n"x\ny",z\n')
    cli(*BUILD, "--adjacency", "g.adj").assert_refused("line break")
    assert {path.name: path.read_bytes() for path in built.iterdir()} == before
    assert sorted(path.name for path in built.parent.iterdir()) == ["e.csv", "g"]
    assert cli(*BUILD).status == 0
    assert perron.read(built).edge_count == 1


def test_only_a_graph_folder_is_written_over(built, cli, write):
    cli("build", "edges", "g", "-o", "g").assert_refused("overwrite the input")
    notes = write("g/notes.txt", "mine")
    cli(*BUILD).assert_refused("Choose a new folder")
    assert notes.read_text() == "mine"


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, ("version 2", "Upgrade")),
        ({"edges": 9}, ("edges.parquet", "says 9")),
        ({"directed": "no"}, ("graph.json", "directed")),
    ],
)
def test_a_manifest_that_does_not_fit_is_refused(change, words, built, cli, write):
    write("g/graph.json", json.dumps(json.loads((built / "graph.json").read_text()) | change))
    cli("degrees", "g").assert_refused(*words)


def test_a_folder_is_whole_and_alone(built, cli):
    cli("degrees", "g", "e.csv").assert_refused("only INPUT")
    cli("degrees", "g", "--vertices", "e.csv").assert_refused("Leave out --vertices")
    (built / "graph.json").unlink()
    cli("degrees", "g").assert_refused("lacks graph.json")
