"""The fast path: lines of exactly `digits separator digits`.

It reads eight digits at a time, inside one machine word. Anything else in a chunk (a sign, a
leading zero, padding, a comment) makes it decline the whole chunk to the general parser.
"""

from typing import Any

import numpy as np

from perron.engines.native.compiler import helper, kernel
from perron.engines.native.intrinsics import load_word, trailing_zeros
from perron.model.arrays import Array

_DECLINED, _TOO_WIDE = -1, -2
_LONGEST_LINE = 64  # two numbers, their separators, and the word that is read past them
_POWERS = 10 ** np.arange(9, dtype=np.uint64)
_LF, _CR, _ZERO = 10, 13, 48
U = np.uint64


def scan_pairs(chunk: bytes | memoryview, separators: bytes) -> tuple[Array, Array] | None:
    """Both columns of a chunk, as int32 if they fit. `separators` holds one byte, or two."""
    data = np.frombuffer(memoryview(chunk).toreadonly(), np.uint8)
    for kind in (np.int32, np.int64):
        left, right = np.empty(len(data) // 4 + 1, kind), np.empty(len(data) // 4 + 1, kind)
        limit = U(np.iinfo(kind).max)
        start, rows = _scan(data, separators[0], separators[-1], limit, left, right, 0)
        if start >= 0:
            # The last lines are read from a padded copy, as whole words would overrun the chunk.
            tail = bytes(chunk[start:]).removesuffix(b"\n") + b"\n" + bytes(_LONGEST_LINE - 1)
            padded = np.frombuffer(tail, np.uint8)
            start, rows = _scan(padded, separators[0], separators[-1], limit, left, right, rows)
        if start != _TOO_WIDE:
            break
    return (left[:rows], right[:rows]) if start >= 0 else None


@helper
def _digits(data: Array, at: int) -> tuple[Any, int]:
    """The value and the count of the up to eight digits that start at `at`."""
    word = load_word(data, at) ^ U(0x3030303030303030)
    count = trailing_zeros(((word + U(0x7676767676767676)) | word) & U(0x8080808080808080)) >> 3
    if count == 0:
        return U(0), 0
    word <<= U(64 - 8 * count)
    word = ((word * U(10 << 8 | 1)) >> U(8)) & U(0x00FF00FF00FF00FF)
    word = ((word * U(100 << 16 | 1)) >> U(16)) & U(0x0000FFFF0000FFFF)
    return (word * U(10000 << 32 | 1)) >> U(32), count


@helper
def _number(data: Array, at: int) -> tuple[Any, int]:
    """A canonical number's value and length; length 0 if there is none."""
    value, length = _digits(data, at)
    count = length
    while count == 8 and length < 24:
        more, count = _digits(data, at + length)
        value = value * _POWERS[U(count)] + more
        length += count
    if length > 19 or (data[U(at)] == _ZERO and length > 1):
        length = 0
    return value, length


@kernel
def _scan(
    data: Array, separator: int, other: int, limit: Any, left: Array, right: Array, rows: int
) -> tuple[int, int]:
    """Append lines while a whole one is sure to fit. Returns where it stopped, and the rows."""
    at = 0
    while at + _LONGEST_LINE <= len(data):
        first, length = _number(data, at)
        at += length
        if length == 0 or (data[U(at)] != separator and data[U(at)] != other):
            return _DECLINED, 0
        second, length = _number(data, at + 1)
        at += length + 1
        if data[U(at)] == _CR:
            at += 1
        if length == 0 or data[U(at)] != _LF:
            return _DECLINED, 0
        if first | second > limit:
            return _TOO_WIDE, 0
        left[U(rows)], right[U(rows)] = first, second
        rows += 1
        at += 1
    return at, rows
