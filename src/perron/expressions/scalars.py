"""The vocabulary's functions of numbers, text and NULL, and its operators."""

import re
from collections.abc import Callable
from functools import cache, partial

import pyarrow as pa

from perron.engines.dialect import double
from perron.expressions import times, types, written
from perron.expressions.types import BIGINT, BOOLEAN, DOUBLE, NULL, STRING, ExpressionError
from perron.expressions.values import Value, Writer

# A function takes the writer and its arguments. Its signature says how many those are.
Function = Callable[..., Value]

_LARGEST_INDEX = 2**30


def literal(value: Value, kind: pa.DataType, role: str) -> object:
    if value.literal is None or value.type != kind:
        raise ExpressionError(f"The {role} must be a {types.shown(kind)} constant.")
    return value.literal


def index(w: Writer, value: Value) -> Value:
    """A position or a length, bounded so that no sum of two overflows Spark's INT."""
    number, most = w.expect(value, BIGINT), _LARGEST_INDEX - 1
    if number.literal is not None:
        return w.constant(max(-most, min(number.literal, most)))
    bounds = f"WHEN {number} > {most} THEN {most} WHEN {number} < -{most} THEN -{most}"
    return Value(f"(CASE {bounds} ELSE {number} END)", BIGINT)


def arithmetic(operator: str, w: Writer, *operands: Value) -> Value:
    """In BIGINT if all are integers, else in DOUBLE."""
    if operator == "-" and all(map(written.is_blank, operands)):  # no telling times from numbers
        return w.constant(None)
    if times.are_involved(operator, *operands):
        return times.arithmetic(operator, w, *operands)
    operands = tuple(written.as_number(w, operand) for operand in operands)
    if operator != "/" and all(operand.type in (BIGINT, NULL) for operand in operands):
        return w.form(f"integer {operator}", BIGINT, *(w.convert(x, BIGINT) for x in operands))
    return w.form(operator, DOUBLE, *(w.expect(x, DOUBLE) for x in operands))


def compare(operator: str, w: Writer, left: Value, right: Value) -> Value:
    if left.type == right.type == STRING and operator in ("<", "<=", ">", ">="):
        left, right = written.in_true_order(w, left, right)
    left, right = _comparable(w, left, right)
    test = Value(f"({w.ordered(left)} {operator} {w.ordered(right)})", BOOLEAN)
    if types.is_nested(left.type) and "DISTINCT" not in operator:
        return w.when(f"{left} IS NOT NULL AND {right} IS NOT NULL", test)
    return test


def _comparable(w: Writer, *values: Value) -> list[Value]:
    if any(types.is_interval(value.type) for value in values):
        return [times.length(w, value) for value in values]
    is_as_stored = len({v.type for v in values}) == 1 and not any(v.microseconds for v in values)
    if any(types.is_time(value.type) for value in values) and not is_as_stored:
        return [times.microseconds(w, value) for value in values]
    return written.alike(w, values)


def among(w: Writer, value: Value, *choices: Value) -> Value:
    value, *others = _comparable(w, value, *choices)
    types.check_comparable(value.type)
    if types.is_nested(value.type):
        return Value(f"({' OR '.join(compare('=', w, value, x).sql for x in others)})", BOOLEAN)
    return Value(f"({value} IN ({', '.join(map(str, others))}))", BOOLEAN)


def case(w: Writer, branches: list[tuple[Value, Value]], otherwise: Value) -> Value:
    *results, otherwise = written.alike(w, [*(result for _, result in branches), otherwise])
    whens = " ".join(
        f"WHEN {w.expect(test, BOOLEAN)} THEN {result}"
        for (test, _), result in zip(branches, results, strict=True)
    )
    return Value(f"(CASE {whens} ELSE {otherwise} END)", otherwise.type)


def coalesce(w: Writer, first: Value, *others: Value) -> Value:
    values = written.alike(w, [first, *others])
    return Value(f"COALESCE({', '.join(map(str, values))})", values[0].type)


def _nullif(w: Writer, value: Value, unwanted: Value) -> Value:
    return case(w, [(compare("=", w, value, unwanted), w.constant(None))], value)


def _pmod(w: Writer, dividend: Value, divisor: Value) -> Value:
    rest = arithmetic("%", w, dividend, divisor)
    raised = arithmetic("%", w, arithmetic("+", w, rest, divisor), divisor)
    return case(w, [(compare("<", w, rest, w.constant(0)), raised)], rest)


def _whole(name: str, w: Writer, number: Value) -> Value:
    number = written.as_number(w, number)
    return number if number.type == BIGINT else w.form(name, BIGINT, w.expect(number, DOUBLE))


def _round(w: Writer, number: Value, digits: Value | None = None) -> Value:
    places = literal(digits, BIGINT, "number of digits") if digits else 0
    if not isinstance(places, int) or not 0 <= places <= 15:
        raise ExpressionError("The number of digits must be from 0 to 15.")
    if (number := written.as_number(w, number)).type == BIGINT:
        return number
    return w.form("round", DOUBLE, w.expect(number, DOUBLE), double(10.0**places))


@cache
def _long_capitals() -> tuple[str, str]:
    letters = [letter for letter in map(chr, range(0xFB18)) if len(letter.upper()) > 1]
    return "".join(letters), " ".join(map(str.upper, letters))


def _upper(w: Writer, text: Value) -> Value:
    return w.form("upper", STRING, w.expect(text, STRING), *map(w.constant, _long_capitals()))


def _substring(w: Writer, text: Value, start: Value, length: Value | None = None) -> Value:
    count = index(w, length or w.constant(_LARGEST_INDEX))
    return w.form("substring", STRING, w.expect(text, STRING), index(w, start), count)


def _split(w: Writer, text: Value, separator: Value) -> Value:
    if not re.fullmatch(r"[^\\^$.|?*+()\[\]{}]+", str(literal(separator, STRING, "separator"))):
        raise ExpressionError("The separator must be plain text, not a regular expression.")
    return w.form("split", pa.list_(STRING), w.expect(text, STRING), separator)


def like(w: Writer, text: Value, pattern: Value) -> Value:
    if not re.fullmatch(r"([^\\]|\\[\\%_])*", str(literal(pattern, STRING, "pattern of LIKE"))):
        raise ExpressionError("In LIKE, a backslash must come before %, _ or a backslash.")
    return w.form("like", BOOLEAN, w.expect(text, STRING), pattern)


def _named_struct(w: Writer, *arguments: Value) -> Value:
    if len(arguments) % 2:
        raise ExpressionError("Give a name and a value for each field.")
    names = [str(literal(name, STRING, "name of a field")) for name in arguments[::2]]
    return w.struct(list(zip(names, arguments[1::2], strict=True)))


def _fixed(name: str, result: pa.DataType, *kinds: pa.DataType) -> Function:
    def call(w: Writer, *arguments: Value) -> Value:
        if len(arguments) != len(kinds):
            raise ExpressionError(f"It takes ({', '.join(map(types.shown, kinds))}).")
        if STRING not in kinds:
            arguments = tuple(written.as_number(w, argument) for argument in arguments)
        return w.form(name, result, *map(w.expect, arguments, kinds))

    return call


divide_whole = _fixed("div", BIGINT, BIGINT, BIGINT)

FUNCTIONS: dict[str, Function] = {
    "abs": lambda w, x: arithmetic("abs", w, x),
    "mod": lambda w, x, y: arithmetic("%", w, x, y),
    "pmod": _pmod,
    "floor": partial(_whole, "floor"),
    "ceil": partial(_whole, "ceil"),
    "round": _round,
    **{name: _fixed(name, DOUBLE, DOUBLE) for name in ("sqrt", "exp", "ln", "log2", "log10")},
    "log": _fixed("ln", DOUBLE, DOUBLE),
    **dict.fromkeys(("pow", "power"), _fixed("power", DOUBLE, DOUBLE, DOUBLE)),
    "isnan": _fixed("isnan", BOOLEAN, DOUBLE),
    "if": lambda w, test, then, otherwise: case(w, [(test, then)], otherwise),
    "coalesce": coalesce,
    **dict.fromkeys(("nvl", "ifnull"), lambda w, x, y: coalesce(w, x, y)),
    "nullif": _nullif,
    "isnull": lambda w, x: Value(f"({x} IS NULL)", BOOLEAN),
    "isnotnull": lambda w, x: Value(f"({x} IS NOT NULL)", BOOLEAN),
    "length": _fixed("length", BIGINT, STRING),
    **{name: _fixed(name, STRING, STRING) for name in ("lower", "trim", "ltrim", "rtrim")},
    "upper": _upper,
    **dict.fromkeys(("substring", "substr"), _substring),
    **{n: _fixed(n, BOOLEAN, STRING, STRING) for n in ("contains", "startswith", "endswith")},
    "replace": _fixed("replace", STRING, STRING, STRING, STRING),
    "instr": _fixed("instr", BIGINT, STRING, STRING),
    "split": _split,
    "named_struct": _named_struct,
}
