"""What the two kinds of Column share: how names, calls, structs and lambdas are written."""

import re
import uuid
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from perron.engines.dialect import SPARK
from perron.expressions.names import Name, Names, look_up
from perron.expressions.types import ExpressionError

STAND_IN = re.compile(r"`?__(?:name|child)(\d+)__`?")


class Walker(ABC):
    def __init__(self, engine: Any, names: Names) -> None:
        self.engine, self.spark, self._names = engine, engine.spark, names
        self.read: list[Name] = []
        self._labels: list[str] = []
        self._variables: list[str] = []

    @abstractmethod
    def column(self, column: Any) -> str:
        """Its SQL, with a stand-in for each name in `read`."""

    @abstractmethod
    def sql(self, node: Any) -> str:
        """The same, for a node of its tree."""

    def in_users_words(self, message: str) -> str:
        first = re.split(r"\n|;| SQLSTATE", message)[0]
        return STAND_IN.sub(lambda found: self._labels[int(found[1])], first)

    def name(self, path: Sequence[str]) -> str:
        if path[0].lower() in self._variables:
            return ".".join(map(SPARK.quote, path))
        found, fields = look_up(self._names, path)
        if isinstance(found, Mapping):
            return self.struct((key, self.name([path[0], key])) for key in found)
        if found not in self.read:
            self.read.append(found)
            self._labels.append(".".join(path[: len(path) - len(fields)]))
        return ".".join([f"__name{self.read.index(found)}__", *map(SPARK.quote, fields)])

    def struct(self, fields: Iterable[tuple[str | None, str]]) -> str:
        members = (
            f"{SPARK.text(name or f'col{at}')}, {sql}" for at, (name, sql) in enumerate(fields, 1)
        )
        return f"NAMED_STRUCT({', '.join(members)})"

    def call(self, name: Sequence[str], arguments: Iterable[Any], distinct: bool = False) -> str:
        listed = ", ".join(map(self.sql, arguments))
        return f"{'.'.join(map(SPARK.quote, name))}({'DISTINCT ' * distinct}{listed})"

    def extract(self, whole: Any, path: Sequence[str] | None, key: Any, text: str | None) -> str:
        if path and text and len(path) == 1 and isinstance(self._names.get(path[0]), Mapping):
            return self.name([*path, text])
        return f"({self.sql(whole)})[{self.sql(key) if text is None else _literal(text)}]"

    def function(self, variables: Sequence[str], body: Any) -> str:
        outer = self._variables
        self._variables = [*outer, *(variable.lower() for variable in variables)]
        head = ", ".join(map(SPARK.quote, variables))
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


def unsupported(kind: str) -> ExpressionError:
    return ExpressionError(f"A Column with {kind} in it cannot be used. Give SQL text instead.")
