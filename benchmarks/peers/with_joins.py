"""The notebook's loop: join edges to ranks and degrees, sum, and cache. Scaled as GraphX scales."""

import time

from pyspark.sql import functions as sql

from benchmarks.peers import DAMPING, Job
from benchmarks.peers.session import read_edges, start, top, vertices_of

job = Job()
spark = start(job)
# Left on, this repeats each cached plan twice inside the next, and planning swamps the work.
spark.conf.set("spark.sql.adaptive.enabled", "false")
edges = read_edges(spark, job).cache()
degrees = edges.groupBy("src").agg(sql.count("*").alias("degree")).cache()
vertices = vertices_of(edges).cache()
count = vertices.count()
job.end_phase("load")

ranks = vertices.withColumn("pagerank", sql.lit(1.0))
for _ in range(job.iterations):
    begin = time.perf_counter()
    incoming = (
        edges.join(ranks.withColumnRenamed("id", "src"), "src")
        .join(degrees, "src")
        .groupBy(sql.col("dst").alias("id"))
        .agg(sql.sum(sql.col("pagerank") / sql.col("degree")).alias("incoming"))
    )
    rank = 1 - DAMPING + DAMPING * sql.coalesce("incoming", sql.lit(0.0))
    ranks = vertices.join(incoming, "id", "left").select("id", rank.alias("pagerank")).cache()
    ranks.count()
    job.iteration_seconds.append(time.perf_counter() - begin)
job.end_phase("iterate")

total = ranks.agg(sql.sum("pagerank")).collect()[0][0]
job.finish((vertex, value * count / total) for vertex, value in top(ranks))
