"""The options that reshape a graph as it is read."""

import warnings

import pyarrow as pa
import pytest

import perron
from tests.io.checks import exactly, rows_of

pytestmark = pytest.mark.filterwarnings("error::perron.PerronWarning")

CALLS = "src,dst,calls,year,note\na,b,4,2020,x\na,b,1,2021,x\nb,c,0,2021,y\nc,a,2,2021,z\n"
RATINGS = "viewer,film,stars\n1,1,5\n1,10,3\n2,1,4\n"


def edges_of(graph):
    return exactly(rows_of(graph)[1])


def test_bipartite_keeps_equal_numbers_apart(engine, write):
    films = write("films.csv", "film,title,key\n1,Up,u\n7,Jaws,j\n")
    graph = perron.read(write("r.csv", RATINGS), bipartite=True, vertices=films, engine=engine)
    vertices, edges = rows_of(graph)
    assert graph._data.vertex_attributes == ["side", "key", "title", "key_2"]
    assert vertices == [
        ("film:1", "film", 1, "Up", "u"),
        ("film:10", "film", 10, None, None),
        ("film:7", "film", 7, "Jaws", "j"),
        ("viewer:1", "viewer", 1, None, None),
        ("viewer:2", "viewer", 2, None, None),
    ]
    assert sorted(edges) == [
        ("viewer:1", "film:1", 5),
        ("viewer:1", "film:10", 3),
        ("viewer:2", "film:1", 4),
    ]


def test_bipartite_takes_whole_ids_in_a_vertex_table(embedded):
    edges = pa.table({"viewer": [1.0, 2.0], "film": ["1", "x"]})
    listed = {"id": ["film:x", "viewer:1", "other"], "n": [1, 2, 3]}
    assert rows_of(perron.Graph(edges, listed, bipartite=True, engine=embedded))[0] == [
        ("film:1", "film", "1", None),
        ("film:x", "film", "x", 1),
        ("other", None, None, 3),
        ("viewer:1", "viewer", "1", 2),
        ("viewer:2", "viewer", "2", None),
    ]


@pytest.mark.parametrize(
    ("name", "text", "lone"),
    [
        ("e.txt", "% bip unweighted\n1 2\n2 1\n", []),
        ("e.adj", "1 2\n2 1\n3\n", ["src:3"]),
        ("e.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n2 1\n", None),
    ],
)
def test_sides_without_names_are_src_and_dst(name, text, lone, embedded, write):
    graph = perron.read(write(name, text), bipartite=True, dedupe=True, engine=embedded)
    ids = ["dst:1", "dst:2", "src:1", "src:2", *(["dst:3", "src:3"] if lone is None else lone)]
    assert [row[0] for row in rows_of(graph)[0]] == sorted(ids)
    assert graph.edge_count == 2


def test_conditions_come_before_weights_and_weights_before_merging(engine, write):
    people = write("v.csv", "n,code,age\n1,a,30\n2,b,40\n3,c,50\n4,d,9\n")
    options = {"vertices": people, "vertex_id": "code", "vertex_where": "age > 18"}
    options |= {"edge_where": "calls > 0", "weight": "1 / calls", "merge": "mean"}
    graph = perron.read(write("e.csv", CALLS), engine=engine, **options)
    vertices, edges = rows_of(graph)
    assert vertices == [("a", 1, 30), ("b", 2, 40), ("c", 3, 50)]
    assert sorted(edges) == [("a", "b", None, None, "x", 0.625), ("c", "a", 2, 2021, "z", 0.5)]
    facts = graph._facts
    assert (facts["loading"]["filtered"], facts["loading"]["merged"]) == (1, 1)
    assert facts["weighted"]
    assert facts["taken"]["options"]["edge_where"] == "calls > 0"


@pytest.mark.spark
def test_spark_columns_as_expressions(spark, write):
    from pyspark.sql.functions import col

    graph = perron.read(write("e.csv", CALLS), edge_where=col("calls") > 1, spark=spark)
    assert graph.with_weight(col("calls") * 2).edge_weight("a", "b") == 8


@pytest.mark.parametrize(("how", "weight"), [("sum", 5), ("min", 1), ("max", 4), ("mean", 2.5)])
def test_merge(how, weight, embedded, write):
    graph = perron.read(write("e.csv", CALLS), weight="calls", merge=how, engine=embedded)
    assert (graph.edge_count, graph.edge_weight("a", "b")) == (3, weight)


def test_a_condition_can_leave_out_bad_weights(embedded, write):
    signed = write("e.csv", "fan,star,w\na,b,-2\nb,c,3\nc,a,\n")
    graph = perron.read(signed, weight="w", edge_where="w > 0", engine=embedded)
    assert (graph.vertex_count, edges_of(graph)) == (3, exactly([("b", "c", 3.0)]))


def test_with_weight(embedded, write):
    graph = perron.read(write("e.csv", CALLS), engine=embedded)
    by_column, by_ends = graph.with_weight("CALLS"), graph.with_weight("calls + length(src.id)")
    assert (by_column.edge_weight("a", "b"), by_ends.edge_weight("a", "b")) == (5, 7)
    assert by_column.edges().column_names == graph.edges().column_names
    assert by_ends.with_weight("weight * 2").edges().column_names[-2:] == ["weight", "weight_2"]
    assert by_ends.with_weight(None).edge_weight("a", "b") == graph.edge_weight("a", "b") == 2
    assert "weighted" in repr(by_ends)
    assert "weighted" not in repr(graph)


@pytest.mark.parametrize(
    ("weight", "words"),
    [("1 / calls", "missing for the edge from 'b' to 'c'"), ("calls - 2", "-1 for .* 'a' to 'b'")],
)
def test_a_bad_weight_names_its_edge(weight, words, embedded, write):
    with pytest.raises(perron.InputError, match=words):
        perron.read(write("e.csv", CALLS), weight=weight, engine=embedded)
    with pytest.warns(perron.PerronWarning, match=f"Skipped .*{words}"):
        graph = perron.read(
            write("e.csv", CALLS), weight=weight, skip_bad_rows=True, engine=embedded
        )
    assert graph.edge_weight("b", "c") is None


def test_a_column_may_be_named_like_an_expression(write):
    graph = perron.read(write("e.csv", "src,dst,km/h\na,b,7\n"), weight="km/h")
    assert graph.edge_weight("a", "b") == 7


def test_the_command_line_reads_only_the_attributes_that_are_mentioned(write):
    options = {"edge_where": "year = 2021 AND src.id <> 'note'", "weight": "calls + 1"}
    graph = perron.Graph._read([write("e.csv", CALLS)], None, options, attributes=False)
    assert graph.edges().column_names == ["src", "dst", "calls", "year", "weight"]


def test_summed_costs_get_a_warning(write):
    calls = write("e.csv", CALLS)
    with pytest.warns(perron.PerronWarning, match="merge='min'"):
        perron.distances(perron.read(calls, weight="calls", dedupe=True), sources=["a"])
    with warnings.catch_warnings(action="error"):
        for merge in ("min", "sum"):
            perron.distances(perron.read(calls, weight="calls", merge=merge), sources=["a"])
        strengths = perron.read(calls, weight="calls", dedupe=True)
        perron.distances(strengths.with_weight("1 / (1 + calls)"), sources=["a"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--merge min", ["--weight"]),
        ("--vertex-id code", ["--vertices"]),
        ("--vertices e.csv --vertex-id code", ["'code'", "--vertex-id", "'calls'"]),
        ("--edge-where yaer>1", ["--edge-where", "'yaer'", "'year'"]),
        ("--vertex-where age>1", ["--vertex-where", "'age'"]),
        ("--weight 1/cals", ["--weight", "'cals'", "'calls'"]),
        ("--weight note+1", ["--weight"]),
    ],
)
def test_refusals(options, words, cli, write):
    write("e.csv", CALLS)
    cli("degrees", "e.csv", *options.split()).assert_refused(*words)


@pytest.mark.parametrize(
    ("first", "options", "sides", "edges"),
    [
        ("viewer,film", {}, {"viewer", "film"}, 2),
        ("viewer,film", {"header": False}, {"src", "dst"}, 3),
        ("bob,Jaws", {}, {"src", "dst"}, 3),
    ],
)
def test_bipartite_finds_a_header_above_text_ids(write, first, options, sides, edges):
    graph = perron.read(write("v.csv", f"{first}\nann,Up\nbob,Up\n"), bipartite=True, **options)
    assert {id.partition(":")[0] for id in perron.degrees(graph).to_dict()} == sides
    assert graph.edge_count == edges


def test_bipartite_takes_no_numbered_id_for_a_name(write):
    with pytest.warns(perron.PerronWarning, match="read as an edge"):
        assert perron.read(write("v.csv", "u7,Alien\nann,Up\n"), bipartite=True).edge_count == 2
