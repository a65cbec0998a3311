"""Walk sqlglot's tree: give each node a type, and write it out. What is not listed is refused."""

import inspect
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from functools import partial, reduce
from typing import Any

from sqlglot import exp

from perron.expressions import arrays, casts, scalars, times, types
from perron.expressions.aggregates import AGGREGATES, SORTED
from perron.expressions.names import Name, Names, look_up
from perron.expressions.scalars import Function, arithmetic, compare
from perron.expressions.syntax import path_of
from perron.expressions.types import BIGINT, BOOLEAN, ExpressionError
from perron.expressions.values import Value, Writer
from perron.model.text import counted, listed, quoted

FUNCTIONS = scalars.FUNCTIONS | arrays.FUNCTIONS | times.FUNCTIONS
VOCABULARY = sorted({*FUNCTIONS, *arrays.WITH_LAMBDA, *AGGREGATES, "struct"} - {"count distinct"})

_COMPARISONS = {
    exp.EQ: "=",
    exp.NEQ: "<>",
    exp.LT: "<",
    exp.LTE: "<=",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.NullSafeEQ: "IS NOT DISTINCT FROM",
    exp.NullSafeNEQ: "IS DISTINCT FROM",
}
_ARITHMETIC = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"}
_OPERATORS: dict[type, Function] = {
    **{node: partial(arithmetic, sign) for node, sign in _ARITHMETIC.items()},
    exp.IntDiv: scalars.divide_whole,
    exp.DPipe: arrays.concat,
}


class Compiler:
    """With `alias`, aggregates are expected: each goes to `calls`, and an alias replaces it."""

    def __init__(self, writer: Writer, names: Names, alias: str | None = None) -> None:
        self.w, self._names, self._alias = writer, names, alias
        self.reads: set[str] = set()
        self.calls: dict[str, str] = {}
        self._variables: dict[str, Value] = {}
        self._in_aggregate = False

    def value(self, node: Any) -> Value:
        w, value = self.w, self.value
        if path := path_of(node):
            return self._name([part.name for part in path])
        if type(node) in _OPERATORS:
            return _OPERATORS[type(node)](w, value(node.this), value(node.expression))
        if type(node) in _COMPARISONS:
            return compare(_COMPARISONS[type(node)], w, value(node.this), value(node.expression))
        match node:
            case exp.Paren():
                return value(node.this)
            case exp.Null() | exp.Boolean():
                return w.constant(node.to_py())
            case exp.Literal() | exp.RawString():
                return w.constant(_number(node.name) if node.is_number else node.name)
            case exp.Neg() if isinstance(node.this, exp.Literal) and node.this.is_number:
                return w.constant(-_number(node.this.name))
            case exp.Neg():
                return arithmetic("negative", w, value(node.this))
            case exp.And() | exp.Or():
                tests = (self._test(part) for part in node.flatten(unnest=False))
                return Value(f"({f' {node.key.upper()} '.join(tests)})", BOOLEAN)
            case exp.Not():
                return Value(f"(NOT {self._test(node.this)})", BOOLEAN)
            case exp.Is() | exp.Like() | exp.In() | exp.Between():
                test = self._predicate(node)
                return Value(f"(NOT {test})", BOOLEAN) if node.args.get("negate") else test
            case exp.Case():
                return self._case(node)
            case exp.Cast():
                return casts.cast(w, value(node.this), casts.type_of(node.to))
            case exp.Interval(this=exp.Literal() as amount):
                return times.interval(w, f"{amount.name} {node.text('unit')}")
            case exp.Dot() if isinstance(node.expression, exp.Identifier):
                return w.field(value(node.this), node.name)
            case exp.Bracket() if len(node.expressions) == 1:
                return self._subscript(node.this, value(node.expressions[0]))
            case exp.Anonymous():
                return self._call(node.name.lower(), node.expressions)
            case exp.Concat():
                raise ExpressionError(r"Two strings stand side by side. Write a quote as \'.")
        raise _outside(node)

    def _test(self, node: Any) -> str:
        return self.w.expect(self.value(node), BOOLEAN).sql

    def _name(self, path: Sequence[str]) -> Value:
        if (variable := self._variables.get(path[0].lower())) is not None:
            return reduce(self.w.field, path[1:], variable)
        found, fields = look_up(self._names, path)
        if isinstance(found, Mapping):
            return self.w.struct([(key, self._read(name, path)) for key, name in found.items()])
        return reduce(self.w.field, fields, self._read(found, path))

    def _read(self, name: Name, path: Sequence[str]) -> Value:
        if self._alias and not (self._in_aggregate or name.constant):
            text = ".".join(path)
            raise ExpressionError(
                f"{quoted(text)} must be inside an aggregate, as in {quoted(f'max({text})')}."
            )
        self.reads.add(name.sql)
        given = Value(name.sql, types.plain(name.type), name.literal, name.cells)
        return self.w.convert(given, types.widened(name.type))

    def _subscript(self, whole: Any, key: Value) -> Value:
        if not isinstance(key.literal, str):
            return arrays.get(self.w, self.value(whole), key)
        if path := path_of(whole):
            return self._name([*(part.name for part in path), key.literal])
        return self.w.field(self.value(whole), key.literal)

    def _predicate(self, node: Any) -> Value:
        w, subject = self.w, self.value(node.this)
        match node:
            case exp.Is(expression=exp.Null()):
                return Value(f"({subject} IS NULL)", BOOLEAN)
            case exp.Is(expression=exp.Boolean()):
                return compare("IS NOT DISTINCT FROM", w, subject, self.value(node.expression))
            case exp.Like():
                return scalars.like(w, subject, self.value(node.expression))
            case exp.In() if node.expressions:
                return scalars.among(w, subject, *map(self.value, node.expressions))
            case exp.Between() if not node.args.get("symmetric"):
                low = compare(">=", w, subject, self.value(node.args["low"]))
                high = compare("<=", w, subject, self.value(node.args["high"]))
                return Value(f"({low} AND {high})", BOOLEAN)
        raise _outside(node)

    def _case(self, node: Any) -> Value:
        branches = [(self.value(b.this), self.value(b.args["true"])) for b in node.args["ifs"]]
        if node.this:
            subject = self.value(node.this)
            branches = [(compare("=", self.w, subject, x), then) for x, then in branches]
        return scalars.case(self.w, branches, self.value(node.args.get("default") or exp.Null()))

    def _call(self, name: str, arguments: list[Any]) -> Value:
        if name == "struct":
            return self.w.struct([self._member(at, node) for at, node in enumerate(arguments, 1)])
        if name in arrays.WITH_LAMBDA:
            return self._with_lambda(name, arguments)
        if name in AGGREGATES:
            return self._aggregate(name, arguments)
        if name not in FUNCTIONS:
            near = get_close_matches(name, VOCABULARY, 3)
            raise ExpressionError(
                f"The function {quoted(name)} is not in the vocabulary of docs/expressions.md."
                + f" The nearest: {listed(near)}." * bool(near)
            )
        return self._apply(name, FUNCTIONS[name], arguments)

    def _apply(self, name: str, function: Function, arguments: list[Any]) -> Value:
        values = [self.value(argument) for argument in arguments]
        try:
            inspect.signature(function).bind(self.w, *values)
        except TypeError as error:
            count = counted(len(values), "argument")
            raise ExpressionError(f"{name}() does not take {count}.") from error
        try:
            return function(self.w, *values)
        except ExpressionError as error:
            raise ExpressionError(f"In {name}(): {error}") from error

    def _member(self, place: int, node: Any) -> tuple[str, Value]:
        if isinstance(node, exp.Alias):
            return node.alias, self.value(node.this)
        return node.name if path_of(node) else f"col{place}", self.value(node)

    def _with_lambda(self, name: str, arguments: list[Any]) -> Value:
        function = arguments[1] if len(arguments) == 2 else None
        if not isinstance(function, exp.Lambda) or len(function.expressions) not in (1, 2):
            raise ExpressionError(f"{name}() takes an array and a lambda, such as x -> x > 0.")
        array = arrays.as_array(self.w, self.value(arguments[0]))
        given = [variable.name.lower() for variable in function.expressions]
        element, place = self.w.variable(), self.w.variable()
        meanings = Value(element, array.type.value_type), self.w.form("lambda index", BIGINT, place)
        outer = self._variables
        self._variables = outer | dict(zip(given, meanings, strict=False))
        body = self.value(function.this)
        self._variables = outer
        both = self.w.form("two variables", types.NULL, element, place).sql
        variables = element if len(given) == 1 else both
        return arrays.WITH_LAMBDA[name](self.w, array, variables, body)

    def _aggregate(self, name: str, arguments: list[Any]) -> Value:
        if not self._alias or self._in_aggregate:
            raise ExpressionError(f"{name}() is an aggregate, which cannot be used here.")
        function = AGGREGATES[name]
        match name, arguments:
            case "count", [exp.Star()]:
                arguments = [exp.true()]
            case "count", [exp.Distinct() as distinct]:
                function, arguments = AGGREGATES["count distinct"], distinct.expressions
        outer, self._variables, self._in_aggregate = self._variables, {}, True
        call = self._apply(name, function, arguments)
        self._variables, self._in_aggregate = outer, False
        alias = self.calls.setdefault(call.sql, f"{self._alias}_{len(self.calls)}")
        result = Value(alias, call.type)
        return self.w.sort(result) if name in SORTED else result


def _number(text: str) -> int | float:
    try:
        return int(text) if text.isdigit() else float(text)
    except ValueError as error:
        raise ExpressionError(f"{quoted(text)} is not a number.") from error


def _outside(node: Any) -> ExpressionError:
    return ExpressionError(
        f"{quoted(node.sql('spark'))} is not in the vocabulary of docs/expressions.md."
    )
