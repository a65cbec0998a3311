import hashlib
from collections import Counter
from math import comb

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from perron import InputError, generate_graph
from perron.jobs.generate import graph, output
from perron.jobs.generate.rmat import draw_edges, scramble

SEVERAL_CHUNKS = 270_001


@pytest.fixture
def generated(tmp_path):
    def lines(**options):
        generate_graph(tmp_path / "edges.txt", **options)
        return [
            tuple(line.split("\t")) for line in (tmp_path / "edges.txt").read_text().splitlines()
        ]

    return lines


@pytest.mark.parametrize("bits", [1, 2, 7, 16])
def test_scrambling_is_a_permutation(bits):
    numbers = np.arange(2**bits, dtype=np.uint64)
    assert np.array_equal(np.sort(scramble(numbers, bits, 5)), numbers)


@pytest.mark.parametrize("scale", [1, 3, 4, 5])
def test_each_cell_is_as_likely_as_the_kronecker_power_says(scale):
    count = 400_000
    packed = draw_edges(scale, count, 3, 0)
    original = np.argsort(scramble(np.arange(2**scale, dtype=np.uint64), scale, 3))
    seen = np.zeros((2**scale, 2**scale))
    np.add.at(seen, (original[packed >> 32], original[packed & 0xFFFFFFFF]), 1)
    expected = np.full((1, 1), count)
    for _ in range(scale):
        expected = np.kron(expected, [[0.57, 0.19], [0.19, 0.05]])
    assert np.all(abs(seen - expected) < 5 * np.sqrt(expected) + 2)


def test_vertex_count_is_the_models_and_hubs_are_scattered(generated):
    edges = generated(scale=16, edges=SEVERAL_CHUNKS)
    degrees = Counter(int(end) for edge in edges for end in edge)
    expected = sum(
        comb(16, ones) * (1 - (1 - 0.76 ** (16 - ones) * 0.24**ones) ** (2 * len(edges)))
        for ones in range(17)
    )
    assert len(edges) == SEVERAL_CHUNKS
    assert len(degrees) == pytest.approx(expected, rel=0.01)
    hubs = [vertex for vertex, _ in degrees.most_common(137)]
    assert np.mean([vertex.bit_count() for vertex in hubs]) == pytest.approx(8, abs=1)


@pytest.mark.parametrize(("ids", "kind"), [("plain", int), ("sparse", int), ("text", str)])
def test_shuffled_has_the_lines_of_sorted(generated, ids, kind):
    options = {"scale": 9, "ids": ids, "weights": True}
    ordered, shuffled = generated(**options), generated(order="shuffled", **options)
    assert ordered != shuffled
    assert ordered == sorted(shuffled, key=lambda line: (kind(line[0]), kind(line[1])))
    weights = [float(line[2]) for line in ordered]
    assert 0.01 <= min(weights) < 0.1
    assert 9.9 < max(weights) <= 10


@pytest.mark.parametrize("scale", [1, 10, 32])
def test_every_kind_of_id_names_the_same_graph(generated, scale):
    plain, sparse, text = (
        [end for edge in generated(scale=scale, edges=5000, ids=ids) for end in edge]
        for ids in ("plain", "sparse", "text")
    )
    names = set(zip(plain, sparse, text, strict=True))
    assert len(names) == len(set(plain)) == len(set(sparse)) == len(set(text))
    assert 2 ** (scale - 1) <= max(map(int, plain)) < 2**scale
    assert 2**62 <= max(map(int, sparse)) < 2**63
    assert all(word.isalpha() and 9 <= len(word) <= 16 for word in text)


@pytest.mark.parametrize("name", ["g.txt", "g.csv.gz", "g.parquet"])
def test_bytes_depend_on_the_seed_and_not_on_the_cores(tmp_path, monkeypatch, name):
    def content(seed, cores):
        monkeypatch.setattr(output, "cores", lambda: cores)
        generate_graph(tmp_path / name, edges=SEVERAL_CHUNKS, seed=seed, order="shuffled")
        return (tmp_path / name).read_bytes()

    assert content(1, cores=1) == content(1, cores=4) != content(2, cores=4)


def test_a_seed_means_the_same_in_every_release(tmp_path):
    generate_graph(tmp_path / "g.txt", edges=SEVERAL_CHUNKS, ids="text", weights=True)
    assert hashlib.sha256((tmp_path / "g.txt").read_bytes()).hexdigest()[:16] == "f67e7edef02678dd"


@pytest.mark.parametrize(
    ("name", "delimiter"),
    [("g.csv", ","), ("G.TSV.GZ", "\t"), ("g.psv.bz2", "|"), ("g.csv.zst", ","), ("g.parquet", "")],
)
def test_every_format_holds_the_same_rows(cli, monkeypatch, name, delimiter):
    monkeypatch.setattr(graph, "_CHUNK_EDGES", 100)
    for target in ("bare.txt", name):
        outcome = cli("generate", "graph", "--scale=6", "--ids=sparse", "--weights", "-o", target)
        assert (outcome.status, outcome.out) == (0, "")
        assert f"Wrote 1,024 edges to {target}" in outcome.err
    if delimiter:
        source = pa.input_stream(name) if name.endswith(".zst") else name
        rows = pd.read_csv(source, sep=delimiter)
    else:
        rows = pd.read_parquet(name)
    expected = pd.read_csv("bare.txt", sep="\t", names=["src", "dst", "weight"])
    pd.testing.assert_frame_equal(rows, expected, check_exact=True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--scale 0", ["--scale", "1 to 32"]),
        ("--scale 33", ["--scale", "1 to 32"]),
        ("--edges 0", ["--edges"]),
        ("--seed -1", ["--seed"]),
        ("--edges 1000000000000000", ["8.0 PB of memory", "Lower --edges"]),
        ("-o g.xlsx", ["g.xlsx", ".parquet"]),
        ("-o g.parquet.gz", ["g.parquet.gz"]),
        ("-o missing/g.txt", ["folder does not exist"]),
    ],
)
def test_refusals_write_nothing(cli, tmp_path, arguments, words):
    cli("generate", "graph", "-o", "g.txt", *arguments.split()).assert_refused(*words)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("option", [{"order": "random"}, {"ids": "words"}, {"edges": 1e3}])
def test_python_arguments_are_checked(tmp_path, option):
    with pytest.raises(InputError, match=f"^{next(iter(option))}"):
        generate_graph(tmp_path / "g.txt", **option)


def test_an_interrupted_run_leaves_the_old_file(tmp_path, write, monkeypatch):
    def interrupt(label, *_):
        if label == "Writing":
            raise KeyboardInterrupt

    old = write("g.txt", "1\t2\n")
    monkeypatch.setattr(output, "advance", interrupt)
    with pytest.raises(KeyboardInterrupt):
        generate_graph(old, edges=SEVERAL_CHUNKS)
    assert list(tmp_path.iterdir()) == [old]
    assert old.read_text() == "1\t2\n"
