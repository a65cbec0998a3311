"""GraphX's label propagation, the nearest that Spark has to Leiden."""

from benchmarks.peers.graphx import read_graph, vertex_frame
from benchmarks.peers.leiden_job import Communities
from benchmarks.peers.session import start

job = Communities()
spark = start(job)
jvm = spark._jvm
int_tag = getattr(getattr(jvm.scala.reflect, "ClassTag$"), "MODULE$").Int()
method = jvm.org.apache.spark.graphx.lib.LabelPropagation
labels = method.run(read_graph(spark, job), job.iterations, int_tag)
print(vertex_frame(spark, labels, "label", "LONG").select("label").distinct().count())
job.save([])
