"""Times and intervals. All is computed in microseconds, in UTC, whatever the session's zone."""

import re
from collections.abc import Callable
from decimal import Decimal
from functools import partial

import pyarrow as pa

from perron.expressions import types, written
from perron.expressions.types import (
    BIGINT,
    DATE,
    DOUBLE,
    INTERVAL,
    NULL,
    STRING,
    TIMESTAMP,
    ExpressionError,
)
from perron.expressions.values import Value, Writer
from perron.model.text import listed, quoted

_SECOND = 10**6
_UNITS = {
    "week": 7 * 86400 * _SECOND,
    "day": 86400 * _SECOND,
    "hour": 3600 * _SECOND,
    "minute": 60 * _SECOND,
    "second": _SECOND,
    "millisecond": 1000,
    "microsecond": 1,
}
_AMOUNT = r"\s*([+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+))\s*([a-z]+?)s?\b\s*"


def interval(w: Writer, text: str) -> Value:
    """From text such as `1 day 2 hours`."""
    parts = re.findall(_AMOUNT, text.lower())
    if not re.fullmatch(f"(?:{_AMOUNT})+", text.lower()) or any(u not in _UNITS for _, u in parts):
        raise ExpressionError(
            f"{quoted(text.strip())} is not an interval of fixed length. "
            f"Write a number and one of {listed(_UNITS)}, as in INTERVAL 30 DAYS."
        )
    length = w.constant(round(sum(Decimal(amount) * _UNITS[unit] for amount, unit in parts)))
    if length.type != BIGINT:
        raise ExpressionError(f"The interval {quoted(text)} is too long.")
    return Value(length.sql, INTERVAL)


def microseconds(w: Writer, value: Value) -> Value:
    """Of a time, since 1970. Text is read as a time."""
    value = written.as_time(w, value) if value.type == STRING else value
    if value.microseconds:
        return Value(value.microseconds, BIGINT)
    if value.type == NULL:
        return w.convert(value, BIGINT)
    if not types.is_time(value.type):
        raise ExpressionError(
            f"Expected a time, but found {types.shown(value.type)}."
            + " For seconds since 1970, use timestamp_seconds(...)." * types.is_number(value.type)
        )
    kind = "date" if value.type == DATE else "moment" if value.type.tz else "timestamp"
    return w.form(f"microseconds of a {kind}", BIGINT, value)


def length(w: Writer, value: Value) -> Value:
    """Of an interval, in microseconds."""
    if value.type == INTERVAL:
        return Value(value.sql, BIGINT)
    if value.type == NULL:
        return w.convert(value, BIGINT)
    if not types.is_interval(value.type):
        raise ExpressionError(
            f"{types.shown(value.type)} and INTERVAL do not mix. Compare the difference of two "
            "times with an interval, such as INTERVAL 1 DAY. timestamp_seconds(...) makes a time "
            "of seconds since 1970."
        )
    return w.form("microseconds of an interval", BIGINT, value)


def are_involved(operator: str, *operands: Value) -> bool:
    if any(types.is_time(x.type) or types.is_interval(x.type) for x in operands):
        return True
    are_texts = operator == "-" and all(x.type == STRING for x in operands)
    return are_texts and not any(map(written.holds_numbers, operands))


def arithmetic(operator: str, w: Writer, *operands: Value) -> Value:
    def whole(*numbers: Value) -> str:
        return w.form(f"integer {operator}", BIGINT, *numbers).sql

    spans = [types.is_interval(operand.type) for operand in operands]
    if operator in ("+", "*") and spans == [operator == "+", operator == "*"]:
        operands, spans = operands[::-1], spans[::-1]
    match operator, spans:
        case "+" | "-" | "%" | "negative" | "abs", _ if all(spans):
            return Value(whole(*(length(w, span) for span in operands)), INTERVAL)
        case "-", [False, False]:
            return Value(whole(*(microseconds(w, time) for time in operands)), INTERVAL)
        case "+" | "-", [False, True]:
            time, span = operands
            zone = getattr(time.type, "tz", None)
            return w.time(whole(microseconds(w, time), length(w, span)), pa.timestamp("us", zone))
        case "/", [True, True]:
            return w.form("/", DOUBLE, *(w.convert(length(w, span), DOUBLE) for span in operands))
        case "*" | "/", [True, False]:
            factor = w.expect(written.as_number(w, operands[1]), DOUBLE)
            scaled = w.form(operator, DOUBLE, w.convert(length(w, operands[0]), DOUBLE), factor)
            return Value(_rounded(w, scaled), INTERVAL)
    kinds = " and ".join(types.shown(operand.type) for operand in operands)
    raise ExpressionError(
        f"There is no {quoted(operator)} of {kinds}. "
        "Subtract two times, or add an interval such as INTERVAL 1 DAY to one."
    )


def _rounded(w: Writer, number: Value) -> str:
    return w.form("floor", BIGINT, f"({number} + 5e-1)").sql


def timestamp(w: Writer, value: Value) -> Value:
    return w.time(microseconds(w, value).sql, TIMESTAMP)


def date(w: Writer, value: Value) -> Value:
    return value if value.type == DATE else Value(f"CAST({timestamp(w, value)} AS DATE)", DATE)


def _of_date(name: str, w: Writer, time: Value) -> Value:
    return w.form(name, BIGINT, date(w, time))


def _count(w: Writer, time: Value, unit: str) -> Value:
    """Whole units since 1970, rounded down."""
    return w.form("floor division", BIGINT, microseconds(w, time), _UNITS[unit])


def _of_clock(unit: str, period: int, w: Writer, time: Value) -> Value:
    return Value(f"(({_count(w, time, unit)} % {period} + {period}) % {period})", BIGINT)


def _timestamp_seconds(w: Writer, seconds: Value) -> Value:
    seconds = written.as_number(w, seconds)
    if seconds.type == BIGINT:
        return w.time(w.form("integer *", BIGINT, seconds, w.constant(_SECOND)).sql, TIMESTAMP)
    return w.time(_rounded(w, w.form("*", DOUBLE, w.expect(seconds, DOUBLE), _SECOND)), TIMESTAMP)


FUNCTIONS: dict[str, Callable[..., Value]] = {
    **{name: partial(_of_date, name) for name in ("year", "month", "day", "dayofweek")},
    "hour": partial(_of_clock, "hour", 24),
    "minute": partial(_of_clock, "minute", 60),
    "second": partial(_of_clock, "second", 60),
    "datediff": lambda w, end, start: w.form(
        "-", BIGINT, *(_count(w, t, "day") for t in (end, start))
    ),
    "unix_seconds": lambda w, time: _count(w, time, "second"),
    "timestamp_seconds": _timestamp_seconds,
}
