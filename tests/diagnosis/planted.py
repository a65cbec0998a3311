"""Small real Spark applications, each with one planted fault or its cure.

Run as a script, because each needs a session with its own settings. It leaves event logs in
FOLDER/<name>/, then keeps a last application alive, printing its UI's address, until stdin closes.
"""

import sys
from contextlib import suppress
from pathlib import Path

from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

SECRET = "hunter2-do-not-print"


def start(folder, name, **settings):
    (folder / name).mkdir()
    builder = SparkSession.builder.master("local[2]").appName(name)
    # Each is spelled out, because the first session's settings stay on as the JVM's defaults.
    defaults = {
        "driver.host": "127.0.0.1",
        "driver.bindAddress": "127.0.0.1",
        "driver.memory": "2g",
        "ui.enabled": "false",
        "ui.showConsoleProgress": "false",
        "log.level": "OFF",
        "eventLog.enabled": "true",
        "eventLog.compress": "true",
        "eventLog.compression.codec": "zstd",
        "eventLog.rolling.enabled": "true",
        "eventLog.dir": (folder / name).as_uri(),
        "shuffle.spill.numElementsForceSpillThreshold": 2**31 - 1,
        "sql.shuffle.partitions": 4,
        "sql.adaptive.enabled": "false",
        "sql.autoBroadcastJoinThreshold": -1,
        "hadoop.fs.s3a.secret.key": SECRET,
    }
    for key, value in (defaults | settings).items():
        builder = builder.config(f"spark.{key}", value)
    return builder.getOrCreate()


def consume(table):
    table.write.format("noop").mode("overwrite").save()


def by_key(spark, hot):
    """Work that takes a fixed time for each row, whatever the machine's speed."""
    key = sql.when(sql.col("id") % 10 < (9 if hot else 0), 0).otherwise(sql.col("id"))
    rows = spark.range(30_000, numPartitions=2).select("id", key.alias("key"))
    pause = "reflect('java.util.concurrent.locks.LockSupport', 'parkNanos', 120000L)"
    consume(rows.repartition(8, "key").selectExpr("id", pause))


def sort(spark):
    rows = spark.range(500_000, numPartitions=2)
    consume(rows.select(sql.sha2(sql.col("id").cast("string"), 512).alias("text")).sort("text"))


def divide(spark, offset):
    with suppress(Exception):
        consume(spark.range(10, numPartitions=2).selectExpr(f"1 div (id + {offset})"))


def pagerank(spark, mended):
    edges = spark.range(150_000, numPartitions=2).selectExpr(
        "pmod(xxhash64(id), 1000) AS src", "pmod(xxhash64(id, 1), 1000) AS dst", "rand(1) AS share"
    )
    if mended:
        edges = edges.repartition("src").persist()
    ranks = spark.range(1000).selectExpr("id", "1D AS rank")
    for _ in range(6):
        sent = edges.join(ranks, edges.src == ranks.id).groupBy(sql.col("dst").alias("id"))
        ranks = sent.agg((0.15 + 0.85 * sql.sum(sql.expr("rank * share / 75"))).alias("rank"))
        ranks = ranks.localCheckpoint() if mended else ranks.cache()
        ranks.agg(sql.sum("rank")).collect()


def main(folder):
    single = {"eventLog.rolling.enabled": "false"}
    plain = single | {"eventLog.compress": "false"}
    applications = {
        "failure": (divide, [0], plain),
        "failure-mended": (divide, [1], plain),
        "skew": (by_key, [True], single | {"eventLog.compression.codec": "lz4"}),
        "skew-mended": (by_key, [False], single | {"eventLog.compression.codec": "snappy"}),
        "spill": (sort, [], {"shuffle.spill.numElementsForceSpillThreshold": 50_000}),
        "spill-mended": (sort, [], {}),
        "loop": (pagerank, [False], {}),
        "loop-mended": (pagerank, [True], {}),
    }
    for name, (job, arguments, settings) in applications.items():
        spark = start(folder, name, **settings)
        job(spark, *arguments)
        spark.stop()

    spark = start(folder, "live", **plain, **{"ui.enabled": "true", "ui.port": 0})
    divide(spark, 0)
    spark.range(600, numPartitions=2).write.option("maxRecordsPerFile", 50).csv(f"{folder}/csv")
    small = spark.read.csv(f"{folder}/csv", "id LONG")
    consume(spark.range(1000, numPartitions=7).join(sql.broadcast(small), "id").repartition(3))
    spark.sparkContext._jsc.sc().listenerBus().waitUntilEmpty()
    print(spark.sparkContext.uiWebUrl, flush=True)
    sys.stdin.read()
    spark.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
