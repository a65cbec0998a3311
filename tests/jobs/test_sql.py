import json
from datetime import date, datetime

import pyarrow.parquet
import pytest

import perron
from perron.engines.dialect import DUCKDB, SPARK
from perron.jobs.generate.transactions import generate_transactions
from perron.jobs.sql import sql
from perron.jobs.sql.parameters import parse_value
from perron.jobs.sql.script import statements_of

PEOPLE = "id,name,age\n1,Ann,31\n2,Bo,\n9007199254740993,Cy,45\n"


@pytest.fixture(params=["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def engine(request):
    if request.param == "spark":
        request.getfixturevalue("spark")
    return request.param


@pytest.fixture
def query(cli, write):
    write("people.csv", PEOPLE)
    return lambda *arguments: cli("sql", *arguments, "--table", "t=people.csv")


@pytest.mark.parametrize(
    ("dialect", "first"),
    [
        (DUCKDB, r"""SELECT ';\', "a;", $x$;$n$x$, E'\';' /* ; /* ; */ $n */, {a:n}"""),
        (SPARK, r"""SELECT '\';', `a;`, r'\', ";:n" /* ; /* ; */ $n */, a::n, :other"""),
    ],
)
def test_statements_end_only_at_bare_semicolons(dialect, first):
    script = f"-- it's; a comment\n{first};;\n\nSELECT 1-$n; -- done"
    found = statements_of(script, dialect, {"n": -2})
    assert [(each.line, each.text) for each in found] == [(2, first), (4, "SELECT 1-(-2)")]


def test_parameters_from_the_command_line():
    given = ["7", "-1.5", "007", "'7'", "True", "4e1234", "", "1e-3"]
    expected = [7, -1.5, "007", "7", True, "4e1234", "", 0.001]
    assert repr(list(map(parse_value, given))) == repr(expected)


def test_parameters_stay_values(engine):
    values = ["x'); DROP TABLE t; --\\' ${a} $b\n\"é😀", "\0", -3, 0.1, True, date(2024, 2, 29)]
    values.append(datetime(2024, 3, 31, 2, 30))
    params = {f"p{at}": value for at, value in enumerate(values)}
    chosen = ", ".join(f"${name} AS {name}" for name in params)
    script = f"""CREATE OR REPLACE TEMP VIEW bound AS SELECT {chosen};
        SELECT * FROM bound WHERE p5 > $day"""
    result = sql(script, params=params | {"day": "2024-01-01"}, engine=engine)
    assert result.to_arrow().to_pylist() == [params]


def test_each_query_prints_and_the_last_is_written(query, tmp_path):
    script = "SELECT SUM(age) AS n, 1.5 AS d FROM t; SELECT id, name, name FROM t ORDER BY id DESC"
    outcome = query(script, "--format=json", "--top=1", "-o", "out.parquet", "--record=r.json")
    assert list(map(json.loads, outcome.out.split("\n\n"))) == [
        [{"n": 76, "d": 1.5}],
        [{"id": "9007199254740993", "name": "Cy", "name_2": "Cy"}],
    ]
    assert "Read t: 4 lines (3 rows, 1 header), 3 columns." in outcome.err
    assert pyarrow.parquet.read_table(tmp_path / "out.parquet")["id"].to_pylist() == [2**53 + 1]
    record = json.loads((tmp_path / "r.json").read_text())
    assert (record["findings"]["rows"], record["graph"]["inputs"]) == ([1, 3], ["people.csv"])


def test_a_long_result_keeps_its_order(engine):
    ranked = "SELECT n FROM RANGE(300000) AS r(n) ORDER BY (n * 7919) % 300007"
    found = sql(ranked, engine=engine).to_arrow()["n"].to_pylist()
    assert found == sorted(range(300_000), key=lambda n: n * 7919 % 300_007)


def test_errors_give_the_cause_and_the_line(query, write, engine):
    write("s.sql", "\ufeffSELECT 1;\r\n\r\nSELECT id,\r\n  nmae FROM t")
    for arguments, words in {
        ("--file=s.sql",): ("s.sql, line 4", "nmae"),
        ("SELEC 1",): ("line 1", "SELEC"),
        ("SELECT * FROM u",): ("The tables given are 't'",),
        ("SELECT * FROM u", "--explain"): ("The tables given are 't'",),
        ("SELECT CAST(name AS INT) FROM t WHERE id = 1",): ("Ann",),
    }.items():
        outcome = query(*arguments, "--engine", engine)
        outcome.assert_refused(*words)
        assert len(outcome.err.splitlines()) == 1
        assert "perron_" not in outcome.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "--file"),
        (("/* nothing */",), "empty"),
        (("SELECT 1 /* open",), "never ends"),
        (("SELECT $n",), "--param n="),
        (("SELECT 1", "--table", "people.csv"), "NAME=PATH"),
        (("SELECT 1", "--table", "a b=people.csv"), "cannot name"),
        (("SELECT 1", "--lines", "T=people.csv"), "Two tables"),
        (("SELECT 1", "--table", "u=none.csv"), "does not exist"),
        (("SELECT 1", "-o", "people.csv"), "overwrite"),
        (("CREATE TABLE u(n INT)", "-o", "u.csv"), "SELECT"),
        (("--file=none.sql",), "Cannot read"),
        (("report.sql",), "--file report.sql"),
        (("CREATE OR REPLACE TABLE T AS FROM t LIMIT 1; FROM t",), "would hide"),
        (("SELECT 1;\rSELECT 2;\rSELECT nmae",), "line 3"),
        (("FROM t WHERE name = 7",), "line 1"),
    ],
)
def test_refusals(arguments, words, query):
    outcome = query(*arguments)
    assert (outcome.status, outcome.out) == (2, "")
    assert words in outcome.err


def test_explain_does_not_run_the_query(query, engine):
    failing = "SELECT CAST(CONCAT('x', n) AS INT) AS m FROM RANGE(3) AS r(n) ORDER BY m"
    plan = query(failing, "--explain", "--engine", engine)
    assert plan.status == 0, plan.err
    assert ("sort" if engine == "spark" else "order") in plan.out.lower()


def test_duckdbs_own_statements(query, tmp_path):
    script = "COPY t TO 'c.csv'; ATTACH 'o.db'; USE o; CREATE TABLE k AS FROM t; DESCRIBE k"
    types = [row["column_type"] for row in query(script, "--format=json").json()]
    assert types == ["BIGINT", "VARCHAR", "BIGINT"]
    assert (tmp_path / "c.csv").read_text() == PEOPLE


@pytest.mark.parametrize(
    "source", ["'own.csv'", "own.csv", "read_csv(['o*.csv'])", "read_csv($path)"]
)
def test_a_file_that_the_query_reads_itself_is_not_replaced(source, cli, write):
    kept = write("own.csv", PEOPLE)
    options = ("--param", "path=own.csv") * ("$" in source)
    for flag in ("-o", "--record"):
        outcome = cli("sql", f"SELECT id FROM {source}", *options, flag, "own.csv")
        outcome.assert_refused("overwrite")
    assert kept.read_text() == PEOPLE


def test_rows_outlive_a_transaction():
    script = "CREATE TABLE u(n INT); BEGIN; INSERT INTO u VALUES (1); FROM u; ROLLBACK; FROM u"
    result = sql(script)
    assert (result.earlier[0].to_arrow().to_pylist(), len(result)) == ([{"n": 1}], 0)


def test_types_that_only_duckdb_has_come_as_text():
    values = {"DATE": "infinity", "BIT": "101", "BIGNUM": "9" * 45, "INTERVAL": "2 days"}
    found = sql("SELECT " + ", ".join(f"'{text}'::{kind}" for kind, text in values.items()))
    assert list(found.to_arrow().to_pylist()[0].values()) == list(values.values())


def test_returning_gives_rows_and_changes_the_table_once():
    result = sql("""
        CREATE TABLE u(n INT); INSERT INTO u VALUES (1); INSERT INTO u VALUES (2), (3) RETURNING n;
        UPDATE u SET n = n * 10 WHERE n = 3 RETURNING n; DELETE FROM u WHERE n = 9 RETURNING n;
        MERGE INTO u USING (SELECT 4 AS n) USING (n) WHEN NOT MATCHED THEN INSERT RETURNING n;
        DELETE FROM u WHERE n = 1 /* RETURNING n */; FROM u ORDER BY n
    """)
    found = [each.to_arrow()["n"].to_pylist() for each in (*result.earlier, result)]
    assert found == [[2, 3], [30], [], [4], [2, 4, 30]]


def test_the_native_engine_runs_duckdbs_sql(query):
    assert query("FROM t SELECT MAX(age) AS n", "--engine=native", "--format=json").json() == [
        {"n": 45}
    ]


def test_lines_come_as_written(write):
    path = write("log.txt", '# a\r\n\r\n "b, \n')
    rows = sql("FROM log", lines={"log": path}).to_arrow().to_pylist()
    assert rows == [{"file": str(path), "line": line} for line in ("# a", "", ' "b, ')]


def test_graphs_and_results_are_tables():
    graph = perron.Graph({"src": ["a", "b"], "dst": ["c", "c"]})
    result = sql(
        "SELECT COUNT(*) AS n FROM g_vertices; "
        "SELECT src, in_degree FROM g_edges JOIN d ON dst = id ORDER BY src DESC",
        {"g": graph, "d": perron.degrees(graph)},
    )
    assert result.to_arrow().to_pydict() == {"src": ["b", "a"], "in_degree": [2, 2]}
    assert [each.to_arrow().to_pylist() for each in result.earlier] == [[{"n": 3}]]


@pytest.mark.spark
def test_the_callers_session_is_left_as_it_was(spark):
    spark.range(7).createOrReplaceTempView("mine")
    before = spark.conf.get("spark.sql.adaptive.enabled")
    tables = {"mine": spark.range(2), "lent": spark.range(3)}
    assert sql("SELECT * FROM mine, lent", tables).to_spark().count() == 6
    assert (spark.table("mine").count(), spark.catalog.tableExists("lent")) == (7, False)
    assert spark.conf.get("spark.sql.adaptive.enabled") == before
    spark.catalog.dropTempView("mine")


def test_generated_transactions(tmp_path):
    paths = [tmp_path / name for name in ("a.csv", "b.csv", "c.csv")]
    for path, seed in zip(paths, (1, 1, 2), strict=True):
        generate_transactions(path, rows=70_000, customers=9, seed=seed)
    assert paths[0].read_bytes() == paths[1].read_bytes() != paths[2].read_bytes()
    spans = (
        f"MIN({x}), MAX({x})" for x in ("customer", "ROUND(total)", "items", "LEN(description)")
    )
    found = sql(f"SELECT COUNT(DISTINCT id), {', '.join(spans)} FROM t", {"t": paths[0]})
    assert list(found.to_arrow().to_pylist()[0].values()) == [70_000, 1, 9, 10, 1000, 1, 10, 20, 50]
