import csv
import json
import os

import openpyxl
import pyarrow.parquet
import pytest

import perron
from perron.io import writers
from perron.model.record import Metrics
from tests.graphs import column

AWKWARD = [
    "=1+1",
    "[red]x[/red]",
    "\x1b[2Jgone",
    'a,"b"',
    "'; DROP TABLE t; --",
    " padded ",
    "007",
    "#tag",
]


@pytest.fixture
def chain(write):
    return write("chain.csv", "".join(f"{n},{n + 1}\n" for n in range(30)))


@pytest.fixture
def awkward(tmp_path):
    path = tmp_path / "awkward.parquet"
    pyarrow.parquet.write_table(pyarrow.table({"src": AWKWARD[:-1], "dst": AWKWARD[1:]}), path)
    return path


def read_back(path):
    if path.suffix == ".parquet":
        return [tuple(row.values()) for row in pyarrow.parquet.read_table(path).to_pylist()]
    if path.suffix == ".xlsx":
        rows = list(openpyxl.load_workbook(path).active.iter_rows(min_row=2))
        assert {row[0].data_type for row in rows} == {"s"}
        return [(openpyxl.utils.escape.unescape(name.value), rank.value) for name, rank in rows]
    with path.open(encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            return [tuple(json.loads(line).values()) for line in file]
        rows = list(csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t"))
        return [(name, float(rank)) for name, rank in rows[1:]]


@pytest.mark.parametrize("suffix", writers.SUFFIXES)
def test_every_file_format_keeps_ids_and_floats(cli, embedded, awkward, tmp_path, suffix):
    outcome = cli("pagerank", awkward, "--engine", embedded, "-o", f"ranks{suffix}")
    assert outcome.status == 0
    expected = column(perron.pagerank(perron.read(awkward, engine=embedded)), "pagerank")
    rows = read_back(tmp_path / f"ranks{suffix}")
    assert [name for name, _ in rows] == list(expected) == AWKWARD[::-1]
    exact = suffix != ".xlsx" and embedded == "native"  # a workbook holds 16 digits
    assert dict(rows) == pytest.approx(expected, rel=0 if exact else 1e-14, abs=0)
    assert (".xlsx" in outcome.err and "formula" in outcome.err) == (suffix in (".csv", ".tsv"))


def test_the_table_shows_markup_and_control_codes_as_text(cli, awkward):
    outcome = cli("pagerank", awkward)
    assert "[red]x[/red]" in outcome.out
    assert "\\x1b[2Jgone" in outcome.out
    assert "\x1b" not in outcome.out + outcome.err


def test_the_table_has_twenty_rows_and_other_formats_all(cli, chain):
    assert len(cli("degrees", chain).out.splitlines()) == 2 + 20
    assert len(cli("degrees", chain, "--top", 25).out.splitlines()) == 2 + 25
    assert len(cli("degrees", chain, "--format", "json").json()) == 31
    assert len(cli("degrees", chain, "--format", "csv", "--top", 3).csv()) == 3
    assert cli("degrees", chain, "--format", "json", "--top", 0).json() == []


def test_json_ids_become_strings_if_any_is_past_2_to_the_53(cli, write, embedded):
    def top_id(largest):
        path = write("e.csv", f"{largest},1\n2,1\n")
        return cli("pagerank", path, "--format", "json", "--top", 1, "--engine", embedded).json()[
            0
        ]["id"]

    assert top_id(2**53) == 1
    assert top_id(2**53 + 1) == top_id(-(2**53) - 1) == "1"


def test_show_and_by(cli, write, engine):
    write("e.csv", "1,2\n3,2\n3,1\n")
    write("v.csv", 'id,"Full `name""",age\n1,Ada,36\n2,Bo\n3,Cy,41\n')
    rows = cli(
        "degrees", "e.csv", "--vertices", "v.csv", "--show", 'full `name"', "--show", "age",
        "--by", "age", "--format", "json", "--engine", engine,
    ).json()  # fmt: skip
    assert [(row['Full `name"'], row["age"]) for row in rows] == [
        ("Cy", 41),
        ("Ada", 36),
        ("Bo", None),
    ]


def test_unknown_output_columns_list_the_real_ones(cli, chain):
    cli("degrees", chain, "--by", "rank").assert_refused("'rank'", "in_degree")
    cli("degrees", chain, "--show", "name").assert_refused("'name'", "--vertices")
    cli("degrees", chain, "-o", "out.txt").assert_refused(".parquet")


def test_too_many_rows_for_a_worksheet(cli, chain, tmp_path, monkeypatch):
    monkeypatch.setattr(writers, "SHEET_ROWS", 10)
    cli("degrees", chain, "-o", "out.xlsx").assert_refused("--top")
    assert not (tmp_path / "out.xlsx").exists()


@pytest.mark.parametrize("option", ["-o", "--record", "--report"])
def test_an_input_is_never_overwritten(cli, chain, tmp_path, option):
    before = chain.read_bytes()
    (tmp_path / "alias.csv").symlink_to(chain)
    for target in ("chain.csv", "alias.csv"):
        cli("pagerank", "ch*.csv", option, target).assert_refused("overwrite the input")
    assert chain.read_bytes() == before


@pytest.mark.parametrize("option", ["--record", "--report"])
def test_a_folder_in_the_way_is_refused_before_any_work(cli, chain, tmp_path, option):
    (tmp_path / "runs").mkdir()
    cli("degrees", chain, "-o", "out.csv", option, "runs").assert_refused(option, "runs")
    assert not (tmp_path / "out.csv").exists()


def test_the_record(cli, chain, tmp_path):
    assert (
        cli(
            "pagerank", chain, "--iterations", 3, "--record", "run.json", "--report", "run.html"
        ).status
        == 0
    )
    record = json.loads((tmp_path / "run.json").read_text())
    assert (record["version"], record["algorithm"], record["engine"]) == (1, "pagerank", "native")
    assert (record["stop"], record["graph"]["vertices"], record["graph"]["edges"]) == (
        "iterations",
        31,
        30,
    )
    assert [phase["name"] for phase in record["phases"]] == ["load", "prepare", "iterate", "top"]
    assert [step["index"] for step in record["iterations"]] == [1, 2, 3]
    assert {step[name] for step in record["iterations"] for name in Metrics.__annotations__} == {
        None
    }
    assert record["error_bound"] == record["iterations"][-1]["details"]["error_bound"]
    assert record["summary"][0] in (tmp_path / "run.html").read_text()


def test_info_in_each_format(cli, chain):
    assert "1 sink" in cli("info", chain).out
    assert cli("info", chain, "--format", "csv").csv()[0]["edges"] == "30"
    facts = cli("info", chain, "--format", "json").json()
    assert (facts["vertices"], facts["heaviest"][0]["id"]) == (31, 1)


def test_results_in_python(awkward, tmp_path):
    graph = perron.read(awkward)
    result = perron.pagerank(graph)
    assert list(result.to_pandas()["id"]) == AWKWARD[::-1]
    assert "8 vertices" in repr(graph) and "8 vertices" in graph._repr_html_()
    assert "#tag" in repr(result)
    assert "&#x27;; DROP" in result._repr_html_()
    with pytest.raises(perron.InputError, match="overwrite the input"):
        result.write(awkward)
    with pytest.raises(perron.InputError, match=r"perron\.read"):
        perron.pagerank("edges.csv")


def test_binary_ids_are_written_as_their_text(cli, tmp_path):
    pyarrow.parquet.write_table(
        pyarrow.table({"src": [b"a"], "dst": [b"b"]}), tmp_path / "e.parquet"
    )
    assert [row["id"] for row in cli("degrees", "e.parquet", "--format", "csv").csv()] == ["a", "b"]


def test_a_pipe_is_not_replaced_by_a_file(cli, chain, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    cli("degrees", chain, "--record", "pipe").assert_refused("pipe")
    assert (tmp_path / "pipe").is_fifo()
