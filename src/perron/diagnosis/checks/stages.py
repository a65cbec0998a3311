"""Checks that look at one stage at a time."""

import math
from collections import Counter
from collections.abc import Iterator
from functools import partial
from statistics import median_low

from perron.diagnosis.application import Application, Stage, Task
from perron.diagnosis.checks import limits
from perron.diagnosis.checks.finding import Finding, partitions_setting
from perron.model.text import counted, duration, size


def check_stages(application: Application) -> Iterator[Finding]:
    stages = application.stages_run()
    low_parallelism = partial(_low_parallelism, _demand(stages))
    for stage in stages:
        tasks = stage.tasks()
        for check in (_slow_task, _spill, _gc, low_parallelism, _tiny_tasks):
            if finding := check(application, stage, tasks):
                yield finding


def _slow_task(application: Application, stage: Stage, tasks: list[Task]) -> Finding | None:
    if len(tasks) < limits.FEWEST_TASKS_TO_COMPARE:
        return None
    slowest = max(tasks, key=lambda task: task.run_time)
    typical = Task(*map(median_low, zip(*tasks, strict=True)))
    excess = (slowest.run_time - typical.run_time) / 1000
    if (
        excess < limits.SLOW_TASK_SECONDS
        or slowest.run_time < limits.SLOW_TASK_RATIO * typical.run_time
    ):
        return None
    # A slow task costs nothing while the other slots still have work.
    slots = application.slots(stage) or len(tasks)
    even = (sum(task.duration for task in tasks) / 1000 - excess) / slots
    cost = max(0.0, min(excess, stage.seconds - even))
    times = (
        f"The slowest of {len(tasks):,} tasks ran {duration(slowest.run_time / 1000)} "
        f"(median {duration(typical.run_time / 1000)})"
    )
    evidence = {
        "slowestTaskSeconds": slowest.run_time / 1000,
        "medianTaskSeconds": typical.run_time / 1000,
        "slowestTaskBytes": slowest.bytes_read,
        "medianTaskBytes": typical.bytes_read,
        "slowestTaskRecords": slowest.records_read,
        "medianTaskRecords": typical.records_read,
    }
    if (
        slowest.records_read > limits.SKEWED_DATA_RATIO * typical.records_read
        or slowest.bytes_read > limits.SKEWED_DATA_RATIO * typical.bytes_read
    ):
        summary = (
            f"{times} and read {counted(slowest.records_read, 'record')}, "
            f"{size(slowest.bytes_read)} (median {typical.records_read:,}, "
            f"{size(typical.bytes_read)})."
        )
        remedy = _skew_remedy(application, stage, slowest, typical)
        return Finding("skew", cost, [stage], summary, remedy, evidence)

    name = list(stage.by_executor)[slowest.executor]
    host = application.executors[name].host
    own = [task.run_time for task in tasks if task.executor == slowest.executor]
    others = [task.run_time for task in tasks if task.executor != slowest.executor]
    ratio = median_low(own) / max(1, median_low(others)) if others else 1.0
    remedy = "Set spark.speculation=true, so that a slow task is started again elsewhere"
    if len(own) > 1 and ratio >= limits.SLOW_EXECUTOR_RATIO:
        summary = (
            f"{times} on ordinary data. Executor {name} on {host} was {ratio:.1f} times "
            "slower than the rest."
        )
        remedy += f", and check the disks and load of {host}."
    elif excess >= limits.LONE_SLOW_TASK_SECONDS:
        summary = f"{times} on ordinary data, on executor {name}."
        remedy += (
            ". If the same task is slow in every run, look for rows that are costly to handle."
        )
    else:
        return None
    details = evidence | {"executor": name, "executorSlowdown": round(ratio, 2)}
    return Finding("straggler", cost, [stage], summary, remedy, details)


def _skew_remedy(application: Application, stage: Stage, slowest: Task, typical: Task) -> str:
    if not stage.totals["shuffleReadBytes"]:
        return (
            f"The input is uneven: repartition({2 * stage.num_tasks}) before the costly step, "
            "or store it in a form that splits (Parquet, not gzip)."
        )
    salts = min(64, max(2, round(slowest.records_read / max(1, typical.records_read))))
    remedy = (
        f"A few keys hold most rows: drop null keys, or salt the key with floor(rand() * {salts}) "
        "and combine the parts afterwards."
    )
    if application.query_of(stage) is None:
        return f"{remedy} Prefer reduceByKey to groupByKey."
    threshold = min(256, slowest.bytes_read >> 22)  # a quarter of it, in MiB
    if not threshold:  # too small for adaptive execution to split
        return remedy
    return (
        f"{remedy} For a join, set spark.sql.adaptive.enabled=true and "
        f"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes={threshold}m."
    )


def _spill(application: Application, stage: Stage, tasks: list[Task]) -> Finding | None:
    totals = stage.totals
    disk, memory = totals["diskBytesSpilled"], totals["memoryBytesSpilled"]
    if disk < limits.SPILL_BYTES:
        return None
    at_once = max(1, min(application.slots(stage), stage.num_tasks))
    cost = min(stage.seconds, 2 * disk / limits.DISK_BYTES_A_SECOND / at_once)  # out and back
    wanted = max(2 * stage.num_tasks, math.ceil(memory / limits.PARTITION_BYTES))
    return Finding(
        "spill",
        cost,
        [stage],
        f"{counted(stage.num_tasks, 'task')} spilled {size(disk)} to disk "
        f"({size(memory)} in memory).",
        f"Give each task less, with {partitions_setting(application, stage, wanted)}, "
        f"or set {application.settings.more_heap()}.",
        {"diskBytesSpilled": disk, "memoryBytesSpilled": memory, "tasks": stage.num_tasks},
        by_size=True,
    )


def _gc(application: Application, stage: Stage, tasks: list[Task]) -> Finding | None:
    totals = stage.totals
    paused, running = totals["jvmGcTime"], totals["executorRunTime"]
    if not running or paused < limits.GC_SHARE * running:
        return None
    share = min(1.0, paused / running)
    return Finding(
        "gc",
        share * stage.seconds,
        [stage],
        f"Garbage collection took {share:.0%} of {duration(running / 1000)} of task time.",
        f"Set {application.settings.more_heap()}, or keep fewer objects alive: cache in "
        "serialized form, and unpersist what is no longer read.",
        {"jvmGcTime": paused, "executorRunTime": running},
    )


def _low_parallelism(
    demand: dict[int, int], application: Application, stage: Stage, tasks: list[Task]
) -> Finding | None:
    if stage.seconds < limits.LOW_PARALLELISM_SECONDS or not stage.num_tasks:
        return None
    slots = application.slots(stage)
    # Stages that run beside this one may be using the other slots.
    used = (demand[stage.end or 0] - demand[stage.start or 0]) / 1000 / stage.seconds
    if not slots or used > (1 - limits.IDLE_SLOT_SHARE) * slots:
        return None
    working = max((task.duration / 1000 for task in tasks), default=stage.seconds)
    if working < limits.LOW_PARALLELISM_SECONDS:  # it was waiting for executors
        return None
    return Finding(
        "low_parallelism",
        working * (1 - used / slots),
        [stage],
        f"{counted(stage.num_tasks, 'task')} ran for {duration(working)} "
        f"while {slots:,} could have run at once.",
        f"Use {partitions_setting(application, stage, 2 * slots)}. Look for coalesce(1), "
        "a window without partitionBy, a gzip file or a JDBC read without numPartitions.",
        {"tasks": stage.num_tasks, "slots": slots, "stageSeconds": stage.seconds},
    )


def _demand(stages: list[Stage]) -> dict[int, int]:
    """The tasks of all open stages, integrated over time up to each start and end."""
    changes: Counter[int] = Counter()
    for stage in stages:
        changes[stage.start or 0] += stage.num_tasks
        changes[stage.end or 0] -= stage.num_tasks
    integral = {}
    area = tasks = previous = 0
    for instant in sorted(changes):
        area += tasks * (instant - previous)
        integral[instant] = area
        tasks, previous = tasks + changes[instant], instant
    return integral


def _tiny_tasks(application: Application, stage: Stage, tasks: list[Task]) -> Finding | None:
    if len(tasks) < limits.MANY_TASKS:
        return None
    typical = median_low(task.duration for task in tasks) / 1000
    total = sum(task.duration for task in tasks)
    totals = stage.totals
    read = totals["inputBytes"]
    each = read / len(tasks)
    # The RDD readers make a task of every file, where SQL packs files together.
    from_files = application.query_of(stage) is None and stage.operators and not stage.cached
    if from_files and 0 < each < limits.SMALL_FILE_BYTES:
        return small_files(application, [stage], len(tasks), read)
    wanted = max(2 * application.slots(stage), math.ceil(total / 1000), 1)  # a second each
    if typical >= limits.TINY_TASK_SECONDS or 2 * wanted > len(tasks):
        return None
    overhead = sum(max(0, task.duration - task.run_time) for task in tasks) / max(1, total)
    return Finding(
        "tiny_tasks",
        overhead * stage.seconds,
        [stage],
        f"{len(tasks):,} tasks took a median of {duration(typical)} each, and {overhead:.0%} of "
        "their time went on scheduling and starting them.",
        f"Use fewer, with {partitions_setting(application, stage, wanted)}.",
        {"tasks": len(tasks), "medianTaskSeconds": typical, "overheadShare": round(overhead, 3)},
    )


def small_files(application: Application, stages: list[Stage], files: int, read: int) -> Finding:
    opening = files * limits.FILE_OPENING_SECONDS / max(1, application.slots(stages[0]))
    wanted = max(1, math.ceil(read / limits.PARTITION_BYTES))
    return Finding(
        "small_files",
        min(opening, sum(stage.seconds for stage in stages)),
        stages,
        f"Read {files:,} files or splits of {size(read / files)} on average.",
        f"Rewrite the input once as {counted(wanted, 'file')}, with repartition({wanted}) before "
        "the write, and partition it by fewer columns.",
        {"files": files, "bytes": read},
    )
