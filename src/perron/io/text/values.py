"""Ids, weights and attributes from their text.

A chunk cannot know the type of a whole column. It notes the traits that it saw, and the type is
decided when every chunk is in.
"""

from collections.abc import Collection

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.batch import Rows
from perron.io.text.cells import holds
from perron.model.arrays import Array, is_text, text_buffers, to_numpy

MISSING = ("na", "n/a", "nan", "null", "none", "\\n", "#n/a")  # only in a column of numbers
NUMBER = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?"
_GROUPED = r"^[+-]?[1-9]\d{{0,2}}[{}]\d{{3}}$"
# Reading these as numbers would lose something: leading zeros, or digits past a float's.
_NUMBER_LIKE_NAME = r"^(?:[+-]?0\d+|\+\d+|-?\d{19,})$"


def as_integers(text: pa.Array) -> pa.Array | None:
    """The values as int64, if every one is a canonical signed 64-bit integer."""
    try:
        pc.cast(text[:4], pa.int64())  # most text fails here, cheaply
        numbers = pc.cast(text, pa.int64())
    except pa.ArrowInvalid:
        return None
    if len(text) == 0:
        return numbers
    offsets, data = text_buffers(text)
    # Arrow also takes a leading zero, a plus sign and 0x, which all sort below '1'.
    odd = np.flatnonzero(data.take(offsets[:-1]) < ord("1"))
    odd = offsets[odd[offsets[odd + 1] - offsets[odd] > 1]]
    return numbers if ((data[odd] == ord("-")) & (data[odd + 1] > ord("0"))).all() else None


def read_required(rows: Rows, ids: Collection[str], weights: Collection[str]) -> None:
    """Reject the rows that lack an id or a good weight."""
    for name in ids:
        rows.reject(is_blank(rows.columns[name]), f"the {name} cell is blank. Fill it in")
    for name in weights:
        _read_weights(rows, name)


def is_blank(values: pa.Array) -> Array:
    if is_text(values.type):
        if len(values) and not values.null_count:
            return np.asarray(np.diff(text_buffers(values)[0]) == 0)
        return to_numpy(pc.fill_null(pc.equal(pc.binary_length(values), 0), True))
    return to_numpy(pc.is_null(values, nan_is_null=True))


def _read_weights(rows: Rows, name: str) -> None:
    rows.reject(is_blank(rows.columns[name]), "the weight is missing or not a number. Fill it in")
    numbers = _to_floats(rows, name) if is_text(rows.columns[name].type) else rows.columns[name]
    rows.columns[name] = pc.cast(numbers, pa.float64(), safe=False)
    infinite = ~np.isfinite(to_numpy(rows.columns[name]))
    rows.reject(infinite, "the weight {} is not finite. Correct it", name)
    rows.reject(to_numpy(rows.columns[name]) < 0, "the weight {} is negative. Correct it", name)


def _to_floats(rows: Rows, name: str) -> pa.Array:
    note_separators(rows, name)
    try:
        return pc.cast(rows.columns[name], pa.float64())
    except pa.ArrowInvalid:
        rows.reject(
            ~matches(rows.columns[name], f"^(?:{NUMBER}|(?i:[+-]?(?:inf|infinity|nan)))$"),
            "the weight {} is not a number. Write it without units or thousands separators",
            name,
        )
        return pc.cast(pc.replace_substring(rows.columns[name], ",", "."), pa.float64())


def matches(text: pa.Array, pattern: str) -> Array:
    return to_numpy(pc.fill_null(pc.match_substring_regex(text, pattern), False))


def note(rows: Rows, name: str, trait: str, where: Array) -> None:
    if where.any():
        first = int(np.argmax(where))
        rows.tally.saw(name, trait, rows.lines[first], str(rows.columns[name][first].as_py())[:60])


def note_separators(rows: Rows, name: str) -> None:
    text = rows.columns[name]
    if holds(text, ","):
        grouped = matches(text, _GROUPED.format(","))
        decimal = matches(text, f"^{NUMBER}$") & matches(text, ",") & ~grouped
        note(rows, name, "comma may group", grouped)
        note(rows, name, "decimal comma", decimal)
    if holds(text, "."):
        note(rows, name, "point may group", _first_like_thousands(text))


def _first_like_thousands(text: pa.Array) -> Array:
    """Marks the first value such as 1.500. Decimals are common, so few meet the pattern itself."""
    offsets, data = text_buffers(text)
    likely = np.flatnonzero(data.take(offsets[1:] - 4, mode="clip") == ord("."))
    likely = likely[data.take(offsets[likely], mode="clip") != ord("0")]
    found = np.zeros(len(text), bool)
    for some in (likely[:64], likely[64:]):
        if len(some) and not found.any():
            found[some] = matches(text.take(some), _GROUPED.format("."))
    return found


def unclear_separator(traits: Collection[str]) -> str | None:
    """The trait, if any, whose values could be decimals as well as thousands."""
    suspect = "point may group" if "decimal comma" in traits else "comma may group"
    return suspect if suspect in traits else None


def read_attribute(rows: Rows, name: str) -> None:
    """Make empty cells null, and note what kinds of value the column holds."""
    text = rows.columns[name]
    unsorted = ~is_blank(text)
    rows.columns[name] = pc.if_else(pa.array(unsorted), text, None)
    for trait, pattern in (
        ("integer", r"^(?:0|-?[1-9]\d{0,17})$"),
        ("text", _NUMBER_LIKE_NAME),
        ("number", f"^{NUMBER}$"),
        ("boolean", "^(?i:true|false)$"),
    ):
        if not unsorted.any():
            break
        found = unsorted & matches(text, pattern)
        note(rows, name, trait, found)
        unsorted &= ~found
    if unsorted.any():
        note(rows, name, "text", unsorted & ~to_numpy(_is_missing(text)))
    if "number" in rows.tally.traits.get(name, ()):
        note_separators(rows, name)


def _is_missing(text: pa.Array) -> pa.Array:
    return pc.is_in(pc.ascii_lower(text), pa.array(MISSING))


def attribute_type(traits: Collection[str]) -> pa.DataType:
    kinds = {"integer", "number", "boolean", "text"} & set(traits)
    if kinds == {"boolean"}:
        return pa.bool_()
    if not kinds or kinds & {"boolean", "text"} or unclear_separator(traits):
        return pa.string()
    return pa.float64() if "number" in kinds else pa.int64()


def cast_attribute(text: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    if kind == pa.string():
        return text
    known = pc.if_else(_is_missing(text), None, pc.ascii_lower(text))
    return pc.cast(pc.replace_substring(known, ",", "."), kind)
