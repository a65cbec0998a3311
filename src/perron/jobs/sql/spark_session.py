"""A script on Spark, planned as Spark plans any query."""

import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager

from pyspark.errors import PySparkException

from perron.engines.dialect import SPARK
from perron.engines.sql import Scope, Table
from perron.io.request import Request
from perron.jobs.sql.sessions import QueryError, Session

# Perron turns these off for its own steps, whose tables' sizes it knows.
_PLANNING = ("spark.sql.adaptive.enabled", "spark.sql.autoBroadcastJoinThreshold")
_CAUSE = re.compile(r"\[[A-Z_.]+\] .*")


class SparkSession(Session):
    def __init__(self, db: Scope) -> None:
        super().__init__(db)
        self._spark = self.engine.spark
        self._planning = {key: self._spark.conf.get(key) for key in _PLANNING}

    @contextmanager
    def opened(self, tables: Mapping[str, Table]) -> Iterator[None]:
        """The caller's own views and settings are put back afterwards."""
        spark = self._spark
        with self.engine.working(), ExitStack() as undo:
            for key, value in self._planning.items():
                undo.callback(spark.conf.set, key, spark.conf.get(key))
                spark.conf.set(key, value)
            for name, table in tables.items():
                if spark.catalog.tableExists(name) and spark.catalog.getTable(name).isTemporary:
                    undo.callback(spark.table(name).createOrReplaceTempView, name)
                else:
                    undo.callback(spark.catalog.dropTempView, name)
                self.engine.frame(table).createOrReplaceTempView(name)
            yield

    def run(self, sql: str) -> Table | None:
        with _explained():
            frame = self._spark.sql(sql)
            if not frame.columns or re.match(r"(?is)SET\s.*=", sql):
                return None
            named = frame.toDF(*Request().pick(frame.columns, "the result"))
            plain = (
                f"CAST({SPARK.quote(name)} AS STRING) AS {SPARK.quote(name)}"
                if kind.startswith(("interval", "variant", "void"))
                else SPARK.quote(name)
                for name, kind in named.dtypes
            )
            return self.db.own(self.engine.checkpoint(named.selectExpr(*plain)))

    def explain(self, sql: str) -> str:
        with _explained():
            rows = self._spark.sql(f"EXPLAIN FORMATTED {sql}").collect()
        plan = "\n".join(row[0] for row in rows)  # an error comes as a row for each line
        if plan.startswith("Error occurred during query planning"):
            raise _query_error(plan.partition("\n")[2])
        return plan


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except PySparkException as error:
        raise _query_error(str(error)) from error


def _query_error(text: str) -> QueryError:
    cause = found[0] if (found := _CAUSE.search(text)) else text.strip().partition("\n")[0]
    line = re.search(r"[(; ]line (\d+),? pos", text)
    return QueryError(re.split(r" SQLSTATE|; line \d", cause)[0], line and line[1])
