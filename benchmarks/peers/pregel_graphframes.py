"""PageRank in GraphFrames' Pregel, as its guide writes it, with the settings that speed it up."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as sql

from benchmarks.peers import DAMPING, Job
from benchmarks.peers.session import read_edges, start, top, vertices_of

job = Job()
spark = start(job)
graphframes = spark._jvm.org.graphframes
edges = read_edges(spark, job).cache()
degrees = edges.groupBy(sql.col("src").alias("id")).agg(sql.count("*").alias("out_degree"))
vertices = vertices_of(edges).join(degrees, "id", "left").cache()
received = sql.coalesce(sql.col(graphframes.lib.Pregel.MSG_COL_NAME()), sql.lit(0.0))
ranked = (
    graphframes.GraphFrame.apply(vertices._jdf, edges._jdf)
    .pregel()
    .setMaxIter(job.iterations)
    .withVertexColumn("pagerank", sql.lit(1.0)._jc, (1 - DAMPING + DAMPING * received)._jc)
    .sendMsgToDst((sql.col("src.pagerank") / sql.col("src.out_degree"))._jc)
    .aggMsgs(sql.sum(graphframes.lib.Pregel.MSG_COL_NAME())._jc)
)
ranked.setUseLocalCheckpoints(True)
best = top(DataFrame(ranked.run(), spark))
job.end_phase("load and iterate")
job.finish(best)
