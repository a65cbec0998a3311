"""Executors read files with the meaning that the embedded engines give them."""

import bz2
import random
import subprocess
import sys

import pyarrow as pa
import pytest
from pyspark import cloudpickle

import perron
from perron.engines.spark.shipping import self_contained
from perron.io.columns import Picks
from perron.io.spark.text import FileTask, SplitReader, Tallied
from perron.io.text.delimited import DelimitedParser
from tests.io import cases
from tests.io.checks import check_case

pytestmark = pytest.mark.spark

# The parser is the same code everywhere, so a sample of its cases is enough; finding files is not.
PARSING = [*cases.IDS, *cases.DELIMITERS, *cases.COMMENTS, *cases.HEADERS, *cases.WEIGHTS]
CASES = [*PARSING[::12], *cases.VERTICES[::6], *cases.FORMATS[::3], *cases.FILES]


@pytest.mark.parametrize("case", [c for c in CASES if not c.embedded_only], ids=lambda c: c.name)
def test_case(spark, write, case):
    check_case(case, "spark", write)


@pytest.mark.parametrize("pack", [bytes, lambda data: bz2.compress(data, 1)], ids=["txt", "bz2"])
def test_line_numbers_are_exact_across_splits(spark, write, request, monkeypatch, pack):
    monkeypatch.setattr("perron.io.spark.files.LEAST_SHARE_BYTES", 1000)
    rng = random.Random(1)
    lines = ["# links", "", *(f"{rng.random():.12f}\t{rng.random():.12f}" for _ in range(20_000))]
    lines[17_344] = "alone"
    path = write(f"edges.{request.node.callspec.id}", pack("\r\n".join(lines).encode()))
    splits = {"spark.sql.files.maxPartitionBytes": str(path.stat().st_size // 4)}
    with pytest.raises(perron.InputError, match=r"line 17345: the row is short"):
        perron.read(path, spark=spark, conf=splits, partitions=7)


def test_a_line_break_in_quotes_is_refused_by_name(spark, write, monkeypatch):
    small = write("e.csv", 'src,dst\na,b\n"c\nd",e\n')
    assert perron.read(small, spark=spark).edge_count == 2
    monkeypatch.setattr("perron.io.spark.backend.DRIVER_BYTES", 0)
    with pytest.raises(perron.InputError, match="line 3: a quoted cell holds a line break"):
        perron.read(small, spark=spark, skip_bad_rows=True)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_number_of_shares_reads_each_line_once(write, ending):
    lines = [[f"{n},{n * n}" for n in numbers] for numbers in (range(12), range(12, 20))]
    paths = [write(f"{at}.csv", ending.join(part) + ending * at) for at, part in enumerate(lines)]
    sizes = {str(path): path.stat().st_size for path in paths}
    reader = pair_reader(*sizes)
    for shares in range(1, sum(sizes.values()) + 2, 3):
        batches = reader.read_shares(sizes, shares, iter([pa.record_batch({"id": range(shares)})]))
        rows = pa.Table.from_batches(batches).to_pylist()
        assert [(row["c0"], row["c1"]) for row in rows if not row["tally"]] == [
            (n, n * n) for n in range(20)
        ]


def pair_reader(*names):
    parser = DelimitedParser(",", 2, Picks({"src": 0, "dst": 1}, {}, {}))
    columns = {"src": None, "dst": None}
    return SplitReader(
        {name: FileTask(name, parser, 0) for name in names}, Tallied(columns, list(columns)), None
    )


WITHOUT_PERRON = """
import pickle, sys, pyarrow as pa
sys.modules["perron"] = sys.modules["numba"] = None
read = pickle.loads(sys.stdin.buffer.read())
for lines in ([b"1,2\\n", b"3,4\\n"], [b'"a", b\\n']):
    batch = pa.record_batch({"line": lines, "start": [0] * len(lines)})
    print(next(read(iter([batch]))).drop_columns("tally").to_pylist()[-1])
"""


def test_executors_need_not_have_perron():
    reader = pair_reader("e")
    packed = cloudpickle.dumps(self_contained(reader.read_lines))
    done = subprocess.run([sys.executable, "-c", WITHOUT_PERRON], input=packed, capture_output=True)
    assert done.stdout.decode().splitlines() == [
        "{'c0': 3, 'text0': None, 'c1': 4, 'text1': None}",
        "{'c0': None, 'text0': 'a', 'c1': None, 'text1': 'b'}",
    ], done.stderr.decode()
