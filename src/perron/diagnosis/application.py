"""One Spark application, the same whether it was read from a log or from a server.

Times are milliseconds, and instants count them from 1970, as in Spark.
"""

import re
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, cast

from perron.diagnosis.settings import Settings
from perron.model.stages import TOTAL_FIELDS, Totals

Json = dict[str, Any]

# Jobs that Spark SQL starts from its own threads, or for PySpark, name no line of the user's.
_FOREIGN_SITE = re.compile(
    r"(CompletableFuture|FutureTask|ThreadPoolExecutor|Thread)\.java|^\$anon|:0$"
)


class Task(NamedTuple):
    """A task that succeeded."""

    duration: int
    run_time: int
    bytes_read: int  # input and shuffle together
    records_read: int
    executor: int  # its position in Stage.by_executor


@dataclass(slots=True)
class Stage:
    """One attempt at a stage."""

    id: int
    attempt: int
    name: str = ""
    status: str = "PENDING"
    num_tasks: int = 0
    start: int | None = None
    end: int | None = None
    failure: str | None = None
    job: int | None = None
    rdds: Sequence[int] = ()
    operators: tuple[str, ...] = ()  # only a log has these, and the next two
    cached: bool = False
    depth: int = 0  # the longest chain of shuffles that leads here
    by_executor: dict[str, list[int]] = field(default_factory=dict)  # in TOTAL_FIELDS' order
    totals: Totals = field(default_factory=lambda: _NO_TOTALS)  # set once reading is done
    _positions: dict[str, int] = field(default_factory=dict)
    _tasks: "array[int]" = field(default_factory=lambda: array("q"))

    def add_task(self, executor: str, counts: Sequence[int], task: Sequence[int] | None) -> None:
        """Count a finished task; `task` is the first four fields of Task, if it succeeded."""
        before = self.by_executor.get(executor)
        if before is None:
            before = [0] * len(TOTAL_FIELDS)
            self._positions[executor] = len(self._positions)
        self.by_executor[executor] = list(map(int.__add__, before, counts))
        if task is not None:
            self._tasks.extend((*task, self._positions[executor]))

    def tasks(self) -> list[Task]:
        width = len(Task._fields)
        return [Task(*self._tasks[at : at + width]) for at in range(0, len(self._tasks), width)]

    @property
    def seconds(self) -> float:
        return 0.0 if self.start is None or self.end is None else (self.end - self.start) / 1000


def totals_of(rows: Iterable[Sequence[int]]) -> Totals:
    sums = [sum(column) for column in zip(*rows, strict=True)] or [0] * len(TOTAL_FIELDS)
    return cast(Totals, dict(zip(TOTAL_FIELDS, sums, strict=True)))


_NO_TOTALS: Totals = totals_of([])


@dataclass(slots=True)
class Job:
    id: int
    name: str
    stage_ids: Sequence[int]
    start: int | None
    end: int | None = None
    status: str = "RUNNING"
    failure: str | None = None
    query: int | None = None
    lineage: int = 0  # the RDDs that it descends from, computed or not


@dataclass(slots=True)
class Query:
    """One Spark SQL execution."""

    description: str = ""
    plan_nodes: int = 0
    scans: list[tuple[int, int]] = field(default_factory=list)  # files, bytes
    broadcasts: list[tuple[int, int]] = field(default_factory=list)  # bytes, time
    error: str | None = None


@dataclass(slots=True)
class Executor:
    host: str = ""
    cores: int = 0
    added: int | None = None
    removed: int | None = None
    removal_reason: str | None = None


@dataclass(slots=True)
class Failure:
    """The task attempts that failed for one cause."""

    message: str
    stages: dict[tuple[int, int], int] = field(default_factory=dict)  # tasks in each attempt
    executors: set[str] = field(default_factory=set)
    time: int = 0


@dataclass
class Application:
    id: str | None = None
    name: str | None = None
    spark_version: str | None = None
    start: int | None = None
    end: int | None = None
    gaps: list[str] = field(default_factory=list)  # why the picture is incomplete
    settings: Settings = field(default_factory=Settings)
    stages: dict[tuple[int, int], Stage] = field(default_factory=dict)
    jobs: dict[int, Job] = field(default_factory=dict)
    queries: dict[int, Query] = field(default_factory=dict)
    executors: dict[str, Executor] = field(default_factory=dict)
    failures: dict[tuple[str, str], Failure] = field(default_factory=dict)  # by kind and cause

    @property
    def seconds(self) -> float:
        return 0.0 if self.start is None or self.end is None else (self.end - self.start) / 1000

    def close(self, latest: int) -> None:
        """End whatever still runs at the last instant known, so that it has a length."""
        self.end = self.end or latest or None
        self.stages = dict(sorted(self.stages.items()))
        self.jobs = dict(sorted(self.jobs.items()))
        spans: list[Stage | Job] = [*self.stages.values(), *self.jobs.values()]
        for span in spans:
            if span.start is not None and span.end is None:
                span.end = max(span.start, latest)
        self.start = self.start or min((span.start for span in spans if span.start), default=None)

    def stages_run(self) -> list[Stage]:
        return [stage for stage in self.stages.values() if stage.start is not None]

    def slots(self, stage: Stage) -> int:
        """How many tasks could run at once in the middle of a stage; 0 if that is unknown."""
        instant = (stage.start or 0) + stage.seconds * 500
        cores = sum(
            executor.cores
            for executor in self.executors.values()
            if (executor.added or 0) <= instant <= (executor.removed or instant)
        )
        return cores // self.settings.number("spark.task.cpus", 1)

    def query_of(self, stage: Stage) -> int | None:
        return self.jobs[stage.job].query if stage.job in self.jobs else None

    def call_site(self, stage: Stage) -> str:
        query = self.query_of(stage)
        if query in self.queries and _FOREIGN_SITE.search(stage.name):
            return self.queries[query].description or stage.name
        return stage.name
