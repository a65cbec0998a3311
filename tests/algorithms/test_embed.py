import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

import perron
from perron.algorithms.embed import Method
from tests.graphs import untidy_graph, untidy_graphs
from tests.run.interruptions import interrupt


def vectors(result):
    return np.column_stack(result.to_arrow().columns[1:])


def by_dense_powers(sample, dimensions, seed=0, hop_weights=(1, 2, 4)):
    place = {id: at for at, id in enumerate(sorted(sample.vertices))}
    matrix = np.zeros((len(place),) * 2)
    for u, v, weight in sample.arcs():
        matrix[place[u], place[v]] += weight
    matrix = matrix + matrix.T if sample.directed else matrix
    walk = matrix / np.maximum(matrix.sum(1, keepdims=True), 1e-300)
    mix = sum(w * np.linalg.matrix_power(walk, k) for k, w in enumerate(hop_weights, 1))
    rows = mix @ Method(dimensions, seed, []).signs(range(dimensions), len(place))
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths < 1e-11, np.inf, lengths)


def test_every_engine_gives_the_projected_powers(engine):
    sample = untidy_graph(text=True, weighted=True)
    result = perron.embed(sample.graph(engine=engine), dimensions=35, seed=3, hop_weights=[1, 3])
    table, expected = result.to_arrow(), by_dense_powers(sample, 35, 3, [1, 3])
    assert table.column_names == ["id", *(f"e{at}" for at in range(1, 36))]
    assert table["id"].to_pylist() == sorted(sample.vertices)
    assert np.allclose(vectors(result), expected, 0, 1e-12)
    assert result.record["findings"]["zero_vectors"] == (~expected.any(1)).sum() >= 3


@given(untidy_graphs())
@settings(max_examples=30)
def test_untidy_graphs_in_so_few_dimensions_that_signs_cancel(sample):
    found = vectors(perron.embed(sample.graph(), dimensions=2))
    assert np.allclose(found, by_dense_powers(sample, 2), 0, 1e-7)


def test_signs_are_fair_unrelated_and_set_by_the_seed():
    signs = np.hstack([Method(8, seed, []).signs(range(8), 10_000) for seed in (0, 1)]).astype(
        float
    )
    assert set(signs.ravel()) == {-1, 1}
    assert np.abs(signs.mean(0)).max() < 0.04
    assert np.abs(signs.T @ signs / 10_000 - np.eye(16)).max() < 0.04


def planted():
    return np.array(nx.planted_partition_graph(2, 40, 0.4, 0.01, seed=1).edges)


def test_vectors_of_one_community_point_the_same_way_at_any_thread_count():
    ends = dict(zip(("src", "dst"), planted().T, strict=True))
    one, many = (vectors(perron.embed(perron.Graph(ends, threads=n))) for n in (1, 3))
    cosines = one @ one.T
    assert (one == many).all()
    assert cosines[:40, :40].mean() > cosines[:40, 40:].mean() + 0.4


def test_learn_takes_the_output_as_features(spark, cli, write):
    write("edges.csv", "src,dst\n" + "".join(f"{u},{v}\n" for u, v in planted()))
    write("people.csv", "id,club\n" + "".join(f"{v},{'ab'[v // 40]}\n" for v in range(80)))
    options = "--vertices people.csv --show club --dimensions 8 -o features.parquet"
    assert cli("embed", "edges.csv", *options.split()).status == 0
    fit = perron.classify("features.parquet", label="club", features=[*range(2, 10)], spark=spark)
    assert fit.record["findings"]["test"]["accuracy"] > 0.85


def test_no_vertices_give_no_rows(embedded):
    graph = perron.Graph({"src": [1], "dst": [2]}, engine=embedded).subgraph(vertices="id > 5")
    assert perron.embed(graph, dimensions=2).to_arrow().shape == (0, 3)


def test_vectors_that_do_not_fit_are_refused(embedded):
    ends = np.arange(50_000)
    graph = perron.Graph({"src": ends, "dst": ends[::-1]}, engine=embedded, memory_limit="200MB")
    with pytest.raises(perron.InputError, match=r"need about 413 MB.*fewer dimensions="):
        perron.embed(graph, dimensions=1024)


@pytest.mark.parametrize(
    "given",
    ["--dimensions=0", "--seed=-1", "--hop-weights=0,0", "--hop-weights=a", "--hop-weights=nan"],
)
def test_bad_options_are_refused_before_reading(cli, given):
    cli("embed", "absent.csv", given).assert_refused(given.partition("=")[0])


def test_an_interrupted_run_carries_on(tmp_path):
    graph = untidy_graph().graph
    interrupt(perron.embed, graph(checkpoint_dir=tmp_path), after=32)
    result = perron.embed(graph(checkpoint_dir=tmp_path, resume=True))
    assert result.record["resumed_after"] == 2
    assert (vectors(result) == vectors(perron.embed(graph()))).all()
