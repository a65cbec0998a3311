"""All three engines, and every partitioning, take the same steps."""

import re

import pytest

import perron
from perron.engines.spark import engine as spark_engine
from perron.graph.spark import blocks, placement
from tests.algorithms.exact import exact_ranks
from tests.graphs import Sample, column, untidy_graph

pytestmark = [pytest.mark.spark, pytest.mark.usefixtures("spark")]


def assert_same_rounds(sample, parameters, **options):
    """Returns the Spark run's record."""
    native, duckdb, spark = (
        perron.pagerank(sample.graph(**settings), iterations=3, **parameters)
        for settings in ({}, {"engine": "duckdb"}, {"engine": "spark", **options})
    )
    for result in (native, duckdb, spark):
        ranks = column(result, "pagerank")
        assert ranks == pytest.approx(exact_ranks(sample, iterations=3, **parameters), rel=1e-12)
        for ours, theirs in zip(
            result.record["iterations"], native.record["iterations"], strict=True
        ):
            for name in ("change", "max_change", "details"):
                assert ours[name] == pytest.approx(theirs[name], rel=1e-9)
    return spark.record


def own_plan(record):
    """An iteration's plan, without the plans that filled the caches it reads."""
    kept, cached_depth = [], None
    for line in record["plan"].splitlines():
        depth = re.match(r"[ :+|-]*", line).end()
        if cached_depth is None or depth <= cached_depth:
            cached_depth = depth if "InMemoryRelation" in line else None
            kept.append(line)
    return "\n".join(kept)


def hashed(*columns):
    return r"Exchange hashpartitioning\(" + r"#\d+L?, ".join(columns)


@pytest.mark.parametrize(
    ("strategy", "layout", "moves"),
    [
        ("none", None, {"arcs", "ranks", "sums"}),
        ("source", hashed("src", r"4\), REPARTITION"), {"sums"}),
        ("destination", hashed("dst", r"4\), REPARTITION"), {"broadcast"}),
        ("grid", r"pmod\(hash\(src.*, 2\) \* 2\) \+ pmod\(hash\(dst", {"broadcast", "sums"}),
        ("random", hashed("src", "dst", r"4\), REPARTITION"), {"broadcast", "sums"}),
        ("canonical", r"hashpartitioning\(least\(src.*greatest\(src", {"broadcast", "sums"}),
    ],
)
def test_each_partitioning_does_what_it_says(strategy, layout, moves):
    sample = untidy_graph()
    record = assert_same_rounds(sample, {}, partitioning=strategy, partitions=4)
    plan = own_plan(record)
    signs = {"arcs": hashed("src"), "sums": hashed("dst"), "broadcast": "BroadcastExchange"}
    assert {name for name, sign in signs.items() if re.search(sign, plan)} == moves - {"ranks"}
    assert layout is None or re.search(layout, record["plan"])

    step, placed = record["iterations"][-1], record["partitioning"]
    assert (step["broadcast_bytes"] > 0) == ("broadcast" in moves)
    assert (placed["requested"], placed["chosen"]) == (strategy, strategy)
    assert sum(placed["edges_per_partition"]) == len(sample.edges)
    if strategy != "none":
        assert len(placed["edges_per_partition"]) == 4
        assert min(placed["edges_per_partition"]) > 0
        assert 1 < placed["replication_factor"] <= (3 if strategy == "grid" else 4)


@pytest.mark.parametrize("body", ["steps", "broadcast", "exchange"])
@pytest.mark.parametrize("is_fancy", [False, True])
def test_each_body(body, is_fancy, monkeypatch):
    sample = untidy_graph(seed=2, size=61, text=is_fancy, weighted=is_fancy, directed=not is_fancy)
    parameters = {"convention": "classic"}
    if is_fancy:
        parameters = {"convention": "graphx", "personalize": sample.vertices[6::25], "damping": 0.6}
    if body == "exchange":
        monkeypatch.setattr(blocks, "COLLECTED_BYTES", 0)
    if body == "steps":
        monkeypatch.setattr(placement, "kernel_obstacle", lambda _: "they lack numba")
        monkeypatch.setattr(spark_engine, "BROADCAST_ROWS", 10 if is_fancy else 1000)
    record = assert_same_rounds(sample, parameters)
    placed, step = record["partitioning"], record["iterations"][-1]
    assert sum(placed["edges_per_partition"]) == len(sample.arcs())
    if body == "steps":
        assert placed["chosen"] == ("source" if is_fancy else "destination")
        assert "they lack numba" in placed["reason"]
    elif body == "broadcast":
        assert (placed["chosen"], step["shuffle_write_bytes"]) == ("blocks", 0)
        assert step["collected_bytes"] > step["broadcast_bytes"] == 8 * len(sample.vertices)
        assert "MapInArrow" in own_plan(record) and "Exchange" not in own_plan(record)
    else:
        assert "2 x 2 grid" in placed["reason"]
        assert step["shuffle_write_bytes"] > 0
        assert own_plan(record).count(hashed("key").replace("\\", "")) == 1  # the blocks stay put


@pytest.mark.parametrize("body", ["steps", "broadcast", "exchange"])
def test_by_default_a_hub_does_not_fill_a_partition(body, monkeypatch):
    if body == "exchange":
        monkeypatch.setattr(blocks, "COLLECTED_BYTES", 0)
    if body == "steps":
        monkeypatch.setattr(placement, "kernel_obstacle", lambda _: "they lack numba")
    star = Sample(list(range(2001)), [(leaf, 0, 1.0) for leaf in range(1, 2001)])
    placed = perron.pagerank(star.graph(engine="spark", partitions=4), iterations=1).record[
        "partitioning"
    ]
    assert max(placed["edges_per_partition"]) < 0.35 * 2000
    assert placed["heavy_vertices"] == [{"id": 0, "edges": 2000}]
