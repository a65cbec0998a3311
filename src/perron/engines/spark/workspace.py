"""Work in a session, which may be the caller's: its settings, its size and its traffic."""

import importlib
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import cached_property
from types import SimpleNamespace
from typing import Any, NoReturn

import pyarrow as pa

from perron.engines.spark import tuning
from perron.engines.spark.failures import explained, without_query_logs
from perron.engines.spark.frames import arrow_schema
from perron.engines.spark.session import is_connect, master_of

ROWS_PER_PARTITION = 16_000_000


class Workspace:
    def __init__(self, spark: Any, conf: Mapping[str, str], partitions: int | None) -> None:
        self.spark, self.is_connect = spark, is_connect(spark)
        self.is_local = bool(re.fullmatch(r"local(\[.*\])?", master_of(spark)))
        self.plans: list[str] | None = None  # a list collects the plans of what is stored
        self.sent_bytes = 0  # by `broadcast`, which no task metric shows
        # What a function may carry to the executors. Over Connect it travels in the request.
        self.sendable_bytes = 32 << 20 if self.is_connect else 1 << 30
        self.edges = 0  # of the graph, once known
        self._conf, self._partitions = conf, partitions
        self._is_working = False

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "A graph or result on Spark cannot be pickled. Write it, or use to_arrow()."
        )

    @cached_property
    def cores(self) -> int:
        if not self.is_connect:
            return int(self.spark.sparkContext.defaultParallelism)
        return len(
            self.spark.sql("SELECT DISTINCT SPARK_PARTITION_ID() FROM RANGE(99999)").collect()
        )

    @property
    def partitions(self) -> int:
        waves = max(1, -(-self.edges // (ROWS_PER_PARTITION * self.cores)))
        return self._partitions or waves * self.cores

    def size_for(self, edges: int) -> None:
        """Choose the partition count. By now a new cluster's executors have registered."""
        self.__dict__.pop("cores", None)
        self.edges = max(self.edges, edges)
        if self._is_working and tuning.SHUFFLE_PARTITIONS not in self._conf:
            self.spark.conf.set(tuning.SHUFFLE_PARTITIONS, str(self.partitions))

    @contextmanager
    def working(self) -> Iterator[None]:
        """Apply Perron's settings, and put the caller's back afterwards."""
        if self._is_working:
            yield
            return
        ours = tuning.SETTINGS | {tuning.SHUFFLE_PARTITIONS: str(self.partitions)}
        python = tuning.with_this_python(self.spark) if self.is_local else nullcontext()
        with (
            without_query_logs(),
            explained(),
            tuning.applied(self.spark, ours, self._conf),
            python,
        ):
            self._is_working = True
            try:
                yield
            finally:
                self._is_working = False

    @contextmanager
    def row_by_row(self) -> Iterator[None]:
        """For rows that each hold a whole array: an Arrow batch cannot pass 2 GB."""
        with self.working(), tuning.applied(self.spark, {tuning.BATCH_ROWS: "1"}, {}):
            yield

    def expr(self, sql: str) -> Any:
        """A Column. PySpark's own dispatch goes by the environment, not by the session."""
        module = "pyspark.sql.connect.functions" if self.is_connect else "pyspark.sql.functions"
        return importlib.import_module(module).expr(sql)

    def collect(self, frame: Any) -> pa.Table:
        if hasattr(type(frame), "toArrow"):
            return frame.toArrow()
        batches = frame._collect_as_arrow()  # Spark 3.5
        return pa.Table.from_batches(batches) if batches else arrow_schema(frame).empty_table()

    @contextmanager
    def broadcast(self, values: Any, size: int | None = None) -> Iterator[Any]:
        """An array, or anything of `size` bytes, for the executors' Python as `.value`."""
        self.sent_bytes += values.nbytes if size is None else size
        if self.is_connect:  # which has no broadcast variables: it travels with the function
            yield SimpleNamespace(value=values)
            return
        sent = self.spark.sparkContext.broadcast(values)
        try:
            yield sent
        finally:
            sent.destroy()

    def note_plan(self, frame: Any) -> None:
        if self.plans is not None:
            plan = (
                frame._explain_string()
                if self.is_connect
                else frame._jdf.queryExecution().simpleString()
            )
            self.plans.append(str(plan).strip())
