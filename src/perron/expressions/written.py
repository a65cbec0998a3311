"""Text where a time or a number is wanted. An edge file's `31/01/2024` and `1,234.5` stay text.

A column converts unasked only if `perron sql` would give it that type; anything else is an error
that shows a cell. A cast converts the cells that it can.
"""

import datetime
from collections.abc import Collection, Sequence
from contextlib import suppress
from types import ModuleType

from perron.expressions import types, written_numbers, written_times
from perron.expressions.cells import OTHER, Cells, shape_of
from perron.expressions.types import BIGINT, DOUBLE, STRING, TIMESTAMP, ExpressionError
from perron.expressions.values import Value, Writer
from perron.model.errors import warn
from perron.model.text import quoted

TELLING = (*written_numbers.TELLING, *written_times.TELLING)  # cells that settle a spelling


def as_time(w: Writer, text: Value) -> Value:
    if isinstance(text.literal, str):
        try:
            return w.constant(datetime.datetime.fromisoformat(text.literal))
        except ValueError as error:
            raise ExpressionError(f"{quoted(text.literal)} is not like '2024-12-31'.") from error
    if text.cells is None:
        return time_of(w, text, written_times.UNSURVEYED)
    seen = _settled(text.cells, written_times)
    _check_all_read(text.cells, time_of(Writer(w.dialect), text.cells.text, seen), written_times)
    return time_of(w, text, seen)


def as_number(w: Writer, text: Value) -> Value:
    """Any other value comes back as it is, for the caller to take or refuse."""
    if text.type != STRING or text.cells is None:
        return text
    seen = _settled(text.cells, written_numbers)
    if "long integer" in seen and not written_numbers.is_whole(seen):
        raise _stray(text.cells, seen["long integer"], written_numbers)
    _check_all_read(text.cells, _number_of(w, text.cells.text, seen), written_numbers)
    return _number_of(w, text, seen)


def alike(w: Writer, values: Sequence[Value]) -> list[Value]:
    """Of one type. A column of text takes that of the numbers or times beside it."""
    if any(types.is_number(value.type) for value in values):
        values = [as_number(w, value) for value in values]
    elif any(value.type == TIMESTAMP for value in values):
        values = [as_time(w, value) if value.cells else value for value in values]
    return w.alike(values)


def is_blank(text: Value) -> bool:
    return text.cells is not None and text.cells.any_cell() is None


def holds_numbers(text: Value) -> bool:
    """Rather than times. If it holds neither, either conversion says so."""
    cells, shapes = text.cells, written_numbers.SHAPES
    return cells is not None and cells.may_all_be(shapes) and OTHER not in cells.survey(shapes)


def shapes_to_cast(text: Value, kind: ModuleType) -> Collection[str]:
    if text.cells is None:
        return set(kind.UNSURVEYED)
    seen = _survey(text.cells, kind)
    if doubt := kind.doubt(seen):
        warn(f"{text.cells} has {doubt}, and the cast may lose or misread it. {kind.REMEDY}.")
        return set(kind.UNSURVEYED)
    return seen


def time_of(w: Writer, text: Value, seen: Collection[str]) -> Value:
    return w.time(written_times.microseconds(w, text, seen).sql, TIMESTAMP)


def in_true_order(w: Writer, left: Value, right: Value) -> tuple[Value, Value]:
    """Two texts, to see which is less: as times or numbers, if their spelling would mislead."""
    columns = [side.cells for side in (left, right) if side.cells is not None]
    constants = [side.literal for side in (left, right) if isinstance(side.literal, str)]
    if not columns or len(columns + constants) < 2 or any(cells.name == "id" for cells in columns):
        return left, right
    for kind in (written_times, written_numbers):
        seen = {shape_of(text, kind.SHAPES): text for text in constants}
        if OTHER in seen or not all(cells.may_all_be(kind.SHAPES) for cells in columns):
            continue
        for cells in columns:
            seen |= _survey(cells, kind)
        if OTHER in seen or not _misleads(seen, kind):
            continue
        if kind is written_times and written_times.sort_as_text(columns, constants):
            break
        if doubt := kind.doubt(seen):
            warn(f"{columns[0]} is compared as text, because of {doubt}. {kind.REMEDY}.")
            break
        read = time_of if kind is written_times else _number_of
        with suppress(ExpressionError):
            for cells in columns:
                _check_all_read(cells, read(w, cells.text, seen), kind)
            return read(w, left, seen), read(w, right, seen)
    return left, right


def _misleads(seen: Collection[str], kind: ModuleType) -> bool:
    if kind is written_numbers:
        return not written_numbers.GROUPED.isdisjoint(seen)
    return not set(seen) <= set(written_times.ISO) or {"t", "space"} <= set(seen)


def _number_of(w: Writer, text: Value, seen: Collection[str]) -> Value:
    kind = BIGINT if written_numbers.is_whole(seen) else DOUBLE
    digits = written_numbers.plain_digits(w, text, seen)
    number = f"TRY_CAST({digits} AS {types.spelt(kind, w.dialect)})"
    return Value(f"NULLIF({number}, CAST('NaN' AS DOUBLE))" if kind == DOUBLE else number, kind)


def _survey(cells: Cells, kind: ModuleType) -> dict[str, str]:
    """Where a part of a column leaves its spelling open, the rest of the column has a say."""
    seen = cells.survey(kind.SHAPES)
    if kind.UNCLEAR.isdisjoint(seen) or any(shape in seen for shape in kind.DECISIVE):
        return seen
    lost = {shape_of(cell, kind.SHAPES): cell for cell in sorted(cells.telling)}
    lost.pop(OTHER, None)
    return lost | seen


def _settled(cells: Cells, kind: ModuleType) -> dict[str, str]:
    seen = _survey(cells, kind)
    for shape in (OTHER, "name"):
        if shape in seen:
            raise _stray(cells, seen[shape], kind)
    if doubt := kind.doubt(seen):
        raise ExpressionError(f"{cells} has {doubt}. {kind.REMEDY}.")
    return seen


def _check_all_read(cells: Cells, read: Value, kind: ModuleType) -> None:
    """A cell can have the right shape and still be nothing, as 30 February is."""
    if (cell := cells.first_unread(Value(read.microseconds or read.sql, BIGINT))) is not None:
        raise _stray(cells, cell, kind)


def _stray(cells: Cells, cell: str, kind: ModuleType) -> ExpressionError:
    target = "TIMESTAMP" if kind is written_times else "DOUBLE"
    return ExpressionError(
        f"{cells} is text, and its cell {quoted(cell)} is not a {kind.NOUN}. Write text with "
        f"quotes; or correct the cell; or cast the column AS {target}, to make such cells NULL."
    )
