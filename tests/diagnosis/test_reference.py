"""Other people's logs, against the History Server's answers."""

import json

import pytest

from perron.diagnosis import diagnose
from perron.model.stages import TOTAL_FIELDS
from tests.diagnosis.logs import kinds
from tests.support import DATA

pytestmark = pytest.mark.reference
LOGS = DATA / "spark-events" / "logs"


def expected(name):
    return json.loads((LOGS.parent / "expectations" / f"{name}_expectation.json").read_text())


def pick(rows, names):
    return [{name: row[name] for name in names} for row in rows]


@pytest.mark.parametrize(
    ("log", "answer"),
    [
        ("local-1422981780767", "stage_list_json"),
        ("app-20200706201101-0003", "stage_list_with_peak_metrics"),
    ],
)
def test_stages(cli, log, answer):
    names = ["stageId", "attemptId", "status", "name", "numTasks", *TOTAL_FIELDS]
    names += ["submissionTime", "completionTime"]
    stages = cli("diagnose", LOGS / log, "--format", "json").json()["stages"]
    assert pick(stages, names) == pick(expected(answer)[::-1], names)


def test_jobs():
    names = ["jobId", "name", "status", "stageIds", "numCompletedTasks", "numFailedTasks"]
    names += ["numKilledTasks", "numCompletedStages", "numFailedStages"]
    jobs = diagnose(LOGS / "local-1422981780767").jobs
    assert pick(jobs, names) == pick(expected("job_list_json")[::-1], names)


@pytest.mark.parametrize(
    ("stage", "side", "group", "read"),
    [(0, "write", "inputMetrics", "bytesRead"), (1, "read", "shuffleReadMetrics", "readBytes")],
)
def test_task_spread(stage, side, group, read):
    answer = expected(f"stage_task_summary_w_shuffle_{side}")
    answer["readBytes"] = answer[group][read]
    spread = diagnose(LOGS / "local-1430917381534").stages[stage]["taskSpread"]
    for name in ("duration", "executorRunTime", "readBytes"):
        assert list(spread[name].values())[1:-1] == answer[name]


def test_spill():
    diagnosis = diagnose(LOGS / "aqeshuffle_eventlog.zstd")
    assert diagnosis.application["diskBytesSpilled"] == 118_948_980
    assert kinds(diagnosis) == ["spill"]


def test_lost_executor():
    diagnosis = diagnose(LOGS / "tasks_executors_fail_compressed_eventlog.zstd")
    evidence = {finding["kind"]: finding["evidence"] for finding in diagnosis.findings}
    assert evidence.keys() == {"lost_executor", "fetch_failure"}
    lost = evidence["lost_executor"]
    assert (lost["failedTasks"], lost["resubmittedTasks"]) == (1, 50)
    assert lost["executors"] == ["1", "2"]  # executor 1 went too, with no task running
    assert evidence["fetch_failure"]["failedTasks"] == 2
    assert "org.apache.spark.shuffle" in evidence["fetch_failure"]["message"]


def test_rolling_log():
    diagnosis = diagnose(LOGS / "eventlog_v2_local-1623876083964")
    assert (diagnosis.incomplete, diagnosis.findings) == (False, [])
    for rows in ([diagnosis.application], diagnosis.jobs, diagnosis.stages, diagnosis.executors):
        assert sum(row["numCompleteTasks"] for row in rows) == 2801
