"""Every algorithm in the catalog, on every engine and every kind of untidy graph.

A new algorithm is swept as soon as it declares itself. If it requires an argument that no other
has, give that a line in `arguments_for`. Its own tests hold the independent answers.
"""

import inspect
import itertools
import json
import math
import random
from dataclasses import replace
from functools import cache

import pyarrow.parquet as pq
import pytest

import perron
from perron.algorithms.catalog import algorithms
from tests.docs.pages import PERRON
from tests.graphs import NAMES, NUMBERS, Sample, linking, untidy_graph

pytestmark = pytest.mark.filterwarnings("ignore::perron.PerronWarning")

CATALOG = algorithms()
FLAGS = {"source": "--from", "sources": "--from", "target": "--to"}


def some_of_each():
    """Every kind in one small graph, since Spark takes seconds for each run and for each round."""
    a, b, c, hub, *leaves, lone = NAMES
    pairs = [(a, b), (b, c), (c, a), (a, b), (b, a), (c, c), (c, hub)]
    pairs += [(hub, leaf) for leaf in leaves[:4]] + [(leaves[0], hub), (leaves[1], leaves[0])]
    return linking([*pairs, *itertools.pairwise(leaves[4:])], [lone], weighted=True)


def costly(sample):
    """Without weights of 0, which not every algorithm takes as a cost."""
    return replace(sample, edges=[(u, v, w or 0.25) for u, v, w in sample.edges], weighted=True)


GRAPHS = {
    "some of each": some_of_each(),
    "asymmetric": untidy_graph(size=30),
    "undirected Unicode": costly(untidy_graph(seed=2, size=30, text=True, directed=False)),
    "zero weights": untidy_graph(seed=3, size=30, weighted=True),
    "ties": linking(itertools.pairwise([*NUMBERS, NUMBERS[0]]), directed=False),
    "hub": linking([(leaf, 0) for leaf in range(1, 100)] + [(0, 1), (0, 2)]),
    "long path": linking(itertools.pairwise(range(30, 0, -1))),
    "one loop": linking([(7, 7)]),
    "no edges": linking([], ["a", "b"]),
    "nothing": Sample([], []),
}
# On these an algorithm may have no answer. It must then say so, in the same words on every engine.
DEGENERATE = {"zero weights", "one loop", "no edges", "nothing"}
NO_ANSWER = {("eigenvector", "long path")}  # it needs a cycle

each_algorithm = pytest.mark.parametrize("name", CATALOG)
each_command = pytest.mark.parametrize("name", sorted(CATALOG.keys() & PERRON.commands.keys()))


def arguments_for(name, kind):
    """By the names of its parameters: what it requires, and what keeps a run short."""
    edges = GRAPHS[kind].edges or [(vertex, vertex, 1) for vertex in [*GRAPHS[kind].vertices, 0]]
    source, target = edges[0][0], edges[len(edges) // 2][1]
    takes = inspect.signature(CATALOG[name].function).parameters
    offered = {"source": source, "target": target, "sources": [source, target]}
    offered |= {"max_length": 4, "dimensions": 4}
    offered["iterations" if "iterations" in takes else "max_iterations"] = 3
    return {key: value for key, value in offered.items() if key in takes}


@pytest.fixture(scope="module")
def loaded():
    """Algorithms share each graph, so one that harmed it would fail those after it."""
    graph = cache(lambda kind, engine: GRAPHS[kind].graph(engine=engine))
    yield graph
    graph.cache_clear()


def answer(name, kind, graph):
    """The Result, or the words of a refusal."""
    try:
        return CATALOG[name].function(graph, **arguments_for(name, kind))
    except perron.InputError as error:
        if kind not in DEGENERATE and (name, kind) not in NO_ANSWER:
            raise
        return str(error)


def rows_of(table):
    """Sorted by all but the floats, whose last digits may order near ties differently."""
    rows = table.to_pylist()
    return sorted(rows, key=lambda row: repr([v for v in row.values() if type(v) is not float]))


def nearly(cell):
    return pytest.approx(cell, rel=1e-9, abs=1e-12) if type(cell) is float else cell


def assert_same_rows(found, expected):
    assert found.column_names == expected.column_names
    assert rows_of(found) == [
        {name: nearly(cell) for name, cell in row.items()} for row in rows_of(expected)
    ]


def assert_same(found, expected):
    if isinstance(found, str) or isinstance(expected, str):
        assert found == expected
    else:
        assert_same_rows(found.to_arrow(), expected.to_arrow())


def assert_as_declared(result, name, kind, engine):
    algorithm, sample, table = CATALOG[name].algorithm, GRAPHS[kind], result.to_arrow()
    assert table.column_names[: len(algorithm.columns)] == list(algorithm.columns)
    assert len(result) == len(table)
    for column in {algorithm.subject, *algorithm.vertex_columns} & {*table.column_names}:
        assert set(table[column].to_pylist()) <= {*sample.vertices, None}
    if algorithm.is_score:
        assert sorted(table["id"].to_pylist()) == sorted(sample.vertices)
    cells = [cell for column in table.columns for cell in column.to_pylist()]
    assert all(math.isfinite(cell) for cell in cells if type(cell) is float)
    assert cells or kind != "some of each"

    record = json.loads(json.dumps(result.record, allow_nan=False))
    assert (record["algorithm"], record["engine"]) == (name, engine)
    counts = record["graph"]["vertices"], record["graph"]["edges"]
    assert counts == (len(sample.vertices), len(sample.edges))


def check_engine(name, kind, engine, loaded):
    found = answer(name, kind, loaded(kind, engine))
    assert_same(found, answer(name, kind, loaded(kind, "native")))
    if not isinstance(found, str):
        assert_as_declared(found, name, kind, engine)


def test_the_catalog_has_every_public_algorithm():
    public = {name: getattr(perron, name) for name in perron.__all__}
    assert {name: entry.function for name, entry in CATALOG.items()}.items() <= public.items()
    assert {"pagerank", "components", "distances", "personalized_pagerank"} <= CATALOG.keys()


@pytest.mark.smoke
@each_algorithm
def test_spark_agrees(name, spark, loaded):
    check_engine(name, "some of each", "spark", loaded)


@each_algorithm
def test_spark_agrees_where_there_is_no_edge(name, spark, loaded):
    check_engine(name, "no edges", "spark", loaded)
    check_engine(name, "nothing", "spark", loaded)


@pytest.mark.parametrize("kind", GRAPHS)
@each_algorithm
def test_duckdb_agrees(name, kind, loaded):
    check_engine(name, kind, "duckdb", loaded)


@pytest.mark.parametrize("kind", GRAPHS)
@each_algorithm
def test_neither_threads_nor_the_order_of_the_input_count(name, kind, loaded):
    sample, shuffled = GRAPHS[kind], lambda rows: random.Random(0).sample(rows, len(rows))
    other = replace(sample, vertices=shuffled(sample.vertices), edges=shuffled(sample.edges))
    found = answer(name, kind, other.graph(threads=3))
    assert_same(found, answer(name, kind, loaded(kind, "native")))
    if isinstance(found, str):
        return
    assert_as_declared(found, name, kind, "native")
    order = CATALOG[name].algorithm.order
    if not order.by_group_size:
        first = found.top(5)[order.by].to_pylist()
        assert first == sorted(found.to_arrow()[order.by].to_pylist(), reverse=order.descending)[:5]


@pytest.mark.parametrize(
    ("kind", "engine"), [*((kind, "native") for kind in GRAPHS), ("some of each", "duckdb")]
)
@each_command
def test_the_command_gives_the_rows_of_the_function(name, kind, engine, loaded, cli, tmp_path):
    command = [name, *GRAPHS[kind].saved(tmp_path), "--engine", engine, "-o", "rows.parquet"]
    for key, given in arguments_for(name, kind).items():
        flag = FLAGS.get(key, f"--{key.replace('_', '-')}")
        command += [f"{flag}={value}" for value in (given if type(given) is list else [given])]
    outcome, expected = cli(*command), answer(name, kind, loaded(kind, "native"))
    if isinstance(expected, str):
        outcome.assert_refused()
    else:
        assert outcome.status == 0, outcome.err
        assert_same_rows(pq.read_table(tmp_path / "rows.parquet"), expected.to_arrow())
