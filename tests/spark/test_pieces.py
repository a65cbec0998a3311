"""Text that stays in pieces on the executors gives the graph that the native engine reads."""

import random

import pytest

import perron
from tests.graphs import column

pytestmark = pytest.mark.spark

IDS = {
    "dense": lambda n, line: n,
    "sparse": lambda n, line: (n - 5000) * 2**40,
    "text far down": lambda n, line: f"é{n}" if line == 29_000 else n,
}


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr("perron.io.spark.files.LEAST_SHARE_BYTES", 1000)
    monkeypatch.setattr("perron.io.spark.text.CHUNK_BYTES", 50_000)
    monkeypatch.setattr("perron.io.spark.pieces.PIECE_BYTES", 140_000)


def edge_list(ids):
    rng = random.Random(3)
    pairs = [(rng.randrange(20_000), int(rng.paretovariate(0.3)) % 20_000) for _ in range(30_000)]
    pairs += [(7, 7), (7, 7)]
    return "".join(f"{ids(a, at)} {ids(b, 0)}\n" for at, (a, b) in enumerate(pairs))


@pytest.mark.parametrize(
    ("ids", "directed"), [("dense", True), ("sparse", False), ("text far down", True)]
)
def test_blocks_read_the_pieces(spark, write, ids, directed):
    path = write("edges.txt", edge_list(IDS[ids]))
    native, graph = (perron.read(path, directed=directed, **how) for how in ({}, {"spark": spark}))
    path.unlink()
    ranks = perron.pagerank(graph, iterations=2)
    exact = perron.pagerank(native, iterations=2)
    assert column(ranks, "pagerank") == pytest.approx(column(exact, "pagerank"), rel=1e-12)
    assert [phase["shuffle_write_bytes"] for phase in ranks.record["phases"][1:2]] == [0]
    for algorithm in (perron.components, perron.triangles)[: 1 + directed]:
        assert algorithm(graph).to_arrow().equals(algorithm(native).to_arrow())


@pytest.mark.parametrize("ids", ["dense", "text far down"])
def test_sql_numbers_ids_that_are_too_many_for_the_driver(spark, write, monkeypatch, ids):
    monkeypatch.setattr("perron.graph.spark.pieces.COLLECTED_BYTES", 1000)
    path = write("edges.txt", edge_list(IDS[ids]))
    degrees = perron.degrees(perron.read(path, spark=spark))
    assert degrees.record["phases"][1]["shuffle_write_bytes"] > 0
    assert degrees.to_arrow().equals(perron.degrees(perron.read(path)).to_arrow())


def test_the_pieces_are_freed_with_the_graph(spark, write):
    cached = spark.sparkContext._jsc.getPersistentRDDs
    before = set(cached())
    result = perron.communities(
        perron.read(write("edges.txt", edge_list(IDS["dense"])), spark=spark), iterations=1
    )
    assert set(cached()) - before
    del result
    assert set(cached()) <= before


ODD_INPUTS = {
    "lone vertices": ({"a.txt": "1 2 3\n9\n2 3 2\n3 1\nx\n"}, {"input_format": "adjacency"}),
    "no edges": ({"a.txt": "5\n7\n"}, {"input_format": "adjacency", "partitions": 1}),
    "weights, and a part that is only a header": (
        {"a.csv": "src,dst,w,k\n", "b.csv": "src,dst,w,k\n1,2,3,x\n2,2,1,\n2,3,0,y\n3,1,2,z\n"},
        {"weight": "w", "directed": False, "partitions": 1},
    ),
}


@pytest.mark.filterwarnings("ignore:.*counts every edge alike")
@pytest.mark.parametrize("name", ODD_INPUTS)
def test_odd_input(spark, write, name):
    files, options = ODD_INPUTS[name]
    paths = [write(*file) for file in files.items()]
    graph = perron.read(paths, spark=spark, **options)
    native = perron.read(paths, **{key: options[key] for key in options.keys() - {"partitions"}})
    ranks, exact = (perron.pagerank(each, iterations=1) for each in (graph, native))
    assert column(ranks, "pagerank") == pytest.approx(column(exact, "pagerank"), rel=1e-12)
    assert ranks.record["graph"] == exact.record["graph"]
    assert ranks.record["partitioning"]["partitions"] == options.get("partitions", 2)
    assert perron.components(graph).to_arrow().equals(perron.components(native).to_arrow())
