"""Text used as times and numbers, held to what `perron.sql` makes of the same column."""

import random
from datetime import UTC, datetime, timedelta

import pyarrow as pa
import pytest

import perron
from perron.engines.sql import Scope
from perron.expressions import Name, cells_of, compile_expression
from tests.query.test_expressions import db, duck  # noqa: F401

SPELLINGS = [
    *("%Y-%m-%d", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y-%m-%d %H:%M", "%Y/%m/%d %H:%M:%S,%f123"),
    *("%d.%m.%Y, %H:%M:%S GMT-0330", "%d/%m/%Y %I:%M %p", "%a, %d %b %Y %H:%M:%S +05:45"),
    *("%B %dth, %Y %I:%M:%S%p UTC", "%d-%b-%Y"),
]
NUMBERS = [
    ["1,234.5", "1,500", "-12", "NaN", "0.125", "2,000,000", "1e3"],
    ["1.234,5", "1.500", "1,500", "2,5", "1.5", "n/a"],
    ["2,5", "1,500", "1\xa0234,5", " 7 "],
    ["9007199254740993", "-1"],
]


def times(spellings):
    rng = random.Random(1)
    moments = [datetime(1960, 1, 1) + timedelta(days=rng.uniform(0, 30_000)) for _ in range(40)]
    moments += [datetime(2024, 3, 10, 2, 30), datetime(2024, 3, 3), datetime(2024, 4, 3, 12)]
    return [moment.strftime(way) for moment in moments for way in spellings] + ["NA", None]


def evaluated(db, cells, *texts):  # noqa: F811
    table = db.load(pa.table({"n": range(len(cells)), "x": pa.array(cells)}))
    names = {
        "x": Name("x", db.engine.schema(table)[1].type, cells=cells_of(db.engine, table).get("x"))
    }
    compiled = [compile_expression(db.engine, text, names, what="--where") for text in texts]
    items = ", ".join(f"{found.sql} AS c{at}" for at, found in enumerate(compiled))
    return [c.to_pylist() for c in db.engine.fetch(f"SELECT {items} FROM {table} ORDER BY n")]


def as_a_table(cells, folder):
    lines = [f"{n}\t{cell or ''}\n" for n, cell in enumerate(cells)]
    (folder / "t.tsv").write_text("".join(["n\tx\n", *lines]))
    return perron.sql("SELECT x FROM t ORDER BY n", tables={"t": folder / "t.tsv"}).to_arrow()["x"]


@pytest.fixture
def quick(duck):  # noqa: F811
    with Scope(duck) as scope:
        yield scope


def test_columns_are_read_as_tables_are(db, tmp_path):  # noqa: F811
    for cells in (times(SPELLINGS), times(["%m-%d-%Y %H:%M"])):
        expected = as_a_table(cells, tmp_path)
        assert pa.types.is_timestamp(expected.type)
        assert evaluated(db, cells, "x + INTERVAL 0 DAYS") == [expected.to_pylist()]
    for cells in NUMBERS:
        assert evaluated(db, cells, "x * 1") == [as_a_table(cells, tmp_path).to_pylist()]


def test_stored_times_and_intervals_mix_with_those_of_expressions(db):  # noqa: F811
    moment = datetime(2024, 3, 10, 2, 30, tzinfo=UTC)
    texts = "hour(x)", "x = timestamp '2024-03-10 02:30'", "x + INTERVAL 1 DAY", "x::date < x"
    assert evaluated(db, [moment], *texts) == [[2], [True], [moment + timedelta(1)], [True]]
    assert evaluated(db, [timedelta(days=2, seconds=1)], "x / INTERVAL 1 SECOND") == [[172801]]


@pytest.mark.parametrize(
    ("cells", "text", "words"),
    [
        (["03/04/2024"], "year(x)", "'03/04/2024', which could have the day or the month"),
        (["13/04/2024", "04/13/2024"], "x - x", "'04/13/2024' with the month first"),
        (["2024-01-01", "2024-02-30"], "year(x)", "'2024-02-30' is not a time"),
        (["2024-01-01", "soon"], "x - x", "'soon' is not a time"),
        (["2024-01-01"], "x - x < 3600", "BIGINT and INTERVAL"),
        (["1,500", "2"], "x > 1", "'1,500', which could be a decimal"),
        (["1,234.5", "2,5"], "x > 1", "'2,5', which could be a decimal"),
        (["007", "7"], "x = 7", "'007' is not a number"),
        (["10.100.100.100"], "x > 7", "'10.100.100.100' is not a number"),
        (["$9", "7"], "abs(x)", r"'\$9' is not a number"),
    ],
)
def test_what_is_unclear_is_refused_with_a_cell(quick, cells, text, words):
    with pytest.raises(perron.InputError, match=words):
        evaluated(quick, cells, text)


@pytest.mark.parametrize(
    ("cells", "text", "expected"),
    [
        (["31/12/2023", "02/01/2024"], "x < '2024-01-01'", [True, False]),
        (["31/12/2023", "02/01/2024"], "x < '01/02/2024'", [True, True]),
        (["2024-01-01T09:00"], "x < '2024-01-01 10:00'", [True]),
        (["1,234.5", "900"], "x BETWEEN '1000' AND '2000'", [True, False]),
        (["1,234.5", "900"], "x - x", [0, 0]),
        (["1,234.5", "1,500", "many"], "cast(x AS double)", [1234.5, 1500, None]),
        (["31/12/2023", "1/2/2024", "?"], "month(cast(x AS date))", [12, 2, None]),
        (["NA"], "x - x < INTERVAL 1 DAY OR x - x > 1 OR year(x) = 1 OR x > 1", [None]),
        (["2024-01-01T00:30+01:00"], "x < '2024-01-01T00:00Z'", [True]),
        (["2024/1/9", "2024/01/11"], "x < '2024/01/10'", [True, False]),
        # Text whose own order is true keeps its clock and its nanoseconds.
        (["2024-01-01T00:30+01:00", "2024-07-01T00:30+02:00"], "x < '2024-01-01'", [False, False]),
        (["2024-01-01T00:00:00.000000001Z"], "x < '2024-01-01T00:00:00.000000002Z'", [True]),
        # Other text is compared as text.
        (["10", "9"], "x < '9'", [True, False]),
        (["1,10", "1,2"], "x <= '1,1'", [False, False]),
        (["2024-01-01 00:00", "NA"], "x > '2024-01-01'", [True, True]),
        (["31/12/2023", "soon"], "x < '2024-01-01'", [False, False]),
        (["31/12/2023"], "x = '2023-12-31'", [False]),
    ],
)
def test_text_is_converted_only_where_it_would_mislead(quick, cells, text, expected):
    assert evaluated(quick, cells, text) == [expected]


def test_what_ran_on_unclear_text_still_runs_with_a_warning(quick):
    with pytest.warns(perron.PerronWarning, match="compared as text"):
        assert evaluated(quick, ["03/04/2024"], "x < '04/01/2020'") == [[True]]
    with pytest.warns(perron.PerronWarning, match="'1,500'"):
        assert evaluated(quick, ["1,500", "2"], "cast(x AS int)") == [[None, 2]]


def test_a_motif_and_a_filter_on_a_bank_export(engine, tmp_path):
    (tmp_path / "t.csv").write_text(
        'src,dst,at,amount\na,b,31/01/2024 23:00,"1,234.5"\nb,c,01/02/2024 08:00,"1,200"\n'
        "b,d,02/02/2024 08:00,900\n"
    )
    graph = perron.read(tmp_path / "t.csv", engine=engine)
    where = "e1.at < e2.at AND e2.at - e1.at < INTERVAL 1 DAY AND e2.amount > 0.9 * e1.amount"
    found = perron.find(graph, "()-[e1]->(); ()-[e2]->(z)", where=where).to_arrow().to_pylist()
    assert [(row["z"]["id"], row["e2"]["at"]) for row in found] == [("c", "01/02/2024 08:00")]
    assert graph.subgraph(edges="amount > 1000 AND month(at) = 2").edge_count == 1


def test_a_filter_does_not_change_what_a_cell_means(engine, write):
    rows = "src;dst;at;amount\na;b;03/04/2024;1.500\nb;a;02/05/2024;2\nc;d;31/01/2024;1.234,5\n"
    file = write("t.csv", rows)
    parts = [perron.read(file, engine=engine, edge_where="src.id < 'c'")]
    if engine != "spark":
        whole = perron.read(file, engine=engine)
        parts += [whole.ego("a").reverse().reverse(), whole.largest_component()]
    for part in parts:
        assert part.subgraph(edges="amount = 1500 AND month(at) = 4").edge_count == 1
    assert parts[-1].with_weight("amount").edge_weight("a", "b") == 1500
    if engine != "spark":
        assert perron.cycles(parts[0], max_length=2, rising="at").to_arrow().num_rows == 2
        assert perron.find(parts[0], "(x)-[e]->()", where="e.amount > 9").to_arrow().num_rows == 1
