"""GraphX from PySpark's own jars. Python only makes the calls."""

from typing import Any

from pyspark import StorageLevel
from pyspark.sql import DataFrame, SparkSession

from benchmarks.peers import Job
from benchmarks.peers.session import read_edges


def read_graph(spark: SparkSession, job: Job) -> Any:
    jvm = spark._jvm
    pairs = getattr(read_edges(spark, job)._jdf, "as")(_pairs(spark, "LONG")).rdd()
    in_memory = spark.sparkContext._getJavaStorageLevel(StorageLevel(False, True, False, True))
    int_tag = getattr(getattr(jvm.scala.reflect, "ClassTag$"), "MODULE$").Int()
    return jvm.org.apache.spark.graphx.Graph.fromEdgeTuples(
        pairs, 1, jvm.scala.Option.empty(), in_memory, in_memory, int_tag
    )


def vertex_frame(spark: SparkSession, graph: Any, name: str, kind: str) -> DataFrame:
    """The columns `id` and `name`, whose `kind` is one of Spark's Encoders, such as LONG."""
    rows = spark._jsparkSession.createDataset(graph.vertices(), _pairs(spark, kind))
    return DataFrame(rows.toDF(), spark).toDF("id", name)


def _pairs(spark: SparkSession, kind: str) -> Any:
    encoders = spark._jvm.org.apache.spark.sql.Encoders
    return encoders.tuple(encoders.LONG(), getattr(encoders, kind)())
