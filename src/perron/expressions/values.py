"""Typed pieces of SQL, and the writer that joins them in one engine's dialect."""

import datetime
import decimal
import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from perron.engines.dialect import SPARK, Dialect, double
from perron.expressions import types
from perron.expressions.spelling import FORMS
from perron.expressions.types import BIGINT, BOOLEAN, DOUBLE, NULL, STRING, ExpressionError
from perron.model.text import listed, quoted

if TYPE_CHECKING:
    from perron.expressions.cells import Cells

_LONGEST_SQL = 400_000  # some forms repeat an operand, so deep nesting multiplies
MOST_ELEMENTS = 10_000  # of a constant array, which is written out in each query


@dataclass(frozen=True)
class Value:
    sql: str
    type: pa.DataType
    literal: Any = None  # the Python value of a constant
    cells: "Cells | None" = None  # of a stored column of text
    microseconds: str = ""  # the SQL that a time was made from, which is shorter to go on with

    def __str__(self) -> str:
        return self.sql


class Writer:
    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self._variables = (f"__x{number}" for number in itertools.count())

    def variable(self) -> str:
        return next(self._variables)

    def form(self, name: str, kind: pa.DataType, *operands: object) -> Value:
        template = FORMS[name][self.dialect is SPARK]
        sql = template.format(*operands, e=self.variable(), i=self.variable())
        if len(sql) > _LONGEST_SQL:
            raise ExpressionError("It is too long or too deeply nested. Split it up.")
        return Value(sql, kind)

    def constant(self, value: Any) -> Value:
        """A Python value: None, a number, text, a date, or a list or dict of those."""
        if hasattr(type(value), "tolist"):  # NumPy's; a Column instance claims every attribute
            value = value.tolist()
        match value:
            case None:
                return Value("NULL", NULL)
            case bool():
                return Value(str(value).upper(), BOOLEAN, value)
            case int() if -(2**63) <= value < 2**63:
                return replace(self.form("integer", BIGINT, value), literal=value)
            case int() if abs(value) < 10**38:
                return self.constant(decimal.Decimal(value))
            case decimal.Decimal() if value.is_finite() and _digits(value) <= 38:
                scale = len(f"{value:f}".partition(".")[2])
                return self._from_text(f"{value:f}", pa.decimal128(_digits(value), scale))
            case float() | decimal.Decimal():
                return Value(double(float(value)), DOUBLE, float(value))
            case str():
                return Value(self.dialect.text(value), STRING, value)
            case bytes():
                return Value(f"UNHEX('{value.hex()}')", pa.binary())
            case datetime.datetime():
                kind = pa.timestamp("us", "UTC" if value.tzinfo else None)
                return self._from_text(value.isoformat(" "), kind)
            case datetime.timedelta() if abs(value.days) < 10**8:
                return Value(self.constant(value // value.resolution).sql, types.INTERVAL)
            case datetime.date():
                return self._from_text(value.isoformat(), types.DATE)
            case list() | tuple() if len(value) > MOST_ELEMENTS:
                raise ExpressionError(
                    f"It has {len(value):,} elements, and a constant can have {MOST_ELEMENTS:,}. "
                    "Keep such values on the vertices."
                )
            case list() | tuple():
                return self.array([self.constant(element) for element in value])
            case dict():
                return self.struct([(str(key), self.constant(v)) for key, v in value.items()])
        raise ExpressionError(
            f"{quoted(value)} cannot be a constant. Give a number, text, a date, a list or a dict."
        )

    def _from_text(self, text: str, kind: pa.DataType) -> Value:
        return self.convert(Value(self.dialect.text(text), STRING), kind)

    def convert(self, value: Value, kind: pa.DataType) -> Value:
        """A cast on which the engines agree as it is."""
        if value.type == kind:
            return value
        sql = "NULL" if value.type == NULL else value.sql
        return Value(f"CAST({sql} AS {types.spelt(kind, self.dialect)})", kind)

    def expect(self, value: Value, kind: pa.DataType) -> Value:
        """The value as a `kind`, if nothing but a widening is needed."""
        try:
            fits = types.common([kind, value.type]) == kind
        except ExpressionError:
            fits = False
        if not fits:
            raise ExpressionError(
                f"Expected {types.shown(kind)}, but found {types.shown(value.type)}."
            )
        return self.convert(value, kind)

    def alike(self, values: Sequence[Value]) -> list[Value]:
        kind = types.common(value.type for value in values)
        return [self.convert(value, kind) for value in values]

    def when(self, condition: str, value: Value) -> Value:
        return Value(f"(CASE WHEN {condition} THEN {value} END)", value.type)

    def matches(self, text: Value, pattern: str) -> Value:
        return self.form("matches", BOOLEAN, text, self.constant(pattern))

    def time(self, microseconds: str, kind: pa.DataType) -> Value:
        """Outside the years 1 to 9999 it is NULL."""
        known = f"{microseconds} BETWEEN -62135596800000000 AND 253402300799999999"
        made = self.form("moment" if kind.tz else "timestamp", kind, microseconds)
        return replace(self.when(known, made), microseconds=microseconds)

    def array(self, elements: Sequence[Value]) -> Value:
        kind = pa.list_(types.common(element.type for element in elements))
        return self.form("array", kind, ", ".join(map(str, self.alike(elements))))

    def struct(self, fields: Sequence[tuple[str, Value]]) -> Value:
        names = [name for name, _ in fields]
        if not names or "" in names or len({name.lower() for name in names}) < len(names):
            raise ExpressionError(
                f"A struct needs fields of distinct names, not ({listed(names)})."
            )
        members = ", ".join(
            self.form("member", NULL, self.dialect.quote(name), self.dialect.text(name), value).sql
            for name, value in fields
        )
        return self.form("struct", pa.struct([(n, value.type) for n, value in fields]), members)

    def field(self, struct: Value, name: str) -> Value:
        """A struct's field; of an array of structs, the array of that field."""
        if struct.type == NULL:
            return Value("NULL", NULL)
        if pa.types.is_list(struct.type):
            return self.each(struct, lambda element: self.field(element, name))
        if not pa.types.is_struct(struct.type):
            raise ExpressionError(f"{types.shown(struct.type)} has no field {quoted(name)}.")
        for field in struct.type:
            if field.name.lower() == name.lower():
                return self.form("field", field.type, struct, self.dialect.quote(field.name))
        names = listed(field.name for field in struct.type)
        raise ExpressionError(f"There is no field {quoted(name)}. Choose from {names}.")

    def each(self, array: Value, change: Callable[[Value], Value]) -> Value:
        element = Value(self.variable(), array.type.value_type)
        changed = change(element)
        return self.form("transform", pa.list_(changed.type), array, element, changed)

    def keep(self, array: Value, test: str) -> Value:
        """The elements for which `test`, with {} for the element, holds."""
        element = self.variable()
        return self.form("filter", array.type, array, element, test.format(element))

    def ordered(self, value: Value) -> Value:
        """What to compare in its place. Within arrays and structs, DuckDB would put NULL last."""
        types.check_comparable(value.type)
        if self.dialect is SPARK or not types.is_nested(value.type):
            return value
        return self._nulls_first(value)

    def _nulls_first(self, value: Value) -> Value:
        parts = [value]
        if pa.types.is_list(value.type):
            parts = [self.each(value, self._nulls_first)]
        elif pa.types.is_struct(value.type):
            parts = [self._nulls_first(self.field(value, field.name)) for field in value.type]
        parts.insert(0, Value(f"({value} IS NOT NULL)", BOOLEAN))
        return self.struct([(f"k{at}", part) for at, part in enumerate(parts)])

    def sort(self, array: Value) -> Value:
        """Ascending, with NULL first."""
        types.check_comparable(array.type)
        if self.dialect is SPARK or not types.is_nested(array.type.value_type):
            return self.form("sort", array.type, array)
        pairs = self.each(array, lambda e: self.struct([("k", self.ordered(e)), ("v", e)]))
        return self.field(self.form("sort", pairs.type, pairs), "v")


def _digits(number: decimal.Decimal) -> int:
    return sum(map(str.isdigit, f"{number:f}"))
