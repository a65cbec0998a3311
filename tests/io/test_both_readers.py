"""The edge reader and the table reader differ in their layout policies, and in nothing else."""

import graphlib

import grimp
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import perron
from perron.io import sources
from tests.io.checks import rows_of


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,200.5", "300"], [1200.5, 300]),
        (["1,200.5", "2,000", "1,000,000"], [1200.5, 2000, 1e6]),
        (["1.200,5", "2.000", "1,500"], [1200.5, 2000, 1.5]),
        (["1\xa0200,5", "3\u202f000"], [1200.5, 3000]),
    ],
)
def test_weights_are_the_numbers_that_sql_reads(cells, numbers, embedded, write):
    path = write("e.csv", "src;dst;w\n" + "".join(f"a;b;{cell}\n" for cell in cells))
    edges = rows_of(perron.read(path, weight="w", engine=embedded))[1]
    assert sorted(row[2] for row in edges) == sorted(numbers)
    assert perron.sql("FROM t", {"t": path}).to_arrow()["w"].to_pylist() == numbers


@pytest.mark.parametrize("chunk", [8, 1000])
@pytest.mark.parametrize("cells", [["1,200.5", "2,5"], ["1,200.5", "1.200,5"]])
def test_weights_in_two_conventions_are_refused(cells, chunk, write, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK_BYTES", chunk)
    path = write("e.csv", "src;dst;w\n" + "".join(f"a;b;{cell}\n" for cell in cells))
    with pytest.raises(perron.InputError, match=r"line 3: .*thousands"):
        perron.read(path, weight="w")


@pytest.mark.parametrize("cells", [["2,000", "1,200.5", "x"], ["2.000", "1.200,5", "x"]])
def test_thousands_far_from_their_proof(cells, embedded, write, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK_BYTES", 8)
    path = write("e.csv", "src;dst;w\n" + "".join(f"a;b;{cell}\n" for cell in cells))
    with pytest.warns(perron.PerronWarning, match="Skipped 1 bad row") as caught:
        graph = perron.read(path, weight="w", skip_bad_rows=True, engine=embedded)
    assert sorted(row[2] for row in rows_of(graph)[1]) == [1200.5, 2000]
    assert len(caught) == 1


def test_both_doubt_a_point_between_semicolons(write):
    path = write("e.csv", "src;dst;w\na;b;1.200\nb;c;950\n")
    with pytest.warns(perron.PerronWarning, match="'1.200' were read as decimals"):
        perron.read(path, weight="w")
    with pytest.warns(perron.PerronWarning, match="'1.200' were read as decimals"):
        perron.sql("FROM t", {"t": path})


def test_weights_as_text_in_parquet(engine, tmp_path):
    rows = pa.table({"src": [1, 2], "dst": [2, 3], "w": ["1,200.5", "7"]})
    pq.write_table(rows, path := tmp_path / "e.parquet")
    graph = perron.read(path, weight="w", engine=engine)
    assert sorted(rows_of(graph)[1]) == [(1, 2, 1200.5), (2, 3, 7.0)]


def test_no_module_of_io_imports_itself_by_any_route():
    imports = grimp.build_graph("perron", cache_dir=None)
    modules = imports.find_descendants("perron.io")
    needs = {name: imports.find_modules_directly_imported_by(name) & modules for name in modules}
    assert set(graphlib.TopologicalSorter(needs).static_order()) == modules
