"""What the Spark peers share: one set-up, one reader, and iteration times from Spark's own jobs."""

from itertools import pairwise

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql

from benchmarks.peers import SPARK_CORES, SPARK_MEMORY, TOP, Job


def start(job: Job) -> SparkSession:
    """A session on loopback, with one partition a core. The job's extra arguments are jars."""
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.memory": SPARK_MEMORY,
        "spark.jars": ",".join(job.extras),
        "spark.sql.files.maxPartitionBytes": "8g",
        "spark.sql.shuffle.partitions": SPARK_CORES,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    spark = SparkSession.builder.master(f"local[{SPARK_CORES}]").config(map=settings).getOrCreate()
    job.end_phase("start")
    return spark


def read_edges(spark: SparkSession, job: Job) -> DataFrame:
    return spark.read.csv(job.path, sep="\t", schema="src long, dst long")


def vertices_of(edges: DataFrame) -> DataFrame:
    return edges.select(sql.explode(sql.array("src", "dst")).alias("id")).distinct()


def top(ranks: DataFrame) -> list[tuple[int, float]]:
    best = ranks.orderBy(sql.desc("pagerank")).take(TOP)
    return [(row["id"], row["pagerank"]) for row in best]


def time_graphx_iterations(spark: SparkSession, job: Job) -> None:
    """GraphX ends each iteration with one job, so an iteration lasts from one end to the next."""
    context = spark.sparkContext._jsc.sc()
    context.listenerBus().waitUntilEmpty()
    listed = context.statusStore().jobsList(None)
    jobs = [listed.apply(at) for at in reversed(range(listed.size()))]
    rounds = [each for each in jobs if each.name().startswith("foreachPartition at PageRank")]
    if len(rounds) != job.iterations:
        raise RuntimeError(f"Expected a job an iteration among {[each.name() for each in jobs]}")
    moments = [rounds[0].submissionTime(), *(each.completionTime() for each in rounds)]
    seconds = [moment.get().getTime() / 1000 for moment in moments]
    job.iteration_seconds = [end - begin for begin, end in pairwise(seconds)]
