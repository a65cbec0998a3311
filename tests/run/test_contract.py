"""What an algorithm may declare and answer, on every engine."""

import os
from functools import partial

import numpy as np
import pyarrow as pa
import pytest
from scipy import sparse

import perron
from perron.graph.arrays import csr
from perron.run.last_use import last_use
from perron.run.loop import run
from perron.run.steps import Algorithm, Order, Plan, Round, reads
from tests.graphs import untidy_graph

TRAIL = Algorithm("trail", ("step", "id", "before"), Order("step", descending=False), ("before",))
SCORE = Algorithm("score", ("id",), Order("id", descending=False))


def test_a_kernel_alone_gives_vectors_lists_and_missing_vertices(engine):
    def body(graph, state):
        assert graph.edges.src.tolist() == [0, 1]
        columns = {
            "v": np.array([2, 0, 1]),
            "before": pa.array([1, None, 0]),
            "step": np.array([2, 0, 1], np.int32),
            "vector": np.arange(6.0).reshape(3, 2),
            "list": pa.array([[1], [], None]),
        }
        yield Round(lambda: columns, stop="done")

    graph = perron.Graph({"src": ["a", "b"], "dst": ["b", "c"]}, engine=engine)
    result = run(graph, Plan(TRAIL, {}, kernel=body))
    assert list(result.to_arrow().to_pydict().items()) == [
        ("step", [0, 1, 2]),
        ("id", ["a", "b", "c"]),
        ("before", [None, "a", "b"]),
        ("vector", [[2, 3], [4, 5], [0, 1]]),
        ("list", [[], None, [1]]),
    ]
    assert result.top(2, by="before")["id"].to_pylist() == ["b", "c"]
    assert ("topology" in result.record) == (engine != "native")


def test_a_topology_that_does_not_fit_is_refused_with_its_size():
    ends = np.arange(1_000_000)
    graph = perron.Graph({"src": ends, "dst": ends[::-1]}, engine="duckdb", memory_limit="150MB")
    with pytest.raises(perron.InputError, match=r"needs about 88 MB.*memory_limit='178MB'"):
        run(graph, Plan(SCORE, {}, kernel=lambda *_: pytest.fail("it ran")))


def test_sources_are_shared_out_and_come_back_in_order(engine):
    def degree_of(rows, v):
        return rows.offsets[v + 1] - rows.offsets[v], os.getpid()

    def body(graph, workers, state):
        share = workers.send(graph.view(csr.outgoing))
        degrees, processes = zip(*share(degree_of, range(graph.vertex_count)), strict=True)
        assert (os.getpid() in processes) == (engine != "spark")
        yield Round(lambda: {"out_degree": np.array(degrees)}, stop="done")

    sample = untidy_graph(size=12)
    found = run(sample.graph(engine=engine), Plan(SCORE, {}, over_sources=body)).to_arrow()
    expected = [sum(u == v for u, _, _ in sample.edges) for v in sample.vertices]
    assert found["out_degree"].to_pylist() == expected


def check_sums(graph, matrix):
    def body(edges, state):
        for shape in [len(matrix.indptr) - 1], [len(matrix.indptr) - 1, 3]:
            values = np.random.default_rng(1).random(shape)
            assert np.allclose(edges.sum_in(values), matrix.T @ values, 1e-12, 0)
            assert np.allclose(edges.sum_out(values), matrix @ values, 1e-12, 0)
        yield Round(lambda: {"x": values[:, 0]}, stop="done")

    return run(graph, Plan(SCORE, {}, over_edges=body)).record


@pytest.mark.parametrize(
    ("engine", "options"),
    [
        ("native", {}),
        ("duckdb", {}),
        pytest.param("spark", {}, marks=pytest.mark.spark),
        pytest.param("spark", {"partitioning": "source"}, marks=pytest.mark.spark),
    ],
    indirect=["engine"],
)
def test_sums_along_edges_are_matrix_products(engine, options):
    sample = untidy_graph(weighted=True)
    record = check_sums(sample.graph(engine=engine, **options), sample.graph().to_scipy())
    if engine == "spark":
        assert record["partitioning"]["chosen"] == options.get("partitioning", "blocks")


def test_sums_cross_many_tiles():
    size = 600_000
    src, dst = np.random.default_rng(3).integers(0, size, (2, 200_000))
    graph = perron.Graph({"src": src, "dst": dst}, {"id": np.arange(size)})
    check_sums(graph, sparse.csr_array((np.ones(len(src)), (src, dst)), (size, size)))


def test_only_the_last_use_frees_the_edges_and_only_behind_declared_views():
    def body(seen, graph, state):
        seen.append((hasattr(graph, "edges"), set(graph._views)))
        yield Round(lambda: {"x": graph.degrees.total}, stop="done")

    graph, seen = untidy_graph().graph(), []
    outgoing, simple = (reads(view)(partial(body, seen)) for view in (csr.outgoing, csr.simple))
    run(graph, Plan(SCORE, {}, kernel=outgoing))
    with last_use(graph, runs=2):
        for kernel in (simple, outgoing):
            run(graph, Plan(SCORE, {}, kernel=kernel))
    assert seen == [(True, set()), (True, {csr.simple}), (False, {csr.outgoing})]
