"""Tables as people save them, each with the rows it means or the words of its refusal."""

import gzip
import warnings
from dataclasses import dataclass, field
from datetime import date, datetime

import pytest

import perron
from perron.engines.sql import Scope
from perron.io.batch import LINE_KINDS
from perron.io.options import ReadOptions
from perron.io.table.load import Column, load_table
from perron.model.errors import naming_flags


@dataclass
class Case:
    content: str | bytes | dict
    header: str = ""  # the column names, joined by commas
    rows: list = field(default_factory=list)
    options: dict = field(default_factory=dict)
    columns: list | None = None
    names: list | None = None
    refusal: tuple = ()
    warning: str = ""
    times: str = ""


def load(backend, paths, options=None, **request):
    """The loaded table, and its rows as Arrow."""
    with Scope(backend.sql) as db:
        loaded = load_table(backend, db, paths, ReadOptions(**options or {}), **request)
        return loaded, db.engine.fetch(f"SELECT * FROM {loaded.table}")


def tuples(table):
    return list(zip(*table.to_pydict().values(), strict=True))


@naming_flags()  # the cases spell options as flags
def check(case, backend, write):
    files = case.content if isinstance(case.content, dict) else {"t.txt": case.content}
    paths = [str(write(name, content)) for name, content in files.items()]
    request = {"columns": case.columns, "names": case.names}
    if case.refusal:
        with pytest.raises(perron.InputError) as refusal:
            load(backend, paths, case.options, **request)
        assert all(word in str(refusal.value) for word in case.refusal), refusal.value
        return
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        loaded, table = load(backend, paths, case.options, **request)
    found = ",".join(table.column_names), repr(tuples(table))
    assert found == (case.header, repr(case.rows)), found
    said = [str(one.message) for one in caught if one.category is perron.PerronWarning]
    assert len(said) == bool(case.warning), said
    assert case.warning in "".join(said)
    assert "".join(loaded.times.values()) == case.times
    assert sum(loaded.loading[kind] for kind in LINE_KINDS) == loaded.loading["lines"]
    assert loaded.loading["rows"] == len(case.rows)


AB = ("a,b", [(1, "x"), (2, "y")])
XY = [
    Column("x", kind="number", option="--x", default_position=1, low=1, high=10_000),
    Column("y", kind="number", option="--y", default_position=2, low=1, high=10_000),
]
POINTS = {"header": "x,y", "rows": [(1.0, 2.0), (30.0, 4.5)], "columns": XY}
SEEN = [
    Column("id", ("icao24",), option="--id"),
    Column("time", ("timestamp",), kind="time"),
    Column("onground", kind="boolean", required=False),
]
NEW_YEAR = 1704067200.0


def seen_at(text, seconds, times):
    rows = [("001234", seconds, None)]
    return Case(f"icao24;time\n001234;{text}\n", "id,time,onground", rows, {}, SEEN, times=times)


CASES = {
    "plain": Case("a,b\n1,x\n2,y\n", *AB),
    "bare cr": Case("a,b\r1,x\r2,y", *AB),
    "bom and crlf": Case("\ufeffa,b\r\n1,x\r\n2,y\r\n", *AB),
    "gzip": Case({"t.csv.gz": gzip.compress(b"a,b\n1,x\n2,y\n")}, *AB),
    "utf-16": Case("a\tb\n1\tx\n2\ty\n".encode("utf-16"), *AB, {"encoding": "utf-16"}),
    "padded": Case("a , b\n 1 , x\n2,y \n", *AB),
    "spaces": Case("a b\n1  x\n2 y\n", *AB),
    "titles": Case("Report\nMade on,2024-01-05,by me\n\na,b\n1,x\n2,y\n", *AB),
    "padded titles": Case(",Report,,\n,,,\n,a,b,\n,1,x,\n,,,\n,2,y,\n", *AB),
    "excel hint": Case("sep=;\na;b\n1;x\n2;y\n", *AB),
    "comments": Case("# made today\na,b\n1,x\n# halfway\n2,y\n", *AB),
    "header in a comment": Case("# a,b\n1,x\n2,y\n", *AB),
    "column called #": Case("#,b\n1,x\n2,y\n", "#,b", AB[1]),
    "header again": Case("a,b\n1,x\na,b\n2,y\n", *AB),
    "header only": Case("id,name\n", "id,name"),
    "parts": Case({"1.csv": "a,b\n1,x\n", "2.csv": "", "3.csv": "B;A\ny;2\n"}, *AB),
    "part without header": Case({"1.csv": "a,b\n1,x\n", "2.csv": "2,y\n"}, *AB),
    "no header": Case("0::2::3.5\n1::4::1\n", "c1,c2,c3", [(0, 2, 3.5), (1, 4, 1.0)]),
    "title and no header": Case("Points\n1,x\n2,y\n", "c1,c2", AB[1]),
    "names": Case("1,x\n2,y\n", *AB, names=["a", "b"]),
    "names over a header": Case("n,s\n1,x\n2,y\n", *AB, names=["a", "b"]),
    "too few names": Case("1,x,3\n", names=["a", "b"], refusal=("3 columns", "2 names")),
    "sparse first row": Case("x,,\ny,1,2\n", "c1,c2,c3", [("x", None, None), ("y", 1, 2)]),
    "pandas index": Case(",b\n0,x\n1,y\n", "c1,b", [(0, "x"), (1, "y")]),
    "years": Case(
        "land,2019,2020\nUK,5,6\nUS,7,8\n", "land,2019,2020", [("UK", 5, 6), ("US", 7, 8)]
    ),
    "a stray word below a pandas header": Case(
        ",who,age\nr1,Ann,unknown\nr2,Bo,5\nr3,Cy,8\n",
        "c1,who,age",
        [("r1", "Ann", "unknown"), ("r2", "Bo", "5"), ("r3", "Cy", "8")],
        warning="line 2: 'unknown' is unlike",
    ),
    "groups above a header": Case(",Sales,Costs\nshop,a,b\nx,1,2\n", "shop,a,b", [("x", 1, 2)]),
    "placeholders in the first row": Case(
        "?,-,a\n4,5,b\n", "c1,c2,c3", [("?", "-", "a"), ("4", "5", "b")], warning="line 1"
    ),
    "a spreadsheet's error in the first row": Case(
        "a,#DIV/0!\nb,5\n", "c1,c2", [("a", "#DIV/0!"), ("b", "5")], warning="line 1: '#DIV/0!'"
    ),
    "a spreadsheet's missing value": Case("a,b\nx,#N/A\ny,5\n", "a,b", [("x", None), ("y", 5)]),
    "units": Case(
        "time,mass\ns,kg\n1,5\n2,6\n",
        "time,mass",
        [("s", "kg"), ("1", "5"), ("2", "6")],
        warning="line 2: 's', 'kg' are unlike",
    ),
    "a word among dates": Case(
        "n,day\n1,2024-01-01\n2,soon\n", "n,day", [(1, "2024-01-01"), (2, "soon")], warning="line 3"
    ),
    "codes": Case("id\n7\nA\n8\nB\n9\nC\n", "id", [(cell,) for cell in "7A8B9C"]),
    "a stand-in above the numbers": Case(
        "Ann,unknown\nBo,5\n", "Ann,unknown", [("Bo", 5)], warning="--no-header"
    ),
    "a header that recurs in part": Case(
        "Ann,ill\nBo,5\nAnn,6\n", "Ann,ill", [("Bo", 5), ("Ann", 6)], warning="--no-header"
    ),
    "numbered columns": Case("(1),(2)\n5,6\n", "(1),(2)", [(5, 6)]),
    "lists in one column": Case('ids\n"[1, 2]"\n"[3, 4]"\n', "ids", [("[1, 2]",), ("[3, 4]",)]),
    "a gap above the numbers": Case(
        "Ann,,Oslo\nBo,5,Rome\n", "Ann,c2,Oslo", [("Bo", 5, "Rome")], warning="--no-header"
    ),
    "a word that is also the header": Case("word\nthe\nword\n", "word", [("the",), ("word",)]),
    "losses in brackets": Case("value\n(5)\n(7)\n3\n", "value", [("(5)",), ("(7)",), ("3",)]),
    "large losses in brackets": Case(
        'value\n"(1,200.50)"\n"(7,000.00)"\n3\n',
        "value",
        [("(1,200.50)",), ("(7,000.00)",), ("3",)],
    ),
    "dashes in one column": Case("title\nA - B\nC - D\n", "title", [("A - B",), ("C - D",)]),
    "any table of points": Case("(1, 2)\n(3,4)\n", "c1,c2", [(1, 2), (3, 4)]),
    "points that may mark thousands": Case(
        "a;b\nx;1.200\ny;950\n", "a,b", [("x", 1.2), ("y", 950.0)], warning="thousands"
    ),
    "repeated name": Case("a,A\n1,2\n", "a,A_2", [(1, 2)]),
    "one column": Case("n\n1\n2\n", "n", [(1,), (2,)]),
    "one column, no header": Case("1\n2\n", "c1", [(1,), (2,)]),
    "one column of names": Case("name\nLee, Ann\nKim, Bo\n", "name", [("Lee, Ann",), ("Kim, Bo",)]),
    "one column with spaces": Case(
        "room\nRoom 1\nRoom 2\n", "room", [("Room 1",), ("Room 2",)], warning="--header"
    ),
    "list of words": Case("a\nof the\n", "word", [("a",), ("of the",)], names=["word"]),
    "all text": Case("name,city\nAnn,New York\n", "name,city", [("Ann", "New York")]),
    "all text, titled": Case("Staff\nname,city\nAnn,Rome\n", "name,city", [("Ann", "Rome")]),
    "all text, doubtful": Case("a,b\nc,d\n", "a,b", [("c", "d")], warning="--no-header"),
    "all text, recurring": Case("a,b\na,d\n", "c1,c2", [("a", "b"), ("a", "d")]),
    "pipes inside": Case("1,a|b\n2,c|d\n", "c1,c2", [(1, "a|b"), (2, "c|d")]),
    "two delimiters": Case("a,b|c\nd,e|f\n", refusal=("--delimiter",)),
    "quotes": Case('a,b\n1," x, ""y"""\n2,""\n', "a,b", [(1, ' x, "y"'), (2, None)]),
    "line break in quotes": Case('a,b\n1,"x\ny"\n', "a,b", [(1, "x\ny")]),
    "hashtag": Case("tag,n\nx,1\n#y,2\n", refusal=("line 3", "--comment")),
    "first row a hashtag": Case("#y,2\nx,1\n", refusal=("line 1", "--comment")),
    "short row": Case("a,b\n1,x\n2\n3,y\n", refusal=("line 3", "short", "--skip-bad-rows")),
    "long row": Case("a,b\n1,x\n3,z,z\n2,y\n", *AB, {"skip_bad_rows": True}, warning="line 3"),
    "totals": Case("a,b\nx,1\nTotal,1\n", "a,b", [("x", 1), ("Total", 1)], warning="line 3"),
    "empty": Case("\n", refusal=("empty",)),
    "types": Case(
        "i,f,b,zip,hex,day,at,none\n"
        "9223372036854775807,1,TRUE,007,4e1234,2024-02-29,2024-01-01T01:00:00+01:00,\n"
        "NA,2.5e1,false,10,12,,2024-01-02 03:04:05.5,\n",
        "i,f,b,zip,hex,day,at,none",
        [
            (2**63 - 1, 1.0, True, "007", "4e1234", date(2024, 2, 29), datetime(2024, 1, 1), None),
            (None, 25.0, False, "10", "12", None, datetime(2024, 1, 2, 3, 4, 5, 500_000), None),
        ],
    ),
    "too long for a float": Case(
        "a,b\n9007199254740993,9223372036854775808\n1.5,1\n",
        "a,b",
        [("9007199254740993", "9223372036854775808"), ("1.5", "1")],
    ),
    "NA is text among text": Case("n,land\n1,NA\n2,US\n", "n,land", [(1, "NA"), (2, "US")]),
    "decimal commas": Case("1,5;2\n2,500;3\n", "c1,c2", [(1.5, 2), (2.5, 3)]),
    "thousands": Case(
        "a;b\n1,234.5;1.234,5\n2,000;2.000\n", "a,b", [(1234.5, 1234.5), (2000.0, 2000.0)]
    ),
    "thousands or decimals": Case("a;b\n1,500;1\n", "a,b", [("1,500", 1)], warning="thousands"),
    "thousands beside decimal commas": Case(
        "a;b\n1,5;1.200\n", "a,b", [(1.5, "1.200")], warning="thousands"
    ),
    "thousands in spaces": Case(
        "a;b\n1\xa0234,5;1\u202f200\n2;3\n", "a,b", [(1234.5, 1200), (2.0, 3)]
    ),
    "one column or two": Case("price\n1,5\n2,25\n", refusal=("--delimiter",)),
    "day first": Case(
        "d\n01/02/2024\n13/02/2024\n", "d", [(date(2024, 2, 1),), (date(2024, 2, 13),)]
    ),
    "either order": Case("d\n01/02/2024\n", "d", [("01/02/2024",)], warning="the day or the month"),
    "short year": Case("n,d\n1,7/2/96\n", "n,d", [(1, "7/2/96")]),
    "json lines": Case('{"a": 1, "b": "x"}\n\n{"b": "y", "a": 2}\n', *AB),
    "json array": Case({"t.gz": gzip.compress(b'[{"a": 1,\n"b": "x"},\n{"a": 2, "b": "y"}]')}, *AB),
    "json types": Case(
        '{"s": "12", "f": 1, "l": [1], "m": 1}\n{"s": null, "f": 0.5, "m": "x"}\n',
        "s,f,l,m",
        [("12", 1.0, "[1]", "1"), (None, 0.5, None, "x")],
    ),
    "json array, cut off": Case({"t.json": '[{"a": 1},'}, refusal=("cut off",)),
    "points": Case("1,2\n30,4.5\n", **POINTS),
    "points in brackets": Case('(1, 2)\r\n"(30,4.5)"\r\n', **POINTS),
    "points in square brackets": Case("[1, 2]\n[30, 4.5]\n", **POINTS),
    "points in a list": Case("(1, 2),\n[30, 4.5],\n", **POINTS),
    "points in full-width brackets": Case("\uff081, 2\uff09\n(30, 4.5)\n", **POINTS),
    "first point in braces": Case("{1, 2}\n3,4\n5,6\n", columns=XY, refusal=("line 1", "'{1'")),
    "first point with a full-width comma": Case(
        "\uff081\uff0c2\uff09\n(3, 4)\n(5, 6)\n", columns=XY, refusal=("line 1",)
    ),
    "points by name": Case("Survey\nid;Y (m);X (m)\na;2;1\nb;4,5;30\n", **POINTS),
    "points under other names": Case("east,north\n1,2\n30,4.5\n", **POINTS),
    "points among other columns": Case(
        "n,east,north\n1,1,2\n", columns=XY, refusal=("--x", "east")
    ),
    "point cut off": Case("(1, 2)\n(30, 4", columns=XY, refusal=("line 2", "'(30'")),
    "point outside": Case(
        "1,2\n3,10001\n", columns=XY, refusal=("line 2", "'10001'", "1 to 10,000")
    ),
    "bad first point": Case("1,a\n3,4\n5,6\n", columns=XY, refusal=("line 1", "'a'")),
    "points in thousands": Case("1,500;2\n", columns=XY, refusal=("line 1", "thousands")),
    "missing numbers": Case("x,y\nNaN,null\n,2\n", "x,y", [(None, None), (None, 2.0)], {}, XY),
    "booleans": Case(
        "time,icao24,On Ground\n1,4e1234,TRUE\n2,,false\n3,a,\n",
        "id,time,onground",
        [("4e1234", 1.0, True), (None, 2.0, False), ("a", 3.0, None)],
        columns=SEEN,
        times="epoch seconds",
    ),
    "bad boolean": Case("id,time,onground\na,1,maybe\n", columns=SEEN, refusal=("line 2", "maybe")),
    "json times": Case(
        '[{"timestamp": 1704067200500, "icao24": "001234", "onground": false}]',
        "id,time,onground",
        [("001234", NEW_YEAR + 0.5, False)],
        columns=SEEN,
        times="epoch milliseconds",
    ),
    "iso time": seen_at("2024-01-01 00:00:00", NEW_YEAR, "ISO text"),
    "iso time with a zone": seen_at("2023-12-31T20:30:00-03:30", NEW_YEAR, "ISO text"),
    "dotted time": seen_at("02.01.2024 0:01", NEW_YEAR + 86_460, "dates in text"),
    "spelt time": seen_at("Jan 2, 2024 12:01 AM", NEW_YEAR + 86_460, "dates in text"),
    "ambiguous time": Case(
        "id,time\na,01/02/2024 10:00\n", columns=SEEN, refusal=("line 2", "month")
    ),
    "packed time": Case("id,time\na,20240101120000\n", columns=SEEN, refusal=("not a time",)),
}
