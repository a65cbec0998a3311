"""A Spark Column as Spark SQL, so that it can stand wherever text can.

A Column keeps Spark's own meaning, functions and settings. Only its names are replaced, and Spark
itself then gives its type.
"""

from typing import Any

from pyspark.errors import PySparkException

from perron.engines.dialect import SPARK
from perron.engines.spark.frames import arrow_schema
from perron.expressions import types
from perron.expressions.columns.classic import ClassicWalker
from perron.expressions.columns.connect import ConnectWalker
from perron.expressions.columns.walker import STAND_IN
from perron.expressions.names import Names
from perron.expressions.types import ExpressionError
from perron.expressions.values import Value


def compile_column(engine: Any, column: Any, names: Names, grouped: bool) -> tuple[Value, set[str]]:
    """The Column's SQL and type, and the SQL of the names that it reads."""
    if type(column).__module__.startswith("pyspark.sql.connect") != engine.is_connect:
        raise ExpressionError("The Column is of another kind of session. Give SQL text instead.")
    walker = (ConnectWalker if engine.is_connect else ClassicWalker)(engine, names)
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
    sql = STAND_IN.sub(lambda found: f"({walker.read[int(found[1])].sql})", sql)
    return Value(f"({sql})", types.plain(kind)), {name.sql for name in walker.read}
