"""Bytes to lines and lines to cells, a chunk at a time. Quoting follows RFC 4180."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.batch import Sighting, Tally
from perron.io.options import WHITESPACE
from perron.model.arrays import Array, text_buffers, to_numpy

MAX_QUOTED_BYTES = 16 << 20  # of a row whose quoted cells hold line breaks
_QUOTED = r'"(?:[^"]|"")*"'
_LINE_END = re.compile(rb"\r\n?|\n")
_BOUNDARY = "\0"  # never in the text: a NUL byte is refused


def split_lines(chunk: bytes | memoryview, tally: Tally) -> pa.Array:
    """The lines of a chunk, ended by LF, CRLF or CR. None are returned if it is not UTF-8 text."""
    data = bytes(chunk)
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if not data.isascii():
        data = data.replace(b"\n\xef\xbb\xbf", b"\n").removeprefix(b"\xef\xbb\xbf")
    if (fault := _first_non_text(data)) is not None:
        cause = "this is not UTF-8 text" if data[fault] else "this holds a NUL byte"
        tally.fatal = Sighting(
            data.count(b"\n", 0, fault) + 1,
            f"{cause}. If it is text, name its encoding, "
            "such as --encoding cp1252 or --encoding utf-16",
        )
        data = b""
    if not data:
        return pa.array([], pa.string())
    whole = pa.array([data.removesuffix(b"\n")], pa.binary()).view(pa.string())
    lines = pc.split_pattern(whole, "\n").flatten()
    tally.lines = len(lines)
    return lines


def after_lines(chunk: memoryview, count: int) -> tuple[memoryview, int]:
    """A chunk without its first `count` lines, and how many of those it did not have."""
    start = 0
    while count and start < len(chunk):
        end = _LINE_END.search(chunk, start)
        start, count = end.end() if end else len(chunk), count - 1
    return chunk[start:], count


def _first_non_text(data: bytes) -> int | None:
    try:
        data.decode()
    except UnicodeDecodeError as error:
        return error.start
    return data.index(b"\0") if b"\0" in data else None


def is_comment(lines: pa.Array, marks: str) -> Array:
    found = np.zeros(len(lines), bool)
    present = [mark for mark in marks if holds(lines, mark)]
    if present:
        indented = pc.ascii_ltrim(lines, " ")
        for mark in present:
            found |= to_numpy(pc.starts_with(indented, mark))
    return found


def holds(text: pa.Array, part: str) -> bool:
    """Whether `part` may occur in any value: a quick way to skip work."""
    return len(text) > 0 and part.encode() in text_buffers(text)[1].tobytes()


@dataclass
class Cells:
    """Row i is values[starts[i] : starts[i] + counts[i]], trimmed and unquoted."""

    values: pa.Array
    starts: Array
    counts: Array
    unclosed: Array  # rows with a quote that opens and never closes
    misquoted: Array  # rows with a quote that is not doubled inside a quoted cell

    def column(self, index: int) -> pa.Array:
        """Null where a row is too short."""
        return self.values.take(pa.array(self.starts + index, mask=self.counts <= index))

    def used(self) -> Array:
        """Each row's number of cells, up to its last that is not empty."""
        filled = to_numpy(pc.binary_length(self.values)) > 0
        if filled.all():
            return self.counts
        places = np.where(filled, np.arange(1, len(filled) + 1), 0)
        last: Array = np.maximum(np.maximum.reduceat(places, self.starts) - self.starts, 0)
        return last

    def to_lists(self) -> list[list[str]]:
        values = self.values.to_pylist()
        return [values[at : at + n] for at, n in zip(self.starts, self.counts, strict=True)]


def split_cells(lines: pa.Array, delimiter: str, most: int | None = None) -> Cells:
    """Split at every delimiter outside quotes, into at most `most` cells."""
    limit = None if most is None else most - 1
    if delimiter == WHITESPACE:
        lines = pc.ascii_trim_whitespace(lines)
        pieces = pc.ascii_split_whitespace(lines, max_splits=limit)
    else:
        pieces = pc.split_pattern(lines, delimiter, max_splits=limit)
    if not (cells := _unquote(pieces)).unclosed.any():
        return cells
    # Some quoted cell was cut at a delimiter of its own: find the true boundaries by pattern.
    between, padding = _patterns(delimiter)
    cut = pa.array(cells.unclosed)
    marked = pc.replace_substring_regex(
        pc.binary_join_element_wise(lines.filter(cut), "", delimiter),
        f"(?s)({padding}{_QUOTED}{padding}|.*?){between}",
        f"\\1{_BOUNDARY}",
    )
    mended = pc.split_pattern(pc.utf8_slice_codeunits(marked, 0, -1), _BOUNDARY)
    places = np.where(
        cells.unclosed, len(lines) - 1 + np.cumsum(cells.unclosed), np.arange(len(lines))
    )
    return _unquote(pa.concat_arrays([pieces, mended]).take(places))


def _patterns(delimiter: str) -> tuple[str, str]:
    """Regular expressions for a delimiter, and for the padding around a quoted cell."""
    if delimiter == WHITESPACE:
        return r"[ \t]+", ""
    escaped = "".join(f"\\x{ord(char):02x}" if char.isascii() else char for char in delimiter)
    return escaped, " *" if "\t" in delimiter else r"[ \t]*"


def _unquote(pieces: pa.ListArray) -> Cells:
    offsets = to_numpy(pieces.offsets)
    values = pieces.flatten()
    is_ascii = len(values) == 0 or text_buffers(values)[1].max(initial=0) < 128
    values = (pc.ascii_trim_whitespace if is_ascii else pc.utf8_trim_whitespace)(values)
    unclosed, misquoted = np.zeros((2, len(pieces)), bool)
    if holds(values, '"'):
        whole = pc.match_substring_regex(values, f"^{_QUOTED}$")
        odd = np.flatnonzero(to_numpy(pc.and_not(pc.starts_with(values, '"'), whole)))
        rows, suspects = np.searchsorted(offsets, odd, "right") - 1, values.take(odd)
        unclosed[rows[to_numpy(pc.match_substring_regex(suspects, '^"(?:[^"]|"")*$'))]] = True
        misquoted[rows[to_numpy(pc.match_substring_regex(suspects, '"$|\\\\"'))]] = True
        inner = pc.replace_substring(pc.utf8_slice_codeunits(values, 1, -1), '""', '"')
        values = pc.if_else(whole, inner, values)
    return Cells(values, offsets[:-1], np.diff(offsets), unclosed, misquoted & ~unclosed)


def join_quoted_lines(
    lines: pa.Array, unclosed: Array, delimiter: str, more: bool
) -> tuple[pa.Array, Array, int]:
    """Join the lines of rows whose quoted cells hold line breaks.

    Returns the rows, the index of each one's first line, and how many lines they cover: with
    `more`, a last row that is still open is left out.
    """
    between, padding = _patterns(delimiter)
    cell = f'(?:{padding}"(?:[^"]|"")*+"{padding}|(?:(?!{between})[^"\\n])*+)'
    whole_row = re.compile(f"{cell}(?:{between}{cell})*")
    odd = np.flatnonzero(to_numpy(pc.count_substring(lines, '"')) % 2)
    partners = dict(zip(odd.tolist(), [*odd[1:].tolist(), None], strict=False))
    ends = np.cumsum(to_numpy(pc.binary_length(lines)))
    starts, is_joined = np.ones(len(lines), bool), np.zeros(len(lines), bool)
    rows, covered = [], len(lines)
    for first in odd[unclosed[odd]].tolist():
        last = partners[first]
        if not starts[first] or ends[last or -1] - ends[first] > MAX_QUOTED_BYTES:
            continue
        if last is None:
            covered = first if more else covered
        elif whole_row.fullmatch(
            (row := "\n".join(lines[first : last + 1].to_pylist())).strip(" ")
        ):
            starts[first + 1 : last + 1], is_joined[first] = False, True
            rows.append(row)
    firsts = np.flatnonzero(starts[:covered])
    joined = pc.replace_with_mask(lines, pa.array(is_joined), pa.array(rows, pa.string()))
    return joined.take(firsts), firsts, covered
