"""Archives, typed files, folders of partitions, Delta tables and Spark's catalog."""

import bz2
import gzip
import lzma
import sys
import zipfile
from datetime import date
from decimal import Decimal

import deltalake
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.orc
import pyarrow.parquet as pq
import pytest

import perron
from perron.io import sources
from perron.io.text import cells
from tests.io.checks import exactly, rows_of

pytestmark = pytest.mark.filterwarnings("error::perron.PerronWarning")

EDGES = [("007", "b", 1.5), ("b", "c", 2.0)]
TABLE = pa.table(list(zip(*EDGES, strict=True)), names=["src", "dst", "w"])
CSV = "src,dst,w\n007,b,1.5\nb,c,2\n"


def edges(source, **options):
    return sorted(rows_of(perron.read(source, **options))[1])


def selected(source, query="SELECT * FROM t", **options):
    rows = perron.sql(query, {"t": source}, **options).to_arrow()
    return list(zip(*rows.to_pydict().values(), strict=True))


def zipped(path, entries):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return path


def as_stream(path):
    with pa.ipc.new_stream(path, TABLE.schema) as writer:
        writer.write_table(TABLE, max_chunksize=1)


def as_zipped_parquet(path):
    pq.write_table(TABLE, sink := pa.BufferOutputStream())
    zipped(path, {"e.parquet": sink.getvalue().to_pybytes()})


SAVED = {
    "e.orc": lambda path: pyarrow.orc.write_table(TABLE, path),
    "e.feather": lambda path: pyarrow.feather.write_feather(TABLE, path),
    "e.arrows": as_stream,
    "e.csv.xz": lambda path: path.write_bytes(lzma.compress(CSV.encode())),
    "e.zip": lambda path: zipped(path, {"d/e.csv": CSV, "__MACOSX/._e": "", "README.md": "Hi"}),
    "p.zip": as_zipped_parquet,
}


@pytest.mark.parametrize("name", SAVED)
def test_each_container_by_name_by_content_and_cut_off(name, embedded, tmp_path):
    SAVED[name](path := tmp_path / name)
    assert edges(path, weight="w", engine=embedded) == selected(path) == EDGES
    bare = path.rename(tmp_path / "bare")
    assert edges(bare, engine=embedded) == EDGES
    path.write_bytes(bare.read_bytes()[:-30])
    with pytest.raises(perron.InputError, match=f"{name} is (cut off|not a whole)"):
        perron.read(path, engine=embedded)


@pytest.mark.spark
def test_containers_on_spark(spark, tmp_path, monkeypatch):
    monkeypatch.setattr("perron.io.spark.backend.DRIVER_BYTES", 0)
    for name in ("e.orc", "e.feather", "e.csv.xz", "p.zip"):
        SAVED[name](path := tmp_path / name)
        assert selected(path, spark=spark) == EDGES
    assert edges(tmp_path / "e.orc", weight="w", spark=spark) == EDGES


def test_an_archive_of_several_tables_is_refused(tmp_path):
    with pytest.raises(perron.InputError, match=r"2 files: 'e\.csv', 'v\.csv'\. Unpack"):
        perron.read(zipped(tmp_path / "g.zip", {"e.csv": CSV, "v.csv": "id\nb\n"}))


@pytest.mark.parametrize("name", ["e.zip", "e.xz", "e.graphml.gz"])
def test_an_archive_that_expands_past_the_limit(name, tmp_path, monkeypatch):
    text, path = b"1,2\n" * 1_000_000, tmp_path / name
    if name == "e.zip":
        zipped(path, {"e.csv": text})
    elif name == "e.xz":
        path.write_bytes(lzma.compress(text, preset=0))
    else:
        edge = b'<edge source="1" target="2"/>'
        path.write_bytes(gzip.compress(b"<graphml><graph>%s</graph></graphml>" % (edge * 50_000)))
    assert perron.read(path).vertex_count == 2
    monkeypatch.setattr(sources, "FREE_BYTES", 1 << 20)
    with pytest.raises(perron.InputError, match="limit of 250 times"):
        perron.read(path)


@pytest.mark.parametrize("codec", ["gzip", "bz2", "zstd"])
def test_streamed_text_may_expand_without_limit(codec, write, monkeypatch):
    monkeypatch.setattr(sources, "FREE_BYTES", 0)
    packed = pa.compress(b"1,2\n" * 100_000, codec, True) if codec != "bz2" else None
    path = write("e", packed or bz2.compress(b"1,2\n" * 100_000))
    assert path.stat().st_size * sources.MAX_EXPANSION < 400_000
    assert perron.read(path).edge_count == 100_000


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_limit_on_a_line_is_exact(end, write, monkeypatch):
    monkeypatch.setattr(sources, "CHUNK_BYTES", 64)
    monkeypatch.setattr(sources, "MAX_LINE_BYTES", 1000)
    fits, too_long = (f"src,dst{end}a,{'x' * n}{end}b,c{end}" for n in (998, 1000))
    assert perron.read(write("e.csv", fits)).edge_count == 2
    with pytest.raises(perron.InputError, match="limit of 1 kB"):
        perron.read(write("e.csv", too_long))


def test_a_long_quoted_cell(write, monkeypatch):
    note = ('some, ""words"" ' * 10 + "\n") * 14_000
    path = write("e.csv", f'src,dst,note\na,b,"{note}"\nb,c,x\n')
    assert edges(path) == selected(path) == [("a", "b", note.replace('""', '"')), ("b", "c", "x")]
    monkeypatch.setattr(cells, "MAX_QUOTED_BYTES", 1 << 20)
    with pytest.raises(perron.InputError, match=r"line 2: .*limit of 16 MiB"):
        perron.read(path)


FOLDERS = ["w=1.5/zip=007/day=2024-01-31", "w=3/zip=a%2Fb/day=__HIVE_DEFAULT_PARTITION__"]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_partition_columns(suffix, engine, write, tmp_path, monkeypatch):
    monkeypatch.setattr("perron.io.spark.backend.DRIVER_BYTES", 0)
    for dst, folder in enumerate(FOLDERS):
        path = write(f"run=1/t/{folder}/part.{suffix}", f"src,dst\n9,{dst}\n")
        if suffix == "parquet":
            pq.write_table(pa.table({"src": [9], "dst": [dst]}), path)
    root = tmp_path / "run=1/t"
    expected = [(9, 0, 1.5, "007", "2024-01-31"), (9, 1, 3.0, "a/b", None)]
    assert exactly(edges(root, weight="w", engine=engine)) == exactly(expected)
    expected[0] = (9, 0, 1.5, "007", date(2024, 1, 31))
    assert exactly(selected(root / "*", engine=engine)) == exactly(expected)


def test_ids_in_folder_names(embedded, tmp_path):
    pq.write_to_dataset(TABLE, tmp_path / "t", ["src"])
    assert edges(tmp_path / "t", engine=embedded) == EDGES
    pq.write_to_dataset(TABLE.append_column("source", [["web", "app"]]), tmp_path / "u", ["source"])
    assert edges(tmp_path / "u", engine=embedded) == [(*EDGES[0], "web"), (*EDGES[1], "app")]


def test_a_bad_weight_in_a_folder_name(write, tmp_path):
    write("t/w=-1/e.csv", "src,dst\na,b\n")
    with pytest.raises(perron.InputError, match=r"folder name of .*e\.csv, the weight .* negative"):
        perron.read(tmp_path / "t", weight="w")


@pytest.fixture
def delta(tmp_path):
    """Overwritten once, and with a row deleted."""
    path = tmp_path / "lake"
    deltalake.write_deltalake(path, TABLE.set_column(1, "dst", [["x", "y"]]), partition_by="w")
    deltalake.write_deltalake(path, TABLE, mode="overwrite")
    deltalake.write_deltalake(path, TABLE.set_column(0, "src", [["z", "z"]]), mode="append")
    deltalake.DeltaTable(path).delete("src = 'z'")
    return path


def test_a_delta_table_has_only_its_current_rows(delta, engine):
    assert edges(delta, weight="w", engine=engine) == EDGES
    assert sorted(selected(delta, engine=engine)) == EDGES


def test_a_delta_table_that_allows_deletion_vectors(tmp_path):
    deltalake.write_deltalake(
        tmp_path, TABLE, configuration={"delta.enableDeletionVectors": "true"}
    )
    deltalake.DeltaTable(tmp_path).delete("src = 'b'")
    assert edges(tmp_path) == selected(tmp_path) == EDGES[:1]


def test_a_delta_table_is_never_taken_for_its_files(delta, monkeypatch):
    with pytest.warns(perron.PerronWarning, match=r"Delta table .*lake .*deleted"):
        perron.read(delta / "*/*.parquet")
    with pytest.raises(perron.InputError, match="only input"):
        perron.read([delta, delta])
    monkeypatch.setitem(sys.modules, "deltalake", None)
    with pytest.raises(perron.InputError, match=r"Delta table.*\[delta]"):
        perron.read(delta)


@pytest.mark.parametrize(
    ("lake", "log"), [("Iceberg", "metadata/v1.metadata.json"), ("Hudi", ".hoodie/x.commit")]
)
def test_other_lakes_are_refused_by_name(lake, log, write, tmp_path):
    write(f"t/{log}", "{}")
    pq.write_table(TABLE, write("t/data/0.parquet", ""))
    for read in (edges, selected):
        with pytest.raises(perron.InputError, match=f"Apache {lake} table.*write.parquet"):
            read(tmp_path / "t")
    with pytest.warns(perron.PerronWarning, match=f"{lake} table"):
        assert edges(tmp_path / "t/data") == EDGES


@pytest.mark.spark
def test_a_table_in_the_catalog(spark):
    spark.sql("SELECT * FROM VALUES (1, 2), (2, 3) AS t(src, dst)").createTempView("t")
    try:
        assert edges("table:t", spark=spark) == [(1, 2), (2, 3)]
        assert selected("table:t", "SELECT SUM(dst) AS n FROM t", spark=spark) == [(5,)]
        assert spark.table("t").count() == 2
    finally:
        spark.catalog.dropTempView("t")
    for name in ("table:t", "table:no such"):
        with pytest.raises(perron.InputError, match=f"Spark cannot read {name}"):
            perron.read(name, spark=spark)


def test_only_spark_has_a_catalog(cli, write):
    cli("degrees", "table:e").assert_refused("table:e", "--engine spark")
    cli("sql", "FROM t", "--table", "t=table:e").assert_refused("table:e", "--engine spark")
    write("table:e", "1 2\n")
    assert edges("table:e") == [(1, 2)]


def test_pandas_stores_its_index_last(engine, tmp_path):
    calls = pd.DataFrame({"fan": list("aab"), "star": list("bbc")})
    counts = calls.groupby(["fan", "star"]).size().to_frame("calls")
    counts.to_parquet(path := tmp_path / "calls.parquet")
    expected = [("a", "b", 2), ("b", "c", 1)]
    assert edges(path, engine=engine) == rows_of(perron.Graph(counts))[1] == expected


@pytest.mark.parametrize("ends", [("u", "v"), ("fan", "star")])
def test_an_index_that_names_the_edges(ends, tmp_path):
    frame = pd.DataFrame([(1, 2), (3, 4)], pd.Index([8, 5], name="edge"), ends)
    frame.to_parquet(path := tmp_path / "e.parquet")
    assert rows_of(perron.Graph(frame))[1] == edges(path) == [(1, 2, 8), (3, 4, 5)]


def test_a_column_of_mixed_types_is_text():
    frame = pd.DataFrame({"u": [1, 2, 3], "v": [2, 3, 1], "osmid": [7, [8, 9], None]})
    assert rows_of(perron.Graph(frame))[1] == [(1, 2, "7"), (2, 3, "[8, 9]"), (3, 1, None)]
    assert frame["osmid"][1] == [8, 9]
    with pytest.raises(perron.InputError, match=r"'osmid' .* mixes types"):
        perron.Graph(frame, src="osmid", dst="v")


@pytest.mark.parametrize("kind", [pa.decimal32(5, 1), pa.decimal256(5, 1), pa.decimal256(50, 1)])
def test_decimal_ids_of_any_width(kind, embedded):
    ids = pa.array([Decimal("1.5"), Decimal("20.0")], kind)
    ranks = perron.degrees(perron.Graph({"src": ids, "dst": ids[::-1]}, engine=embedded))
    assert list(map(str, ranks.to_arrow()["id"].to_pylist())) == ["1.5", "20.0"]


@pytest.mark.parametrize(
    ("prices", "numbers"),
    [
        (["$9.00", "$1,100.50", "($5.00)"], [9, 1100.5, -5]),
        (["9,00 €", "1.100,50 €", "-5,00 €"], [9, 1100.5, -5]),
    ],
)
def test_money_gets_a_warning_whose_advice_is_true(prices, numbers, engine):
    table = {"price": prices, "item": ["$ signs", "A1", "5"]}
    with pytest.warns(perron.PerronWarning, match="'price' of t looks like money") as said:
        selected(table, "SELECT MAX(price) FROM t", engine=engine)
    (advice,) = (str(each.message) for each in said if each.category is perron.PerronWarning)
    query = f"SELECT {advice.partition('write ')[2][:-1]} AS n FROM t"
    assert selected(table, query, engine=engine) == [(number,) for number in numbers]
