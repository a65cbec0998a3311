"""What a parser returns: columns, and an account of every line that it was given."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from perron.model.arrays import Array

LINE_KINDS = ("rows", "comments", "blanks", "headers", "titles", "skipped", "continued")


class Sighting(NamedTuple):
    line: int  # from 1
    text: str


@dataclass
class Tally:
    lines: int = 0
    counts: dict[str, int] = field(default_factory=lambda: dict.fromkeys(LINE_KINDS, 0))
    bad_row: Sighting | None = None  # the first, with its cause and remedy
    fatal: Sighting | None = None  # a fault that skipping a row cannot mend
    traits: dict[str, dict[str, Sighting]] = field(default_factory=dict)  # by column
    examples: dict[str, Sighting] = field(default_factory=dict)  # the first bad row of each kind

    def extend(self, later: "Tally") -> None:
        """Add the tally of the lines that follow."""

        def moved(sighting: Sighting | None) -> Sighting | None:
            return sighting and Sighting(sighting.line + self.lines, sighting.text)

        self.bad_row = self.bad_row or moved(later.bad_row)
        self.fatal = self.fatal or moved(later.fatal)
        for column, traits in later.traits.items():
            for trait, (line, text) in traits.items():
                self.saw(column, trait, line + self.lines, text)
        for kind, (line, text) in later.examples.items():
            self.examples.setdefault(kind, Sighting(line + self.lines, text))
        for kind, count in later.counts.items():
            self.counts[kind] += count
        self.lines += later.lines

    def saw(self, column: str, trait: str, line: int, text: str) -> None:
        self.traits.setdefault(column, {}).setdefault(trait, Sighting(int(line), text))

    def reject(self, lines: Array, cause: str) -> None:
        """Count bad rows; `cause` describes the first of them."""
        self.counts["skipped"] += len(lines)
        kind = re.sub(r"""['"].*['"]|\d+""", "", cause)
        self.examples.setdefault(kind, Sighting(int(lines[0]), cause))
        if self.bad_row is None or lines[0] < self.bad_row.line:
            self.bad_row = Sighting(int(lines[0]), cause)


@dataclass
class Batch:
    columns: dict[str, pa.Array]
    tally: Tally
    lone: pa.Array | None = None  # ids that a line declares without giving them an edge
    rest: bytes = b""  # lines left unread because a quoted cell goes on past them

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def beside(self, constants: Mapping[str, pa.Scalar]) -> "Batch":
        """With more columns, each of which has one value."""
        self.columns |= {name: pa.repeat(value, len(self)) for name, value in constants.items()}
        return self


class Parser(Protocol):
    def parse(self, chunk: bytes | memoryview, more: bool = False) -> Batch:
        """Read whole lines. With `more`, a row may be left for the next chunk to finish."""


class Rows:
    """Columns with each row's line number, thinned as bad rows are found."""

    def __init__(self, columns: dict[str, pa.Array], lines: Array, tally: Tally) -> None:
        self.columns, self.lines, self.tally = columns, lines, tally

    def drop(self, unwanted: Array) -> None:
        if unwanted.any():
            kept = pa.array(~unwanted)
            self.columns = {name: values.filter(kept) for name, values in self.columns.items()}
            self.lines = self.lines[~unwanted]

    def reject(self, bad: Array, cause: str, column: str | None = None) -> None:
        """Drop rows as bad. The first one's value in `column` fills the {} in `cause`."""
        if not bad.any():
            return
        if column is not None:
            value = repr(str(self.columns[column][int(np.argmax(bad))].as_py())[:60])
            cause = cause.replace("{}", value, 1)
        self.tally.reject(self.lines[bad], cause)
        self.drop(bad)

    def batch(self, rest: bytes = b"") -> Batch:
        self.tally.counts["rows"] += len(self.lines)
        return Batch(self.columns, self.tally, rest=rest)


Columns = Mapping[str, pa.DataType | None]


def staged_schema(columns: Columns, ids: Collection[str]) -> pa.Schema:
    """One schema for all of an input's batches: see `perron.io.staging`."""
    fields: dict[str, pa.DataType] = {}
    for at, (name, kind) in enumerate(columns.items()):
        if kind is None and name in ids:
            fields |= {f"c{at}": pa.int64(), f"text{at}": pa.string()}
        else:
            fields[f"c{at}"] = kind or pa.string()
    return pa.schema(fields)


def staged_rows(batch: Batch, columns: Columns, ids: Collection[str]) -> Iterator[pa.RecordBatch]:
    schema = staged_schema(columns, ids)
    places = {name: at for at, name in enumerate(columns)}
    for part in (batch.columns, {} if batch.lone is None else {"src": batch.lone}):
        if length := len(next(iter(part.values()), ())):
            filled = {}
            for name, values in part.items():
                as_text = values.type == pa.string() and f"text{places[name]}" in schema.names
                filled[f"{'text' if as_text else 'c'}{places[name]}"] = values
            arrays = [
                filled[f.name].cast(f.type) if f.name in filled else pa.nulls(length, f.type)
                for f in schema
            ]
            yield pa.RecordBatch.from_arrays(arrays, schema=schema)
