"""Lines of a delimited table to typed columns.

A tidy chunk goes to Arrow's CSV parser, with the layout spelt out. Whatever it might read in
another way, or would not account for, makes this route decline the chunk to the general parser.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from perron.io.batch import Batch, Rows, Tally
from perron.io.options import WHITESPACE
from perron.io.text.brackets import bare_lines
from perron.io.text.delimited import DelimitedParser
from perron.io.text.inference import read_values
from perron.io.text.readings import Reading
from perron.io.text.tidy import is_plain_utf8
from perron.io.text.values import is_blank
from perron.model.arrays import Array, one_chunk, text_buffers, to_numpy

_STAND_IN = b"\x1e"  # for a delimiter of several bytes
_SCAN_BYTES = 1 << 16  # larger temporaries are mapped afresh each time, which costs more


@dataclass(frozen=True)
class TableParser(DelimitedParser):
    bracketed: bool = False
    names: tuple[str, ...] = ()  # of every column in the file; '' if it has none
    readings: Mapping[str, Reading] = field(default_factory=dict)

    converter: ClassVar[str] = "'perron sql -o FILE.parquet'"
    other_shapes: str = ", or give --delimiter or --skip-rows"

    def parse(self, chunk: bytes | memoryview, more: bool = False) -> Batch:
        text = bare_lines(bytes(chunk)) if self.bracketed else bytes(chunk)
        return self.parse_tidy(text) or self.parse_general(text, more)

    def _read(self, rows: Rows) -> Rows:
        return read_values(rows, self.readings)

    def parse_tidy(self, chunk: bytes | memoryview) -> Batch | None:
        text, mark = bytes(chunk), self.delimiter.encode()
        if not self._is_tidy(text):
            return None
        if len(mark) > 1:
            text, mark = text.replace(mark, _STAND_IN), _STAND_IN
        if self.delimiter == WHITESPACE:
            text = text.replace(b"\t", b" ")
            if re.search(rb"(?:^|[ \r\n]) | (?:[\r\n]|$)", text):
                return None
        columns = self._columns(text, mark, True) or self._columns(text, mark, False)
        if not columns:
            return None
        count = len(next(iter(columns.values())))
        if not count or self._may_hold_other_lines(columns):
            return None
        return self._read(Rows(columns, np.arange(1, count + 1), Tally(lines=count))).batch()

    def _is_tidy(self, text: bytes) -> bool:
        if any(byte in text for byte in (b'"', b"\0", _STAND_IN)):
            return False
        if not text.isascii() and not is_plain_utf8(text):
            return False
        marks = [mark for mark in map(str.encode, self.comment_marks) if mark in text]
        return not any(_starts_a_line(mark, text) for mark in marks)

    def _columns(self, text: bytes, mark: bytes, converting: bool) -> dict[str, pa.Array] | None:
        """With `converting`, Arrow also reads the numbers."""
        picks, readings = self.picks.all, self.readings
        numeric = [name for name in picks if converting and readings[name].is_plain_number]
        if not all(readings[name].declared for name in numeric) and _may_hold_codes(text, mark):
            numeric = [name for name in numeric if readings[name].declared]
        if converting and not numeric:
            return None
        types = {
            str(at): readings[name].staged_type if name in numeric else pa.string()
            for name, at in picks.items()
        }
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(text),
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=len(text) + 1,
                    column_names=list(map(str, range(self.width))),
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=mark.decode(), quote_char=False, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=types,
                    include_columns=list(types),
                    null_values=["", "null", "NULL", "NA", "NaN", "nan"],
                ),
            )
        except pa.ArrowInvalid:
            return None
        columns = dict(zip(picks, map(one_chunk, table.columns), strict=True))
        # A message quotes a bad cell as it was written, so such a chunk is read as text.
        for name in numeric:
            numbers = to_numpy(columns[name])
            has_odd_nan = np.count_nonzero(np.isnan(numbers)) > columns[name].null_count
            if has_odd_nan or not readings[name].admits(numbers):
                return None
        return {name: c if name in numeric else _trimmed(c) for name, c in columns.items()}

    def _may_hold_other_lines(self, columns: dict[str, pa.Array]) -> bool:
        """Whether a row could be a blank line, or the header again."""
        blank = None
        for cells in columns.values():
            blank = is_blank(cells) if blank is None else blank & is_blank(cells)
            if not blank.any():
                break
        else:
            return True
        return len(self.header) == self.width and all(
            columns[name].type == pa.string()
            and pc.any(pc.equal(columns[name], self.header[at])).as_py()
            for name, at in self.picks.all.items()
        )


def _may_hold_codes(text: bytes, mark: bytes) -> bool:
    """Whether a cell may be 007, +7, -0 or 0x7, which Arrow would take for a plain number."""
    for start in range(0, len(text), _SCAN_BYTES):
        # With the byte before the part, and the three after it that a cell's start may need.
        part = (text[start - 1 : start] or b"\n") + text[start : start + _SCAN_BYTES + 3]
        is_last = start + _SCAN_BYTES + 3 > len(text)
        if _starts_a_code(np.frombuffer(part + b"\n\n\n" * is_last, np.uint8), mark[0]):
            return True
    return False


def _starts_a_code(data: Array, mark: int) -> bool:
    before = data[:-3]
    starts = (before == mark) | (before <= ord(" "))
    starts &= data[1:-2] <= ord("0")
    if not starts.any():
        return False
    at = np.flatnonzero(starts) + 1
    is_negative = data[at] == ord("-")
    at += is_negative
    first, second = data[at], data[at + 1]
    goes_on = (second >= ord("0")) & (second != mark)
    is_code = (first == ord("0")) & (goes_on | (is_negative & (second != ord("."))))
    return bool((is_code | (first == ord("+"))).any())


def _trimmed(cells: pa.Array) -> pa.Array:
    offsets, data = text_buffers(cells)
    if not len(data):
        return cells
    # As signed bytes, spaces and all that is not ASCII sort below '!'.
    signed = data.view(np.int8)
    ends = (signed.take(places, mode="clip") for places in (offsets[:-1], offsets[1:] - 1))
    return pc.utf8_trim_whitespace(cells) if any(e.min() <= ord(" ") for e in ends) else cells


def _starts_a_line(mark: bytes, text: bytes) -> bool:
    """Or may do so, after spaces."""
    return text.startswith(mark) or any(start + mark in text for start in (b"\n", b"\r", b" "))
