"""Ids, weights and attributes from their text.

A chunk cannot know the type of a whole column. It notes the traits that it saw, and the type is
decided when every chunk is in.
"""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.batch import Rows
from perron.io.text.cells import holds
from perron.model.arrays import Array, is_text, text_buffers, to_numpy
from perron.model.errors import warn
from perron.model.text import quoted

MISSING = ("na", "n/a", "nan", "null", "none", "\\n", "#n/a")  # only in a column of numbers
NUMBER = r"[+-]?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d+)?"
COMMA_GROUPS, POINT_GROUPS = "comma groups", "point groups"  # 1,234.5 and 1.234,5
GROUPED = {
    COMMA_GROUPS: r"[+-]?[1-9]\d{0,2}(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})",
    POINT_GROUPS: r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+,\d+",
}
GROUP_MARKS = {COMMA_GROUPS: ",", POINT_GROUPS: "."}
_ANY_NUMBER = rf"^(?:{NUMBER}|{'|'.join(GROUPED.values())}|[+-]?(?i:inf|infinity))$"
_MANY_POINTS = r"^[+-]?[1-9]\d{0,2}(?:\.\d{3}){2,}$"  # without other signs, it may be an address
_SPACE = "[\xa0\u202f]"
_SPACED_NUMBER = rf"^-?[1-9]\d{{0,2}}(?:{_SPACE}\d{{3}})+(?:[.,]\d+)?$"
_MAY_GROUP = r"^[+-]?[1-9]\d{{0,2}}[{}]\d{{3}}$"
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


def read_required(
    rows: Rows, ids: Collection[str], weights: Collection[str], groups: str = ""
) -> None:
    """Reject the rows that lack an id or a good weight. `groups` is one of GROUPED, if known."""
    for name in ids:
        rows.reject(is_blank(rows.columns[name]), f"the {name} cell is blank. Fill it in")
    for name in weights:
        _read_weights(rows, name, groups)


def is_blank(values: pa.Array) -> Array:
    if is_text(values.type):
        if len(values) and not values.null_count:
            return np.asarray(np.diff(text_buffers(values)[0]) == 0)
        return to_numpy(pc.fill_null(pc.equal(pc.binary_length(values), 0), True))
    return to_numpy(pc.is_null(values, nan_is_null=True))


def _read_weights(rows: Rows, name: str, groups: str) -> None:
    rows.reject(is_blank(rows.columns[name]), "the weight is missing or not a number. Fill it in")
    cells = rows.columns[name]
    numbers = _to_floats(rows, name, groups) if is_text(cells.type) else cells
    rows.columns[name] = pc.cast(numbers, pa.float64(), safe=False)
    infinite = ~np.isfinite(to_numpy(rows.columns[name]))
    rows.reject(infinite, "the weight {} is not finite. Correct it", name)
    rows.reject(to_numpy(rows.columns[name]) < 0, "the weight {} is negative. Correct it", name)


def _to_floats(rows: Rows, name: str, groups: str) -> pa.Array:
    if not groups:
        with suppress(pa.ArrowInvalid):
            numbers = pc.cast(rows.columns[name], pa.float64())
            note_separators(rows, name)
            return numbers
    # Near a value such as 1,234.5, the value 2,000 is in thousands without a second reading.
    text = unspaced(rows.columns[name])
    shown = (trait for trait in GROUPED if matches(text, f"^{GROUPED[trait]}$").any())
    trait = groups or (next(shown, "") if holds(text, ",") else "")
    numbers = read_floats(rows, name, text, GROUP_MARKS.get(trait, ""), has_commas=True)
    rows.tally.traits.get(name, {}).pop(trait.replace("groups", "may group"), None)
    cause = "the weight {} is not a finite number. Write it without units"
    rows.reject(to_numpy(numbers.is_null()), cause, name)
    return numbers.drop_null()


def read_floats(rows: Rows, name: str, text: pa.Array, grouping: str, has_commas: bool) -> pa.Array:
    """Null where the text is no number. `grouping` is the mark between thousands, if known."""
    is_number = matches(text, _ANY_NUMBER)
    if grouping == ".":
        is_number |= matches(text, _MANY_POINTS)
    text = pc.if_else(is_number, text, None)
    if has_commas or holds(text, ","):
        note_separators(rows, name)
        for trait, mark in GROUP_MARKS.items():
            note(rows, name, trait, grouped := matches(text, f"^{GROUPED[trait]}$"))
            if mark == grouping:
                grouped = matches(text, rf"^[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?:\D\d+)?$")
            if grouped.any():
                text = pc.if_else(grouped, pc.replace_substring(text, mark, ""), text)
        text = pc.replace_substring(text, ",", ".")
    return text.cast(pa.float64())


def unspaced(text: pa.Array) -> pa.Array:
    """Without the no-break spaces that group thousands."""
    if not (holds(text, "\xa0") or holds(text, "\u202f")):
        return text
    joined = pc.replace_substring_regex(text, _SPACE, "")
    return pc.if_else(matches(text, _SPACED_NUMBER), joined, text)


def is_among(text: pa.Array | pa.ChunkedArray, words: Collection[str]) -> Array:
    return to_numpy(pc.is_in(pc.ascii_lower(text), pa.array(words)))


def matches(text: pa.Array, pattern: str) -> Array:
    return to_numpy(pc.fill_null(pc.match_substring_regex(text, pattern), False))


def note(rows: Rows, name: str, trait: str, where: Array) -> None:
    if where.any():
        first = int(np.argmax(where))
        rows.tally.saw(name, trait, rows.lines[first], str(rows.columns[name][first].as_py())[:60])


def note_separators(rows: Rows, name: str) -> None:
    text = rows.columns[name]
    if holds(text, ","):
        grouped = matches(text, _MAY_GROUP.format(","))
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
            found[some] = matches(text.take(some), _MAY_GROUP.format("."))
    return found


def unclear_separator(traits: Collection[str]) -> str | None:
    """The trait, if any, whose values could be decimals as well as thousands."""
    suspects = ["comma may group"]
    if COMMA_GROUPS in traits:
        suspects += ["decimal comma", POINT_GROUPS]
    elif "decimal comma" in traits or POINT_GROUPS in traits:
        suspects = ["point may group"]
    return next((trait for trait in suspects if trait in traits), None)


def proven_groups(traits: Collection[str]) -> str | None:
    """The way of grouping thousands, if some values show it and others were read without it."""
    for groups in GROUPED:
        if groups in traits and (doubted := groups.replace("groups", "may group")) in traits:
            return None if unclear_separator(set(traits) - {doubted}) else groups
    return None


def warn_of_thousands(cells: Iterable[str], place: str) -> None:
    """Spreadsheets use semicolons where 1.200 is 1200. Any other fraction would settle it."""
    marked = [cell for cell in cells if re.fullmatch(r"[-+\d]*\.\d+|[-+\d.]*,\d+", cell)]
    if marked and all(re.match(_MAY_GROUP.format("."), cell) for cell in marked):
        warn(
            f"{place}: numbers such as {quoted(marked[0])} were read as decimals. If the point "
            "marks thousands, save the file with no thousands separator."
        )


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
        note(rows, name, "text", unsorted & ~is_among(text, MISSING))
    if "number" in rows.tally.traits.get(name, ()):
        note_separators(rows, name)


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
    known = pc.if_else(is_among(text, MISSING), None, pc.ascii_lower(text))
    return pc.cast(pc.replace_substring(known, ",", "."), kind)
