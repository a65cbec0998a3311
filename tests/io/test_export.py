"""A written graph is the same graph to NetworkX, igraph and Perron."""

import json
import math
from datetime import date

import networkx as nx
import pyarrow as pa
import pytest

import perron
from tests.io.checks import exactly, rows_of

SUFFIXES = ["graphml", "gexf", "json"]
HOSTILE = [
    "\"/><node id='x'/>",
    "a&amp;b",
    " pad ",
    "two\nlines\r\t",
    "]]>",
    "Tromsø 🦉",
    "007",
    "=1",
]
VERTICES = {
    "id": [*HOSTILE, "alone"],
    "label": [*HOSTILE[::-1], None],
    '<"age">': [2**62, -1, None, *range(6)],
    "member": [True, False, None] * 3,
}
EDGES = {
    "src": [*HOSTILE, HOSTILE[0], HOSTILE[2]],
    "dst": [*HOSTILE[1:], HOSTILE[0], HOSTILE[1], HOSTILE[2]],
    "weight": [1e-05, 0.1 + 0.2, 3.0, 1e22, 0.0] * 2,
    "note": ["", None, *HOSTILE],
}


def by_networkx(path):
    if path.suffix == ".json":
        return nx.node_link_graph(json.loads(path.read_bytes()), edges="edges")
    return getattr(nx, f"read_{path.suffix[1:]}")(path)


def records(graph):
    """Without nulls, and so whatever the order of the columns."""
    tables = graph._as_tables()
    fetched = map(tables.db.engine.fetch, (tables.vertices_sql(), tables.edges_sql()))
    return [plain(table.to_pylist()) for table in fetched]


def plain(rows):
    return exactly(sorted((k, v) for k, v in row.items() if v is not None) for row in rows)


def test_every_engine_writes_the_same_graph(engine, tmp_path):
    graph = perron.Graph(EDGES, VERTICES, weight="weight", engine=engine)
    expected = [plain(pa.table(table).to_pylist()) for table in (VERTICES, EDGES)]
    for suffix in SUFFIXES:
        graph.write(path := tmp_path / f"g.{suffix}")
        assert records(perron.read(path)) == expected
        theirs = by_networkx(path)
        assert theirs.is_directed()
        assert plain({"id": id, **data} for id, data in theirs.nodes(data=True)) == expected[0]
        edges = theirs.edges(data=True)
        assert (
            plain({**data, "src": s, "dst": d, "id": None} for s, d, data in edges) == expected[1]
        )
        reordered = pa.table(EDGES).sort_by("note")
        perron.Graph(reordered, VERTICES, weight="weight").write(tmp_path / f"native.{suffix}")
        assert path.read_bytes() == (tmp_path / f"native.{suffix}").read_bytes()
    with pytest.warns(perron.PerronWarning, match="1 isolated vertex and the vertices' attributes"):
        graph.write(tmp_path / "e.parquet")
    assert records(perron.read(tmp_path / "e.parquet"))[1] == expected[1]


def test_igraph_reads_it(tmp_path):
    igraph = pytest.importorskip("igraph")
    perron.Graph(EDGES, VERTICES, directed=False).write(tmp_path / "g.graphml")
    theirs = igraph.Graph.Read_GraphML(str(tmp_path / "g.graphml"))
    assert not theirs.is_directed()
    ids = [id.replace("&#38;", "&") for id in theirs.vs["id"]]  # as it reads any id with a &
    assert sorted(ids) == sorted(VERTICES["id"])
    assert sorted(
        (*sorted([ids[e.source], ids[e.target]]), e["weight"]) for e in theirs.es
    ) == sorted((*sorted(edge[:2]), edge[2]) for edge in zip(*EDGES.values(), strict=True))


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("ids", [[2**63 - 1, -3], ["1", "2"], []])
def test_ids_keep_their_type_and_the_graph_its_direction(suffix, ids, tmp_path):
    graph = perron.Graph({"src": ids, "dst": ids[::-1]}, directed=False)
    graph.write(path := tmp_path / f"g.{suffix}")
    assert list(map(exactly, rows_of(perron.read(path)))) == list(map(exactly, rows_of(graph)))
    assert not perron.read(path).directed
    assert by_networkx(path).number_of_edges() == len(ids)


@pytest.mark.parametrize("suffix", ["graphml", "gexf"])
def test_values_that_xml_has_no_plain_form_for(suffix, tmp_path):
    edges = {"src": [1, 2], "dst": [2, 1], "Weight": [3, None], "far": [-math.inf, math.nan]}
    edges |= {"day": [date(2024, 1, 31), None], "tags": [["a"], []], "raw": [b"x", None]}
    perron.Graph(edges).write(path := tmp_path / f"g.{suffix}")
    assert exactly(rows_of(perron.read(path))[1]) == exactly(
        [(1, 2, 3, -math.inf, "2024-01-31", '["a"]', "x"), (2, 1, None, math.nan, None, "[]", None)]
    )


def test_gephi_gets_the_weight_under_its_own_name(tmp_path):
    perron.Graph({"src": [1], "dst": [2], "calls": [4]}, weight="calls").write(tmp_path / "g.gexf")
    assert nx.read_gexf(tmp_path / "g.gexf")["1"]["2"]["weight"] == 4


def test_json_keeps_attributes_with_reserved_names(tmp_path):
    graph = perron.Graph(
        {"a": [1, 1], "b": [2, 2], "key": [7, 7], "source": ["x", "y"]}, src=1, dst=2
    )
    with pytest.warns(perron.PerronWarning, match="reserves"):
        graph.write(tmp_path / "g.json")
    assert [data for *_, data in by_networkx(tmp_path / "g.json").edges(data=True)] == [
        {"key_2": 7, "source_2": source} for source in "xy"
    ]


def test_the_command(cli, write, tmp_path):
    write("e.csv", "src,dst,w\na,b,1\na,b,2\nb,c,4\n")
    options = ["--weight", "w", "--dedupe", "--record", "r.json", "--report", "r.html"]
    assert cli("export", "e.csv", "-o", "g.graphml", *options).status == 0
    assert list(by_networkx(tmp_path / "g.graphml").edges(data="w")) == [
        ("a", "b", 3),
        ("b", "c", 4),
    ]
    record = json.loads((tmp_path / "r.json").read_text())
    assert (record["algorithm"], record["phases"][-1]["name"]) == ("export", "write")
    assert "g.graphml" in (tmp_path / "r.html").read_text()
    assert cli("export", "g.graphml", "-o", "back.csv").status == 0
    assert (tmp_path / "back.csv").read_text() == "src,dst,w\na,b,3.0\nb,c,4.0\n"
    cli("export", "e.csv", "-o", "e.csv").assert_refused("overwrite")
    cli("export", "e.csv", "-o", "g.dot").assert_refused(".graphml")


def test_a_failure_leaves_the_old_file(write):
    path = write("g.gexf", "old")
    with pytest.raises(perron.InputError, match="control character"):
        perron.Graph({"src": ["a"], "dst": ["b"], "note": ["\x01"]}).write(path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
