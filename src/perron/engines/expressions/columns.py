"""A Spark Column as Spark SQL, so that it can stand wherever text can.

A Column keeps Spark's own meaning, functions and settings. Only its names are replaced, and Spark
itself then gives its type. Classic Spark holds it as a Catalyst tree in the JVM, and Spark Connect
as a tree of Python objects.
"""

import re
import uuid
import weakref
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from sqlglot import exp

from perron.engines.dialect import SPARK
from perron.engines.expressions import types
from perron.engines.expressions.names import Name, Names, look_up
from perron.engines.expressions.syntax import parse, path_of
from perron.engines.expressions.types import ExpressionError
from perron.engines.expressions.values import Value, Writer
from perron.engines.spark.frames import arrow_schema

_quote = SPARK.quote
_PART = re.compile(r"`((?:[^`]|``)*)`|([^.]+)")
_STAND_IN = re.compile(r"`?__(?:name|child)(\d+)__`?")


def compile_column(engine: Any, column: Any, names: Names, grouped: bool) -> tuple[Value, set[str]]:
    """The Column's SQL and type, and the SQL of the names that it reads."""
    if type(column).__module__.startswith("pyspark.sql.connect") != engine.is_connect:
        raise ExpressionError("The Column is of another kind of session. Give SQL text instead.")
    walker = (_Connect if engine.is_connect else _Classic)(engine, names)
    sql = walker.column(column)
    columns = [
        f"CAST(NULL AS {types.spelt(types.plain(name.type), SPARK)}) AS __name{at}__"
        for at, name in enumerate(walker.read)
    ]
    # Spark refuses a bare name after GROUP BY, and an aggregate in WHERE.
    constants = (f", __name{at}__" for at, name in enumerate(walker.read) if name.constant)
    check = f"GROUP BY __key{''.join(constants)}" if grouped else f"WHERE {sql} IS NULL"
    probe = f"SELECT {sql} AS x FROM (SELECT {', '.join([*columns, '0 AS __key'])}) {check}"
    try:
        with engine.working():
            try:
                kind = arrow_schema(engine.spark.sql(probe))[0].type
            except PySparkException as error:
                raise ExpressionError(walker.in_users_words(str(error))) from error
    except TypeError as error:
        raise ExpressionError(f"Its type cannot be stored ({error}).") from error
    sql = _STAND_IN.sub(lambda found: f"({walker.read[int(found[1])].sql})", sql)
    return Value(f"({sql})", types.plain(kind)), {name.sql for name in walker.read}


class _Walker:
    def __init__(self, engine: Any, names: Names) -> None:
        self.engine, self.spark, self._names = engine, engine.spark, names
        self.read: list[Name] = []
        self._labels: list[str] = []
        self._variables: list[str] = []

    def column(self, column: Any) -> str:
        raise NotImplementedError

    def sql(self, node: Any) -> str:
        raise NotImplementedError

    def in_users_words(self, message: str) -> str:
        first = re.split(r"\n|;| SQLSTATE", message)[0]
        return _STAND_IN.sub(lambda found: self._labels[int(found[1])], first)

    def name(self, path: Sequence[str]) -> str:
        if path[0].lower() in self._variables:
            return ".".join(map(_quote, path))
        found, fields = look_up(self._names, path)
        if isinstance(found, Mapping):
            return self.struct((key, self.name([path[0], key])) for key in found)
        if found not in self.read:
            self.read.append(found)
            self._labels.append(".".join(path[: len(path) - len(fields)]))
        return ".".join([f"__name{self.read.index(found)}__", *map(_quote, fields)])

    def struct(self, fields: Iterable[tuple[str | None, str]]) -> str:
        members = (
            f"{SPARK.text(name or f'col{at}')}, {sql}" for at, (name, sql) in enumerate(fields, 1)
        )
        return f"NAMED_STRUCT({', '.join(members)})"

    def call(self, name: Sequence[str], arguments: Iterable[Any], distinct: bool = False) -> str:
        listed = ", ".join(map(self.sql, arguments))
        return f"{'.'.join(map(_quote, name))}({'DISTINCT ' * distinct}{listed})"

    def extract(self, whole: Any, path: Sequence[str] | None, key: Any, text: str | None) -> str:
        if path and text and len(path) == 1 and isinstance(self._names.get(path[0]), Mapping):
            return self.name([*path, text])
        return f"({self.sql(whole)})[{self.sql(key) if text is None else _literal(text)}]"

    def function(self, variables: Sequence[str], body: Any) -> str:
        outer = self._variables
        self._variables = [*outer, *(variable.lower() for variable in variables)]
        head = ", ".join(map(_quote, variables))
        sql = f"{head if len(variables) == 1 else f'({head})'} -> {self.sql(body)}"
        self._variables = outer
        return sql

    def new_function_name(self) -> str:
        """SQL can call a Python UDF only by a name, which is dropped with the graph."""
        name = f"perron_udf_{uuid.uuid4().hex}"
        weakref.finalize(self.engine, _drop_function, self.spark, name).atexit = False
        return name


def _drop_function(spark: Any, name: str) -> None:
    with suppress(Exception):  # a session that has stopped has dropped everything
        spark.sql(f"DROP TEMPORARY FUNCTION IF EXISTS {name}")


def _literal(text: str) -> str:
    """Spark finds a struct's field only by a bare literal."""
    return f"'{text}'" if re.fullmatch(r"[\w ]*", text) else SPARK.text(text)


def _unsupported(kind: str) -> ExpressionError:
    return ExpressionError(f"A Column with {kind} in it cannot be used. Give SQL text instead.")


def _items(sequence: Any) -> list[Any]:
    return [sequence.apply(at) for at in range(sequence.size())]


class _Classic(_Walker):
    def column(self, column: Any) -> str:
        if self.spark.version.startswith("3."):
            return self.sql(column._jc.expr())
        try:
            return self.sql(self.spark._jsparkSession.expression(column._jc))
        except PySparkException as error:  # Spark 4 parses expr("...") only now
            raise ExpressionError(self.in_users_words(str(error).strip())) from error

    def _path(self, node: Any) -> list[str] | None:
        if node.nodeName() in ("UnresolvedAttribute", "UnresolvedNamedLambdaVariable"):
            return _items(node.nameParts())
        return [node.name()] if node.nodeName() == "AttributeReference" else None

    def _text(self, node: Any) -> str | None:
        is_text = node.nodeName() == "Literal" and node.dataType().typeName() == "string"
        return node.value().toString() if is_text and node.value() is not None else None

    def _label(self, node: Any) -> str | None:
        if node.nodeName() == "UnresolvedExtractValue":
            return self._text(node.extraction())
        return (
            node.name()
            if node.nodeName() == "Alias"
            else next(reversed(self._path(node) or ()), None)
        )

    def sql(self, node: Any) -> str:
        if path := self._path(node):
            return self.name(path)
        if (text := self._text(node)) is not None:
            return SPARK.text(text)
        children = _items(node.children())
        match kind := node.nodeName():
            case "Alias" | "UnresolvedAlias":
                return self.sql(children[0])
            case "UnresolvedExtractValue":
                whole, key = children
                return self.extract(whole, self._path(whole), key, self._text(key))
            case "UnresolvedFunction" if _items(node.nameParts()) == ["struct"]:
                return self.struct((self._label(child), self.sql(child)) for child in children)
            case "UnresolvedFunction" if len(children) == node.arguments().size():
                sql = self.call(_items(node.nameParts()), children, node.isDistinct())
                return sql + " IGNORE NULLS" * ("true" in str(node.ignoreNulls()).lower())
            case "CreateNamedStruct":
                pairs = zip(children[::2], children[1::2], strict=True)
                return self.struct((self._text(k) or self._label(v), self.sql(v)) for k, v in pairs)
            case "AggregateExpression" if len(children) == 1:
                return self.sql(children[0]).replace("(", "(" + "DISTINCT " * node.isDistinct(), 1)
            case "LambdaFunction":
                return self.function([child.name() for child in children[1:]], children[0])
            case "Cast":
                verb = "TRY_CAST" if node.evalMode().toString() == "TRY" else "CAST"
                return f"{verb}({self.sql(children[0])} AS {node.dataType().sql()})"
            case "PythonUDF" | "PythonUDAF":
                return self.call([self._register(node)], children)
            case "UnresolvedStar":
                return "*"
        if re.search("Subquery|Window|ScalaUDF|Exists$|Unresolved|UpdateFields", kind) and (
            kind != "ArrayExists"
        ):
            raise _unsupported(kind)
        return self._as_spark_writes(node, children)

    def _as_spark_writes(self, node: Any, children: list[Any]) -> str:
        jvm = self.spark._jvm
        attribute = jvm.org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute
        stand_ins = [attribute.quoted(f"__child{at}__") for at in range(len(children))]
        try:
            outline = node.withNewChildren(jvm.PythonUtils.toSeq(stand_ins)).sql()
        except (Py4JError, PySparkException) as error:
            raise _unsupported(node.nodeName()) from error
        return _STAND_IN.sub(lambda found: self.sql(children[int(found[1])]), outline)

    def _register(self, node: Any) -> str:
        kind = self.spark._jvm.org.apache.spark.sql.execution.python.UserDefinedPythonFunction
        parts = [
            node.name(),
            node.func(),
            node.dataType(),
            node.evalType(),
            node.udfDeterministic(),
        ]
        # Later releases have added parameters, whose Scala defaults Java must pass itself.
        for at in range(len(parts), kind._java_lang_class.getConstructors()[0].getParameterCount()):
            parts.append(getattr(kind, f"$lessinit$greater$default${at + 1}")())
        name = self.new_function_name()
        self.spark._jsparkSession.udf().registerPython(name, kind(*parts))
        return name


class _Connect(_Walker):
    def column(self, column: Any) -> str:
        return self.sql(column._expr)

    def _path(self, node: Any) -> list[str] | None:
        if type(node).__name__ == "ColumnReference":
            parts = _PART.findall(node._unparsed_identifier)
            return [bare or inner.replace("``", "`") for inner, bare in parts]
        return getattr(node, "_name_parts", None)

    def _text(self, node: Any) -> str | None:
        value = getattr(node, "_value", None)
        return value if isinstance(value, str) else None

    def _label(self, node: Any) -> str | None:
        if type(node).__name__ == "UnresolvedExtractValue":
            return self._text(node._extraction)
        return (getattr(node, "_alias", None) or self._path(node) or [None])[-1]

    def sql(self, node: Any) -> str:
        if path := self._path(node):
            return self.name(path)
        match kind := type(node).__name__:
            case "LiteralExpression":
                return self._constant(node)
            case "ColumnAlias":
                return self.sql(node._child if hasattr(node, "_child") else node._parent)
            case "UnresolvedExtractValue":
                whole, key = node._child, node._extraction
                return self.extract(whole, self._path(whole), key, self._text(key))
            case "UnresolvedFunction" if node._name == "struct":
                return self.struct((self._label(child), self.sql(child)) for child in node._args)
            case "UnresolvedFunction" | "CallFunction":
                return self.call([node._name], node._args, getattr(node, "_is_distinct", False))
            case "CaseWhen":
                whens = [f"WHEN {self.sql(a)} THEN {self.sql(b)}" for a, b in node._branches]
                otherwise = "NULL" if node._else_value is None else self.sql(node._else_value)
                return f"(CASE {' '.join(whens)} ELSE {otherwise} END)"
            case "LambdaFunction":
                return self.function([x._name_parts[0] for x in node._arguments], node._function)
            case "CastExpression":
                verb = "TRY_CAST" if getattr(node, "_eval_mode", None) == "try" else "CAST"
                target = node._data_type
                target = target if isinstance(target, str) else target.simpleString()
                return f"{verb}({self.sql(node._expr)} AS {target})"
            case "SQLExpression":
                return self._with_names_replaced(node._expr)
            case "CommonInlineUserDefinedFunction":
                return self.call([self._register(node)], node._arguments)
            case "UnresolvedStar":
                return "*"
        raise _unsupported(kind)

    def _constant(self, node: Any) -> str:
        kind, value = node._dataType, node._value
        if value is None or isinstance(value, str):
            return "NULL" if value is None else SPARK.text(value)
        if isinstance(value, bytes | bytearray):
            return f"X'{value.hex()}'"
        if kind.typeName() in ("date", "timestamp"):  # held as counts from 1970
            reader = "DATE_FROM_UNIX_DATE" if kind.typeName() == "date" else "TIMESTAMP_MICROS"
            return f"{reader}({value})"
        if kind.typeName() == "decimal":
            return f"({value:f}BD)"
        return f"CAST({Writer(SPARK).constant(value)} AS {kind.simpleString()})"

    def _with_names_replaced(self, text: str) -> str:
        for node in sorted(
            parse(text).find_all(exp.Column), key=lambda node: -node.parts[0].meta["start"]
        ):
            path = path_of(node) or []
            sql = self.name([part.name for part in path])
            if isinstance(node.parent, exp.Anonymous) and node.parent.name.lower() == "struct":
                sql += f" AS {_quote(node.name)}"
            text = text[: path[0].meta["start"]] + sql + text[path[-1].meta["end"] + 1 :]
        return f"({text}\n)"

    def _register(self, node: Any) -> str:
        from pyspark.sql.connect.proto import Command

        client, command = self.spark.client, Command()
        command.register_function.CopyFrom(node.to_plan_udf(client))
        command.register_function.function_name = name = self.new_function_name()
        del command.register_function.arguments[:]
        client.execute_command(command)
        return name
