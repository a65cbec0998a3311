"""Cells to values. A chunk reads each column as its `Reading` says, and notes what it saw."""

from collections.abc import Collection, Mapping, Sized
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from perron.io.batch import Rows
from perron.io.text.readings import (
    LONG_INTEGER,
    TYPED_TIME,
    Reading,
)
from perron.io.text.times import LATEST, UNITS, epoch_units, read_stamps
from perron.io.text.values import (
    MISSING,
    as_integers,
    is_among,
    is_blank,
    matches,
    note,
    read_floats,
    unspaced,
)
from perron.model.arrays import Array, is_text, text_buffers, to_numpy

_TRUE = ("true", "t", "yes", "y", "1", "1.0")
_FALSE = ("false", "f", "no", "n", "0", "0.0")
_EXACT = 2**53


def read_values(rows: Rows, readings: Mapping[str, Reading], strings: Collection[str] = ()) -> Rows:
    """Convert every column. Those in `strings` are known to hold no numbers or booleans."""
    for name in list(rows.columns):
        reading = readings[name]
        if reading.kind == "text":
            rows.columns[name] = _as_text(rows.columns[name])
        elif reading.declared:
            _read_declared(rows, name, reading)
        else:
            values = _infer(rows, name, reading, name in strings)
            # Nulls stand in where the guess was wrong. The traits then call for another reading.
            rows.columns[name] = pa.nulls(len(rows.lines)) if values is None else values
    return rows


def _as_text(values: pa.Array) -> pa.Array:
    text = values.cast(pa.string())
    blank = is_blank(text)
    return pc.if_else(blank, None, text) if blank.sum() > text.null_count else text


def _known(text: pa.Array) -> pa.Array:
    """Without the words for a missing value."""
    return pc.if_else(is_among(text, ("", *MISSING)), None, unspaced(text))


def _valid(values: pa.Array) -> Array:
    return to_numpy(values.is_valid())


def _plain_floats(text: pa.Array, reading: Reading) -> pa.Array | None:
    """The quick way, where every cell is a finite number with a decimal point, or null."""
    if not reading.has_commas:
        with suppress(pa.ArrowInvalid):
            text[:64].cast(pa.float64())  # a cast that fails is slow
            numbers = text.cast(pa.float64())
            if np.count_nonzero(np.abs(to_numpy(numbers)) < _EXACT) == len(text) - text.null_count:
                return numbers
    return None


def _infer(rows: Rows, name: str, reading: Reading, is_string: bool) -> pa.Array | None:
    values = rows.columns[name]
    if not len(values):
        return None
    if not is_text(values.type):  # a quick route has read it as guessed
        return values
    text = _as_text(values)
    if not is_string and (quick := _as_guessed(text, reading)) is not None:
        return quick
    known = _known(text)
    left, found = _valid(known), {"open": text}
    if not is_string:
        found |= _numbers(rows, name, known, reading)
        note(rows, name, "boolean", is_boolean := is_among(known, ("true", "false")))
        found["boolean"] = pa.array(is_among(known, ("true",)), mask=~is_boolean)
        left = left & ~is_boolean & ~_valid(found["number"])
    if left.any():
        stamps = _stamps(rows, name, pc.if_else(left, known, None), reading)
        note(rows, name, "text", left & ~_valid(stamps))
        if reading.kind in ("date", "timestamp"):
            return stamps.cast(reading.staged_type)
    note(rows, name, "filled", _valid(text))
    return found.get(reading.kind)


def _as_guessed(text: pa.Array, reading: Reading) -> pa.Array | None:
    """The values, if they plainly are what the column already is, and so add no trait."""
    if reading.kind == "integer":
        numbers = as_integers(text.drop_null())
        if numbers is None or np.abs(to_numpy(numbers)).max(initial=0) >= _EXACT:
            return None
        return text.cast(pa.int64()) if text.null_count else numbers
    if reading.kind == "number" and (numbers := _plain_floats(text, reading)) is not None:
        offsets, data = text_buffers(text)
        suspects: Sized = (
            np.flatnonzero(data.take(offsets[:-1], mode="clip") < ord("1")) if len(data) else []
        )
        return None if len(suspects) and _is_name(text.take(suspects)).any() else numbers
    return None


def _is_name(text: pa.Array) -> Array:
    """A number would lose these leading zeros and plus signs."""
    return matches(text, r"^(?:[+-]?0\d+|\+\d+)$")


def _numbers(rows: Rows, name: str, known: pa.Array, reading: Reading) -> dict[str, pa.Array]:
    is_whole = matches(known, r"^(?:0|-?[1-9]\d*)$")
    digits = pc.fill_null(pc.utf8_ltrim(known, "-"), "")
    length = to_numpy(pc.binary_length(digits))
    too_long = (length > 19) | ((length == 19) & to_numpy(pc.greater(digits, str(2**63 - 1))))
    is_name = _is_name(known) | (is_whole & too_long)
    floats = read_floats(
        rows, name, pc.if_else(is_name, None, known), reading.grouping, reading.has_commas
    )
    overflows = np.isinf(to_numpy(floats)) & matches(known, r"\d")  # such as the id 4e1234
    floats, is_whole = pc.if_else(overflows, None, floats), is_whole & ~is_name
    note(rows, name, "integer", is_whole)
    note(rows, name, LONG_INTEGER, is_whole & (np.abs(to_numpy(floats)) >= _EXACT))
    note(rows, name, "number", _valid(floats) & ~is_whole)
    return {"integer": pc.if_else(is_whole, known, None).cast(pa.int64()), "number": floats}


def _stamps(rows: Rows, name: str, text: pa.Array, reading: Reading) -> pa.Array:
    stamps, traits = read_stamps(text, reading.day_first)
    for trait, where in traits.items():
        note(rows, name, trait, where)
    return stamps


def _read_declared(rows: Rows, name: str, reading: Reading) -> None:
    cells = rows.columns[name]
    if reading.kind == "boolean":
        values, bad = _booleans(cells)
        fault = "is not true or false. Correct it"
    elif reading.kind == "time":
        values, bad = _seconds(rows, name, reading)
        fault = "is not a time. Write it as 2024-12-31T23:59:00Z, or in epoch seconds"
    else:
        values, bad = _declared_floats(rows, name, reading)
        fault = "is not a finite number. Write it without units"
    faults = {fault: bad}
    if reading.kind != "boolean" and not reading.admits(numbers := to_numpy(values)):
        low, high = reading.bounds
        outside = (numbers < low) | (numbers > high)
        faults[f"is outside {low:,.15g} to {high:,.15g}. Correct it"] = outside & ~bad
    kept = np.ones(len(values), bool)
    for cause, where in faults.items():
        if where.any():
            rows.reject(where[kept], f"the {name} cell {{}} {cause}", name)
            kept &= ~where
    rows.columns[name] = values if kept.all() else values.filter(kept)


def _booleans(cells: pa.Array) -> tuple[pa.Array, Array]:
    if cells.type == pa.bool_():
        return cells, np.zeros(len(cells), bool)
    distinct = pc.fill_null(cells.cast(pa.string()), "").dictionary_encode()
    true, false, missing = (
        is_among(distinct.dictionary, words)[to_numpy(distinct.indices)]
        for words in (_TRUE, _FALSE, ("", *MISSING))
    )
    return pa.array(true, mask=missing), ~(true | false | missing)


def _declared_floats(rows: Rows, name: str, reading: Reading) -> tuple[pa.Array, Array]:
    cells = rows.columns[name]
    if is_text(cells.type):
        cells = _known(cells)
        if (numbers := _plain_floats(cells, reading)) is None:
            numbers = read_floats(rows, name, cells, reading.grouping, reading.has_commas)
        return numbers, _valid(cells) & ~np.isfinite(to_numpy(numbers))
    numbers = cells.cast(pa.float64(), safe=False)
    floats = to_numpy(numbers)
    if pa.types.is_integer(cells.type) or np.isfinite(floats).all():
        return numbers, np.zeros(len(cells), bool)
    return pa.array(floats, mask=np.isnan(floats)), np.isinf(floats)


def _seconds(rows: Rows, name: str, reading: Reading) -> tuple[pa.Array, Array]:
    cells = rows.columns[name]
    if pa.types.is_temporal(cells.type):
        if len(cells) > cells.null_count:
            rows.tally.saw(name, TYPED_TIME, rows.lines[0], "")
        return _since_epoch(cells), np.zeros(len(cells), bool)
    numbers, bad = _declared_floats(rows, name, reading)
    given = to_numpy(numbers)
    seconds = given.copy()
    for unit, where in epoch_units(given):
        note(rows, name, unit, where)
        seconds[where] /= UNITS[unit]
    if is_text(cells.type) and bad.any():
        stamps = _stamps(rows, name, pc.if_else(bad, cells, None), reading)
        seconds = np.where(bad, to_numpy(_since_epoch(stamps)), seconds)
        bad = bad & ~_valid(stamps)
    return pa.array(seconds, mask=np.isnan(seconds)), bad | (np.abs(seconds) > LATEST)


def _since_epoch(stamps: pa.Array) -> pa.Array:
    micros = stamps.cast(pa.timestamp("us", getattr(stamps.type, "tz", None)), safe=False)
    return pc.divide(micros.cast(pa.int64()).cast(pa.float64(), safe=False), 1e6)
