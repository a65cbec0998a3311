"""CAST. A value that does not convert is NULL; types on which engines differ are refused."""

from typing import Any

import pyarrow as pa
from sqlglot import exp

from perron.expressions import times, types, written, written_numbers, written_times
from perron.expressions.types import BIGINT, BOOLEAN, DOUBLE, NULL, STRING, ExpressionError
from perron.expressions.values import Value, Writer
from perron.model.text import quoted

_TARGETS = {
    "BOOLEAN": BOOLEAN,
    "TINYINT": pa.int8(),
    "SMALLINT": pa.int16(),
    "INT": pa.int32(),
    "BIGINT": BIGINT,
    "FLOAT": DOUBLE,
    "DOUBLE": DOUBLE,
    "TEXT": STRING,
    "DATE": types.DATE,
    **dict.fromkeys(("TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMPNTZ"), types.TIMESTAMP),
}
# Each engine reads more than this (1_000, 0x1F, 1.5f), but not the same more.
_READABLE = {
    BIGINT: "[+-]?[0-9]+",
    DOUBLE: "[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?|(?i:[+-]?inf(inity)?|nan)",
    BOOLEAN: "(?i:true|false|t|f|yes|no|y|n|1|0)",
    types.DATE: "[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}",
}


def type_of(node: Any) -> pa.DataType:
    name, parts = node.this.name, node.expressions
    if name == "ARRAY" and len(parts) == 1:
        return pa.list_(type_of(parts[0]))
    if name == "STRUCT" and parts and all(isinstance(part, exp.ColumnDef) for part in parts):
        return pa.struct([(part.name, type_of(part.kind)) for part in parts])
    if name not in _TARGETS or parts:
        raise ExpressionError(
            f"The type {quoted(node.sql('spark'))} is not in the vocabulary. "
            "Use BOOLEAN, INT, BIGINT, DOUBLE, STRING, DATE, TIMESTAMP, ARRAY<...> or STRUCT<...>."
        )
    return _TARGETS[name]


def cast(w: Writer, value: Value, target: pa.DataType) -> Value:
    source, wide = value.type, types.widened(target)
    if source in (NULL, target):
        return w.convert(value, wide)
    if pa.types.is_list(source) and pa.types.is_list(target):
        if source.value_type == NULL:
            return w.convert(value, wide)
        return w.each(value, lambda element: cast(w, element, target.value_type))
    if pa.types.is_struct(source) and pa.types.is_struct(target) and len(source) == len(target):
        fields = [
            (new.name, cast(w, w.field(value, old.name), new.type))
            for old, new in zip(source, target, strict=True)
        ]
        return w.when(f"{value} IS NOT NULL", w.struct(fields))
    if wide == BIGINT != target:
        whole, half = cast(w, value, BIGINT), 2 ** (target.bit_width - 1)
        return w.when(f"{whole} BETWEEN {-half} AND {half - 1}", whole)
    return _scalar(w, value, target)


def _from_text(w: Writer, given: Value, target: pa.DataType) -> Value:
    if target == types.TIMESTAMP:
        return written.time_of(w, given, written.shapes_to_cast(given, written_times))
    text = w.form("trim", STRING, given)
    if target == types.DATE:
        text = w.form("before the time", STRING, text)
    elif target != BOOLEAN:
        text = written_numbers.plain_digits(
            w, given, written.shapes_to_cast(given, written_numbers)
        )
    read = Value(f"TRY_CAST({text} AS {types.spelt(target, w.dialect)})", target)
    read = w.when(w.matches(text, _READABLE[target]).sql, read)
    if target == types.DATE:
        spelt = written_times.day(w, given, written.shapes_to_cast(given, written_times))
        return Value(f"COALESCE({read}, {spelt})", target)
    return read


def _scalar(w: Writer, value: Value, target: pa.DataType) -> Value:
    source = value.type
    if source == STRING and (target in _READABLE or target == types.TIMESTAMP):
        return _from_text(w, value, target)
    if types.is_time(source) and types.is_time(target):
        return (times.date if target == types.DATE else times.timestamp)(w, value)
    if types.is_number(source) and target == BOOLEAN:
        return Value(f"({value} <> 0)", BOOLEAN)
    if source == DOUBLE and target == BIGINT:
        return w.form("truncate", BIGINT, value)
    if types.is_number(source) and target == BIGINT:
        return Value(f"TRY_CAST({value} - {value} % 1 AS BIGINT)", BIGINT)
    is_exact = source in (BOOLEAN, types.DATE) or (types.is_number(source) and source != DOUBLE)
    is_numeric = source == BOOLEAN or types.is_number(source)
    if (target == STRING and is_exact) or (target in (BIGINT, DOUBLE) and is_numeric):
        return w.convert(value, target)
    raise ExpressionError(
        f"A cast from {types.shown(source)} to {types.shown(target)} is not in the vocabulary."
        + " The engines write fractions differently; cast to BIGINT first." * (source == DOUBLE)
    )
