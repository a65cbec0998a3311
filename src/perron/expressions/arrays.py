"""The vocabulary's functions of arrays, and those that take either text or arrays."""

from collections.abc import Callable
from functools import partial, reduce

import pyarrow as pa

from perron.expressions import types, written
from perron.expressions.casts import cast
from perron.expressions.scalars import Function, index, literal
from perron.expressions.types import BIGINT, BOOLEAN, NULL, STRING, ExpressionError
from perron.expressions.values import Value, Writer


def as_array(w: Writer, value: Value) -> Value:
    if value.type != NULL and not pa.types.is_list(value.type):
        raise ExpressionError(f"Expected an array, but found {types.shown(value.type)}.")
    return w.convert(value, pa.list_(NULL)) if value.type == NULL else value


def _with_element(w: Writer, array: Value, element: Value) -> tuple[Value, Value]:
    kind = types.common([as_array(w, array).type.value_type, element.type])
    types.check_comparable(kind)
    kind = types.storable(kind) if kind == NULL else kind
    return w.convert(array, pa.list_(kind)), w.convert(element, kind)


def _joined(w: Writer, one: Value, other: Value) -> Value:
    one, other = w.alike([as_array(w, one), as_array(w, other)])
    return w.form("concat", one.type, one, other)


def _reverse(w: Writer, array: Value) -> Value:
    array = as_array(w, array)
    return w.form("reverse", array.type, array)


def _as_sets(form: str, w: Writer, *arrays: Value) -> Value:
    operands = w.alike([as_array(w, array) for array in arrays])
    types.check_comparable(operands[0].type)
    return w.form(form, operands[0].type, *operands)


def concat(w: Writer, first: Value, *others: Value) -> Value:
    parts = [first, *others]
    if any(pa.types.is_list(part.type) for part in parts):
        return reduce(partial(_joined, w), parts)
    if all(part.type == NULL for part in parts):
        return first
    return Value(f"({' || '.join(cast(w, part, STRING).sql for part in parts)})", STRING)


def _concat_ws(w: Writer, separator: Value, first: Value, *others: Value) -> Value:
    texts = pa.list_(STRING)
    parts = [
        Value(f"COALESCE({cast(w, part, texts)}, {w.convert(w.array([]), texts)})", texts)
        if pa.types.is_list(part.type)
        else w.array([cast(w, part, STRING)])
        for part in (first, *others)
    ]
    return _join(w, concat(w, *parts), separator)


def _join(w: Writer, array: Value, separator: Value) -> Value:
    texts = cast(w, as_array(w, array), pa.list_(STRING))
    return w.form("join", STRING, texts, w.expect(separator, STRING))


def _element_at(w: Writer, array: Value, place: Value) -> Value:
    array = as_array(w, array)
    return w.form("element", array.type.value_type, array, index(w, place))


def get(w: Writer, array: Value, offset: Value) -> Value:
    at = index(w, offset)
    return _element_at(w, array, Value(f"(CASE WHEN {at} >= 0 THEN {at} + 1 END)", BIGINT))


def _size(w: Writer, array: Value) -> Value:
    return w.form("size", BIGINT, as_array(w, array))


def _slice(w: Writer, array: Value, start: Value, length: Value) -> Value:
    array, start, length = as_array(w, array), index(w, start), index(w, length)
    size = _size(w, array)
    first = (
        f"(CASE WHEN {start} > 0 THEN {start} WHEN {size} + {start} >= 0 "
        f"THEN {size} + {start} + 1 ELSE {size} + 1 END)"
    )
    return w.when(
        f"{start} <> 0 AND {length} >= 0", w.form("slice", array.type, array, first, length)
    )


def _flatten(w: Writer, arrays: Value) -> Value:
    inner = as_array(w, Value("NULL", as_array(w, arrays).type.value_type)).type
    return w.form("flatten", inner, w.convert(arrays, pa.list_(inner)))


def _sort_array(w: Writer, array: Value, ascending: Value | None = None) -> Value:
    rising = w.sort(as_array(w, array))
    if ascending is None or literal(ascending, BOOLEAN, "direction"):
        return rising
    return _reverse(w, rising)


def _compact(w: Writer, array: Value) -> Value:
    return w.keep(as_array(w, array), "{} IS NOT NULL")


def _array_sort(w: Writer, array: Value) -> Value:
    return concat(w, w.sort(_compact(w, array)), w.keep(as_array(w, array), "{} IS NULL"))


def _extreme(place: int, w: Writer, array: Value) -> Value:
    return _element_at(w, w.sort(_compact(w, array)), w.constant(place))


def _extreme_of(name: str, w: Writer, first: Value, second: Value, *others: Value) -> Value:
    values = written.alike(w, [first, second, *others])
    types.check_comparable(values[0].type)
    if types.is_nested(values[0].type):
        return _extreme(1 if name == "LEAST" else -1, w, w.array(values))
    return Value(f"{name}({', '.join(map(str, values))})", values[0].type)


def _exists(w: Writer, array: Value, variables: str, test: Value, wanted: bool = True) -> Value:
    answers = w.form("transform", pa.list_(BOOLEAN), array, variables, w.expect(test, BOOLEAN))
    return w.form("has", BOOLEAN, answers, w.constant(wanted))


FUNCTIONS: dict[str, Function] = {
    "array": lambda w, *elements: w.array(elements),
    "concat": concat,
    "concat_ws": _concat_ws,
    "array_join": _join,
    **dict.fromkeys(("size", "array_size", "cardinality"), _size),
    "element_at": _element_at,
    "get": get,
    "slice": _slice,
    "array_append": lambda w, array, x: _joined(w, array, w.array([x])),
    "array_prepend": lambda w, array, x: _joined(w, w.array([x]), array),
    "array_distinct": lambda w, array: _as_sets("distinct", w, array),
    "array_union": lambda w, a, b: _as_sets("distinct", w, _joined(w, a, b)),
    "array_except": lambda w, a, b: _as_sets("except", w, a, b),
    "array_intersect": lambda w, a, b: _as_sets("intersect", w, a, b),
    "array_compact": _compact,
    "array_contains": lambda w, array, x: w.form("has", BOOLEAN, *_with_element(w, array, x)),
    "array_position": lambda w, array, x: w.form("position", BIGINT, *_with_element(w, array, x)),
    "flatten": _flatten,
    "reverse": _reverse,
    "sort_array": _sort_array,
    "array_sort": _array_sort,
    "array_min": partial(_extreme, 1),
    "array_max": partial(_extreme, -1),
    "least": partial(_extreme_of, "LEAST"),
    "greatest": partial(_extreme_of, "GREATEST"),
}

# Each takes the writer, an array, its lambda's variables and its lambda's body.
WITH_LAMBDA: dict[str, Callable[[Writer, Value, str, Value], Value]] = {
    "transform": lambda w, array, x, body: w.form("transform", pa.list_(body.type), array, x, body),
    "filter": lambda w, array, x, body: w.form(
        "filter", array.type, array, x, w.expect(body, BOOLEAN)
    ),
    "exists": _exists,
    "forall": lambda w, array, x, body: Value(
        f"(NOT {_exists(w, array, x, body, False)})", BOOLEAN
    ),
}
