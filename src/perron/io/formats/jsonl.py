"""JSON Lines: one object a line. The keys and their types are settled from the sample."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.json

from perron.io.batch import Batch, Rows, Tally
from perron.io.columns import Picks, pick_columns
from perron.io.options import ReadOptions, Wanted
from perron.io.text.cells import split_lines
from perron.io.text.sample import Layout, Sample
from perron.io.text.values import read_attribute, read_required
from perron.io.writers import as_json
from perron.model.arrays import one_chunk
from perron.model.errors import InputError

UNLISTED_KEY = "unlisted key"


@dataclass(frozen=True)
class JsonParser:
    keys: tuple[str, ...]
    types: dict[str, pa.DataType]  # of the picked columns
    picks: Picks
    keeps_attributes: bool
    unsettled: frozenset[str]  # integers so far, which a later 1.5 or "x" may yet widen

    def parse(self, chunk: bytes | memoryview, more: bool = False) -> Batch:
        tally = Tally()
        lines = split_lines(chunk, tally)
        rows = self._all_at_once(chunk, tally) or self._line_by_line(lines.to_pylist(), tally)
        read_required(rows, self.picks.ids, self.picks.weight)
        for name in self.unsettled & self.picks.attributes.keys():
            rows.columns[name] = rows.columns[name].cast(pa.string())
            read_attribute(rows, name)
        return rows.batch()

    def _all_at_once(self, chunk: bytes | memoryview, tally: Tally) -> Rows | None:
        """The quick way, for a chunk with nothing to report."""
        schema = pa.schema({self.keys[at]: self.types[name] for name, at in self.picks.all.items()})
        try:
            table = pyarrow.json.read_json(
                pa.BufferReader(chunk),
                pyarrow.json.ReadOptions(use_threads=False, block_size=len(chunk) + 1),
                pyarrow.json.ParseOptions(
                    schema, unexpected_field_behavior="error" if self.keeps_attributes else "ignore"
                ),
            )
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return None
        if len(table) != tally.lines:
            return None
        columns = dict(zip(self.picks.all, map(one_chunk, table.columns), strict=True))
        return Rows(columns, np.arange(1, len(table) + 1), tally)

    def _line_by_line(self, lines: list[str], tally: Tally) -> Rows:
        records, numbers = [], []
        for number, line in enumerate(lines, 1):
            if not line.strip():
                tally.counts["blanks"] += 1
                continue
            try:
                records.append(self._record(line, number, tally))
                numbers.append(number)
            except ValueError as error:
                tally.reject(np.array([number]), f"{error}. Correct it")
        columns = {name: self._column(name, [row[name] for row in records]) for name in self.types}
        return Rows(columns, np.array(numbers, np.int64), tally)

    def _column(self, name: str, values: list[Any]) -> pa.Array:
        if name not in self.unsettled:
            return pa.array(values, self.types[name])
        if all(value is None or _is_int64(value) for value in values):
            return pa.array(values, pa.int64())
        return pa.array([_fitted(value, pa.string(), name) for value in values], pa.string())

    def _record(self, line: str, number: int, tally: Tally) -> dict[str, Any]:
        if (record := load_object(line)) is None:
            raise ValueError("this is not a JSON object on one line")
        if self.keeps_attributes and (unlisted := record.keys() - set(self.keys)):
            tally.saw("", UNLISTED_KEY, number, min(unlisted))
        row = {}
        for name, at in self.picks.all.items():
            value, kind = record.get(self.keys[at]), self.types[name]
            if name in self.unsettled and not _is_int64(value):
                kind = pa.string()
            row[name] = _fitted(value, kind, self.keys[at])
        return row


def _is_int64(value: Any) -> bool:
    return type(value) is int and -(2**63) <= value < 2**63


def load_object(line: str) -> dict[str, Any] | None:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _fitted(value: Any, kind: pa.DataType, key: str) -> Any:
    if kind == pa.string() and value is not None and not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    try:
        if pa.scalar(value, kind).as_py() == value or kind == pa.float64() or kind.num_fields:
            return value
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    raise ValueError(f"{key!r} is {str(value)[:60]!r}, but {kind} in the first rows")


def _common_type(values: list[Any]) -> pa.DataType:
    """Text, unless the values agree on another type."""
    try:
        kind = pa.array(values).type
    except (pa.ArrowException, OverflowError, UnicodeError):
        return pa.string()
    return pa.string() if "null" in str(kind) or "struct<>" in str(kind) else kind


def settle(sample: Sample, wanted: Wanted, options: ReadOptions, earlier: Layout | None) -> Layout:
    head = sample.tally_above(sample.content[0])
    records = [record for at in sample.content if (record := load_object(sample.lines[at]))]
    if not records:
        raise InputError(
            f"{sample.name}, line {head.lines + 1}: this is not a JSON object on one line. "
            "Save the file as JSON Lines, or give --input-format."
        )
    if earlier:
        return Layout(earlier.parser, head, earlier.columns, earlier.weight)
    keys = tuple(dict.fromkeys(key for record in records for key in record))
    rows = ([record.get(key) for key in keys] for record in records)
    picks = pick_columns(keys, wanted, sample.name, peek=lambda: rows)
    types = {
        name: _common_type([record.get(keys[at]) for record in records])
        for name, at in picks.all.items()
    }
    if any(types[name].num_fields for name in picks.required):
        raise InputError(
            f"{sample.name} has lists or objects where ids or weights belong. "
            "Write one object for each row, on a line of its own."
        )
    types |= {name: pa.float64() for name in picks.weight if types[name] == pa.int64()}
    unsettled = frozenset(
        name
        for name, at in picks.all.items()
        if types[name] == pa.int64()
        # As text, an attribute of 19 digits would count as a name.
        and (name in picks.ids or all(abs(row.get(keys[at]) or 0) < 10**18 for row in records))
    )
    return Layout(
        JsonParser(keys, types, picks, wanted.attributes, unsettled),
        head,
        types | dict.fromkeys(unsettled) | dict.fromkeys(picks.weight, pa.float64()),
        weight=picks.weight_name,
        unused_weight=picks.unused_weight,
        picks=picks,
    )


def write(rows: pa.RecordBatchReader, path: Path, suffix: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(f"{row}\n" for row in objects(rows))


def objects(rows: pa.RecordBatchReader) -> Iterator[str]:
    for batch in rows:
        yield from map(as_json, batch.to_pylist())
