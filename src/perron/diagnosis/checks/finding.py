"""What a check reports."""

from dataclasses import dataclass
from typing import Any

from perron.diagnosis.application import Application, Stage

_ADAPTIVE_READS = frozenset({"AQEShuffleRead", "CustomShuffleReader"})  # the second before 3.2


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
    setting = f"spark.sql.shuffle.partitions={count}"
    configured = application.settings.number("spark.sql.shuffle.partitions", 200)
    if count > stage.num_tasks and _ADAPTIVE_READS.intersection(stage.operators):
        # Adaptive execution merges partitions up to this size, however many there are.
        mebibytes = max(1, stage.totals["shuffleReadBytes"] // count >> 20)
        advisory = f"spark.sql.adaptive.advisoryPartitionSizeInBytes={mebibytes}m"
        return advisory if count <= configured else f"{setting} and {advisory}"
    if stage.num_tasks < count <= configured:  # the setting is not what holds it down
        return f"repartition({count}) before this step"
    return setting
