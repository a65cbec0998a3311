"""A table as JSON: an object a line, or one array of objects."""

import json
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.batch import Batch, Rows, Tally
from perron.io.request import Request
from perron.io.sources import MAX_LINE_BYTES, Copies, LocalFile, Source
from perron.io.text.cells import split_lines
from perron.io.text.inference import read_values
from perron.io.text.objects import all_at_once, each_object, sampled_objects
from perron.io.text.readings import Reading
from perron.io.text.sample import Layout, Sample
from perron.model.errors import InputError

LATE_KEYS = "\0keys"  # in place of a column, for traits that are keys not yet known
_OWN_TYPES = {"integer": pa.int64(), "number": pa.float64(), "boolean": pa.bool_()}


@dataclass(frozen=True)
class JsonTableParser:
    keys: dict[str, str]  # of each column
    known: frozenset[str]  # every key met so far
    quoted: frozenset[str]  # the keys whose first values are strings
    readings: Mapping[str, Reading] = field(default_factory=dict)

    def parse(self, chunk: bytes | memoryview, more: bool = False) -> Batch:
        tally = Tally()
        lines = split_lines(chunk, tally)
        rows, strings = self._all_at_once(chunk, tally) or self._line_by_line(lines, tally)
        return read_values(rows, self.readings, strings).batch()

    def _type(self, name: str) -> pa.DataType:
        reading = self.readings[name]
        if not reading.declared:
            return _OWN_TYPES.get(reading.kind, pa.string())
        if self.keys[name] in self.quoted or reading.kind == "text":
            return pa.string()
        return pa.bool_() if reading.kind == "boolean" else pa.float64()

    def _all_at_once(self, chunk: bytes | memoryview, tally: Tally) -> tuple[Rows, set[str]] | None:
        """The quick way, for a chunk whose values have the types that are expected."""
        fields = {name: pa.field(key, self._type(name)) for name, key in self.keys.items()}
        if (rows := all_at_once(chunk, tally, fields, not self._wants_no_more())) is None:
            return None
        guessed = [c for name, c in rows.columns.items() if not self.readings[name].declared]
        largest = (pc.max(pc.abs(c)).as_py() or 0 for c in guessed if c.type == pa.float64())
        return None if max(largest, default=0) >= 2**53 else (rows, set(fields))

    def _wants_no_more(self) -> bool:
        return self.keys.keys() == self.readings.keys() and all(
            reading.declared for reading in self.readings.values()
        )

    def _line_by_line(self, lines: pa.Array, tally: Tally) -> tuple[Rows, set[str]]:
        records = dict(each_object(lines, tally))
        for number, record in records.items():
            if not self.known.issuperset(record):
                for key in (key for key in record if key not in self.known):
                    tally.saw(LATE_KEYS, key, number, "")
        values = {
            name: [row.get(key) for row in records.values()] for name, key in self.keys.items()
        }
        strings = {name for name, cells in values.items() if str in set(map(type, cells))}
        columns = {name: pa.array(map(_text, cells), pa.string()) for name, cells in values.items()}
        return Rows(columns, np.array([*records], np.int64), tally), strings


def _text(value: Any) -> str | None:
    """Lists and objects stay JSON, which both engines can look into."""
    if value is None or type(value) in (int, float):
        return None if value is None else repr(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def settle_json(sample: Sample, request: Request, late_keys: list[str]) -> Layout:
    records, head = sampled_objects(sample)
    if request.names:
        raise InputError(f"{sample.name} is JSON, which names its own columns. Give no names.")
    names = list(dict.fromkeys([*(key for record in records for key in record), *late_keys]))
    keys = {name: names[at] for name, at in request.pick(names, sample.name).items()}
    quoted = {key for record in records for key, value in record.items() if type(value) is str}
    parser = JsonTableParser(keys, frozenset(names), frozenset(quoted))
    return Layout(parser, head, dict.fromkeys(keys))


def is_json_array(source: Source, encoding: str | None) -> bool:
    start = source.head(4096, encoding).removeprefix(b"\xef\xbb\xbf")
    return bool(re.match(rb'\s*\[\s*(?:\{\s*["}]|\]\s*$)', start))


def array_as_lines(file: LocalFile, encoding: str | None, copies: Copies) -> LocalFile:
    """Copy an array's objects to a file, one a line, without holding them in memory."""
    import duckdb

    plain, lines = copies.new(file.name).path, copies.new(file.name)
    with file.open(encoding) as (stream, _), plain.open("wb") as copy:
        copy.write(bytes(stream.read(3)).removeprefix(b"\xef\xbb\xbf"))
        shutil.copyfileobj(stream, copy)
    broken = InputError(
        f"{file.name} is not one whole JSON array. Correct it, or if it is cut off copy it again."
    )
    with plain.open("rb") as copy:  # DuckDB accepts an array that stops after a comma
        copy.seek(max(plain.stat().st_size - 4096, 0))
        if not copy.read().rstrip().endswith(b"]"):
            raise broken
    objects = f"""
        SELECT REPLACE(REPLACE(json::VARCHAR, CHR(10), ' '), CHR(13), ' ')
        FROM read_json_objects($1, format = 'array', maximum_object_size = {MAX_LINE_BYTES // 4})
    """
    try:
        with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
            database.execute("SET enable_progress_bar = false")
            copy_all = f"COPY ({objects}) TO $2 (FORMAT csv, HEADER false, QUOTE '', ESCAPE '')"
            database.execute(copy_all, [str(plain), str(lines.path)])
    except duckdb.InvalidInputException as error:
        raise broken from error
    plain.unlink()
    return replace(lines, partition=file.partition)
