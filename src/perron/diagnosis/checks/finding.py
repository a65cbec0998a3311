"""What a check reports."""

from dataclasses import dataclass
from typing import Any

from perron.diagnosis.application import Application, Stage


@dataclass
class Finding:
    kind: str
    seconds: float  # an estimate of the wall-clock time lost
    stages: list[Stage]  # the evidence is from the first
    summary: str
    remedy: str
    evidence: dict[str, Any]
    by_size: bool = False  # stands however little time it has cost so far
    call_site: str | None = None  # if not that of the first stage


def partitions_setting(application: Application, stage: Stage, count: int) -> str:
    """How to give a stage `count` tasks, which depends on where its rows come from."""
    if not stage.totals["shuffleReadBytes"]:
        return f"{'coalesce' if count < stage.num_tasks else 'repartition'}({count}) on its input"
    if application.query_of(stage) is None:
        return f"numPartitions={count} in the shuffle before it"
    return f"spark.sql.shuffle.partitions={count}"
