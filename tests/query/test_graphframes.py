"""perron.graphframes beside GraphFrames 0.11 on Spark 3.5, and by itself on the newest Spark."""

import json
import subprocess

import pytest

from benchmarks.inputs import Jar
from perron import InputError
from perron.engines.spark.session import java_version
from tests.query.brute import bag
from tests.support import ROOT

pytestmark = pytest.mark.spark


@pytest.fixture(scope="module")
def answers():
    python = ROOT / ".venv-spark3" / "bin" / "python"
    if not python.exists() or java_version() >= 21:
        pytest.skip("needs Java 17, and the Spark 3.5 environment that `make test` builds")
    jars = [
        Jar(f"io.graphframes:{artifact}-spark3_2.12:0.11.0").provide(small=True)
        for artifact in ("graphframes", "graphframes-graphx")
    ]
    script = ROOT / "tests" / "query" / "graphframes_script.py"
    done = subprocess.run([python, script, *jars], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr[-3000:]
    found = json.loads(done.stdout)
    return found["perron.graphframes"], found["graphframes"]


def values(answer, name):
    return {row["id"]: row[name] for row in answer["rows"]}


def test_a_script_gives_the_same_columns_and_rows(answers):
    ours, theirs = answers
    same = ours.keys() - {"pageRank edges", "parallel", "triangleCount"}
    assert len(same) == 20
    for case in same:
        assert ours[case]["types"] == theirs[case]["types"], case
        assert ours[case]["rows"] and bag(ours[case]["rows"]) == bag(theirs[case]["rows"]), case


def test_the_differences_are_those_in_the_docs(answers):
    ours, theirs = answers
    edges, multiplied = (bag(each["pageRank edges"]["rows"]) for each in answers)
    assert (edges.keys(), edges.total(), multiplied.total()) == (multiplied.keys(), 8, 10)

    assert values(ours["triangleCount"], "count") == values(theirs["triangleCount"], "count")

    assert ours["parallel"]["types"] == theirs["parallel"]["types"]
    alone = values(theirs["pageRank from a source"], "pagerank")
    first, their_first = (
        {vertex: ranks[0] for vertex, ranks in values(each["parallel"], "pageranks").items()}
        for each in answers
    )
    assert first == pytest.approx(alone)
    assert their_first != pytest.approx(alone)


def test_it_needs_no_jar_and_no_checkpoint_directory(spark):
    from pyspark.sql import functions as sql

    from perron.graphframes import GraphFrame, Pregel

    vertices = spark.sql("VALUES (1, 'x'), (2, 'y'), (3, 'z') AS t(id, `{odd}.name`)").cache()
    graph = GraphFrame(vertices, spark.sql("VALUES (1, 2), (2, 3), (3, 99) AS t(src, dst)"))
    (row,) = graph.find("(a)-[]->()-[]->(c)").collect()
    assert (row.a["{odd}.name"], row.c.id) == ("x", 3)
    assert vertices.storageLevel.useMemory
    vertices.unpersist()
    assert graph.bfs("id = 3", "id = 1").columns == vertices.columns
    program = (
        graph.pregel.withVertexColumn(
            "hops", sql.when(sql.col("id") == 1, 0), sql.coalesce("hops", Pregel.msg())
        )
        .sendMsgToDst("if(dst.hops IS NULL, src.hops + 1, NULL)")
        .setSkipMessagesFromNonActiveVertices(True)
        .setEarlyStopping(True)
        .setMaxIter(100)
    )
    with pytest.raises(InputError, match="aggMsgs"):
        program.run()
    hops = program.aggMsgs(sql.min(Pregel.msg())).run()
    assert sorted((row.id, row.hops) for row in hops.collect()) == [(1, 0), (2, 1), (3, 2)]
