"""What Spark measures of tasks, under the field names of the History Server's StageData."""

from collections.abc import Iterable, Mapping
from typing import Any, TypedDict, cast


class Totals(TypedDict):
    """Sums over tasks: of one stage attempt, or of a job, an executor or an application."""

    numCompleteTasks: int
    numFailedTasks: int
    numKilledTasks: int
    executorDeserializeTime: int  # times are in milliseconds
    executorRunTime: int
    executorCpuTime: int  # but this one in nanoseconds
    resultSize: int
    jvmGcTime: int
    memoryBytesSpilled: int
    diskBytesSpilled: int
    inputBytes: int
    inputRecords: int
    outputBytes: int
    outputRecords: int
    shuffleReadBytes: int
    shuffleReadRecords: int
    shuffleFetchWaitTime: int
    shuffleWriteBytes: int
    shuffleWriteRecords: int


TOTAL_FIELDS = tuple(Totals.__annotations__)


def add_up(stages: Iterable[Mapping[str, Any]]) -> Totals:
    """Sum StageData objects, or other totals. A field that an old Spark lacks counts as 0."""
    sums = dict.fromkeys(TOTAL_FIELDS, 0)
    for stage in stages:
        for field in TOTAL_FIELDS:
            sums[field] += stage.get(field, 0)
    return cast(Totals, sums)
