import random
from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import perron
from perron.algorithms.components import components, strong_sql
from tests.algorithms.reaching import LDBC, chain, in_networkx, ldbc_answer, ldbc_example
from tests.graphs import Sample, column, untidy_graph, untidy_graphs
from tests.run.interruptions import resumed
from tests.support import DATA


def expected(sample, strong):
    find = nx.strongly_connected_components if strong else nx.weakly_connected_components
    return {v: min(group) for group in find(in_networkx(sample)) for v in group}


def labels(graph, strong=False):
    return column(components(graph, strong=strong), "component")


def steps_of(result):
    return [iteration["details"]["step"] for iteration in result.record["iterations"]]


def rings_in_a_row(rings=6):
    """No vertex can be trimmed, and one colouring cannot settle every ring."""
    pairs = [(3 * ring + at, 3 * ring + (at + 1) % 3) for ring in range(rings) for at in range(3)]
    pairs += [(3 * ring, 3 * ring + 4) for ring in range(rings - 1)]
    return Sample(list(range(3 * rings)), [(u, v, 1.0) for u, v in pairs])


def limit_kernel(monkeypatch, arcs):
    monkeypatch.setattr(strong_sql, "KERNEL_ARCS", arcs)
    monkeypatch.setattr(strong_sql, "_room", lambda *_: 0)


@pytest.fixture
def no_kernel(monkeypatch):
    limit_kernel(monkeypatch, 0)


@pytest.mark.parametrize("strong", [False, True])
@settings(max_examples=20)
@given(sample=untidy_graphs())
def test_agrees_with_networkx(embedded, strong, sample):
    assert labels(sample.graph(engine=embedded), strong) == expected(sample, strong)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kernel_arcs", [0, 25])
def test_trimming_and_colouring_agree_with_networkx(monkeypatch, seed, kernel_arcs):
    limit_kernel(monkeypatch, kernel_arcs)
    rng = random.Random(seed)
    near = [(u, min(max(u + rng.randint(-3, 4), 0), 59), 1.0) for u in list(range(60)) * 2]
    sample = Sample(list(range(62)), near)
    result = components(sample.graph(engine="duckdb"), strong=True)
    assert column(result, "component") == expected(sample, True)
    assert "trim" in steps_of(result)
    assert kernel_arcs or "split" in steps_of(result)


def test_an_untidy_graph_on_every_engine(engine):
    sample = untidy_graph(text=True)
    assert labels(sample.graph(engine=engine)) == expected(sample, False)


def test_every_strong_step_on_every_engine(engine, monkeypatch):
    limit_kernel(monkeypatch, 12)
    sample = rings_in_a_row(4)
    result = components(sample.graph(engine=engine), strong=True)
    assert column(result, "component") == expected(sample, True)
    if engine != "native":
        assert set(steps_of(result)) == {"trim", "colour", "split", "kernel"}
        assert 0 < result.record["iterations"][-1]["details"]["arcs"] <= 12


@pytest.mark.parametrize("strong", [False, True])
@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_graph_agrees_with_scipy_at_any_thread_count(strong, threads):
    from scipy.sparse import coo_array, csgraph

    rng, size = np.random.default_rng(5), 60_000
    src = rng.integers(0, size, 800_000)
    dst = np.where(
        rng.random(len(src)) < 0.1, np.clip(src + rng.integers(-5, 6, len(src)), 0, size - 1), src
    )
    matrix = coo_array((np.ones(len(src)), (src, dst)), shape=(size, size))
    _, groups = csgraph.connected_components(matrix, connection="strong" if strong else "weak")
    smallest = np.unique(groups, return_index=True)[1][groups]
    graph = perron.Graph({"src": src, "dst": dst}, {"id": np.arange(size)}, threads=threads)
    assert labels(graph, strong) == dict(enumerate(smallest.tolist()))


def test_a_label_does_not_depend_on_other_components(embedded):
    assert labels(chain("cb", engine=embedded)) == {"b": "b", "c": "b"}
    more = perron.Graph({"src": ["x", "c"], "dst": ["y", "b"]}, engine=embedded)
    assert labels(more) == {"b": "b", "c": "b", "x": "x", "y": "x"}


@pytest.mark.spark
@pytest.mark.parametrize(("partitions", "partitioning"), [(1, "auto"), (5, "auto"), (3, "none")])
def test_a_label_does_not_depend_on_the_partitions(spark, partitions, partitioning):
    edges = {"src": ["x", "c"], "dst": ["y", "b"]}
    graph = perron.Graph(edges, engine="spark", partitions=partitions, partitioning=partitioning)
    assert labels(graph) == {"b": "b", "c": "b", "x": "x", "y": "x"}


@pytest.mark.spark
def test_spark_contracts_a_graph_whose_forests_are_too_large(spark, monkeypatch):
    monkeypatch.setattr("perron.graph.spark.blocks.COLLECTED_BYTES", 0)
    sample = untidy_graph()
    result = components(sample.graph(spark=spark))
    assert column(result, "component") == expected(sample, False)
    assert result.record["iterations"][-1]["details"] == {"edges_left": 0}


def test_contraction_takes_logarithmic_rounds_on_a_path():
    result = components(chain(range(2**15), engine="duckdb"))
    assert result.record["findings"]["largest"] == [{"component": 0, "vertices": 2**15}]
    assert len(result.record["iterations"]) <= 15


def test_a_star_contracts_in_one_round():
    star = perron.Graph({"src": [500] * 1000, "dst": list(range(1000))}, engine="duckdb")
    assert len(components(star).record["iterations"]) == 1


def test_colouring_goes_round_a_long_cycle_in_few_rounds(no_kernel):
    result = components(chain([*range(5000), 0], engine="duckdb"), strong=True)
    assert result.record["findings"]["components"] == 1
    assert len(result.record["iterations"]) <= 40


def test_a_million_vertices_in_a_row_need_no_recursion():
    row = np.arange(10**6)
    path = perron.Graph({"src": row[:-1], "dst": row[1:]})
    cycle = perron.Graph({"src": row, "dst": np.roll(row, -1)})
    star = perron.Graph({"src": row + 1, "dst": row * 0})
    counts = [
        components(graph, strong=strong).record["findings"]["components"]
        for graph in (path, cycle, star)
        for strong in (False, True)
    ]
    assert counts == [1, 10**6, 1, 1, 1, 10**6 + 1]


@pytest.mark.parametrize("strong", [False, True])
def test_no_vertices_and_no_edges(embedded, strong):
    result = components(Sample([], []).graph(engine=embedded), strong=strong)
    assert result.to_arrow().to_pydict() == {"id": [], "component": []}
    assert result.record["summary"] == ["The graph has no vertices."]
    assert labels(Sample([4, 2], []).graph(engine=embedded), strong) == {2: 2, 4: 4}


def test_contraction_resumes(tmp_path):
    make = partial(chain, range(300), engine="duckdb")
    result = resumed(components, make, tmp_path, after=2)
    assert column(result, "component") == dict.fromkeys(range(300), 0)
    assert len(result.record["iterations"]) == len(components(make()).record["iterations"])


@pytest.mark.parametrize("step", ["trim", "colour", "split"])
def test_strong_components_resume_after_any_step(tmp_path, no_kernel, step):
    sample, strong = rings_in_a_row(), partial(components, strong=True)
    make = partial(sample.graph, engine="duckdb")
    steps = steps_of(strong(make()))
    result = resumed(strong, make, tmp_path, after=steps.index(step) + 1)
    assert column(result, "component") == expected(sample, True)
    assert steps_of(result) == steps


def test_the_command_opens_with_the_sizes_and_puts_the_largest_first(cli, write, embedded):
    edges = write("edges.csv", "src,dst\na,b\nx,y\ny,z\nz,y\n")
    lines = cli("components", edges, "--engine", embedded).out.splitlines()
    assert (
        lines[0] == "2 weakly connected components. The largest has 3 vertices (60%); the next 2."
    )
    assert [line.split() for line in lines[4:]] == [
        list(row) for row in ("xx", "yx", "zx", "aa", "ba")
    ]
    rows = cli("components", edges, "--strong", "--engine", embedded, "--format", "csv").csv()
    assert [row["id"] + row["component"] for row in rows] == ["yy", "zy", "aa", "bb", "xx"]


@pytest.mark.reference
@pytest.mark.parametrize("kind", ["directed", "undirected", "adjacency"])
def test_ldbc_wcc(engine, kind):
    if kind == "adjacency":
        graph = perron.read(LDBC / "wcc/dir-input", input_format="adjacency", engine=engine)
        assert labels(graph) == ldbc_answer("wcc/dir-output")
    else:
        answer = ldbc_answer(f"example/example-{kind}-WCC")
        assert labels(ldbc_example(kind, engine=engine)) == answer


@pytest.mark.reference
def test_graphx_followers(engine):
    graph = perron.read(DATA / "graphx/followers.txt", engine=engine)
    assert labels(graph) == {1: 1, 2: 1, 4: 1, 3: 3, 6: 3, 7: 3}


@pytest.mark.reference
@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("wiki-Vote.txt", [7066, 1300]),
        ("ca-GrQc.txt", [4158, 4158]),
        ("email-Eu-core.txt.gz", [986, 803]),
    ],
)
def test_snap_largest_components(engine, monkeypatch, name, sizes):
    if engine == "duckdb":
        limit_kernel(monkeypatch, 0)
    graph = perron.read(DATA / "snap" / name, engine=engine)
    found = [components(graph, strong=strong).record["findings"] for strong in (False, True)]
    assert [facts["largest"][0]["vertices"] for facts in found] == sizes


def test_a_long_path_goes_to_the_kernel_where_there_is_room(engine, monkeypatch):
    monkeypatch.setattr(strong_sql, "KERNEL_ARCS", 10)
    monkeypatch.setattr(strong_sql, "PATIENCE", 1)
    sample = Sample(list(range(301)), [(v, v + 1, 1.0) for v in range(300)] + [(200, 100, 1.0)])
    result = components(sample.graph(engine=engine), strong=True)
    assert column(result, "component") == expected(sample, True)
    if engine != "native":
        assert steps_of(result) == ["trim"] * (engine == "spark") + ["kernel"]


@pytest.mark.parametrize("patience", [0, 3, 16])
def test_a_long_graph_past_the_memory_limit_is_searched_in_files(monkeypatch, tmp_path, patience):
    monkeypatch.setattr(strong_sql, "KERNEL_ARCS", 10)
    monkeypatch.setattr(strong_sql, "PATIENCE", patience)
    monkeypatch.setattr(strong_sql, "_MAPPED_PER_VERTEX", 200_000)  # which passes the limit
    back = [(200, 100, 1.0), (7, 7, 1.0), (603, 602, 1.0), (602, 603, 1.0), (450, 449, 1.0)]
    sample = Sample(list(range(605)), back + [(v, v + 1, 1.0) for v in range(600)])
    graph = sample.graph(engine="duckdb", memory_limit="100MB", temp_dir=tmp_path)
    monkeypatch.setattr(type(graph._backend.sql), "room", lambda _: 100)
    result = components(graph, strong=True)
    assert column(result, "component") == expected(sample, True)
    assert steps_of(result)[patience:] == ["mapped"]
