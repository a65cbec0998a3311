"""Tables that invite a misread: each gives the right graph, or a warning whose advice does."""

import json
import re
import shlex
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import perron
from perron.model.errors import naming_flags
from tests.io.cases import ABC, N123, lists, reads, refuses
from tests.io.checks import check_case, rows_of


def under(header, row, edges=ABC):
    """A table of these edges, each written as `row` says: {0} and {1} its ends, {n} its number."""
    return "\n".join([header, *(row.format(*edge, n=n) for n, edge in enumerate(edges))]) + "\n"


def numbered(edges):
    return [(*edge, n) for n, edge in enumerate(edges)]


WORDS = [("ash", "elm"), ("elm", "fir"), ("fir", "ash"), ("oak", "elm"), ("yew", "oak")]
NUMBERS = [(10, 11), (11, 12), (12, 10), (13, 11), (14, 13)]

# fmt: off
PAIRS = [
    "~from,~to", "_from,_to", ":START_ID,:END_ID", "a:START_ID(User),b:END_ID(User)", "start,end",
    "Source Id:long,Target Id:long", "source_id,target_id", "FromNodeId,ToNodeId", "u,v",
    "origin,dest", "Origin,Destination", "node1,node2", "id_1,id_2", "head,tail", "gene_a,gene_b",
    "sender,recipient", "start_station_id,end_station_id", "caller,callee", "user_from,user_to",
]
READ = [
    *(reads(pair, under(f"n,{pair}", "{n},{0},{1}"), numbered(ABC)) for pair in PAIRS),
    reads("the target first", under("dst_id,src_id", "{1},{0}", N123), N123),
    reads("v, then u", under("v,u", "{0},{1}", N123), N123),
    *(reads(f"{header} keeps its linked numbers", under(header, "{0},{1},7,8", N123),
            [(*edge, 7, 8) for edge in N123], warning=("If the ends are",))
      for header in ("buyer,seller,origin_city,dest_city", "id,parent,row,col")),
    reads("dates are not linked", under("month,day,origin,dest", "1,1,{0},{1}"),
          [(*edge, 1, 1) for edge in ABC]),
    reads("edges as vertices", under("edge_id,next_edge_id,turn", "{0},{1},9", N123),
          [(*edge, 9) for edge in N123]),
    reads("cells of a matrix", "row_num,col_num,x\n1,2,0.5\n2,1,1\n", [(1, 2, 0.5), (2, 1, 1.0)]),
    reads("winners and losers", under("winner,loser", "{0},{1}", N123), N123),
    reads("ids in a lettered series", "userA,userB\nuserC,userD\n",
          [("userA", "userB"), ("userC", "userD")], warning=("--header",)),
    reads("a key like an expression", "1 2 {'n': 1, 'km (air)': 3}\n", [(1, 2, 3.0)],
          options={"weight": "km (air)"}),
    reads("brackets as ids", "( )\n[ )\n( ]\n", [("(", ")"), ("[", ")"), ("(", "]")]),
    reads("brackets in quotes", '"(a","b)"\n"(a","c)"\n', [("(a", "b)"), ("(a", "c)")]),
    reads("a tuple beside the ends", "(1,2),3,4\n", [(3, 4, "(1", "2)")],
          options={"src": 3, "dst": 4}),
    reads("weighted edges named as METIS", "5 9 1\n" * 12_000, [(5, 9, 1)] * 12_000,
          file="e.graph"),
    reads("weighted edges named as SIF", under("", "{0} {1} 5"), [(*e, 5) for e in ABC],
          file="e.sif"),
    reads("a table named as SIF", "source target n\na b 5\n", [("a", "b", 5)], file="e.sif"),
    reads("SIF with a header", "source kind target\na pp b\n", [("a", "b", "pp")], file="e.sif"),
    reads("tail, then head", under("tail,head", "{0},{1}"), ABC),
    reads("a relation between", under("head,relation,tail", "{0},{n},{1}"), numbered(ABC)),
    reads("one end given", under("n,u,v", "{n},{0},{1}"), numbered(ABC), options={"src": "u"}),
    reads("after a time", "time,w,u,v\n5,6,1,2\n", [(1, 2, 5, 6)]),
    reads("usual names win", "u,v,from,to\n1,2,a,b\n", [("a", "b", 1, 2)]),
    reads("a call's times", "caller,callee,start,end\n1,2,5,6\n2,3,6,7\n",
          [(1, 2, 5, 6), (2, 3, 6, 7)]),
    reads("times are no ends", "a,b,start,end\n1,2,9:00,9:30\n", [(1, 2, "9:00", "9:30")]),
    reads("u and v as ids", "u v\nv w\nw u\n", [("u", "v"), ("v", "w"), ("w", "u")]),
    reads("ids in a series", "node1 node2\nnode3 node4\n", [("node1", "node2"), ("node3", "node4")],
          warning=("--header",)),
    reads("twins with dots", "protein1 protein2 score\n9.P1 9.P2 7\n", [("9.P1", "9.P2", 7)]),
    reads("names behind a comment mark", under("#one\ttwo\tn", "{0}\t{1}\t{n}"), numbered(ABC),
          options={"src": "one", "dst": "two"}),
    reads("a typed weight", ":START_ID,:END_ID,w:float\n1,2,3\n", [(1, 2, 3.0)],
          options={"weight": "w"}),
    *(reads(f"row index {name!r}", under(f"{name},fan,star", "{n},{0},{1}"), numbered(ABC))
      for name in ("", "Unnamed: 0", "index", "edge_id")),
    reads("an index that is an end", "index,i,d\n0,1,5\n0,2,6\n", [(0, 1, 5), (0, 2, 6)]),
    reads("JSON keys", '{"at": 5, "source_id": 1, "target_id": 2}\n', [(1, 2, 5)]),
    reads("Gephi, undirected", "Source,Target,Type\na,b,Undirected\n", [("a", "b", "Undirected")],
          directed=False),
    reads("Gephi, overruled", "Source,Target,Type\na,b,Undirected\n", [("a", "b", "Undirected")],
          options={"directed": True}),
    reads("Gephi, mixed", "Source,Target,Type\na,b,Directed\nb,c,Undirected\nc,c,undirected\n",
          [(*edge, "Directed") for edge in ("ab", "bc", "cb", "cc")]),
    reads("another type", "src,dst,type\na,b,undirected\nb,c,road\n",
          [("a", "b", "undirected"), ("b", "c", "road")]),
    reads("a weighted path", under("0 1 2", "{0} {1} 2", [(n, n + 1) for n in range(1, 9)]),
          [(n, n + 1, 2) for n in range(9)]),
    reads("three weighted edges", "1 2 5\n2 3 1\n3 1 2\n", [(1, 2, 5), (2, 3, 1), (3, 1, 2)]),
    reads("two columns of ids", "Person.id|Person.id\n1|2\n2|3\n3|1\n", N123),
    reads("a tree", "id,parent,n\n1,3,a\n2,1,b\n3,1,c\n", [(1, 3, "a"), (2, 1, "b"), (3, 1, "c")]),
    reads("a name in a comment", "# From To Sign\n1 2 -1\n1 2 1\n", [(1, 2, 1)],
          options={"edge_where": "Sign > 0"}),
    reads("an id of many digits", "9" * 5000 + " 3\n1 2\n2 3\n3 1\n",
          [("9" * 5000, "3"), ("1", "2"), ("2", "3"), ("3", "1")]),
    reads("Namibia", "src,dst\nNA,ZA\n", [("NA", "ZA")]),
    reads("some edges both ways", "1 2\n2 3\n3 1\n1 4\n4 1\n", [*N123, (1, 4), (4, 1)],
          options={"directed": False}, directed=False),
    lists("Gremlin's vertices", "~label,~id\nx,a\n", [("a", "x"), ("b", None)]),
    lists("--vertex-id as the header", "n,code\nx,a\n", [("a", "x"), ("b", None)],
          options={"vertex_id": "code"}),
    reads("a total with no target", "src,dst,n\na,b,3\nTotal,,3\n", [("a", "b", 3)],
          warning=("line 3", "total"), loading={"skipped": 1}),
    refuses("three counts above pairs", "3 3 3\n1 2\n2 3\n3 1\n", "line 1", "--skip-rows 1"),
    reads("those counts skipped", "3 3 3\n1 2\n2 3\n3 1\n", N123, options={"skip_bad_rows": True},
          warning=("1 bad row",)),
    refuses("tuples as ids", "(0, 0) (0, 1) {}\n", "line 1", "tuple", "tab"),
    refuses("tuples as rows", "(1,2)\n(2,3)\n", "tuple"),
    reads("tuples between tabs", "(0, 0)\t(0, 1)\n(0, 1)\t(0, 0)\n",
          [("(0, 0)", "(0, 1)"), ("(0, 1)", "(0, 0)")]),
]
# Files, arguments, and the edges once the warning's first options have been added.
ADVISED = {
    "counts on top": ("% made\n3 3\n1 2\n2 3\n3 1\n", "", N123),
    "counts of a matrix": ("3 3 3\n1 2 7\n2 3 7\n3 1 7\n", "", N123),
    "row numbers": (under("", "{n},{0},{1}", NUMBERS), "", NUMBERS),
    "an id column": (under("id,fan,star", "{n},{0},{1}", NUMBERS[:3]), "", NUMBERS[:3]),
    "relation words": (under("", "{0} likes {1}", WORDS * 2), "", WORDS * 2),
    "ends further right": (under("", "x{n},y,{0},{1}", WORDS), "", WORDS),
    "a time first": (under("time,fan,star", "170{n},{0},{1}", N123), "", N123),
    "a span": (under("a,b,start,end", "7,8,{0},{1}", N123), "", N123),
    "a null": ("src,dst\n\\N,a\na,b\nb,c\nc,a\n", "", ABC),
    "NA among numbers": ("1,2\n2,NA\n", "", [("1", "2")]),
    "a total": (under("src,dst,n", "{0},{1},1") + "Total,all,3\n", "", ABC),
    "two kinds": ("viewer,film\n1,2\n2,3\n", "", [("viewer:1", "film:2"), ("viewer:2", "film:3")]),
    "both ways": ("1 2\n2 1\n3 3\n2 3\n3 2\n", "--undirected", [(1, 2), (2, 3), (3, 3)]),
    "a header that is an edge": ("u v\n" + "a b\n" * 300 + "v a\n", "",
                                 [("u", "v"), ("v", "a"), *[("a", "b")] * 300]),
}
WARNED = {
    "a matrix": ({"m": "0,2,0\n1,0,0\n0,3,0\n"}, "matrix"),
    "a matrix below its labels": ({"m": "0,1,2\n0,2,0\n1,0,0\n0,3,0\n"}, "matrix"),
    "R's numbers": ({"e": "100000,1\n1,1e+05\n"}, "'100000' and '1e+05'"),
    "among many": ({"e": "".join(f"{n},1\n" for n in range(3000)) + "1,7.0\n"}, "'7' and '7.0'"),
    "a null among many": ({"e": "".join(f"{n},1\n" for n in range(3000)) + "1,\\N\n"}, "'\\N'"),
    "n/a among numbers": ({"e": "1,2\n2,n/a\n"}, "'n/a'"),
    "wide digits": ({"e": "1,2\n2,\uff11\n"}, "two vertices"),
    "capitals": ({"e": "src,dst\nOslo,a\nA,OSLO\n"}, "'OSLO' and 'Oslo'"),
    "a total in another column": ({"e": "day,src,dst\nMon,1,2\nTotal,1,2\n"}, "'Total'"),
    "a no-break space": ({"e": "src,dst\nSan Jose,a\na,San\xa0Jose\n"}, "'San\\xa0Jose'"),
    "two ways to write é": ({"e": "src,dst\n\xe9,a\na,e\u0301\n"}, "two vertices"),
    "padding in JSON": ({"e": '{"src": "a", "dst": " a "}\n'}, "' a '"),
    "vertices among the parts": ({"e": "src,dst\n1,2\n", "nodes": "id,age\n1,30\n"}, "nodes was"),
    "named vertices among them": ({"e": "src,dst\na,b\n", "nodes": "id,name\na,Al\n"}, "nodes was"),
}
# fmt: on


@pytest.mark.parametrize("case", READ, ids=lambda case: case.name)
def test_read_rightly(case, write):
    check_case(case, "native", write)


@pytest.mark.parametrize("name", ["Gephi, undirected", "Gephi, mixed", "some edges both ways"])
def test_direction_in_sql(name, write):
    check_case(next(case for case in READ if case.name == name), "duckdb", write)


def warnings_of(outcome):
    assert outcome.status == 0, outcome.err
    return [line for line in outcome.err.splitlines() if line.startswith("warning: ")]


@pytest.mark.parametrize("name", ADVISED)
def test_following_the_advice_gives_the_right_graph(name, embedded, cli, write):
    text, options, edges = ADVISED[name]
    command = ["build", "edges", write("e.txt", text), "-o", "g", "--engine", embedded]
    (warning,) = warnings_of(cli(*command, *options.split()))
    advice = shlex.split(re.search(r"give (--.*?)(;|\.$)", warning)[1])
    assert warnings_of(cli(*command, *options.split(), *advice)) == []
    assert sorted(edge[:2] for edge in rows_of(perron.read("g"))[1]) == sorted(edges)


@pytest.mark.parametrize("name", WARNED)
@naming_flags()  # the cases spell options as flags
def test_signs(name, embedded, write):
    files, words = WARNED[name]
    with pytest.warns(perron.PerronWarning, match=re.escape(words)) as caught:
        perron.read([write(*file) for file in files.items()], engine=embedded)
    assert len(caught) == 1


@pytest.mark.parametrize("text", ["src,dst\na,b\nb,c,d\n", "1 2 0.5\n2 3\n", "1 2\n1 3\n2 3 4\n"])
def test_adjacency_is_not_advised_for_what_is_none(text, write):
    with pytest.raises(perron.InputError, match="the row is") as refusal:
        perron.read(write("e", text))
    assert "input_format" not in str(refusal.value)


@pytest.mark.filterwarnings("ignore:Skipped 1 bad row")
def test_a_lone_count_above_the_edges_may_be_skipped(write):
    graph = perron.read(write("e", "4\n1 2\n2 3\n3 1\n4 1\n"), skip_bad_rows=True)
    assert sorted(rows_of(graph)[1]) == [*N123, (4, 1)]


def test_a_vertex_table_that_matches_nothing(embedded, write):
    edges, listed = write("e", under("src,dst", "{0},{1}")), write("v", "id,code\n1,a\n2,b\n")
    with pytest.warns(perron.PerronWarning, match="None of the 2 ids .* vertex_id="):
        perron.read(edges, vertices=listed, engine=embedded)
    assert perron.read(edges, vertices=listed, vertex_id="code", engine=embedded).vertex_count == 3


def test_frames_and_parquet_follow_the_same_rules(tmp_path):
    frame = pd.DataFrame(ABC, columns=["fan", "star"]).assign(Type="Undirected").reset_index()
    pyarrow.parquet.write_table(pa.Table.from_pandas(frame), tmp_path / "e.parquet")
    for graph in (perron.Graph(frame), perron.read(tmp_path / "e.parquet")):
        assert [edge[:2] for edge in rows_of(graph)[1]] == ABC
        assert not graph.directed


@pytest.mark.spark
def test_on_spark(spark, write):
    """Once with ids that the driver holds, and once with ids that it has to ask for."""
    rows = [(0, "a", "b"), (1, "b", "a"), (2, "NULL", " a"), (3, " a", "NULL")]
    text = "n,u,v,Type\n" + "".join(f'{n},"{u}","{v}",Undirected\n' for n, u, v in rows)
    frame = spark.createDataFrame(rows, "index int, fan string, star string")
    for load in (
        lambda: perron.read(write("e.csv", text), spark=spark),
        lambda: perron.Graph(frame, directed=False),
    ):
        with pytest.warns(perron.PerronWarning) as caught:
            graph = load()
        said = " ".join(str(each.message) for each in caught)
        assert all(words in said for words in ("'NULL' in 2 edges", "' a'", "both ways")), said
        assert (graph.vertex_count, graph.edge_count, graph.directed) == (4, 4, False)


def test_the_summary_and_the_record_say_what_was_taken(cli, write):
    write("e.csv", "at,origin,dest,Type\n9,a,b,Directed\n9,b,c,Undirected\n")
    said = cli("degrees", "e.csv", "--record", "run.json").err
    assert "3 edges, directed, after adding the reverse of 1 undirected edge." in said
    assert "The format is delimited. The ends are 'origin' and 'dest', by name." in said
    taken = json.loads(Path("run.json").read_text())["graph"]["taken"]
    assert (taken["src"], taken["ends_by"], taken["direction_by"]) == ("origin", "name", "column")


def test_named_columns_of_two_kinds_are_counted_in_the_summary(cli, write):
    outcome = cli(
        "degrees", write("e", "viewer,film\n1,2\n2,1\n3,9\n"), "--src=viewer", "--dst=film"
    )
    assert warnings_of(outcome) == []
    assert re.search("2 ids are in both 'viewer' and 'film'.* --bipartite", outcome.err)
