"""Users' expressions, checked and typed, as SQL that means the same on DuckDB and on Spark.

    syntax -> compiler -> scalars, arrays, times, casts, aggregates -> spelling

Text is held to the vocabulary of docs/expressions.md. A Spark Column is not: see `columns`.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeAlias, Union

import pyarrow as pa

from perron.engines.dialect import SPARK
from perron.engines.sql import SqlEngine
from perron.expressions import types, written
from perron.expressions.cells import Cells, cells_of
from perron.expressions.names import Name, Names
from perron.expressions.types import ExpressionError
from perron.expressions.values import Value, Writer
from perron.model.errors import InputError
from perron.model.text import quoted

if TYPE_CHECKING:
    from pyspark.sql import Column

__all__ = [
    "Cells",
    "Compiled",
    "Expression",
    "Name",
    "Names",
    "as_type",
    "blaming",
    "cells_of",
    "compile_aggregate",
    "compile_conjuncts",
    "compile_expression",
    "constant",
    "convert",
    "null_of",
    "quantity",
    "sort_key",
    "types",
]

Expression: TypeAlias = Union[str, "Column"]


@dataclass(frozen=True)
class Compiled:
    sql: str  # needs no parentheses around it
    type: pa.DataType
    reads: frozenset[str] = frozenset()  # the `sql` of each Name that it mentions
    calls: Mapping[str, str] = field(default_factory=dict)  # see `compile_aggregate`
    is_repeatable: bool = True  # text is; a Column may be random


def compile_expression(
    engine: SqlEngine,
    expression: Expression,
    names: Names,
    *,
    what: str,
    expect: pa.DataType | None = None,
) -> Compiled:
    """An expression of one row. It runs no job, but to see how a column writes times or numbers.

    `what`, such as "--where", goes into the InputError. The result is widened to `expect`, or
    refused if it does not fit.
    """
    return _compile(engine, expression, names, what, expect, None)


def compile_conjuncts(engine: SqlEngine, condition: Expression, names: Names) -> list[Compiled]:
    """The parts that AND joins, of a condition that has compiled. A Column is one part."""
    if not isinstance(condition, str):
        return [compile_expression(engine, condition, names, what="", expect=types.BOOLEAN)]
    from perron.expressions.compiler import Compiler
    from perron.expressions.syntax import conjuncts, parse

    writer, parts = Writer(engine.dialect), []
    for node in conjuncts(parse(condition)):
        compiler = Compiler(writer, names, None)
        value = writer.expect(compiler.value(node), types.BOOLEAN)
        parts.append(Compiled(value.sql, value.type, frozenset(compiler.reads)))
    return parts


def compile_aggregate(
    engine: SqlEngine, expression: Expression, names: Names, *, what: str, alias: str
) -> Compiled:
    """An expression of a group of rows, in two levels.

    `calls` maps aliases, which start with `alias`, to the aggregate calls that a grouping query
    is to select. `sql` is for a query around that one.
    """
    return _compile(engine, expression, names, what, None, alias)


def constant(engine: SqlEngine, value: Any, *, what: str) -> Name:
    """A Python value, for expressions to mention."""
    with blaming(what):
        spelt = Writer(engine.dialect).constant(value)
    return Name(spelt.sql, spelt.type, constant=True, literal=spelt.literal)


def as_type(engine: SqlEngine, typed: Name | Compiled, kind: pa.DataType) -> str:
    """Its SQL, widened to a type that `types.common` has found."""
    return Writer(engine.dialect).convert(Value(typed.sql, typed.type), kind).sql


def convert(engine: SqlEngine, compiled: Compiled, kind: pa.DataType) -> Compiled:
    return replace(compiled, sql=as_type(engine, compiled, kind), type=kind)


def null_of(engine: SqlEngine, kind: pa.DataType) -> str:
    return as_type(engine, Name("NULL", types.NULL), kind)


def quantity(engine: SqlEngine, column: Name, *, what: str) -> str:
    """SQL for a column of times or numbers, even in text, as numbers in the same order."""
    from perron.expressions import times

    w, value = (
        Writer(engine.dialect),
        Value(column.sql, types.plain(column.type), cells=column.cells),
    )
    with blaming(what):
        if types.is_number(value.type) or written.holds_numbers(value):
            return written.as_number(w, value).sql
        return (times.length if types.is_interval(value.type) else times.microseconds)(w, value).sql


def sort_key(engine: SqlEngine, sql: str, kind: pa.DataType) -> str:
    """For ORDER BY: arrays and structs, with a NULL inside them first on every engine."""
    return Writer(engine.dialect).ordered(Value(sql, types.plain(kind))).sql


@contextmanager
def blaming(what: str) -> Iterator[None]:
    try:
        yield
    except ExpressionError as error:
        raise InputError(f"{what}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{what}: It is too deeply nested. Split it up.") from error


def _compile(
    engine: SqlEngine,
    expression: Expression,
    names: Names,
    what: str,
    expect: pa.DataType | None,
    alias: str | None,
) -> Compiled:
    writer = Writer(engine.dialect)
    with blaming(f"{what} {quoted(expression)}" if isinstance(expression, str) else what):
        if isinstance(expression, str):
            from perron.expressions.compiler import Compiler
            from perron.expressions.syntax import parse

            compiler = Compiler(writer, names, alias)
            value, reads = compiler.value(parse(expression)), compiler.reads
            calls = {name: sql for sql, name in compiler.calls.items()}
        else:
            value, reads = _column(engine, expression, names, alias is not None)
            calls = {alias: value.sql} if alias else {}
            value = Value(alias, value.type) if alias else value
        if types.holds_intervals(value.type):
            raise ExpressionError(
                "An interval cannot be the result. Compare it, or divide it by INTERVAL 1 SECOND."
            )
        if expect is not None:
            value = written.as_number(writer, value) if types.is_number(expect) else value
            value = writer.expect(value, types.plain(expect))
    return Compiled(value.sql, value.type, frozenset(reads), calls, isinstance(expression, str))


def _column(engine: SqlEngine, column: Any, names: Names, grouped: bool) -> tuple[Value, set[str]]:
    kind = type(column)
    if kind.__name__ != "Column" or not kind.__module__.startswith("pyspark."):
        raise ExpressionError(f"Expected SQL text or a Spark Column, not {kind.__name__}.")
    if engine.dialect is not SPARK:
        raise ExpressionError("A Spark Column needs engine='spark'. Give SQL text instead.")
    from perron.expressions.columns import compile_column

    return compile_column(engine, column, names, grouped)
