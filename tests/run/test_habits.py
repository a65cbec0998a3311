"""A result as Python users treat it, several in one table, and where a rank comes from."""

import gc
import pickle

import duckdb
import networkx as nx
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import perron
from tests.graphs import column, untidy_graph

EDGES = {"src": ["a", "b", "c", "c"], "dst": ["b", "c", "a", "d"]}


def test_look_ups_follow_the_shape_of_the_rows(embedded):
    graph = perron.Graph(EDGES, engine=embedded)
    cores = perron.cores(graph)
    for _ in range(4):  # the later ones come from an index
        assert (cores["a"], cores["d"], "x" in cores) == (2, 1, False)
    assert list(cores.to_dict().items()) == [("a", 2), ("b", 2), ("c", 2), ("d", 1)]
    assert perron.degrees(graph)["c"] == {"in_degree": 1, "out_degree": 2, "degree": 3}
    hops = perron.distances(graph, sources=["b", "d"])
    assert (hops["d"], hops["a"]) == ({"d": 0, "b": 2}, {"b": 2})
    assert [row["step"] for row in perron.cycles(graph, max_length=3)["b"]] == [1]
    with pytest.raises(KeyError):
        perron.distances(graph, sources=["d"])["a"]
    with pytest.raises(TypeError):
        list(cores)
    assert perron.sql("SELECT 'k' AS id, 5 AS n")["k"] == 5
    with pytest.raises(perron.InputError, match="no column id"):
        perron.find(graph, "(a)-[]->(b)").to_dict()


def test_other_libraries_take_a_result():
    cores = perron.cores(perron.Graph(EDGES))
    expected = {"id": list("abcd"), "core": [2, 2, 2, 1]}
    assert pl.DataFrame(cores).to_dict(as_series=False) == expected
    assert cores.to_polars().to_dict(as_series=False) == pa.table(cores).to_pydict() == expected


def test_the_top_prints_as_a_table_and_is_one_of_arrow(tmp_path):
    top = perron.cores(perron.Graph({"src": ["<b>"], "dst": ["x"]})).top(1)
    gc.collect()
    assert str(top) == "id   core\n---  ----\n<b>     1"
    assert "<td>&lt;b&gt;</td>" in top._repr_html_()
    plain = pa.table({"id": ["<b>"], "core": [1]})
    pq.write_table(top, tmp_path / "top.parquet")
    assert plain.equals(top) and top == pq.read_table(tmp_path / "top.parquet")
    assert len(pa.concat_tables([top, plain])) == 2 and pickle.loads(pickle.dumps(top)) == plain
    assert duckdb.from_arrow(top).fetchall() == pl.from_arrow(top).rows() == [("<b>", 1)]


def test_scores_are_those_of_each_command_and_a_rank_is_explained(engine):
    graph = perron.Graph(EDGES, engine=engine)
    found = perron.scores(graph, "degrees, components")
    assert found.top(1).to_pylist() == [
        {"id": "c", "in_degree": 1, "out_degree": 2, "degree": 3, "component": "a"}
    ]
    assert found["d"]["degree"] == found.record["findings"]["components"]["components"] == 1
    shares = perron.pagerank(graph, iterations=1, explain="d").to_dict()["d"]
    assert list(shares) == ["c", None]
    assert sum(shares.values()) == pytest.approx(0.0375 + 0.85 * (0.125 + 0.0625))


def test_the_command_loads_once_and_keeps_attributes(cli, write, tmp_path):
    write("e.csv", "src,dst\na,b\nb,c\nc,a\nc,d\n")
    write("v.csv", "id,Label\na,Ash\nb,Birch\nc,Cedar\nd,Date\n")
    given = ["e.csv", "--vertices", "v.csv", "--with", "pagerank,cores,communities,katz"]
    done = cli("scores", *given, "--show", "Label", "--format", "json", "--report", "r.html")
    graph = perron.Graph(EDGES)
    assert done.err.count("Read ") == 1
    for name, result in {"pagerank": perron.pagerank(graph), "katz": perron.katz(graph)}.items():
        assert {row["id"]: row[name] for row in done.json()} == column(result, name)
    assert (done.json()[0]["Label_2"], done.json()[0]["core"]) == ("Cedar", 2)
    assert "label_2" in cli("export", *given, "-o", "g.graphml").err
    cedar = nx.read_graphml(tmp_path / "g.graphml").nodes["c"]
    assert (cedar["Label"], cedar["label_2"]) == ("Cedar", done.json()[0]["label"])
    cli("scores", "e.csv", "--with", "distances").assert_refused("'distances'", "'leiden'")


@pytest.mark.parametrize("convention", ["standard", "classic", "graphx"])
@pytest.mark.parametrize("personalize", [None, {1: 3, 4: 1}])
def test_shares_are_what_each_neighbour_sends(embedded, convention, personalize):
    sample = untidy_graph(size=20, weighted=True)
    graph, options = sample.graph(engine=embedded), {"convention": convention, "damping": 0.5}
    options |= {"personalize": personalize, "tolerance": 1e-9}
    ranks, arcs = perron.pagerank(graph, **options).to_dict(), sample.arcs()
    outflow = {v: sum(w for u, _, w in arcs if u == v) or 1 for v in ranks}
    expected = dict.fromkeys((u for u, v, _ in arcs if v == 1), 0)
    for u, _, w in (arc for arc in arcs if arc[1] == 1):
        expected[u] += 0.5 * ranks[u] * w / outflow[u]
    expected[None] = ranks[1] - sum(expected.values())
    assert len(expected) > 3
    assert perron.pagerank(graph, explain=1, **options)[1] == pytest.approx(expected, abs=1e-7)


def test_a_look_up_does_not_depend_on_those_before_it():
    cores = perron.cores(perron.Graph([(1, 2), (2, 3)]))
    for _ in range(4):
        assert [id in cores for id in (2.0, 2.5, "2", 9)] == [True, False, True, False]
        with pytest.raises(TypeError):
            cores[[2]]
