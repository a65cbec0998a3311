"""The quick routes through a table's chunk must give what the general ones do, or decline."""

import json
import random
from dataclasses import replace

import pytest

from perron.io.batch import Tally
from perron.io.columns import Picks
from perron.io.request import Column
from perron.io.table.json_rows import JsonTableParser
from perron.io.text import inference as values
from perron.io.text.readings import Reading
from perron.io.text.table_parser import TableParser

USUAL = {
    "integer": ["1", "-20", "0"],
    "number": ["1.5", "0.25", "3", "-1e3"],
    "boolean": ["true", "FALSE"],
    "time": ["1700000000", "1700000000500"],
    "text": ["x", "é", "y!"],
}
ODD = ["", " 7 ", "007", "+1", "-0", "0x1F", "1_0", "1.", ".5", "1e999", "inf", "nan", "NA", "null"]
ODD += ["-07", " 07", "-0.5", "0e1", "-nan", "1e16", "1.0"]
ODD += ["#c", '"q"', "a", "b", "9007199254740993", "\xa07", "1,5", "\t2", "nan(1)", "2024-01-01"]


def some_reading(draw, name):
    kind = draw.choice(list(USUAL))
    is_declared = kind == "time" or (kind != "integer" and draw.random() < 0.6)
    high = draw.choice([None, 2]) if kind == "number" else None
    return Reading(kind, Column(name, kind=kind, high=high) if is_declared else None)


def outcome(batch, readings):
    """What the reading of a whole input depends on."""
    known = {"integer": {"integer"}, "number": {"number"}, "boolean": {"boolean"}}
    seen = {
        name: dict.fromkeys({*batch.tally.traits.get(name, ()), *known.get(r.kind, ())}, ("", ""))
        for name, r in readings.items()
    }
    revised = {name: reading.revised(seen[name]) for name, reading in readings.items()}
    cells = {
        name: batch.columns[name].to_pylist()
        for name in readings
        if revised[name] == readings[name]
    }
    return revised, cells, batch.tally.counts, batch.tally.bad_row


@pytest.mark.parametrize("delimiter", [",", "\t", "::", " "])
def test_tidy_text_is_read_as_the_general_parser_reads_it(delimiter, monkeypatch):
    draw, taken = random.Random(delimiter), 0
    for _ in range(150):
        monkeypatch.setattr("perron.io.text.table_parser._SCAN_BYTES", draw.randint(1, 30))
        readings = {name: some_reading(draw, name) for name in "ab"}
        rows = [[draw.choice(USUAL[r.kind]) for r in readings.values()] for _ in range(3)]
        draw.choice(rows)[draw.randrange(2)] = draw.choice(ODD)
        rows += draw.choice([[]] * 8 + [[[""]], [["", ""]], [["a", "b"]], [["1"]], [["1"] * 3]])
        end = draw.choice(["\n", "\r\n", "\r"])
        text = (end.join(map(delimiter.join, rows)) + draw.choice(["", end])).encode()
        parser = TableParser(delimiter, 2, Picks({}, {}, {"a": 0, "b": 1}), header=("a", "b"))
        parser = replace(parser, readings=readings)
        if (quick := parser.parse_tidy(text)) is None:
            continue
        taken += 1
        with monkeypatch.context() as general:
            general.setattr(values, "_as_guessed", lambda *_: None)
            general.setattr(values, "_plain_floats", lambda *_: None)
            assert outcome(quick, readings) == outcome(parser.parse_general(text), readings), text
    assert taken > 40


def test_json_is_read_alike_at_once_and_by_line(monkeypatch):
    draw, taken = random.Random(0), 0
    usual = {"integer": 1, "number": 0.5, "boolean": True, "time": 1700000000, "text": "x"}
    for _ in range(150):
        readings = {"a": some_reading(draw, "a")}
        cells = [
            usual[readings["a"].kind],
            draw.choice([None, 2, 2.5, 2**53 + 1, "3", "", False, [1]]),
        ]
        text = "".join(json.dumps({"a": cell}) + "\n" for cell in cells).encode()
        parser = JsonTableParser({"a": "a"}, frozenset("a"), frozenset(), readings)
        with monkeypatch.context() as general:
            general.setattr(JsonTableParser, "_all_at_once", lambda *_: None)
            by_line = parser.parse(text)
        taken += parser._all_at_once(text, Tally(lines=len(cells))) is not None
        assert outcome(parser.parse(text), readings)[:3] == outcome(by_line, readings)[:3], text
    assert taken > 30
