"""The types of expressions, as Arrow types: which of them mix, and how each engine names them."""

from collections.abc import Callable, Iterable
from functools import reduce

import pyarrow as pa
from pyarrow import types as is_a

from perron.engines.dialect import SPARK, Dialect

NULL, BOOLEAN, BIGINT, DOUBLE, STRING = pa.null(), pa.bool_(), pa.int64(), pa.float64(), pa.string()
DATE, TIMESTAMP = pa.date32(), pa.timestamp("us")
INTERVAL = pa.opaque(BIGINT, "interval", "perron")  # microseconds; it never leaves an expression
_WHOLE_DIGITS = 20  # of the largest 64-bit integer

_NAMES = {
    BOOLEAN: "BOOLEAN",
    pa.int8(): "TINYINT",
    pa.int16(): "SMALLINT",
    pa.int32(): "INT",
    BIGINT: "BIGINT",
    pa.uint64(): "UBIGINT",
    pa.float32(): "FLOAT",
    DOUBLE: "DOUBLE",
    STRING: "STRING",
    pa.binary(): "BINARY",
    DATE: "DATE",
    INTERVAL: "BIGINT",
}


class ExpressionError(Exception):
    """What is wrong with an expression. The caller adds which expression it is."""


def _rebuilt(kind: pa.DataType, leaf: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    if is_a.is_list(kind) or is_a.is_large_list(kind) or is_a.is_fixed_size_list(kind):
        return pa.list_(_rebuilt(kind.value_type, leaf))
    if is_a.is_struct(kind):
        return pa.struct([(field.name, _rebuilt(field.type, leaf)) for field in kind])
    if is_a.is_dictionary(kind):
        return _rebuilt(kind.value_type, leaf)
    return leaf(STRING if kind in (pa.large_string(), pa.string_view()) else kind)


def plain(kind: pa.DataType) -> pa.DataType:
    """The same SQL type, without Arrow's variants of it."""
    return _rebuilt(kind, lambda leaf: leaf)


def widened(kind: pa.DataType) -> pa.DataType:
    """Expressions compute in 64 bits."""

    def widen(leaf: pa.DataType) -> pa.DataType:
        if is_a.is_integer(leaf) and leaf != pa.uint64():
            return BIGINT
        return DOUBLE if is_a.is_floating(leaf) else leaf

    return _rebuilt(kind, widen)


def storable(kind: pa.DataType) -> pa.DataType:
    """A table needs a type even for what is always NULL."""
    return _rebuilt(kind, lambda leaf: STRING if leaf == NULL else leaf)


def is_number(kind: pa.DataType) -> bool:
    return bool(is_a.is_integer(kind) or is_a.is_floating(kind) or is_a.is_decimal(kind))


def is_time(kind: pa.DataType) -> bool:
    return bool(kind == DATE or is_a.is_timestamp(kind))


def is_interval(kind: pa.DataType) -> bool:
    return bool(kind == INTERVAL or is_a.is_duration(kind) or is_a.is_interval(kind))


def holds_intervals(kind: pa.DataType) -> bool:
    inner = (kind.field(at).type for at in range(kind.num_fields))
    return bool(kind == INTERVAL or any(map(holds_intervals, inner)))


def is_nested(kind: pa.DataType) -> bool:
    return bool(is_a.is_list(kind) or is_a.is_struct(kind))


def holds_arrays(kind: pa.DataType) -> bool:
    if is_a.is_struct(kind):
        return any(holds_arrays(field.type) for field in kind)
    return bool(is_a.is_nested(kind))


def holds_maps(kind: pa.DataType) -> bool:
    inner = (kind.field(at).type for at in range(kind.num_fields))
    return bool(is_a.is_map(kind) or any(map(holds_maps, inner)))


def check_comparable(kind: pa.DataType) -> None:
    if holds_maps(kind):
        raise ExpressionError("Maps cannot be compared.")


def common(kinds: Iterable[pa.DataType]) -> pa.DataType:
    """The narrowest type that holds them all."""
    return reduce(_common, kinds, NULL)


def _common(one: pa.DataType, other: pa.DataType) -> pa.DataType:
    if one == other or NULL in (one, other):
        return other if one == NULL else one
    if is_number(one) and is_number(other):
        pair = {widened(one), widened(other)}
        if DOUBLE in pair or len(pair) == 1:
            return DOUBLE if DOUBLE in pair else pair.pop()
        scale = max(getattr(kind, "scale", 0) for kind in pair)
        whole = max(k.precision - k.scale if is_a.is_decimal(k) else _WHOLE_DIGITS for k in pair)
        return pa.decimal128(38, scale) if whole + scale <= 38 else DOUBLE
    if is_a.is_timestamp(one) and is_a.is_timestamp(other) and bool(one.tz) == bool(other.tz):
        return pa.timestamp("us", one.tz)
    if is_a.is_list(one) and is_a.is_list(other):
        return pa.list_(_common(one.value_type, other.value_type))
    if is_a.is_struct(one) and is_a.is_struct(other) and _fields(one) == _fields(other):
        pairs = zip(one, other, strict=True)
        return pa.struct([(a.name, _common(a.type, b.type)) for a, b in pairs])
    raise ExpressionError(f"{shown(one)} and {shown(other)} do not mix. {_remedy(one, other)}")


def _remedy(one: pa.DataType, other: pa.DataType) -> str:
    for this, that in ((one, other), (other, one)):
        if is_a.is_struct(this) and this.num_fields and not is_nested(that):
            return f"Name a field of the struct, such as .{this[0].name}."
        if is_a.is_list(this) and not is_a.is_list(that):
            return "Use array(...) to make an array, or array_contains to look in one."
        if this == STRING and is_number(that):
            return "Write text with quotes and a number without, or cast one to the other."
    return "Cast one to the other."


def _fields(struct: pa.DataType) -> list[str]:
    return [field.name.lower() for field in struct]


def spelt(kind: pa.DataType, dialect: Dialect) -> str:
    """The type's name in an engine's SQL."""
    on_spark = dialect is SPARK
    if is_a.is_list(kind):
        element = spelt(kind.value_type, dialect)
        return f"ARRAY<{element} >" if on_spark else f"{element}[]"
    if is_a.is_struct(kind):
        fields = ", ".join(f"{dialect.quote(f.name)} {spelt(f.type, dialect)}" for f in kind)
        return f"STRUCT<{fields} >" if on_spark else f"STRUCT({fields})"
    if is_a.is_map(kind):
        parts = f"{spelt(kind.key_type, dialect)}, {spelt(kind.item_type, dialect)}"
        return f"MAP<{parts} >" if on_spark else f"MAP({parts})"
    if is_a.is_decimal(kind):
        return f"DECIMAL({kind.precision}, {kind.scale})"
    if is_a.is_timestamp(kind):
        zoned, local = ("_LTZ", "_NTZ") if on_spark else ("TZ", "")
        return f"TIMESTAMP{zoned if kind.tz else local}"
    if kind == NULL:
        return "VOID" if on_spark else '"NULL"'
    if kind not in _NAMES:
        raise ExpressionError(f"Values of the type {kind} can only be passed on as they are.")
    return _NAMES[kind]


def shown(kind: pa.DataType) -> str:
    """The type's name in a message."""
    if is_interval(kind):
        return "INTERVAL"
    try:
        return spelt(kind, SPARK).replace(" >", ">").replace("`", "").replace("VOID", "NULL")
    except ExpressionError:
        return str(kind)
