"""The vocabulary's aggregates. All skip NULL, and none depends on the order of the rows."""

from functools import partial

import pyarrow as pa

from perron.expressions.scalars import Function
from perron.expressions.types import BIGINT, BOOLEAN, DOUBLE, NULL, check_comparable
from perron.expressions.values import Value, Writer
from perron.expressions.written import as_number


def _sum(w: Writer, number: Value) -> Value:
    if (number := as_number(w, number)).type in (BIGINT, NULL):
        return w.form("integer sum", BIGINT, w.convert(number, BIGINT))
    return Value(f"SUM({w.expect(number, DOUBLE)})", DOUBLE)


def _mean(w: Writer, number: Value) -> Value:
    return Value(f"AVG({w.expect(as_number(w, number), DOUBLE)})", DOUBLE)


def _extreme(name: str, w: Writer, value: Value) -> Value:
    if (key := w.ordered(value)) == value:
        return Value(f"{name}({value})", value.type)
    return Value(f"ARG_{name}({value}, {key})", value.type)  # DuckDB's, which skips NULL values


def _by(form: str, w: Writer, value: Value, key: Value) -> Value:
    return w.form(form, value.type, value, key, w.ordered(value), w.ordered(key))


def _max_by(w: Writer, value: Value, key: Value) -> Value:
    """The largest number is the smallest when mirrored, and finding that needs no sort."""
    if key.type == BIGINT:
        return _by("min_by", w, value, Value(f"(~ {key})", BIGINT))
    if key.type == DOUBLE:  # NaN is the largest
        parts = [
            ("real", Value(f"(NOT ISNAN({key}))", BOOLEAN)),
            ("k", Value(f"(- {key})", DOUBLE)),
        ]
        return _by("min_by", w, value, w.when(f"{key} IS NOT NULL", w.struct(parts)))
    return _by("max_by", w, value, key)


def _collect(form: str, w: Writer, value: Value) -> Value:
    return w.form(form, pa.list_(value.type), value)


def _count_distinct(w: Writer, value: Value) -> Value:
    check_comparable(value.type)
    return Value(f"COUNT(DISTINCT {value})", BIGINT)


def _truth(name: str, w: Writer, test: Value) -> Value:
    return Value(f"{name}({w.expect(test, BOOLEAN)})", BOOLEAN)


AGGREGATES: dict[str, Function] = {
    "sum": _sum,
    **dict.fromkeys(("avg", "mean"), _mean),
    "min": partial(_extreme, "MIN"),
    "max": partial(_extreme, "MAX"),
    "count": lambda w, x: Value(f"COUNT({x})", BIGINT),
    "count distinct": _count_distinct,
    "count_if": lambda w, x: Value(f"COUNT(CASE WHEN {w.expect(x, BOOLEAN)} THEN 1 END)", BIGINT),
    "bool_and": partial(_truth, "BOOL_AND"),
    "bool_or": partial(_truth, "BOOL_OR"),
    "min_by": partial(_by, "min_by"),
    "max_by": _max_by,
    "collect_list": partial(_collect, "collect"),
    "collect_set": partial(_collect, "collect distinct"),
}
SORTED = ("collect_list", "collect_set")
