"""Files that hold a whole graph: our own cases, and what NetworkX, igraph and pandas write."""

import json
import random
import warnings

import networkx as nx
import pandas as pd
import pytest

import perron
from perron.io.formats import xml_reading
from tests.io import graph_file_cases as cases
from tests.io.checks import check_case, exactly, rows_of

ON_EVERY_ENGINE = ("mixed", "GEXF", "Pajek", "DIMACS", "METIS", "SIF", "a matrix with vertices")
KINDS = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


@pytest.mark.parametrize("case", cases.CASES, ids=lambda case: case.name)
def test_cases(case, write):
    check_case(case, "native", write)


@pytest.mark.parametrize(
    "engine", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)], indirect=True
)
@pytest.mark.parametrize("name", ON_EVERY_ENGINE)
def test_other_engines(name, engine, write):
    check_case(next(case for case in cases.CASES if case.name == name), engine, write)


def untidy(kind, seed):
    """With loops, isolated vertices, attributes of each type, and repeats where they can be."""
    chance, graph = random.Random(seed), kind()
    for node in range(12):
        graph.add_node(node, age=chance.randrange(-9, 99), city=chance.choice(["Å <b>&", "a b"]))
    for _ in range(30):
        weight = chance.choice([1e-05, 2.5, 3.0, 1e22, chance.random()])
        graph.add_edge(chance.randrange(9), chance.randrange(9), weight=weight)
    return graph


def assert_same(graph, written, shift=0, attributes=("age", "city")):
    def ends(one, other):
        return (one, other) if written.is_directed() else (min(one, other), max(one, other))

    assert graph.directed == written.is_directed()
    vertices, edges = graph.vertices().to_pylist(), graph.edges().to_pylist()
    assert [row["id"] - shift for row in vertices] == sorted(written)
    for name in attributes:
        assert [row[name] for row in vertices] == [value for _, value in written.nodes(data=name)]
    assert exactly(
        (*ends(e["src"] - shift, e["dst"] - shift), e["weight"]) for e in edges
    ) == exactly((*ends(src, dst), weight) for src, dst, weight in written.edges(data="weight"))


def _as_json(convert):
    return lambda graph, path: path.write_text(
        json.dumps(convert(graph), indent=len(graph[0]) % 2 or None)
    )


NETWORKX = {
    "graphml": nx.write_graphml,
    "gml": nx.write_gml,
    "gexf": nx.write_gexf,
    "json": _as_json(lambda graph: nx.node_link_data(graph, edges="links")),
}


@pytest.mark.parametrize("suffix", NETWORKX)
@pytest.mark.parametrize("seed, kind", list(enumerate(KINDS)))
def test_what_networkx_writes(suffix, seed, kind, tmp_path, monkeypatch):
    monkeypatch.setattr(xml_reading, "_PIECE_BYTES", 7 + 30 * seed)  # which end inside elements
    NETWORKX[suffix](written := untidy(kind, seed), path := tmp_path / f"g.{suffix}")
    assert_same(perron.read(path), written)


@pytest.mark.filterwarnings("ignore:Node attribute age")
@pytest.mark.parametrize("seed, kind", list(enumerate(KINDS)))
def test_networkx_as_pajek(seed, kind, tmp_path):
    nx.write_pajek(written := untidy(kind, seed), tmp_path / "g.net")
    assert_same(perron.read(tmp_path / "g.net"), written, shift=1, attributes=["city"])


@pytest.mark.parametrize("seed, kind", list(enumerate(KINDS)))
def test_what_igraph_writes(seed, kind, tmp_path):
    igraph = pytest.importorskip("igraph")
    written = untidy(kind, seed)
    for *_, data in written.edges(data=True):
        data["weight"] = float(f"{data['weight']:.6g}")  # igraph writes 15 digits
    ends = [edge[:2] for edge in written.edges]
    copy = igraph.Graph(len(written), ends, directed=written.is_directed())
    copy.es["weight"] = [weight for *_, weight in written.edges(data="weight")]
    copy.vs["age"] = [age for _, age in written.nodes(data="age")]
    copy.write_gml(str(tmp_path / "g.gml"))
    assert_same(perron.read(tmp_path / "g.gml"), written, attributes=["age"])
    copy.write_pajek(str(tmp_path / "g.net"))
    assert_same(perron.read(tmp_path / "g.net"), written, shift=1, attributes=[])
    copy.write_graphml(str(tmp_path / "g.graphml"))
    assert exactly(rows_of(perron.read(tmp_path / "g.graphml"))[1]) == exactly(
        (f"n{edge.source}", f"n{edge.target}", edge["weight"]) for edge in copy.es
    )
    if written.is_directed():
        copy.write_dimacs(str(tmp_path / "g.max"), 0, 1, "weight")
        assert_same(perron.read(tmp_path / "g.max"), written, shift=1, attributes=[])
    if not written.is_multigraph():
        copy.write_adjacency(str(tmp_path / "m.txt"), attribute="weight")
        graph = perron.read(tmp_path / "m.txt", input_format="matrix", directed=copy.is_directed())
        assert_same(graph, written, attributes=[])


@pytest.mark.parametrize("seed, kind", list(enumerate(KINDS[:2])))
def test_an_adjacency_matrix_from_pandas(seed, kind, embedded, tmp_path):
    frame = nx.to_pandas_adjacency(written := untidy(kind, seed))
    frame.to_csv(tmp_path / "m.csv")
    options = {"directed": written.is_directed(), "engine": embedded}
    assert_same(perron.read(tmp_path / "m.csv", **options), written, attributes=[])
    assert_same(perron.Graph(frame.iloc[::-1], **options), written, attributes=[])


def test_a_square_frame_without_labels_stays_a_list_of_edges():
    frame = pd.DataFrame([[1, 2, 5], [2, 3, 5], [3, 1, 5]])
    with pytest.warns(perron.PerronWarning, match="matrix"):
        assert perron.Graph(frame).edge_count == 3
    with warnings.catch_warnings(action="error"):
        assert perron.Graph(frame, src=1, dst=2).edge_count == 3


def test_a_condition_sees_the_interaction(cli, write):
    write("n.sif", "a pp b\nb pd c\n")
    outcome = cli("degrees", "n.sif", "--edge-where", "interaction = 'pp'", "--format", "json")
    assert {row["id"]: row["degree"] for row in outcome.json()} == {"a": 1, "b": 1, "c": 0}


def test_an_id_that_is_also_a_label(engine, tmp_path):
    nx.write_gml(nx.DiGraph([(2, "ash"), ("ash", 7), (7, 3)]), tmp_path / "g.gml")
    graph = perron.read(tmp_path / "g.gml", engine=engine)
    with pytest.warns(perron.PerronWarning, match="'2' was taken as an id.*the vertex '0'"):
        assert graph.neighbors(2) == [3]
    with pytest.raises(perron.InputError, match="label of the vertex '1'"):
        graph.neighbors("ash")
    with warnings.catch_warnings(action="error", category=perron.PerronWarning):
        assert graph.neighbors(3) == []
