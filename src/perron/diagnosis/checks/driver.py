"""Checks of what the driver does: listing files, broadcasting, collecting, or nothing."""

from collections.abc import Iterator

from perron.diagnosis.application import Application, Stage
from perron.diagnosis.checks import limits
from perron.diagnosis.checks.finding import Finding
from perron.diagnosis.checks.stages import small_files
from perron.model.text import duration, size

BROADCAST_REMEDY = (
    "Remove the broadcast() hint, or set spark.sql.autoBroadcastJoinThreshold=-1 if Spark chose "
    "it from a wrong estimate. Select only the columns that the join needs."
)


def result_remedy(application: Application) -> str:
    limit = application.settings.more_result_size()
    return (
        "Write the result from the executors (write.parquet), or aggregate or limit() it before "
        "collect() or toPandas(). If the driver must have it all, "
        + (f"set {limit} and raise its memory." if limit else "raise its memory.")
    )


def check_driver(application: Application) -> Iterator[Finding]:
    stages_of: dict[int | None, list[Stage]] = {}
    for stage in application.stages_run():
        stages_of.setdefault(application.query_of(stage), []).append(stage)
    for number, stages in stages_of.items():
        query = None if number is None else application.queries.get(number)
        readers = [stage for stage in stages if stage.totals["inputBytes"]] or stages
        for files, read in query.scans if query else ():
            if files >= limits.MANY_FILES and read < files * limits.SMALL_FILE_BYTES:
                yield small_files(application, readers, files, read)
        largest, time = max(query.broadcasts, default=(0, 0)) if query else (0, 0)
        if largest >= limits.LARGE_BROADCAST_BYTES:
            yield Finding(
                "large_broadcast",
                time / 1000,
                [max(stages, key=lambda stage: stage.totals["resultSize"])],
                f"A table of {size(largest)} went through the driver to every executor, "
                f"in {duration(time / 1000)}.",
                BROADCAST_REMEDY,
                {"bytes": largest, "broadcastSeconds": time / 1000},
                by_size=True,
            )
        else:  # a broadcast is collected first, and would be reported twice
            yield from _large_results(application, stages)
    yield from _idle(application)


def _large_results(application: Application, stages: list[Stage]) -> Iterator[Finding]:
    for stage in stages:
        totals = stage.totals
        sent = totals["resultSize"]
        if sent < limits.LARGE_RESULT_BYTES or totals["shuffleWriteBytes"] or totals["outputBytes"]:
            continue
        tasks = stage.tasks()
        total = sum(task.duration for task in tasks)
        sending = max(0, total - sum(task.run_time for task in tasks)) / max(1, total)
        yield Finding(
            "large_result",
            sending * stage.seconds,
            [stage],
            f"Tasks sent {size(sent)} of results to the driver.",
            result_remedy(application),
            {"resultSize": sent},
            by_size=True,
        )


def _idle(application: Application) -> Iterator[Finding]:
    """Time between jobs. Start-up, and whatever follows the last job, are not counted."""
    jobs = sorted((j.start, j.end, j.id) for j in application.jobs.values() if j.start and j.end)
    if not jobs:
        return
    waits = []
    busy_until = jobs[0][1]
    for start, end, number in jobs:
        waits.append((max(0, start - busy_until) / 1000, number))
        busy_until = max(busy_until, end)
    idle, span = sum(wait for wait, _ in waits), (busy_until - jobs[0][0]) / 1000
    if idle < max(limits.DRIVER_IDLE_SECONDS, limits.DRIVER_IDLE_SHARE * span):
        return
    longest, number = max(waits)
    if longest < limits.LONG_WAIT_SHARE * idle:
        remedy = (
            "The waits are many and short, so they are likely planning and round trips: run fewer, "
            "larger actions, and keep plans short with localCheckpoint()."
        )
    else:
        remedy = (
            "Move the driver's own work before this call (local loops, pandas, file listing) "
            "into Spark. If it waits for a person or for data, set "
            "spark.dynamicAllocation.enabled=true to free the executors meanwhile."
        )
    yield Finding(
        "driver_idle",
        idle,
        [stage for stage in application.stages_run() if stage.job == number][:1],
        f"No job ran for {duration(idle)} of {duration(span)}. The longest wait, "
        f"{duration(longest)}, came before job {number}.",
        remedy,
        {"idleSeconds": round(idle, 3), "longestWaitSeconds": longest, "nextJobId": number},
    )
