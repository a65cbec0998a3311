"""A Column of Spark Connect: a tree of Python objects."""

import re
from typing import Any

from sqlglot import exp

from perron.engines.dialect import SPARK
from perron.expressions.columns.walker import Walker, unsupported
from perron.expressions.syntax import parse, path_of
from perron.expressions.values import Writer

_PART = re.compile(r"`((?:[^`]|``)*)`|([^.]+)")


class ConnectWalker(Walker):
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
        raise unsupported(kind)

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
                sql += f" AS {SPARK.quote(node.name)}"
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
