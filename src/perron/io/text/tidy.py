"""The quick route for a tidy chunk: every line is a full row, with no quote, padding or comment.

One scan finds the delimiters together with every byte that could mean trouble, as those all sort
at or below the quote. Anything that the general parser would trim, count or report makes this
route decline the whole chunk.
"""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.options import WHITESPACE
from perron.model.arrays import Array, text_buffers

_TAB, _LF, _SPACE, _QUOTE = b'\t\n "'
_SCAN_BYTES = 1 << 17  # larger temporaries are mapped afresh each time, which costs more than this


def tidy_columns(
    chunk: bytes | memoryview, delimiter: str, width: int, picks: Mapping[str, int], marks: str
) -> dict[str, pa.Array] | None:
    """The picked columns as text. A cell may be empty, unless spaces are the delimiter."""
    if len(delimiter.encode()) != 1 or not len(chunk):
        return None
    if chunk[-1] != _LF or b"\r" in bytes(chunk[-2:]):
        chunk = bytes(chunk).replace(b"\r\n", b"\n").removesuffix(b"\n") + b"\n"
    text = np.frombuffer(chunk, np.uint8)
    is_ascii = text.max() < 128
    if not (is_ascii or is_plain_utf8(chunk)) or (scan := _scan(text, delimiter)) is None:
        return None
    bounds, lines, has_spaces = scan
    if len(bounds) != lines * width + 1 or (text.take(bounds[width::width]) != _LF).any():
        return None
    if delimiter == WHITESPACE and np.diff(bounds).min() == 1:
        return None
    firsts = text.take(bounds[:-1:width] + 1).tobytes()
    if any(mark.encode()[0] in firsts for mark in marks + " "):
        return None
    columns = {
        name: _cut(chunk, bounds[at:-1:width], bounds[at + 1 :: width])
        for name, at in picks.items()
    }
    if (has_spaces or not is_ascii) and any(map(_is_padded, columns.values())):
        return None
    return columns


def is_plain_utf8(chunk: bytes | memoryview) -> bool:
    try:
        return "\ufeff" not in str(chunk, "utf-8")
    except UnicodeDecodeError:
        return False


def _scan(text: Array, delimiter: str) -> tuple[Array, int, bool] | None:
    """The places between cells, from -1; the number of lines; and whether cells hold spaces."""
    mark, is_spaced = ord(delimiter), delimiter == WHITESPACE
    boundaries = bytes([_LF, mark, _TAB] if is_spaced else [_LF, mark])
    places, lines, has_spaces = [np.array([-1], np.int32)], 0, False
    for start in range(0, len(text), _SCAN_BYTES):
        part = text[start : start + _SCAN_BYTES]
        found = np.flatnonzero(
            part <= _QUOTE if mark <= _QUOTE else (part <= _QUOTE) | (part == mark)
        )
        seen = part.take(found)
        is_bound = seen == _LF
        lines += int(np.count_nonzero(is_bound))
        for boundary in boundaries[1:]:
            is_bound |= seen == boundary
        if not is_bound.all():
            if seen[~is_bound].tobytes().strip(b" \t!"):
                return None
            found, has_spaces = found[is_bound], True
        places.append(found.astype(np.int32) + np.int32(start))
    return np.concatenate(places), lines, has_spaces


def _cut(chunk: bytes | memoryview, before: Array, after: Array) -> pa.Array:
    """See the text as cells and the gaps between them, in turn, and copy out the cells."""
    offsets = np.empty(2 * len(before), np.int32)
    offsets[0::2], offsets[1::2] = before + 1, after
    pieces = pa.StringArray.from_buffers(len(offsets) - 1, *map(pa.py_buffer, (offsets, chunk)))
    return pc.take(pieces, np.arange(0, len(offsets), 2, dtype=np.int32), boundscheck=False)


def _is_padded(text: pa.Array) -> bool:
    return bool(text_buffers(pc.utf8_trim_whitespace(text))[0][-1] != text_buffers(text)[0][-1])
