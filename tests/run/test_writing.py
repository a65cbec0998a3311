from decimal import Decimal

import openpyxl
import pytest

import perron


def test_a_tilde_is_the_home_folder_and_still_guards_the_input(write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    edges = write("edges.csv", "1,2\n")
    result = perron.degrees(perron.read("~/edges.csv"))
    result.write("~/out.csv")
    result.report("~/out.html")
    assert sorted(file.name for file in tmp_path.iterdir()) == ["edges.csv", "out.csv", "out.html"]
    for target in ("~/edges.csv", edges):
        with pytest.raises(perron.InputError, match="overwrite the input"):
            result.write(target)


def test_decimals_are_numbers_in_a_worksheet_unless_it_would_round_them(tmp_path):
    prices = ["19.90", "1234567890123.45", "12345678901234.56", "1000000000000000.00"]
    vertices = {"id": range(4), "price": list(map(Decimal, prices))}
    found = perron.find(perron.Graph({"src": [0], "dst": [1]}, vertices), "(a)")
    found.write(tmp_path / "out.xlsx")
    cells = [price for _, price in openpyxl.load_workbook(tmp_path / "out.xlsx").active.values]
    assert cells == ["a.price", 19.9, 1234567890123.45, *prices[2:]]


def test_every_output_takes_a_tilde_and_spares_a_full_folder(cli, write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    write("home/mine/notes.txt", "keep")
    perron.generate_graph("~/edges.txt", scale=4, edges=20)
    assert cli("degrees", "~/edges.txt", "--record=~/run.json").status == 0
    with pytest.raises(perron.InputError, match="mine"):
        perron.build_edges(perron.read("~/edges.txt"), "~/mine")
    with pytest.raises(perron.InputError, match="mine already exists"):
        perron.experiment("~/edges.txt", "~/mine")
    written = {file.name for file in (tmp_path / "home").rglob("*")}
    assert written == {"edges.txt", "run.json", "mine", "notes.txt"}
