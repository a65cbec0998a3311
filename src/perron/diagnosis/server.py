"""Builds an Application from the REST API of a live UI or a History Server."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from typing import Any
from urllib.parse import quote, urlsplit

from perron.diagnosis.application import Application, Executor, Job, Json, Query, Stage
from perron.diagnosis.causes import add_failure
from perron.diagnosis.plans import add_operator
from perron.model.errors import InputError
from perron.model.rest import NotFoundError, SparkApi
from perron.model.stages import TOTAL_FIELDS, add_up
from perron.model.text import counted, listed

TASKS_A_PAGE = 2000
QUERIES_A_PAGE = 50
_REQUESTS_AT_ONCE = 4

_TAB = r"(?:/(?:jobs|stages|storage|environment|executors|SQL)(?:/.*)?)?"
_PAGE = re.compile(
    r"(?P<root>.*?)(?:/(?:history|api/v1/applications)/(?P<id>[^/]+)(?:/(?P<attempt>\d+))?"
    rf"|/api/v1(?:/applications)?)?{_TAB}"
)
_QUANTITY = re.compile(r"([\d,]+(?:\.\d+)?) ?([A-Za-z]*)")
_UNITS = {"": 1, "B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}
_UNITS |= {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000}


def read_server(url: str, timeout: float) -> Application:
    """`url` may be that of any page of the application's UI."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InputError("The address is not a valid URL. Copy it from the browser.") from error
    if "@" in parts.netloc:
        raise InputError("Perron does not log in to a Spark UI. Give the event log instead.")
    page = _PAGE.fullmatch(parts.path.rstrip("/"))
    assert page is not None  # every group is optional
    api = SparkApi(f"{parts.scheme}://{parts.netloc}{page['root']}", timeout)
    try:
        return _read(api, page["id"] or _only_application(api), page["attempt"])
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise InputError(
            f"{api.address} does not answer as Spark's REST API does. "
            "Give the address of a Spark UI or History Server."
        ) from error


def _only_application(api: SparkApi) -> str:
    names = [entry["id"] for entry in api.get("applications", limit=6)]
    if not names:
        raise InputError(f"{api.address} lists no application yet. Try again later.")
    if len(names) > 1:
        raise InputError(
            f"{api.address} has several applications: {listed(names, limit=5)}. "
            f"Choose one, as {api.address}/history/ID."
        )
    return quote(names[0], safe="")


def _read(api: SparkApi, name: str, wanted: str | None) -> Application:
    entry = api.get(f"applications/{name}")
    attempts = [one for one in entry["attempts"] if wanted in (None, one.get("attemptId"))]
    if not attempts:
        raise InputError(f"Application {name} has no attempt {wanted}. Check the address.")
    attempt = attempts[0]  # the newest
    base = f"applications/{name}"
    if "attemptId" in attempt:
        base += f"/{quote(attempt['attemptId'], safe='')}"

    application = Application(entry["id"], entry["name"], attempt.get("appSparkVersion"))
    application.start = _instant(attempt["startTime"])
    if attempt["completed"]:
        application.end = _instant(attempt["endTime"])
    else:
        application.gaps.append("The application has not ended.")
    environment = _optional(api, f"{base}/environment") or {}
    for group in ("systemProperties", "hadoopProperties", "sparkProperties"):
        application.settings.update(environment.get(group, ()))
    for data in _optional(api, f"{base}/allexecutors") or ():
        application.executors[data["id"]] = Executor(
            data["hostPort"].rpartition(":")[0],
            data.get("totalCores", 0),
            _instant(data.get("addTime")),
            _instant(data.get("removeTime")),
            data.get("removeReason"),
        )
    for data in api.get(f"{base}/stages"):
        stage = _stage(data)
        application.stages[stage.id, stage.attempt] = stage
    _read_jobs(api, base, application)
    _read_queries(api, base, application)
    latest = _read_tasks(api, base, application)
    instants = [span.end or span.start for span in application.stages.values()]
    instants += [job.end or job.start for job in application.jobs.values()]
    application.close(max(filter(None, [latest, application.start, *instants]), default=0))
    return application


def _stage(data: Json) -> Stage:
    return Stage(
        data["stageId"],
        data["attemptId"],
        data["name"],
        data["status"],
        data.get("numTasks", 0),
        _instant(data.get("submissionTime")),
        _instant(data.get("completionTime")),
        data.get("failureReason"),
        rdds=data.get("rddIds", ()),
        totals=add_up([data]),  # these outlast the tasks that the server forgets
    )


def _read_jobs(api: SparkApi, base: str, application: Application) -> None:
    attempts: dict[int, list[Stage]] = {}
    for stage in application.stages.values():
        attempts.setdefault(stage.id, []).append(stage)
    for data in sorted(api.get(f"{base}/jobs"), key=lambda data: data["jobId"]):
        start, end = _instant(data.get("submissionTime")), _instant(data.get("completionTime"))
        job = Job(data["jobId"], data["name"], data["stageIds"], start, end, data["status"])
        stages = [stage for number in job.stage_ids for stage in attempts.get(number, ())]
        job.lineage = len({rdd for stage in stages for rdd in stage.rdds})
        application.jobs[job.id] = job
        for stage in stages:
            if stage.job is None or (start or 0) <= (stage.start or 0):
                stage.job = job.id
    forgotten = min(application.jobs, default=0) > 0
    ended = (job for job in application.jobs.values() if job.end and job.stage_ids)
    if forgotten or any(max(job.stage_ids) not in attempts for job in ended):
        application.gaps.append(
            "The server has forgotten its oldest jobs or stages (see spark.ui.retainedJobs and "
            "spark.ui.retainedStages). The event log has them all."
        )


def _read_queries(api: SparkApi, base: str, application: Application) -> None:
    for data in _pages(api, f"{base}/sql", QUERIES_A_PAGE, planDescription="false"):
        nodes = data.get("nodes", ())
        query = Query(data["description"], len(nodes), error=data.get("errorMessage") or None)
        application.queries[data["id"]] = query
        for node in nodes:
            values = {metric["name"]: _quantity(metric["value"]) for metric in node["metrics"]}
            add_operator(query, values)
        for number in (*data["runningJobIds"], *data["successJobIds"], *data["failedJobIds"]):
            if number in application.jobs:
                application.jobs[number].query = data["id"]


def _read_tasks(api: SparkApi, base: str, application: Application) -> int:
    """Fill in every stage's tasks, and return the last instant that any of them tells of."""
    stages = [s for s in application.stages.values() if s.status not in ("PENDING", "SKIPPED")]
    pool = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
    try:
        latest = max(pool.map(partial(_read_stage, api, base, application), stages), default=0)
    finally:
        pool.shutdown(cancel_futures=True)
    short = sum(len(stage.tasks()) < stage.totals["numCompleteTasks"] for stage in stages)
    if short:
        application.gaps.append(
            f"The server no longer lists every task of {counted(short, 'stage')}, so executors' "
            "totals and task spreads leave some out."
        )
    return latest


def _read_stage(api: SparkApi, base: str, application: Application, stage: Stage) -> int:
    latest = 0
    path = f"{base}/stages/{stage.id}/{stage.attempt}/taskList"
    for task in _pages(api, path, TASKS_A_PAGE):
        launched, duration = _instant(task["launchTime"]) or 0, task.get("duration", 0)
        latest = max(latest, launched + duration)
        stage.start = stage.start or launched
        status = task.get("status", "FAILED" if "errorMessage" in task else "SUCCESS")
        if status not in ("SUCCESS", "FAILED", "KILLED"):
            continue
        counts = _counts(task.get("taskMetrics") or {}, status)
        sample = (
            duration or counts["executorRunTime"],
            counts["executorRunTime"],
            counts["inputBytes"] + counts["shuffleReadBytes"],
            counts["inputRecords"] + counts["shuffleReadRecords"],
        )
        executor = task["executorId"]
        application.executors.setdefault(executor, Executor(task["host"]))
        stage.add_task(executor, list(counts.values()), sample if status == "SUCCESS" else None)
        if status == "FAILED":
            add_failure(application, stage, executor, task.get("errorMessage", ""), duration)
    return latest


def _counts(metrics: Json, status: str) -> dict[str, int]:
    source, sink = metrics.get("inputMetrics", {}), metrics.get("outputMetrics", {})
    fetched, sent = metrics.get("shuffleReadMetrics", {}), metrics.get("shuffleWriteMetrics", {})
    flat = metrics | {
        "numCompleteTasks": status == "SUCCESS",
        "numFailedTasks": status == "FAILED",
        "numKilledTasks": status == "KILLED",
        "inputBytes": source.get("bytesRead"),
        "inputRecords": source.get("recordsRead"),
        "outputBytes": sink.get("bytesWritten"),
        "outputRecords": sink.get("recordsWritten"),
        "shuffleReadBytes": fetched.get("localBytesRead", 0) + fetched.get("remoteBytesRead", 0),
        "shuffleReadRecords": fetched.get("recordsRead"),
        "shuffleFetchWaitTime": fetched.get("fetchWaitTime"),
        "shuffleWriteBytes": sent.get("bytesWritten"),
        "shuffleWriteRecords": sent.get("recordsWritten"),
    }
    return {name: max(0, int(flat.get(name) or 0)) for name in TOTAL_FIELDS}


def _optional(api: SparkApi, path: str, **query: object) -> Any:
    """Older releases lack some resources, and a live UI may drop a stage as it is read."""
    try:
        return api.get(path, **query)
    except NotFoundError:
        return None


def _pages(api: SparkApi, path: str, length: int, **query: object) -> Iterator[Json]:
    offset, previous = 0, None
    # The comparison stops at a proxy that drops the query, and so sends one page for ever.
    while (page := _optional(api, path, offset=offset, length=length, **query)) != previous:
        yield from page or ()
        if len(page or ()) < length:
            return
        offset, previous = offset + length, page


def _instant(text: str | None) -> int | None:
    if text is None:
        return None
    return round(datetime.fromisoformat(text.replace("GMT", "+00:00")).timestamp() * 1000)


def _quantity(text: str) -> int:
    """SQL metrics come as display text: "1,024", "3.5 MiB", or a heading above the total."""
    amount = _QUANTITY.match(text.rpartition("\n")[2])
    return round(float(amount[1].replace(",", "")) * _UNITS.get(amount[2], 0)) if amount else 0
