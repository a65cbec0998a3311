import zipfile
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter

import perron
from perron.io import sheets
from tests.io.checks import rows_of

pytestmark = pytest.mark.filterwarnings("error::perron.PerronWarning")

LINKS = [["src", "dst"], ["a", "b"]]


@pytest.fixture
def book(tmp_path):
    def save(**named):
        workbook = openpyxl.Workbook()
        workbook.remove(workbook.active)
        for name, rows in named.items():
            sheet = workbook.create_sheet(name)
            for row in rows:
                sheet.append(row)
        workbook.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


def test_a_sheet_as_people_lay_it_out(engine, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "e.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        code, day = (workbook.add_format({"num_format": f}) for f in ("00000", "d mmm yy"))
        sheet.merge_range("B1:E1", "Trips, by post code", workbook.add_format())
        sheet.write_row("B3", ["From", "To", "km", "day", "note"])
        sheet.write_row("B4", [501, 10001], code)
        sheet.write_row("B5", ["10001", 'Lee,\t"A"'])
        sheet.write_formula("D4", "=1+0.25", None, 1.25)
        sheet.write("D5", 1200)
        sheet.write_datetime("E4", datetime(2024, 2, 1), day)
        sheet.write("F5", "two\nlines")
        workbook.add_worksheet("Empty")
    graph = perron.read(path, weight="km", engine=engine)
    assert sorted(rows_of(graph)[1]) == [
        ("00501", "10001", 1.25, "2024-02-01", None),
        ("10001", 'Lee,\t"A"', 1200.0, None, "two\nlines"),
    ]
    with pytest.warns(perron.PerronWarning, match="'To' is read, and sorted, as text"):
        days = perron.sql("SELECT MAX(day) AS d FROM t", {"t": path}, engine=engine)
    assert days.to_arrow().to_pylist() == [{"d": date(2024, 2, 1)}]


def test_which_sheet(book, cli):
    path = book(First=LINKS, Second=[["src", "dst"], [1, 2]])
    with pytest.warns(perron.PerronWarning, match="'First'.*'Second'.*sheet="):
        assert rows_of(perron.read(path))[1] == [("a", "b")]
    for sheet in ("second", 2):
        assert rows_of(perron.read(path, sheet=sheet))[1] == [(1, 2)]
    rows = cli("sql", "FROM t", "--table", f"t={path}", "--sheet", "2", "--format", "json").json()
    assert rows == [{"src": 1, "dst": 2}]
    cli("degrees", path, "--sheet", "3").assert_refused("no sheet '3'", "'First', 'Second'")


def test_a_sheet_of_notes_is_passed_over(book):
    assert rows_of(perron.read(book(About=[["Made in May"]], Data=LINKS)))[1] == [("a", "b")]


def test_one_workbook_holds_edges_and_vertices(book):
    path = book(Nodes=[["id", "age"], ["z", 3]], Edges=LINKS)
    graph = perron.read(path, vertices=path)
    assert rows_of(graph) == ([("a", None), ("b", None), ("z", 3)], [("a", "b")])


def test_a_labelled_matrix(book):
    path = book(S=[[None, *"abc"], ["a", 0, 2, 0], ["b", 0, 0, 1], ["c", 0, 0, 0]])
    assert rows_of(perron.read(path, weight="weight"))[1] == [("a", "b", 2.0), ("b", "c", 1.0)]


def test_a_written_result_reads_back(book, tmp_path):
    ranks = perron.pagerank(perron.read(book(Sheet=LINKS)))
    ranks.write(path := tmp_path / "ranks.xlsx")
    rows = perron.sql("FROM t", {"t": path}).to_arrow().to_pylist()
    assert rows == [pytest.approx(row) for row in ranks.to_arrow().to_pylist()]


def test_faults_are_named(book, cli, monkeypatch):
    cli("degrees", book(S=[*LINKS, [], ["c", None]])).assert_refused("book.xlsx, row 4", "blank")
    cli("degrees", book(S=[*LINKS, ["=B2", "=A2"]])).assert_refused("cell A3", "formula")
    cli("degrees", book(S=[])).assert_refused("book.xlsx is empty")
    cli("degrees", book(S=LINKS), "-o", "book.xlsx").assert_refused("overwrite")
    with zipfile.ZipFile("bad.xlsx", "w") as archive:
        archive.writestr("xl/workbook.xml", "<")
    cli("degrees", "bad.xlsx").assert_refused("bad.xlsx", "damaged")
    monkeypatch.setattr(sheets, "MAX_CELLS", 3)
    cli("degrees", book(S=LINKS)).assert_refused("limit", "3 cells")
