"""GraphX's connectedComponents, from PySpark's own jars. Python only makes the calls."""

from pyspark import StorageLevel
from pyspark.sql import DataFrame

from benchmarks.peers.reach_job import Reach
from benchmarks.peers.session import read_edges, start

job = Reach()
spark = start(job)
jvm = spark._jvm
encoders = jvm.org.apache.spark.sql.Encoders
two_longs = encoders.tuple(encoders.LONG(), encoders.LONG())

pairs = getattr(read_edges(spark, job)._jdf, "as")(two_longs).rdd()
in_memory = spark.sparkContext._getJavaStorageLevel(StorageLevel(False, True, False, True))
int_tag = getattr(getattr(jvm.scala.reflect, "ClassTag$"), "MODULE$").Int()
graph = jvm.org.apache.spark.graphx.Graph.fromEdgeTuples(
    pairs, 1, jvm.scala.Option.empty(), in_memory, in_memory, int_tag
)
graph.vertices().count()
job.end_phase("load")

labels = graph.ops().connectedComponents().vertices()
job.end_phase("weak")

rows = DataFrame(spark._jsparkSession.createDataset(labels, two_longs).toDF(), spark)
job.components("weak", [row["count"] for row in rows.groupBy("_2").count().collect()])
job.save()
