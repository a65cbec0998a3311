import json
import random

import openpyxl
import pyarrow.parquet
import pytest

import perron
from tests.query.brute import bag, motif_rows, random_pattern, small_graph
from tests.support import DATA


def check_random_patterns(seed, count, **options):
    small, rng, matches = small_graph(seed), random.Random(seed), 0
    graph = small.graph(**options)
    for _ in range(count):
        chains = random_pattern(rng)
        pattern, where = "; ".join(map(str, chains)), None
        expected = list(motif_rows(small, chains))
        if "(b)" in pattern and rng.random() < 0.5:
            where = "b.age >= 1"
            expected = [row for row in expected if (row["b"]["age"] or 0) >= 1]
        found = perron.find(graph, pattern, where=where).to_arrow().to_pylist()
        assert bag(found) == bag(expected), pattern
        matches += len(found)
    assert matches


@pytest.mark.parametrize("seed", range(8))
def test_random_patterns_match_brute_force(seed):
    check_random_patterns(seed, 15, engine="duckdb" if seed % 3 else "native")


@pytest.mark.spark
def test_spark_matches_brute_force(spark):
    check_random_patterns(2, 3, spark=spark)


@pytest.mark.spark
def test_spark_filters_before_it_joins(spark):
    small = small_graph(1)
    pattern, where = "(a)-[e*1..2]->(b)-[f]-(c); !(c)-[*2]->(a)", "c.age < 3 AND size(e) = 2"
    graph = small.graph(spark=spark)
    graph._backend.sql.note_plan = lambda frame: plans.append(frame._jdf.queryExecution())
    plans = []
    found = perron.find(graph, pattern, where=where)
    expected = perron.find(small.graph(), pattern, where=where).to_arrow().to_pylist()
    assert expected and found.to_arrow().to_pylist() == expected
    assert found.to_spark().columns == ["a", "e", "b", "f", "c"]
    lines = plans[0].optimizedPlan().toString().splitlines()
    filters = [at for at, line in enumerate(lines) if "age#" in line and "< 3" in line]
    assert filters and all("LogicalRDD" in lines[at + 1] for at in filters)


def ids(result, *names):
    return [tuple(row[name]["id"] for name in names) for row in result.to_arrow().to_pylist()]


def test_an_undirected_walk_may_turn_round(embedded):
    graph = perron.Graph({"src": ["a", "b"], "dst": ["x", "x"]}, engine=embedded)
    assert ("a", "b") in ids(perron.find(graph, "(u)-[*2]-(v)"), "u", "v")


def test_one_way_edges(embedded):
    graph = perron.Graph({"src": ["a", "b", "b"], "dst": ["b", "a", "c"]}, engine=embedded)
    assert ids(perron.find(graph, "(u)-[]->(v); !(v)-[]->(u)"), "u", "v") == [("b", "c")]
    both = perron.find(graph, "(u)<-[e]->(v)", where="e1.src = 'a'").to_arrow().to_pylist()
    assert [(row["e1"]["dst"], row["e2"]["dst"]) for row in both] == [("b", "a")]


def test_a_filter_spares_the_join_that_could_never_finish():
    spokes = list(range(1, 30_001))  # 10^13 matches without the filter
    graph = perron.Graph({"src": spokes, "dst": [0] * len(spokes)})
    star = "(a)-[]->(hub); (b)-[]->(hub); (c)-[]->(hub)"
    found = perron.find(graph, star, where="a.id = 1 AND b.id = 2 AND c.id <= 2")
    assert ids(found, "a", "b", "c") == [(1, 2, 1), (1, 2, 2)]


def test_a_walk_is_an_array_that_conditions_see():
    graph = perron.Graph({"src": [1, 2, 3], "dst": [2, 3, 4], "km": [5, 50, 5]})
    where = "size(filter(e, x -> x.km > 10)) = 1 AND a.id = 1"
    assert ids(perron.find(graph, "(a)-[e*1..3]->(b)", where=where), "b") == [(3,), (4,)]


def test_walks_that_differ_in_a_null_have_one_order(engine):
    graph = perron.Graph({"src": [1, 1, 1], "dst": [2, 2, 2], "km": [7, None, 5]}, engine=engine)
    walks = perron.find(graph, "()-[e*1]->()").to_arrow()["e"].to_pylist()
    assert [edge["km"] for (edge,) in walks] == [None, 5, 7]


def test_names_that_sql_reserves_or_must_quote(embedded):
    edges = {"src": [1], "dst": [2], 'x"y`': ["e"], "ahead": [7], "l": [8]}
    graph = perron.Graph(edges, {"id": [1], "first name": ["Al"]}, engine=embedded)
    found = perron.find(graph, "(select)-[1]->(h0)", where="`select`.`first name` = 'Al'")
    assert found.to_arrow().to_pylist() == [
        {
            "select": {"id": 1, "first name": "Al"},
            "1": {name: values[0] for name, values in edges.items()},
            "h0": {"id": 2, "first name": None},
        }
    ]


def test_the_command_writes_structs_in_every_format(cli, write, tmp_path):
    write("e.csv", "src,dst,km\n9007199254740993,2,1.5\n")
    write("v.csv", "id,name\n2,Bo\n")
    command = ("find", "(a)-[e]->(b)", "e.csv", "--vertices", "v.csv")
    long = "9007199254740993"
    flat = {"a.id": long, "a.name": "", "e.src": long, "e.dst": "2", "e.km": "1.5"}
    flat |= {"b.id": "2", "b.name": "Bo"}
    nested = {
        "a": {"id": long, "name": None},
        "e": {"src": long, "dst": "2", "km": 1.5},
        "b": {"id": "2", "name": "Bo"},
    }
    assert cli(*command, "--format", "csv").csv() == [flat]
    assert cli(*command, "--format", "json").json() == [nested]
    shown = cli(*command, "-o", "m.xlsx", "--report", "r.html").out.splitlines()
    assert (shown[0], shown[2].split()) == ("Found 1 match.", list(flat))
    assert "b.name" in (tmp_path / "r.html").read_text()
    sheet = list(openpyxl.load_workbook(tmp_path / "m.xlsx").active.values)
    assert sheet == [tuple(flat), (long, None, long, 2, 1.5, 2, "Bo")]
    cli(*command, "-o", "m.parquet")
    assert pyarrow.parquet.read_table(tmp_path / "m.parquet")["a"][0]["id"].as_py() == int(long)
    (walk,) = cli("find", "()-[e*1]->()", "e.csv", "--format", "csv").csv()
    assert json.loads(walk["e"]) == [{"src": int(long), "dst": 2, "km": 1.5}]
    assert cli("find", "()-[e*1]->()", "e.csv", "--format", "json").json() == [{"e": [nested["e"]]}]


def test_nested_json_has_no_nan(tmp_path):
    graph = perron.Graph({"src": [1], "dst": [2], "x": [float("inf")]})
    found = perron.find(graph, "()-[e]->()")
    found.write(tmp_path / "m.jsonl")
    assert json.loads((tmp_path / "m.jsonl").read_text()) == {"e": {"src": 1, "dst": 2, "x": None}}
    assert "e.src" in repr(found)


def test_no_match_still_has_its_header(cli, write):
    write("e.csv", "src,dst\n1,2\n")
    assert cli("find", "(a)-[]->(a)", "e.csv", "--format", "csv").out == "a.id\n"
    assert cli("find", "(a)-[]->(a)", "e.csv", "--format", "json").json() == []


def test_faults_are_refused(cli, write):
    cli("find", "(a)->(b)", "missing.csv").assert_refused("Column 5")
    write("e.csv", "src,dst\n1,2\n")
    cli("find", "(a)-[]->(b)", "e.csv", "--where", "a.idd = 1").assert_refused("a.idd", "'a.id'")
    cli("find", "(a)-[]->(b)", "e.csv", "--where", "a.id + 1").assert_refused("--where")
    cli("find", "(a)-[]->(b)", "e.csv", "-o", "e.csv").assert_refused("e.csv")


@pytest.mark.reference
def test_triangles_of_wiki_vote():
    graph = perron.read(DATA / "snap" / "wiki-Vote.txt", directed=False, dedupe=True)
    found = perron.find(graph, "(a)-[]-(b)-[]-(c)-[]-(a)", where="a.id < b.id AND b.id < c.id")
    assert len(found) == 608_389  # SNAP's figure
