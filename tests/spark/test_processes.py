"""Ways of running that need a JVM of their own."""

import json
import os
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pyarrow as pa
import pyspark
import pytest

from perron.engines.spark.session import java_version
from tests.algorithms.exact import exact_ranks
from tests.graphs import untidy_graph
from tests.support import PERRON, ROOT

pytestmark = pytest.mark.spark

SAMPLE = untidy_graph(text=True)
LINKED = type(SAMPLE)(sorted({end for edge in SAMPLE.edges for end in edge[:2]}), SAMPLE.edges)
SPARK_HOME = Path(pyspark.__file__).parent
LOOPBACK = ["--conf", "spark.driver.host=127.0.0.1", "--conf", "spark.driver.bindAddress=127.0.0.1"]


@pytest.fixture
def edges(write):
    return write("edges.csv", "src,dst\n" + "".join(f"{u},{v}\n" for u, v, _ in SAMPLE.edges))


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("SPARK_HOME", "PYSPARK_PYTHON", "SPARK_CONNECT_MODE_ENABLED"):
        monkeypatch.delenv(name, raising=False)


def assert_exact(rows, iterations):
    ranks = {row["id"]: row["pagerank"] for row in rows}
    assert ranks == pytest.approx(exact_ranks(LINKED, iterations=iterations), rel=1e-12)


def finished(command, **settings):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=600, **settings
    )
    assert done.returncode == 0, done.stderr[-3000:]
    return done


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_under_spark_submit_the_bytes_are_those_of_the_event_log(edges, write, tmp_path):
    (tmp_path / "events").mkdir()
    logging = {"enabled": "true", "compress": "false", "rolling.enabled": "false", "dir": "events"}
    done = finished(
        [
            *(SPARK_HOME / "bin" / "spark-submit", "--master", "local[3]", *LOOPBACK),
            *(
                word
                for key, value in logging.items()
                for word in ("--conf", f"spark.eventLog.{key}={value}")
            ),
            write("driver.py", "from perron.cli.main import main\nmain()\n"),
            *("pagerank", edges, "--engine", "spark", "--partitioning", "grid", "--iterations", 7),
            *("-o", "ranks.jsonl", "--record", "run.json"),
        ],
        env=os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_HOME": str(SPARK_HOME)},
    )
    assert "PageRank ran 7" in done.stdout
    assert_exact(map(json.loads, Path("ranks.jsonl").read_text().splitlines()), 7)
    record = json.loads(Path("run.json").read_text())
    assert (record["cluster"]["master"], record["cluster"]["cores"]) == ("local[3]", 3)

    logged, tags_of = Counter(), {}
    (log,) = (tmp_path / "events").glob("local-*")
    for event in map(json.loads, log.read_text().splitlines()):
        if event["Event"] == "SparkListenerStageSubmitted":
            tags_of[event["Stage Info"]["Stage ID"]] = event["Properties"].get("spark.job.tags", "")
        elif event["Event"] == "SparkListenerTaskEnd":
            tags, task = tags_of[event["Stage ID"]].split(","), event["Task Metrics"]
            label = next((tag[7:-9] for tag in tags if tag.startswith("perron ")), None)
            read = task["Shuffle Read Metrics"]
            logged[label, "shuffle_read_bytes"] += (
                read["Local Bytes Read"] + read["Remote Bytes Read"]
            )
            logged[label, "shuffle_write_bytes"] += task["Shuffle Write Metrics"][
                "Shuffle Bytes Written"
            ]
            logged[label, "spill_bytes"] += task["Disk Bytes Spilled"]
            logged[label, "collected_bytes"] += task["Result Size"]
            is_broadcast = any(tag.startswith("broadcast exchange") for tag in tags)
            is_broadcast &= event["Task Type"] == "ResultTask"  # earlier stages only feed it
            logged[label, "broadcast_bytes"] += task["Result Size"] * is_broadcast
    steps = {f"iteration {step['index']}": step for step in record["iterations"]}
    assert all(step["shuffle_write_bytes"] and step["broadcast_bytes"] for step in steps.values())
    assert all(step["stored_bytes"] > 0 and step["task_skew"] >= 1 for step in steps.values())
    measured = steps | {phase["name"]: phase for phase in record["phases"]}
    figures = {(label, name): measured[label][name] for label, name in logged if label}
    assert len(figures) == 5 * (7 + 3)
    # The ids, which the driver numbers, travel inside a function: no task metric shows them.
    logged["load", "broadcast_bytes"] += pa.array(LINKED.vertices).nbytes
    assert figures == {key: logged[key] for key in figures}


def is_executor(process):
    try:
        return "CoarseGrainedExecutorBackend" in " ".join(process.cmdline())
    except psutil.NoSuchProcess:  # Hadoop runs short commands, such as chmod
        return False


def test_a_lost_executor_does_not_lose_the_run(edges):
    command = [
        *(*PERRON, "pagerank", edges, "--engine", "spark", "--master", "local-cluster[2,1,1024]"),
        *("--partitioning", "source", "--iterations", "12", "--format", "json"),
        *("--checkpoint-dir", ".", "--record", "run.json"),
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        while not any(Path().glob("perron-checkpoint/*.json")):  # the first round is done
            assert run.poll() is None, run.stderr.read()
            time.sleep(0.05)
        children = psutil.Process(run.pid).children(recursive=True)
        executors = list(filter(is_executor, children))
        assert len(executors) == 2
        executors[0].kill()
        assert not Path("run.json").exists()
        output, notes = run.communicate(timeout=600)
    assert run.returncode == 0, notes
    assert_exact(json.loads(output), 12)
    assert len(notes.splitlines()) <= 4  # Spark's own chatter stays out of sight


TWO_SESSIONS = """
import sys
import perron

first, second = (perron.Graph({"src": [n], "dst": [9]}, engine="spark", master=sys.argv[1])
                 for n in (1, 2))
print(sorted(row.id for row in perron.degrees(second).to_spark().collect()))
"""


def test_spark_connect(edges, tmp_path):
    port, ui_port = free_port(), free_port()
    settings = {
        "spark.connect.grpc.binding.address": "127.0.0.1",
        "spark.connect.grpc.binding.port": port,
        "spark.ui.port": ui_port,
    }
    command = [
        *(SPARK_HOME / "bin" / "spark-submit", "--master", "local[2]", *LOOPBACK),
        *(word for key, value in settings.items() for word in ("--conf", f"{key}={value}")),
        *("--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "spark-internal"),
    ]
    environment = os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_HOME": str(SPARK_HOME)}
    ranking = [
        *PERRON,
        "pagerank",
        edges,
        "--engine",
        "spark",
        "--master",
        f"sc://127.0.0.1:{port}",
    ]
    refused = subprocess.run(ranking, capture_output=True, text=True, timeout=120)
    assert (refused.returncode, "No Spark Connect server" in refused.stderr) == (1, True)

    with (
        (tmp_path / "server.log").open("w") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as server,
    ):
        try:
            while "Spark Connect server started" not in Path(log.name).read_text():
                assert server.poll() is None, Path(log.name).read_text()
                time.sleep(0.2)
            for partitioning, moved in (
                ("auto", "broadcast_bytes"),
                ("source", "shuffle_write_bytes"),
            ):
                options = ["--partitioning", partitioning, "--iterations", 6, "--format", "json"]
                assert_exact(
                    json.loads(finished([*ranking, *options, "--record", "run.json"]).stdout), 6
                )
                record = json.loads(Path("run.json").read_text())
                assert record["cluster"]["master"] == f"sc://127.0.0.1:{port}"
                assert all(step[moved] and step["collected_bytes"] for step in record["iterations"])
                assert "Physical Plan" in record["plan"]
            two_sessions = [sys.executable, "-c", TWO_SESSIONS, f"sc://127.0.0.1:{port}"]
            assert finished(two_sessions).stdout == "[2, 9]\n"
        finally:
            server.terminate()


SPARK3_SUITE = """
import json, sys
import perron
from perron.graph.spark import blocks

runs = []
for partitioning, limit in (("grid", 0), ("blocks", 1 << 20), ("blocks", 0)):
    blocks.COLLECTED_BYTES = limit
    graph = perron.read(sys.argv[1], engine="spark", partitioning=partitioning)
    result = perron.pagerank(graph, iterations=3)
    runs.append({"rows": result.to_arrow().to_pylist(), "record": result.record})
perron.build_edges(graph, "graph")
graph = perron.read("graph", engine="spark")
native = perron.read("graph")
for algorithm in (perron.components, perron.triangles):
    assert algorithm(graph).to_arrow().equals(algorithm(native).to_arrow())
ours, theirs = (one.with_attributes(perron.degrees(one)).vertices() for one in (graph, native))
assert [row.asDict() for row in ours.collect()] == theirs.to_pylist()
print(json.dumps(runs))
"""


def test_spark_3(edges):
    python = ROOT / ".venv-spark3" / "bin" / "python"
    if not python.exists() or java_version() >= 21:
        pytest.skip("needs Java 17, and the Spark 3.5 environment that `make test` builds")
    for run in json.loads(finished([python, "-c", SPARK3_SUITE, edges]).stdout):
        assert_exact(run["rows"], 3)
        assert run["record"]["cluster"]["spark_version"].startswith("3.5")
        assert all(step["broadcast_bytes"] for step in run["record"]["iterations"])
