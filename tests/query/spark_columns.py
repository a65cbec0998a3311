"""Checks of Spark Columns, for any kind of session. As a script, it takes a Connect URL."""

import sys
from datetime import date

import pyarrow as pa
from pyspark.sql import SparkSession
from pyspark.sql import functions as f

import perron
from perron.engines.spark.engine import SparkEngine
from perron.expressions import Name, compile_expression

NAMES = {
    "a": {"id": Name("t.i", pa.int32()), "my name": Name("t.s", pa.string())},
    "xs": Name("t.xs", pa.list_(pa.int32())),
    "p": Name("t.p", pa.struct({"k": pa.int32()})),
}
ROW = "(SELECT 7 AS i, 'ab' AS s, ARRAY(3, 1) AS xs, NAMED_STRUCT('k', 2) AS p) t"


def check_expressions(spark):
    number, text = f.col("a.id"), f.col("a")["my name"]
    cases = [
        ((number + 1) * -f.col("p.k") / 4 % 3, -1.0),
        ((number != 3) & ~number.isin(1, 2) | number.isNull(), True),
        (f.when(number > 9, 0).when(text.startswith("a"), 1.5).otherwise(None), 1.5),
        (f.concat(f.col("a.`my name`"), f.lit("'${x}\\"), number.cast("string")), "ab'${x}\\7"),
        (f.struct(number, text.alias("t"), f.lit(1)), {"id": 7, "t": "ab", "col3": 1}),
        (f.col("a"), {"id": 7, "my name": "ab"}),
        (f.col("xs")[1] + f.col("p").getField("k"), 3),
        (f.transform("xs", lambda x, at: x + at + number), [10, 9]),
        (f.exists("xs", lambda x: x > 2), True),
        (f.array().cast("array<double>"), []),
        (f.expr("struct(a.id, filter(xs, x -> x < p.k) AS low)"), {"id": 7, "low": [1]}),
        (f.regexp_replace(text, "[ab]", "x"), "xx"),
        (f.date_add(f.lit(date(2024, 2, 28)), 1), date(2024, 2, 29)),
        (f.udf(lambda n: n * 3, "long")(number) + 1, 22),
    ]
    engine = SparkEngine(spark, {}, 2)
    compiled = [compile_expression(engine, column, NAMES, what="x") for column, _ in cases]
    items = ", ".join(f"{found.sql} AS c{at}" for at, found in enumerate(compiled))
    row = engine.fetch(f"SELECT {items} FROM {ROW}").to_pylist()[0]
    assert list(row.values()) == [value for _, value in cases], row
    assert (compiled[0].type, compiled[0].reads) == (pa.float64(), {"t.i", "t.p"})

    for column, words in (
        (f.col("a.idd"), "Choose from 'a.id'"),
        (f.size(number), "a.id"),
        (f.sum(number), "WHERE"),
    ):
        try:
            compile_expression(engine, column, NAMES, what="x")
        except perron.InputError as error:
            assert words in str(error), error
        else:
            raise AssertionError(f"{column} was accepted")


def check_pregel(spark):
    """As GraphFrames runs it: everyone is active, and the rounds are counted."""
    graph = perron.Graph(spark.createDataFrame([(1, 2), (3, 2)], "src long, dst long"))
    both = f.struct(f.sum("m").alias("sum"), f.countDistinct("msg.m").alias("kinds"))
    result = perron.pregel(
        graph,
        initial={"n": f.lit(1)},
        messages={"m": perron.Message(to_dst=[f.col("src.n"), f.col("edge.src")], aggregate=both)},
        update={"n": f.coalesce(f.col("msg.m.sum") * f.col("msg.m.kinds"), f.col("superstep") + 4)},
        supersteps=2,
    )
    assert result.to_arrow()["n"].to_pylist() == [6, 42, 6]


if __name__ == "__main__":
    session = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
    check_expressions(session)
    check_pregel(session)
