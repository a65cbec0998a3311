"""An application with its loops and findings, as the plain data that `--format json` prints."""

from collections import Counter
from datetime import UTC, datetime
from functools import lru_cache

from perron.diagnosis.application import Application, Json, Stage, totals_of
from perron.diagnosis.causes import headline
from perron.diagnosis.checks import find_faults
from perron.diagnosis.checks.finding import Finding
from perron.diagnosis.loops import Loop, find_loops
from perron.model.stages import add_up

_QUANTILES = {"min": 0, "p05": 0.05, "p25": 0.25, "median": 0.5, "p75": 0.75, "p95": 0.95, "max": 1}


def describe(application: Application) -> Json:
    _hide_secrets(application)
    loops = find_loops(application)
    stages = [_stage(application, stage) for stage in application.stages.values()]
    jobs = _jobs(application, stages)
    overview = {
        "id": application.id,
        "name": application.name,
        "sparkVersion": application.spark_version,
        "startTime": _timestamp(application.start),
        "seconds": application.seconds,
        "settings": dict(sorted(application.settings.shown.items())),
        **add_up(stages),
    }
    return {
        "application": overview,
        "incomplete": bool(application.gaps),
        "notes": application.gaps,
        "findings": [_finding(application, one) for one in find_faults(application, loops)],
        "loops": [_loop(loop) for loop in loops],
        "jobs": jobs,
        "stages": stages,
        "executors": _executors(application),
    }


def _hide_secrets(application: Application) -> None:
    """Clean the names that users choose; errors are cleaned as their headlines are taken."""
    redact = lru_cache(maxsize=None)(application.settings.secrets.redact)
    application.name = application.name and redact(application.name)
    for stage in application.stages.values():
        stage.name = redact(stage.name)
    for job in application.jobs.values():
        job.name = redact(job.name)
    for query in application.queries.values():
        query.description = redact(query.description)
    shown = application.settings.shown
    shown.update({name: redact(value) for name, value in shown.items()})


def _timestamp(instant: int | None) -> str | None:
    if instant is None:
        return None
    moment = datetime.fromtimestamp(instant // 1000, UTC)
    return f"{moment:%Y-%m-%dT%H:%M:%S}.{instant % 1000:03}GMT"


def _stage(application: Application, stage: Stage) -> Json:
    finished = stage.status in ("COMPLETE", "FAILED")
    ran = stage.start is not None
    return {
        "stageId": stage.id,
        "attemptId": stage.attempt,
        "status": stage.status,
        "name": stage.name,
        "callSite": application.call_site(stage),
        "jobId": stage.job,
        "submissionTime": _timestamp(stage.start),
        "completionTime": _timestamp(stage.end if finished else None),
        "startSeconds": ((stage.start or 0) - (application.start or 0)) / 1000 if ran else None,
        "seconds": stage.seconds if ran else None,
        "numTasks": stage.num_tasks,
        **stage.totals,
        "failureReason": stage.failure and headline(application, stage.failure),
        "taskSpread": _spread(stage),
    }


def _spread(stage: Stage) -> Json | None:
    """Quantiles of the tasks that succeeded, picked as the History Server picks them."""
    tasks = stage.tasks()
    if not tasks:
        return None
    places = {name: min(int(q * len(tasks)), len(tasks) - 1) for name, q in _QUANTILES.items()}
    columns = (sorted(column) for column in zip(*tasks, strict=True))
    names = ("duration", "executorRunTime", "readBytes", "readRecords")
    return {
        name: {quantile: column[place] for quantile, place in places.items()}
        for name, column in zip(names, columns, strict=False)
    }


def _jobs(application: Application, stages: list[Json]) -> list[Json]:
    own: dict[int, list[Json]] = {number: [] for number in application.jobs}
    for stage in stages:
        own.get(stage["jobId"], []).append(stage)
    rows = []
    for job in application.jobs.values():
        statuses = Counter(stage["status"] for stage in own[job.id])
        totals = add_up(own[job.id])
        rows.append(
            {
                "jobId": job.id,
                "name": job.name,
                "status": job.status,
                "failureReason": job.failure and headline(application, job.failure),
                "stageIds": list(job.stage_ids),
                "submissionTime": _timestamp(job.start),
                "seconds": (job.end - job.start) / 1000 if job.start and job.end else None,
                "numCompletedStages": statuses["COMPLETE"],
                "numFailedStages": statuses["FAILED"],
                "numCompletedTasks": totals["numCompleteTasks"],  # as JobData spells it
                **totals,
            }
        )
    return rows


def _executors(application: Application) -> list[Json]:
    counts: dict[str, list[list[int]]] = {name: [] for name in application.executors}
    for stage in application.stages.values():
        for name, row in stage.by_executor.items():
            counts[name].append(row)
    return [
        {
            "id": name,
            "host": executor.host,
            "totalCores": executor.cores or None,
            "addTime": _timestamp(executor.added),
            "removeTime": _timestamp(executor.removed),
            "removeReason": executor.removal_reason
            and headline(application, executor.removal_reason),
            **totals_of(counts[name]),
        }
        for name, executor in sorted(application.executors.items(), key=lambda e: (len(e[0]), e[0]))
    ]


def _loop(loop: Loop) -> Json:
    iterations = [
        {
            "index": index,
            "seconds": one.seconds,
            "jobIds": [job.id for job in one.jobs],
            "stageIds": sorted({stage.id for stage in one.stages}),
            "rdds": one.lineage or None,
            "planNodes": one.plan_nodes or None,
            **add_up(stage.totals for stage in one.stages),
        }
        for index, one in enumerate(loop.rounds, start=1)
    ]
    seconds = (max(one.end for one in loop.rounds) - loop.rounds[0].start) / 1000
    return {"callSite": loop.call_site, "seconds": seconds, "iterations": iterations}


def _finding(application: Application, finding: Finding) -> Json:
    stage = finding.stages[0] if finding.stages else None
    return {
        "kind": finding.kind,
        "seconds": round(finding.seconds, 3),
        "stageId": stage.id if stage else None,
        "attemptId": stage.attempt if stage else None,
        "stageIds": sorted({one.id for one in finding.stages}),
        "callSite": finding.call_site or (application.call_site(stage) if stage else None),
        "summary": finding.summary,
        "evidence": finding.evidence,
        "remedy": finding.remedy,
    }
