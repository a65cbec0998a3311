"""GraphX's staticPageRank, from PySpark's own jars. Python only makes the calls."""

from pyspark import StorageLevel
from pyspark.sql import DataFrame

from benchmarks.peers import DAMPING, Job
from benchmarks.peers.session import read_edges, start, time_graphx_iterations, top

job = Job()
spark = start(job)
jvm = spark._jvm
encoders = jvm.org.apache.spark.sql.Encoders

edges = read_edges(spark, job)._jdf
pairs = getattr(edges, "as")(encoders.tuple(encoders.LONG(), encoders.LONG())).rdd()
in_memory = spark.sparkContext._getJavaStorageLevel(StorageLevel(False, True, False, True))
int_tag = getattr(getattr(jvm.scala.reflect, "ClassTag$"), "MODULE$").Int()
graph = jvm.org.apache.spark.graphx.Graph.fromEdgeTuples(
    pairs, 1, jvm.scala.Option.empty(), in_memory, in_memory, int_tag
)
ranked = graph.ops().staticPageRank(job.iterations, 1 - DAMPING).vertices()
job.end_phase("load and iterate")

rows = spark._jsparkSession.createDataset(
    ranked, encoders.tuple(encoders.LONG(), encoders.DOUBLE())
)
best = top(DataFrame(rows.toDF(), spark).toDF("id", "pagerank"))
time_graphx_iterations(spark, job)
job.finish(best)
