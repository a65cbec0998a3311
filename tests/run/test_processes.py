"""Graphs and results in other processes, and the limits of this one."""

import pickle
import subprocess
import sys

import pyarrow as pa
import pytest

import perron
from perron.engines import machine
from tests.graphs import untidy_graph

FORKING = """
import multiprocessing, sys, numpy, perron
src, dst = numpy.random.default_rng(1).integers(0, 40_000, (2, 100_000))
graph = perron.Graph({"src": src, "dst": dst}, engine=sys.argv[1], threads=2, temp_dir=".")
loops = perron.find(graph, "(a)-[]->(a)")

def work(source):
    ranks = perron.pagerank(graph, iterations=2, personalize=[source])
    return ranks.top(2)["id"].to_pylist(), len(perron.find(graph, "(a)-[]->(a)")), loops.top(1)

sources = src[:3].tolist()
expected = list(map(work, sources))
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map(work, sources) == expected
    assert pool.apply(perron.degrees, [graph]).top(3) == perron.degrees(graph).top(3)
assert work(sources[0]) == expected[0]
"""


def test_a_graph_works_in_forked_workers(embedded, tmp_path):
    subprocess.run([sys.executable, "-c", FORKING, embedded], cwd=tmp_path, check=True, timeout=200)
    assert not list(tmp_path.iterdir())


def test_starting_a_program_copies_no_database():
    graph = perron.Graph({"src": [1], "dst": [2]}, engine="duckdb")
    subprocess.run([sys.executable, "-c", ""], preexec_fn=int, check=True)
    assert graph._backend.sql._database._copies is None


SPILLING = """
import multiprocessing, perron
from perron.engines.duckdb import DuckEngine
engine = DuckEngine(1, 30_000_000, ".", in_memory=True)

def spill(n):
    table = engine.store(f"SELECT range * {n} AS x FROM RANGE(5000000)")
    return engine.fetch(f"SELECT MAX(x) FROM {table}")[0][0].as_py()

def in_workers():
    with multiprocessing.get_context("fork").Pool(2) as pool:
        return pool.map(spill, [2, 3])

assert in_workers() == [2 * 4999999, 3 * 4999999]
spill(1)
try:
    in_workers()
except perron.PerronError as error:
    print(error)
"""


def test_forked_workers_share_no_spilled_file(tmp_path):
    said = subprocess.check_output([sys.executable, "-c", SPILLING], cwd=tmp_path, timeout=200)
    assert b"spilled to disk before the fork" in said and not list(tmp_path.iterdir())


def test_graphs_and_results_pickle(embedded):
    graph = untidy_graph(text=True, weighted=True).graph(engine=embedded).reverse()
    copy = pickle.loads(pickle.dumps(graph))
    assert repr(copy) == repr(graph) and copy.vertices() == graph.vertices()
    assert perron.pagerank(copy).top(5)["id"] == perron.pagerank(graph).top(5)["id"]
    messages = {"n": perron.Message(to_dst="1", aggregate="sum")}
    for result in (
        perron.components(graph),
        perron.find(graph, "(a)-[e]->(b)"),
        perron.aggregate_messages(graph, messages),
        perron.sql("SELECT * FROM g_edges ORDER BY w DESC, src, dst", tables={"g": graph}),
    ):
        again = pickle.loads(pickle.dumps(result))
        assert again.to_arrow() == result.to_arrow() and again.record == result.record


@pytest.mark.spark
def test_a_graph_on_spark_says_that_it_cannot_be_pickled(spark):
    with pytest.raises(TypeError, match="on Spark cannot be pickled"):
        pickle.dumps(perron.Graph({"src": [1], "dst": [2]}, spark=spark))


def test_code_for_executors_without_perron_may_use_scratch_folders():
    from pyspark import cloudpickle

    from perron.engines.spark.shipping import self_contained
    from perron.io.sources import as_file

    code = """
import pickle, sys
sys.modules["perron"] = None
with pickle.load(sys.stdin.buffer)("name", b"content") as file:
    assert file.path.read_bytes() == b"content"
assert not file.path.parent.exists()
"""
    packed = cloudpickle.dumps(self_contained(as_file))
    subprocess.run([sys.executable, "-c", code], input=packed, check=True, timeout=100)


@pytest.mark.parametrize("long_column", ["src", "note"])
def test_text_counts_towards_the_memory_limit(long_column):
    numbers = [str(n) for n in range(20_000)]
    edges = dict.fromkeys(("src", "dst", "note"), numbers)
    assert perron.Graph(edges, memory_limit="10MB").edge_count == 20_000
    edges[long_column] = [f"https://example.org/{'x' * 400}/{n}" for n in numbers]
    with pytest.raises(perron.InputError, match=r"MB of ids and other text.*engine='duckdb'"):
        perron.Graph(pa.table(edges), memory_limit="10MB")


@pytest.mark.parametrize(
    ("own", "files"),
    [
        (
            "0::/pod/box",
            {
                "pod/cpu.max": "50000 100000",
                "pod/box/cpu.max": "max 100000",
                "pod/memory.max": "5000",
                "pod/memory.stat": "anon 1000\nfile 3000",
                "pod/box/memory.max": "max",
            },
        ),
        (
            "4:memory:/pod/box\n1:cpu,cpuacct:/hidden/by/the/container",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "100000",
                "cpu,cpuacct/cpu.cfs_period_us": "100000",
                "memory/pod/memory.limit_in_bytes": "9000",
                "memory/pod/box/memory.limit_in_bytes": "4500",
                "memory/pod/box/memory.stat": "total_rss 500",
            },
        ),
    ],
)
def test_every_control_group_around_the_process_counts(own, files, write, tmp_path, monkeypatch):
    for name, content in files.items():
        write(f"groups/{name}", content)
    monkeypatch.setattr(machine, "_GROUPS", tmp_path / "groups")
    monkeypatch.setattr(machine, "_OWN_GROUPS", write("own", own))
    assert (machine.cores(), machine.free_memory()) == (1, 4000)


def test_of_two_columns_that_differ_in_case_the_one_spelt_is_meant(embedded):
    vertices = {"id": [1, 2], "Name": ["A", "B"], "name": ["b", "a"]}
    graph = perron.Graph({"src": [1], "dst": [2]}, vertices, engine=embedded)
    degrees = perron.degrees(graph)
    assert degrees.top(show="name").columns[-1].to_pylist() == ["b", "a"]
    assert degrees.top(show="Name").columns[-1].to_pylist() == ["A", "B"]
    assert degrees.top(show=["Name", "name"], by="name")["id"].to_pylist() == [1, 2]
    assert graph.subgraph(vertices="name = 'a'").vertices()["id"].to_pylist() == [2]
    with pytest.warns(perron.PerronWarning, match="name_2"):
        perron.sql("SELECT name FROM v", tables={"v": vertices})
