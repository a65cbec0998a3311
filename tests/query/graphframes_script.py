"""A GraphFrames script, run with each import in one session: `python SCRIPT JAR...`.

Prints each case's columns and rows, by package, as JSON.
"""

import importlib
import json
import sys
import tempfile

from pyspark import StorageLevel
from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

PATTERNS = [
    "(a)<-[e]-(b); (b)-[]->()",
    "(a)-[]->(b); !(b)-[]->(a)",
    "(a)<-[e]->(b)",
    "(a)-[e]-(b)",
    "(u)-[e*2]->(v)",
    "(u)-[*1..2]-(v)",
]


def cases(package, spark):
    lib = importlib.import_module(f"{package}.lib")
    messages, pregel = lib.AggregateMessages, lib.Pregel
    people = spark.sql("""VALUES ('Al', 'a', 34), ('Bo', 'b', 36), ('Cy', 'c', 30), ('Di', 'd', 29),
        ('Ed', 'e', NULL), ('Zed', 'z', 60) AS t(name, id, age)""")
    links = spark.sql("""VALUES ('a', 'b', 'friend'), ('a', 'b', 'follow'), ('b', 'c', 'follow'),
        ('c', 'b', 'friend'), ('c', 'a', 'friend'), ('c', 'd', 'friend'), ('d', 'd', 'follow'),
        ('b', 'e', 'friend') AS t(src, dst, kind)""")
    g = importlib.import_module(package).GraphFrame(people, links)

    yield "degrees", g.degrees.join(g.inDegrees, "id").join(g.outDegrees, "id")
    yield "triplets", g.triplets
    smaller = g.filterVertices("age > 29").filterEdges(sql.col("kind") == "friend")
    yield "filters", smaller.dropIsolatedVertices().vertices
    yield "filtered edges", smaller.as_undirected().edges
    for pattern in PATTERNS:
        yield pattern, g.find(pattern)
    yield "bfs", g.bfs("name = 'Al'", "age < 31", edgeFilter="src != 'c'", maxPathLength=3)
    ranked = g.pageRank(resetProbability=0.2, maxIter=2)
    yield "pageRank", ranked.vertices
    yield "pageRank edges", ranked.edges
    yield "pageRank from a source", g.pageRank(sourceId="c", maxIter=2).vertices
    yield "parallel", g.parallelPersonalizedPageRank(sourceIds=["c", "a"], maxIter=2).vertices
    yield "connectedComponents", g.connectedComponents(algorithm="graphx")
    yield "stronglyConnectedComponents", g.stronglyConnectedComponents(maxIter=5)
    yield "labelPropagation", g.labelPropagation(maxIter=1)
    yield "shortestPaths", g.shortestPaths(landmarks=["a", "e"])
    yield "triangleCount", g.triangleCount(StorageLevel.MEMORY_ONLY)
    yield (
        "aggregateMessages",
        g.aggregateMessages(
            [sql.sum(messages.msg).alias("ages")], [messages.dst["age"]], ["src.age + 1"]
        ),
    )
    yield (
        "several messages",
        g.aggregateMessages(["max(MSG.age) AS oldest"], sendToDst=["src.age", "edge.kind"]),
    )
    nearer = sql.least(sql.col("hops"), pregel.msg())
    yield (
        "pregel",
        g.pregel.withVertexColumn("hops", sql.when(sql.col("id") == "c", 0), nearer)
        .withVertexColumn(
            "heard", sql.lit(0), sql.col("heard") + pregel.msg().isNotNull().cast("int")
        )
        .sendMsgToDst(sql.when(pregel.edge("kind") == "friend", pregel.src("hops") + 1))
        .aggMsgs(sql.min(pregel.msg()))
        .setInitialActiveVertexExpression(sql.col("id") == "c")
        .setUpdateActiveVertexExpression(sql.col("hops").isNull() & pregel.msg().isNotNull())
        .setSkipMessagesFromNonActiveVertices(True)
        .setStopIfAllNonActiveVertices(True)
        .setCheckpointInterval(1)
        .setMaxIter(9)
        .run(),
    )


def plain(value):
    if hasattr(value, "toArray"):
        value = value.toArray().tolist()
    if hasattr(value, "asDict"):
        return [[name, plain(inner)] for name, inner in value.asDict().items()]
    if isinstance(value, list):
        return list(map(plain, value))
    return round(value, 9) if isinstance(value, float) else value


def outcome(frame):
    return {"types": frame.dtypes, "rows": [dict(plain(row)) for row in frame.collect()]}


if __name__ == "__main__":
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.jars": ",".join(sys.argv[1:]),
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.codegen.wholeStage": "false",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    answers = {}
    with tempfile.TemporaryDirectory() as checkpoints:
        for package in ("perron.graphframes", "graphframes"):
            answers[package] = {name: outcome(frame) for name, frame in cases(package, session)}
            session.sparkContext.setCheckpointDir(checkpoints)  # which only GraphFrames needs
        session.stop()
    print(json.dumps(answers))
