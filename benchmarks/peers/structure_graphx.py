"""GraphX's triangleCount, from PySpark's own jars. Python only makes the calls."""

from pyspark import StorageLevel
from pyspark.sql import DataFrame

from benchmarks.peers.session import read_edges, start
from benchmarks.peers.structure_job import Structure

job = Structure()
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
counts = graph.ops().triangleCount().vertices()
rows = spark._jsparkSession.createDataset(counts, encoders.tuple(encoders.LONG(), encoders.INT()))
(corners,) = DataFrame(rows.toDF(), spark).selectExpr("SUM(_2)").first()
job.end_phase("load and iterate")
job.save(triangles=corners // 3)
