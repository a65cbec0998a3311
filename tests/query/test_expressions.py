import random
import re
from contextlib import suppress
from decimal import Decimal

import pyarrow as pa
import pytest

import perron
from perron.engines.duckdb import DuckEngine
from perron.engines.sql import Scope
from perron.expressions import Name, compile_aggregate, compile_expression, constant, types
from perron.expressions.compiler import VOCABULARY
from tests.query.vocabulary import AGGREGATED, GROUP, ROW, VALUES
from tests.support import ROOT

ONE_ROW = pa.table({name: pa.array([value.as_py()], value.type) for name, value in ROW.items()})


@pytest.fixture(scope="module")
def duck():
    return DuckEngine(1, None, None)


@pytest.fixture(
    params=["duckdb", *(pytest.param(ansi, marks=pytest.mark.spark) for ansi in ("true", "false"))]
)
def db(request, duck):
    engine = duck
    if request.param != "duckdb":
        from perron.engines.spark.engine import SparkEngine

        zone = "America/New_York" if request.param == "true" else "UTC"
        conf = {"spark.sql.ansi.enabled": request.param, "spark.sql.session.timeZone": zone}
        engine = SparkEngine(request.getfixturevalue("spark"), conf, 2)
    with Scope(engine) as scope:
        yield scope


def names_of(engine, rows):
    return {field.name: Name(engine.dialect.quote(field.name), field.type) for field in rows.schema}


def stored(db, rows):
    return db.store(f"SELECT * FROM {db.load(rows)}")


def differences(db, expected, compiled, rows):
    """By repr, which tells 1 from 1.0 and finds NaN equal to itself."""
    items = ", ".join(f"{found.sql} AS c{at}" for at, found in enumerate(compiled))
    answer = db.engine.fetch(f"SELECT {items} FROM {rows}")
    return {
        text: (column[0].as_py(), column.type)
        for (text, value), found, column in zip(expected.items(), compiled, answer, strict=True)
        if repr(column[0].as_py()) != repr(value)
        or (types.plain(column.type) != found.type and "null" not in str(found.type))
    }


def test_each_item_has_its_stated_value_and_type(db):
    names = names_of(db.engine, ONE_ROW)
    compiled = [compile_expression(db.engine, text, names, what="x") for text in VALUES]
    assert differences(db, VALUES, compiled, stored(db, ONE_ROW)) == {}


def test_each_aggregate_has_its_stated_value_and_type(db):
    names, table = names_of(db.engine, GROUP), stored(db, GROUP)
    compiled = [
        compile_aggregate(db.engine, text, names, what="x", alias=f"a{at}")
        for at, text in enumerate(AGGREGATED)
    ]
    calls = ", ".join(f"{sql} AS {name}" for found in compiled for name, sql in found.calls.items())
    for at, test in enumerate(["TRUE", "s = ''"]):
        expected = {text: values[at] for text, values in AGGREGATED.items()}
        rows = f"(SELECT {calls} FROM {table} WHERE {test})"
        assert differences(db, expected, compiled, rows) == {}


def test_python_values_stay_what_they_are(db):
    values = ["'; DROP TABLE x --\\ ${a}", -(2**63), 1e-300, [1.5, None], {'a`"': [True]}]
    values += [b"\x00'\xff", Decimal(-(10**38) + 1), Decimal("0.001")]
    values += [ROW[name].as_py() for name in ("day", "moment", "price")]
    compiled = [constant(db.engine, value, what="x") for value in values]
    assert differences(db, dict(enumerate(values)), compiled, "(SELECT 1)") == {}


def test_a_parameter_is_a_constant(duck):
    given = {"since": "2024-02-01", "digits": 1, "like": "h%"}
    names = names_of(duck, ONE_ROW)
    names["param"] = {key: constant(duck, value, what=key) for key, value in given.items()}
    text = "day > param.since AND round(x / 3, param.digits) = 0.8 AND s LIKE param.like"
    sql = compile_expression(duck, text, names, what="x").sql
    assert duck.fetch(f"SELECT {sql} FROM {duck.load(ONE_ROW)}")[0].to_pylist() == [True]
    with pytest.raises(perron.InputError, match="10,001 elements"):
        constant(duck, [0] * 10_001, what="x")


@pytest.mark.parametrize(
    "text",
    [
        *("m = m", "struct(m) < struct(m)", "m IN (m)", "least(m, m)", "sort_array(array(m))"),
        *("array_contains(array(m), m)", "array_union(array(m), NULL)", "array_max(array(m))"),
    ],
)
def test_maps_are_not_compared_as_spark_cannot(duck, text):
    names = {"m": Name("m", pa.map_(pa.string(), pa.int64()))}
    with pytest.raises(perron.InputError, match="Maps cannot be compared"):
        compile_expression(duck, text, names, what="x")


def test_every_function_is_tested_and_documented():
    tested = set(re.findall(r"(\w+)\(", " ".join([*VALUES, *AGGREGATED])))
    documented = set(re.findall(r"`(\w+)[(`]", (ROOT / "docs" / "expressions.md").read_text()))
    assert set(VOCABULARY) - tested == set(VOCABULARY) - documented == set()


@pytest.mark.parametrize("word", ["from", "select", "in", "not", "case", "like", "interval"])
def test_a_keyword_can_be_a_prefix(duck, word):
    names = {word: {word: Name("2", pa.int64())}}
    text = f"CASE WHEN {word}.{word} IS DISTINCT FROM.5 THEN {word}.{word} ELSE.5 END"
    sql = compile_expression(duck, text, names, what="x").sql
    assert duck.fetch(f"SELECT {sql}")[0].to_pylist() == [2.0]


def test_a_prefix_resolves_to_plain_columns_and_is_a_struct_alone(duck):
    names = {"a": {"id": Name("t.x", pa.int64()), "Name": Name("t.y", pa.string())}}
    field = compile_expression(duck, "A.name", names, what="x")
    assert (field.sql, field.reads) == ("t.y", {"t.y"})
    whole = compile_expression(duck, "a", names, what="x")
    row = duck.fetch(f"SELECT {whole.sql} AS a FROM (SELECT 1 AS x, 'n' AS y) t").to_pylist()
    assert row == [{"a": {"id": 1, "Name": "n"}}]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("ii > 1", ["no 'ii'", "'i', 'zero'"]),
        ("s = ZRH", ["no 'ZRH'", "put it in quotes"]),
        ("p.c", ["no field 'c'", "'a', 'b'"]),
        ("hash(i)", ["'hash'", "vocabulary"]),
        ("array_contain(a, 1)", ["'array_contains'"]),
        ("s RLIKE 'a'", ["RLIKE", "vocabulary"]),
        ("i & 1", ["i & 1", "vocabulary"]),
        ("sum(i) OVER ()", ["vocabulary"]),
        ("sum(i) > 1", ["sum()", "aggregate"]),
        ("i IN (SELECT 1)", ["subquery"]),
        ("i IN (VALUES (1))", ["vocabulary"]),
        ("read_text('notes.txt')", ["'read_text'"]),
        ("yes; yes", ["statement"]),
        ("cast(x AS string)", ["DOUBLE to STRING"]),
        ("cast(x AS decimal(3, 1))", ["DECIMAL"]),
        ("split(s, '.')", ["regular expression"]),
        ("s LIKE s", ["constant"]),
        ("p = 1", ["such as .a"]),
        ("i IN (a)", ["array_contains"]),
        ("s = 1", ["STRING and BIGINT", "quotes"]),
        ("length(i)", ["length()", "STRING", "BIGINT"]),
        ("size(a, 1)", ["size()", "2 arguments"]),
        ("filter(a, 1)", ["lambda"]),
        ("struct(i, I)", ["distinct"]),
        ("day = 'May'", ["'May'"]),
        ("day + INTERVAL 1 MONTH", ["fixed length", "30 DAYS"]),
        ("array(moment - day)", ["interval cannot be the result"]),
        ("i - i < INTERVAL 1 DAY", ["timestamp_seconds"]),
        ("day + 1", ["DATE and BIGINT"]),
        ("s || i + 1", ["found STRING"]),
        ("s = 'o''k'", ["side by side"]),
        ("i", ["Expected BOOLEAN", "BIGINT"]),
        ("i >", ["column 3"]),
        ("s = 'a", ["left open"]),
        (" ", ["empty"]),
        ("(" * 3000 + "yes" + ")" * 3000, ["deeply nested"]),
        ("pmod(" * 30 + "i" + ", 2)" * 30, ["deeply nested"]),
        (True, ["SQL text", "bool"]),
    ],
    ids=lambda given: str(given)[:25],
)
def test_refusals_name_the_cause(duck, text, words):
    with pytest.raises(perron.InputError, match=r"^where") as refusal:
        compile_expression(duck, text, names_of(duck, ONE_ROW), what="--where", expect=pa.bool_())
    assert [word for word in words if word not in str(refusal.value)] == []


def test_a_garbled_expression_is_refused_or_runs(duck):
    rng, names, table = random.Random(5), names_of(duck, ONE_ROW), duck.load(ONE_ROW)
    texts = [re.findall(r"\w+|'[^']*'|->|\S", text) for text in VALUES]
    spare, ran = [*ROW, "NULL", "array()", *rng.choice(texts), *"(),.[]-*"], 0
    for _ in range(1500):
        words = list(rng.choice(texts))
        words[rng.randrange(len(words))] = rng.choice(rng.choice([spare, rng.choice(texts)]))
        with suppress(perron.InputError):
            sql = compile_expression(duck, " ".join(words), names, what="x").sql
            ran += len(duck.fetch(f"SELECT {sql} FROM {table}"))
    assert ran > 100
