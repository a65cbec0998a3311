"""The notebook's way: join position rows to themselves by cell and window, then loop over joins.

The schema is given, there is a partition a core, and each round's lineage is cut.
"""

from pyspark.sql import functions as sql

from benchmarks.peers import DAMPING, Job
from benchmarks.peers.session import start, top

SCHEMA = (
    "time long, icao24 string, lat double, lon double, velocity double, heading double, "
    "vertrate double, callsign string, onground boolean, alert boolean, spi boolean, "
    "squawk string, baroaltitude double, geoaltitude double, lastposupdate double, "
    "lastcontact double"
)

job = Job()
spark = start(job)
rows = (
    spark.read.csv(job.path, schema=SCHEMA, header=True)
    .where("NOT onground")
    .selectExpr(
        "icao24 AS id", "FLOOR(lat / 2) AS y", "FLOOR(lon / 2) AS x", "time DIV 300 AS slot"
    )
    .dropna()
    .cache()
)
vertices = rows.select("id").distinct().localCheckpoint()
count = vertices.count()
job.end_phase("load")

pairs = (
    rows.withColumnRenamed("id", "src")
    .join(rows.withColumnRenamed("id", "dst"), ["y", "x", "slot"])
    .where("src < dst")
    .select("src", "dst")
    .distinct()
    .localCheckpoint()
)
job.end_phase("pair")

arcs = pairs.union(pairs.select("dst", "src"))
degrees = arcs.groupBy(sql.col("src").alias("id")).agg(sql.count("*").alias("degree"))
vertices = vertices.join(degrees, "id", "left").localCheckpoint()
sinks = vertices.where("degree IS NULL").count()
ranks = vertices.withColumn("pagerank", sql.lit(1 / count))
sink_rank = 1 / count  # an isolated vertex has only its share of the jump
for _ in range(job.iterations):
    shares = ranks.selectExpr("id AS src", "pagerank / degree AS share")
    incoming = (
        arcs.join(sql.broadcast(shares), "src")
        .groupBy(sql.col("dst").alias("id"))
        .agg(sql.sum("share").alias("incoming"))
    )
    sink_rank = (1 - DAMPING + DAMPING * sinks * sink_rank) / count
    rank = sink_rank + DAMPING * sql.coalesce("incoming", sql.lit(0.0))
    ranks = vertices.join(incoming, "id", "left").select("id", "degree", rank.alias("pagerank"))
    ranks = ranks.localCheckpoint()
job.end_phase("iterate")
job.finish(top(ranks))
